"""What is kept of one game."""

from dataclasses import dataclass, field, replace

from plyground.games.position import START, Position

ENDED_BY_RULES = "rules"
RESIGNATION, AGREEMENT = "resignation", "agreement"
ENGINE = "engine"
"""The source of the games that an outside engine plays to make labels."""
UNPLAYED = "unplayed"
"""The ending of a record that is one evaluated position. Its move is a placeholder, which nobody chose."""
UNEARNED_ENDINGS = ("time", "forfeit")
"""Their results say little about the board, so they are no value targets."""


@dataclass
class GameRecord:
    """The lists have one entry a ply. No board is stored: replaying the moves gives any encoding."""

    start: str = START
    source: str = "selfplay"
    result: float | None = None
    """1, 0 or -1 for the side that moves first in this record; None if unknown."""
    ending: str = "unfinished"
    moves: list[int] = field(default_factory=list)
    policy_moves: list[list[int]] = field(default_factory=list)
    policy_visits: list[list[int]] = field(default_factory=list)
    """Raw counts for `policy_moves`, before any temperature."""
    weights: list[float] = field(default_factory=list)
    """How much there is to learn from the ply: 0 for a random opening move, or after a quick search."""
    values: list[float | None] = field(default_factory=list)
    """The search's value for the side to move, if there was a search."""

    @classmethod
    def of_value(cls, position: Position, value: float) -> "GameRecord":
        """A record that teaches the mover's value in a starting position, and no move."""
        record = cls(position.start, ending=UNPLAYED)
        record._add(int(position.legal_moves[0]), {}, 1.0, value)
        return record

    @property
    def teaches_moves(self) -> bool:
        """Whether some ply that is learnt from has a policy target."""
        return any(weight and policy for weight, policy in zip(self.weights, self.policy_moves, strict=True))

    @property
    def lessons(self) -> int:
        """How many plies are learnt from."""
        return len(self.weights) - self.weights.count(0)

    def add_searched_move(self, move: int, visit_counts: dict[int, int], value: float | None) -> None:
        self._add(move, {option: visits for option, visits in visit_counts.items() if visits}, 1.0, value)

    def add_judged_move(self, move: int, value: float) -> None:
        """Its position is not learnt from, but its value counts towards the targets of those before."""
        self._add(move, {}, 0.0, value)

    def add_played_move(self, move: int) -> None:
        """A move to imitate, of a person or an engine."""
        self._add(move, {move: 1}, 1.0, None)

    def add_unlabelled_move(self, move: int) -> None:
        self._add(move, {}, 0.0, None)

    def finish(self, end: Position) -> None:
        self.finish_with(end.result)

    def finish_with(self, movers_result: int) -> None:
        """The result is for the side that would move next."""
        self.result = float(-movers_result if len(self.moves) % 2 else movers_result)
        self.ending = ENDED_BY_RULES

    def as_played(self) -> "GameRecord":
        """With each move played as its own target. Games of ours keep their labels: some of their moves are random."""
        if self.source in (ENGINE, "selfplay") or self.ending == UNPLAYED:
            return self
        return replace(self, policy_moves=[[move] for move in self.moves], policy_visits=[[1] for _ in self.moves])

    def _add(self, move: int, policy: dict[int, int], weight: float, value: float | None) -> None:
        self.moves.append(move)
        self.policy_moves.append(list(policy))
        self.policy_visits.append(list(policy.values()))
        self.weights.append(weight)
        self.values.append(value)
