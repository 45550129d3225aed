"""Finding runs by what users call them, and reading what a comparison needs."""

from typing import Any, NamedTuple

from plyground.system.errors import UserError, excerpt, suggest
from plyground.tracking.mirror import BEST, MODEL_DIGEST, PARENT
from plyground.tracking.store import Store

SHORTEST_ID = 6


class TrackedRun(NamedTuple):
    run_id: str
    name: str
    params: dict[str, str]
    model_uri: str


def find_runs(store: Store, wanted: list[str]) -> list[TrackedRun]:
    """Each of `wanted` is a run's name, its id or the start of that. A sweep stands for its complete trials."""
    if not store.exists():
        raise UserError(f"There is no MLflow store in {store.folder}. Run this in a project that has runs.")
    with store.open() as client:
        runs = _all_runs(client)
    found: dict[str, TrackedRun] = {}
    for text in wanted:
        named = _named(text, runs)
        children = [
            run for run in runs if run.data.tags.get(PARENT) == named.info.run_id and run.info.status == "FINISHED"
        ]
        with_models = [tracked for run in reversed(children or [named]) if (tracked := _tracked(run))]
        if not with_models:
            raise UserError(f"The run {excerpt(text)} holds no model. A play study trains none.")
        found |= {tracked.run_id: tracked for tracked in with_models}
    return list(found.values())


def _all_runs(client: Any) -> list[Any]:
    """Newest first, from every page of MLflow's answer."""
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    runs = list(page := client.search_runs(experiments))
    while page.token:
        runs += (page := client.search_runs(experiments, page_token=page.token))
    return runs


def _named(text: str, runs: list[Any]) -> Any:
    matches = [run for run in runs if run.info.run_name == text] or [
        run
        for run in runs
        if run.info.run_name.lower() == text.lower() or (len(text) >= SHORTEST_ID and run.info.run_id.startswith(text))
    ]
    if not matches:
        names = [run.info.run_name for run in runs if PARENT not in run.data.tags]
        raise UserError(f"There is no run or model folder {excerpt(text)}. {suggest(text, names[:20])}")
    if len(matches) > 1:
        ids = ", ".join(run.info.run_id[:8] for run in matches[:20])
        raise UserError(f"{len(matches)} runs answer to {excerpt(text)}. Give one of their ids: {ids}.")
    return matches[0]


def _tracked(run: Any) -> TrackedRun | None:
    """The model is the one that the run chose, or its latest while it is still going."""
    tags = run.data.tags
    models = [key.rpartition(".")[2] for key in tags if key.startswith(f"{MODEL_DIGEST}.")]
    if not models:
        return None
    model = tags.get(BEST) or max(models, key=lambda name: (len(name), name))
    uri = f"runs:/{run.info.run_id}/models/{model}"
    numbers = [int(name[1:]) for name in models if name[1:].isdigit()]
    length = {"generations": str(max(numbers))} if numbers else {}  # a run can grow, so this is no parameter
    return TrackedRun(run.info.run_id, run.info.run_name, length | run.data.params, uri)
