"""Tune self-play with an Optuna objective of your own. A weak trial is pruned, and MLflow shows it as killed."""

import optuna

import plyground


def objective(trial: optuna.Trial) -> float:
    def report(metrics: dict[str, float]) -> None:
        trial.report(metrics["evaluate/elo"], step=int(metrics["generation"]))
        if trial.should_prune():
            raise optuna.TrialPruned

    settings = {"selfplay.c_puct": trial.suggest_float("c_puct", 0.3, 4, log=True), "selfplay.games": 100}
    settings |= {"evaluate.opponents": ["rollout:sims=30"], "evaluate.simulations": 8, "evaluate.extra_rungs": 0}
    run = plyground.learn("connect4", preset="quick", settings=settings, on_generation=report, measure=False)
    return float(run.metrics["evaluate/elo"].iloc[-1])


pruner = optuna.pruners.MedianPruner(n_startup_trials=2)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0), pruner=pruner)
study.optimize(objective, n_trials=4)
print(study.best_params, f"{study.best_value:+.0f} Elo")
