"""Which move to try next. Alpha-beta is at its fastest when the best move comes first."""

from math import exp, inf, log

from plyground.games.arrays import Floats, Ints, Record, State
from plyground.games.compiling import kernel
from plyground.games.rules import Rules, gain, wins_at_least
from plyground.search.alphabeta.stack import Stack

REMEMBERED, GOOD_CAPTURE, KILLER, BAD_CAPTURE = 9000.0, 100.0, 50.0, -2000.0
"""Ranks without a policy. Quiet moves lie between -1 and 1, by their history."""
WINNING_BONUS, KILLER_BONUS = 2.0, 1.0
"""With a policy a rank is the log of the move's prior, plus these."""


@kernel
def rank_by_rules(rules: Rules, stack: Stack, frame: Record, ply: int) -> None:
    state, history = stack.line.states[ply], stack.history[ply % 2]
    for index in range(frame.move_count):
        move = stack.moves[ply, index]
        material = gain(rules, state, move)
        if move == frame.remembered:
            rank = REMEMBERED
        elif material > 0:
            rank = material + _safety(rules, state, move, material)
        else:
            rank = KILLER if move == frame.killer else history[move]
        stack.ranks[ply, index] = rank


@kernel
def _safety(rules: Rules, state: State, move: int, material: int) -> float:
    """Of two captures of one piece, that which keeps most of it goes first."""
    for least in (material - 150, 0):
        if wins_at_least(rules, state, move, max(0, least)):
            return GOOD_CAPTURE + (least > 0)
    return BAD_CAPTURE


@kernel
def rank_by_policy(stack: Stack, frame: Record, ply: int, logits: Floats, turned_moves: Ints) -> None:
    """It refines the ranks by the rules."""
    highest, total, moves = -inf, 0.0, stack.moves[ply, : frame.move_count]
    for move in moves:
        highest = max(highest, logits[turned_moves[move]])
    for move in moves:
        total += exp(logits[turned_moves[move]] - highest)
    for index in range(len(moves)):
        rank = stack.ranks[ply, index]
        bonus = WINNING_BONUS if rank >= GOOD_CAPTURE else KILLER_BONUS if rank == KILLER else max(-1.0, rank)
        if rank != REMEMBERED:
            stack.ranks[ply, index] = logits[turned_moves[moves[index]]] - highest - log(total) + bonus


@kernel
def take_next(stack: Stack, frame: Record, ply: int) -> float:
    """Make the highest untried move the frame's, and return its rank. Most lists are cut off long before their end."""
    moves, ranks, first = stack.moves[ply], stack.ranks[ply], frame.tried
    best, best_rank = first, ranks[first]
    for index in range(first + 1, frame.move_count):
        if ranks[index] > best_rank:
            best, best_rank = index, ranks[index]
    moves[first], moves[best], ranks[first], ranks[best] = moves[best], moves[first], best_rank, ranks[first]
    frame.move, frame.tried = moves[first], first + 1
    return float(best_rank)


@kernel
def learn_from_cut_off(stack: Stack, frame: Record, ply: int) -> None:
    """The quiet move that worked is tried sooner from now on, and those that failed before it later."""
    history, pull = stack.history[ply % 2], min(0.12, 0.004 * frame.depth * (frame.depth + 2))
    frame.killer = frame.move
    for move in stack.moves[ply, : frame.tried]:
        history[move] += pull * ((1 if move == frame.move else -1) - history[move])
