"""Chess. Boards and moves are the mover's: the move that White calls e2e4 is the one that Black calls e7e5."""

import re
from functools import lru_cache

import numpy as np

from plyground.games.chess import evaluation, rules
from plyground.games.chess.board import BLACK, FIRST_CLAIM, MOVES, PLY, UCI_NAMES, WHITE, mover
from plyground.games.chess.fen import COLOURS, START, as_fen, parse_fen, ranks_of
from plyground.games.chess.notation import as_pgn
from plyground.games.chess.planes import ENCODINGS
from plyground.games.compiling import State
from plyground.games.game import Game, Kernels
from plyground.system.errors import UserError, excerpt


class Chess(Game):
    """A game in which the name of a move depends on the side to move."""

    def move_name(self, state: State, move: int) -> str:
        return UCI_NAMES[state.item(PLY) % 2][move]


@lru_cache(maxsize=64)
def setup(text: str) -> tuple[State, int] | None:
    """Read a FEN, after which `play_on=N` puts off claiming any draw until N plies have been played."""
    if "/" not in text:
        return None
    option = re.search(r"\s+play_on=(\d{1,4})\s*$", text)
    plies = int(option[1]) if option else 0
    try:
        state = parse_fen(text[: option.start()] if option else text)
    except UserError as error:
        raise UserError(f"In the FEN {excerpt(text, 100)}, {error}") from None
    state[FIRST_CLAIM] = state[PLY] + plies if plies else 0
    return state, mover(state)


def draw(state: State) -> str:
    lines = (f"{8 - row} {' '.join(rank)}" for row, rank in enumerate(ranks_of(state)))
    return "\n".join([*lines, "  a b c d e f g h", as_fen(state)])


CHESS = Chess(
    name="chess",
    start=parse_fen(START),
    move_names=UCI_NAMES[WHITE],
    max_plies=1000,
    kernels=Kernels(rules.legal_moves, rules.play, rules.outcome, rules.repetition_key, evaluation.evaluate),
    encodings=ENCODINGS,
    draw=draw,
    colours=COLOURS,
    other_move_names=UCI_NAMES[BLACK],
    max_legal_moves=288,  # a real game has at most 218; this allows for boards that none reaches
    setup=setup,
    solvable=False,
    file_formats={".pgn": as_pgn},
    fen=as_fen,
    tactics=evaluation.TACTICS,
    move_routes=MOVES[:, :2].astype(np.int64),
    perft_endings="ignored",
)
