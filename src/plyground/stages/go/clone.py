"""Behavioural cloning, from random weights."""

import time

from plyground.games.registry import load_game
from plyground.learning.cloning import clone
from plyground.learning.export import random_model
from plyground.learning.prediction import top_1_accuracy
from plyground.models.devices import resolve_device
from plyground.stages.go.layout import SNAPSHOT_SHARES, GoLayout
from plyground.stages.go.learning import save, stream_for
from plyground.stages.go.params import GoParams
from plyground.system.console import say
from plyground.system.seeds import derive_seed

WATCHED_GAMES = 150  # of each source


def run(params: GoParams, layout: GoLayout) -> None:
    game, started = load_game(params.game), time.monotonic()
    parent = random_model(game, params.network, derive_seed(params.seed, "initialise"))
    stream = stream_for(params, layout, parent)
    held_out = stream.held_out()
    watched = [record for records in held_out.values() for record in records[:WATCHED_GAMES]]
    seed, device, shares = derive_seed(params.seed, "clone"), resolve_device(params.device), SNAPSHOT_SHARES.values()
    (model, curve), _, snapshots = clone(parent, stream, watched, params.clone, seed, device, list(shares), "Cloning")
    accuracies = {
        source: {"games": len(records), **top_1_accuracy(model, records, stream.examples).as_dict("top_1")}
        for source, records in held_out.items()
        if any(record.teaches_moves for record in records)
    }
    models = {"random": parent, **dict(zip(SNAPSHOT_SHARES, snapshots, strict=True)), "cloned": model}
    save(layout, models, started, curve=curve, held_out=accuracies, parameters=model.info.parameters)
    for source, figures in accuracies.items():
        say(f"It predicts {figures['top_1']:.1%} of the moves in {figures['games']} held-out games of {source}")
