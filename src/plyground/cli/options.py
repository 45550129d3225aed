"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

GameName = Annotated[
    str, Argument(metavar="GAME", help="connect4, othello6, othello8, go9, chess, or your own game's name or file.")
]
PlayerSpec = Annotated[str, Option("--player", help="Such as mcts:model=default,sims=100 or rollout:sims=1000.")]
AsJson = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same games.")]
WorkerCount = Annotated[int, Option("--workers", min=0, max=1024, help="Processes; 0 is one a core.")]
Komi = Annotated[float | None, Option(help="For Go: 6.5 by default, or 0.5 with a handicap.")]
Handicap = Annotated[int | None, Option(help="For Go: 2 to 9 black stones on the star points; White moves first.")]
Engine = Annotated[str, Option(metavar="COMMAND", help="A UCI engine, looked for on the PATH and in /usr/games.")]
PRESETS = "default, quick, textbook, long, gpu, or a game's name. The other pipelines' params.yaml list their own."
PresetName = Annotated[str | None, Option("--preset", help=PRESETS)]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a parameter, such as selfplay.games=500.")
]
Openings = Annotated[
    Path | None, Option(metavar="FILE", help="Start from these openings: move lists, EPD, PGN or SGF.")
]
