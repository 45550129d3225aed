"""The games that PPO learns from. There is no search: each move is drawn from a network's own policy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from math import ceil

from plyground.games.compiling import Ints
from plyground.games.game import Game
from plyground.games.position import start_position
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.players.player import Decision
from plyground.players.policy import PolicyPlayer, PolicySpec
from plyground.records.record import GameRecord
from plyground.self_play.openings import training_start
from plyground.system.seeds import generator
from plyground.system.workers import Workers


@dataclass(frozen=True)
class TrajectoryJob:
    """Who plays. A share of the games is against the frozen model; in the others the learner plays both sides."""

    game: Game
    learner: Model
    frozen: Model
    frozen_share: float
    seed: int
    device: Device = "cpu"


@dataclass
class Trajectory:
    """One game. In the record, only the learner's plies have a weight and a value. The lists have only those plies."""

    record: GameRecord
    frozen_side: int | None
    legal_moves: list[Ints] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    """The probability with which each move was drawn."""

    def add_learner_move(self, decision: Decision) -> None:
        assert decision.value is not None
        self.record.add_searched_move(decision.move, {decision.move: 1}, decision.value)
        self.legal_moves.append(decision.moves)
        self.probabilities.append(float(decision.weights[decision.moves == decision.move][0]))


def collect_trajectories(job: TrajectoryJob, numbers: Sequence[int], workers: Workers) -> list[Trajectory]:
    """Play one game for each of `numbers`. A game's random choices depend only on the job's seed and its number."""
    tasks = list(workers.split(numbers, max(1, ceil(len(numbers) / workers.count)), 256))
    return [trajectory for part in workers.map(partial(_play, job), tasks) for trajectory in part]


def _play(job: TrajectoryJob, numbers: Sequence[int]) -> list[Trajectory]:
    """Play the games side by side, so that each model evaluates all the positions in which it is to move at once."""
    rngs = [generator(job.seed, number) for number in numbers]
    games = []
    for number, rng in zip(numbers, rngs, strict=True):
        frozen_side = number % 2 if rng.random() < job.frozen_share else None
        games.append(Trajectory(GameRecord(training_start(job.game, rng), "ppo"), frozen_side))
    positions = {index: start_position(job.game, game.record.start) for index, game in enumerate(games)}
    while positions:
        for is_frozen, model in ((False, job.learner), (True, job.frozen)):
            due = [i for i, position in positions.items() if (position.side == games[i].frozen_side) == is_frozen]
            player = PolicyPlayer(job.game, PolicySpec(temperature=1), model, job.device)
            decisions = player.decide_all([positions[i] for i in due], [rngs[i] for i in due]) if due else []
            for index, decision in zip(due, decisions, strict=True):
                if is_frozen:
                    games[index].record.add_unlabelled_move(decision.move)
                else:
                    games[index].add_learner_move(decision)
                positions[index] = positions[index].after(decision.move)
                if positions[index].finished:
                    games[index].record.finish(positions.pop(index))
    return games
