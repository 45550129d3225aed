"""A user's own code: a class or function that a setting names as `FILE.py:NAME`, or that a program passes in Python.

Only `params.yaml`, a command line or a Python call may name code. A model folder, a record or a request never does.
"""

import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import dropwhile
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

import cloudpickle
from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from plyground.system.errors import UserError, suggest
from plyground.system.files import digest
from plyground.system.object_digest import is_library_file, is_users_definition, stable_digest
from plyground.system.settings import Settings

REFERENCE = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)", re.IGNORECASE)
OBJECT_NAME = re.compile(r"\w+@[0-9a-f]{16}")
"""How a setting reads when its value is a Python object: the object's name, and its `stable_digest`."""

_own_files: set[str] = set()
_passed_objects: dict[str, "OwnCode"] = {}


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
        if not names_code(reference):
            raise UserError(f"'{reference}' should be FILE.py:NAME, such as nets.py:Tiny.")
        return CodeName.of(reference).code

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        with own_traceback():
            return self.target(*arguments, **options)

    def check_call(self, rule: str, /, *arguments: Any, **options: Any) -> None:
        """Raise a UserError that starts with `rule` if the code does not take these arguments. It is not called."""
        try:
            inspect.signature(self.target).bind(*arguments, **options)
        except (TypeError, ValueError) as error:
            raise UserError(f"{rule}: {error}.") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the code itself. A worker cannot import a lambda, a notebook's cell or another machine's file."""
        return _unpickled, (cloudpickle.dumps(self.target), self.file)


def _unpickled(pickled: bytes, file: str | None) -> OwnCode:
    return OwnCode(cloudpickle.loads(pickled), file)


class CodeName(str):
    """The value of a setting that names code: `FILE.py:NAME`, or `NAME@DIGEST` for a Python object.

    It is text, so settings can still be shown, compared and hashed. Nothing is run until `code` is asked for.
    A pickled copy takes the file's source or the object with it, so a worker needs neither.
    """

    path: Path | None = None
    """The file, if the name is one's. It is found from the folder that was current when the setting was read."""

    @classmethod
    def of(cls, value: Any) -> "CodeName":
        """Return the name for a setting's value, which is such a name already or else the object itself."""
        if isinstance(value, cls):
            return value
        if not isinstance(value, str):
            code = value if isinstance(value, OwnCode) else OwnCode(value)
            name = cls(re.sub(r"\W", "", code.name) + "@" + stable_digest(code.target))
            name.code = _passed_objects[str(name)] = code
            return name
        name = cls(value.strip())
        if parts := REFERENCE.fullmatch(name):
            name.path = Path(parts["file"]).expanduser().resolve()
        elif name in _passed_objects:
            name.code = _passed_objects[name]
        return name

    @cached_property
    def source(self) -> bytes:
        """The content of the file. An object has none."""
        if self.path and not self.path.is_file():
            raise UserError(f"'{self}' names the file {self.rpartition(':')[0]}, which does not exist.")
        return self.path.read_bytes() if self.path else b""

    @cached_property
    def code(self) -> OwnCode:
        """What the name stands for. This runs the user's file."""
        if self.path is None:
            raise UserError(f"'{self}' was an object in another Python program. Pass it again, or write FILE.py:NAME.")
        file, _, name = self.rpartition(":")
        module = run_source(self.path, self.source)
        if not hasattr(module, name):
            defined = [key for key, one in vars(module).items() if getattr(one, "__module__", "") == module.__name__]
            raise UserError(f"{file} does not define {name}. {suggest(name, defined)}")
        return OwnCode(getattr(module, name), module.__file__)

    @property
    def digest(self) -> str:
        """A hash that changes when the file is edited, or when the object is another."""
        return digest(self, self.source.replace(b"\r\n", b"\n"))

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"path": self.path, "source": self.source} if self.path else {"code": self.code}
        return CodeName, (str(self),), state

    def __deepcopy__(self, _: Any) -> "CodeName":
        return self


def names_code(text: str) -> bool:
    """Whether the text has the form of a `CodeName`."""
    return bool(REFERENCE.fullmatch(text.strip()) or OBJECT_NAME.fullmatch(text.strip()))


def is_code(value: Any) -> bool:
    """Whether a setting's value names code, or is a Python object of a type that YAML does not have."""
    if isinstance(value, str):
        return names_code(value)
    return not isinstance(value, None | int | float | list | tuple | dict)


def _as_code_name(value: Any, _: ValidatorFunctionWrapHandler) -> CodeName:
    if not is_code(value):
        raise ValueError("it should be FILE.py:NAME, which names something in a file of your own")
    return CodeName.of(value)


Code = Annotated[str, WrapValidator(_as_code_name)]
"""The type of a setting that names code. `load` returns that code."""


def load(name: str) -> OwnCode:
    """Return the code that a setting names."""
    return CodeName.of(name).code


def code_named_in(value: Any) -> list[CodeName]:
    """Return the names of code in a setting's value, a section of settings, or a list of either."""
    if isinstance(value, CodeName):
        return [value]
    if isinstance(value, Settings):
        return code_named_in([inner for _, inner in value])
    return [name for inner in value for name in code_named_in(inner)] if isinstance(value, list | tuple) else []


def _file_of(target: Any) -> str | None:
    """The file or notebook cell that defines a function, a class or an object's class, going by any of its methods."""
    if isinstance(target, partial):
        return _file_of(target.func)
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
        passed = dropwhile(lambda frame: frame.filename not in _own_files, traceback.extract_tb(error.__traceback__))
        frames = [frame for frame in passed if frame.filename in _own_files or not is_library_file(frame.filename)]
        if not frames or type(error).__name__ == "TrialPruned":  # Optuna's way for a callback to end a trial
            raise
        summary = f"{frames[-1].filename}, line {frames[-1].lineno}: {type(error).__name__}: {error}"
        raise UserError(
            f"{summary}\nTraceback of your code:\n{''.join(traceback.format_list(frames))}".rstrip()
        ) from error


@contextmanager
def sent_by_value() -> Iterator[None]:
    """Let processes that a library starts in this block receive the user's classes, which they cannot import."""

    def reduce(_: Any, value: Any) -> Any:
        return (cloudpickle.loads, (cloudpickle.dumps(value),)) if is_users_definition(value) else NotImplemented

    ForkingPickler.reducer_override = reduce  # type: ignore[method-assign]
    try:
        yield
    finally:
        del ForkingPickler.reducer_override
