"""The first stage: refuse a run that cannot work, and write down the code, files, parent and engine that it uses."""

from plyground.games.registry import load_game
from plyground.models.devices import explain_device, resolve_device
from plyground.models.folder import Model, load_model
from plyground.players.kinds import files_of, make_player
from plyground.players.specs import PolicySpec, parse_spec
from plyground.players.uci import check_elo, identify
from plyground.stages.chess.dispatch import STAGES
from plyground.stages.chess.layout import ChessLayout
from plyground.stages.chess.params import ChessParams
from plyground.stages.prepare import check_files, check_network, listing_of, write_listings
from plyground.stages.store import locate_model
from plyground.system.errors import UserError


def parent_of(params: ChessParams) -> Model | None:
    game = load_game(params.game)
    return load_model(locate_model(game, params.parent, params), game) if params.parent else None


def check(params: ChessParams) -> None:
    game, parent = load_game(params.game), parent_of(params)
    network = parent.info.network if parent else params.network
    check_network(game, network)
    resolve_device(params.device)
    check_files(params.data.files)
    if not params.data.files and params.generate.games == 0:
        raise UserError("There is nothing to learn from. Name your games in 'data.files', or raise 'generate.games'.")
    if isinstance(parse_spec(params.elo.player), PolicySpec) and not network.has_policy:
        raise UserError("'elo.player' is policy, but the network has none. Use alphabeta.")
    for text in params.elo.via:
        make_player(game, text)


def run(params: ChessParams, layout: ChessLayout) -> None:
    check(params)
    explain_device(params.device)
    needs = {"generate": params.generate.games, "label": params.data.files and params.label.games}
    needs |= {"elo": params.elo.games}
    identity, parent = identify(params.engine()) if any(needs.values()) else None, parent_of(params)
    more = {stage: f"{identity.name}\n" for stage, needed in needs.items() if identity and needed}
    if identity and params.elo.games:
        for level in params.elo.levels:
            check_elo(identity, level)
    more |= {"games": listing_of(params.data.files), "train": f"{parent.digest} parent\n" if parent else ""}
    game = load_game(params.game)
    more["elo"] = more.get("elo", "") + listing_of([path for text in params.elo.via for path in files_of(game, text)])
    write_listings(layout, game, STAGES, "stages.chess", more, ("games", "generate", "label", "train"))
