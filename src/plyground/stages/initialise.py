"""Generation 0: a network with random weights."""

from plyground.games.registry import load_game
from plyground.learning.export import random_model
from plyground.stages.layout import Layout
from plyground.stages.params import Params
from plyground.system.console import say
from plyground.system.seeds import derive_seed


def run(params: Params, layout: Layout) -> None:
    model = random_model(load_game(params.game), params.network, derive_seed(params.seed, "initialise"))
    model.save(layout.model(0))
    say(f"g00: a random {params.network.kind} of {model.info.parameters:,} parameters")
