"""Registered models, as MLflow's own functions and commands use them."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import mlflow
import pandas as pd
import psutil
import pytest
import requests
from support import TICTACTOE, answers, environment, free_port, kill_family, wait_until

import plyground
from plyground.models.folder import find_model, load_model
from plyground.tracking.flavor import write_flavor
from plyground.tracking.mirror import Mirror
from plyground.tracking.registry import Registry
from plyground.tracking.store import Store

CHAMPION = "models:/connect4@champion"
WIN_IN_COLUMN_1 = "121212"


@pytest.fixture
def store(empty_project, connect4, monkeypatch):
    """The project's store, whose champion is the shipped Connect Four model."""
    store = Store(empty_project / "mlruns")
    folder = find_model(connect4, "default")
    digest = load_model(folder, connect4).digest
    with store.open() as client:
        mirror = Mirror(store, client, "connect4", "identity")
        mirror.attach("run", {}, {}, {})
        mirror.log_model(folder, digest)
    registry = Registry(store, "connect4")
    registry.settle(registry.register(mirror.run_id, folder.name, digest), None, True, "")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    return store


def test_pyfunc_answers_as_the_players_do(store, connect4):
    model = mlflow.pyfunc.load_model(CHAMPION)
    frame = pd.DataFrame({"position": ["4453", WIN_IN_COLUMN_1 + "1", WIN_IN_COLUMN_1]}, index=[7, 8, 9])
    for spec, params in (("mcts", None), ("mcts:sims=8", {"simulations": 8}), ("policy", {"simulations": 0})):
        found = model.predict(frame, params)
        position = connect4.position("4453")
        decision = plyground.player(connect4, spec).decide(position)
        policy = {position.move_name(move): share for move, share in decision.policy.items()}
        assert list(found.loc[7]) == [position.move_name(decision.move), decision.value, policy]
        assert found.loc[8].to_dict() == {"move": None, "value": -1, "policy": {}}
        assert found.loc[9, "move"] == "1"
    assert list(model.predict(model.input_example)) == model.metadata.get_output_schema().input_names()
    assert list(model.predict({"position": [WIN_IN_COLUMN_1, "717171"]})["move"]) == ["1", "7"]
    for wrong, words in (("448", "move 3: '8' is not a legal move"), (None, "A position is text")):
        with pytest.raises(plyground.UserError, match=words):
            model.predict(pd.DataFrame({"position": ["4", wrong]}))


def test_versions_that_users_make_play(store, connect4):
    with store.open() as client:
        original = client.copy_model_version(CHAMPION, "staging")
        client.copy_model_version("models:/staging/1", "production")
    mlflow.register_model(f"runs:/{original.run_id}/models/default", "mine")
    shipped = plyground.player(connect4, "mcts").model
    for uri in ("models:/staging/1", "models:/production/latest", "models:/mine/1"):
        assert plyground.player(connect4, f"mcts:model={uri}").model == shipped
    assert Registry(store, "connect4").register(original.run_id, "default", shipped.digest) == "1"


def test_a_models_game_is_a_name_and_never_a_path(tmp_path, model):
    write_flavor(tmp_path)
    (tmp_path / "model.json").write_text(model.info.model_copy(update={"game": str(TICTACTOE)}).model_dump_json())
    with pytest.raises(plyground.UserError, match="Unknown game"):
        mlflow.pyfunc.load_model(tmp_path.as_uri())


@pytest.mark.slow
def test_mlflow_serves_the_champion(store):
    port = free_port()
    command = [sys.executable, "-m", "mlflow", "models", "serve", "--model-uri", CHAMPION, "--env-manager", "local"]
    server = psutil.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], env=environment())

    def ask(*positions):
        body = {"dataframe_records": [{"position": position} for position in positions]}
        return requests.post(f"http://127.0.0.1:{port}/invocations", json=body, timeout=120)

    try:
        wait_until(lambda: answers(f"http://127.0.0.1:{port}/ping"))
        win, finished = ask(WIN_IN_COLUMN_1, WIN_IN_COLUMN_1 + "1").json()["predictions"]
        assert (win["move"], win["value"], sum(win["policy"].values())) == ("1", 1, pytest.approx(1))
        assert finished == {"move": None, "value": -1, "policy": {}}
        with ThreadPoolExecutor(4) as threads:
            assert len(set(threads.map(lambda _: ask("4", "44", "445").text, range(8)))) == 1
        refused = ask("8")
        assert (refused.status_code, "not a legal move" in json.dumps(refused.json())) == (400, True)
    finally:
        kill_family(server)
