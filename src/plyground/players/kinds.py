"""From a player's text to the player."""

import os
from collections.abc import Callable
from pathlib import Path

from plyground.formats.books import load_book
from plyground.games.game import Game
from plyground.models.devices import Device, resolve_device
from plyground.models.folder import SHIPPED, Model, default_name, find_model, load_model
from plyground.players.alphabeta import AlphaBetaPlayer
from plyground.players.book import BookPlayer
from plyground.players.gtp import GtpPlayer
from plyground.players.player import MctsPlayer, Player, PolicyPlayer, RandomPlayer, RolloutPlayer
from plyground.players.programs import find_program
from plyground.players.specs import (
    AlphaBetaSpec,
    BookSpec,
    EngineSpec,
    GtpSpec,
    MctsSpec,
    MinimaxSpec,
    ModelSpec,
    PlaySettings,
    PolicySpec,
    RandomSpec,
    RolloutSpec,
    UciSpec,
    parse_spec,
)
from plyground.players.uci import UciPlayer
from plyground.system.errors import UserError, excerpt
from plyground.system.settings import Settings

NETWORK_ALONE = PlaySettings(simulations=1, proofs=False)


def make_player(
    game: Game, text: str, locate: Callable[[Game, str], Path] = find_model, device: Device = "cpu"
) -> Player:
    """The player that the text names.

    `locate` turns the text after `model=` into a folder. A network runs on `device`, unless the text names another.
    """
    spec, model = parse_spec(text), None
    if isinstance(spec, ModelSpec):
        model = load_model(model_folder(game, spec, locate), game)
    return player_with(game, text, model, device)


def model_folder(game: Game, spec: ModelSpec, locate: Callable[[Game, str], Path] = find_model) -> Path:
    usual = default_name(game, "alphabeta" if isinstance(spec, AlphaBetaSpec) else "mcts")
    return locate(game, usual if spec.model.lower() == "default" else spec.model)


def files_of(game: Game, text: str, locate: Callable[[Game, str], Path] = find_model) -> list[Path]:
    """The files and folders that decide how a player plays: its model, its book, or an engine and its files."""
    spec = parse_spec(text)
    files = []
    if isinstance(spec, ModelSpec):
        files.append(model_folder(game, spec, locate))
    if isinstance(spec, BookSpec) and spec.book:
        files.append(SHIPPED / game.name / "book.json" if spec.book.lower() == "default" else Path(spec.book))
    if isinstance(spec, EngineSpec):
        words = [*find_program(spec.command), *(value for _, value in spec.option)]
        files += [Path(word) for word in words if os.path.isfile(word)]  # noqa: PTH113  # Path raises on a long word
    return files


def player_with(game: Game, text: str, model: Model | None, device: Device = "cpu") -> Player:
    """The player that the text names, but with this model."""
    spec = parse_spec(text)
    if not isinstance(spec, ModelSpec):
        player = _without_model(game, spec)
    elif model is None:
        raise UserError(f"The player {excerpt(text)} needs a model.")
    else:
        player = _with_model(game, spec, model, spec.device if "device" in spec.model_fields_set else device)
    return BookPlayer(game, player, load_book(game, spec.book)) if isinstance(spec, BookSpec) and spec.book else player


def _without_model(game: Game, spec: Settings) -> Player:
    match spec:
        case RandomSpec():
            return RandomPlayer(game)
        case RolloutSpec():
            return RolloutPlayer(game, spec)
        case MinimaxSpec():
            return AlphaBetaPlayer(game, spec)
        case GtpSpec():
            return GtpPlayer(game, spec)
        case UciSpec():
            return UciPlayer(game, spec)
    raise _unknown_kind(spec)


def _with_model(game: Game, spec: ModelSpec, model: Model, device: Device) -> Player:
    device = resolve_device(device)
    if spec.precision == "int8" and model.int8 is None:
        raise UserError("This model has no int8 form. 'plyground train' gives residual networks one.")
    match spec:
        case AlphaBetaSpec():
            return AlphaBetaPlayer(game, spec, model, device)
        case MctsSpec():
            return MctsPlayer(game, spec, model, device)
        case PolicySpec() if model.info.network.has_policy:
            return PolicyPlayer(game, spec, model, device)
        case PolicySpec():
            raise UserError("This model has no policy, so it cannot play alone. Use alphabeta or mcts.")
    raise _unknown_kind(spec)


def _unknown_kind(spec: Settings) -> UserError:
    return UserError(f"No kind of player is made from a {type(spec).__name__}. Subclass Player, and pass an instance.")


def network_player(game: Game, model: Model, settings: PlaySettings, device: Device = "cpu") -> Player:
    """A loaded model as a player. Without proofs, one simulation plays the network's own move."""
    if settings.simulations == 1 and not settings.proofs:
        return PolicyPlayer(game, PolicySpec(), model, resolve_device(device))
    return MctsPlayer(game, settings.spec(), model, resolve_device(device))
