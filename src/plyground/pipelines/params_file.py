"""Reading and changing `params.yaml`, with its comments kept. It is YAML 1.2, in which 1e-5 is a number."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent

from plyground.games.game import Game
from plyground.games.python_rules import InterpretedGame
from plyground.games.registry import USERS_GAMES, load_game, needs_own_file
from plyground.pipelines.kinds import MAIN, PIPELINES, load_pipeline
from plyground.pipelines.params import MACHINE_KEYS, MAX_GENERATIONS, Params, PipelineParams, generation_chain
from plyground.pipelines.params_template import new_yaml, params_template
from plyground.system.errors import UserError, excerpt, suggest
from plyground.system.files import read_text

PARAMS = "params.yaml"
PRESETS = Path(__file__).with_name("presets")
MAX_BYTES = 64 * 1024
MAX_NESTING = 8
MAX_ALIASES = 8

Changes = Mapping[str, Any] | Sequence[str | tuple[str, Any]]
"""New values by dotted key: a mapping, a list of pairs, or a list of KEY=VALUE texts as `--set` takes them."""


def parse_yaml(text: str, origin: str) -> Any:
    """The text's content. Too much nesting or too many aliases are refused before anything is built."""
    try:
        depth = 0
        aliases = 0
        for event in YAML().parse(text):
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            aliases += isinstance(event, AliasEvent)
            if depth > MAX_NESTING or aliases > MAX_ALIASES:
                raise UserError(f"{origin} is past the limit of {MAX_NESTING} nested levels or {MAX_ALIASES} aliases.")
        return YAML().load(text)
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{origin}, line {mark.line + 1}" if mark else origin
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise UserError(f"{where}: this is not valid YAML: {problem[:200]}.") from None


def read_document(path: Path) -> CommentedMap:
    document = parse_yaml(read_text(path, MAX_BYTES), str(path))
    if not isinstance(document, CommentedMap):
        cure = " 'plyground preset default' writes a fresh one." if path.name == PARAMS else ""
        raise UserError(f"{path} should hold keys and values.{cure}")
    return document


def pipeline_name(document: Mapping[str, Any]) -> str:
    """The pipeline that a `params.yaml` is for. The main one's has no `pipeline` key."""
    name = str(document.get("pipeline", MAIN))
    if name not in PIPELINES:
        raise UserError(f"{PARAMS}: unknown pipeline {excerpt(name)}. {suggest(name, PIPELINES)}")
    return name


def parse_params(document: Mapping[str, Any], origin: str) -> PipelineParams:
    return load_pipeline(pipeline_name(document)).params.parse(document, origin)


def read_params(path: Path) -> PipelineParams:
    return parse_params(read_document(path), str(path))


def read_project_params(root: Path) -> PipelineParams:
    """A DVC project's parameters. DVC builds paths from `game`, so that must be the game's bare name."""
    params = read_params(root / PARAMS)
    name = load_game(params.game).name
    if params.game != name:
        place = f"keep the game in {USERS_GAMES.as_posix()}/{name}.py and " if needs_own_file(name) else ""
        raise UserError(f"{PARAMS}: DVC names folders after 'game', so {place}write 'game: {name}'.")
    return params


def as_text(document: Mapping[str, Any]) -> str:
    text = io.StringIO()
    new_yaml().dump(document, text)
    return text.getvalue()


def presets(pipeline: str = MAIN) -> dict[str, dict[str, Any]]:
    """Each preset's changes to the defaults, by its name."""
    return dict(read_document(PRESETS / f"{pipeline}.yaml"))


def preset_for(game: Game) -> str:
    """The main pipeline's preset that suits a game."""
    if game.name in presets():
        return game.name
    return "python" if isinstance(game, InterpretedGame) else "default"


def preset_document(name: str, current: CommentedMap | None = None, pipeline: str = MAIN) -> CommentedMap:
    """The defaults with a preset's changes, and the current values of the keys that presets keep."""
    known = presets(pipeline)
    if name.lower() not in known:
        raise UserError(f"Unknown preset {excerpt(name)}. {suggest(name, known)}")
    declared = load_pipeline(pipeline)
    document: CommentedMap = YAML().load(params_template(declared.params, tuple(known)))
    for key in (*declared.kept_keys, *MACHINE_KEYS):
        section, _, last = key.rpartition(".")
        holder = current.get(section) if current and section else current
        if isinstance(holder, dict) and last in holder:
            assign(document, key, holder[last])
    for key, value in known[name.lower()].items():
        assign(document, key, value)
    return document


