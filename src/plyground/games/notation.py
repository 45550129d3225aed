"""Helpers for naming moves and drawing boards."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase


def square_names(size: int) -> tuple[str, ...]:
    """a1, b1, ... row by row, with a1 at the top left."""
    return tuple(f"{letter}{row + 1}" for row in range(size) for letter in ascii_lowercase[:size])


def grid(rows: Iterable[Iterable[str]], columns: Sequence[str], numbered: bool = True) -> str:
    """A board as text: the names of the columns above the rows of cells."""
    lines = [("   " if numbered else "") + " ".join(columns)]
    for number, row in enumerate(rows, start=1):
        lines.append((f"{number:>2} " if numbered else "") + " ".join(row))
    return "\n".join(lines)
