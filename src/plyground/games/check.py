"""One check that any game keeps the contract, by playing random games."""

import re

import numpy as np
from numba.core.errors import NumbaError

from plyground.games.arrays import Floats
from plyground.games.canonical import Viewer, look_at, new_viewer
from plyground.games.compiling import entry_point
from plyground.games.game import Game
from plyground.games.line import Line
from plyground.games.position import Position
from plyground.games.rules import Rules, evaluate
from plyground.system.errors import UserError


class BreachError(Exception):
    """A promise of the contract that the game does not keep."""


def check_game(game: Game, games: int = 20) -> None:
    """Raise a UserError that names the first breach of the contract, if there is one."""
    rng = np.random.default_rng(0)
    where = ""
    try:
        _check_tables(game)
        for _ in range(games):
            position = game.position()
            images = _mirror_images(position)
            while True:
                where = f" at position '{position}'"
                _check_position(position, images)
                if position.finished:
                    break
                move = int(rng.choice(position.legal_moves))
                position = position.after(move)
                moves = game.symmetries_for(game.default_encoding).moves
                images = {symmetry: image.after(moves[symmetry, move]) for symmetry, image in images.items()}
            _require(game.position(str(position)).moves == position.moves, "the move names are ambiguous")
    except NumbaError as error:
        raise UserError(f"{game.source}: Numba cannot compile a rule. {_cause(error, game)}") from None
    except (BreachError, IndexError, ZeroDivisionError, TypeError, ValueError) as error:
        raise UserError(f"{game.source} breaks the game contract{where}: {error}.") from None


def planes_of(position: Position, encoding: str) -> Floats:
    """What a network sees of a position: (planes, height, width)."""
    viewer = new_viewer(position.game, encoding)
    _inspect(position.game.rules_for(encoding), viewer, position.line)
    return viewer.planes


@entry_point
def _inspect(rules: Rules, viewer: Viewer, line: Line) -> float:
    look_at(rules, viewer, line, len(line.keys) - 1)
    return evaluate(rules, line.states[-1])


def _require(holds: bool | np.bool_, breach: str) -> None:
    if not holds:
        raise BreachError(breach)


def _check_tables(game: Game) -> None:
    names = {name.lower() for name in game.move_names}
    _require(len(names) == game.actions, "two moves have the same name")
    _require(all(re.fullmatch(r"\w[^\s,;]*", name) for name in names), "a move's name must be one word")
    _require(len(game.encodings) > 0, "it has no encoding")
    for name, encoding in game.encodings.items():
        _, height, width = encoding.shape
        for table, size in zip(game.symmetries_for(name), (height * width, game.actions), strict=True):
            _require(np.array_equal(table[0], np.arange(size)), "its symmetries do not fit its board and moves")
            _require((np.sort(table) == np.arange(size)).all(), "a symmetry is not a permutation")


def _turned(position: Position, encoding: str, symmetry: int) -> Floats:
    planes = planes_of(position, encoding)
    sources = np.argsort(position.game.symmetries_for(encoding).cells[symmetry])
    return planes.reshape(len(planes), -1)[:, sources].reshape(planes.shape)


def _mirror_images(start: Position) -> dict[int, Position]:
    """The start again under each symmetry that leaves it unchanged; only those can be followed by moves."""
    encoding = start.game.default_encoding
    symmetries = range(len(start.game.symmetries_for(encoding).cells))
    return {s: start for s in symmetries if np.array_equal(_turned(start, encoding, s), planes_of(start, encoding))}


def _check_position(position: Position, images: dict[int, Position]) -> None:
    game, legal = position.game, position.legal_moves.tolist()
    _require(position.finished or len(legal) > 0, "an unfinished game has no legal move (make passing a move)")
    _require(len(set(legal)) == len(legal), "a legal move is listed twice")
    _require(all(0 <= move < game.actions for move in legal), "a legal move has no name")
    _require(position.result in (-1, 0, 1), "a result must be 1, 0 or -1")
    _require(isinstance(game.draw(position.state), str), "`draw` must return text")
    guess = _inspect(game.rules, new_viewer(game, game.default_encoding), position.line)
    _require(-1 <= guess <= 1, "`evaluate` must stay between -1 and 1")
    for encoding in game.encodings:
        _require(np.isfinite(planes_of(position, encoding)).all(), "the planes are not all finite")
        for symmetry, image in images.items():
            turned_moves = game.symmetries_for(encoding).moves[symmetry, legal]
            _require(
                sorted(turned_moves) == sorted(image.legal_moves)
                and (image.finished, image.result) == (position.finished, position.result)
                and np.array_equal(planes_of(image, encoding), _turned(position, encoding, symmetry)),
                f"symmetry {symmetry} changes the moves, the result or the planes",
            )


def _cause(error: NumbaError, game: Game) -> str:
    """The innermost of Numba's many paragraphs, and the line of the game's file that it points to."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    reasons = [line.strip() for line in text.split("Failed in nopython mode pipeline")[-1].splitlines()[1:]]
    line = re.search(re.escape(game.source.name) + r'", line (\d+)', text)
    reason = next((reason for reason in reasons if reason), text.strip().splitlines()[0])
    return f"Line {line[1]}: {reason}" if line else reason
