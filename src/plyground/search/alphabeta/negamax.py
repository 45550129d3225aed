"""Negamax with alpha-beta pruning, principal variation search and quiescence.

The stack is explicit, so a search can stop after any step and carry on later. That gives it a clock, Ctrl-C and a
network, none of which compiled code can reach.
"""

from math import isnan, nan
from typing import NamedTuple

from plyground.games.arrays import Record, Records
from plyground.games.compiling import entry_point, kernel
from plyground.games.line import Line, moves_at, outcome_at, push
from plyground.games.rules import (
    Rules,
    captures,
    gain,
    in_check,
    is_mop_up,
    repetition_key,
    reversible_plies,
    skip_turn,
)
from plyground.search.alphabeta import nnue, ordering, selectivity, table
from plyground.search.alphabeta.judge import BY_NETWORK, BY_NNUE, Judge, consult, static_score
from plyground.search.alphabeta.selectivity import is_scout
from plyground.search.alphabeta.stack import (
    BEYOND,
    CLOSED,
    DECIDED,
    HAIR,
    NEW,
    NO_MOVE,
    SKIPPED_TURN,
    TRYING,
    UNJUDGED,
    UNLISTED,
    WON,
    Stack,
)

PAUSED, DONE, NEEDS_NETWORK = range(3)
LONGEST_EXTENSION = 64  # plies from the root


class Search(NamedTuple):
    stack: Stack
    table: Records
    judge: Judge
    has_tactics: bool
    is_selective: bool
    """If not, the score is exactly that of plain minimax, and the table only orders moves."""


@entry_point
def resume(rules: Rules, search: Search, pause_at: int) -> int:
    """Carry on until the root is closed, the count of nodes reaches `pause_at`, or the network is needed."""
    stack, cursor = search.stack, search.stack.cursors[0]
    while cursor.nodes < pause_at:
        ply = cursor.ply
        frame, row = stack.frames[ply], -1
        if frame.step == NEW:
            _open(rules, search, cursor, frame, ply)
        if _needs_network(rules, search, frame, ply):
            row = consult(rules, search.judge, stack.line, ply)
            if row < 0:
                return NEEDS_NETWORK
        if frame.step == UNJUDGED:
            _judge(rules, search, cursor, frame, ply, row)
        elif frame.step == UNLISTED:
            _list_moves(rules, search, cursor, frame, ply, row)
        elif frame.step == TRYING:
            _try_next_move(rules, search, cursor, frame, ply)
        elif ply == cursor.root:
            return DONE
        else:
            cursor.leaves += frame.searched == 0
            cursor.leaf_plies += (ply - cursor.root) * (frame.searched == 0)
            _take_score(search, cursor, stack.frames[ply - 1], ply - 1, -frame.best)
    return PAUSED


@kernel
def enter(stack: Stack, cursor: Record, ply: int, depth: int, alpha: float, beta: float) -> None:
    frame = stack.frames[ply]
    frame.step, frame.depth, frame.alpha, frame.beta, frame.best, frame.static = NEW, depth, alpha, beta, -BEYOND, nan
    frame.tried = frame.searched = 0
    frame.move = frame.best_move = frame.remembered = NO_MOVE
    cursor.ply = ply


@kernel
def _open(rules: Rules, search: Search, cursor: Record, frame: Record, ply: int) -> None:
    """See whether the rules or the table already have the answer."""
    line = search.stack.line
    cursor.nodes += 1
    frame.step = CLOSED
    finished, result = outcome_at(rules, line, ply)
    if finished or (ply > cursor.root and _is_repetition(rules, line, ply)):
        frame.best = result * (WON - ply) if finished else 0.0
        return
    frame.key, frame.in_check = table.key_at(line, ply, search.has_tactics), in_check(rules, line.states[ply])
    entry = search.table[table.slot_of(search.table, frame.key)]
    if entry.key == frame.key and entry.bound:
        frame.remembered = entry.move
        if search.is_selective:
            score = table.score_in(entry, ply)
            if ply > cursor.root and is_scout(frame) and table.settles(entry, frame, score):
                frame.best = score
                return
            frame.static = entry.static
    frame.step = UNJUDGED


@kernel
def _is_repetition(rules: Rules, line: Line, ply: int) -> bool:
    """A position that has come up once can be made to come up again, so the second time already counts as a draw."""
    for back in range(4, min(ply, reversible_plies(rules, line.states[ply])) + 1, 2):  # Numba has no any
        if line.keys[ply - back] == line.keys[ply]:
            return True
    return False


@kernel
def _needs_score(search: Search, frame: Record) -> bool:
    return isnan(frame.static) and not frame.in_check and (frame.depth <= 0 or _bets(search))


@kernel
def _bets(search: Search) -> bool:
    """Pruning is only safe where checks and captures show what is urgent."""
    return search.is_selective and search.has_tactics


@kernel
def _needs_network(rules: Rules, search: Search, frame: Record, ply: int) -> bool:
    if search.judge.kind != BY_NETWORK or is_mop_up(rules, search.stack.line.states[ply]):
        return False
    if frame.step == UNJUDGED:
        return _needs_score(search, frame)
    return bool(frame.step == UNLISTED and frame.depth > 0 and search.judge.has_policy)


