"""The answer to `uci`. It imports nothing heavy, since a GUI waits only a few seconds for it."""

from importlib.metadata import version
from typing import NamedTuple


class Spin(NamedTuple):
    default: int
    least: int
    most: int


SPINS = {"Hash": Spin(32, 1, 16_384), "Move Overhead": Spin(30, 0, 10_000), "Threads": Spin(1, 1, 1024)}
CHECKS = ("Ponder", "UCI_ShowWDL")
"""`Threads` and `SyzygyPath` change nothing. They are offered because lichess-bot's usual configuration sets them."""


def greeting() -> str:
    return "\n".join(
        [
            f"id name Plyground {version('plyground')}",
            "id author the Plyground project",
            *(f"option name {name} type spin default {a} min {b} max {c}" for name, (a, b, c) in SPINS.items()),
            *(f"option name {name} type check default false" for name in CHECKS),
            "option name SyzygyPath type string default <empty>",
            "uciok",
        ]
    )
