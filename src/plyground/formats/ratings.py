"""Ranks and ratings on one scale, the European one: 1 dan is 2100, and a rank is 100 points."""

import re
import unicodedata

FIRST_DAN, FIRST_PROFESSIONAL = 2100, 2700
KYU, DAN, PROFESSIONAL = "k级級급", "d段단", "p"
NUMERALS = "一二三四五六七八九"
AMATEUR_MARK = re.compile(r"业余|業餘|アマ|아마(?:추어)?|^ama(?:teur)?")
PROFESSIONAL_MARK = re.compile(r"职业|職業|专业|專業|プロ|프로|^p(?:ro)?(?=\s*\d)|(?<=dan) ?pro\w*")


def parse_rating(text: str) -> float | None:
    """Such as `2250`, `2250?`, `3k`, `17k*`, `2 dan`, `9p`, `5段` or `P9段`. None if it is no rating and no rank."""
    text = text if text.isdigit() else _in_western_form(text)
    text = re.sub(r"^\s*([1-3])[,.'\s](\d{3})\b", r"\1\2", text)  # a spreadsheet's thousands
    text = re.sub(r"^\d\.\d+e\+?0?[23]$", lambda number: f"{float(number[0]):.0f}", text)  # and its exponents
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


def _in_western_form(text: str) -> str:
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
    return re.sub(r"(?<=\d)\D*$", PROFESSIONAL, text) if is_professional else text
