"""One `go`: its limits, its share of the clock, and the thread that thinks while the engine goes on listening."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from math import inf

import numpy as np

from plyground.games.arrays import Ints
from plyground.games.chess.moves import UCI_NAMES
from plyground.games.position import Position
from plyground.games.scores import centipawns_of
from plyground.players.player import Decision, Player
from plyground.players.specs import MAX_SECONDS
from plyground.search.budget import Progress
from plyground.system.errors import UserError

MOVES_TO_COME = 25
SIMULATIONS_PER_DEPTH = 200
"""A tree search has no depth, so `go depth` buys it simulations."""
LAST_START, MOST_OVERRUN = 0.6, 2.5
"""Alpha-beta starts no new depth after this share of a move's time, and is cut off at this multiple."""


class Thought(threading.Thread):
    def __init__(
        self, player: Player, position: Position, words: str, overhead: float, wdl: bool, write: Callable[[str], None]
    ) -> None:
        super().__init__(daemon=True)
        self.player, self.position, self.overhead, self.wdl, self.write = player, position, overhead, wdl, write
        self.limits = {name: int(number) for name, number in re.findall(r"([a-z]+) (-?\d{1,15})\b", words)}
        if "mate" in self.limits:
            self.limits.setdefault("depth", 4 * self.limits["mate"] + 8)
        self.allowed = _search_moves(position, words)
        self.pondering, self.stopped, self.released = "ponder" in words.split(), False, threading.Event()
        self.is_endless = "infinite" in words.split() or not {"depth", "nodes", "movetime", *self._clocks} & {
            *self.limits
        }
        if not (self.pondering or self.is_endless):
            self.released.set()
        self.began = self.clock_began = time.perf_counter()
        self.share, self.most = self._seconds()
        self.last: Progress | None = None

    def stop(self) -> None:
        self.stopped = True
        self.released.set()

    def hit(self) -> None:
        """The opponent played the move that was pondered, so our clock starts."""
        self.clock_began, self.pondering = time.perf_counter(), False
        if not self.is_endless:
            self.released.set()

    def interrupts(self, nodes: int) -> bool:
        if self.stopped or self.pondering:
            return self.stopped
        most_nodes = self.limits.get(
            "nodes", inf if self.last else SIMULATIONS_PER_DEPTH * self.limits.get("depth", inf)
        )
        return nodes >= most_nodes or self._spent > (self.most if self.last else self.share)

    def note(self, progress: Progress) -> None:
        self.last = progress
        self._report(progress)
        is_late = "movetime" not in self.limits and (self._spent > LAST_START * self.share or self._is_forced)
        self.stopped |= not self.pondering and (is_late or progress.depth >= self.limits.get("depth", inf))

    def run(self) -> None:
        answer = "0000"
        try:
            if len(self.allowed):
                answer = self._think()
        except UserError as error:
            self.write(f"info string {error}")
        finally:
            self.released.wait()
            self.write(f"bestmove {answer}")

    def _think(self) -> str:
        position = self.position
        decision = self.player.timed(MAX_SECONDS, self).decide(replace(position, legal_moves=self.allowed))
        move = decision.move if decision.move in self.allowed else _favourite(decision, self.allowed.tolist())
        if self.last is None or self.last.variation[0] != move:
            nodes = int(decision.details.get("nodes", decision.details.get("simulations", 0)))
            self.last = Progress(self.last.depth if self.last else 1, nodes, decision.value or 0.0, None, [move])
            self._report(self.last)
        return " ponder ".join(_names(position, self.last.variation[:2]))

    @property
    def _spent(self) -> float:
        return time.perf_counter() - self.clock_began

    @property
    def _is_forced(self) -> bool:
        return len(self.position.legal_moves) == 1 and self.share < inf

    @property
    def _clocks(self) -> tuple[str, str]:
        """Ours first."""
        return ("btime", "wtime") if self.position.side else ("wtime", "btime")

    def _seconds(self) -> tuple[float, float]:
        """This move's share of the clock, and the most that it may take. If our clock is missing, theirs stands in."""
        fixed = self.limits.get("movetime", inf) / 1000
        clock = next((name for name in self._clocks if name in self.limits), None)
        if clock is None:
            return fixed, fixed
        left, moves = max(0.0, self.limits[clock] / 1000 - self.overhead), self.limits.get("movestogo") or MOVES_TO_COME
        bonus = min(0.7 * self.limits.get(f"{clock[0]}inc", 0) / 1000, left / MOVES_TO_COME)  # a low clock recovers
        share = left / max(1, min(moves + 1, 2 * MOVES_TO_COME)) + bonus
        return min(fixed, share, left / 2), min(fixed, MOST_OVERRUN * share, left / 2)

    def _report(self, progress: Progress) -> None:
        depth, nodes, value, plies, variation = progress
        score = f"mate {int(value) * ((plies + 1) // 2)}" if plies else f"cp {round(centipawns_of(value))}"
        wins, losses = round(1000 * max(0.0, value)), round(1000 * max(0.0, -value))
        seconds = time.perf_counter() - self.began
        score += f" wdl {wins} {1000 - wins - losses} {losses}" if self.wdl else ""
        effort = f"nodes {nodes} nps {nodes / max(seconds, 1e-4):.0f} time {1000 * seconds:.0f}"
        self.write(f"info depth {depth} score {score} {effort} pv {' '.join(_names(self.position, variation))}")


def _search_moves(position: Position, words: str) -> Ints:
    listed = re.search(r"searchmoves((?: [a-h][1-8][a-h][1-8][nbrq]?)+)", words)
    legal = {position.move_name(move): move for move in position.legal_moves.tolist()}
    chosen = [legal[name] for name in dict.fromkeys(listed[1].split() if listed else ()) if name in legal]
    return np.array(chosen, np.int64) if chosen else position.legal_moves


def _favourite(decision: Decision, moves: list[int]) -> int:
    return max(moves, key=lambda move: decision.policy.get(move, 0.0))


def _names(position: Position, moves: list[int]) -> list[str]:
    return [UCI_NAMES[(position.side + ply) % 2][move] for ply, move in enumerate(moves)]
