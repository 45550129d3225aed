"""Which source files can change a stage's results: those that it imports, and the game's own."""

import ast
from functools import cache
from pathlib import Path

from plyground.games.game import Game
from plyground.system.files import digest

PACKAGE = Path(__file__).parent.parent
PLUMBING = {"system/console.py", "system/errors.py", "system/workers.py", "stages/params_file.py", "stages/chess/prepare.py"}
PLUMBING |= {f"stages/{package}params.py" for package in ("", "go/", "chess/")}
"""These decide no result. `params` also imports every section, which would tie each stage to all of them."""


def sources_of(stage: str, game: Game, package: str = "stages") -> dict[str, str]:
    """The hash of each file, by its name within the package."""
    pending = [_file_of(f"plyground.{package}.{stage}"), game.source]
    if stage == "solve" and game.solved_positions:
        pending.append(game.solved_positions)
    found: dict[str, str] = {}
    while pending:
        path = pending.pop()
        name = path.relative_to(PACKAGE).as_posix() if path.is_relative_to(PACKAGE) else path.name
        if name not in found and name not in PLUMBING:
            source = path.read_bytes().replace(b"\r\n", b"\n")
            found[name] = digest(source)
            pending += _imports(source) if path.suffix == ".py" else []
    return dict(sorted(found.items()))


@cache
def _imports(source: bytes) -> list[Path]:
    nodes = list(ast.walk(ast.parse(source)))
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return [
        path
        for module in modules
        if module.startswith("plyground.") and (path := _file_of(module)).name in _names_in(path.parent)
    ]


def _names_in(folder: Path) -> set[str]:
    """Unlike `exists`, this tells the class `Model` from `model.py` on a disk that ignores case."""
    return {path.name for path in folder.glob("*.py")}


def _file_of(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