def params_for_pipeline(pipeline: str | None, preset: str | None, overrides: Changes) -> PipelineParams:
    """The preset's parameters, or those of `params.yaml` if it is this pipeline's, or else the defaults.

    The `overrides` are applied to them.
    """
    path = Path(PARAMS)
    document = read_document(path) if path.exists() else None
    pipeline = pipeline or pipeline_name(document or {})
    if preset or document is None or pipeline_name(document) != pipeline:
        document = preset_document(preset or "default", document, pipeline)
    apply_overrides(document, overrides)
    origins = [origin for origin, is_used in ((PARAMS, path.exists()), (origin_of(overrides), overrides)) if is_used]
    return load_pipeline(pipeline).params.parse(document, " or ".join(origins))


def params_for_command(preset: str | None, overrides: Changes) -> Params:
    """The main pipeline's parameters, which studies and comparisons use."""
    return cast(Params, params_for_pipeline(MAIN, preset, overrides))


def apply_overrides(document: CommentedMap, overrides: Changes) -> None:
    for key, value in map(_as_pair, changes_in(overrides)):
        assign(document, key, value)


def changes_in(overrides: Changes) -> list[str | tuple[str, Any]]:
    """The changes as a list, to which more can be added."""
    if isinstance(overrides, Mapping):
        return list(overrides.items())
    return [overrides] if isinstance(overrides, str) else list(overrides)


def origin_of(overrides: Changes) -> str:
    """What a message calls these changes: a command's flag, or a function's argument."""
    return "--set" if any(isinstance(change, str) for change in changes_in(overrides)) else "settings"


def _as_pair(change: str | tuple[str, Any]) -> tuple[str, Any]:
    if not isinstance(change, str):
        return str(change[0]), _as_yaml_value(change[1])
    key, equals, value = (part.strip() for part in change.partition("="))
    if not equals or not key or key.count(".") > MAX_NESTING:
        raise UserError(f"--set {excerpt(change)} should be KEY=VALUE, such as selfplay.games=500.")
    return key, parse_yaml(value, f"--set {key}")


def _as_yaml_value(value: Any) -> Any:
    """A copy with plain values in place of paths, tuples and NumPy's numbers. Other objects stay as they are."""
    if isinstance(value, dict):
        return {key: _as_yaml_value(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_as_yaml_value(inner) for inner in value]
    if isinstance(value, Path):
        return value.as_posix()
    return value.item() if isinstance(value, np.generic) else value


def assign(document: CommentedMap, dotted_key: str, value: Any) -> None:
    """Set one value, or merge a map of them.

    A number for `generations` stands for a chain of that length. That chain, a search space and each of its
    dimensions are replaced whole.
    """
    path = _path_of(dotted_key, value)
    *sections, key = path
    if path == ["generations"] and isinstance(value, int) and not isinstance(value, bool):
        if not 1 <= value <= MAX_GENERATIONS:
            raise UserError(f"'generations' is {value}, but it should be from 1 to {MAX_GENERATIONS}.")
        value = generation_chain(value)
    if isinstance(value, dict) and path != ["generations"] and "space" not in path:
        for inner_key, inner in value.items():
            assign(document, f"{dotted_key}.{inner_key}", inner)
        return
    for section in sections:
        if not isinstance(document.setdefault(section, CommentedMap()), dict):
            raise UserError(f"Cannot set {excerpt(dotted_key)}: '{section}' is a value, and has no keys of its own.")
        document = document[section]
    if isinstance(value, list):
        document[key] = CommentedSeq(value)
        document[key].fa.set_flow_style()
    else:
        document[key] = value


def _path_of(dotted_key: str, value: Any) -> list[str]:
    """The parts of a key. A search space's keys have dots of their own: sweep.training.space.train.window.high."""
    path = dotted_key.split(".")
    if path[2:3] != ["space"] or len(path) <= 4:
        return path
    end = len(path) if value is None or isinstance(value, dict) else -1  # a whole dimension, or one of its fields
    return [*path[:3], ".".join(path[3:end]), *path[end:]]
