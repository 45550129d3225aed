"""Completing the MLflow run: every generation, the report, the best model in the registry, and its title match."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from plyground.games.registry import load_game
from plyground.models.folder import load_model, results_beside
from plyground.stages.champion import challenge
from plyground.stages.layout import Layout
from plyground.stages.params import Params, PipelineParams, generation_name
from plyground.stages.track import mirrored
from plyground.system.console import say
from plyground.system.errors import TrackingUnreachableError
from plyground.system.files import read_json, write_text
from plyground.tracking.mirror import BEST, Mirror
from plyground.tracking.registry import Registry


def run(params: Params, layout: Layout) -> None:
    best = generation_name(read_json(results_beside(layout.best_model))["generation"])
    with sent_in_full(layout):
        with mirrored(params, layout, range(params.last_generation + 1)) as mirror:
            log_report(mirror, layout, best, [layout.improvement, layout.crossover])
        register(params, layout, mirror, best)


@contextmanager
def sent_in_full(layout: Layout, player: str | None = None) -> Iterator[None]:
    try:
        yield
    except TrackingUnreachableError as error:
        raise TrackingUnreachableError(
            f"{error} The games, the models and {layout.report.as_posix()} are all saved. Run again when it is back, "
            "or with another tracking.uri: only the sending is repeated."
        ) from None
    say(
        f"Done. The report is {layout.report.as_posix()}, and 'plyground ui' opens MLflow.\n"
        f"To play it: plyground play {layout.game} --player {player or f'mcts:model={layout.best_model.as_posix()}'}"
    )


def log_report(mirror: Mirror, layout: Layout, best: str, more_files: Sequence[Path]) -> None:
    mirror.log_summary({f"best/{key}": value for key, value in read_json(layout.metrics).items()})
    for path in (layout.report, layout.plots, *more_files):
        mirror.log_file(path, "report")
    mirror.tag(BEST, best)
    mirror.finish()


def register(params: PipelineParams, layout: Layout, mirror: Mirror, best: str) -> None:
    registry = Registry(mirror.store, layout.game)
    version = registry.register(mirror.run_id, best, load_model(layout.best_model, load_game(params.game)).digest)
    challenge(params, layout, registry, version)
    write_text(layout.receipts.with_suffix(".txt"), mirror.run_id + "\n")
