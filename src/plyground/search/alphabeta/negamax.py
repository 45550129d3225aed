"""Alpha-beta's main loop: negamax with principal variation search and quiescence.

A position's score is the best of its moves' scores, each of which is the opponent's score negated. Alpha is what
the mover is already sure of, and beta is what the opponent will not allow, so once a move reaches beta the rest are
skipped. At depth 0, the horizon, quiescence search goes on with captures alone until the position is quiet.

There is no recursion: each position on the current line has a frame in `stack`, which goes through the `Step`s.
So a search can pause after any step, for the clock, Ctrl-C or a network, none of which compiled code can reach.
"""

from math import isnan, nan
from typing import NamedTuple

from plyground.games.compiling import Record, Records, entry_point, kernel
from plyground.games.rules import (
    Line,
    Rules,
    captures,
    gain,
    in_check,
    is_mop_up,
    moves_at,
    outcome_at,
    push,
    reversible_plies,
)
from plyground.search.alphabeta import nnue, ordering, pruning, transposition
from plyground.search.alphabeta.evaluation import BY_NETWORK, BY_NNUE, Evaluation, static_score
from plyground.search.alphabeta.pruning import is_pv_node
from plyground.search.alphabeta.stack import DECISIVE, INFINITE, NO_MOVE, NULL_MOVE, NULL_WINDOW, WON, Stack, Step
from plyground.search.cache import MISS, look_up

PAUSED, DONE, NEEDS_NETWORK = range(3)
MAX_EXTENSION_PLY = 64  # checks are not extended further than this from the root


class Search(NamedTuple):
    """All the memory and settings of one search."""

    stack: Stack
    table: Records  # the transposition table
    evaluation: Evaluation
    has_tactics: bool
    is_selective: bool  # if not, the score is exactly that of plain minimax, and the table only orders moves


@entry_point
def resume(rules: Rules, search: Search, pause_at: int) -> int:
    """Search until the root has its score (DONE), the node count reaches `pause_at` (PAUSED), or NEEDS_NETWORK."""
    stack = search.stack
    evaluation = search.evaluation
    info = stack.infos[0]
    while info.nodes < pause_at:
        ply = info.ply
        frame = stack.frames[ply]
        if frame.step == Step.ENTER:
            _enter(rules, search, info, frame, ply)
        row = MISS  # where the cache has the network's answer for this position
        if _needs_network(rules, search, frame, ply):
            request = evaluation.requests[0]
            row = look_up(rules, evaluation.cache, evaluation.encoder, stack.line, ply, request, evaluation.planes)
            if row == MISS:
                return NEEDS_NETWORK
        if frame.step == Step.EVALUATE:
            _evaluate(rules, search, info, frame, ply, row)
        elif frame.step == Step.GENERATE_MOVES:
            _generate_moves(rules, search, info, frame, ply, row)
        elif frame.step == Step.SEARCH_MOVES:
            _search_next_move(rules, search, info, frame, ply)
        elif ply == info.root:
            return DONE
        else:
            if frame.searched == 0:
                info.leaves += 1
                info.leaf_plies += ply - info.root
            _return_score(search, info, stack.frames[ply - 1], ply - 1, -frame.best)
    return PAUSED


@kernel
def push_frame(stack: Stack, info: Record, ply: int, depth: int, alpha: float, beta: float) -> None:
    """Begin to search the position at `ply`. This stands for the recursive call negamax(depth, alpha, beta)."""
    frame = stack.frames[ply]
    frame.step = Step.ENTER
    frame.depth = depth
    frame.alpha = alpha
    frame.beta = beta
    frame.best = -INFINITE
    frame.static = nan
    frame.tried = frame.searched = 0
    frame.move = frame.best_move = frame.tt_move = NO_MOVE
    info.ply = ply


