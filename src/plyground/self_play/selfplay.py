"""Self-play: a model plays itself, and every search is kept as something to learn from."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import ceil, prod

import numpy as np

from plyground.games.arrays import Floats
from plyground.games.game import Game
from plyground.games.position import Position
from plyground.models.devices import Device
from plyground.models.evaluators import search_for
from plyground.models.folder import Model
from plyground.records.plies import plies_of
from plyground.records.record import GameRecord
from plyground.records.replay import replay
from plyground.search.guided import Effort
from plyground.search.tree import trees_within
from plyground.self_play.allowance import Allowance
from plyground.self_play.batched import Simul, Turn
from plyground.self_play.openings import random_opening, training_start
from plyground.self_play.settings import SelfPlaySettings
from plyground.self_play.turns import Style
from plyground.system.console import progress
from plyground.system.seeds import generator
from plyground.system.workers import Workers

SIMULS = {"cpu": (1, 128), "cuda": (2, 2048), "mps": (2, 512)}
"""For each worker: how many, and the boards of each."""
SIMUL_BYTES = 256 * 2**20
GAMES_PER_BOARD = 8
"""In one task, at most. A task ends with small batches, as its last games run out."""
CALIBRATION_GAMES = 16


@dataclass(frozen=True)
class SelfPlay:
    """All that a worker needs to play any game of one generation."""

    game: Game
    model: Model
    settings: SelfPlaySettings
    seed: int
    generation: int = 1
    device: Device = "cpu"
    cache_megabytes: int = 64


def style_of(job: SelfPlay) -> Style:
    settings, gumbel = job.settings, job.settings.search == "gumbel"
    return Style(
        **settings.model_dump(include=set(Style._fields) - {"reuse_tree"}),
        gumbel=gumbel,
        reuse_tree=settings.reuse_tree and not gumbel,  # halving plans every visit of a fresh root
        temperatures=np.array([settings.temperature_at(ply, job.generation) for ply in range(job.game.max_plies)]),
    )


def open_game(job: SelfPlay, number: int) -> tuple[GameRecord, Position, int]:
    """A game's record so far, its position after any random moves, and the seed of its searches."""
    rng, settings = generator(job.seed, number), job.settings
    record = GameRecord(training_start(job.game, rng))
    plies = int(rng.integers(settings.random_opening_plies)) + 1 if rng.random() < settings.random_opening_share else 0
    position = random_opening(job.game, plies, rng, record.start)
    for move in position.moves:
        record.add_unlabelled_move(move)
    return record, position, int(rng.integers(2**63))


def write_down(record: GameRecord, turn: Turn) -> None:
    if turn.policy:
        record.add_searched_move(turn.move, turn.policy, turn.value)
    else:
        record.add_judged_move(turn.move, turn.value)
    if turn.result is not None:
        record.finish_with(turn.result)


def play_games(job: SelfPlay, numbers: Sequence[int]) -> tuple[list[GameRecord], Effort]:
    """Play these games side by side, starting a new one whenever one ends.

    With a GPU there are two simuls, and the trees of one grow while the network is at work on the other's leaves.
    """
    settings, (count, boards) = job.settings, SIMULS[job.device]
    search = search_for(job.game, job.model, job.device, job.cache_megabytes, settings.precision)
    search.effort = Effort()
    room = trees_within(SIMUL_BYTES, job.game, max(settings.simulations, settings.quick_simulations))
    boards = min(boards, room, ceil(len(numbers) / count))
    simuls = [Simul(job.game, search, settings, style_of(job), boards) for _ in range(count)]
    waiting, records, seated = iter(numbers), list[GameRecord](), dict[tuple[Simul, int], GameRecord]()
    with ThreadPoolExecutor(1) as network:
        rounds = deque[tuple[Simul, Callable[[], tuple[Floats, Floats]]]]()

        def begin_round(simul: Simul) -> None:
            for number in islice(waiting, len(simul.free)):
                record, position, seed = open_game(job, number)
                records.append(record)
                seated[simul, simul.seat(position, seed)] = record
            if simul.is_busy:
                answers = partial(search.evaluate, simul.gather())
                rounds.append((simul, network.submit(answers).result if count > 1 else answers))

        for simul in simuls:
            begin_round(simul)
        while rounds:
            simul, answers = rounds.popleft()
            for turn in simul.answer(*answers()):
                write_down(seated[simul, turn.board], turn)
            begin_round(simul)
    return records, search.effort


def made_ready(job: SelfPlay) -> SelfPlay:
    """A few hasty games compile the search once, here. Their positions set the ranges of an int8 network."""
    hasty = job.settings.model_copy(update={"simulations": 1, "quick_share": 0.0, "precision": "float32"})
    quantises = job.device == "cpu" and job.settings.precision in ("auto", "int8") and job.model.int8 is None
    records, _ = play_games(
        replace(job, settings=hasty, cache_megabytes=0), range(CALIBRATION_GAMES if quantises else 1)
    )
    if not quantises:
        return job
    from plyground.models.quantise import with_int8

    planes = replay(job.game, job.model.info.encoding, plies_of(job.game, records)).planes.astype(np.float32)
    return replace(job, model=with_int8(job.model, planes.reshape(-1, *job.model.info.input_shape)))


def self_play(
    job: SelfPlay, workers: Workers, label: str | None = None, allowance: Allowance | None = None
) -> tuple[list[GameRecord], dict[str, float]]:
    """A generation's games, in order of their number, and how fast they were played.

    There are as many as the settings say, or else as many as the allowance pays for.
    """
    job, at_once = made_ready(job), prod(SIMULS[job.device])
    started = time.perf_counter()
    records, efforts = list[GameRecord](), list[Effort]()
    with progress(label, job.settings.games) as advance:
        while count := allowance.next_games(records, efforts) if allowance else job.settings.games - len(records):
            tasks = list(
                workers.split(range(len(records), len(records) + count), at_once // 3, GAMES_PER_BOARD * at_once)
            )
            for games, effort in workers.map(partial(play_games, job), tasks):
                records += games
                efforts.append(effort)
                advance(len(games))
    seconds = time.perf_counter() - started
    simulations, evaluations = sum(e.simulations for e in efforts), sum(e.evaluations for e in efforts)
    return records, {
        "simulations_per_second": simulations / seconds,
        "games_per_second": len(records) / seconds,
        "evaluations": evaluations,
        "evaluations_per_simulation": evaluations / max(1, simulations),
        "network_share": sum(effort.network_seconds for effort in efforts) / (seconds * workers.count),
    }
