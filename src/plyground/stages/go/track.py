"""Mirroring a training stage's curves and models into MLflow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from plyground.stages.go.layout import GoLayout
from plyground.stages.go.params import GoParams
from plyground.stages.track import attached, send_or_warn
from plyground.system.files import read_json
from plyground.tracking.mirror import Mirror


def run(params: GoParams, layout: GoLayout, stage: str) -> None:
    send_or_warn(mirrored(params, layout, [stage]), layout.receipts / f"{stage}.txt")


@contextmanager
def mirrored(params: GoParams, layout: GoLayout, stages: Sequence[str]) -> Iterator[Mirror]:
    figures = {stage: read_json(layout.training(stage)) for stage in stages}
    digests = {name: digest for stage in figures.values() for name, digest in stage["models"].items()}
    with attached(params, layout, digests) as mirror:
        for stage in stages:
            mirror.log_curve(stage, figures[stage]["curve"])
        for name, digest in digests.items():
            mirror.log_model(layout.checkpoint(name), digest)
        yield mirror
