"""A UCI engine, such as Stockfish, as a player. It is only ever shown positions that our rules have accepted."""

import re
import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from plyground.games.game import Game
from plyground.games.position import Position
from plyground.games.scores import value_of
from plyground.players.engine import GameClock, OutsidePlayer
from plyground.players.player import Decision, Searcher, only_move
from plyground.players.programs import EngineError, Program, find_program
from plyground.players.specs import UciSpec
from plyground.system.errors import UserError, excerpt, suggest

SCORE = re.compile(r"\bscore (cp|mate) ([-+]?\d{1,9})")
OTHER_LINE = re.compile(r"\bmultipv (?!1\b)")
OPTION = re.compile(r"^option name (.+?) type (.+)", re.MULTILINE)
ELO_RANGE = re.compile(r"option name UCI_Elo .*\bmin (\d+) max (\d+)")


class Identity(NamedTuple):
    name: str
    elo_range: tuple[int, int] | None


class UciEngine:
    """One process, which follows one game. It is started when first asked, and again after `close`."""

    def __init__(self, spec: UciSpec) -> None:
        self.spec, self.arguments = spec, find_program(spec.command)
        self.clock = GameClock(spec)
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
        for option, value in self.spec.option:
            program.send(_setoption(identity.name, dict(OPTION.findall(lines)), option, value))
        self._ask(program, "isready", until="readyok")
        return identity

    def choose(self, position: Position) -> Decision:
        if self._program is None:
            self.start()
        assert self._program is not None
        command = f"{_shown(position)}\n{self.spec.go(self.clock.seconds_left)}"
        return self.clock.run(partial(self._search, self._program, command, position))

    def _search(self, program: Program, command: str, position: Position) -> Decision:
        *thoughts, last = self._ask(program, command, until="bestmove")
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
        deadline = time.monotonic() + (self.spec.seconds or self.clock.seconds_left or 0) + self.spec.timeout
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


def _setoption(engine: str, offered: dict[str, str], name: str, value: str) -> str:
    """The command that sets an option. `offered` holds each option's type and limits, as the engine lists them.

    A wrong name or value is refused here, because an engine would ignore it and play on with another setting.
    """
    names = {known.lower(): known for known in offered}
    if name.lower() not in names:
        raise UserError(f"{engine} has no option {excerpt(name)}. {suggest(name, names)}")
    name = names[name.lower()]
    kind, _, limits = offered[name].partition(" ")
    if kind == "button":
        return f"setoption name {name}"
    if kind == "spin" and (span := re.search(r"min (-?\d+) max (-?\d+)", limits)):
        if not (re.fullmatch(r"-?\d{1,18}", value) and int(span[1]) <= int(value) <= int(span[2])):
            raise UserError(f"{engine} needs a whole number from {span[1]} to {span[2]} for '{name}'.")
    elif kind in ("check", "combo"):
        choices = ["true", "false"] if kind == "check" else limits.split(" var ")[1:]
        matching = [choice for choice in choices if choice.lower() == value.lower()]
        if not matching:
            raise UserError(f"{engine} needs one of {', '.join(choices)} for '{name}'.")
        value = matching[0]
    return f"setoption name {name} value {value}"


def _shown(position: Position) -> str:
    """From the last capture or pawn move, which is as far back as a repetition can reach."""
    game, states, plies = position.game, position.line.states, len(position.moves)
    assert game.fen is not None
    first = max(0, plies - game.tactics.reversible_plies(position.state))
    moves = " ".join(game.move_name(states[ply], position.moves[ply]) for ply in range(first, plies))
    return f"position fen {game.fen(states[first])}" + (f" moves {moves}" if moves else "")