@kernel
def _enter(rules: Rules, search: Search, info: Record, frame: Record, ply: int) -> None:
    """Return at once if the game is over, the position is a repetition, or the transposition table has the score."""
    line = search.stack.line
    info.nodes += 1
    frame.step = Step.RETURN
    finished, result = outcome_at(rules, line, ply)
    if finished or (ply > info.root and _is_repetition(rules, line, ply)):
        frame.best = result * (WON - ply) if finished else 0.0
        return
    frame.key = transposition.key_at(line, ply, search.has_tactics)
    frame.in_check = in_check(rules, line.states[ply])
    entry = search.table[transposition.slot_of(search.table, frame.key)]
    if entry.key == frame.key and entry.bound:
        frame.tt_move = entry.move
        if search.is_selective:
            score = transposition.score_in(entry, ply)
            if ply > info.root and not is_pv_node(frame) and transposition.causes_cutoff(entry, frame, score):
                frame.best = score
                return
            frame.static = entry.static
    frame.step = Step.EVALUATE


@kernel
def _evaluate(rules: Rules, search: Search, info: Record, frame: Record, ply: int, row: int) -> None:
    """Score the position as it stands, and return early by standing pat, reverse futility or a null move."""
    stack = search.stack
    frame.step = Step.GENERATE_MOVES
    if search.evaluation.kind == BY_NNUE:
        nnue.update(rules, search.evaluation.nnue, stack.line.states[ply], ply)
    if _needs_static_score(search, frame):
        frame.static = static_score(rules, search.evaluation, stack.line, ply, row)
    if frame.depth <= 0:
        info.horizon_nodes += 1
        if not frame.in_check:  # standing pat: nobody has to capture
            frame.best = frame.static
            frame.alpha = max(frame.alpha, frame.static)
            if frame.best >= frame.beta or not search.has_tactics:
                _finish(search, info, frame, ply)
        return
    may_prune = _allows_forward_pruning(search) and not is_pv_node(frame) and ply > info.root
    if may_prune and frame.static >= frame.beta > -DECISIVE:
        follows_null_move = stack.frames[ply - 1].move == NULL_MOVE
        if pruning.is_far_ahead(frame, pruning.is_improving(stack, ply, info.root)):
            frame.best = (frame.static + frame.beta) / 2
            _finish(search, info, frame, ply)
        elif frame.depth >= 2 and not follows_null_move and pruning.push_null_move(rules, stack.line, ply):
            frame.move = NULL_MOVE
            push_frame(stack, info, ply + 1, pruning.null_move_depth(frame), -frame.beta, NULL_WINDOW - frame.beta)


@kernel
def _generate_moves(rules: Rules, search: Search, info: Record, frame: Record, ply: int, row: int) -> None:
    """List the moves, or past the horizon only the captures, and rank them so that the likeliest best come first."""
    stack = search.stack
    evaluation = search.evaluation
    if ply == info.root:
        frame.move_count = info.root_moves
    elif frame.depth > 0 or frame.in_check:
        frame.move_count = moves_at(rules, stack.line, ply, stack.moves[ply])
    else:
        frame.move_count = captures(rules, stack.line.states[ply], stack.moves[ply])
    frame.step = Step.SEARCH_MOVES
    frame.has_policy = row != MISS
    ordering.rank_by_rules(rules, stack, frame, ply)
    if frame.has_policy:
        logit_of_move = evaluation.encoder.moves[evaluation.requests[0].symmetry]
        ordering.rank_by_policy(stack, frame, ply, evaluation.cache.logits[row], logit_of_move)
    if ply == info.root and not search.is_selective:  # the given order breaks ties
        for index in range(frame.move_count):
            stack.ranks[ply, index] = -index
    if search.is_selective and frame.depth >= 4 and frame.tt_move == NO_MOVE and ply > info.root:
        frame.depth -= 1  # internal iterative reduction: no earlier search found this position worth a visit


