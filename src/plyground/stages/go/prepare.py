"""The first stage: refuse a run that cannot work, and write down the code, the files and the GNU Go that it uses."""

from pathlib import Path

from plyground.errors import UserError
from plyground.files import digest_path
from plyground.games.registry import load_game
from plyground.models.devices import resolve_device
from plyground.play.gtp_player import engine_version
from plyground.play.specs import GtpSpec
from plyground.stages.go.dispatch import STAGES
from plyground.stages.go.layout import GoLayout
from plyground.stages.go.params import GoParams
from plyground.stages.prepare import check_network, write_listings


def check(params: GoParams) -> None:
    check_network(load_game(params.game), params.network)
    resolve_device(params.device, params.train.devices)
    if missing := [name for name in params.data.files if not Path(name).expanduser().exists()]:
        raise UserError(f"'data.files' names {missing[0]}, but there is no such file or folder.")


def run(params: GoParams, layout: GoLayout) -> None:
    check(params)
    game = load_game(params.game)
    version = engine_version(game, GtpSpec(level=1, **params.gnugo.model_dump())) + "\n"
    files = "".join(f"{digest_path(Path(name).expanduser())} {Path(name).name}\n" for name in params.data.files)
    write_listings(layout, game, list(STAGES), "stages.go", {"games": files or version, "ladder": version})
