"""Experiment (i): how did it improve? The listed generations' measurements, side by side."""

from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.system.files import read_json, write_json


def run(params: Params, layout: Layout) -> None:
    generations = range(params.last_generation + 1)  # not the folder's listing: a longer run may have left more
    write_json(layout.improvement, [read_json(layout.figures(number, "evaluation.json")) for number in generations])
