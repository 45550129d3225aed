"""The first stage: refuse a run that cannot work, and write down which code each later stage uses."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from plyground.errors import UserError, suggest
from plyground.files import atomic, digest, digest_path, write_text
from plyground.games.conformance import check_game
from plyground.games.contract import Game, no_bit_set
from plyground.games.registry import BUILT_IN, load_game
from plyground.models.devices import resolve_device
from plyground.networks.settings import NetworkSettings
from plyground.play.factory import make_player
from plyground.stages.dispatch import STAGES
from plyground.stages.fingerprints import sources_of
from plyground.stages.layout import Layout
from plyground.stages.params import Params

PRESENTING_STAGES = ("track", "report", "finish")
"""They show results and decide none, so a change to their code continues the same MLflow run."""


def check(params: Params) -> None:
    """What the parameters' types and ranges cannot tell."""
    game = load_game(params.game)
    check_network(game, params.network)
    resolve_device(params.device, params.train.devices)
    for opponent in params.evaluate.opponents:
        make_player(game, opponent)
    if game.name not in BUILT_IN:
        check_game(game)


def check_network(game: Game, network: NetworkSettings) -> None:
    _, height, width = game.encoding(network.encoding or game.default_encoding).shape
    cells, moves = game.symmetries_for(network.encoding or game.default_encoding)
    if network.kind == "nnue":
        fitting = [name for name, encoding in game.encodings.items() if encoding.bit_set is not no_bit_set]
        if network.encoding not in fitting:
            raise UserError(f"An nnue needs a 'network.encoding' that comes as bits. {suggest('', fitting)}")
    elif network.heads == "routes" and game.move_routes is None:
        raise UserError(f"'network.heads' is 'routes', but the moves of {game.name} do not go from cell to cell.")
    elif network.heads == "cells" and not np.array_equal(moves[:, : height * width], cells):
        raise UserError(f"'network.heads' is 'cells', but the moves of {game.name} are not its cells. Use 'dense'.")


def check_files(names: Sequence[str]) -> None:
    if missing := [name for name in names if not Path(name).expanduser().exists()]:
        raise UserError(f"'data.files' names {missing[0]}, but there is no such file or folder.")


def listing_of(names: Sequence[str]) -> str:
    return "".join(f"{digest_path(Path(name).expanduser())} {Path(name).name}\n" for name in names)


def run(params: Params, layout: Layout) -> None:
    check(params)
    write_listings(layout, load_game(params.game), STAGES, "stages", {})


def write_listings(layout: Layout, game: Game, stages: Sequence[str], package: str, more: Mapping[str, str]) -> None:
    """A file for each stage, with the hashes of its code, and `more` lines for whatever else it depends on."""
    listings = {
        stage: "".join(f"{hashed} {name}\n" for name, hashed in sources_of(stage, game, package).items())
        + more.get(stage, "")
        for stage in stages
        if stage != "prepare"
    }
    experiment = digest(*(text for stage, text in listings.items() if stage not in PRESENTING_STAGES))
    listings["experiment"] = f"{experiment} every stage that decides a result\n"
    listings["track"] += listings["experiment"]
    with atomic(layout.code) as folder:
        for stage, text in listings.items():
            write_text(folder / f"{stage}.txt", text)
