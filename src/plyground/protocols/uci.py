"""The Universal Chess Interface: an engine that reads commands, and a thread that searches meanwhile."""

import re
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from math import inf

import numpy as np

from plyground.games.chess.board import UCI_NAMES
from plyground.games.chess.fen import START, as_fen
from plyground.games.chess.notation import read_move
from plyground.games.compiling import Ints
from plyground.games.game import Game
from plyground.games.position import Position, start_position
from plyground.games.tactics import value_to_centipawns
from plyground.players.alphabeta import AlphaBetaPlayer
from plyground.players.book import BookPlayer
from plyground.players.engine import EnginePlayer
from plyground.players.player import MAX_SECONDS, Player
from plyground.protocols.uci_options import OPTIONS, SPINS, greeting
from plyground.search.settings import Progress
from plyground.system.errors import UserError, excerpt

PLIES_KEPT = 100
"""Of a longer game, at least this many plies are kept, which is all that a repetition can span."""
MOVES_TO_GO = 25
"""The clock is shared among this many moves, unless the GUI gives `movestogo`."""
SIMULATIONS_PER_DEPTH = 200
"""MCTS has no depth, so `go depth` gives it simulations."""
NEW_DEPTH_SHARE = 0.6
"""Alpha-beta starts no new depth after this share of a move's optimum time."""
MAXIMUM_TIME_FACTOR = 2.5
"""It is stopped in the middle of a depth at this multiple of the optimum time."""


class UciEngine:
    """A player behind UCI. Each `do_` method is a command, and gets the rest of its line."""

    def __init__(self, player: Player, write: Callable[[str], None]) -> None:
        if isinstance(player, EnginePlayer):
            raise UserError("That player is an engine already: give it to the GUI itself.")
        self.player = player
        self._write = write
        self._write_lock = threading.Lock()
        self.position: Position | None = player.game.position()
        self.overhead = SPINS["Move Overhead"].default / 1000
        self.shows_wdl = False
        self.search: SearchThread | None = None
        player.warm_up()
        _position_after(player.game, START, ["e2e4"])  # reading a move is compiled too, before any clock runs

    def write(self, line: str) -> None:
        with self._write_lock:
            self._write(line)

    def serve(self, lines: Iterable[str]) -> None:
        """Run each line's command until `quit`. As the protocol asks, unknown words before a command are skipped."""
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
        self._finish_search()

    def do_uci(self, _: str) -> None:
        self.write(greeting())

    def do_isready(self, _: str) -> None:
        self.write("readyok")

    def do_ucinewgame(self, _: str) -> None:
        self._finish_search()
        self.player.timed(1).forget()

    def do_setoption(self, words: str) -> None:
        given, _, value = words.lower().removeprefix("name ").partition(" value ")
        name = next((name for name in OPTIONS if name.lower() == given.removesuffix(" value")), None)
        if name is None:
            raise UserError(f"There is no option {excerpt(given)}.")
        spin = SPINS.get(name)
        if spin and not (re.fullmatch(r"\d{1,9}", value) and spin.least <= int(value) <= spin.most):
            raise UserError(f"{name} must be a whole number from {spin.least} to {spin.most}.")
        if name == "Move Overhead":
            self.overhead = int(value) / 1000
        elif name == "UCI_ShowWDL":
            self.shows_wdl = value == "true"
        elif name == "Hash":
            self._finish_search()
            self.player = _with_hash(self.player, int(value))
            self.player.warm_up()

    def do_position(self, words: str) -> None:
        """Set the position. A bad one leaves none, since a move for the previous position would be worse than none."""
        self.position = None
        board, _, moves = f"{words} ".partition("moves ")
        if board.strip() != "startpos" and not board.startswith("fen "):
            raise UserError("'position' needs 'startpos', or 'fen' and a FEN.")
        fen = board[4:] if board.startswith("fen") else START
        self.position = _position_after(self.player.game, fen, moves.split())

    def do_go(self, words: str) -> None:
        self._finish_search()
        if self.position is None:
            self.write("bestmove 0000")
            return
        self.search = SearchThread(self.player, self.position, words, self.overhead, self.shows_wdl, self.write)
        self.search.start()

    def do_stop(self, _: str) -> None:
        if self.search:
            self.search.stop()

    def do_ponderhit(self, _: str) -> None:
        if self.search:
            self.search.ponder_hit()

    def _finish_search(self) -> None:
        """Wait for the running search, or stop it if it would never end by itself."""
        if self.search:
            if not self.search.may_answer.is_set():
                self.search.stop()
            self.search.join()


