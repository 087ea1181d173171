"""How much room text takes."""

import unicodedata
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lcreport.wording.text import one_line, shortened

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

FAMILY = "Source Sans 3"
SIZE = 12  # 8.3 pt at the size at which charts are printed
ASCENT, DESCENT = 9.5, 3.0
SCREEN_ALLOWANCE = 1.17  # a browser's own sans-serif is wider than ours

_EM = 1000  # the font's own units


@lru_cache(maxsize=4096)
def printed_width(text: str) -> float:
    return sum(map(_advance, text)) * SIZE / _EM


def room_for(text: str) -> float:
    return printed_width(text) * SCREEN_ALLOWANCE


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
    return _font().getlength(character)


@cache
def _font() -> "FreeTypeFont":
    from PIL import ImageFont

    path = Path(import_module("lcreport.templates").__path__[0], "fonts", "SourceSans3-Regular.ttf")
    return ImageFont.FreeTypeFont(path, _EM, layout_engine=ImageFont.Layout.BASIC)
