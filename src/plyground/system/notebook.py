"""HTML for notebooks. Every function escapes the text that it is given."""

import re
from collections.abc import Iterable, Sequence
from html import escape

BOARD_STYLE = (
    "display:inline-block;margin:0;padding:.6em .9em;border-radius:6px;background:#e3c388;color:#4a3a1c;"
    "font:16px/1.25 monospace"
)
STONE_STYLE = "display:inline-block;width:1ch;line-height:1ch;border-radius:50%;color:transparent"
STONE_COLOURS = {"X": "#1b1b1b", "O": "#fafafa"}


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return (
        f"<table><thead>{line('th', header)}</thead><tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )


def side_by_side(*parts: str) -> str:
    """Lay out pieces of HTML in a row, which wraps on a narrow page."""
    cells = "".join(f"<div>{part}</div>" for part in parts)
    return f'<div style="display:flex;flex-wrap:wrap;gap:1.5em;align-items:flex-start">{cells}</div>'


def text_board(drawing: str) -> str:
    """Show a board that is drawn as text. An X or an O that stands alone becomes a black or a white stone."""

    def stone(mark: re.Match[str]) -> str:
        colour = STONE_COLOURS[mark[0]]
        return f'<span style="{STONE_STYLE};background:{colour};box-shadow:0 0 0 .4ch {colour}">{mark[0]}</span>'

    with_stones = re.sub(r"(?<!\S)[XO](?!\S)", stone, escape(drawing))
    return f'<pre style="{BOARD_STYLE}">{with_stones}</pre>'


def chess_board(fen: str) -> str:
    import chess.svg

    return str(chess.svg.board(chess.Board(fen), size=300))
