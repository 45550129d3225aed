"""The answer to `uci`: the engine's name and options. It imports nothing heavy, since a GUI waits only seconds."""

from importlib.metadata import version
from typing import NamedTuple


class Spin(NamedTuple):
    """An option that takes a whole number."""

    default: int
    least: int
    most: int


SPINS = {"Hash": Spin(32, 1, 16_384), "Move Overhead": Spin(30, 0, 10_000), "Threads": Spin(1, 1, 1024)}
OPTIONS = {
    **{name: f"spin default {spin.default} min {spin.least} max {spin.most}" for name, spin in SPINS.items()},
    "Ponder": "check default false",
    "UCI_ShowWDL": "check default false",
    "SyzygyPath": "string default <empty>",
}
"""Each option's type. `Threads` and `SyzygyPath` change nothing, but lichess-bot's usual configuration sets them."""


def greeting() -> str:
    options = [f"option name {name} type {kind}" for name, kind in OPTIONS.items()]
    identity = [f"id name Plyground {version('plyground')}", "id author the Plyground project"]
    return "\n".join([*identity, *options, "uciok"])
