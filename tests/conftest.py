import os
import shutil

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is imported; such code has cache entries of its own
os.environ["OMP_WAIT_POLICY"] = "passive"  # torch's spinning threads would crawl while another test holds a core
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"

import pytest
from support import RING, TICTACTOE

import plyground


@pytest.fixture(scope="session")
def connect4():
    return plyground.game("connect4")


@pytest.fixture(scope="session")
def othello6():
    return plyground.game("othello6")


@pytest.fixture(scope="session")
def go9():
    return plyground.game("go9")


@pytest.fixture(scope="session")
def chess():
    return plyground.game("chess")


def _program(name):
    from plyground.players.engine import find_program

    try:
        return find_program(name)[0]
    except plyground.UserError:
        pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def gnugo():
    return _program("gnugo")


@pytest.fixture(scope="session")
def stockfish():
    return _program("stockfish")


@pytest.fixture(scope="session")
def tictactoe():
    return plyground.game(TICTACTOE)


@pytest.fixture(scope="session")
def ring():
    return plyground.game(RING)


@pytest.fixture(scope="session")
def model(connect4):
    """A small Connect Four network with random weights."""
    from plyground.learning.export import random_model
    from plyground.networks.kinds import NetworkSettings

    return random_model(connect4, NetworkSettings(blocks=1, channels=16, encoding="stones"), seed=0)


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from plyground.tracking.store import Store

    store = Store(tmp_path_factory.mktemp("mlruns"))
    with store.open():
        return store.folder


@pytest.fixture
def empty_project(empty_store, tmp_path, monkeypatch):
    """The current folder. Its MLflow store is a copy, because making one takes several seconds."""
    shutil.copytree(empty_store, tmp_path / "mlruns")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process. Returns the exit status, standard output and standard error."""
    from plyground.cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["plyground", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code or 0, *capsys.readouterr())

    return run
