"""Keeping a project's games and models when Plyground is upgraded.

A stage reruns when the listing of its code changes, and an upgrade changes nearly every listing. That is right for
the stages that measure and report. The stages that learn keep their old listings instead, until their code is edited.
"""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from plyground.stages.dvc_project import DvcProject
from plyground.stages.layout import Layout
from plyground.system.console import say
from plyground.system.files import digest, read_text

VERSION_FILE = "version.json"


def kept_listings(
    layout: Layout, listings: Mapping[str, str], users_lines: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """The earlier listings that stay in force, by stage.

    `listings` are today's, for the stages that learn. `users_lines` are the lines in each that stand for the user's own
    game and files. A stage keeps its listing only if those are unchanged.
    """
    earlier = _earlier_files(layout)
    before = json.loads(earlier.get(VERSION_FILE, "{}"))
    is_upgrade = before.get("version") != version("plyground")
    kept = {}
    for stage, text in listings.items():
        old = earlier.get(f"{stage}.txt")
        is_unedited = is_upgrade or before["listings"].get(stage) == digest(text)
        if old not in (None, text) and is_unedited and set(users_lines[stage]) <= set(str(old).splitlines()):
            kept[stage] = str(old)
    if kept and is_upgrade:
        say("Plyground was upgraded. The games and models so far are kept, and are measured again with the new code.")
    return kept


def version_record(listings: Mapping[str, str]) -> str:
    """The text of `VERSION_FILE`, by which the next run tells an upgrade from an edit."""
    digests = {stage: digest(text) for stage, text in listings.items()}
    return json.dumps({"version": version("plyground"), "listings": digests}) + "\n"


def _earlier_files(layout: Layout) -> dict[str, str]:
    """What `prepare` last wrote. DVC deletes a stage's outputs before it runs, so they may be only in its cache."""
    paths = {path.name: path for path in layout.code.glob("*")}
    if not paths and (layout.root / "dvc.lock").exists() and (project := DvcProject.open(layout.root)):
        paths = project.cached_files(layout.code)
    return {name: read_text(path) for name, path in paths.items() if name.endswith((".txt", ".json"))}
