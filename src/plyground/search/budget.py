"""How long a search goes on."""

import time
from collections.abc import Callable
from typing import NamedTuple, Protocol


class Progress(NamedTuple):
    """What alpha-beta knows after one more ply of depth."""

    depth: int
    nodes: int
    value: float
    plies_to_end: int | None
    """Of a forced win or loss."""
    variation: list[int]


class Overseer(Protocol):
    """Someone who watches a search and may stop it, as a GUI does."""

    def interrupts(self, nodes: int) -> bool:
        """It is asked about once a millisecond. A tree search counts simulations for nodes."""

    def note(self, progress: Progress) -> None: ...


class Budget(NamedTuple):
    """So many simulations, or fewer if the seconds run out first."""

    simulations: int
    seconds: float | None = None
    overseer: Overseer | None = None

    def spend(self, search_up_to: Callable[[int], object], stride: int) -> None:
        """Search in strides, between which Python can read the clock and notice Ctrl-C."""
        search_up_to(0)  # the root, and any compiling, are off the clock
        deadline = time.perf_counter() + (self.seconds or float("inf"))
        for done in range(0, self.simulations, stride):
            search_up_to(min(done + stride, self.simulations))
            if time.perf_counter() >= deadline or (self.overseer and self.overseer.interrupts(done + stride)):
                return
