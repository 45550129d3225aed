"""Making a project folder, changing its `params.yaml` and `dvc.yaml`, and getting it ready for `dvc repro`."""

import compileall
import json
import shutil
import subprocess
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from plyground.games.registry import load_game, needs_own_file
from plyground.pipelines.dvc_project import STAGES_FILE, always_prepare, persist_receipts
from plyground.pipelines.dvc_yaml import dvc_yaml, sweep_dvc_yaml
from plyground.pipelines.fingerprints import PACKAGE
from plyground.pipelines.kinds import MAIN, load_pipeline, pipeline_of
from plyground.pipelines.params_file import (
    PARAMS,
    apply_overrides,
    as_text,
    assign,
    parse_params,
    pipeline_name,
    preset_document,
    read_document,
    read_project_params,
)
from plyground.pipelines.store import drop_receipts_of_lost_store
from plyground.players.kinds import parse_spec
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import read_text, write_text
from plyground.system.own_code import CodeName, code_named_in

DVC_FILES = {
    ".dvcignore": "__pycache__/\n*.pyc\n.*.partial\n",
    ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
    ".dvc/.gitignore": "/config.local\n/tmp\n/cache\n",
}
GITIGNORE = """\
__pycache__/
/.venv/

# What a run writes. DVC's cache and MLflow hold it.
/data/
/models/
/reports/
/runs/
/mlruns/
/dvc_plots/
*.bak
"""
README = """\
# A Plyground project

{description}

With Plyground's virtual environment active:

```
dvc repro         # run the stages, as params.yaml says
plyground ui      # see the run in MLflow
```

The report is `reports/{game}/report.md`, and the chosen model is `models/{game}/best`. `plyground preset NAME`
switches to a preset. If DVC refuses to start after a crash or a full disk, run `plyground ready`.
"""
GAMES_README = """\
# Your own games

`NAME.py` in this folder is the game `NAME`, in every command and in `params.yaml`.
`plyground check NAME` tests it against the game contract.
"""
SWEEP_FILES = {
    "README.md": """\
# The sweep pipeline

`dvc repro` in this folder runs the study that `params.yaml` names, and writes `report/report.md`.
It does what `plyground sweep` does, with the same Optuna storage and the same MLflow store.
""",
    PARAMS: """\
project: ../..                    # its params.yaml holds the current setting and, under `sweep`, the search space
study: play                       # play or training
""",
    ".gitignore": "/plan.json\n/report/\n",
}


def project_files(name: str, source: str) -> dict[str, str]:
    """The text of each file of a new project but `params.yaml`, by path. `source` is the package's folder."""
    pipeline = load_pipeline(name)
    files = DVC_FILES | {
        ".gitignore": GITIGNORE,
        "README.md": README.format(description=pipeline.description, game=pipeline.only_game or "GAME"),
        STAGES_FILE: dvc_yaml(pipeline, source),
    }
    if name == MAIN:
        sweep = DVC_FILES | SWEEP_FILES | {STAGES_FILE: sweep_dvc_yaml()}
        files |= {f"pipelines/sweep/{path}": text for path, text in sweep.items()}
        files["games/README.md"] = GAMES_README
    return files


def create_project(folder: Path, preset: str, overrides: Sequence[str], pipeline: str = MAIN) -> None:
    """Write a git and DVC project whose stages run the installed package."""
    document = preset_document(preset, pipeline=pipeline)
    apply_overrides(document, overrides)
    params = load_pipeline(pipeline).params.parse(document, "--set")
    params.check()
    for key, value in params.with_absolute_paths().items():
        assign(document, key, value)
    own_files = _take_own_files(document)
    files = project_files(pipeline, PACKAGE.as_posix()) | {PARAMS: as_text(document)}
    copies = [name for name, path in own_files.items() if (folder / name).resolve() != path]
    if taken := [name for name in (*files, *copies) if (folder / name).exists()]:
        raise UserError(f"{folder} already has {taken[0]}. Choose a new or empty folder.")
    if shutil.which("git") is None:
        raise UserError("DVC needs git, which is not installed. Install it, or use 'plyground run'.")
    game = load_game(params.game)
    if needs_own_file(game.name):
        files[f"games/{game.name}.py"] = read_text(game.source)
    for name, text in files.items():
        write_text(folder / name, text)
    for name in copies:
        shutil.copyfile(own_files[name], folder / name)
    if own_files:
        always_prepare(folder)
    compileall.compile_dir(PACKAGE, quiet=2)  # DVC hashes bytecode outside the project, so none may appear later
    if not (folder / ".git").exists():
        _start_repository(folder, [*files, *own_files])


