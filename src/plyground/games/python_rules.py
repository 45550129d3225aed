"""Running a `PythonGame` under the compiled search, which calls back into Python whenever it needs a rule.

Compiled code cannot hold a Python object, so its state is the list of moves played. `PythonRules` keeps the user's
states for the latest such lists, and replays the moves when one is missing. The compiled side is the same for every
Python game, so a new or edited game compiles nothing.

The search needs the side to move to change at every ply. So where a side moves twice, the other plays `wait` between.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from random import Random
from typing import Any, NamedTuple, cast

import numpy as np
from numba import objmode

from plyground.games.compiling import Floats, Function, Ints, State, kernel, kernel_sources_digest, rule
from plyground.games.game import Encoding, Game, Kernels, Symmetries
from plyground.games.position import WAIT
from plyground.games.python_game import PythonGame
from plyground.system.errors import UserError
from plyground.system.own_code import OwnCode, own_traceback

GAME, PLIES, MOVES = range(3)  # the fields of a state: an index into `_loaded`, then the moves, four to a word
MAX_MOVE_NAMES = 32_000  # a move is 16 bits, here and in records
MAX_PLIES = 1000
KEPT_STATES = 20_000


class Node(NamedTuple):
    """A position of a Python game."""

    state: Any
    """The user's own object."""
    is_waiting: bool
    """Whether the side to move, by the count of plies, has to wait because the other side moves again."""
    result: int | None
    """For the side to move by that count, or None if the game goes on."""
    plies_left: int
    """Until the game is drawn by its length. Waiting does not count."""


