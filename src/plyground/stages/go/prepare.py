"""The first stage: refuse a run that cannot work, and write down the code, the files and the GNU Go that it uses."""

from plyground.games.registry import load_game
from plyground.models.devices import explain_device, resolve_device
from plyground.players.gtp import engine_version
from plyground.players.specs import GtpSpec
from plyground.stages.go.dispatch import STAGES
from plyground.stages.go.layout import GoLayout
from plyground.stages.go.params import GoParams
from plyground.stages.prepare import check_files, check_network, listing_of, write_listings


def check(params: GoParams) -> None:
    check_network(load_game(params.game), params.network)
    resolve_device(params.device, params.train.devices)
    check_files(params.data.files)


def run(params: GoParams, layout: GoLayout) -> None:
    check(params)
    explain_device(params.device)
    game = load_game(params.game)
    version = engine_version(game, GtpSpec(level=1, **params.gnugo.model_dump())) + "\n"
    files = listing_of(params.data.files)
    more = {"games": files or version, "ladder": version}
    write_listings(layout, game, list(STAGES), "stages.go", more, ("games", "clone", "reinforce", "distil"))
