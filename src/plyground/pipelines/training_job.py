"""The settings of `plyground train`. They come from a preset of the chess pipeline or of the main one."""

from pydantic import Field
from ruamel.yaml.comments import CommentedMap

from plyground.games.game import Game
from plyground.learning.settings import OptimiserSettings, SupervisedSettings
from plyground.models.devices import Device
from plyground.models.folder import Model
from plyground.networks.kinds import NetworkSettings
from plyground.pipelines.params import check_training
from plyground.pipelines.params_file import (
    Changes,
    apply_overrides,
    origin_of,
    preset_document,
    preset_for,
    presets,
)
from plyground.system.errors import UserError
from plyground.system.settings import Settings

CHESS = "chess"
STYLE = "style"
"""The chess preset that tunes a model gently on a person's moves. With a model to tune, it suits any game."""
MAX_SAMPLES = 4_000_000
HELD_OUT_GAMES = 10
"""A small set of records holds out a larger share of its games, to have about this many."""
MAX_HELD_OUT_SHARE = 0.3


class TrainingJob(Settings):
    seed: int = Field(ge=0)
    network: NetworkSettings
    train: SupervisedSettings
    device: Device


def parent_in(preset: str | None, game: Game | None = None) -> str | None:
    """The shipped model that a preset fine-tunes, if it has one. Only those of chess do."""
    if game and game.name != CHESS:
        return None
    parent = preset_document(preset or "default", pipeline=CHESS)["parent"]
    return str(parent) if parent else None


def training_job(
    game: Game, parent: Model | None, preset: str | None, overrides: Changes, games: int | None = None
) -> TrainingJob:
    """The settings for training on so many `games`, from a preset and the user's changes. A parent is tuned gently."""
    if game.name == CHESS or _is_chess_preset(preset):
        is_gentle = parent and not parent.info.network.is_incremental
        whole = preset_document(preset or (STYLE if is_gentle else "default"), pipeline=CHESS)
    else:
        whole = _from_main_pipeline(game, preset, is_tuning=parent is not None, games=games)
    document = CommentedMap({key: whole[key] for key in TrainingJob.model_fields})
    changes = CommentedMap()
    apply_overrides(changes, overrides)
    if parent and not parent.info.network.is_own and "network" in changes:
        raise UserError(f"A model that is fine-tuned keeps its network, so {origin_of(overrides)} cannot change it.")
    apply_overrides(document, overrides)
    job = TrainingJob.parse(document, origin_of(overrides))
    check_training(game, job.network, job.train, parent=parent)
    return job


def _is_chess_preset(preset: str | None) -> bool:
    """Whether this is a preset for chess. Another game may use it with a model or a network that fits."""
    return preset is not None and preset.lower() in presets(CHESS).keys() - {"default", "quick"}


def _from_main_pipeline(game: Game, preset: str | None, is_tuning: bool, games: int | None) -> CommentedMap:
    """The preset, by default the game's own, with its `train` section turned into one for supervised learning."""
    document = preset_document(preset if preset and preset.lower() != "default" else preset_for(game))
    train = document["train"]
    enough = min(MAX_HELD_OUT_SHARE, HELD_OUT_GAMES / games) if games else 0
    document["train"] = {key: train[key] for key in OptimiserSettings.model_fields if key in train} | {
        "samples": MAX_SAMPLES,
        "learning_rate": train["final_learning_rate" if is_tuning else "learning_rate"],
        "engine_value_share": train["search_value_share"],
        "validation_share": max(train["validation_share"], enough),
    }
    return document
