"""Compiling with Numba: the array types that compiled functions take, the decorators, and the cache on disk."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import caching, config
from numba.core.compiler import Compiler
from numba.extending import register_jitable
from numpy.typing import NDArray

from plyground.games.inlining import KernelCompiler
from plyground.system.console import say
from plyground.system.files import digest

Ints: TypeAlias = NDArray[np.int64]
Doubles: TypeAlias = NDArray[np.float64]
Floats: TypeAlias = NDArray[np.float32]
State: TypeAlias = NDArray[np.int64]
"""One position, as a fixed-size row whose layout only its game knows."""
Record: TypeAlias = Any
"""One element of a structured array. Kernels read and write its fields as attributes."""
Records: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent.parent
PACKAGES_WITH_KERNELS = ("games", "search", "records", "self_play")
CACHE_WARNING_GIVEN = "PLYGROUND_CACHE_WARNING_GIVEN"
KERNEL_OPTIONS = {
    "error_model": "numpy",
    "forceinline": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}

config.reload_config()  # Numba may have been imported before Plyground set NUMBA_CACHE_DIR


def kernel(function: Function) -> Function:
    """Compile a function that other compiled code calls. It is inlined, checks no index and cannot allocate.

    Without Numba's reference counting (`_nrt`), passing a tuple of arrays costs nothing. Called from Python,
    a kernel is the plain function, so importing a game compiles nothing.
    """
    return cast(Function, register_jitable(**KERNEL_OPTIONS)(function))


def optimised_kernel(function: Function) -> Function:
    """A `kernel` that is also optimised by itself, before it is inlined. Use it only where it measures faster."""
    return cast(Function, register_jitable(**KERNEL_OPTIONS | {"pipeline_class": Compiler})(function))


def rule(function: Function) -> Function:
    """Compile a function of a user's game. It may allocate, and a bad index raises an IndexError."""
    return cast(Function, njit(boundscheck=True, _nrt=True)(function))  # or it inherits a kernel's ban on allocating


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, once for each game, and keep the machine code on disk.

    Its first argument is a game's `Rules`. Numba's cache notices edits to one file only, and mixes up games that
    share a cache index. So each game gets a copy of the function, named after its class of `Rules`, whose name holds
    a hash of every source file that may be inlined. A function that takes no `Rules` must call no other file's kernel.

    If the cache cannot be written, there is one warning and the function is compiled in every run.
    """

    @cache
    def compiled_for(rules_class: type) -> Any:
        copy = FunctionType(function.__code__, function.__globals__, function.__name__)
        copy.__qualname__ = f"{function.__qualname__}_{rules_class.__name__}"
        compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(copy)
        try:
            compiled._cache = _Cache(copy)
        except RuntimeError:
            _warn_of_no_cache("it cannot be written to")
        return compiled

    @wraps(function)
    def call(rules: Any, *arguments: Any) -> Any:
        compiled = compiled_for(rules.__class__)
        try:
            return compiled(rules, *arguments)
        except OSError as error:  # compiled code opens no file, so this is the cache, and nothing has run yet
            _warn_of_no_cache(error.strerror)
            compiled._cache.disable()
            return compiled(rules, *arguments)

    return cast(Function, call)


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """Names the cache's folder after the sources' content, not their path, so every copy of the package shares it."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return kernel_sources_digest()


class _CacheFiles(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheFiles


@cache
def kernel_sources_digest() -> str:
    """A hash of every source file that may hold a kernel, and of whether bounds are checked."""
    sources = (path for name in PACKAGES_WITH_KERNELS for path in sorted((PACKAGE / name).rglob("*.py")))
    return digest(os.environ.get("NUMBA_BOUNDSCHECK", ""), *(path.read_bytes() for path in sources))


def _warn_of_no_cache(reason: str | None) -> None:
    """Warn once. An environment variable remembers it, so that worker processes do not repeat the warning."""
    if CACHE_WARNING_GIVEN not in os.environ:
        os.environ[CACHE_WARNING_GIVEN] = "1"
        folder = os.environ.get("NUMBA_CACHE_DIR") or "Numba's cache"
        say(
            f"Warning: compiled code cannot be kept in {folder} ({reason}), so each run compiles it again. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        )
