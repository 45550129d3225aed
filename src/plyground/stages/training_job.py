"""The settings of `plyground train`, which runs the chess pipeline's training on any game's records."""

from collections.abc import Sequence

from pydantic import Field
from ruamel.yaml.comments import CommentedMap

from plyground.games.game import Game
from plyground.learning.settings import SupervisedSettings
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.networks.settings import NetworkSettings
from plyground.stages.params_file import apply_overrides, preset_document, presets
from plyground.stages.prepare import check_network
from plyground.system.errors import UserError
from plyground.system.settings import Settings


class TrainingJob(Settings):
    seed: int = Field(ge=0)
    network: NetworkSettings
    train: SupervisedSettings
    device: Device


def parent_in(preset: str | None) -> str | None:
    parent = preset_document(preset or "default", pipeline="chess")["parent"]
    return str(parent) if parent else None


def training_job(game: Game, parent: Model | None, preset: str | None, overrides: Sequence[str]) -> TrainingJob:
    """Without a preset, a parent other than an NNUE is tuned gently, and other games get their usual network."""
    if parent and any(override.strip().startswith("network") for override in overrides):
        raise UserError("A model that is fine-tuned keeps its network, so --set cannot change 'network'.")
    is_tuned = parent is not None and parent.info.network.kind != "nnue"
    usual = "style" if is_tuned else "default" if game.name == "chess" else "resnet"
    whole = preset_document(preset or usual, pipeline="chess")
    document = CommentedMap({key: whole[key] for key in TrainingJob.model_fields})
    if game.name != "chess" and preset is None:
        document["network"] = preset_document(game.name if game.name in presets() else "default")["network"]
        document["train"]["value_loss_weight"] = SupervisedSettings().value_loss_weight
    apply_overrides(document, overrides)
    job = TrainingJob.parse(document, "--set")
    check_network(game, parent.info.network if parent else job.network)
    return job
