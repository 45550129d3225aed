"""The board that the web page draws for any game on a grid: its cells, and the cells to click for each move.

A game says none of this. It is worked out from the game's drawings, and from how each move changes them.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from plyground.games.game import Game, Grid
from plyground.games.position import Position
from plyground.protocols.drawings import NO_CELL, Place, empty_mark, grid_reader

SAMPLE_PLIES = 2000
Marks = dict[Place, str]


class Ply(NamedTuple):
    """Who moved, and the drawings before and after."""

    side: int
    before: str
    after: str


@dataclass(frozen=True)
class Board:
    """What random games have shown of a game's drawings."""

    read: Callable[[str], Grid]
    empty: str
    """The mark of an empty cell."""
    owners: dict[str, int]
    """The side of each mark that only one side puts on the board."""

    def describe(self, position: Position) -> dict[str, Any]:
        """The position's board as JSON. `clicks` has a list of cells for each legal move, and it may be empty."""
        game = position.game
        drawing = self.read(game.draw(position.state))
        marks = _marks(drawing)
        names = _cell_names(drawing)
        places = [place for place, mark in marks.items() if mark != NO_CELL or mark == self.empty]
        numbers = {place: number for number, place in enumerate(places)}
        clicks = []
        for move in position.legal_moves.tolist():
            after = _marks(self.read(game.draw(position.after(move).state)))
            touched = self._touched(marks, after, position.side) or _named(position.move_name(move), names)
            clicks.append([numbers[place] for place in touched if place in numbers])
        return {
            "cells": [self._describe_cell(game, place, marks[place], names.get(place)) for place in places],
            "columns": drawing.columns,
            "numbered": drawing.numbered,
            "hexagonal": drawing.hexagonal,
            "clicks": clicks,
            "last": [numbers[place] for place in self._last_move(position, marks) if place in numbers],
        }

    def _describe_cell(self, game: Game, place: Place, mark: str, name: str | None) -> dict[str, Any]:
        """A piece shows its mark, unless its side has only one kind of piece and is not called by that mark."""
        side = self.owners.get(mark)
        is_plain = sum(owner == side for owner in self.owners.values()) == 1 and mark not in game.colours
        text = "" if mark == self.empty or is_plain else mark
        return {"row": place[0], "column": place[1], "name": name, "side": side, "text": text}

    def _touched(self, before: Marks, after: Marks, side: int) -> list[Place]:
        """The cell where a piece was put, or the two that it left and reached. Empty if the change does not tell."""
        changed = [place for place in before if after.get(place, self.empty) != before[place]]
        if len(changed) == 1:
            return changed
        left = [place for place in changed if after.get(place, self.empty) == self.empty]
        reached = [place for place in changed if place not in left]
        targets = [place for place in reached if before[place] == self.empty] or reached
        if len(targets) != 1:
            return []
        same_piece = [place for place in left if before[place] == after[targets[0]]]
        origins = same_piece or [place for place in left if self.owners.get(before[place]) == side]  # a promotion
        return [*origins, *targets] if len(origins) < 2 else []

    def _last_move(self, position: Position, marks: Marks) -> list[Place]:
        """The cells of the last move, or of the one before if the last changed nothing."""
        earlier = position.line.states[: len(position.moves)]
        for age, state in enumerate(earlier[:-3:-1], start=1):
            before = _marks(self.read(position.game.draw(state)))
            if before != marks:
                return self._touched(before, marks, (position.side + age) % 2)
        return []


@cache
def board_of(game: Game) -> Board | None:
    """Return the game's board, or None if its drawings show no grid."""
    plies = list(islice(_random_plies(game), SAMPLE_PLIES))
    read = grid_reader([drawing for ply in plies for drawing in (ply.before, ply.after)]) if plies else None
    if read is None:
        return None
    replaced: set[str] = set()
    written: tuple[set[str], set[str]] = (set(), set())
    for ply in plies:
        before = _marks(read(ply.before))
        for place, mark in _marks(read(ply.after)).items() - before.items():
            replaced.add(before.get(place, mark))
            written[ply.side].add(mark)
    empty = empty_mark(replaced | written[0] | written[1]) or NO_CELL
    shared = (written[0] & written[1]) - {empty}
    owners = {mark: side for side in (0, 1) for mark in written[side] - shared - {empty}}
    # With several shared marks, such as counts of seeds, it is only by chance that one side alone wrote the others.
    return Board(read, empty, owners if len(shared) < 2 else {})


def _random_plies(game: Game) -> Iterator[Ply]:
    """The plies of one random game after another, always the same ones."""
    rng = np.random.default_rng(0)
    start = position = game.position()
    while not start.finished:
        following = position.after(rng.choice(position.legal_moves))
        yield Ply(position.side, game.draw(position.state), game.draw(following.state))
        position = start if following.finished else following


def _marks(drawing: Grid) -> Marks:
    return {(row, column): str(mark) for row, marks in enumerate(drawing.rows) for column, mark in enumerate(marks)}


def _cell_names(drawing: Grid) -> dict[Place, str]:
    """Names such as `a1`, if the drawing labels both its columns and its rows."""
    rows = range(len(drawing.rows) if drawing.numbered else 0)
    return {(row, column): f"{label}{row + 1}" for row in rows for column, label in enumerate(drawing.columns)}


def _named(move_name: str, names: dict[Place, str]) -> list[Place]:
    """The cells that a move's name holds, in order: `a1-b2` gives two."""
    places = {name.lower(): place for place, name in names.items()}
    return [places[word] for word in re.findall(r"[a-z]\d+", move_name.lower()) if word in places]
