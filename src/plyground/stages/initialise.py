"""Generation 0: a network with random weights."""

from plyground.console import say
from plyground.games.registry import load_game
from plyground.play.seeds import derive_seed
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.training.export import random_model


def run(params: Params, layout: Layout) -> None:
    model = random_model(load_game(params.game), params.network, derive_seed(params.seed, "initialise"))
    model.save(layout.model(0))
    say(f"g00: a random {params.network.kind} of {model.info.parameters:,} parameters")
