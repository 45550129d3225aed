"""A game as PGN."""

import textwrap
from collections.abc import Sequence

from plyground.games.chess.board import PLY, WHITE
from plyground.games.chess.fen import START, as_fen
from plyground.games.chess.san import san
from plyground.games.game import Concession
from plyground.games.position import Position, start_position


def as_pgn(end: Position, names: Sequence[str], resigned: Concession) -> str:
    position, words = start_position(end.game, end.start), list[str]()
    fen, result = as_fen(position.state), _result(end, bool(resigned))
    tags = {"Event": "Plyground", "Site": "?", "Date": "????.??.??", "Round": "?", "White": names[0], "Black": names[1]}
    tags |= {"Result": result} | ({} if fen == START else {"SetUp": "1", "FEN": fen})
    if resigned == "time":
        tags["Termination"] = "time forfeit"
    for move in end.moves:
        if position.side == WHITE or not words:
            words.append(f"{position.state[PLY] // 2 + 1}{'.' if position.side == WHITE else '...'}")
        words.append(san(position, move))
        position = position.after(move)
    header = "".join(f'[{name} "{_escaped(text)}"]\n' for name, text in tags.items())
    return f"{header}\n{textwrap.fill(' '.join([*words, result]), 79, break_on_hyphens=False)}\n\n"


def _result(end: Position, resigned: bool) -> str:
    if not (end.finished or resigned):
        return "*"
    movers = -1 if resigned else end.result
    return {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[movers if end.side == WHITE else -movers]


def _escaped(text: str) -> str:
    return " ".join(text.split()).replace("\\", "\\\\").replace('"', '\\"')
