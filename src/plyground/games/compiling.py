"""The ways in which Plyground compiles a function with Numba."""

import os
import stat
import sys
import tempfile
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import caching, config, dispatcher
from numba.extending import register_jitable

from plyground.system.console import say
from plyground.system.files import digest

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent.parent
PACKAGES_WITH_KERNELS = ("games", "search", "records", "self_play")
CACHE_CURE = "Set NUMBA_CACHE_DIR to a folder that you can write to."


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
        compiled = compiled_for(rules.__class__)
        try:
            return compiled(rules, *arguments)
        except OSError as error:  # compiled code opens no file, so this is the cache, and nothing has run yet
            _warn_of_no_cache(error.strerror)
            compiled._cache.disable()
            return compiled(rules, *arguments)

    return cast(Function, call)


@cache
def kernel_sources_digest() -> str:
    sources = (path for name in PACKAGES_WITH_KERNELS for path in sorted((PACKAGE / name).rglob("*.py")))
    return digest(os.environ.get("NUMBA_BOUNDSCHECK", ""), *(path.read_bytes() for path in sources))


def _choose_cache_folder() -> None:
    """Point Numba at a folder that it can write to, with a warning if that is not the one in NUMBA_CACHE_DIR.

    Left alone, Numba tries the package's folder and the user's home, and then refuses to define a cached function.
    Worker processes inherit the choice, so they do not repeat the warning.
    """
    wanted = os.environ.get("NUMBA_CACHE_DIR")
    if not wanted:  # an empty value asks for Numba's own choice
        return
    try:
        _check_writable(Path(wanted))
    except OSError as error:
        try:
            spare = _private_temporary_folder()
            _check_writable(spare)
        except OSError:
            _warn_of_no_cache(error.strerror)
            # Numba has no setting that turns `cache=True` off.
            dispatcher.Dispatcher.enable_caching = lambda self: None  # type: ignore[method-assign]
            return
        say(
            f"Warning: compiled code cannot be kept in {wanted} ({error.strerror}), so it goes to {spare}. {CACHE_CURE}"
        )
        os.environ["NUMBA_CACHE_DIR"] = str(spare)
    config.reload_config()  # Numba may have been imported before the variable was set


def _check_writable(folder: Path) -> None:
    """Raise OSError unless files can be made in the folder, and in the subfolders that Numba has for this package."""
    folder.mkdir(parents=True, exist_ok=True)
    subfolder_for = caching.UserProvidedCacheLocator.get_suitable_cache_subpath
    subfolders = [folder / subfolder_for(path) for path in PACKAGE.rglob("__init__.py")]
    for place in (folder, *filter(Path.exists, subfolders)):
        tempfile.TemporaryFile(dir=place).close()


def _private_temporary_folder() -> Path:
    """A folder among the temporary files that only this user can change, and that is the same in every run.

    Numba runs what it finds in its cache, so a folder that another user could fill raises OSError.
    """
    if sys.platform == "win32":  # each user has a temporary folder of their own
        return Path(tempfile.gettempdir(), "plyground")
    folder = Path(tempfile.gettempdir(), f"plyground-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(f"{folder} is not private")
    return folder


@cache
def _warn_of_no_cache(reason: str | None) -> None:
    """Say, once for each reason, that compiled code is not being kept."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or "Numba's cache"
    say(f"Warning: compiled code cannot be kept in {folder} ({reason}), so each run compiles it again. {CACHE_CURE}")


_choose_cache_folder()
