"""A user's own code: a class or function that a setting names as `FILE.py:NAME`, or that a program passes in Python.

Only `params.yaml`, a command line or a Python call may name code. A model folder, a record or a request never does.
"""

import copyreg
import dis
import inspect
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import dropwhile
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Annotated, Any

import cloudpickle
from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from plyground.system.errors import UserError, suggest
from plyground.system.files import digest
from plyground.system.settings import Settings

REFERENCE = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)", re.IGNORECASE)
OBJECT_NAME = re.compile(r"\w+@[0-9a-f]{16}")
"""How a setting reads when its value is a Python object: the object's name, and its `stable_digest`."""
LIBRARY_FOLDERS = (Path(__file__).parents[1], Path(sysconfig.get_path("stdlib")))
MAX_DIGEST_DEPTH = 40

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
        frames = [frame for frame in passed if frame.filename in _own_files or not _is_library_file(frame.filename)]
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


def is_users_definition(value: Any) -> bool:
    """Whether this is a class or a function from outside Python itself, Plyground and the installed packages."""
    if not isinstance(value, type | FunctionType):
        return False
    module = sys.modules.get(value.__module__)
    if value.__module__ in ("__main__", "__mp_main__", None):
        return True
    file = getattr(module, "__file__", None)
    return file is not None and not _is_library_file(file)


@cache
def _is_library_file(file: str) -> bool:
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
