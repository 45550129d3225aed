"""Decoding text, in any encoding."""

import io

import pytest

from plyground.formats.sources import Source, lines_of
from plyground.system.files import decode

GAME = '[White "A"]\n[Result "1-0"]\n\n1. e4 e5 2. Nf3 1-0\n\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_long_text_is_decoded_to_its_end(encoding):
    lines = [*GAME.split("\n") * 12_000, '[White "Müller \u2013 José"]', "1. e4 ½-½"]
    source = Source("test", io.BytesIO("\r\n".join(lines).encode(encoding)))
    assert [line for _, line in lines_of(source)] == lines


@pytest.mark.parametrize("text", ["1. ♘f3 ♘f6 2. ♘c3 ♘c6", "Café 44\n", "\u22129;"])
def test_a_short_text_is_decoded(text):
    assert decode(text.encode()) == decode(text.encode("utf-16")) == text
    assert decode(text.encode("cp1252", "ignore")) == text.encode("cp1252", "ignore").decode("cp1252")
