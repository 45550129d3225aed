"""Running the main pipeline for a Python program, which watches each generation and may stop it."""

from collections.abc import Callable

from plyground.pipelines.layout import RUN_ID, Layout
from plyground.pipelines.params import Params
from plyground.pipelines.run import run_steps
from plyground.pipelines.stage import Step
from plyground.pipelines.track import end_run, metrics_of
from plyground.system.files import write_text

Metrics = dict[str, float]


def learn_in(
    params: Params, layout: Layout, on_generation: Callable[[Metrics], object] | None, measure: bool
) -> tuple[list[Metrics], str | None]:
    """Run the stages that are left, and return each generation's metrics and the id of the MLflow run.

    `on_generation` is also called for the generations that an earlier call finished.
    Without `measure`, the run ends once its best model is chosen.
    """
    done: list[Step] = []
    generations: list[Metrics] = []
    status = "FAILED"
    run_id = None
    try:
        for step, _ in run_steps(params, layout):
            done.append(step)
            if step.stage.command == "track":
                number = len(generations) + 1
                metrics = metrics_of([one for one in done if one.argument == step.argument])[number]
                generations.append({"generation": number, **metrics})
                if on_generation:
                    status = "KILLED"  # if it raises an exception
                    on_generation(dict(generations[-1]))
                    status = "FAILED"
            if step.stage.command == "choose" and not measure:
                break
        status = "FINISHED"
    except KeyboardInterrupt:
        status = "KILLED"
        raise
    finally:
        if generations and (run_id := end_run(params, layout, done, status)):
            write_text(layout.path(RUN_ID), run_id + "\n")
    return generations, run_id
