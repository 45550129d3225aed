"""Engines' evaluations as people spell them, such as `+35`, `-1,200`, `0.35`, `#-3` or `M3`."""

import re
import unicodedata
from collections.abc import Iterable
from statistics import median

from plyground.formats.filters import RejectedError
from plyground.games.scores import value_of
from plyground.system.errors import excerpt

CENTIPAWNS, PAWNS, VALUE = "centipawns", "pawns", "value"
UNKNOWN = ""
MISSING = ("", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null")
SIGNS = str.maketrans("\u2212\u2012\u2013\u2014", "----", "'\u2019_")
MATE = re.compile(r"([-+]?)(?:#|m|mate|matein)([-+]?)\d{1,4}")
NUMBER = re.compile(r"(?:cp)?([-+]?(?:\d{1,12}(?:[.,]\d{1,20}){0,3}\.?|[.,]\d{1,20})(?:e[-+]?\d{1,2})?)(?:cp)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
MOST_TYPICAL_PAWNS = 20
"""A column whose median is larger than this is in centipawns, even if it has fractions."""


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def is_evaluation(text: str) -> bool:
    plain = _plain(text)
    return bool(MATE.fullmatch(plain) or NUMBER.fullmatch(plain))


def unit_of(name: str, column: Iterable[str]) -> str:
    """The unit that a column's name states, or else that its numbers show. `1.200` alone shows none."""
    if re.search("cp|centipawn|^ce$", name):
        return CENTIPAWNS
    if "pawn" in name:
        return PAWNS
    numbers = [found[1] for text in column if (found := NUMBER.fullmatch(_plain(text)))]
    clear = [_number(text, PAWNS) for text in numbers if not THOUSANDS.fullmatch(text)]
    sizes = [abs(number) for number in clear if number]
    if not sizes:
        return UNKNOWN
    if name == VALUE and max(sizes) <= 1:
        return VALUE
    has_fractions = any(size % 1 for size in sizes) or any(re.search(r"[.,]00$", text) for text in numbers)
    return PAWNS if has_fractions and median(sizes) <= MOST_TYPICAL_PAWNS else CENTIPAWNS


def read_evaluation(text: str, unit: str) -> float:
    """The value from -1 to 1, for the side that the text scores from."""
    plain = _plain(text)
    if mate := MATE.fullmatch(plain):
        return -1.0 if "-" in mate.groups() else 1.0
    found = NUMBER.fullmatch(plain)
    unit = CENTIPAWNS if "cp" in plain else unit
    number = _number(found[1], unit) if found else None
    if number is None or (unit == VALUE and abs(number) > 1):
        raise RejectedError("unreadable evaluation", excerpt(text, 30))
    if unit == UNKNOWN and number:
        cure = "Say which with --evaluation-unit"
        raise RejectedError("ambiguous evaluation", f"{excerpt(text, 30)} may be pawns or centipawns. {cure}")
    if unit == VALUE:
        return number
    return value_of(100 * number if unit == PAWNS else number)


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).translate(SIGNS).lower().split())


def _number(text: str, unit: str) -> float | None:
    """A comma or a point before three digits separates thousands in centipawns, and is a decimal mark otherwise."""
    if unit == CENTIPAWNS and (grouped := THOUSANDS.fullmatch(text)):
        text = text.replace(grouped[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
