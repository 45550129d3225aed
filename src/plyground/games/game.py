"""What a game supplies.

Every ply changes the side to move, so a pass is a move. Results and evaluations are from the mover's side.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from plyground.games.arrays import Floats, Ints, State
from plyground.games.compiling import kernel
from plyground.games.rules import Rules, register_rules
from plyground.games.symmetries import Symmetries, no_symmetries
from plyground.games.tactics import NO_TACTICS, Tactics
from plyground.system.errors import UserError, suggest

if TYPE_CHECKING:
    from plyground.games.position import Position

Concession = bool | Literal["time"]
"""False if the side to move has not given the game up, True if it resigned, and "time" if its clock ran out."""


@kernel
def no_repetition_key(state: State) -> int:
    return 0


@kernel
def no_evaluation(state: State) -> float:
    return 0.0


@kernel
def no_bit_set(state: State, view: int, plane: int) -> np.uint64:
    return np.uint64(0)


@dataclass(frozen=True)
class Kernels:
    """The rules, as compiled functions. `earlier` holds the repetition keys of all earlier positions."""

    legal_moves: Callable[[State, Ints, Ints], int]
    """(state, earlier, moves): fill `moves` and return how many. An unfinished game has at least one."""
    play: Callable[[State, int], None]
    """(state, move): make a legal move, in place."""
    outcome: Callable[[State, Ints], tuple[bool, int]]
    """(state, earlier): whether the game is over and, if so, 1, 0 or -1 for the side to move."""
    repetition_key: Callable[[State], int] = no_repetition_key
    """(state): equal for positions that the rules count as the same. Only rules that read `earlier` need it."""
    evaluate: Callable[[State], float] = no_evaluation
    """(state): a hand-written guess between -1 and 1. Only `minimax` uses it."""


@dataclass(frozen=True)
class Encoding:
    """One way to show a position to a network."""

    shape: tuple[int, int, int]
    """(planes, height, width)"""
    encode: Callable[[Ints, Floats], None]
    """(states, planes): fill the zeroed planes from the mover's side. `states[-1]` is the position."""
    history: int = 0
    """How many earlier states `encode` reads. Near the start of a game it gets fewer."""
    bit_set: Callable[[State, int, int], np.uint64] = no_bit_set
    """(state, view, plane): the same planes as bits, which an NNUE needs. The board must have 64 cells. View 0 is the
    first half of the planes, as the mover sees the board, and view 1 the second, as the opponent does."""


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    start: Sequence[int] | State
    """The state before the first move: whole numbers that fit int64."""
    move_names: Sequence[str]
    """The name of each move. A move is its index here, in kernels, records and the network's policy."""
    max_plies: int
    """A game that lasts this long is drawn."""
    kernels: Kernels
    encodings: Mapping[str, Encoding]
    """By name; the first is the default."""
    draw: Callable[[State], str]
    """The board as text."""
    symmetries: Symmetries | None = None
    colours: tuple[str, str] = ("First", "Second")
    other_move_names: Sequence[str] = ()
    """Any more that an overridden `move_name` gives."""
    max_legal_moves: int | None = None
    """The most moves that can be legal at once, where that is far fewer than the number of names."""
    setup: Callable[[str], tuple[State, int] | None] | None = None
    """(text): the state and the side to move (0 or 1) of a written board, or None if the text is no board."""
    start_options: tuple[str, ...] = ()
    """Such as `komi`: what `setup` reads as KEY=VALUE, and commands take as --KEY."""
    training_starts: Sequence[str] = ("start",)
    """Self-play draws each game's start from these."""
    ownership: Callable[[State], Sequence[int]] | None = None
    """(state): for each cell of a finished game, 1 if it counts for the side to move, -1 for the other, or 0."""
    score: Callable[[State], str] | None = None
    """(state): the margin of a finished game, as its players write it."""
    why_illegal: Callable[[State, int], str] | None = None
    """(state, move): the reason, for a move that is not legal."""
    solved_positions: Path | None = None
    """A table of exactly solved positions. Without one, the pipeline solves endgames itself."""
    solvable: bool = True
    """False if alpha-beta cannot finish even this game's endgames."""
    file_formats: Mapping[str, Callable[["Position", Sequence[str], Concession], str]] = field(default_factory=dict)
    """By suffix, (the last position, the players' names, how its mover conceded): one game as text."""
    gtp_setup: Callable[[State], list[str]] | None = None
    """(state): the commands that show a starting state to a GTP engine."""
    fen: Callable[[State], str] | None = None
    """(state): the position as UCI engines and opening books know it."""
    tactics: Tactics = NO_TACTICS
    move_routes: Ints | None = None
    """(moves, 2): the cell that each move leaves and the one that it reaches, for the `routes` heads."""
    perft_endings: Literal["dropped", "counted", "ignored"] = "dropped"
    """What its published perft tables do with a game that ends early: `ignored` plays on while there are moves."""
    source: Path = field(default=Path(), repr=False)
    code: bytes = field(default=b"", repr=False)
    """The file that defines the game, and its content; the registry fills them in."""

    @property
    def actions(self) -> int:
        return len(self.move_names)

    @property
    def max_moves(self) -> int:
        return self.max_legal_moves or self.actions

    @property
    def has_tactics(self) -> bool:
        return self.tactics is not NO_TACTICS

    @property
    def default_encoding(self) -> str:
        return next(iter(self.encodings))

    @cached_property
    def start_state(self) -> State:
        return np.array(self.start, dtype=np.int64)

    @cached_property
    def rules(self) -> Rules:
        """The first argument of every compiled entry point."""
        return self.rules_for(self.default_encoding)

    def rules_for(self, encoding: str) -> Rules:
        return register_rules(self, encoding)

    def encoding(self, name: str) -> Encoding:
        if name not in self.encodings:
            raise UserError(f"{self.name} has no encoding '{name}'. {suggest(name, self.encodings)}")
        return self.encodings[name]

    def symmetries_for(self, encoding: str) -> Symmetries:
        _, height, width = self.encoding(encoding).shape
        tables = self.symmetries or no_symmetries(height * width, self.actions)
        return Symmetries(*(np.ascontiguousarray(table, dtype=np.int64) for table in tables))

    def move_name(self, state: State, move: int) -> str:
        """A game whose names depend on the position overrides this."""
        return self.move_names[move]

    def start_with(self, **options: float | None) -> str:
        """The text of the start with these options, such as `komi=7.5`. None leaves an option as it is."""
        given = {key: value for key, value in options.items() if value is not None}
        if unknown := [key for key in given if key not in self.start_options]:
            raise UserError(f"{self.name} has no {unknown[0]}.")
        return self.position(" ".join(f"{key}={value:g}" for key, value in given.items())).start

    def position(self, text: str = "start", start: str = "start") -> "Position":
        """The position after the moves in `text`. They are played from `start`, unless the text has a board."""
        from plyground.games.position import parse_position

        return parse_position(self, text, start)

    def __reduce__(self) -> tuple[Any, ...]:
        """A game is loaded again in a worker. A user's goes as its code, since the worker may not see the file."""
        from plyground.games.registry import BUILT_IN, load_game, users_game

        return (load_game, (self.name,)) if self.name in BUILT_IN else (users_game, (self.source, self.code))
