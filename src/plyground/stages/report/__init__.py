"""The report: Markdown, plots, and the headline figures that `dvc metrics show` prints."""

from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.stages.report.findings import read_findings
from plyground.stages.report.health import warnings_for
from plyground.stages.report.plots import draw_all
from plyground.stages.report.text import report_text
from plyground.system.console import say
from plyground.system.files import atomic, write_json, write_text


def run(params: Params, layout: Layout) -> None:
    findings = read_findings(params, layout)
    warnings = warnings_for(findings)
    with atomic(layout.plots) as folder:
        draw_all(findings, folder)
    write_text(layout.report, report_text(params, findings, warnings))
    write_json(layout.metrics, findings.headlines() | {"warnings": len(warnings)})
    for warning in warnings:
        say(f"Warning: {warning}")
