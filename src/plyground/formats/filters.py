"""Which of a file's games are kept."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from plyground.formats.ratings import parse_rating
from plyground.records.record import AGREEMENT, ENDED_BY_RULES, RESIGNATION, GameRecord
from plyground.system.settings import Settings

ENDINGS = {"scored": (ENDED_BY_RULES, "score"), "played": (ENDED_BY_RULES, "score", RESIGNATION, AGREEMENT)}


class RejectedError(Exception):
    """The message is the reason under which the game is counted. A fault in the file has a `detail`; a filter none."""

    def __init__(self, reason: str, detail: str = "", line: int | None = None) -> None:
        super().__init__(reason)
        self.detail, self.line = detail, line


def _rating(value: Any) -> float:
    if (rating := parse_rating(str(value))) is None:
        raise ValueError("it should be a rating such as 1800, or a rank such as 3k or 1d")
    return rating


Rating = Annotated[float, BeforeValidator(_rating)]


class Filters(Settings):
    """The ratings hold for both players."""

    min_rating: Rating | None = None
    max_rating: Rating | None = None
    result: Literal["any", "known", "played", "scored"] = "any"

    @model_validator(mode="after")
    def _some_rating_fits(self) -> Self:
        if self.min_rating and self.max_rating and self.min_rating > self.max_rating:
            raise ValueError("min_rating is above max_rating")
        return self

    def check_ratings(self, *ratings: float | None) -> None:
        for rating in ratings if self.min_rating or self.max_rating else ():
            if rating is None:
                raise RejectedError("unrated")
            if not (self.min_rating or rating) <= rating <= (self.max_rating or rating):
                raise RejectedError("rating")

    def check_result(self, record: GameRecord) -> None:
        if self.result != "any" and record.result is None:
            raise RejectedError("no result")
        if self.result in ENDINGS and record.ending not in ENDINGS[self.result]:
            raise RejectedError(f"ended by {record.ending}")


class ChessFilters(Filters):
    min_time: float | None = Field(None, ge=0)
    max_time: float | None = Field(None, ge=0)
    """A player's seconds for 40 moves."""
    player: str | None = None
    """Only this player's games are kept, and only this player's moves are learnt."""
    evaluation_side: Literal["white", "mover"] = "white"
    """Whose side a table's evaluations are from."""
    evaluation_unit: Literal["auto", "centipawns", "pawns", "value"] = "auto"
    """A value runs from -1 to 1. With `auto`, the column's name or its numbers decide."""

    @field_validator("player", mode="before")
    @classmethod
    def _may_be_all_digits(cls, name: Any) -> Any:
        return str(name) if isinstance(name, int) else name

    @model_validator(mode="after")
    def _some_time_fits(self) -> Self:
        if self.min_time and self.max_time is not None and self.min_time > self.max_time:
            raise ValueError("min_time is above max_time")
        return self

    def check_time(self, seconds: float | None) -> None:
        if self.min_time is None and self.max_time is None:
            return
        if seconds is None:
            raise RejectedError("no time control")
        if seconds < (self.min_time or 0) or (self.max_time is not None and seconds > self.max_time):
            raise RejectedError("time control")

    def sides_kept(self, *names: str) -> set[int]:
        if self.player is None:
            return {0, 1}
        if sides := {side for side, name in enumerate(names) if _words(name) == _words(self.player)}:
            return sides
        raise RejectedError("other players")


def _words(name: str) -> list[str]:
    """So that `Paul Morphy` finds `Morphy, Paul`."""
    return sorted(name.casefold().replace(",", " ").split())
