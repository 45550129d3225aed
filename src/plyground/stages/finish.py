"""Completing the MLflow run: every generation, the report, and the best model in the registry."""

from plyground.console import say
from plyground.files import read_json, write_text
from plyground.models.model import results_beside
from plyground.stages.layout import Layout
from plyground.stages.params import Params, generation_name
from plyground.stages.track import mirrored


def run(params: Params, layout: Layout) -> None:
    best = read_json(results_beside(layout.best_model))
    with mirrored(params, layout, range(params.last_generation + 1)) as mirror:
        summary = {f"best/{key}": value for key, value in read_json(layout.metrics).items()}
        mirror.log_points({params.last_generation: summary})  # a longer run adds a later point
        for path in (layout.report, layout.plots, layout.improvement, layout.crossover):
            mirror.log_file(path, "report")
        mirror.register(layout.game, generation_name(best["generation"]), best["model"])
        mirror.finish()
    write_text(layout.receipts.with_suffix(".txt"), mirror.run_id + "\n")
    say(
        f"Done. The report is {layout.report.as_posix()}, and 'plyground ui' opens MLflow.\n"
        f"To play it: plyground play {params.game} --player mcts:model={layout.best_model.as_posix()}"
    )
