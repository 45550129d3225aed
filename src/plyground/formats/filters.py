"""Which games an import keeps: by the players' ratings, the result, the time control and the player's name."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from plyground.records.record import AGREEMENT, ENDED_BY_RULES, RESIGNATION, GameRecord
from plyground.system.settings import Settings

KEPT_ENDINGS = {"scored": (ENDED_BY_RULES, "score"), "played": (ENDED_BY_RULES, "score", RESIGNATION, AGREEMENT)}
FIRST_DAN_RATING = 2100
FIRST_PROFESSIONAL_RATING = 2700
KYU = "k级級급"
DAN = "d段단"
NUMERALS = "一二三四五六七八九"
AMATEUR_MARK = re.compile(r"业余|業餘|アマ|아마(?:추어)?|^ama(?:teur)?")
PROFESSIONAL_MARK = re.compile(r"职业|職業|专业|專業|プロ|프로|^p(?:ro)?(?=\s*\d)|(?<=dan) ?pro\w*")


class RejectedError(Exception):
    """A game is not kept, and is counted under `reason`. A fault in the file has a `detail`; a filter gives none."""

    def __init__(self, reason: str, detail: str = "", line: int | None = None) -> None:
        super().__init__(reason)
        self.detail = detail
        self.line = line


def parse_rating(text: str) -> float | None:
    """The rating in `2250`, `2250?`, `3k`, `17k*`, `2 dan`, `9p`, `5段` or `P9段`, or None if the text has none.

    Go ranks are put on the European scale: 1 dan is 2100, and an amateur rank is 100 points.
    """
    text = text if text.isdigit() else _westernise_rank(text)
    text = re.sub(r"^\s*([1-3])[,.'\s](\d{3})\b", r"\1\2", text)  # a spreadsheet's thousands
    text = re.sub(r"^\d\.\d+e\+?0?[23]$", lambda number: f"{float(number[0]):.0f}", text)  # and its exponents
    found = re.match(r"\s*(\d{1,4})(?:\.\d+)?\s*(\w?)", text.lower())
    if found is None:
        return None
    number = int(found[1])
    unit = found[2]
    if not unit:
        return number if number >= 100 else None
    if unit in KYU and 1 <= number <= 35:
        return FIRST_DAN_RATING - 100 * number
    if unit in DAN and 1 <= number <= 9:
        return FIRST_DAN_RATING + 100 * (number - 1)
    return FIRST_PROFESSIONAL_RATING + 30 * (number - 1) if unit == "p" and 1 <= number <= 9 else None


def _westernise_rank(text: str) -> str:
    """`P9段` becomes `9p`, and `十五级` becomes `15级`. By custom, a dan in Chinese numerals is a professional's."""
    text = unicodedata.normalize("NFKC", text).lower().strip()
    text, is_amateur = AMATEUR_MARK.subn("", text)
    text, is_professional = PROFESSIONAL_MARK.subn("", text)
    text = re.sub("[初초](?=[段단])", NUMERALS[0], text).strip()
    if spelt := re.match(f"(?:([二三]?)(十))?([{NUMERALS}]?)(?=[{KYU}{DAN}])(?<=.)", text):
        tens = NUMERALS.index(spelt[1]) + 1 if spelt[2] else 0
        units = NUMERALS.index(spelt[3]) + 1 if spelt[3] else 0
        text = f"{10 * tens + units}{text[spelt.end() :]}"
        is_professional |= not is_amateur and text[-1] in DAN
    return re.sub(r"(?<=\d)\D*$", "p", text) if is_professional else text


def _validate_rating(value: Any) -> float:
    if (rating := parse_rating(str(value))) is None:
        raise ValueError("it should be a rating such as 1800, or a rank such as 3k or 1d")
    return rating


Rating = Annotated[float, BeforeValidator(_validate_rating)]


class Filters(Settings):
    """The filters for any game. Each `check_` method raises `RejectedError` for a game that is not kept."""

    min_rating: Rating | None = None
    """The lowest rating for both players of a file's game: a number, or a rank such as 3k."""
    max_rating: Rating | None = None
    """The highest rating for both players of a file's game."""
    result: Literal["any", "known", "played", "scored"] = "any"
    """Which results are kept: any, known, played (not on time or by forfeit) or scored."""

    @model_validator(mode="after")
    def _ratings_are_in_order(self) -> Self:
        if self.min_rating and self.max_rating and self.min_rating > self.max_rating:
            raise ValueError("min_rating is above max_rating")
        return self

    def check_ratings(self, *ratings: float | None) -> None:
        if not self.min_rating and not self.max_rating:
            return
        for rating in ratings:
            if rating is None:
                raise RejectedError("unrated")
            if not (self.min_rating or rating) <= rating <= (self.max_rating or rating):
                raise RejectedError("rating")

    def check_result(self, record: GameRecord) -> None:
        if self.result != "any" and record.result is None:
            raise RejectedError("no result")
        if self.result in KEPT_ENDINGS and record.ending not in KEPT_ENDINGS[self.result]:
            raise RejectedError(f"ended by {record.ending}")


class ChessFilters(Filters):
    """The filters for chess, and how the evaluations in a table are to be read."""

    min_time: float | None = Field(None, ge=0)
    """The shortest time control, as a player's seconds for 40 moves: 3+2 is 260."""
    max_time: float | None = Field(None, ge=0)
    """The longest time control, as a player's seconds for 40 moves."""
    player: str | None = None
    """Keep only this player's games, and learn only this player's moves."""
    evaluation_side: Literal["white", "mover"] = "white"
    """Whose side a table's evaluations are from: white or mover."""
    evaluation_unit: Literal["auto", "centipawns", "pawns", "value"] = "auto"
    """Of a table's evaluations: centipawns, pawns, value (-1 to 1), or auto to infer it."""

    @field_validator("player", mode="before")
    @classmethod
    def _name_may_be_all_digits(cls, name: Any) -> Any:
        return str(name) if isinstance(name, int) else name

    @model_validator(mode="after")
    def _times_are_in_order(self) -> Self:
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
        """The sides whose moves are learnt, given White's name and Black's. Raises `RejectedError` if neither's are."""
        if self.player is None:
            return {0, 1}
        if sides := {side for side, name in enumerate(names) if _name_parts(name) == _name_parts(self.player)}:
            return sides
        raise RejectedError("other players")


def _name_parts(name: str) -> list[str]:
    """A name's words, sorted, so that `Paul Morphy` equals `Morphy, Paul`."""
    return sorted(name.casefold().replace(",", " ").split())
