"""Mirroring a generation's files into MLflow.

A stage restored from DVC's cache does not run, so it could log nothing. Stages therefore only write files, and
this one copies whatever the run lacks.
"""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from plyground.files import digest, read_json, read_text, write_text
from plyground.stages.layout import Layout, store_folder
from plyground.stages.params import MACHINE_KEYS, Params, generation_name
from plyground.tracking.mirror import Mirror
from plyground.tracking.store import Store


def run(params: Params, layout: Layout, generation: int) -> None:
    with mirrored(params, layout, [generation - 1, generation]) as mirror:
        write_text(layout.receipts / f"{generation_name(generation)}.txt", mirror.run_id + "\n")


@contextmanager
def mirrored(params: Params, layout: Layout, generations: Sequence[int]) -> Iterator[Mirror]:
    """The experiment's run, holding at least these generations. A longer run of the same settings is the same run."""
    settings = {
        key: value for key, value in params.flat().items() if key.split(".")[0] not in ("generations", *MACHINE_KEYS)
    }
    identity = digest(json.dumps(settings), read_text(layout.code / "experiment.txt"))
    network = params.network
    name = params.tracking.run_name or f"{network.kind}-{network.blocks}x{network.channels}-{identity[:6]}"
    digests = {number: read_json(layout.figures(number, "evaluation.json"))["model"] for number in generations}
    store = Store(store_folder(layout.root), params.tracking.uri)
    with store.open() as client:
        mirror = Mirror(store, client, params.tracking.experiment or layout.game, identity)
        mirror.attach(name, settings, _origin(layout.root), {generation_name(n): held for n, held in digests.items()})
        mirror.log_points({number: _curves(layout, number) for number in generations})
        for number in generations:
            mirror.log_model(layout.model(number), digests[number])
            mirror.log_file(layout.figures(number, "evaluation.json").parent, "generations")
        yield mirror


def _curves(layout: Layout, generation: int) -> dict[str, float]:
    evaluation = read_json(layout.figures(generation, "evaluation.json"))
    points = {f"evaluate/{key}": value for key, value in evaluation.items() if "elo" in key or "error" in key}
    for opponent, match in evaluation["matches"].items():
        points["evaluate/score_vs_" + re.sub(r"[^\w.]+", "_", opponent)[:100]] = match["score"]
    for stage in ("selfplay", "train") if generation > 0 else ():
        points |= {
            f"{stage}/{key}": value for key, value in read_json(layout.figures(generation, f"{stage}.json")).items()
        }
    return points


def _origin(root: Path) -> dict[str, str]:
    tags = {"mlflow.source.name": "plyground", "plyground.version": version("plyground")}
    try:
        commit = subprocess.run(["git", "rev-parse", "HEAD"], cwd=root, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):  # `plyground run` needs no git
        return tags
    return tags | {"mlflow.source.git.commit": commit.stdout.strip()}
