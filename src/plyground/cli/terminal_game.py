"""A game in the terminal."""

import random
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

import plyground
from plyground.cli.engines import opinion
from plyground.cli.options import GameName, Handicap, Komi
from plyground.system.errors import UserError

if TYPE_CHECKING:
    from plyground.games.position import Position
    from plyground.players.player import Player


MOST_LISTED = 20


class Side(StrEnum):
    FIRST = "first"
    SECOND = "second"
    RANDOM = "random"


def play(
    game: GameName,
    player: Annotated[str | None, Option(help="By default the shipped model, or else plain MCTS.")] = None,
    side: Annotated[Side, Option(case_sensitive=False, help="Your colour.")] = Side.FIRST,
    position: Annotated[str, Option(help="Start after these moves.")] = "start",
    komi: Komi = None,
    handicap: Handicap = None,
) -> None:
    """Play against an engine. Type a move, or hint, undo or quit."""
    from plyground.games.position import RESIGN
    from plyground.models.folder import shipped_models

    rules = plyground.game(game)
    usual = "alphabeta:seconds=0.5,book=default" if rules.has_tactics else "mcts:model=default,sims=400"
    player = player or (usual if shipped_models(rules) else "rollout:sims=10000")
    engine = plyground.player(rules, player)
    yours = random.randrange(2) if side == Side.RANDOM else int(side == Side.SECOND)
    history = [rules.position(position, rules.start_with(komi=komi, handicap=handicap))]
    print(f"You are {rules.colours[yours]}, against {player}. Type a move, or hint, undo or quit.")
    while not (now := history[-1]).finished:
        if now.side != yours:
            decision = engine.decide(now)
            if decision.move == RESIGN:
                print(f"{rules.colours[now.side]} resigns. The moves: {now}")
                return
            print(f"{rules.colours[now.side]} plays {opinion(now, decision)}")
            history.append(now.after(decision.move))
        elif not _your_turn(history, engine):
            print(f"Stopped. To carry on: --position '{now}'")
            return
    margin = f" ({rules.score(now.state)})" if rules.score else ""
    print(f"\n{rules.draw(now.state)}\n{now.verdict()}{margin}. The moves: {now}")


def _your_turn(history: list["Position"], engine: "Player") -> bool:
    """Add your move to the history, or take the last one back. Return whether to go on."""
    now = history[-1]
    print(f"\n{now.game.draw(now.state)}")
    names = [now.move_name(move) for move in now.legal_moves]
    prompt = f"Your move ({' '.join(names if len(names) <= MOST_LISTED else [*names[:3], '...', names[-1]])}): "
    while True:
        try:
            text = input(prompt).strip().lower()
        except EOFError:
            return False
        if text in ("quit", "exit", "resign"):
            return False
        if text == "hint":
            print(f"Try {opinion(now, engine.decide(now))}")
        elif text == "undo":
            if len(history) > 2:
                del history[-2:]
                return True
            print("You have no move to take back.")
        elif text:
            try:
                history.append(now.after(now.parse_move(text)))
                return True
            except UserError as error:
                print(error)