class SearchThread(threading.Thread):
    """The search for one `go` command. It stops the player at the command's limits, and writes `bestmove`."""

    def __init__(
        self, player: Player, position: Position, words: str, overhead: float, wdl: bool, write: Callable[[str], None]
    ) -> None:
        super().__init__(daemon=True)
        self.player = player
        self.position = position
        self.shows_wdl = wdl
        self.write = write
        self.limits = {name: int(number) for name, number in re.findall(r"([a-z]+) (-?\d{1,15})\b", words)}
        if "mate" in self.limits:
            self.limits.setdefault("depth", 4 * self.limits["mate"] + 8)
        self.root_moves = _search_moves(position, words)
        self.pondering = "ponder" in words.split()
        has_limit = not {"depth", "nodes", "movetime", "wtime", "btime"}.isdisjoint(self.limits)
        self.infinite = "infinite" in words.split() or not has_limit
        self.stopped = False
        self.may_answer = threading.Event()
        if not (self.pondering or self.infinite):
            self.may_answer.set()
        self.started = time.perf_counter()
        self.clock_started = self.started
        self.optimum_seconds, self.maximum_seconds = _allot_time(self.limits, position.side, overhead)
        self.last_progress: Progress | None = None  # only alpha-beta reports any, after each depth

    def run(self) -> None:
        answer = "0000"
        try:
            if len(self.root_moves):
                answer = self._choose_move()
        except UserError as error:
            self.write(f"info string {error}")
        finally:
            self.may_answer.wait()
            self.write(f"bestmove {answer}")

    def stop(self) -> None:
        self.stopped = True
        self.may_answer.set()

    def ponder_hit(self) -> None:
        """Start our clock, because the opponent played the move that was pondered."""
        self.clock_started = time.perf_counter()
        self.pondering = False
        if not self.infinite:
            self.may_answer.set()

    def interrupts(self, nodes: int) -> bool:
        """Whether the search must stop now."""
        if self.stopped or self.pondering:
            return self.stopped
        elapsed = time.perf_counter() - self.clock_started
        if self.last_progress:
            return nodes >= self.limits.get("nodes", inf) or elapsed > self.maximum_seconds
        simulations = SIMULATIONS_PER_DEPTH * self.limits.get("depth", inf)
        return nodes >= self.limits.get("nodes", simulations) or elapsed > self.optimum_seconds

    def note(self, progress: Progress) -> None:
        """Report a finished depth, and decide whether to start another."""
        self._report(progress)
        is_late = time.perf_counter() - self.clock_started > NEW_DEPTH_SHARE * self.optimum_seconds
        is_forced = len(self.position.legal_moves) == 1 and self.optimum_seconds < inf
        saves_time = "movetime" not in self.limits and (is_late or is_forced)
        if not self.pondering and (saves_time or progress.depth >= self.limits.get("depth", inf)):
            self.stopped = True

    def _choose_move(self) -> str:
        """Search, and return what follows `bestmove`: the move, and the reply to ponder on if there is one."""
        decision = self.player.timed(MAX_SECONDS, self).decide(replace(self.position, legal_moves=self.root_moves))
        move = decision.move
        if move not in self.root_moves:
            move = max(self.root_moves.tolist(), key=lambda allowed: decision.policy.get(allowed, 0.0))
        progress = self.last_progress
        if progress is None or progress.variation[0] != move:
            nodes = int(decision.details.get("nodes", decision.details.get("simulations", 0)))
            progress = Progress(progress.depth if progress else 1, nodes, decision.value or 0.0, None, [move])
            self._report(progress)
        return " ponder ".join(self._move_names(progress.variation[:2]))

    def _report(self, progress: Progress) -> None:
        """Write an `info` line."""
        self.last_progress = progress
        depth, nodes, value, plies, variation = progress
        score = f"mate {int(value) * ((plies + 1) // 2)}" if plies else f"cp {round(value_to_centipawns(value))}"
        if self.shows_wdl:
            wins = round(1000 * max(0.0, value))
            losses = round(1000 * max(0.0, -value))
            score += f" wdl {wins} {1000 - wins - losses} {losses}"
        seconds = time.perf_counter() - self.started
        effort = f"nodes {nodes} nps {nodes / max(seconds, 1e-4):.0f} time {1000 * seconds:.0f}"
        self.write(f"info depth {depth} score {score} {effort} pv {' '.join(self._move_names(variation))}")

    def _move_names(self, variation: list[int]) -> list[str]:
        return [UCI_NAMES[(self.position.side + ply) % 2][move] for ply, move in enumerate(variation)]


