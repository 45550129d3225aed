"""A user's own code: a class or function that a setting names as `FILE.py:NAME`, or that a program passes in Python.

Only `params.yaml`, a command line or a Python call may name code. A model folder, a record or a request never does.
"""

import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from plyground.system.errors import UserError, suggest
from plyground.system.files import digest

REFERENCE = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)", re.IGNORECASE)

_own_files: set[str] = set()


class OwnCode:
    """A user's class or function. Calling it shows errors with their own traceback, and it can be sent to workers."""

    def __init__(self, target: Any, file: str | None = None) -> None:
        self.target = target
        self.name = getattr(target, "__name__", type(target).__name__)
        self.file = file or _file_of(target)
        if self.file:
            _own_files.add(self.file)

    @classmethod
    def named(cls, reference: str) -> "OwnCode":
        """Return what `FILE.py:NAME` names. The file's path starts from the current folder."""
        parts = REFERENCE.fullmatch(reference.strip())
        if parts is None:
            raise UserError(f"'{reference}' should be FILE.py:NAME, such as nets.py:Tiny.")
        path = Path(parts["file"]).expanduser()
        if not path.is_file():
            raise UserError(f"'{reference}' names the file {path}, which does not exist.")
        module = run_source(path.resolve(), path.read_bytes())
        if not hasattr(module, parts["name"]):
            defined = [name for name, one in vars(module).items() if getattr(one, "__module__", "") == module.__name__]
            raise UserError(f"{path} does not define {parts['name']}. {suggest(parts['name'], defined)}")
        return cls(getattr(module, parts["name"]), module.__file__)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        with own_traceback():
            return self.target(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the code itself. A worker cannot import a lambda, a notebook's cell or another machine's file."""
        return _unpickled, (cloudpickle.dumps(self.target), self.file)


def _unpickled(pickled: bytes, file: str | None) -> OwnCode:
    return OwnCode(cloudpickle.loads(pickled), file)


def _file_of(target: Any) -> str | None:
    """The file or notebook cell that defines a function, a class or an object's class, going by any of its methods."""
    owner = target if inspect.isclass(target) else type(target)
    functions = [one for one in (target, *vars(owner).values()) if inspect.isroutine(one) and hasattr(one, "__code__")]
    return functions[0].__code__.co_filename if functions else None


@cache
def run_source(path: Path, source: bytes) -> ModuleType:
    """Run the source of a user's file, and return it as a module. The path is for messages, and need not exist."""
    module = ModuleType(f"plyground_own_{digest(source)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)
    _own_files.add(str(path))
    try:
        code = compile(source, path, "exec")  # not imported: bytecode can outlive a quick edit
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {type(error).__name__}: {error.msg}") from None
    with own_traceback():
        exec(code, vars(module))
    return module


@contextmanager
def own_traceback() -> Iterator[None]:
    """Turn an error that passed through a user's code into a UserError, whose traceback has only the user's lines.

    Other errors go on unchanged. The original error stays attached as the cause, for a debugger.
    """
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _own_files]
        if not frames:
            raise
        summary = f"{frames[-1].filename}, line {frames[-1].lineno}: {type(error).__name__}: {error}"
        raise UserError(
            f"{summary}\nTraceback of your code:\n{''.join(traceback.format_list(frames))}".rstrip()
        ) from error
