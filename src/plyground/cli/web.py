"""Commands that put games in a browser."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import plyground
from plyground.system.console import say
from plyground.system.errors import UserError

if TYPE_CHECKING:
    from plyground.server.runs import Run

Runs = Annotated[list[str] | None, Option("--run", help="A project's folder, or an MLflow run's name or id.")]
Models = Annotated[list[str] | None, Option("--model", help="A model's folder or MLflow URI.")]


def serve(
    port: Annotated[int, Option(min=0, max=65535, envvar="PORT", help="0 is any free one.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in. There is no login.")] = "127.0.0.1",
    runs: Runs = None,
    models: Models = None,
    compile_only: Annotated[bool, Option("--compile-only", help="Compile every engine for later, and exit.")] = False,
) -> None:
    """Play in the browser, against the shipped models and those trained in this folder."""
    from plyground.games.registry import BUILT_IN
    from plyground.server.answers import compile_all
    from plyground.server.app import new_server
    from plyground.server.catalogue import Catalogue
    from plyground.server.runs import project_runs, shipped_runs
    from plyground.server.site import front_end

    page, offered = front_end(), [*_named(runs, models), *project_runs(Path()), *shipped_runs()]
    games = {game.name: game for game in (*map(plyground.game, BUILT_IN), *(run.game for run in offered))}
    catalogue = Catalogue(list(games.values()), offered)
    if compile_only:
        compile_all(catalogue)
        return
    server = new_server(catalogue, page, host, port)
    address = f"[{host}]" if ":" in host else host
    say(f"Serving at http://{address}:{getattr(server, 'effective_port', port)} (Ctrl-C stops it)")
    with suppress(KeyboardInterrupt):
        server.run()


def export_site(
    folder: Annotated[Path, Argument(metavar="DIR")],
    games: Annotated[list[str] | None, Option("--game", help="Only this game; it may be repeated.")] = None,
    runs: Runs = None,
    models: Models = None,
    title: Annotated[str, Option(help="At the top of the page.")] = "Plyground",
) -> None:
    """Write a site for any static host, whose engine runs in the visitor's browser.

    It has the shipped models, or else those of --run and --model. '--run .' is the run in this folder.
    """
    from plyground.server import site
    from plyground.server.catalogue import Catalogue
    from plyground.server.runs import shipped_runs

    site.front_end()
    own, wanted = _named(runs, models), [plyground.game(name).name for name in games or ()]
    names = list(dict.fromkeys(wanted or [run.game.name for run in own] or site.BROWSER_GAMES))
    if unfit := [name for name in names if name not in site.BROWSER_GAMES]:
        problem = f"{unfit[0]} needs 'plyground serve'. A static site plays {', '.join(site.BROWSER_GAMES)}."
        if wanted or unfit == names:
            raise UserError(problem)
        say(f"Warning: {problem}")
    if own and (lacking := [name for name in names if all(run.game.name != name for run in own)]):
        raise UserError(f"--run and --model have no model for {lacking[0]}.")
    kept = [name for name in names if name not in unfit]
    offered = [run for run in own or shipped_runs() if run.game.name in kept]
    site.export_site(Catalogue([*map(plyground.game, kept)], offered, title), folder)
    say(f"Wrote {folder}. To try it: python -m http.server --bind 127.0.0.1 --directory {folder}")


def _named(runs: list[str] | None, models: list[str] | None) -> list["Run"]:
    from plyground.server.runs import named_models, named_runs

    return [
        run
        for find, texts in ((named_runs, runs), (named_models, models))
        for text in texts or ()
        for run in find(text)
    ]