def _with_own_traceback(method: Function) -> Function:
    """Make an error in the user's rules show its own traceback. Unlike a `with` block, `try` costs no time."""

    @wraps(method)
    def call(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception:
            with own_traceback():
                raise

    return cast(Function, call)


class PythonRules:
    """Answers the compiled code's questions about a Python game, and checks each answer: that code checks no index."""

    @_with_own_traceback
    def __init__(self, game: PythonGame) -> None:
        self.game = game
        self.wait = len(game.move_names)  # the number of that move, in a game that has it
        self.start = self._new_node(game.start(), b"", game.max_plies)
        self.nodes = {b"": self.start}
        self.can_move_twice = game.to_move(self.start.state) is not None
        self.shape = np.shape(game.planes(self.start.state))
        if len(self.shape) != 3:
            raise self._broken(b"", f"`planes` must have the shape (planes, height, width), not {self.shape}")

    def node(self, moves: bytes) -> Node:
        """Return the position after these moves, which are two bytes each."""
        known = len(moves)
        while (node := self.nodes.get(moves[:known])) is None:
            known -= 2
        for end in range(known + 2, len(moves) + 1, 2):
            node = self._after(node, moves[:end])
            self.nodes[moves[:end]] = node
        if len(self.nodes) > KEPT_STATES:
            self.nodes = {b"": self.start, moves: node}
        return node

    def _after(self, parent: Node, moves: bytes) -> Node:
        if parent.is_waiting:
            return Node(parent.state, False, None, parent.plies_left)
        state = self.game.play(parent.state, memoryview(moves).cast("h")[-1])
        if state is None:
            raise self._broken(moves[:-2], "`play` must return the new state")
        return self._new_node(state, moves, parent.plies_left - 1)

    def _new_node(self, state: Any, moves: bytes, plies_left: int) -> Node:
        result = self.game.result(state)
        mover = self.game.to_move(state)
        if result not in (None, 1, 0, -1) or isinstance(result, bool | np.bool_):
            raise self._broken(moves, f"`result` must be None, 1, 0 or -1, not {result!r}")
        if mover not in (None, 0, 1):
            raise self._broken(moves, f"`to_move` must be 0 or 1, not {mover!r}")
        is_other_side = mover is not None and mover != len(moves) // 2 % 2
        if result is not None:
            return Node(state, False, int(-result if is_other_side else result), plies_left)
        if plies_left == 0:
            return Node(state, False, 0, 0)
        return Node(state, is_other_side, None, plies_left)

    @_with_own_traceback
    def outcome(self, moves: bytes) -> tuple[bool, int]:
        result = self.node(moves).result
        return result is not None, result or 0

    @_with_own_traceback
    def legal_moves(self, moves: bytes, out: Ints) -> int:
        node = self.node(moves)
        legal = [self.wait] if node.is_waiting else list(self.game.legal_moves(node.state))
        if not legal:
            raise self._broken(moves, "an unfinished game has no legal move (make passing a move)")
        numbers = np.array(legal)
        if numbers.dtype.kind not in "iu" or numbers.ndim > 1:
            raise self._broken(moves, f"a move must be its index in `move_names`, not {legal[0]!r}")
        if not node.is_waiting and not 0 <= min(legal) <= max(legal) < self.wait:
            raise self._broken(moves, f"a legal move has no name: moves must be from 0 to {self.wait - 1}")
        if len(legal) > len(out):
            raise self._broken(moves, "a legal move is listed twice")
        out[: len(legal)] = numbers
        return len(legal)

    @_with_own_traceback
    def encode(self, moves: bytes, out: Floats) -> None:
        """Fill in the user's planes. If a side can move twice, one more plane says whether the mover has to wait."""
        node = self.node(moves)
        planes = np.asarray(self.game.planes(node.state), np.float32)
        if planes.shape != self.shape:
            raise self._broken(moves, f"`planes` has the shape {planes.shape}, but had {self.shape} at the start")
        out[: len(planes)] = planes
        out[len(planes) :] = node.is_waiting

    @_with_own_traceback
    def evaluate(self, moves: bytes) -> float:
        node = self.node(moves)
        value = float(self.game.evaluate(node.state))
        return -value if node.is_waiting else value

    @_with_own_traceback
    def playout(self, moves: bytes, seed: int) -> float:
        node = self.node(moves)
        if node.result is not None:
            return node.result
        result = float(self.game.playout(node.state, Random(seed), node.plies_left))
        return -result if node.is_waiting else result

    @_with_own_traceback
    def draw(self, state: State) -> str:
        return self.game.draw(self.node(_moves_in(state)).state)

    @_with_own_traceback
    def move_name(self, state: State, move: int) -> str:
        return WAIT if move == self.wait else self.game.move_name(self.node(_moves_in(state)).state, move)

    def _broken(self, moves: bytes, problem: str) -> UserError:
        names = [*self.game.move_names, WAIT]
        position = " ".join(names[move] for move in memoryview(moves).cast("h")) or "start"
        return UserError(f"{self.game.name} breaks the game contract at position '{position}': {problem}.")


_loaded: list[PythonRules] = []


def _moves_in(state: State) -> bytes:
    return state[MOVES:].tobytes()[: 2 * state[PLIES]]


def _ask(state: State, question: str, *arguments: Any) -> Any:
    """Call the method of this name on the rules of the state's game."""
    return getattr(_loaded[state[GAME]], question)(_moves_in(state), *arguments)


# The compiled side. Numba's `objmode` runs a block in the Python interpreter, and names the types of its results.


@kernel
def play(state: State, move: int) -> None:
    state[MOVES:].view(np.int16)[state[PLIES]] = move
    state[PLIES] += 1


@rule
def legal_moves(state: State, earlier: Ints, moves: Ints) -> int:
    with objmode(count="int64"):
        count: int = _ask(state, "legal_moves", moves)
    return count


@rule
def outcome(state: State, earlier: Ints) -> tuple[bool, int]:
    with objmode(finished="boolean", result="int64"):
        finished, result = _ask(state, "outcome")
    return finished, result


@rule
def encode(states: Ints, planes: Floats) -> None:
    state = states[-1]
    with objmode():
        _ask(state, "encode", planes)


@rule
def evaluate(state: State) -> float:
    with objmode(value="float64"):
        value: float = _ask(state, "evaluate")
    return value


@rule
def playout(state: State, seed: int) -> float:
    with objmode(result="float64"):
        result: float = _ask(state, "playout", seed)
    return result


@dataclass(frozen=True, eq=False, kw_only=True)
class InterpretedGame(Game):
    """A `PythonGame`, as the rest of Plyground sees it."""

    python: PythonRules

    def move_name(self, state: State, move: int) -> str:
        return self.python.move_name(state, move)

    def compiled_name(self, encoding: str) -> str:
        return f"python_{kernel_sources_digest()}"


def as_game(game: PythonGame) -> Game:
    """Return the `Game` whose kernels call these Python rules."""
    _check_attributes(game)
    OwnCode(game)  # so that errors in its file get their own traceback
    rules = PythonRules(game)
    _loaded.append(rules)
    waits = int(rules.can_move_twice)
    max_plies = game.max_plies * (1 + waits)
    planes, height, width = rules.shape
    return InterpretedGame(
        name=game.name,
        start=[len(_loaded) - 1, 0] + [0] * (max_plies // 4 + 1),
        move_names=(*game.move_names, *[WAIT] * waits),
        max_plies=max_plies,
        kernels=Kernels(legal_moves, play, outcome, evaluate=evaluate, playout=playout),
        encodings={"planes": Encoding((planes + waits, height, width), encode)},
        draw=rules.draw,
        symmetries=_with_wait(game.symmetries) if game.symmetries and waits else game.symmetries,
        colours=game.colours,
        solvable=False,  # the exact search would take hours in Python
        python=rules,
    )


def _check_attributes(game: PythonGame) -> None:
    needs: dict[str, tuple[str, Callable[[Any], bool]]] = {
        "name": ("text", lambda name: isinstance(name, str)),
        "move_names": (
            f"a list of 1 to {MAX_MOVE_NAMES:,} words",
            lambda names: 0 < len(names) <= MAX_MOVE_NAMES and all(isinstance(name, str) for name in names),
        ),
        "max_plies": (f"from 1 to {MAX_PLIES:,}", lambda plies: isinstance(plies, int) and 0 < plies <= MAX_PLIES),
    }
    for attribute, (description, is_right) in needs.items():
        if not (hasattr(game, attribute) and is_right(getattr(game, attribute))):
            raise UserError(f"The class {type(game).__name__} needs the attribute `{attribute}`: {description}.")


def _with_wait(symmetries: Symmetries) -> Symmetries:
    """The same symmetries with one more move, which stays where it is."""
    cells, moves = symmetries
    return Symmetries(cells, np.column_stack([moves, np.full(len(moves), np.shape(moves)[1])]))
