"""From a player's text to the player."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from plyground.errors import UserError
from plyground.games.contract import Game
from plyground.models.devices import resolve_device
from plyground.models.model import Model, default_name, find_model, load_model
from plyground.play.alphabeta_player import AlphaBetaPlayer
from plyground.play.book import load_book
from plyground.play.book_player import BookPlayer
from plyground.play.gtp_player import GtpPlayer
from plyground.play.players import MctsPlayer, Player, PolicyPlayer, RandomPlayer, RolloutPlayer
from plyground.play.specs import (
    AlphaBetaSpec,
    BookSpec,
    GtpSpec,
    MctsSpec,
    MinimaxSpec,
    ModelSpec,
    PlaySettings,
    PolicySpec,
    RolloutSpec,
    UciSpec,
    parse_spec,
)
from plyground.play.uci_player import UciPlayer
from plyground.settings import Settings

NETWORK_ALONE = PlaySettings(simulations=1, proofs=False)


def make_player(game: Game, text: str, locate: Callable[[Game, str], Path] = find_model) -> Player:
    """`locate` turns the text after `model=` into a folder."""
    spec, model = parse_spec(text), None
    if isinstance(spec, ModelSpec):
        usual = default_name(game, "alphabeta" if isinstance(spec, AlphaBetaSpec) else "mcts")
        model = load_model(locate(game, usual if spec.model.lower() == "default" else spec.model), game)
    return player_with(game, text, model)


def player_with(game: Game, text: str, model: Model | None) -> Player:
    """The player that the text names, but with this model."""
    spec = parse_spec(text)
    player = _with_model(game, spec, model) if isinstance(spec, ModelSpec) and model else _without_model(game, spec)
    return BookPlayer(game, player, load_book(game, spec.book)) if isinstance(spec, BookSpec) and spec.book else player


def _without_model(game: Game, spec: Settings) -> Player:
    match spec:
        case RolloutSpec():
            return RolloutPlayer(game, spec)
        case MinimaxSpec():
            return AlphaBetaPlayer(game, spec)
        case GtpSpec():
            return GtpPlayer(game, spec)
        case UciSpec():
            return UciPlayer(game, spec)
    return RandomPlayer(game)


def _with_model(game: Game, spec: ModelSpec, model: Model) -> Player:
    device = resolve_device(spec.device)
    if spec.precision == "int8" and model.int8 is None:
        raise UserError("This model has no int8 form. 'plyground train' gives residual networks one.")
    if isinstance(spec, AlphaBetaSpec):
        return AlphaBetaPlayer(game, spec, model, device)
    if isinstance(spec, MctsSpec):
        return MctsPlayer(game, spec, model, device)
    if not model.info.network.has_policy:
        raise UserError("This model has no policy, so it cannot play alone. Use alphabeta or mcts.")
    return PolicyPlayer(game, cast(PolicySpec, spec), model, device)


def network_player(game: Game, model: Model, settings: PlaySettings) -> Player:
    """A loaded model as a player. Without proofs, one simulation plays the network's own move."""
    if settings.simulations == 1 and not settings.proofs:
        return PolicyPlayer(game, PolicySpec(), model, "cpu")
    return MctsPlayer(game, settings.spec(), model, "cpu")
