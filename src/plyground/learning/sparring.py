"""Games without search, for PPO: each move is drawn from a network's own policy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from plyground.games.arrays import Ints
from plyground.games.game import Game
from plyground.games.position import start_position
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.players.player import Decision, PolicyPlayer
from plyground.players.specs import PolicySpec
from plyground.records.record import GameRecord
from plyground.self_play.openings import training_start
from plyground.system.seeds import generator
from plyground.system.workers import Workers


@dataclass(frozen=True)
class Sparring:
    """A share of the games is against the frozen model. In the others the learner plays, and learns, both sides."""

    game: Game
    learner: Model
    frozen: Model
    frozen_share: float
    seed: int
    device: Device = "cpu"


@dataclass
class Trajectory:
    """In the record, the learner's plies have a weight and its network's value. The lists have only those plies."""

    record: GameRecord
    frozen_side: int | None
    legal_moves: list[Ints] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    """With which the move was drawn."""

    def add_learners(self, decision: Decision) -> None:
        assert decision.value is not None
        self.record.add_searched_move(decision.move, {decision.move: 1}, decision.value)
        self.legal_moves.append(decision.moves)
        self.probabilities.append(float(decision.weights[decision.moves == decision.move][0]))


def spar(job: Sparring, numbers: Sequence[int], workers: Workers) -> list[Trajectory]:
    tasks = list(workers.split(numbers, max(1, -(-len(numbers) // workers.count)), 256))
    return [trajectory for part in workers.map(partial(_play, job), tasks) for trajectory in part]


def _play(job: Sparring, numbers: Sequence[int]) -> list[Trajectory]:
    rngs = [generator(job.seed, number) for number in numbers]
    trajectories = [
        Trajectory(GameRecord(training_start(job.game, rng), "ppo"), number % 2 if against_frozen else None)
        for number, rng in zip(numbers, rngs, strict=True)
        for against_frozen in [rng.random() < job.frozen_share]
    ]
    playing = {index: start_position(job.game, one.record.start) for index, one in enumerate(trajectories)}
    while playing:
        for is_frozen, model in enumerate((job.learner, job.frozen)):
            due = [
                index for index, now in playing.items() if (now.side == trajectories[index].frozen_side) == is_frozen
            ]
            player = PolicyPlayer(job.game, PolicySpec(temperature=1), model, job.device)
            decisions = player.decide_all([playing[i] for i in due], [rngs[i] for i in due]) if due else []
            for index, decision in zip(due, decisions, strict=True):
                if is_frozen:
                    trajectories[index].record.add_unlabelled_move(decision.move)
                else:
                    trajectories[index].add_learners(decision)
                playing[index] = playing[index].after(decision.move)
                if playing[index].finished:
                    trajectories[index].record.finish(playing.pop(index))
    return trajectories
