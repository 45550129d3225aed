"""Ranks and ratings on one scale, the European one: 1 dan is 2100, and a rank is 100 points."""

import re

FIRST_DAN, FIRST_PROFESSIONAL = 2100, 2700
KYU, DAN, PROFESSIONAL = "k级級급", "d段단", "p"


def parse_rating(text: str) -> float | None:
    """Such as `2250`, `2250?`, `3k`, `17k*`, `2 dan` or `9p`. None if it is neither a rating nor a rank."""
    text = re.sub(r"^\s*([1-3])[,.'\s](\d{3})\b", r"\1\2", text)  # a spreadsheet's thousands
    found = re.match(r"\s*(\d{1,4})(?:\.\d+)?\s*(\w?)", text.lower())
    if found is None:
        return None
    number, unit = int(found[1]), found[2]
    if not unit:
        return number if number >= 100 else None
    if unit in KYU and 1 <= number <= 35:
        return FIRST_DAN - 100 * number
    if unit in DAN + PROFESSIONAL and 1 <= number <= 9:
        return FIRST_PROFESSIONAL + 30 * (number - 1) if unit == PROFESSIONAL else FIRST_DAN + 100 * (number - 1)
    return None
