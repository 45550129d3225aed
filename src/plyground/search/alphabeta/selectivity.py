"""Where a selective search saves its effort. Each rule is a bet, which an exact search does not make."""

from math import isnan, log

from plyground.games.arrays import Record, State
from plyground.games.compiling import kernel
from plyground.games.rules import Rules, wins_at_least
from plyground.search.alphabeta.stack import DECIDED, HAIR, Stack

FUTILITY_PER_PLY, FUTILITY_DEPTH = 80, 7
HOPELESS_MARGIN, HOPELESS_PER_PLY = 90, 90
CAPTURE_MARGIN = 150


@kernel
def is_scout(frame: Record) -> bool:
    """Whether the frame only tests a bound. The others lie on what may become the principal variation."""
    return bool(frame.beta - frame.alpha < 2 * HAIR)


@kernel
def is_improving(stack: Stack, ply: int, root: int) -> bool:
    """Whether the mover stands better than before its last move."""
    return (
        ply < root + 2 or isnan(stack.frames[ply - 2].static) or stack.frames[ply].static > stack.frames[ply - 2].static
    )


@kernel
def is_far_ahead(frame: Record, improving: bool) -> bool:
    """Reverse futility: a few plies will not bring this score down to beta."""
    margin = FUTILITY_PER_PLY * (frame.depth - 0.7 * improving)
    return bool(frame.depth <= FUTILITY_DEPTH and frame.static - margin >= frame.beta)


@kernel
def depth_after_skipping(frame: Record) -> int:
    """The null move: if even giving the turn away keeps the score above beta in a shallow search, a move will too."""
    return int(frame.depth - 4 - frame.depth // 3 - min(3, int(frame.static - frame.beta) // 200))


@kernel
def is_futile(frame: Record, rank: float, improving: bool) -> bool:
    """Whether a quiet move near the horizon comes too late in the order, or from too far behind, to matter."""
    if frame.in_check or frame.depth > FUTILITY_DEPTH:
        return False
    if frame.has_policy and -rank > 2.0 + 0.9 * frame.depth:
        return True
    if frame.tried > (3 + frame.depth**2) * (1 if improving else 0.6) + 1:
        return True
    return bool(frame.static + HOPELESS_MARGIN + HOPELESS_PER_PLY * frame.depth <= frame.alpha)


@kernel
def loses_material(rules: Rules, state: State, frame: Record, is_selective: bool) -> bool:
    """Past the horizon a capture must at least break even. Before it, the deeper the search the more it may lose."""
    if frame.depth > 0:
        least = -30 * frame.depth**2 if frame.is_quiet else -90 * frame.depth
    else:
        least = (
            int(max(0.0, min(1.0, frame.alpha - frame.static - CAPTURE_MARGIN)))
            if is_selective and not frame.in_check
            else 0
        )
    return frame.depth <= FUTILITY_DEPTH and not wins_at_least(rules, state, frame.move, least)


@kernel
def may_prune(frame: Record) -> bool:
    """Not until some move is known to avoid a forced loss."""
    return bool(frame.best > -DECIDED)


@kernel
def reduction(frame: Record, rank: float, improving: bool, gives_check: bool) -> int:
    """Late moves are searched less deep, and again in full if they surprise. With a policy, unlikely ones are."""
    if frame.depth < 3 or frame.searched < 1 + (not is_scout(frame)) or (not frame.is_quiet and rank > 0):
        return 0
    lateness = -0.6 * rank if frame.has_policy else log(frame.searched + 1.0)
    plies = 0.8 + log(frame.depth) * lateness / 2.3 + 0.5 * (not improving) - (not is_scout(frame)) - gives_check
    if not frame.has_policy:
        plies -= max(-1.0, min(1.0, 1.5 * rank)) if frame.is_quiet else 1.0
    return int(max(0, min(frame.move_depth - 1, int(plies))))
