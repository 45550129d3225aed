"""PPO: after cloning, interleaved with it, or from nothing."""

import time

from plyground.games.registry import load_game
from plyground.learning.ppo import reinforce
from plyground.learning.trainer import limit_threads
from plyground.models.devices import resolve_device
from plyground.models.folder import load_model
from plyground.stages.go.layout import CHECKPOINTS, GoLayout
from plyground.stages.go.learning import save, stream_for
from plyground.stages.go.params import GoParams
from plyground.system.seeds import derive_seed


def run(params: GoParams, layout: GoLayout, name: str) -> None:
    game, device, started = load_game(params.game), resolve_device(params.device), time.monotonic()
    limit_threads(params.workers)
    parent = load_model(layout.checkpoint(str(CHECKPOINTS[name].parent)), game)
    seed, stream = derive_seed(params.seed, name), stream_for(params, layout, parent)
    with params.match_pool() as workers:
        label = CHECKPOINTS[name].description
        (model, curve), speed = reinforce(game, parent, getattr(params, name), seed, workers, device, stream, label)
    save(layout, {name: model}, started, curve=curve, moves_per_second=speed)
