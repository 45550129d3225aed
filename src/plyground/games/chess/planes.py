"""A network's input planes for chess. None shows the mover's colour, so a position and its colour mirror look alike.

| Planes   | Hold                                                             |
|----------|------------------------------------------------------------------|
| 0 to 11  | the mover's pawns, knights, bishops, rooks, queens, king; theirs |
| 12 to 15 | castling rights: ours on the queen's and king's side; theirs     |
| 16       | the en passant square                                            |
| 17 to 19 | the phase, the fifty-move clock, the squares that they attack    |
| 20 to 67 | the pieces of the four boards before, the latest first           |

`views` is the NNUE's: planes 0 to 11 as each side sees them, mirrored so that its own king is on the right.
"""

from plyground.games.bits import ONE, lowest_bit
from plyground.games.chess.bitboards import LEFT_HALF, Bits, bit, flipped, mirrored
from plyground.games.chess.board import CLOCK, KING, OURS, THEIRS, attackers, board_of
from plyground.games.chess.evaluation import phase
from plyground.games.chess.rules import FIFTY_MOVES
from plyground.games.compiling import Floats, Ints, State, kernel
from plyground.games.game import Encoding

PIECES = 12  # planes for one board
RIGHTS = 12
PASSED, PHASE, FIFTY, ATTACKED, EARLIER = range(16, 21)
HISTORY = 4


@kernel
def encode_pieces(states: Ints, planes: Floats) -> None:
    board = board_of(states[-1])
    _encode_board(states[-1], planes, flip=False)
    for index, corner in enumerate((0, 7, 56, 63)):
        planes[RIGHTS + index].fill(1 if board.castling & bit(corner) else 0)
    _fill_squares(planes[PASSED], board.en_passant)


@kernel
def encode_context(states: Ints, planes: Floats) -> None:
    """Fill planes 0 to 19, and twelve more for each earlier state that is given."""
    encode_pieces(states, planes)
    board = board_of(states[-1])
    planes[PHASE].fill(phase(board))
    planes[FIFTY].fill(min(1.0, states[-1, CLOCK] / FIFTY_MOVES))
    for square in range(64):
        if attackers(board, square, board.ours | board.theirs):
            planes[ATTACKED, square // 8, square % 8] = 1
    for back in range(1, len(states)):
        _encode_board(states[-1 - back], planes[EARLIER + PIECES * (back - 1) :], flip=back % 2 == 1)


@kernel
def piece_set(state: State, view: int, plane: int) -> Bits:
    """One plane of `views` as a bitboard. View 0 is the mover's."""
    own = Bits(state[THEIRS if view else OURS])
    squares = Bits(state[plane]) & own if plane <= KING else Bits(state[plane - KING - 1]) & ~own
    squares = flipped(squares) if view else squares
    return mirrored(squares) if Bits(state[KING]) & own & LEFT_HALF else squares


@kernel
def encode_views(states: Ints, planes: Floats) -> None:
    for view in range(2):
        for plane in range(PIECES):
            _fill_squares(planes[PIECES * view + plane], piece_set(states[-1], view, plane))


@kernel
def _encode_board(state: State, planes: Floats, flip: bool) -> None:
    """Fill twelve planes with the pieces. `flip` is for a state in which it was the other side's move."""
    for side, owner in enumerate((THEIRS, OURS) if flip else (OURS, THEIRS)):
        for kind in range(KING + 1):
            pieces = Bits(state[kind] & state[owner])
            _fill_squares(planes[(KING + 1) * side + kind], flipped(pieces) if flip else pieces)


@kernel
def _fill_squares(plane: Floats, squares: Bits) -> None:
    while squares:
        plane[lowest_bit(squares) // 8, lowest_bit(squares) % 8] = 1
        squares &= squares - ONE


ENCODINGS = {
    "context": Encoding((EARLIER, 8, 8), encode_context),
    "pieces": Encoding((PHASE, 8, 8), encode_pieces),
    "views": Encoding((2 * PIECES, 8, 8), encode_views, bit_set=piece_set),
    "history": Encoding((EARLIER + PIECES * HISTORY, 8, 8), encode_context, HISTORY),
}
