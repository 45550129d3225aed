"""The `plyground` command."""

import atexit
import errno
import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from plyground.cli import engines, exchange, learning, pipeline, rating, studies, terminal_game, web
from plyground.system.console import say
from plyground.system.errors import UserError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    pipeline.init,
    pipeline.run,
    pipeline.preset,
    pipeline.apply,
    pipeline.ready,
    pipeline.ui,
    studies.sweep,
    studies.compare,
    terminal_game.play,
    web.serve,
    web.export_site,
    engines.match,
    engines.analyse,
    engines.bench,
    engines.perft,
    engines.check,
    exchange.import_,
    learning.generate,
    learning.label,
    learning.train,
    learning.book,
    rating.elo,
    rating.puzzles,
    exchange.gtp,
    exchange.uci,
    pipeline.stage,
):
    app.command(command.__name__.rstrip("_").replace("_", "-"))(command)


@app.callback(invoke_without_command=True)
def plyground(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train, measure and play neural game engines."""
    if show_version:
        print(f"plyground {version('plyground')}")
        raise typer.Exit


def main() -> None:
    gc.set_threshold(100_000)  # with torch loaded, the collector would take a second or two of every stage
    atexit.register(gc.freeze)
    try:
        app(prog_name="plyground")
    except UserError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        cure = " Free some space and run again; finished stages are kept." if error.errno == errno.ENOSPC else ""
        say(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.{cure}")
        sys.exit(2)
