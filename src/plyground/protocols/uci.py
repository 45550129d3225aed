"""The Universal Chess Interface. Each `do_` method is a command, and gets the rest of its line."""

import re
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache

from plyground.games.chess.fen import START, as_fen
from plyground.games.chess.san import read_move
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.players.alphabeta import AlphaBetaPlayer
from plyground.players.book import BookPlayer
from plyground.players.engine import OutsidePlayer
from plyground.players.player import Player
from plyground.protocols.uci_options import CHECKS, SPINS, greeting
from plyground.protocols.uci_search import Thought
from plyground.system.errors import UserError, excerpt

PLIES_KEPT = 100
"""Of a longer game, at least this many plies are kept, which is all that a repetition can span."""


class UciEngine:
    def __init__(self, player: Player, write: Callable[[str], None]) -> None:
        if isinstance(player, OutsidePlayer):
            raise UserError("That player is an engine already: give it to the GUI itself.")
        self.player, self._write, self._writing = player, write, threading.Lock()
        self.position: Position | None = player.game.position()
        self.overhead, self.shows_wdl = SPINS["Move Overhead"].default / 1000, False
        self.thought: Thought | None = None
        player.warm_up()

    def write(self, line: str) -> None:
        with self._writing:
            self._write(line)

    def serve(self, lines: Iterable[str]) -> None:
        """As the protocol asks, unknown words before a command are passed over."""
        for line in lines:
            words = line.replace("\ufeff", "").split()
            at = next((at for at, word in enumerate(words) if word == "quit" or hasattr(self, f"do_{word}")), None)
            if at is None:
                if words and words[0] not in ("debug", "register"):
                    self.write(f"info string Unknown command {excerpt(words[0])}")
            elif words[at] == "quit":
                self.do_stop("")
                break
            else:
                try:
                    getattr(self, f"do_{words[at]}")(" ".join(words[at + 1 :]))
                except UserError as error:
                    self.write(f"info string {error}")
        self._finish()

    def do_uci(self, _: str) -> None:
        self.write(greeting())

    def do_isready(self, _: str) -> None:
        self.write("readyok")

    def do_ucinewgame(self, _: str) -> None:
        self._finish()
        self.player.timed(1).forget()

    def do_setoption(self, words: str) -> None:
        given, _, value = words.lower().removeprefix("name ").partition(" value ")
        name = next(
            (name for name in (*SPINS, *CHECKS, "SyzygyPath") if name.lower() == given.removesuffix(" value")), None
        )
        if name is None:
            raise UserError(f"There is no option {excerpt(given)}.")
        if name in SPINS and not (
            re.fullmatch(r"\d{1,9}", value) and SPINS[name].least <= int(value) <= SPINS[name].most
        ):
            raise UserError(f"{name} must be a whole number from {SPINS[name].least} to {SPINS[name].most}.")
        if name == "Move Overhead":
            self.overhead = int(value) / 1000
        elif name == "UCI_ShowWDL":
            self.shows_wdl = value == "true"
        elif name == "Hash":
            self._finish()
            self.player = _with_hash(self.player, int(value))
            self.player.warm_up()

    def do_position(self, words: str) -> None:
        """After a bad one there is no position, since a move for the one before would be worse than none."""
        self.position = None
        board, _, moves = f"{words} ".partition("moves ")
        if board.strip() != "startpos" and not board.startswith("fen "):
            raise UserError("'position' needs 'startpos', or 'fen' and a FEN.")
        self.position = _replayed(self.player.game, board[4:] if board.startswith("fen") else START, moves.split())

    def do_go(self, words: str) -> None:
        self._finish()
        if self.position is None:
            self.write("bestmove 0000")
            return
        self.thought = Thought(self.player, self.position, words, self.overhead, self.shows_wdl, self.write)
        self.thought.start()

    def do_stop(self, _: str) -> None:
        if self.thought:
            self.thought.stop()

    def do_ponderhit(self, _: str) -> None:
        if self.thought:
            self.thought.hit()

    def _finish(self) -> None:
        """Wait for the search in hand, or stop it if it would never end by itself."""
        if self.thought:
            if not self.thought.released.is_set():
                self.thought.stop()
            self.thought.join()


def _replayed(game: Game, fen: str, moves: list[str]) -> Position:
    """Draws are the GUI's to claim, so up to and including this position none is."""
    while len(moves) > 2 * PLIES_KEPT:
        fen, moves = _fen_after(game, fen, *moves[:PLIES_KEPT]), moves[PLIES_KEPT:]
    position = start_position(game, f"{as_fen(start_position(game, fen).state)} play_on={len(moves) + 1}")
    for move in moves:
        position = position.after(read_move(position, move))
    return position


@lru_cache(maxsize=64)
def _fen_after(game: Game, fen: str, *moves: str) -> str:
    """A GUI sends the whole game again for each move, and replaying a long one would cost time on the clock."""
    return as_fen(_replayed(game, fen, list(moves)).state)


def _with_hash(player: Player, megabytes: int) -> Player:
    if isinstance(player, BookPlayer):
        return replace(player, player=_with_hash(player.player, megabytes))
    if isinstance(player, AlphaBetaPlayer):
        return replace(player, spec=player.spec.model_copy(update={"hash": megabytes}))
    return player
