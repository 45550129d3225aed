"""What the web page needs to know of a game whose rules it does not have itself."""

import io
from typing import Any

from plyground.formats.filters import ChessFilters, RejectedError
from plyground.formats.pgn import read_game
from plyground.formats.pgn_text import RESULTS, read_main_line, split_games
from plyground.games.chess.board import CLOCK
from plyground.games.chess.fen import as_fen
from plyground.games.chess.rules import FIFTY_MOVES
from plyground.games.chess.san import is_check, san
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.system.errors import UserError

KEPT_TAGS = ("Event", "Site", "Date", "Round", "White", "Black", "WhiteElo", "BlackElo", "ECO", "TimeControl")
RESULT_TAGS = {1.0: "1-0", 0.0: "1/2-1/2", -1.0: "0-1", None: "*"}


class Page:
    def label(self, position: Position, move: int) -> str:
        return position.move_name(move)

    def details(self, position: Position) -> dict[str, Any]:
        return {"drawing": position.game.draw(position.state)}

    def read(self, game: Game, text: str) -> tuple[Position, dict[str, str]]:
        """A pasted position or game, and its tags."""
        return game.position(text), {}


class ChessPage(Page):
    def label(self, position: Position, move: int) -> str:
        return san(position, move)

    def details(self, position: Position) -> dict[str, Any]:
        ending = {"ending": _ending(position)} if position.finished else {}
        return {"fen": as_fen(position.state), "check": is_check(position), **ending}

    def read(self, game: Game, text: str) -> tuple[Position, dict[str, str]]:
        """Of several games, the first."""
        lines = enumerate((line.strip("\ufeff \n") for line in io.StringIO(text, newline=None)), start=1)
        pgn = next(split_games(lines, "The PGN"), None)
        if pgn is None:
            if "/" not in text:
                raise UserError("This is neither a FEN nor a game in PGN.")
            return start_position(game, as_fen(start_position(game, text.strip().strip('"')).state)), {}
        try:
            line = read_main_line(pgn)
            tags = {name: line.tags[name.lower()] for name in KEPT_TAGS if name.lower() in line.tags}
            if not line.moves:
                return start_position(game, line.tags.get("fen") or "start"), tags
            tags["Result"] = RESULT_TAGS[RESULTS[line.result or "*"]]
            ended = pgn if line.result else pgn._replace(text=f"{pgn.text}\n*")  # a game may be pasted half played
            record = read_game(game, ended, ChessFilters())
        except RejectedError as error:
            raise UserError(f"The PGN, line {error.line or pgn.first_line}: {error}, {error.detail}.") from None
        position = start_position(game, record.start)
        for move in record.moves:
            position = position.after(move)
        return position, tags


def page_for(game: Game) -> Page:
    return ChessPage() if game.name == "chess" else Page()


def _ending(end: Position) -> str:
    if end.result:
        return "by checkmate"
    if list(end.line.keys[::-2]).count(end.line.keys[-1]) >= 3:
        return "by repetition"
    if end.state[CLOCK] >= FIFTY_MOVES:
        return "by the fifty-move rule"
    if len(end.moves) >= end.game.max_plies:
        return f"after {end.game.max_plies:,} plies"
    could_move = not start_position(end.game, f"{as_fen(end.state)} play_on=1").finished
    return "by insufficient material" if could_move else "by stalemate"
