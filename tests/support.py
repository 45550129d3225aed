"""Paths, slow reference implementations and process helpers that several test files use."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

REPOSITORY = Path(__file__).parent.parent
FIXTURES = REPOSITORY / "tests" / "fixtures"
TICTACTOE = REPOSITORY / "examples" / "tictactoe.py"
OWN = FIXTURES / "own.py"
CLOBBER = REPOSITORY / "examples" / "python_game.py"
RING = FIXTURES / "ring.py"
SCRIPTS_FOLDER = Path(sys.executable).parent

TINY = [
    *("generations=2", "workers=1", "train.batch_size=32"),
    *("network.kind=resnet", "network.blocks=1", "network.channels=8"),
    *("selfplay.games=40", "selfplay.simulations=8", "evaluate.simulations=4", "evaluate.games=4"),
    *("evaluate.opponents=[random, 'rollout:sims=10']", "evaluate.baseline_games=4", "choose.games=4"),
    *("choose.champion_games=4", "selfplay.precision=float32"),
    *("crossover.rollouts=[10]", "crossover.games=4", "crossover.max_simulations=4", "solve.positions=20"),
]
"""Overrides for a run that does everything in a second or two."""
TINY_STUDY = [
    *TINY,
    "sweep.play={trials: 5, games: 10, finalists: 2, confirmation_games: 10, opponent: 'rollout:sims=200'}",
    "sweep.play.space.simulations={low: 2, high: 16, scale: log}",
    "sweep.training={compute: 12000, games: 10, finalists: 1, confirmation_seeds: 2, confirmation_games: 10}",
    "sweep.training.opponent=random",
]


def set_options(*overrides):
    return [word for override in overrides for word in ("--set", override)]


def code_blocks(page, language):
    """The text of each block of a Markdown page that is marked with this language."""
    blocks = re.findall(r"^```(\w*)\n(.+?)^```", (REPOSITORY / page).read_text(encoding="utf-8"), re.M | re.S)
    return [text for marked, text in blocks if marked == language]


def random_game(game, seed):
    """Every position of one game of random moves, the last included."""
    rng, positions = np.random.default_rng(seed), [game.position()]
    while not positions[-1].finished:
        positions.append(positions[-1].after(rng.choice(positions[-1].legal_moves)))
    return positions


def perfect_result(position):
    """Plain recursive negamax, which shares no code with the searches."""
    if position.finished:
        return position.result
    best = -1
    for move in position.legal_moves:
        best = max(best, -perfect_result(position.after(move)))
        if best == 1:
            break
    return best


def environment(bin_folder=SCRIPTS_FOLDER, **extra):
    """The variables for a command that a test starts."""
    return os.environ | {"PATH": f"{bin_folder}{os.pathsep}{os.environ['PATH']}"} | extra


def shell(folder, *command, check=True, env=None):
    """Run a command with the virtual environment active. Returns all that it printed."""
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=env or environment(), capture_output=True, text=True, timeout=1800
    )
    assert (done.returncode == 0) == check, done.stdout + done.stderr
    return done.stdout + done.stderr


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def kill_family(process):
    with suppress(psutil.Error):
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.Error):
                member.kill()
    process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(url):
    """The body, or None while the server is not up."""
    with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read()


def study_trials(url, name):
    import optuna

    return optuna.load_study(study_name=name, storage=url).trials


def mlflow_runs(project):
    """The client and the runs of a project's store."""
    from mlflow import MlflowClient

    from plyground.system.databases import sqlite_url

    uri = sqlite_url(project / "mlruns" / "mlflow.db")
    client = MlflowClient(uri, uri)
    return client, client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])


def steps_of(client, run, key):
    return sorted(point.step for point in client.get_metric_history(run.info.run_id, key))


def copy_of_repository(folder):
    """What a ZIP download holds: no git, no environment and no outputs."""
    for name in ("src", "games"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / ".dvc").mkdir()
    for name in (
        "pyproject.toml",
        "hatch_build.py",
        "README.md",
        "dvc.yaml",
        ".gitignore",
        ".dvcignore",
        ".dvc/config",
        ".dvc/.gitignore",
    ):
        shutil.copy(REPOSITORY / name, folder / name)
    return folder