def _take_own_files(document: CommentedMap) -> dict[str, Path]:
    """Make the document name each file of the user's code by its bare name, and return those files by that name."""
    files: dict[str, Path] = {}

    def shortened(text: str) -> str:
        for name in _code_in(text):
            if name.path and name.source:
                if files.setdefault(name.path.name, name.path) != name.path:
                    raise UserError(f"A project cannot hold both {files[name.path.name]} and {name.path}. Rename one.")
                text = text.replace(name, f"{name.path.name}:{name.rpartition(':')[2]}")
        return text

    def visit(holder: Any) -> None:
        for key, value in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            if isinstance(value, dict | list):
                visit(value)
            elif isinstance(value, str) and shortened(value) != value:
                holder[key] = shortened(value)

    visit(document)
    return files


def _code_in(text: str) -> list[CodeName]:
    """The code that a setting's text names, by itself or as a key of a player."""
    try:
        return code_named_in(parse_spec(text))  # FILE.py:NAME alone is also how a player is written
    except UserError:
        return []


def switch_preset(root: Path, preset: str) -> None:
    """Rewrite `params.yaml` with a preset, even if it is damaged."""
    try:
        current = read_document(root / PARAMS)
    except UserError:
        current = None
    document = preset_document(preset, current, pipeline_name(current or {}))
    _replace(root / PARAMS, as_text(document), f"the preset '{preset}'")


def apply_file(root: Path, changes: Path) -> None:
    """Merge a file of parameters into `params.yaml`, and say which values change."""
    path = root / PARAMS
    document = read_document(path) if path.exists() else preset_document("default")
    before = parse_params(document, PARAMS)
    for key, value in read_document(changes).items():
        assign(document, str(key), value)
    after = parse_params(document, str(changes))
    old, new = (params.flat() | params.of_the_run() for params in (before, after))
    if not path.exists():
        say(f"There is no {PARAMS} in this folder, so it starts from the defaults.")
    for key in new | old:
        if new.get(key) != old.get(key):
            say(f"{before.game}, {key}: {old.get(key)} -> {new.get(key)}")
    _replace(path, as_text(document), f"the values of {changes}")


def rewrite_dvc_yaml(root: Path) -> None:
    """Rewrite `dvc.yaml` from the declared stages. A checkout keeps its relative path to the package."""
    pipeline = pipeline_of(read_project_params(root))
    relative = [
        path for path in ("src/plyground", "../../src/plyground") if (root / path).resolve() == PACKAGE.resolve()
    ]
    _replace(root / STAGES_FILE, dvc_yaml(pipeline, (*relative, PACKAGE.as_posix())[0]), "the declared stages")


def _replace(path: Path, text: str, content: str) -> None:
    """Write the file, and keep a different earlier one as a backup. `content` describes the text, for the message."""
    kept = ""
    if path.exists() and read_text(path) != text:
        backups = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        backup = next(name for name in backups if not name.exists())
        shutil.copyfile(path, backup)
        kept = f" The old one is {backup.name}."
    write_text(path, text)
    say(f"{path.name} holds {content}.{kept}")


def make_ready(root: Path) -> None:
    """Check the parameters, and mend what a ZIP download, an upgrade, a kill or a full disk leaves in DVC's way."""
    drop_receipts_of_lost_store(read_project_params(root), root)
    persist_receipts(root)
    if _git(root, "rev-parse", "--git-dir").returncode != 0:
        _start_repository(root, ["."])
    _drop_broken_locks(root)


def _drop_broken_locks(root: Path) -> None:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA

    checks: dict[str, Callable[[str], object]] = {
        ".dvc/tmp/rwlock": json.loads,
        "dvc.lock": lambda text: COMPILED_LOCKFILE_SCHEMA(YAML(typ="safe").load(text)),
    }
    for name, parse in checks.items():
        if (root / name).exists():
            try:
                parse((root / name).read_text(encoding="utf-8"))
            except Exception:  # each parser has errors of its own
                (root / name).replace(root / f"{name}.bak")
                say(f"{name} was cut short, and is set aside. DVC will restore finished stages from its cache.")


def _start_repository(folder: Path, paths: list[str]) -> None:
    known = all(_git(folder, "config", key).returncode == 0 for key in ("user.name", "user.email"))
    author = [] if known else ["-c", "user.name=Plyground", "-c", "user.email=plyground@localhost"]
    for command in (["init"], ["add", "--", *paths], [*author, "commit", "-m", "Start a Plyground project"]):
        if (result := _git(folder, *command)).returncode != 0:
            raise UserError(f"git failed in {folder}: {result.stderr.strip()}")


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False)
