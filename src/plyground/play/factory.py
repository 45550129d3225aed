"""From a player's text to the player."""

from collections.abc import Callable
from pathlib import Path

from plyground.games.contract import Game
from plyground.models.devices import resolve_device
from plyground.models.model import Model, find_model, load_model
from plyground.play.gtp_player import GtpPlayer
from plyground.play.players import (
    MctsPlayer,
    MinimaxPlayer,
    Player,
    PolicyPlayer,
    RandomPlayer,
    RolloutPlayer,
)
from plyground.play.specs import GtpSpec, MctsSpec, MinimaxSpec, PlaySettings, PolicySpec, RolloutSpec, parse_spec

NETWORK_ALONE = PlaySettings(simulations=1, proofs=False)


def make_player(game: Game, text: str, locate: Callable[[Game, str], Path] = find_model) -> Player:
    """`locate` turns the text after `model=` into a folder."""
    match spec := parse_spec(text):
        case RolloutSpec():
            return RolloutPlayer(game, spec)
        case MinimaxSpec():
            return MinimaxPlayer(game, spec)
        case PolicySpec():
            return PolicyPlayer(game, spec, load_model(locate(game, spec.model), game), resolve_device(spec.device))
        case MctsSpec():
            return MctsPlayer(game, spec, load_model(locate(game, spec.model), game), resolve_device(spec.device))
        case GtpSpec():
            return GtpPlayer(game, spec)
    return RandomPlayer(game)


def network_player(game: Game, model: Model, settings: PlaySettings) -> Player:
    """A loaded model as a player. Without proofs, one simulation plays the network's own move."""
    if settings.simulations == 1 and not settings.proofs:
        return PolicyPlayer(game, PolicySpec(), model, "cpu")
    return MctsPlayer(game, settings.spec(), model, "cpu")
