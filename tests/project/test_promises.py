"""Whatever the first release offered is still offered. tests/fixtures/release/interface.yaml lists it.

A failure here means that a user's script or project would break, so mend the code and leave the list alone.
Slow commands have their JSON keys checked where they already run, by `assert_promised_keys`.
"""

import dataclasses
import importlib
import inspect
import io
import json
import re
import shlex
from functools import reduce
from pathlib import Path

import pytest
import typer
from chess_oracle import pgn_of, random_board
from promises import RELEASE, assert_promised_keys, has_key
from ruamel.yaml import YAML
from support import TINY_STUDY, set_options

import plyground

FIXTURE_OF_ENGINE = {"gtp": "gnugo", "uci": "stockfish", "go": "gnugo", "chess": "stockfish"}


def find(name):
    """The object that `package.module:Class.attribute` names."""
    module, _, path = name.partition(":")
    return reduce(getattr, path.split("."), importlib.import_module(module))


def skip_without_engine(request, user):
    if user in FIXTURE_OF_ENGINE:
        request.getfixturevalue(FIXTURE_OF_ENGINE[user])


def succeed(cli, *arguments):
    """Run a command that must succeed, and return its standard output."""
    status, output, error = cli(*arguments)
    assert status == 0, f"{arguments}: {error}"
    return output


@pytest.mark.parametrize("name", RELEASE["commands"])
def test_a_command_takes_its_arguments_and_flags(name):
    promised = RELEASE["commands"][name]
    program = typer.main.get_command(find("plyground.cli.main:app"))
    command = program if name == "plyground" else program.commands[name]
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one.param_type_name == "option"]
    flags = {flag: one for one in options for flag in (*one.opts, *one.secondary_opts)}

    assert len(arguments) >= len(promised["arguments"])
    for written, argument in zip(promised["arguments"], arguments, strict=False):
        assert not (argument.required and written.startswith("[")), f"{written} has become required"
        assert argument.nargs == -1 or "..." not in written, f"{written} no longer takes several"
    assert not any(argument.required for argument in arguments[len(promised["arguments"]) :])

    required = set()
    for written in promised["flags"]:
        flag, _, value = written.strip("[]").partition(" ")
        assert flag in flags
        assert flags[flag].is_flag == (not value), written
        assert flags[flag].multiple or not value.endswith("..."), f"{written} can no longer be repeated"
        if not written.startswith("["):
            required.add(flag)
    assert [one.opts for one in options if one.required and required.isdisjoint(one.opts)] == []


