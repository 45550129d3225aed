"""Is plain MCTS an honest baseline? It plays OpenSpiel's MCTSBot, and itself with other UCT constants.

python benchmarks/baseline.py openspiel
python benchmarks/baseline.py constants [--game GAME] [--rollouts N]
"""

import argparse
import json
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyspiel

import plyground
from plyground.players.player import Decision, Player
from plyground.players.rollout import RolloutSpec
from plyground.stats.elo import Pairing, fit_ratings
from plyground.system.seeds import derive_seed

DEFAULT_CONSTANT = RolloutSpec().c


def openspiel_bot(game, rollouts: int, seed: int):
    """With our UCT constant, one rollout a leaf, and the solver off."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, DEFAULT_CONSTANT, rollouts, 1000, False, seed + 1, False)


@dataclass(frozen=True)
class OpenSpielPlayer(Player):
    rollouts: int

    def decide_all(self, positions, rngs):
        game, decisions = pyspiel.load_game("connect_four"), []
        for position, rng in zip(positions, rngs, strict=True):
            state = game.new_initial_state()
            for move in position.moves:
                state.apply_action(move)
            move = openspiel_bot(game, self.rollouts, int(rng.integers(2**30))).step(state)
            decisions.append(Decision(move, None, np.array([move]), np.ones(1)))
        return decisions


def against_openspiel(rollouts: int, games: int) -> None:
    game = plyground.game("connect4")
    result = plyground.match(game, f"rollout:sims={rollouts}", OpenSpielPlayer(game, rollouts), games, workers=0)
    print(json.dumps(result.as_dict()))


def compare_constants(game: str, rollouts: int, games: int, constants: list[float]) -> None:
    """A round robin, rated from the default constant."""
    pairings = []
    for a, b in combinations(sorted({*constants, DEFAULT_CONSTANT}), 2):
        players = (f"rollout:sims={rollouts},c={c}" for c in (a, b))
        result = plyground.match(game, *players, games, derive_seed(a, b), workers=0)
        pairings.append(Pairing(str(a), str(b), games, result.score))
    for constant, rating in sorted(fit_ratings(pairings, anchor=str(DEFAULT_CONSTANT)).items()):
        print(json.dumps({"c": float(constant)} | {key: round(elo) for key, elo in rating.as_dict("elo").items()}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=["openspiel", "constants"])
    parser.add_argument("--game", default="connect4", help="for `constants`")
    parser.add_argument("--rollouts", type=int, default=1000)
    parser.add_argument("--games", type=int, default=1000, help="for each pairing")
    parser.add_argument("--constants", type=float, nargs="+", default=[0.7, 1.0, 1.2, 1.4, 2.0])
    arguments = parser.parse_args()
    if arguments.question == "openspiel":
        against_openspiel(arguments.rollouts, arguments.games)
    else:
        compare_constants(arguments.game, arguments.rollouts, arguments.games, arguments.constants)
