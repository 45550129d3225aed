"""Self-play: a model plays itself, and every search is kept as something to learn from."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from plyground.console import progress
from plyground.games.contract import Game
from plyground.games.position import Position
from plyground.models.devices import Device
from plyground.models.evaluators import search_for
from plyground.models.model import Model
from plyground.play.allowance import Allowance
from plyground.play.openings import random_opening, training_start
from plyground.play.seeds import generator
from plyground.play.selfplay_settings import SelfPlaySettings
from plyground.records.record import GameRecord
from plyground.search.budget import Budget
from plyground.search.guided import Effort, RootNoise
from plyground.search.result import SearchResult, pick
from plyground.workers import Workers

GAMES_AT_ONCE = {"cpu": 96, "cuda": 1024, "mps": 512}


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


class Episode:
    """A game in progress."""

    def __init__(self, job: SelfPlay, number: int) -> None:
        self.job, self.rng = job, generator(job.seed, number)
        self.record = GameRecord(training_start(job.game, self.rng))
        varied = self.rng.random() < job.settings.random_opening_share
        plies = int(self.rng.integers(job.settings.random_opening_plies)) + 1 if varied else 0
        self.position: Position = random_opening(job.game, plies, self.rng, self.record.start)
        self.searched_plies = 0
        for move in self.position.moves:
            self.record.add_unlabelled_move(move)

    def play(self, result: SearchResult) -> None:
        temperature = self.job.settings.temperature_at(self.searched_plies, self.job.generation)
        move = int(result.moves[pick(result.visit_counts, result.best, temperature, self.rng)])
        visit_counts = dict(zip(result.moves.tolist(), result.visit_counts.tolist(), strict=True))
        self.record.add_searched_move(move, visit_counts, result.value)
        self.position = self.position.after(move)
        self.searched_plies += 1
        if self.position.finished:
            self.record.finish(self.position)


def dirichlet_noise(job: SelfPlay, episodes: Sequence[Episode]) -> RootNoise:
    """A fresh draw for each root, over its legal moves only."""
    samples = np.zeros((len(episodes), job.game.max_moves), np.float32)
    for row, episode in zip(samples, episodes, strict=True):
        count = len(episode.position.legal_moves)
        row[:count] = episode.rng.dirichlet([job.settings.noise_alpha] * count)
    return RootNoise(samples, job.settings.noise_weight)


def play_games(job: SelfPlay, numbers: Sequence[int]) -> tuple[list[GameRecord], Effort]:
    """Play these games side by side, a move at a time, starting a new one whenever one ends."""
    search = search_for(job.game, job.model, job.device, job.cache_megabytes)
    search.effort = Effort()
    waiting, playing, records = iter(numbers), list[Episode](), list[GameRecord]()
    while True:
        for number in islice(waiting, GAMES_AT_ONCE[job.device] - len(playing)):
            playing.append(Episode(job, number))
            records.append(playing[-1].record)
        if not playing:
            return records, search.effort
        positions = [episode.position for episode in playing]
        results = search.search(
            positions, Budget(job.settings.simulations), job.settings, dirichlet_noise(job, playing)
        )
        for episode, result in zip(playing, results, strict=True):
            episode.play(result)
        playing = [episode for episode in playing if not episode.position.finished]


def self_play(
    job: SelfPlay, workers: Workers, label: str | None = None, allowance: Allowance | None = None
) -> tuple[list[GameRecord], dict[str, float]]:
    """A generation's games, in order of their number, and how fast they were played.

    There are as many as the settings say, or else as many as the allowance pays for.
    """
    play_games(replace(job, settings=job.settings.model_copy(update={"simulations": 1})), [0])  # compile once, here
    started = time.perf_counter()
    at_once = GAMES_AT_ONCE[job.device]
    records, efforts = list[GameRecord](), list[Effort]()
    with progress(label, job.settings.games) as advance:
        while count := allowance.next_games(records, efforts) if allowance else job.settings.games - len(records):
            tasks = list(workers.split(range(len(records), len(records) + count), at_once // 3, 4 * at_once))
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
