"""The first stage of every pipeline: check the parameters, and list what each later stage depends on.

A listing is a small text file, with a hash of the stage's code in each module and of any outside file that it reads.
DVC watches the listing, and so reruns the stage only when one of those changes.

An upgrade of Plyground changes nearly every listing. That is right for the stages that measure and report. The stages
that learn keep their earlier listings instead, so that a project's games and models stay until that code is edited.
"""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from plyground.games.game import Game
from plyground.games.registry import BUILT_IN, load_game
from plyground.models.devices import explain_device
from plyground.pipelines.dvc_project import DvcProject, always_prepare
from plyground.pipelines.fingerprints import fingerprint
from plyground.pipelines.kinds import pipeline_of
from plyground.pipelines.layout import CODE, Layout
from plyground.pipelines.params import PipelineParams
from plyground.pipelines.stage import Stage, stage
from plyground.system.console import say
from plyground.system.files import atomic, digest, digest_path, read_text, write_text
from plyground.system.own_code import code_named_in
from plyground.system.settings import Settings

PRESENTING_STAGES = ("track", "report", "finish")
"""They show results and decide none, so a change to their code continues the same MLflow run."""
VERSION_FILE = "version.json"


@stage(inputs=["params.yaml", "${source}"], outputs=[CODE])
def prepare(params: PipelineParams, layout: Layout) -> None:
    """Check the parameters, and list the code and the outside files that each stage depends on."""
    params.check()
    stages = {one.command: one for one in pipeline_of(params).stages if one.command != "prepare"}
    outside = {name: one.depends_on(params) if one.depends_on else "" for name, one in stages.items()}
    explain_device(params.device)
    listings = {name: _code_lines(one, params) + outside[name] for name, one in stages.items()}
    learning = {name: listings[name] for name, one in stages.items() if one.learns}
    listings |= _kept_listings(layout, load_game(params.game), learning, outside)
    experiment = digest(*(text for name, text in listings.items() if name not in PRESENTING_STAGES))
    listings["experiment"] = f"{experiment} every stage that decides a result\n"
    listings["track"] += listings["experiment"]
    record = {"version": version("plyground"), "listings": {name: digest(text) for name, text in learning.items()}}
    with atomic(layout.path(CODE)) as folder:
        write_text(folder / VERSION_FILE, json.dumps(record) + "\n")
        for name, text in listings.items():
            write_text(folder / f"{name}.txt", text)
    if any(text for name, text in outside.items() if name != "solve"):  # a game's solved positions lie in the project
        always_prepare(layout.root)


def listing_of(names: Sequence[str | Path]) -> str:
    """A line for each file or folder, with the hash of its content."""
    return "".join(f"{digest_path(Path(name).expanduser())} {Path(name).name}\n" for name in names)


def own_code_in(params: PipelineParams, *sections: str) -> str:
    """A line for each piece of the user's code that these sections name, with the hash of its file.

    A network's options are listed too, since the stages that train it do not read `network` as a whole.
    """
    lines = [f"{name.digest} {name}\n" for name in code_named_in([getattr(params, key) for key in sections])]
    if "network" in sections and params.network.is_own:
        lines.append(f"{digest(params.network.model_dump_json())} network\n")
    return "".join(lines)


def _code_lines(declared: Stage, params: PipelineParams) -> str:
    """A line for each module, with the hash of the code in it that the stage, or a section that it reads, can run."""
    keys = pipeline_of(params).settings_of(declared)
    sections = [getattr(params, key.partition(".")[0], None) for key in keys]
    if "${key}" in keys:
        sections += [getattr(params, one.argument, None) for one in pipeline_of(params).stages]
    classes = [type(section) for section in sections if isinstance(section, Settings)]
    root = f"{declared.function.__module__}:{declared.command}"
    hashes = fingerprint([root], load_game(params.game), params.kinds_named(), classes)
    return "".join(f"{hashed} {module}\n" for module, hashed in hashes.items())


def _kept_listings(
    layout: Layout, game: Game, listings: Mapping[str, str], outside: Mapping[str, str]
) -> dict[str, str]:
    """Of the stages in `listings`, those whose earlier listing stays in force, with that listing.

    A stage keeps it across an upgrade, and afterwards for as long as its code is not edited, provided that the user's
    own game and files are unchanged.
    """
    earlier = _earlier_files(layout)
    before = json.loads(earlier.get(VERSION_FILE, "{}"))
    is_upgrade = before.get("version") != version("plyground")
    kept = {}
    for name, text in listings.items():
        old = earlier.get(f"{name}.txt", text)
        is_unedited = is_upgrade or before["listings"].get(name) == digest(text)
        has_same_files = set(outside[name].splitlines()) <= set(old.splitlines())
        if old != text and is_unedited and has_same_files and _has_same_game(old, text, game):
            kept[name] = old
    if kept and is_upgrade:
        say("Plyground was upgraded. The games and models so far are kept, and are measured again with the new code.")
    return kept


def _has_same_game(old: str, new: str, game: Game) -> bool:
    """Whether two listings have the same user's game. Version 0.1 hashed its file whole, comments included."""
    if game.name in BUILT_IN:
        return True
    lines = {line for line in new.splitlines() if line.endswith(f" {game.source.name}")}
    whole_file = digest(game.code.replace(b"\r\n", b"\n"))
    return not (lines | {f"{whole_file} {game.source.name}"}).isdisjoint(old.splitlines())


def _earlier_files(layout: Layout) -> dict[str, str]:
    """What `prepare` last wrote. DVC deletes a stage's outputs before it runs, so they may be only in its cache."""
    paths = {path.name: path for path in layout.path(CODE).glob("*")}
    if not paths and (layout.root / "dvc.lock").exists() and (project := DvcProject.open(layout.root)):
        paths = project.cached_files(layout.path(CODE))
    return {name: read_text(path) for name, path in paths.items() if name.endswith((".txt", ".json"))}
