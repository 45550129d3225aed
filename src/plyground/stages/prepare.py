"""The first stage: refuse a run that cannot work, and write down which code each later stage uses."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from plyground.games.check import check_game
from plyground.games.game import Game, no_bit_set
from plyground.games.registry import BUILT_IN, load_game
from plyground.models.devices import explain_device, resolve_device
from plyground.models.folder import SHIPPED
from plyground.networks.settings import NetworkSettings
from plyground.players.kinds import files_of, make_player
from plyground.stages.dispatch import STAGES
from plyground.stages.dvc_project import always_prepare
from plyground.stages.fingerprints import sources_of
from plyground.stages.layout import Layout
from plyground.stages.opponents import openings_of
from plyground.stages.params import Params
from plyground.stages.upgrades import VERSION_FILE, kept_listings, version_record
from plyground.system.errors import UserError, suggest
from plyground.system.files import atomic, digest, digest_path, write_text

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
    openings_of(params, game)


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


def listing_of(names: Sequence[str | Path]) -> str:
    """A line for each file or folder, with the hash of its content."""
    return "".join(f"{digest_path(Path(name).expanduser())} {Path(name).name}\n" for name in names)


def run(params: Params, layout: Layout) -> None:
    check(params)
    explain_device(params.device)
    game = load_game(params.game)
    opponents = [path for opponent in params.evaluate.opponents for path in files_of(game, opponent)]
    openings = [Path(params.evaluate.openings)] if params.evaluate.openings else []
    more = dict.fromkeys(("baselines", "evaluate"), listing_of(opponents + openings))
    more |= dict.fromkeys(("choose", "crossover"), listing_of(openings))
    write_listings(layout, game, STAGES, "stages", more, ("initialise", "selfplay", "train"))
    if not all(path.is_relative_to(SHIPPED) for path in opponents + openings):
        always_prepare(layout.root)


def write_listings(
    layout: Layout,
    game: Game,
    stages: Sequence[str],
    package: str,
    more: Mapping[str, str],
    learning: Sequence[str] = (),
) -> None:
    """A file for each stage, with the hashes of its code, and `more` lines for whatever else it depends on.

    The `learning` stages make games and models, which an upgrade leaves as they are.
    """
    sources = {stage: sources_of(stage, game, package) for stage in stages if stage != "prepare"}
    listings = {
        stage: "".join(f"{hashed} {name}\n" for name, hashed in files.items()) + more.get(stage, "")
        for stage, files in sources.items()
    }
    users_game = [] if game.name in BUILT_IN else [f"{sources['track'][game.source.name]} {game.source.name}"]
    users_lines = {stage: users_game + more.get(stage, "").splitlines() for stage in learning}
    todays = {stage: listings[stage] for stage in learning}
    listings |= kept_listings(layout, todays, users_lines)
    experiment = digest(*(text for stage, text in listings.items() if stage not in PRESENTING_STAGES))
    listings["experiment"] = f"{experiment} every stage that decides a result\n"
    listings["track"] += listings["experiment"]
    with atomic(layout.code) as folder:
        write_text(folder / VERSION_FILE, version_record(todays))
        for stage, text in listings.items():
            write_text(folder / f"{stage}.txt", text)
