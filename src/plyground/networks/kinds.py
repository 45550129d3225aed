"""The table of network kinds, and the settings that describe a network.

Nothing here imports torch, so that a model's description can be read and checked while playing. That is why a kind's
checks stand beside its row, and its layers in a file of their own.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from plyground.games.game import Game, no_bit_set
from plyground.system.errors import UserError, suggest
from plyground.system.settings import Settings


class NetworkSettings(Settings):
    """A network's architecture. Every model folder stores it."""

    kind: str = "resnet"
    """resnet, transformer, or nnue (a small value network for alpha-beta in chess)"""
    blocks: int = Field(4, ge=1, le=64)
    """Residual or attention blocks in the trunk; an nnue has none"""
    channels: int = Field(32, ge=4, le=1024)
    """The trunk's channels, or the width of an nnue"""
    attention_heads: int = Field(2, ge=1, le=32)
    """For a transformer only; it must divide channels"""
    heads: Literal["dense", "cells", "routes"] = "dense"
    """dense fits any game; cells is smaller, where moves are cells; routes is for chess"""
    value: Literal["tanh", "wdl"] = "tanh"
    """The value head: tanh (one number) or wdl (win, draw and loss)"""
    policy: bool = True
    """false learns the value alone; an nnue never has a policy"""
    encoding: str | None = None
    """Which of the game's sets of input planes to use; null is its first"""

    @field_validator("kind")
    @classmethod
    def _kind_is_known(cls, kind: str) -> str:
        if kind not in KINDS:
            *others, last = map(repr, KINDS)
            raise ValueError(f"it should be {', '.join(others)} or {last}")
        return kind

    @model_validator(mode="after")
    def _settings_fit_the_kind(self) -> Self:
        KINDS[self.kind].check_settings(self)
        return self

    @property
    def description(self) -> str:
        """The kind in words, such as "a residual network"."""
        return KINDS[self.kind].description

    @property
    def has_policy(self) -> bool:
        return self.policy and KINDS[self.kind].has_policy

    @property
    def is_incremental(self) -> bool:
        """Whether alpha-beta updates the network move by move. If so, it learns from quiet positions only."""
        return KINDS[self.kind].is_incremental

    @property
    def is_quantisable(self) -> bool:
        """Whether the network can be converted to 8-bit integers."""
        return KINDS[self.kind].is_quantisable


def check_network(game: Game, network: NetworkSettings) -> None:
    """Raise a UserError if such a network cannot play this game."""
    game.encoding(network.encoding or game.default_encoding)
    KINDS[network.kind].check_game(game, network)


def _check_heads_fit_game(game: Game, network: NetworkSettings) -> None:
    encoding = network.encoding or game.default_encoding
    _, height, width = game.encoding(encoding).shape
    cells, moves = game.symmetries_for(encoding)
    if network.heads == "routes" and game.move_routes is None:
        raise UserError(f"'network.heads' is 'routes', but the moves of {game.name} do not go from cell to cell.")
    if network.heads == "cells" and not np.array_equal(moves[:, : height * width], cells):
        raise UserError(f"'network.heads' is 'cells', but the moves of {game.name} are not its cells. Use 'dense'.")


def _check_transformer_settings(network: NetworkSettings) -> None:
    if network.channels % network.attention_heads:
        raise ValueError("channels must be a multiple of attention_heads")


def _check_nnue_settings(network: NetworkSettings) -> None:
    if network.value != "tanh":
        raise ValueError("an nnue's value must be tanh")


def _check_nnue_fits_game(game: Game, network: NetworkSettings) -> None:
    fitting = [name for name, encoding in game.encodings.items() if encoding.bit_set is not no_bit_set]
    if network.encoding not in fitting:
        raise UserError(f"An nnue needs a 'network.encoding' that comes as bits. {suggest('', fitting)}")


class NetworkKind(NamedTuple):
    """A row of `KINDS`. The properties of `NetworkSettings` explain the flags."""

    build: str
    """The "module:name" of a function from (settings, input shape, actions, routes) to a trunk and its `Heads`."""
    description: str
    has_policy: bool = True
    is_incremental: bool = False
    is_quantisable: bool = False
    check_settings: Callable[[NetworkSettings], None] = lambda network: None
    """Raises a ValueError if the settings contradict each other."""
    check_game: Callable[[Game, NetworkSettings], None] = _check_heads_fit_game
    """Raises a UserError if the network cannot play the game."""


KINDS = {
    "resnet": NetworkKind("plyground.networks.resnet:build", "a residual network", is_quantisable=True),
    "transformer": NetworkKind(
        "plyground.networks.transformer:build", "a transformer", check_settings=_check_transformer_settings
    ),
    "nnue": NetworkKind(
        "plyground.networks.nnue:build",
        "an NNUE",
        has_policy=False,
        is_incremental=True,
        check_settings=_check_nnue_settings,
        check_game=_check_nnue_fits_game,
    ),
}
