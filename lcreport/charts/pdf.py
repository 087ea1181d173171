"""Draw a scene with the operators of PDF, as `svg.py` does with the elements of SVG.

WeasyPrint can paint SVG, but it sets the labels letter by letter, which would take a quarter of a PDF's time.
"""

from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import NamedTuple

from lcreport.charts.palette import INKS, LIGHT, PENS, Pen
from lcreport.charts.scene import ANCHOR_SHARE, Label, Scene
from lcreport.charts.typeface import SIZE, printed_width

FONT_NAME = "/Labels"
# A page holds an image of this many grey pixels in each drawing's place. They spell the drawing's number.
MARK_PREFIX, MARK_LENGTH = b"lcreport chart ", 23
_CAPS = {None: 0, "round": 1, "square": 2}
_BULGE = 0.5523  # how far a quarter circle's control points stand out, in radii


class Drawing(NamedTuple):
    """In a scene's units, with y downwards. It uses the font FONT_NAME, and an opacity named after each role."""

    width: float
    height: float
    operators: bytes


class Drawings:
    """The charts of one PDF, which share one font."""

    def __init__(self) -> None:
        from fontTools.ttLib import TTFont

        with (files("lcreport.templates") / "fonts" / "SourceSans3-Regular.ttf").open("rb") as file:
            self.font = TTFont(file)
        self._covered = set(map(chr, self.font.getBestCmap()))
        self.drawn: list[Drawing] = []
        self.glyphs: dict[str, int] = {}  # each letter's number in the font, from 1, in order of first use

    def add(self, scene: Scene) -> tuple[int, list[Label]]:
        """Gives the drawing's number, and the labels that it leaves out because they need another font."""
        steps = [_path(scene, role) for role in PENS if scene.lines.get(role) or scene.rings.get(role)]
        left_out = []
        for label in scene.labels:
            if self._covered.issuperset(label.text):
                steps.append(self._text(label))
            else:
                left_out.append(label)
        self.drawn.append(Drawing(scene.width, scene.height, "\n".join(steps).encode()))
        return len(self.drawn) - 1, left_out

    def _text(self, label: Label) -> str:
        left = label.x - printed_width(label.text) * ANCHOR_SHARE[label.anchor]
        numbers = [self.glyphs.setdefault(letter, len(self.glyphs) + 1) for letter in label.text]
        glyphs = "".join([f"{number:04x}" for number in numbers])
        return (
            f"BT {_colour(INKS[label.role])} rg {FONT_NAME} {SIZE} Tf "
            f"1 0 0 -1 {left:.1f} {label.y:.1f} Tm [<{glyphs}>] TJ ET"
        )


def mark_of(number: int) -> bytes:
    """The image that stands in for a drawing, as a PGM file."""
    pixels = (MARK_PREFIX + b"%d" % number).ljust(MARK_LENGTH)
    return b"P5 %d 1 255\n" % MARK_LENGTH + pixels


def _path(scene: Scene, role: str) -> str:
    pen = PENS[role]
    lines = [
        _pattern(len(line), closed=bool(pen.fill)) % tuple(chain.from_iterable(line))
        if len(line) > 1
        else _dot(*line[0])
        for line in scene.lines.get(role, ())
        if len(line)
    ]
    rings = [_ring(*ring) for ring in scene.rings.get(role, ())]
    paint = "B" if pen.fill and pen.stroke else "f" if pen.fill else "S"
    return f"q /{role} gs {_settings(pen)} {' '.join(lines + rings)} {paint} Q"


@lru_cache(maxsize=256)
def _pattern(points: int, *, closed: bool) -> str:
    return "%.1f %.1f m" + " %.1f %.1f l" * (points - 1) + (" h" if closed else "")


def _dot(x: float, y: float) -> str:
    """A line so short that only its ends show."""
    return f"{x:.2f} {y:.2f} m {x + 0.01:.2f} {y:.2f} l"


def _ring(x: float, y: float, radius: float) -> str:
    left, right, top, bottom, bulge = x - radius, x + radius, y - radius, y + radius, _BULGE * radius
    quarters = [
        (right, y + bulge, x + bulge, bottom, x, bottom),
        (x - bulge, bottom, left, y + bulge, left, y),
        (left, y - bulge, x - bulge, top, x, top),
        (x + bulge, top, right, y - bulge, right, y),
    ]
    curves = " ".join(["%.2f %.2f %.2f %.2f %.2f %.2f c"] * 4) % tuple(chain.from_iterable(quarters))
    return f"{right:.2f} {y:.2f} m {curves} h"


@cache
def _settings(pen: Pen) -> str:
    fill = f"{_colour(pen.fill)} rg " if pen.fill else ""
    if not pen.stroke:
        return fill
    return f"{fill}{_colour(pen.stroke)} RG {pen.width} w [{pen.dash or ''}] 0 d {_CAPS[pen.cap]} J 1 j"


@cache
def _colour(name: str) -> str:
    return " ".join(f"{channel / 255:.4f}" for channel in bytes.fromhex(LIGHT[name][1:]))
