"""Hashing a user's Python objects, which takes telling their definitions from those of libraries."""

import copyreg
import dis
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from plyground.system.files import digest

LIBRARY_FOLDERS = (Path(__file__).parents[1], Path(sysconfig.get_path("stdlib")))
MAX_DIGEST_DEPTH = 40


def is_users_definition(value: Any) -> bool:
    """Whether this is a class or a function from outside Python itself, Plyground and the installed packages."""
    if not isinstance(value, type | FunctionType):
        return False
    module = sys.modules.get(value.__module__)
    if value.__module__ in ("__main__", "__mp_main__", None):
        return True
    file = getattr(module, "__file__", None)
    return file is not None and not is_library_file(file)


@cache
def is_library_file(file: str) -> bool:
    """Whether the file is part of Python itself, of Plyground or of an installed package."""
    path = Path(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts) or file.startswith("<frozen")
    return is_installed or any(map(path.is_relative_to, LIBRARY_FOLDERS))


def stable_digest(value: Any) -> str:
    """Hash a Python object, so that the same program gets the same hash in another process. Pickles would differ.

    A user's function counts with its bytecode, its defaults, and the variables outside it that it reads. A user's class
    counts with its bases and members, and any other object with its class and its state. Modules, and the classes and
    functions of libraries, count by name. Comments, line numbers and file names do not count.
    """
    known: dict[int, tuple[Any, str]] = {}  # it holds each object, so that no other can take its id

    def visit(one: Any, depth: int) -> str:
        if isinstance(one, None | int | float | complex | str | bytes):
            return repr(one)
        if id(one) not in known and depth < MAX_DIGEST_DEPTH:
            known[id(one)] = (one, "a cycle")
            hashes = [visit(part, depth + 1) for part in _parts_of(one)]
            known[id(one)] = (one, digest(*(sorted(hashes) if isinstance(one, set | frozenset) else hashes)))
        return known.get(id(one), (one, "too deep"))[1]

    return digest(visit(value, 0))


def _parts_of(value: Any) -> list[Any]:
    """All that makes an object what it is, for `stable_digest`."""
    if type(value) in (list, tuple, set, frozenset):
        return [type(value).__name__, *value]
    if type(value) is dict:
        return list(value.items())
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
    if isinstance(value, type | FunctionType):
        return _definition_of(value) if is_users_definition(value) else [value.__module__, value.__qualname__]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, cached_property):
        return [value.func]
    if hasattr(type(value), "tolist"):  # an array or a tensor, whose pickle holds an address
        return [repr(value.tolist())]
    try:
        if callable(value) and hasattr(value, "__wrapped__"):  # such as a static method or a cached function
            return [value.__wrapped__]
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]
    except Exception:  # an open file or a lock, say, which has no state that could be compared
        return [type(value)]


def _definition_of(value: type | FunctionType) -> list[Any]:
    if isinstance(value, type):
        members = [
            (name, member)
            for name, member in sorted(vars(value).items())
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))  # Python's own notes vary
        ]
        return [value.__name__, value.__bases__, members]
    names = sorted(_names_in(value.__code__) & value.__globals__.keys())
    outside = [(name, value.__globals__[name]) for name in names]
    cells = [cell.cell_contents for cell in value.__closure__ or () if CellType() != cell]
    return [value.__code__, value.__defaults__, value.__kwdefaults__, outside, cells]


def _names_in(code: CodeType) -> set[str]:
    """The global names that a function's code reads, or that the code of a function inside it reads."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return names.union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
