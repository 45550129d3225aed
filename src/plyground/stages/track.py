"""Mirroring a generation's files into MLflow.

A stage restored from DVC's cache does not run, so it could log nothing. Stages therefore only write files, and
this one copies whatever the run lacks.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.metadata import version
from pathlib import Path

from plyground.stages.layout import Layout, store_folder
from plyground.stages.params import Params, PipelineParams, generation_name
from plyground.system.console import say
from plyground.system.errors import TrackingUnreachableError
from plyground.system.files import digest, read_json, read_text, write_text
from plyground.tracking.mirror import DVC_EXPERIMENT, SETTING, Mirror
from plyground.tracking.store import Store


def run(params: Params, layout: Layout, generation: int) -> None:
    receipt = layout.receipts / f"{generation_name(generation)}.txt"
    send_or_warn(mirrored(params, layout, [generation - 1, generation]), receipt)


def send_or_warn(sending: AbstractContextManager[Mirror], receipt: Path) -> None:
    try:
        with sending as mirror:
            run_id = mirror.run_id
    except TrackingUnreachableError as error:
        say(f"Warning: {error} The run goes on, and its last stage sends whatever is missing.")
        run_id = "not sent"
    write_text(receipt, run_id + "\n")


@contextmanager
def mirrored(params: Params, layout: Layout, generations: Sequence[int]) -> Iterator[Mirror]:
    """The experiment's run, holding at least these generations."""
    digests = {number: read_json(layout.figures(number, "evaluation.json"))["model"] for number in generations}
    with attached(params, layout, {generation_name(number): held for number, held in digests.items()}) as mirror:
        mirror.log_points({number: _curves(layout, number) for number in generations})
        for number in generations:
            mirror.log_model(layout.model(number), digests[number])
            mirror.log_file(layout.figures(number, "evaluation.json").parent, "generations")
        yield mirror


@contextmanager
def attached(params: PipelineParams, layout: Layout, digests: Mapping[str, str]) -> Iterator[Mirror]:
    """The run that these models belong to. A longer run of the same settings is the same run."""
    settings = {key: value for key, value in params.of_the_run().items() if key != "generations"}
    code = read_text(layout.code / "experiment.txt")
    identity, network = digest(json.dumps(settings), code), params.network
    tags = origin_tags(layout.root) | {SETTING: digest(json.dumps(settings | {"seed": 0}), code)[:6]}
    name = params.tracking.run_name or f"{network.kind}-{network.blocks}x{network.channels}-{identity[:6]}"
    if experiment := os.environ.get("DVC_EXP_NAME"):
        name = tags[DVC_EXPERIMENT] = experiment
    store = Store(store_folder(layout.root), params.tracking.uri)
    with store.open() as client:
        mirror = Mirror(store, client, params.tracking.experiment or layout.game, identity)
        mirror.attach(name, settings, tags, digests)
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


def origin_tags(root: Path) -> dict[str, str]:
    tags = {"mlflow.source.name": "plyground", "plyground.version": version("plyground")}
    try:
        commit = subprocess.run(["git", "rev-parse", "HEAD"], cwd=root, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):  # `plyground run` needs no git
        return tags
    return tags | {"mlflow.source.git.commit": commit.stdout.strip()}
