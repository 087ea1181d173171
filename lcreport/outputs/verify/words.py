"""The words on a page of ours, for saying where two pages differ."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

import pikepdf

CONTEXT = 4  # words
_LETTER = re.compile(rb"<([0-9a-f]{4})> <((?:[0-9a-f]{4})+)>", re.IGNORECASE)


def words_on(page: pikepdf.Page) -> list[str]:
    """A long report's header and footer are a form that the page draws."""
    forms: Any = page.obj.get("/Resources", pikepdf.Dictionary()).get("/XObject", {})
    words = _words_in(page.obj)
    instruction: Any
    for instruction in pikepdf.parse_content_stream(page, "Do"):
        drawn = forms.get(str(next(iter(instruction.operands), "/None")))
        if isinstance(drawn, pikepdf.Stream) and drawn.get("/Subtype") == "/Form":
            words += _words_in(drawn)
    return words


def _words_in(drawing: pikepdf.Object) -> list[str]:
    """Our fonts give each glyph two bytes, and list the letters that it stands for."""
    fonts: Any = drawing.get("/Resources", pikepdf.Dictionary()).get("/Font", {})
    alphabets = {name: _alphabet(font) for name, font in fonts.items()}
    alphabet: dict[bytes, str] = {}
    words = []
    instruction: Any
    for instruction in pikepdf.parse_content_stream(drawing, "Tf TJ"):
        operand = next(iter(instruction.operands), None)
        if isinstance(operand, pikepdf.Name):
            alphabet = alphabets.get(str(operand), {})
        elif isinstance(operand, pikepdf.Array):
            glyphs = b"".join(bytes(item) for item in operand.as_list() if isinstance(item, pikepdf.String))
            words += "".join(
                alphabet.get(glyphs[at : at + 2], "?") for at in range(0, len(glyphs), 2)
            ).split()
    return words


def first_difference(shown: Sequence[str], given: Sequence[str]) -> str | None:
    for change, start, end, given_start, given_end in difflib.SequenceMatcher(
        None, shown, given, False
    ).get_opcodes():
        if change != "equal":
            return (
                f"after “{' '.join(shown[max(0, start - CONTEXT) : start])}”: it shows "
                f"“{' '.join(shown[start:end][: 2 * CONTEXT])}”, and the data gives "
                f"“{' '.join(given[given_start:given_end][: 2 * CONTEXT])}”"
            )
    return None


def _alphabet(font: Any) -> dict[bytes, str]:
    listing = font.ToUnicode.read_bytes().partition(b"endcodespacerange")[2] if "/ToUnicode" in font else b""
    return {
        bytes.fromhex(glyph.decode()): bytes.fromhex(letters.decode()).decode("utf-16-be", "replace")
        for glyph, letters in _LETTER.findall(listing)
    }
