"""Completing the MLflow run: every generation, the report, the best model in the registry, and its title match."""

from plyground.console import say
from plyground.errors import TrackingUnreachableError
from plyground.files import read_json, write_text
from plyground.models.model import results_beside
from plyground.stages.champion import challenge
from plyground.stages.layout import Layout
from plyground.stages.params import Params, generation_name
from plyground.stages.track import mirrored
from plyground.tracking.mirror import BEST
from plyground.tracking.registry import Registry


def run(params: Params, layout: Layout) -> None:
    try:
        run_id = _complete(params, layout)
    except TrackingUnreachableError as error:
        raise TrackingUnreachableError(
            f"{error} The games, the models and {layout.report.as_posix()} are all saved. Run again when it is back, "
            "or with another tracking.uri: only the sending is repeated."
        ) from None
    write_text(layout.receipts.with_suffix(".txt"), run_id + "\n")
    say(
        f"Done. The report is {layout.report.as_posix()}, and 'plyground ui' opens MLflow.\n"
        f"To play it: plyground play {params.game} --player mcts:model={layout.best_model.as_posix()}"
    )


def _complete(params: Params, layout: Layout) -> str:
    best = read_json(results_beside(layout.best_model))
    with mirrored(params, layout, range(params.last_generation + 1)) as mirror:
        mirror.log_summary({f"best/{key}": value for key, value in read_json(layout.metrics).items()})
        for path in (layout.report, layout.plots, layout.improvement, layout.crossover):
            mirror.log_file(path, "report")
        mirror.tag(BEST, generation_name(best["generation"]))
        mirror.finish()
    registry = Registry(mirror.store, layout.game)
    version = registry.register(mirror.run_id, generation_name(best["generation"]), best["model"])
    challenge(params, layout, registry, version)
    return mirror.run_id
