"""How much room text takes."""

import unicodedata
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

import msgspec

from lcreport.wording.text import one_line, shortened

FAMILY = "Source Sans 3"
SIZE = 12  # 8.3 pt at the size at which charts are printed
ASCENT, DESCENT = 9.5, 3.0
SCREEN_ALLOWANCE = 1.17  # a browser's own sans-serif is wider than ours

_EM = 1000  # the font's own units
_MISSING = 653  # the width of the box that stands for a character which the font lacks


@lru_cache(maxsize=4096)
def printed_width(text: str) -> float:
    return sum(map(_advance, text)) * SIZE / _EM


@lru_cache(maxsize=4096)
def room_for(text: str) -> float:
    return printed_width(text) * SCREEN_ALLOWANCE


@lru_cache(maxsize=4096)
def fitted(text: str, room: float) -> str:
    """A user's text on one line, shortened until it fits."""
    text = one_line(text)
    most = min(len(text), int(room / 3))
    while most > 3 and room_for(shortened(text, most)) > room:
        most -= 1
    return shortened(text, max(most, 3))


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":  # set in another font, a full em wide
        return _EM
    return _widths().get(character, _MISSING)


@cache
def _widths() -> dict[str, int]:
    """The font's widths by character. Opening the font itself would take longer than drawing a small report."""
    path = Path(import_module("lcreport.templates").__path__[0], "fonts", "widths.json")
    return msgspec.json.decode(path.read_bytes(), type=dict[str, int])
