"""Which of a file's games are kept."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from plyground.importers.ratings import parse_rating
from plyground.records.record import ENDED_BY_RULES, RESIGNATION, GameRecord
from plyground.settings import Settings

ENDINGS = {"scored": (ENDED_BY_RULES, "score"), "played": (ENDED_BY_RULES, "score", RESIGNATION)}


class RejectedError(Exception):
    """The message is the reason under which the game is counted."""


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
