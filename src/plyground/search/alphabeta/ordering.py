"""Move ordering: which move to try next. Alpha-beta is at its fastest when the best move comes first."""

from math import exp, inf, log

from plyground.games.compiling import Floats, Ints, Record, State, kernel
from plyground.games.rules import Rules, gain, wins_at_least
from plyground.search.alphabeta.stack import Stack

# Ranks without a policy. Other quiet moves lie between -1 and 1, by their history.
TT_MOVE = 9000.0
GOOD_CAPTURE = 100.0
KILLER = 50.0
BAD_CAPTURE = -2000.0
# With a policy, a rank is the log of the move's prior plus a bonus.
GOOD_CAPTURE_BONUS = 2.0
KILLER_BONUS = 1.0


@kernel
def rank_by_rules(rules: Rules, stack: Stack, frame: Record, ply: int) -> None:
    """Rank the moves: the table's move, good captures, the killer, quiet moves by history, and then bad captures."""
    state = stack.line.states[ply]
    history = stack.history[ply % 2]
    for index in range(frame.move_count):
        move = stack.moves[ply, index]
        material = gain(rules, state, move)
        if move == frame.tt_move:
            rank = TT_MOVE
        elif material > 0:
            rank = material + _exchange_rank(rules, state, move, material)
        else:
            rank = KILLER if move == frame.killer else history[move]
        stack.ranks[ply, index] = rank


@kernel
def _exchange_rank(rules: Rules, state: State, move: int, material: int) -> float:
    """GOOD_CAPTURE if the exchange breaks even, plus 1 if it keeps most of the material, or else BAD_CAPTURE."""
    for least in (material - 150, 0):
        if wins_at_least(rules, state, move, max(0, least)):
            return GOOD_CAPTURE + (least > 0)
    return BAD_CAPTURE


@kernel
def rank_by_policy(stack: Stack, frame: Record, ply: int, logits: Floats, turned_moves: Ints) -> None:
    """Rank the moves again by their log priors, with a bonus from `rank_by_rules`. The table's move stays first."""
    moves = stack.moves[ply, : frame.move_count]
    highest = -inf
    for move in moves:
        highest = max(highest, logits[turned_moves[move]])
    total = 0.0
    for move in moves:
        total += exp(logits[turned_moves[move]] - highest)
    for index in range(len(moves)):
        rank = stack.ranks[ply, index]
        bonus = GOOD_CAPTURE_BONUS if rank >= GOOD_CAPTURE else KILLER_BONUS if rank == KILLER else max(-1.0, rank)
        if rank != TT_MOVE:
            stack.ranks[ply, index] = logits[turned_moves[moves[index]]] - highest - log(total) + bonus


@kernel
def take_next(stack: Stack, frame: Record, ply: int) -> float:
    """Make the best untried move the frame's, and return its rank. Most lists are cut off early, so none is sorted."""
    moves = stack.moves[ply]
    ranks = stack.ranks[ply]
    first = frame.tried
    best = first
    best_rank = ranks[first]
    for index in range(first + 1, frame.move_count):
        if ranks[index] > best_rank:
            best = index
            best_rank = ranks[index]
    moves[first], moves[best] = moves[best], moves[first]
    ranks[first], ranks[best] = ranks[best], ranks[first]
    frame.move = moves[first]
    frame.tried += 1
    return float(best_rank)


@kernel
def learn_from_cut_off(stack: Stack, frame: Record, ply: int) -> None:
    """Make the quiet move that caused a cut-off the killer, raise its history, and lower that of those before it."""
    history = stack.history[ply % 2]
    rate = min(0.12, 0.004 * frame.depth * (frame.depth + 2))
    frame.killer = frame.move
    for move in stack.moves[ply, : frame.tried]:
        history[move] += rate * ((1 if move == frame.move else -1) - history[move])
