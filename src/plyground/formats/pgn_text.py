"""PGN's syntax: cutting a stream into games, and a game into its tags and its main line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from plyground.formats.filters import RejectedError
from plyground.formats.text_lines import CUT_OFF, MAX_LENGTH, TOO_LONG, Lines
from plyground.system.errors import excerpt

TAG = re.compile(r'\s*\[\s*(\w+)\s*"(.{0,4000}?)"\s*\](?!\s*"\s*\])')
"""Real files leave quotes and backslashes unescaped, so a value ends at its first `"]`."""
TAG_START = re.compile(r'\s*\[\s*(\w+)\s*"')
FIRST_MOVE = re.compile(r"\s*(?:\{[^}]*\}\s*)?1\s*\.?\s*(?:[a-h][2-4]|[A-Z♘♞][a-h][13])")
GLUED_GAME = re.compile(r'(?<=[012*])(?=\s*\[Event ")')
ENDED = re.compile(r"(1-0|0-1|1/2|½|\*)\s*(\{[^}]*\})?$")
TOKEN = re.compile(r"\{[^}]*\}?|;.*|[()]|\$\d+|\d+\s*[.…][.…\s]*|[^\s(){;$]+|\$")
RESULTS = {"1-0": 1.0, "0-1": -1.0, "1/2-1/2": 0.0, "½-½": 0.0, "1/2": 0.0, "*": None}
NULL_MOVES = ("--", "Z0", "0000", "@@@@")
NUMBER = re.compile(r"([0-9]{1,6})[.…\s]*")
REMARK = re.compile(r"[^\w{}\[\]]+|N|e\.?p\.?")
"""Such as `!?`, `+-` or a novelty's mark."""


class PgnText(NamedTuple):
    first_line: int
    text: str


@dataclass
class MainLine:
    source: PgnText
    tags: dict[str, str] = field(default_factory=dict)
    """By name, in lower case."""
    moves: list[str] = field(default_factory=list)
    comments: dict[int, str] = field(default_factory=dict)
    """By the number of plies before them."""
    result: str | None = None
    """The mark that ends the moves."""
    _body: int = 0
    _tokens: list[int] = field(default_factory=list)

    def refusal(self, reason: str, ply: int) -> RejectedError:
        return self._refusal(reason, self._tokens[ply])

    def _refusal(self, reason: str, index: int) -> RejectedError:
        token = next(islice(TOKEN.finditer(self.source.text, self._body), index, None))
        line = self.source.first_line + self.source.text.count("\n", 0, token.start())
        return RejectedError(reason, excerpt(token[0], 30), line)


def split_games(lines: Lines, name: str) -> Iterator[PgnText]:
    """The text of each game. Titles between games are passed over.

    A game past the limit of length has `CUT_OFF` for its text, which `read_main_line` rejects.
    """
    game, first, size, last = list[str](), 1, 0, ""
    has_tags = has_moves = in_comment = False
    for number, whole in lines:
        length = len(whole) + 1
        if whole.endswith(CUT_OFF):
            length = MAX_LENGTH + 1
            whole = _stand_in(whole)
        for line in GLUED_GAME.split(whole) if whole.find("[Event ", 1) > 0 else [whole]:
            tag = TAG.match(line) if not in_comment or line.startswith('[Event "') else None
            if tag:
                is_new = has_moves or not has_tags or (tag[1] == "Event" and not game[-1])
            else:
                is_new = not in_comment and bool(FIRST_MOVE.match(line)) and (not has_tags or bool(ENDED.search(last)))
            if is_new:
                if has_tags or has_moves:
                    yield PgnText(first, "\n".join(game) if size <= MAX_LENGTH else CUT_OFF)
                game, first, size, last = [], number, 0, ""
                has_tags, has_moves, in_comment = bool(tag), not tag, False
            line = "" if line.startswith(("%", "#")) and not in_comment else line
            game.append(line)
            if line and not (tag and line.endswith("]")):
                last, has_moves = line, has_moves or has_tags
                in_comment = _ends_in_comment(line, in_comment)
        size += length
        if size > MAX_LENGTH:
            del game[:-1]
    if has_tags or has_moves:
        yield PgnText(first, "\n".join(game) if size <= MAX_LENGTH else CUT_OFF)


def _stand_in(start: str) -> str:
    """A short line that divides games as the overlong line with this start would."""
    if tag := TAG_START.match(start):
        return f'[{tag[1]} "?"]'
    return "1. e4 *" if FIRST_MOVE.match(start) else "} *"


def _ends_in_comment(line: str, in_comment: bool) -> bool:
    if not in_comment and "{" not in line:
        return False
    comments = re.findall(r"\{[^}]*\}?|;.*", "{" * in_comment + line)
    return bool(comments[-1].startswith("{") and not comments[-1].endswith("}"))


def read_main_line(source: PgnText) -> MainLine:
    """Variations are passed over unread, to any depth. Every other word must be a move, or be known to be none."""
    if source.text == CUT_OFF:
        raise RejectedError("too long", TOO_LONG)
    line, depth = MainLine(source), 0
    while tag := TAG.match(source.text, line._body):
        line.tags[tag[1].lower()], line._body = tag[2].replace('\\"', '"').strip(), tag.end()
    first_mover, offsets = int(" b " in line.tags.get("fen", "").lower()), set[int]()
    for index, token in enumerate(TOKEN.findall(source.text, line._body)):
        first = token[0]
        if first in "{;$":
            if first == "{" and not token.endswith("}"):
                raise line._refusal("unclosed comment", index)
            if first == "{" and depth == 0:
                line.comments[len(line.moves)] = line.comments.get(len(line.moves), "") + token
        elif first in "()":
            depth += 1 if first == "(" else -1
            if depth < 0 and line.result is None:
                raise line._refusal("unbalanced variation", index)
        elif depth > 0:
            continue
        elif line.result is not None:
            if re.fullmatch(r"[NBRQK]?[a-h]?x?[a-h][1-8][+#]?", token):
                raise line._refusal("moves after the result", index)
        elif token in NULL_MOVES:
            raise line._refusal("null move", index)
        elif token in RESULTS:
            line.result = token
        elif first in "0123456789" and (number := NUMBER.fullmatch(token)):
            offsets.add(int(number[1]) - (first_mover + len(line.moves)) // 2)
            if len(offsets) > 1:  # as when a comment that was left open has swallowed some moves
                raise line._refusal("moves missing or misnumbered", index)
        elif not REMARK.fullmatch(token):
            line.moves.append(token)
            line._tokens.append(index)
    if depth > 0 and line.result is None:
        raise RejectedError("unbalanced variation", "a '(' is never closed")
    return line
