"""Distillation: rounds of the main job's self-play and training, so that the network learns what its search found."""

import time

from plyground.games.registry import load_game
from plyground.learning.data import ReplayWindow
from plyground.learning.fit import fit
from plyground.learning.schedule import peak_learning_rate
from plyground.learning.trainer import limit_threads
from plyground.models.devices import resolve_device
from plyground.models.folder import load_model
from plyground.records.shards import write_shards
from plyground.records.statistics import describe
from plyground.self_play.selfplay import SelfPlay, self_play
from plyground.stages.go.layout import CHECKPOINTS, GoLayout
from plyground.stages.go.learning import save
from plyground.stages.go.params import GoParams
from plyground.system.seeds import derive_seed


def run(params: GoParams, layout: GoLayout) -> None:
    game, device, started = load_game(params.game), resolve_device(params.device), time.monotonic()
    limit_threads(params.workers, params.train.devices)
    model = load_model(layout.checkpoint(str(CHECKPOINTS["distilled"].parent)), game)
    folders, curve = [], []
    with params.match_pool() as workers:
        for number in range(1, params.distil.rounds + 1):
            seed, label = derive_seed(params.seed, "distil", number), f"Round {number} of {params.distil.rounds}"
            job = SelfPlay(game, model, params.selfplay, seed, number, device, params.cache_megabytes)
            records, speed = self_play(job, workers, f"{label}, self-play")
            folders.append(layout.data / "distil" / f"{number:02}")
            write_shards(folders[-1], game, records)
            window = ReplayWindow(
                game, model.info.encoding, folders[-params.train.window_at(number) :], params.train, seed
            )
            learning_rate = peak_learning_rate(params.train, number)
            model, figures = fit(game, model, window, learning_rate, device, f"{label}, training")
            curve.append({"step": number, **describe(game, records), **speed, **figures})
    save(layout, {"distilled": model}, started, curve=curve)
