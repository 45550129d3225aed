"""The ladder of opponents that each generation is measured against, and how it grows when the agent outgrows it."""

from plyground.players.specs import MAX_DEPTH, MAX_SECONDS, MinimaxSpec, RandomSpec, TreeSpec, parse_spec, with_keys
from plyground.search.tree import MAX_SIMULATIONS

OUTGROWN_SCORE = 0.9
"""Above this score a match says little, since a much stronger agent could not score much more."""
EFFORT_FACTOR = 4
MORE_DEPTH = 2


def stronger_opponent(text: str) -> str | None:
    """The same kind of player with a longer search, or None if it has no search that can be made longer."""
    spec = parse_spec(text)
    if isinstance(spec, RandomSpec):
        return "rollout:sims=100"
    if not isinstance(spec, TreeSpec | MinimaxSpec):
        return None
    longer: dict[str, float] = {}
    if spec.seconds:
        longer["seconds"] = min(MAX_SECONDS, EFFORT_FACTOR * spec.seconds)
    if isinstance(spec, TreeSpec) and (spec.sims or not spec.seconds):
        longer["sims"] = min(MAX_SIMULATIONS, EFFORT_FACTOR * spec.budget().simulations)
    if isinstance(spec, MinimaxSpec) and (spec.depth or not spec.seconds):
        longer["depth"] = min(MAX_DEPTH, MORE_DEPTH + spec.max_depth())
    stronger = with_keys(text, longer)
    return None if parse_spec(stronger) == spec else stronger