def _allot_time(limits: dict[str, int], side: int, overhead: float) -> tuple[float, float]:
    """The optimum and the maximum seconds for a move. If the GUI gives only the opponent's clock, that is used."""
    fixed = limits.get("movetime", inf) / 1000
    colour = next((colour for colour in ("bw" if side else "wb") if f"{colour}time" in limits), None)
    if colour is None:
        return fixed, fixed
    left = max(0.0, limits[f"{colour}time"] / 1000 - overhead)
    moves = limits.get("movestogo") or MOVES_TO_GO
    increment = min(0.7 * limits.get(f"{colour}inc", 0) / 1000, left / MOVES_TO_GO)  # so that a low clock recovers
    share = left / max(1, min(moves + 1, 2 * MOVES_TO_GO)) + increment
    return min(fixed, share, left / 2), min(fixed, MAXIMUM_TIME_FACTOR * share, left / 2)


def _search_moves(position: Position, words: str) -> Ints:
    """The legal moves that follow `searchmoves`, or all legal moves if none does."""
    listed = re.search(r"searchmoves((?: [a-h][1-8][a-h][1-8][nbrq]?)+)", words)
    legal = {position.move_name(move): move for move in position.legal_moves.tolist()}
    chosen = [legal[name] for name in dict.fromkeys(listed[1].split() if listed else ()) if name in legal]
    return np.array(chosen, np.int64) if chosen else position.legal_moves


def _position_after(game: Game, fen: str, moves: list[str]) -> Position:
    """The position after these moves. Draws are the GUI's to claim, so none ends the game up to that position."""
    while len(moves) > 2 * PLIES_KEPT:
        fen = _fen_after(game, fen, *moves[:PLIES_KEPT])
        moves = moves[PLIES_KEPT:]
    position = start_position(game, f"{as_fen(start_position(game, fen).state)} play_on={len(moves) + 1}")
    for move in moves:
        position = position.after(read_move(position, move))
    return position


@lru_cache(maxsize=64)
def _fen_after(game: Game, fen: str, *moves: str) -> str:
    """The FEN after these moves. It is cached, since a GUI sends the whole game for each move, on our clock."""
    return as_fen(_position_after(game, fen, list(moves)).state)


def _with_hash(player: Player, megabytes: int) -> Player:
    if isinstance(player, BookPlayer):
        return replace(player, player=_with_hash(player.player, megabytes))
    if isinstance(player, AlphaBetaPlayer):
        return replace(player, spec=player.spec.model_copy(update={"hash": megabytes}))
    return player
