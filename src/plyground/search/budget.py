"""How long a tree search goes on."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Budget(NamedTuple):
    """So many simulations, or fewer if the seconds run out first."""

    simulations: int
    seconds: float | None = None

    def spend(self, search_up_to: Callable[[int], object], stride: int) -> None:
        """Search in strides, between which Python can read the clock and notice Ctrl-C."""
        search_up_to(0)  # the root, and any compiling, are off the clock
        deadline = time.perf_counter() + (self.seconds or float("inf"))
        for done in range(0, self.simulations, stride):
            search_up_to(min(done + stride, self.simulations))
            if time.perf_counter() >= deadline:
                return