@kernel
def _judge(rules: Rules, search: Search, cursor: Record, frame: Record, ply: int, row: int) -> None:
    """Score the position as it stands. That may be enough."""
    stack = search.stack
    frame.step = UNLISTED
    if search.judge.kind == BY_NNUE:
        nnue.update(rules, search.judge.nnue, stack.line.states[ply], ply)
    if _needs_score(search, frame):
        frame.static = static_score(rules, search.judge, stack.line, ply, row)
    if frame.depth <= 0:
        cursor.guesses += 1
        if not frame.in_check:  # standing pat: nobody has to capture
            frame.best, frame.alpha = frame.static, max(frame.alpha, frame.static)
            if frame.best >= frame.beta or not search.has_tactics:
                _close(search, cursor, frame, ply)
    elif _bets(search) and is_scout(frame) and ply > cursor.root and frame.static >= frame.beta > -DECIDED:
        if selectivity.is_far_ahead(frame, selectivity.is_improving(stack, ply, cursor.root)):
            frame.best = (frame.static + frame.beta) / 2
            _close(search, cursor, frame, ply)
        elif frame.depth >= 2 and stack.frames[ply - 1].move != SKIPPED_TURN and _push_skip(rules, stack.line, ply):
            frame.move = SKIPPED_TURN
            enter(stack, cursor, ply + 1, selectivity.depth_after_skipping(frame), -frame.beta, HAIR - frame.beta)


@kernel
def _push_skip(rules: Rules, line: Line, ply: int) -> bool:
    before, after = line.states[ply], line.states[ply + 1]
    for index in range(len(before)):
        after[index] = before[index]
    skipped = skip_turn(rules, after)
    line.keys[ply + 1] = repetition_key(rules, after)
    return skipped


@kernel
def _list_moves(rules: Rules, search: Search, cursor: Record, frame: Record, ply: int, row: int) -> None:
    stack, judge = search.stack, search.judge
    if ply == cursor.root:
        frame.move_count = cursor.root_moves
    elif frame.depth > 0 or frame.in_check:
        frame.move_count = moves_at(rules, stack.line, ply, stack.moves[ply])
    else:
        frame.move_count = captures(rules, stack.line.states[ply], stack.moves[ply])
    frame.step, frame.has_policy = TRYING, row >= 0
    ordering.rank_by_rules(rules, stack, frame, ply)
    if frame.has_policy:
        ordering.rank_by_policy(
            stack, frame, ply, judge.cache.logits[row], judge.viewer.moves[judge.requests[0].symmetry]
        )
    if ply == cursor.root and not search.is_selective:  # the given order breaks ties
        for index in range(frame.move_count):
            stack.ranks[ply, index] = -index
    if search.is_selective and frame.depth >= 4 and frame.remembered == NO_MOVE and ply > cursor.root:
        frame.depth -= 1  # no earlier search found this position worth a visit


@kernel
def _try_next_move(rules: Rules, search: Search, cursor: Record, frame: Record, ply: int) -> None:
    """The first move gets the whole window. The others are only asked whether they beat it, which is far cheaper."""
    stack, state = search.stack, search.stack.line.states[ply]
    improving = selectivity.is_improving(stack, ply, cursor.root)
    while frame.tried < frame.move_count and frame.alpha < frame.beta:
        rank = ordering.take_next(stack, frame, ply)
        frame.is_quiet = gain(rules, state, frame.move) == 0
        cursor.considered += frame.depth > 0
        prunes = ply > cursor.root and selectivity.may_prune(frame) and (frame.depth <= 0 or _bets(search))
        futile = prunes and frame.is_quiet and (frame.depth <= 0 or selectivity.is_futile(frame, rank, improving))
        if (futile and frame.depth <= 0) or (
            prunes and not futile and selectivity.loses_material(rules, state, frame, search.is_selective)
        ):
            cursor.pruned += frame.depth > 0
            continue
        push(rules, stack.line, ply, frame.move)
        gives_check = in_check(rules, stack.line.states[ply + 1])
        if futile and not gives_check:
            cursor.pruned += 1
            continue
        extends = gives_check and search.is_selective and frame.depth > 0 and ply < cursor.root + LONGEST_EXTENSION
        frame.move_depth = frame.depth - 1 + (extends and not futile)
        less = selectivity.reduction(frame, rank, improving, gives_check) if search.is_selective else 0
        frame.is_reduced, frame.is_scouting = less > 0, frame.searched > 0 and frame.depth > 0 and not is_scout(frame)
        frame.searched += 1
        cursor.reduced += frame.is_reduced
        _search_move(stack, cursor, frame, ply, frame.move_depth - less)
        return
    _close(search, cursor, frame, ply)


@kernel
def _search_move(stack: Stack, cursor: Record, frame: Record, ply: int, depth: int) -> None:
    enter(stack, cursor, ply + 1, depth, -frame.alpha - HAIR if frame.is_scouting else -frame.beta, -frame.alpha)


@kernel
def _take_score(search: Search, cursor: Record, frame: Record, ply: int, score: float) -> None:
    """Return from the move being searched. If a shortcut showed it to be good, it is searched again without."""
    cursor.ply = ply
    if frame.move == SKIPPED_TURN:
        if score >= frame.beta:
            frame.best, frame.searched = score if score < DECIDED else frame.beta, 1
            _close(search, cursor, frame, ply)
    elif score > frame.alpha and (frame.is_reduced or (frame.is_scouting and score < frame.beta)):
        frame.is_scouting, frame.is_reduced = frame.is_scouting and frame.is_reduced, False
        _search_move(search.stack, cursor, frame, ply, frame.move_depth)
    else:
        frame.best = max(frame.best, score)
        if score > frame.alpha:
            frame.alpha, frame.best_move = score, frame.move
        if score >= frame.beta and frame.is_quiet and frame.depth > 0:
            ordering.learn_from_cut_off(search.stack, frame, ply)


@kernel
def _close(search: Search, cursor: Record, frame: Record, ply: int) -> None:
    frame.step = CLOSED
    table.remember(search.table[table.slot_of(search.table, frame.key)], frame, ply, cursor.root)
