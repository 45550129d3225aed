"""Two checks of a game's rules: random games that test the contract, and perft, which counts positions."""

import re
from functools import lru_cache

import numpy as np
from numba.core.errors import NumbaError

from plyground.games.compiling import Floats, Ints, entry_point
from plyground.games.game import Game
from plyground.games.position import Position, empty_line
from plyground.games.rules import Line, Rules, evaluate, moves_at, outcome_at, push
from plyground.games.symmetries import Encoder, encode_position, new_encoder
from plyground.system.errors import UserError

PERFT_STEPS_PER_CALL = 100_000  # compiled code cannot be interrupted, so it returns to Python now and then
ENOUGH_PLIES = 3000  # no further random game is begun after so many
NOT_GENERATED = -1
PROBE_GAMES = 16
PROBE_PLIES = 18  # of each game, spread evenly from its first ply to its last


class ContractError(Exception):
    """A game does not do what `Game` requires of it."""


def check_game(game: Game, games: int = 20) -> None:
    """Play random games, and raise a UserError that names the first way in which the game breaks the contract."""
    rng = np.random.default_rng(0)
    position = None
    plies = 0
    try:
        _check_tables(game)
        symmetries = game.symmetries_for(game.default_encoding)
        for _ in range(games):
            if plies > ENOUGH_PLIES:
                break
            position = game.position()
            images = dict.fromkeys(_symmetries_of(position), position)
            while True:
                _check_position(position, images)
                if position.finished:
                    break
                move = int(rng.choice(position.legal_moves))
                position = _play_and_check(position, move)
                plies += 1
                images = {symmetry: image.after(symmetries.moves[symmetry, move]) for symmetry, image in images.items()}
            _require(game.position(str(position)).moves == position.moves, "the move names are ambiguous")
    except NumbaError as error:
        raise UserError(f"{game.source}: Numba cannot compile a rule. {_cause(error, game)}") from None
    except (ContractError, IndexError, ZeroDivisionError, TypeError, ValueError) as error:
        where = f" at position '{position}'" if position else ""
        raise UserError(f"{game.source} breaks the game contract{where}: {error}.") from None


@entry_point
def _encode_and_evaluate(rules: Rules, encoder: Encoder, line: Line) -> float:
    encode_position(rules, encoder, line, len(line.keys) - 1)
    return evaluate(rules, line.states[-1])


@lru_cache(maxsize=8)
def probe_positions(game: Game) -> list[Position]:
    """Return `PROBE_PLIES` unfinished positions from each of `PROBE_GAMES` random games. They are always the same."""
    rng = np.random.default_rng(0)
    probes = []
    for _ in range(PROBE_GAMES):
        positions = [game.position()]
        while not positions[-1].finished:
            positions.append(positions[-1].after(rng.choice(positions[-1].legal_moves)))
        probes += [positions[ply] for ply in np.linspace(0, len(positions) - 2, PROBE_PLIES, dtype=int)]
    return probes


def _require(holds: bool | np.bool_, problem: str) -> None:
    if not holds:
        raise ContractError(problem)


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


def _transformed_planes(position: Position, encoding: str, symmetry: int) -> Floats:
    planes = position.planes(encoding)
    sources = np.argsort(position.game.symmetries_for(encoding).cells[symmetry])
    return planes.reshape(len(planes), -1)[:, sources].reshape(planes.shape)


def _symmetries_of(start: Position) -> list[int]:
    """The symmetries that leave the start unchanged. Only their images of a game can be reached by playing moves."""
    encoding = start.game.default_encoding
    planes = start.planes(encoding)
    candidates = range(len(start.game.symmetries_for(encoding).cells))
    return [one for one in candidates if np.array_equal(_transformed_planes(start, encoding, one), planes)]


def _check_position(position: Position, images: dict[int, Position]) -> None:
    """Check one position. `images` holds, for each symmetry, the position that the transformed moves lead to."""
    game = position.game
    legal = position.legal_moves.tolist()
    _require(position.finished or len(legal) > 0, "an unfinished game has no legal move (make passing a move)")
    _require(len(set(legal)) == len(legal), "a legal move is listed twice")
    _require(all(0 <= move < game.actions for move in legal), "a legal move has no name")
    _require(position.result in (-1, 0, 1), "a result must be 1, 0 or -1")
    _require(isinstance(game.draw(position.state), str), "`draw` must return text")
    value = _encode_and_evaluate(game.rules, new_encoder(game, game.default_encoding), position.line)
    _require(-1 <= value <= 1, "`evaluate` must stay between -1 and 1")
    for encoding in game.encodings:
        _require(np.isfinite(position.planes(encoding)).all(), "the planes are not all finite")
        for symmetry, image in images.items():
            _require(
                sorted(game.symmetries_for(encoding).moves[symmetry, legal]) == sorted(image.legal_moves)
                and (image.finished, image.result) == (position.finished, position.result)
                and np.array_equal(image.planes(encoding), _transformed_planes(position, encoding, symmetry)),
                f"symmetry {symmetry} changes the moves, the result or the planes",
            )


def _play_and_check(position: Position, move: int) -> Position:
    """Return the position after the move, having checked that the position before it is as it was."""
    planes = position.planes()
    after = position.after(move)
    is_unchanged = np.array_equal(planes, position.planes())
    _require(is_unchanged, "`play` changes the state that it is given; make a copy, and return that")
    return after


def _cause(error: NumbaError, game: Game) -> str:
    """The innermost of the many paragraphs in Numba's message, and the line of the game's file that it points to."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    reasons = [line.strip() for line in text.split("Failed in nopython mode pipeline")[-1].splitlines()[1:]]
    line = re.search(re.escape(game.source.name) + r'", line (\d+)', text)
    reason = next((reason for reason in reasons if reason), text.strip().splitlines()[0])
    return f"Line {line[1]}: {reason}" if line else reason


def perft(position: Position, depth: int, count_finished: bool | None = None) -> int:
    """Count the move sequences of `depth` plies, which is the standard test of a move generator.

    `count_finished` says whether a game that ends sooner counts as one. None follows the game's `perft_endings`.
    """
    if depth == 0:
        return 1
    game = position.game
    endings = {None: game.perft_endings, True: "counted", False: "dropped"}[count_finished]
    line = empty_line(game, spare_plies=depth)
    root = position.copy_into(line)
    moves = np.zeros((depth, game.max_moves), np.int64)
    untried = np.full(depth, NOT_GENERATED)
    level = total = 0
    while level >= 0:
        level, leaves, finished = _perft_steps(game.rules, line, root, moves, untried, level, endings != "ignored")
        total += leaves + finished if endings == "counted" else leaves
    return total


@entry_point
def _perft_steps(
    rules: Rules, line: Line, root: int, moves: Ints, untried: Ints, level: int, games_end: bool
) -> tuple[int, int, int]:
    """Go on depth-first. Return the level to resume at (-1 when done), the leaves, and the games that ended early.

    `moves` is (depth, max moves), the legal moves at each level, and `untried` says how many of each row are left.
    """
    leaves = finished = 0
    for _ in range(PERFT_STEPS_PER_CALL):
        if untried[level] == NOT_GENERATED:
            is_over = games_end and outcome_at(rules, line, root + level)[0]
            untried[level] = 0 if is_over else moves_at(rules, line, root + level, moves[level])
            finished += is_over
        if level < len(moves) - 1 and untried[level] > 0:
            untried[level] -= 1
            push(rules, line, root + level, moves[level, untried[level]])
            level += 1
            untried[level] = NOT_GENERATED
        else:
            leaves += untried[level]
            level -= 1
            if level < 0:
                break
    return level, leaves, finished
