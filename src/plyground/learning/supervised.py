"""From folders of records to a finished model: trained, chosen by validation and quantised."""

import time
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from plyground.games.game import Game
from plyground.learning.cloning import clone
from plyground.learning.prediction import top_1_accuracy
from plyground.learning.settings import SupervisedSettings
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.models.quantise import with_int8
from plyground.records.record import GameRecord
from plyground.records.stream import GameStream
from plyground.system.files import digest, digest_path, remove

WATCHED_POSITIONS = 40_000
CALIBRATION_POSITIONS = 1024


def train_on_records(
    game: Game,
    parent: Model,
    folders: Sequence[Path],
    settings: SupervisedSettings,
    seed: int,
    device: Device,
    out: Path,
) -> dict[str, Any]:
    """Save the model in `out`, and return its figures. The checkpoint lies beside `out` until then."""
    started, network = time.monotonic(), parent.info.network
    imitate, share = settings.target == "played", settings.engine_value_share
    stream = GameStream(game, parent.info.encoding, folders, settings.validation_share, share, imitate, legal_only=True)
    held_out = stream.held_out()
    watched = _a_few(held_out, np.random.default_rng(seed))
    settings = settings.model_copy(
        update={"samples": min(settings.samples, ceil(settings.epochs * stream.positions()))}
    )
    job = digest(parent.digest, settings.model_dump_json(), str(seed), *map(digest_path, folders))
    work = out.with_name(f".{out.name}.checkpoints")
    (_, curve), model, _ = clone(parent, stream, watched, settings, seed, device, (), "Training", work / f"{job}.ckpt")
    if network.kind == "resnet":
        planes = stream.examples(watched[:200]).planes
        typical = planes[:: max(1, len(planes) // CALIBRATION_POSITIONS)].astype(np.float32)
        model = with_int8(model, typical.reshape(-1, *model.info.input_shape))
    model.save(out)
    remove(work)
    accuracies = {
        source: {"games": len(games), **top_1_accuracy(model, games, stream.examples).as_dict("top_1")}
        for source, records in held_out.items()
        if network.has_policy and (games := [record for record in records if record.teaches_moves][:300])
    }
    return {
        "model": model.digest,
        "parameters": model.info.parameters,
        "seconds": time.monotonic() - started,
        "best": min(curve, key=lambda point: point["validation_loss"]),
        "held_out": accuracies,
        "curve": curve,
    }


def _a_few(held_out: dict[str, list[GameRecord]], rng: np.random.Generator) -> list[GameRecord]:
    games = [record for records in held_out.values() for record in records]
    order = rng.permutation(len(games))
    enough = np.searchsorted(np.cumsum([len(games[index].moves) for index in order]), WATCHED_POSITIONS)
    return [games[index] for index in order[: enough + 1]]
