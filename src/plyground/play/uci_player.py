"""A UCI engine, such as Stockfish, as a player. It is only ever shown positions that our rules have accepted."""

import re
import time
from contextlib import closing
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from plyground.errors import UserError, excerpt
from plyground.games.contract import Game
from plyground.games.position import Position
from plyground.games.scores import value_of
from plyground.play.outside import OutsidePlayer
from plyground.play.players import Decision, Searcher, only_move
from plyground.play.programs import EngineError, Program, find_program
from plyground.play.specs import UciSpec

SCORE = re.compile(r"\bscore (cp|mate) ([-+]?\d{1,9})")
OTHER_LINE = re.compile(r"\bmultipv (?!1\b)")
ELO_RANGE = re.compile(r"option name UCI_Elo .*\bmin (\d+) max (\d+)")


class Identity(NamedTuple):
    name: str
    elo_range: tuple[int, int] | None


class UciEngine:
    def __init__(self, spec: UciSpec) -> None:
        self.spec, self.arguments = spec, find_program(spec.command)
        self._program: Program | None = None

    def start(self) -> Identity:
        program = self._program = Program(self.arguments)
        lines = "\n".join(self._ask(program, "uci", until="uciok"))
        name, span = re.search(r"^id name (.+)", lines, re.MULTILINE), ELO_RANGE.search(lines)
        identity = Identity(name[1] if name else self.spec.command, (int(span[1]), int(span[2])) if span else None)
        if self.spec.elo is not None:
            check_elo(identity, self.spec.elo)
            program.send("setoption name UCI_LimitStrength value true")
            program.send(f"setoption name UCI_Elo value {self.spec.elo}")
        self._ask(program, "isready", until="readyok")
        return identity

    def choose(self, position: Position) -> Decision:
        if self._program is None:
            self.start()
        assert self._program is not None
        *thoughts, last = self._ask(self._program, f"{_shown(position)}\n{self.spec.go()}", until="bestmove")
        answer = "".join(last.split()[1:2])
        try:
            move = position.parse_move(answer)
        except UserError:
            raise EngineError(f"it chose {excerpt(answer)}, which is not a legal move") from None
        scores = (SCORE.search(line) for line in reversed(thoughts) if not OTHER_LINE.search(line))
        if (score := next(filter(None, scores), None)) is None:
            return only_move(move)
        return only_move(move, value_of(int(score[2])) if score[1] == "cp" else 1.0 if int(score[2]) > 0 else -1.0)

    def close(self) -> None:
        if self._program is not None:
            self._program.close()
        self._program = None

    def _ask(self, program: Program, command: str, until: str) -> list[str]:
        program.send(command)
        deadline = time.monotonic() + (self.spec.seconds or 0) + self.spec.timeout
        lines = [program.receive(deadline)]
        while not lines[-1].startswith(until):
            lines.append(program.receive(deadline))
        return lines


@dataclass(frozen=True)
class UciPlayer(OutsidePlayer, Searcher):
    games_at_once: ClassVar[int] = 4
    spec: UciSpec

    def __post_init__(self) -> None:
        check_speaks_uci(self.game)
        find_program(self.spec.command)

    def new_engine(self, rng: np.random.Generator) -> UciEngine:
        return UciEngine(self.spec)


def check_speaks_uci(game: Game) -> None:
    if game.fen is None:
        raise UserError(f"A UCI engine cannot play {game.name}.")


def identify(spec: UciSpec) -> Identity:
    with closing(UciEngine(spec)) as engine:
        try:
            return engine.start()
        except EngineError as error:
            raise UserError(f"{excerpt(spec.command, 200)} does not speak UCI: {error}.") from None


def check_elo(identity: Identity, elo: int) -> None:
    """Stockfish ignores a value out of range, and would play at another strength than the one recorded."""
    if identity.elo_range is None:
        raise UserError(f"{identity.name} has no UCI_Elo option, so it cannot play at a given Elo.")
    low, high = identity.elo_range
    if not low <= elo <= high:
        raise UserError(f"{identity.name} plays at an Elo from {low} to {high}, not at {elo}.")


def _shown(position: Position) -> str:
    """From the last capture or pawn move, which is as far back as a repetition can reach."""
    game, states, plies = position.game, position.line.states, len(position.moves)
    assert game.fen is not None
    first = max(0, plies - game.tactics.reversible_plies(position.state))
    moves = " ".join(game.move_name(states[ply], position.moves[ply]) for ply in range(first, plies))
    return f"position fen {game.fen(states[first])}" + (f" moves {moves}" if moves else "")
