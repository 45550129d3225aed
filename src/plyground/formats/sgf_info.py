"""The result and the komi of an SGF game, as servers spell them in English, Chinese, Japanese and Korean."""

import re
import unicodedata
from typing import NamedTuple

from plyground.formats.filters import RejectedError
from plyground.games.go.setups import parse_komi
from plyground.records.record import RESIGNATION
from plyground.system.errors import UserError

DRAW = re.compile(r"^(?:0|d|draw|jigo|tie)$|和棋|和局|平局|^和$|持碁|ジゴ|引き?分|무승부|빅")
COLOUR = re.compile(r"(?P<black>\bb(?:lack)?(?![a-z])|[黑黒흑]|先番)|\bw(?:hite)?(?![a-z])|[白백]")
WINS = re.compile(r"\+|\bw[io]ns?\b|[胜勝승]")
LOSES = re.compile(r"\blos[et]|resign|forfeit|[负負败敗输輸패]|投了|超[时時]|[弃棄][权權]")
ENDINGS = {
    "time": r"\+\s*t\b|time|超[时時]|时间|時間|切れ|시간",
    RESIGNATION: r"\+\s*r\b|\bres|中[盘盤押]|认输|認輸|投[了子]|不[计計]|불계",
    "forfeit": r"[弃棄][权權権]|犯[规規]|[违違][规規]|反則|不[战戰戦]|[断斷掉][线線]|[强強]退|반칙|기권|부전|몰수|실격",
    "score": r"\d|\+\s*(?:s|score|points?)?$|w[io]ns?\W*$|points|^\W*[^\x00-\x7f]",
}
"""The first that fits. Any other words, as in `B+F` or `W+Illegal move`, mean a forfeit."""
AMOUNT = re.compile(
    r"(?:(\d{1,3}(?:[.,]\d+)?)(?![\d/]))?[又 ]?(?:([13])/([24]))?\s*([子目点點집]?)\s*([半반]?)([子目집]?)"
)
CHINESE_RULES = re.compile(r"chin|^cn$|^zh|中[国國]|중국")
FOX_STONES = range(250, 401)
"""Fox's komis that are in hundredths of a stone, beside those with a quarter."""


class Result(NamedTuple):
    for_black: float | None
    ending: str
    lead: float | None = None
    """Black's, in points, if the game was counted and the file says by how much."""


def read_result(text: str) -> Result:
    """Such as `B+3.5`, `White wins on time`, `黑中盘胜` or `백 불계승`."""
    text = unicodedata.normalize("NFKC", text).lower().strip()
    if DRAW.search(text):
        return Result(0.0, "score", 0.0)
    verb = WINS.search(text) or LOSES.search(text)
    colours = list(COLOUR.finditer(text, 0, verb.start())) if verb else []
    if not colours:
        return Result(None, "unfinished")
    black_won = bool(colours[-1]["black"]) == bool(WINS.search(text))
    result = 1.0 if black_won else -1.0
    ending = next((ending for ending, words in ENDINGS.items() if re.search(words, text)), "forfeit")
    margin = _points(text[colours[-1].end() :]) if ending == "score" else None
    return Result(result, ending, margin and result * margin)


def read_komi(info: dict[str, str]) -> float:
    """In points. Chinese files may count it in stones, of two points each, as in `3.75` or `3又3/4子`."""
    text = unicodedata.normalize("NFKC", info.get("KM", "")).replace("\u2212", "-")
    if re.search("[子目点點집]", text) and (points := _points(text)) is not None:
        text = f"{-points if re.match('-|倒|逆|역', text) else points:g}"
    text = next(iter(text.split()), "0")
    if "foxwq" in info.get("AP", "").lower() and re.fullmatch(r"\d{1,3}", text):
        return _fox_komi(int(text), info)
    try:
        komi = parse_komi(text)
    except UserError:
        raise RejectedError("unreadable komi") from None
    return 2 * komi if komi in (2.75, 3.25, 3.75) and not _is_ours(info) else komi


def handicap_compensation(info: dict[str, str], stones: int) -> int:
    """The points that White gets for a handicap, beside the komi. Our own files have them in the komi already."""
    rules = info.get("RU", "").lower()
    if stones < 2 or _is_ours(info):
        return 0
    if CHINESE_RULES.search(rules):
        return stones
    return stones - 1 if rules == "aga" else 0


def _is_ours(info: dict[str, str]) -> bool:
    return "Plyground" in info.get("AP", "")


def _fox_komi(number: int, info: dict[str, str]) -> float:
    """Fox writes hundredths of a stone or of a point, and sometimes 0 for an even game's usual komi."""
    if number == 0 and info.get("HA", "0") == "0":
        return 7.5 if CHINESE_RULES.search(info.get("RU", "").lower()) else 6.5
    if number % 50 == 25 or number in FOX_STONES:
        return number / 50
    return number / 100 if number >= 50 else number


def _points(text: str) -> float | None:
    """The first amount in the text, such as `3.5`, `6目半` or `1又3/4子`."""
    for found in AMOUNT.finditer(text):
        whole, numerator, denominator, unit, half, last_unit = found.groups()
        if whole or numerator or half:
            amount = float((whole or "0").replace(",", ".")) + int(numerator or 0) / int(denominator or 1)
            return (amount + 0.5 * bool(half)) * (2 if "子" in (unit, last_unit) else 1)
    return None
