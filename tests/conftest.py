import os

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is imported; such code has cache entries of its own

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
def tictactoe():
    return plyground.game(TICTACTOE)


@pytest.fixture(scope="session")
def ring():
    return plyground.game(RING)


@pytest.fixture(scope="session")
def model(connect4):
    """A small Connect Four network with random weights."""
    from plyground.networks.settings import NetworkSettings
    from plyground.training.export import random_model

    return random_model(connect4, NetworkSettings(blocks=1, channels=16), seed=0)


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
