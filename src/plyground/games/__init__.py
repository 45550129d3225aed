"""Rules, encodings, symmetries and notation. The names here are all that a game's file needs."""

from plyground.games.compiling import rule
from plyground.games.game import Encoding, Game, Kernels, Symmetries, grid, square_names
from plyground.games.python_game import PythonGame
from plyground.games.symmetries import mirror_symmetries, square_symmetries

__all__ = [
    "Encoding",
    "Game",
    "Kernels",
    "PythonGame",
    "Symmetries",
    "grid",
    "mirror_symmetries",
    "rule",
    "square_names",
    "square_symmetries",
]
