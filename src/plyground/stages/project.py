"""Making a project folder, switching its preset, and getting it ready for `dvc repro`."""

import compileall
import importlib
import json
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from plyground.games.registry import BUILT_IN, load_game
from plyground.stages.chess.params import ChessParams
from plyground.stages.dvc_project import persist_receipts
from plyground.stages.fingerprints import PACKAGE
from plyground.stages.go.params import GoParams
from plyground.stages.params import Params
from plyground.stages.params_file import (
    MAIN,
    PARAMS,
    PIPELINES,
    TEMPLATES,
    apply_overrides,
    as_text,
    assign,
    parse_params,
    pipeline_name,
    preset_document,
    read_document,
    read_project_params,
)
from plyground.stages.store import drop_receipts_of_lost_store
from plyground.system.console import say
from plyground.system.errors import UserError
from plyground.system.files import read_text, write_text

COMMON_FILES = {
    ".gitignore": "gitignore",
    ".dvcignore": "dvcignore",
    ".dvc/config": "dvc_config",
    ".dvc/.gitignore": "dvc_gitignore",
}
MAIN_FILES = {
    "README.md": "README.md",
    "games/README.md": "games_README.md",
    "pipelines/sweep/dvc.yaml": "sweep_pipeline.yaml",
    "pipelines/sweep/params.yaml": "sweep_params.yaml",
    "pipelines/sweep/README.md": "sweep_README.md",
    "pipelines/sweep/.gitignore": "sweep_gitignore",
    "pipelines/sweep/.dvcignore": "dvcignore",
    "pipelines/sweep/.dvc/config": "dvc_config",
    "pipelines/sweep/.dvc/.gitignore": "dvc_gitignore",
}
PROJECT_FILES = {MAIN: COMMON_FILES | MAIN_FILES} | {
    name: COMMON_FILES | {"README.md": f"{name}/README.md"} for name in ("go", "chess")
}


def create_project(folder: Path, preset: str, overrides: Sequence[str], pipeline: str = MAIN) -> None:
    """A git and DVC project whose stages run the installed package."""
    document = preset_document(preset, pipeline=pipeline)
    apply_overrides(document, overrides)
    params = PIPELINES[pipeline].params.parse(document, "--set")
    importlib.import_module(f"{PIPELINES[pipeline].package}.prepare").check(params)
    game = load_game(params.game)
    if isinstance(params, GoParams | ChessParams):  # the project runs in another folder
        assign(document, "data.files", [Path(name).expanduser().resolve().as_posix() for name in params.data.files])
    else:
        document["game"] = game.name
    if isinstance(params, Params) and params.evaluate.openings:
        assign(document, "evaluate.openings", Path(params.evaluate.openings).expanduser().resolve().as_posix())
    if isinstance(params, ChessParams) and params.parent and Path(params.parent).expanduser().exists():
        document["parent"] = Path(params.parent).expanduser().resolve().as_posix()
    files = {name: read_text(TEMPLATES / template) for name, template in PROJECT_FILES[pipeline].items()}
    files[PARAMS] = as_text(document)
    source = json.dumps(PACKAGE.as_posix(), ensure_ascii=False) + "  # the installed package; change it if that moves"
    stages = read_text(PIPELINES[pipeline].templates / "pipeline.yaml")
    files["dvc.yaml"] = re.sub(r"\S*src/plyground", lambda _: source, stages)
    if taken := [name for name in files if (folder / name).exists()]:
        raise UserError(f"{folder} already has {taken[0]}. Choose a new or empty folder.")
    if shutil.which("git") is None:
        raise UserError("DVC needs git, which is not installed. Install it, or use 'plyground run'.")
    if game.name not in BUILT_IN:
        files[f"games/{game.name}.py"] = read_text(game.source)
    for name, text in files.items():
        write_text(folder / name, text)
    compileall.compile_dir(PACKAGE, quiet=2)  # DVC hashes bytecode outside the project, so none may appear later
    if not (folder / ".git").exists():
        _start_repository(folder, list(files))


def switch_preset(root: Path, preset: str) -> None:
    """Rewrite `params.yaml`. The old one is kept as a backup."""
    path = root / PARAMS
    try:
        current = read_document(path)
    except UserError:
        current = None
    document = preset_document(preset, current, pipeline_name(current or {}))
    _replace_params(path, as_text(document), f"the preset '{preset}'")


def apply_file(root: Path, changes: Path) -> None:
    """Merge a file of parameters into `params.yaml`. The old one is kept as a backup."""
    path = root / PARAMS
    document = read_document(path) if path.exists() else preset_document("default")
    before = parse_params(document, PARAMS)
    for key, value in read_document(changes).items():
        assign(document, str(key), value)
    old, new = (params.flat() | params.of_the_run() for params in (before, parse_params(document, str(changes))))
    if not path.exists():
        say(f"There is no {PARAMS} in this folder, so it starts from the defaults.")
    for key in (key for key in new if new[key] != old[key]):
        say(f"{before.game}, {key}: {old[key]} -> {new[key]}")
    _replace_params(path, as_text(document), f"the values of {changes}")


def _replace_params(path: Path, text: str, content: str) -> None:
    kept = ""
    if path.exists() and read_text(path) != text:
        backup = next(name for number in count(1) if not (name := path.with_name(f"{PARAMS}.{number}.bak")).exists())
        shutil.copyfile(path, backup)
        kept = f" The old one is {backup.name}."
    write_text(path, text)
    say(f"{PARAMS} holds {content}.{kept}")


def make_ready(root: Path) -> None:
    """Check the parameters, and mend what a ZIP download, a kill or a full disk leaves in DVC's way."""
    drop_receipts_of_lost_store(read_project_params(root), root)
    persist_receipts(root)
    if _git(root, "rev-parse", "--git-dir").returncode != 0:
        _start_repository(root, ["."])
    _drop_broken_locks(root)


def _drop_broken_locks(root: Path) -> None:
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from ruamel.yaml import YAML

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