@kernel
def _search_next_move(rules: Rules, search: Search, info: Record, frame: Record, ply: int) -> None:
    """Begin to search the next move that is not pruned. Finish if none is left, or if alpha has reached beta."""
    stack = search.stack
    state = stack.line.states[ply]
    improving = pruning.is_improving(stack, ply, info.root)
    in_quiescence = frame.depth <= 0
    # Nothing is pruned until some move is known to avoid a forced loss.
    may_prune = ply > info.root and frame.best > -DECISIVE and (in_quiescence or _allows_forward_pruning(search))
    while frame.tried < frame.move_count and frame.alpha < frame.beta:
        rank = ordering.take_next(stack, frame, ply)
        frame.is_quiet = gain(rules, state, frame.move) == 0
        info.considered += not in_quiescence
        futile = may_prune and frame.is_quiet and (in_quiescence or pruning.is_futile(frame, rank, improving))
        if futile and in_quiescence:
            continue
        if may_prune and not futile and pruning.loses_material(rules, state, frame, search.is_selective):
            info.pruned += not in_quiescence
            continue
        push(rules, stack.line, ply, frame.move)
        gives_check = in_check(rules, stack.line.states[ply + 1])
        if futile and not gives_check:
            info.pruned += 1
            continue
        extends = gives_check and search.is_selective and not in_quiescence and ply < info.root + MAX_EXTENSION_PLY
        frame.move_depth = frame.depth if extends and not futile else frame.depth - 1
        reduction = pruning.reduction(frame, rank, improving, gives_check) if search.is_selective else 0
        frame.is_reduced = reduction > 0
        frame.is_null_window = frame.searched > 0 and not in_quiescence and is_pv_node(frame)
        frame.searched += 1
        info.reduced += frame.is_reduced
        _search_move(stack, info, frame, ply, frame.move_depth - reduction)
        return
    _finish(search, info, frame, ply)


@kernel
def _search_move(stack: Stack, info: Record, frame: Record, ply: int, depth: int) -> None:
    """Push the frame of the position after the move, with the window (-beta, -alpha).

    Principal variation search gives only the first move that whole window. A null window asks each later move
    whether it beats alpha at all, which is far cheaper.
    """
    lower = -frame.alpha - NULL_WINDOW if frame.is_null_window else -frame.beta
    push_frame(stack, info, ply + 1, depth, lower, -frame.alpha)


@kernel
def _return_score(search: Search, info: Record, frame: Record, ply: int, score: float) -> None:
    """Give `frame` the score of its move. One that beat alpha on a reduced depth or a null window is searched again."""
    info.ply = ply
    if frame.move == NULL_MOVE:
        if score >= frame.beta:
            frame.best = score if score < DECISIVE else frame.beta
            frame.searched = 1
            _finish(search, info, frame, ply)
    elif score > frame.alpha and (frame.is_reduced or (frame.is_null_window and score < frame.beta)):
        if frame.is_reduced:  # first at its full depth, and only then with the whole window
            frame.is_reduced = False
        else:
            frame.is_null_window = False
        _search_move(search.stack, info, frame, ply, frame.move_depth)
    else:
        frame.best = max(frame.best, score)
        if score > frame.alpha:
            frame.alpha = score
            frame.best_move = frame.move
        if score >= frame.beta and frame.is_quiet and frame.depth > 0:
            ordering.learn_from_cut_off(search.stack, frame, ply)


@kernel
def _finish(search: Search, info: Record, frame: Record, ply: int) -> None:
    """Store the frame's result in the transposition table, and make it ready to return."""
    frame.step = Step.RETURN
    transposition.store(search.table[transposition.slot_of(search.table, frame.key)], frame, ply, info.root)


@kernel
def _is_repetition(rules: Rules, line: Line, ply: int) -> bool:
    """Whether the position has come up before. It could then be repeated again, so it already counts as a draw."""
    for back in range(4, min(ply, reversible_plies(rules, line.states[ply])) + 1, 2):  # Numba has no any
        if line.keys[ply - back] == line.keys[ply]:
            return True
    return False


@kernel
def _allows_forward_pruning(search: Search) -> bool:
    """Whether moves may be skipped unsearched. That is only safe where checks and captures show what is urgent."""
    return search.is_selective and search.has_tactics


@kernel
def _needs_static_score(search: Search, frame: Record) -> bool:
    return isnan(frame.static) and not frame.in_check and (frame.depth <= 0 or _allows_forward_pruning(search))


@kernel
def _needs_network(rules: Rules, search: Search, frame: Record, ply: int) -> bool:
    """Whether the frame's next step reads the network's value or its policy."""
    if search.evaluation.kind != BY_NETWORK or is_mop_up(rules, search.stack.line.states[ply]):
        return False
    if frame.step == Step.EVALUATE:
        return _needs_static_score(search, frame)
    return bool(frame.step == Step.GENERATE_MOVES and frame.depth > 0 and search.evaluation.has_policy)
