"""A generation's model: its parent, trained on the replay window."""

from plyground.games.registry import load_game
from plyground.learning.data import ReplayWindow
from plyground.learning.fit import fit
from plyground.learning.schedule import peak_learning_rate
from plyground.learning.trainer import limit_threads
from plyground.models.devices import resolve_device
from plyground.models.folder import load_model
from plyground.stages.layout import Layout
from plyground.stages.params import Params, generation_name
from plyground.stages.polish import training_at
from plyground.system.console import say
from plyground.system.files import write_json
from plyground.system.seeds import derive_seed


def run(params: Params, layout: Layout, generation: int) -> None:
    game, name = load_game(params.game), generation_name(generation)
    limit_threads(params.workers, params.train.devices)
    parent = load_model(layout.model(generation - 1), game)
    settings = training_at(generation, params.train, params.polish)
    window = range(generation - settings.window_at(generation) + 1, generation + 1)
    seed = derive_seed(params.seed, "train", generation)
    data = ReplayWindow(game, parent.info.encoding, [layout.records(number) for number in window], settings, seed)
    learning_rate = peak_learning_rate(settings, generation)
    model, figures = fit(game, parent, data, learning_rate, resolve_device(params.device), label=f"{name} training")
    model.save(layout.model(generation))
    write_json(layout.figures(generation, "train.json"), figures)
    say(
        f"{name} training: {figures['samples']:,} samples; on held-out games the policy loss is "
        f"{figures['validation_policy_loss']:.3f} and the value loss {figures['validation_value_loss']:.3f}"
    )
