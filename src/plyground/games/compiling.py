"""The ways in which Plyground compiles a function with Numba."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from plyground.files import digest

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGES_WITH_KERNELS = ("games", "search", "records")


def kernel(function: Function) -> Function:
    """An inner function of compiled code. It is inlined, checks no index and cannot allocate.

    Without Numba's reference counting (`_nrt`), passing a record of arrays costs nothing. Called from Python,
    a kernel is the plain function, so importing a game compiles nothing.
    """
    return cast(Function, register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function))


def rule(function: Function) -> Function:
    """A function in a user's game. It may allocate, and a bad index raises an IndexError."""
    return cast(Function, njit(boundscheck=True, _nrt=True)(function))  # or it inherits a kernel's ban on allocating


def entry_point(function: Function) -> Function:
    """A function that Python calls, with a game's `Rules` first. It is compiled once a game, and kept on disk.

    Numba's cache notices edits to one file only, and mixes up games that share a cache index. So each game
    gets a copy of the function under a name that holds a hash of every source file it may have inlined.
    """

    @cache
    def compiled_for(rules_class: type) -> Any:
        copy = FunctionType(function.__code__, function.__globals__, function.__name__)
        copy.__qualname__ = f"{function.__qualname__}_{rules_class.__name__}"
        return njit(cache=True, nogil=True, error_model="numpy")(copy)

    @wraps(function)
    def call(rules: Any, *arguments: Any) -> Any:
        return compiled_for(rules.__class__)(rules, *arguments)

    return cast(Function, call)


@cache
def kernel_sources_digest() -> str:
    package = Path(__file__).parent.parent
    sources = (path for name in PACKAGES_WITH_KERNELS for path in sorted((package / name).rglob("*.py")))
    return digest(os.environ.get("NUMBA_BOUNDSCHECK", ""), *(path.read_bytes() for path in sources))
