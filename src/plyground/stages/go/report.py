"""The Go run's report, its plots, and each model's measured results."""

from plyground.models.folder import results_beside
from plyground.stages.go.findings import Findings, Row
from plyground.stages.go.layout import CHAMPIONS_EXAMS, CHECKPOINTS, GoLayout
from plyground.stages.go.params import GoParams
from plyground.stages.go.report_plots import PLOTS
from plyground.stages.go.report_text import report_text
from plyground.stages.report.figures import save_plots
from plyground.system.console import say
from plyground.system.files import atomic, write_json, write_text


def run(params: GoParams, layout: GoLayout) -> None:
    findings = Findings.read(layout)
    with atomic(layout.plots) as folder:
        save_plots(PLOTS, findings, folder)
    write_text(layout.report, report_text(params, findings))
    write_json(layout.metrics, findings.headlines())
    for warning in findings.warnings():
        say(f"Warning: {warning}")
    line = [name for name in CHECKPOINTS if name != "scratch"]
    timeline = [
        {"name": name, "description": CHECKPOINTS[name].description, "results": [_result(findings.exam_of(name), name)]}
        for name in line[: line.index(findings.champion) + 1]
    ]
    champion = timeline[-1] | {"results": [_result(findings.exams[exam], "best") for exam in CHAMPIONS_EXAMS]}
    write_json(results_beside(layout.best_model), champion)
    write_json(layout.timeline, [*timeline[:-1], champion])


def _result(exam: Row, candidate: str) -> Row:
    """With its opponent and conditions."""
    conditions = {key: value for key, value in exam.items() if key != "results"}
    return conditions | {key: value for key, value in exam["results"][candidate].items() if not key.startswith("by_")}