@pytest.mark.parametrize("name", RELEASE["quick_commands"])
def test_a_command_gives_its_json_keys(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("positions.txt").write_text("4453\n")
    Path("game.sgf").write_text("(;GM[1]SZ[9]KM[6.5]RE[B+R];B[ee];W[cc];B[gc])")
    output = succeed(cli, *shlex.split(RELEASE["quick_commands"][name]), "--json")
    assert_promised_keys(name, json.loads(output))


@pytest.mark.slow
def test_the_chess_commands_give_their_json_keys(cli, stockfish, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("games.pgn").write_text("".join(pgn_of(random_board(seed, 6), Result="1-0") for seed in range(3)))
    Path("puzzles.csv").write_text("PuzzleId,FEN,Moves,Rating\na,6k1/5ppp/p7/8/8/8/8/4R1K1 b - - 0 1,a6a5 e1e8,900\n")
    for name, command in RELEASE["chess_commands"].items():
        assert_promised_keys(name, json.loads(succeed(cli, *shlex.split(command), "--json")))


def test_a_lost_key_is_noticed_at_any_depth():
    answer = {"runs": [{"elo": 0}], "best": {"score": None}}
    assert all(has_key(answer, path) for path in ("runs", "runs.*.elo", "best.score"))
    assert not any(has_key(answer, path) for path in ("elo", "runs.*.score", "best.score.low", "best.*.low"))


@pytest.mark.parametrize("kind", RELEASE["players"])
def test_a_player_takes_its_keys(kind, request):
    skip_without_engine(request, kind)
    game = plyground.game("go9" if kind == "gtp" else "chess")
    plyground.player(game, kind)
    for key, value in RELEASE["players"][kind].items():
        plyground.player(game, f"{kind}:{key}={value}")
    with pytest.raises(plyground.UserError, match="never_a_key"):
        plyground.player(game, f"{kind}:never_a_key=1")


@pytest.mark.parametrize("game", RELEASE["shipped_models"])
def test_a_game_and_its_shipped_models_keep_their_names(game):
    assert plyground.game(game).name == game
    for name in RELEASE["shipped_models"][game]:
        assert plyground.player(game, f"alphabeta:model={name}").model.info.game == game


@pytest.mark.parametrize("pipeline", RELEASE["params"])
def test_every_key_of_params_yaml_is_read_and_every_preset_exists(pipeline, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    YAML().dump(RELEASE["params"][pipeline] | {"never_a_key": 1}, Path("params.yaml"))
    assert "never_a_key" in cli("ready")[2]
    YAML().dump(RELEASE["params"][pipeline], Path("params.yaml"))
    succeed(cli, "ready")
    for preset in RELEASE["presets"][pipeline]:
        succeed(cli, "preset", preset)


def run_as_dvc_would(cli, steps):
    """Make the calls of a `dvc.yaml` in order. Each needs its `deps` beforehand, and must write its `outs`."""
    folder = Path.cwd()
    for step in steps:
        assert [path for path in step["deps"] if not (folder / path).exists()] == [], step["cmd"]
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)  # `sweep --project` changes it
            succeed(cli, *shlex.split(step["cmd"])[1:])
        assert [path for path in step["outs"] if not (folder / path).exists()] == [], step["cmd"]


def write_tiny_params(cli, pipeline):
    """Write the release's `params.yaml` in this folder, with sizes that make a run take seconds."""
    YAML().dump(RELEASE["params"][pipeline], Path("params.yaml"))
    YAML().dump(RELEASE["tiny"][pipeline], Path("tiny.yaml"))
    succeed(cli, "apply", "tiny.yaml")


@pytest.mark.slow
@pytest.mark.parametrize("pipeline", ["main", "go", "chess"])
def test_the_calls_in_a_projects_dvc_yaml_write_its_paths(pipeline, cli, empty_project, request):
    skip_without_engine(request, pipeline)
    Path("games").mkdir()
    Path("games.pgn").write_text("".join(pgn_of(random_board(seed, 20), Result="1-0") for seed in range(12)))
    write_tiny_params(cli, pipeline)
    steps = RELEASE["dvc"][pipeline]
    run_as_dvc_would(cli, steps)
    params = YAML().load(Path("params.yaml"))
    assert [key for step in steps for key in step["params"] if not has_key(params, key)] == []
    for path, columns in RELEASE["dvc_plots"][pipeline].items():
        assert set(columns) <= set(Path(path).read_text().splitlines()[0].split(",")), path


@pytest.mark.slow
def test_the_calls_in_a_projects_sweep_dvc_yaml_write_its_paths(cli, empty_project, monkeypatch):
    succeed(cli, "init", "lab", *set_options(*TINY_STUDY, "sweep.play.trials=3"))
    Path("mlruns").rename("lab/mlruns")
    monkeypatch.chdir("lab/pipelines/sweep")
    run_as_dvc_would(cli, RELEASE["dvc"]["sweep"])


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    page = tmp_path_factory.mktemp("page")
    (page / "index.html").write_text("the page")
    games = [plyground.game(name) for name in RELEASE["shipped_models"]]
    catalogue = find("plyground.server.catalogue:Catalogue")(games, find("plyground.server.runs:shipped_runs")())
    return find("plyground.server.app:new_app")(catalogue, page).test_client()


def test_the_server_gives_the_page_and_the_catalogue(client):
    assert client.get("/").text == "the page"
    assert_promised_keys("GET /catalogue.json", client.get("/catalogue.json").json)


@pytest.mark.parametrize("name", RELEASE["requests"])
def test_a_route_takes_and_gives_its_keys(name, client):
    promised = RELEASE["requests"][name]
    answer = client.post(promised["route"], json=promised["body"])
    assert answer.status_code == promised["status"], answer.text
    assert_promised_keys(name, answer.json)


def test_the_uci_engine_offers_its_options_and_knows_its_commands(cli, monkeypatch):
    promised = RELEASE["uci"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*promised["conversation"], ""])))
    output = succeed(cli, "uci", "--player", "minimax:depth=1")
    assert dict(re.findall(r"option name (.+) type (\w+)", output)).items() >= promised["options"].items()
    assert re.findall(r"^(uciok|readyok|bestmove|info string)", output, re.MULTILINE) == promised["answers"]


def test_the_gtp_engine_knows_its_commands(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"known_command {name}\n" for name in RELEASE["gtp"])))
    answers = succeed(cli, "gtp", "--player", "random").split()[1::2]
    assert dict(zip(RELEASE["gtp"], answers, strict=True)) == dict.fromkeys(RELEASE["gtp"], "true")


@pytest.mark.parametrize("module", RELEASE["all"])
def test_a_star_import_gives_its_names(module):
    imported = {}
    exec(f"from {module} import *", imported)
    assert imported.keys() >= set(RELEASE["all"][module])


def has_member(kind, name):
    """Whether the class's instances have this attribute. Fields with no default are not on the class itself."""
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    return hasattr(kind, name) or name in fields or name in getattr(kind, "model_fields", ())


def assert_can_be_called_as(function, written):
    """Bind the calls that `a, b=, *, c=` allows: all by position, all by name, and with no optional argument."""
    words = written.split(", ") if written else []
    required = [word for word in words if not word.endswith("=") and not word.startswith("*")]
    names = [word.rstrip("=") for word in words if not word.startswith("*")]
    count = next((index for index, word in enumerate(words) if word.startswith("*")), len(words))
    signature = inspect.signature(function)
    assert list(signature.bind_partial(*names[:count]).arguments) == names[:count]
    signature.bind(**dict.fromkeys(names))
    signature.bind(**dict.fromkeys(required))
    if any(re.match(r"\*\w", word) for word in words):
        signature.bind_partial(*range(count + 10))


@pytest.mark.parametrize("module", RELEASE["python"])
def test_a_modules_names_keep_their_parameters_and_attributes(module):
    for name, parameters in RELEASE["python"][module].items():
        if parameters is not None:
            assert_can_be_called_as(find(f"{module}:{name}"), parameters)
        elif "." in name:
            kind, attribute = name.split(".")
            assert has_member(find(f"{module}:{kind}"), attribute), name
        else:
            find(f"{module}:{name}")
