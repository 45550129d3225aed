"""Completing the MLflow run: every model, the ladder, the report, and the champion in the registry."""

from plyground.stages.finish import log_report, register, sent_in_full
from plyground.stages.go.findings import Findings
from plyground.stages.go.layout import CHECKPOINTS, TRAINING_STAGES, GoLayout
from plyground.stages.go.params import GoParams
from plyground.stages.go.track import mirrored


def run(params: GoParams, layout: GoLayout) -> None:
    findings = Findings.read(layout)
    with sent_in_full(layout):
        with mirrored(params, layout, TRAINING_STAGES) as mirror:
            mirror.log_summary({f"gnugo/{name}": findings.against_gnugo(name)["score"] for name in CHECKPOINTS})
            by_level = findings.champions("levels")["by_level"]
            mirror.log_points({row["level"]: {"gnugo/by_level": row["score"]} for row in by_level})
            log_report(mirror, layout, findings.champion, [layout.duels, layout.timeline, layout.exam("top").parent])
        register(params, layout, mirror, findings.champion)
