"""Hashing the code that a stage can run, so that only a change to that code makes it run again.

The search starts at the stage's function and follows every name that it uses, through the package's functions, classes
and constants. It reads the source and imports nothing. Comments, docstrings, formatting and messages are not hashed.
Three rules keep unrelated code out:

- A method counts only if its name is used somewhere in the code that counts.
- A row in the table of player kinds or network kinds counts only if that code, or the parameters, name its kind.
- The class of a pipeline's parameters counts without its fields and its `check`, which decides no result. The stage's
  declared sections are added instead.
"""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from plyground.games.game import Game
from plyground.games.python_rules import InterpretedGame, as_game
from plyground.games.registry import BUILT_IN
from plyground.system.files import digest

PACKAGE = Path(__file__).parent.parent
PLUMBING = {
    f"plyground.system.{name}" for name in ("console", "errors", "object_digest", "own_code", "settings", "workers")
}
PLUMBING |= {f"plyground.pipelines.{name}" for name in ("stage", "kinds", "params_file")}
PLUMBING |= {"plyground.games.registry"}
"""Modules that decide no result."""
PACKAGES_WITH_KINDS = ("plyground.players.", "plyground.networks.")
PLAIN_BASES = {"NamedTuple", "Protocol", "ABC", "Settings"}
"""Any other base from a library, such as a LightningModule, may call its subclass's methods by itself."""
LAZY_NAME = re.compile(r"(plyground[\w.]+):(\w+)")


def fingerprint(
    roots: Iterable[str], game: Game, parameters: object = (), sections: Iterable[type] = ()
) -> dict[str, str]:
    """A hash for each module of the code in it that the roots can run in this game.

    A root is a function or a class, written as `module:name`. All the methods of a root count.
    `parameters` is anything that JSON can hold. The kinds of player and network that it names are included.
    `sections` are settings classes, which count as if the roots had named them.
    """
    search = _Search(strings=set(re.findall(r"\w+", json.dumps(parameters).lower())))
    for root in roots:
        module, _, name = root.partition(":")
        search.reach(_module(module), name)
    search.attributes |= {name.partition(".")[2] for _, name, _ in search.methods}
    for section in sections:
        search.reach(_module(section.__module__), section.__name__)
    if game.name in BUILT_IN:
        name = ".".join(["plyground", *game.source.relative_to(PACKAGE).with_suffix("").parts])
        search.reach(_module(name.removesuffix(".__init__")), game.name.upper())
    else:
        users_module = _parse(game.source.name, game.code)
        for name in users_module.definitions:
            search.reach(users_module, name)
    if isinstance(game, InterpretedGame):  # this calls the methods of the user's class
        search.reach(_module(as_game.__module__), as_game.__name__)
    search.finish()
    return {module: digest(*sorted(texts)) for module, texts in sorted(search.found.items())}


@dataclass(eq=False)
class _Module:
    name: str
    definitions: dict[str, list[ast.stmt]] = field(default_factory=lambda: defaultdict(list))
    """For each top-level name, the statements that define or change it."""
    imports: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each name that is imported from the package: the module that it comes from, and its name there."""


@dataclass
class _Search:
    strings: set[str]
    attributes: set[str] = field(default_factory=set)
    reached: set[tuple[str, str]] = field(default_factory=set)
    found: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The text of the code that counts, by module."""
    pending: list[tuple[_Module, str, ast.AST]] = field(default_factory=list)
    """Code that counts and is not read yet, with its module and the name that it belongs to."""
    methods: list[tuple[_Module, str, ast.AST]] = field(default_factory=list)
    rows: list[tuple[_Module, str, ast.AST]] = field(default_factory=list)
    """Methods and table rows that wait for their name to be used."""

    def reach(self, module: _Module, name: str) -> None:
        """Note that a top-level name is used."""
        module, name = _definition_of(module, name)
        if (module.name, name) in self.reached or module.name in PLUMBING:
            return
        self.reached.add((module.name, name))
        for statement in module.definitions.get(name, []):
            value = getattr(statement, "value", None)
            if isinstance(statement, ast.ClassDef) and not _has_library_base(module, statement):
                outline, methods = _split_class(module, statement)
                self.pending.append((module, name, outline))
                self.methods += [(module, f"{name}.{method.name}", method) for method in methods]
            elif name == "KINDS" and module.name.startswith(PACKAGES_WITH_KINDS) and isinstance(value, ast.Dict):
                self.rows += [
                    (module, ast.literal_eval(key), row)
                    for key, row in zip(value.keys, value.values, strict=True)
                    if key
                ]
            else:
                self.pending.append((module, name, statement))

    def finish(self) -> None:
        """Read all the code that counts, until no method or row is left whose name has been used."""
        while self.pending:
            while self.pending:
                self._read(*self.pending.pop())
            used = self.attributes | self.strings
            self.pending += [method for method in self.methods if method[1].partition(".")[2] in used]
            self.methods = [method for method in self.methods if method[1].partition(".")[2] not in used]
            self.pending += [row for row in self.rows if row[1] in self.strings]
            self.rows = [row for row in self.rows if row[1] not in self.strings]

    def _read(self, module: _Module, name: str, code: ast.AST) -> None:
        uses = _uses_of(module, code)
        self.found[module.name].add(f"{name}: {uses.text}")
        self.attributes |= uses.attributes
        self.strings |= uses.strings
        for home, used in uses.names:
            self.reach(_module(home) if home else module, used)


