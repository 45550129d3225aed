"""What the training stages share: the games to clone, and saving a model with its figures."""

import time
from collections.abc import Mapping
from typing import Any

from plyground.games.registry import load_game
from plyground.models.folder import Model
from plyground.records.stream import GameStream
from plyground.stages.go.layout import CHECKPOINTS, GoLayout
from plyground.stages.go.params import GoParams
from plyground.system.console import duration, say
from plyground.system.files import write_json


def stream_for(params: GoParams, layout: GoLayout, model: Model) -> GameStream:
    return GameStream(load_game(params.game), model.info.encoding, [layout.games], params.data.validation_share)


def save(layout: GoLayout, models: Mapping[str, Model], started: float, **figures: Any) -> None:
    """The last of `models` is the stage's result. `started` is on the clock of `time.monotonic`."""
    for name, model in models.items():
        model.save(layout.checkpoint(name))
    stage, _, description = CHECKPOINTS[list(models)[-1]]
    seconds = time.monotonic() - started
    digests = {name: model.digest for name, model in models.items()}
    write_json(layout.training(stage), {"seconds": seconds, "models": digests, **figures})
    say(f"{description}: done in {duration(seconds)}")
