"""Writing a pipeline's default `params.yaml` from its settings classes, with each field's docstring as its comment."""

import ast
import inspect
import io
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML

from plyground.pipelines.params import MACHINE_KEYS, PipelineParams
from plyground.system.own_code import CodeName
from plyground.system.settings import Settings

FIRST_KEYS = ("pipeline", "game", "seed")
LAST_KEYS = (*MACHINE_KEYS, "generations")
COMMENT_COLUMN = 34


def new_yaml() -> YAML:
    """A reader and writer of YAML 1.2 that keeps comments, and writes None as null."""
    yaml = YAML()
    yaml.width = 200
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml.representer.add_representer(CodeName, lambda to, name: to.represent_str(str(name)))
    return yaml


@cache
def params_template(params: type[PipelineParams], presets: tuple[str, ...]) -> str:
    """The file's text. A pipeline for one game has a `pipeline` key in place of `game`."""
    defaults = params.model_validate({})
    others = [key for key in _documented_fields(params) if key not in (*FIRST_KEYS, *LAST_KEYS)]
    keys = ["pipeline" if "pipeline" in params.model_fields else "game", "seed", *others, *LAST_KEYS]
    lines = [
        "# The settings of a run. After a change, `dvc repro` runs only the stages that it affects.",
        f"# `plyground preset NAME` switches to a preset: {', '.join(presets)}.",
    ]
    written: set[type] = set()
    was_section = True
    for key in (key for key in keys if key in params.model_fields):
        entry = list(_lines(key, getattr(defaults, key), _documented_fields(params)[key], "", written))
        if was_section or len(entry) > 1:
            lines.append("")
        lines += entry
        was_section = len(entry) > 1
    return "\n".join(lines) + "\n"


def _lines(key: str, value: Any, comment: str, indent: str, written: set[type]) -> Iterator[str]:
    """One key. A section of a class that is `written` already lists only its own values, without the comments."""
    is_block = isinstance(value, Settings | dict) and value != {}
    line = f"{indent}{key}:" if is_block else f"{indent}{key}: {_on_one_line(value)}"
    yield f"{line:{COMMENT_COLUMN - 2}}  # {comment}" if comment else line
    if isinstance(value, dict):
        for name, entry in value.items():
            yield f"{indent}  {name}: {_on_one_line(entry.model_dump() if isinstance(entry, Settings) else entry)}"
    elif isinstance(value, Settings):
        fields = _documented_fields(type(value))
        if type(value) in written:
            fields = {name: "" for name in fields if name in value.model_fields_set}
        written.add(type(value))
        for name, docstring in fields.items():
            yield from _lines(name, getattr(value, name), docstring, indent + "  ", written)


def _on_one_line(value: Any) -> str:
    yaml = new_yaml()
    yaml.representer.default_flow_style = True
    text = io.StringIO()
    yaml.dump([value], text)
    return text.getvalue().strip()[1:-1]


@cache
def _documented_fields(settings: type[Settings]) -> dict[str, str]:
    """Each field's docstring, on one line. A class's own fields come first, and then those that it inherits."""
    found: dict[str, str] = {}
    for base in (base for base in settings.__mro__ if issubclass(base, Settings)):
        (definition,) = ast.parse(inspect.getsource(base)).body
        assert isinstance(definition, ast.ClassDef)
        for statement, following in pairwise([*definition.body, ast.Pass()]):
            if (
                isinstance(statement, ast.AnnAssign)
                and (name := ast.unparse(statement.target)) in settings.model_fields
            ):
                docstring = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
                found[name] = found.get(name) or " ".join(docstring.split()).removesuffix(".")
    return found