@dataclass
class _Uses:
    """A piece of code as text, and all that it refers to."""

    text: str
    names: set[tuple[str, str]] = field(default_factory=set)
    """Top-level names, each after the module in which to look for it. That is "" for the code's own module."""
    attributes: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)


@cache
def _uses_of(module: _Module, code: ast.AST) -> _Uses:
    uses = _Uses(ast.unparse(code))
    local_names = _local_names(code) if isinstance(code, ast.FunctionDef) else set()
    for node in ast.walk(code):
        if isinstance(node, ast.Name) and node.id not in local_names:
            uses.names.add(("", node.id))
        elif isinstance(node, ast.Attribute):
            uses.attributes.add(node.attr)
            if isinstance(node.value, ast.Name) and node.value.id in module.imports:
                uses.names.add((".".join(module.imports[node.value.id]), node.attr))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            uses.strings.add(node.value.partition(":")[0])
            if lazy := LAZY_NAME.fullmatch(node.value):
                uses.names.add((lazy[1], lazy[2]))
    return uses


@cache
def _split_class(module: _Module, node: ast.ClassDef) -> tuple[ast.ClassDef, list[ast.FunctionDef]]:
    """A class without the methods that count only if they are named, and those methods."""
    is_params = module.name.startswith("plyground.pipelines.") and node.name.endswith("Params")
    methods = [member for member in node.body if isinstance(member, ast.FunctionDef) and not _runs_unnamed(member)]
    rest = [] if is_params else [member for member in node.body if member not in methods]
    methods = [method for method in methods if not (is_params and method.name == "check")]
    outline = copy(node)
    outline.body = rest or [ast.Pass()]
    return outline, methods


def _definition_of(module: _Module, name: str) -> tuple[_Module, str]:
    """Follow imports to the module that defines a name, and its name there."""
    while name not in module.definitions and name in module.imports:
        source, name = module.imports[name]
        if source == module.name:  # a package imports one of its own modules
            break
        module = _module(source)
    return module, name


def _has_library_base(module: _Module, node: ast.ClassDef) -> bool:
    for base in map(ast.unparse, node.bases):
        home, name = _definition_of(module, base)
        classes = [one for one in home.definitions.get(name, []) if isinstance(one, ast.ClassDef)]
        if base not in PLAIN_BASES and (not classes or _has_library_base(home, classes[0])):
            return True
    return False


def _runs_unnamed(method: ast.FunctionDef) -> bool:
    """Whether Python or pydantic calls the method, although no code names it."""
    decorators = " ".join(map(ast.unparse, method.decorator_list))
    return method.name.startswith("__") or "validator" in decorators or "serializer" in decorators


def _local_names(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    return {node.arg for node in nodes if isinstance(node, ast.arg)} | set(_assigned_names(function))


def _assigned_names(code: ast.AST) -> Iterator[str]:
    return (node.id for node in ast.walk(code) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))


@cache
def _module(name: str) -> _Module:
    """A module of the package. The listing of its folder tells `Game` from `game.py` on a disk that ignores case."""
    path = PACKAGE.joinpath(*name.split(".")[1:])
    siblings = {sibling.name for sibling in path.parent.glob("*")}
    if f"{path.name}.py" in siblings:
        return _parse(name, path.with_suffix(".py").read_bytes())
    if path.name in siblings:
        return _parse(name, (path / "__init__.py").read_bytes())
    return _Module(name)


@cache
def _parse(name: str, source: bytes) -> _Module:
    module = _Module(name)
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] == "plyground":
            module.imports |= {alias.asname or alias.name: (str(node.module), alias.name) for alias in node.names}
    for statement in _WithoutProse().visit(tree).body:
        for defined in _defined_names(statement):
            module.definitions[defined].append(statement)
    return module


def _defined_names(statement: ast.stmt) -> set[str]:
    """The top-level names that a statement defines or changes. One that assigns none may change any that it uses."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    changed = [node.value for node in ast.walk(statement) if isinstance(node, ast.Subscript | ast.Attribute)]
    return {node.id for node in changed if isinstance(node, ast.Name)} | set(_assigned_names(statement))


class _WithoutProse(ast.NodeTransformer):
    """Removes docstrings, imports from the package, what `say` and `raise` say, and the declarations of stages."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_message = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "say"
        return None if is_message or isinstance(node.value, ast.Constant) else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        return None

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [one for one in node.decorator_list if not ast.unparse(one).startswith("stage(")]
        return self.generic_visit(node)
