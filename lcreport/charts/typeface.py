"""How much room text takes."""

import unicodedata
from functools import lru_cache

from lcreport.wording.text import one_line, shortened

FAMILY = "Source Sans 3"
SIZE = 12  # 8.3 pt at the size at which charts are printed
ASCENT, DESCENT = 9.5, 3.0
SCREEN_ALLOWANCE = 1.17  # a browser's own sans-serif is wider than ours

# Advance widths of Source Sans 3 in thousandths of an em, in groups.
_GROUPS = {
    250: " .,:;'|ijlI!",
    325: "()[]-/frt²",
    430: "cszJ",
    497: "0123456789+−±×=aekvxyEFL_",
    830: "mwMW%…@",
}
_WIDTHS = {character: width for width, group in _GROUPS.items() for character in group}


@lru_cache(maxsize=4096)
def printed_width(text: str) -> float:
    return sum(_WIDTHS.get(character) or _other_width(character) for character in text) * SIZE / 1000


def room_for(text: str) -> float:
    return printed_width(text) * SCREEN_ALLOWANCE


def fitted(text: str, room: float) -> str:
    """A user's text on one line, shortened until it fits."""
    text = one_line(text)
    most = min(len(text), int(room / 3))
    while most > 3 and room_for(shortened(text, most)) > room:
        most -= 1
    return shortened(text, max(most, 3))


def _other_width(character: str) -> int:
    if unicodedata.east_asian_width(character) in "WF":
        return 1000
    return 640 if character.isupper() else 550
