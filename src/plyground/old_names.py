"""The module paths and names of earlier releases, so that programs written for them keep working.

An import hook serves them from one table, when they are first asked for. Nothing in the package uses an old name.
"""

import importlib
import sys
from collections.abc import Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

PREFIX = "plyground."

OLD_NAMES = {
}
"""For each old module, words that say where its contents are now. Module names leave out `plyground.`.

    arena.match              a module that has some of them, under their old names or those below
    Fixture=GameToPlay       a new name; it may say its module, as in run=pipelines.go:clone
    Simul.seat=start_game    the new name of a class's method
"""


def find_old_name(module: str, name: str) -> Any:
    """Today's object for a name in an old module. It is that module's `__getattr__`."""
    words = OLD_NAMES[module].split()
    renamed = dict(word.split("=") for word in words if "=" in word)
    home, _, new_name = renamed.get(name, name).rpartition(":")
    homes = [home] if home else [word for word in words if "=" not in word]
    for candidate in homes if not name.startswith("_") else []:
        namespace = vars(importlib.import_module(PREFIX + candidate))
        if new_name in namespace:
            _restore_methods(namespace[new_name], name, renamed)
            return namespace[new_name]
    raise AttributeError(f"module '{PREFIX}{module}' has no attribute {name!r}")


def _restore_methods(found: Any, old_name: str, renamed: dict[str, str]) -> None:
    for old, new in renamed.items():
        owner, _, method = old.partition(".")
        if owner == old_name and method:
            setattr(found, method, vars(found)[new])


class OldModuleLoader(SourceFileLoader):
    """Loads a module's file, if it still has one, and lets the module find its old names."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = partial(find_old_name, self.name.removeprefix(PREFIX))


class OldModuleFinder:
    """The import hook. It leaves alone every module that is not in the table."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        module = name.removeprefix(PREFIX)
        if not name.startswith(PREFIX) or module not in OLD_NAMES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # it is gone, though a folder of its bytecode may be left
            is_package = any(other.startswith(f"{module}.") for other in OLD_NAMES)
            spec = ModuleSpec(name, None, is_package=is_package)
        spec.loader = OldModuleLoader(name, spec.origin or "")
        return spec


def serve_old_names() -> None:
    sys.meta_path.insert(0, OldModuleFinder())
