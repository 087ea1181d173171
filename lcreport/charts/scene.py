"""Positioned marks and labels, and the placing of labels so that none overlaps or leaves the picture."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise, product
from typing import Literal, TypeAlias

from msgspec import Struct

from lcreport.charts.typeface import ASCENT, DESCENT, room_for

XY: TypeAlias = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Spot: TypeAlias = tuple[float, float, Anchor]  # x, baseline and anchor

ANCHOR_SHARE = {"start": 0.0, "middle": 0.5, "end": 1.0}
STRIP_RISE, STRIP_GAP = 6, 7


def _nearest_first(across: Iterable[int], down: Sequence[int]) -> list[tuple[int, int]]:
    return sorted(product(across, down), key=lambda shift: shift[0] ** 2 / 2 + shift[1] ** 2)


# Shifts from a label's first spot.
_NEARBY = _nearest_first((0, -20, 20, -45, 45), range(-48, 49, 6))
_ANYWHERE = _nearest_first(range(-360, 361, 60), range(-180, 181, 15))


class Box(Struct, frozen=True):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.top < other.bottom
            and other.top < self.bottom
            and self.left < other.right
            and other.left < self.right
        )

    def holds(self, other: "Box") -> bool:
        return (
            self.left <= other.left
            and self.top <= other.top
            and other.right <= self.right
            and other.bottom <= self.bottom
        )

    def corners(self) -> list[XY]:
        return [
            (self.left, self.top),
            (self.right, self.top),
            (self.right, self.bottom),
            (self.left, self.bottom),
        ]

    def is_crossed_by(self, line: Sequence[XY]) -> bool:
        """For a line that runs from left to right."""
        top, bottom = self.top, self.bottom
        for (x1, y1), (x2, y2) in pairwise(line[max(0, bisect_left(line, (self.left,)) - 1) :]):
            if x1 > self.right:
                break
            if x2 >= self.left and (y1 < bottom or y2 < bottom) and (y1 > top or y2 > top):
                slope = (y2 - y1) / (x2 - x1) if x2 > x1 else 0.0
                enters, leaves = y1 + slope * max(0.0, self.left - x1), y2 - slope * max(0.0, x2 - self.right)
                if min(enters, leaves) < self.bottom and max(enters, leaves) > self.top:
                    return True
        return False


class Label(Struct, frozen=True):
    text: str
    x: float
    y: float
    anchor: Anchor
    role: str
    box: Box


@lru_cache(maxsize=4096)
def label_at(text: str, x: float, y: float, anchor: Anchor = "start", role: str = "tick") -> Label:
    return Label(text, x, y, anchor, role, _box_at(room_for(text), x, y, anchor))


def _box_at(width: float, x: float, y: float, anchor: Anchor) -> Box:
    left = x - width * ANCHOR_SHARE[anchor]
    return Box(left - 1, y - ASCENT, left + width + 1, y + DESCENT)


class Scene:
    """A line of one point is a dot. Lines of a role that has a fill are closed."""

    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.height = height
        self.frame = Box(0, 0, width, height)  # of the plot
        self.lines: defaultdict[str, list[Sequence[XY]]] = defaultdict(list)
        self.rings: defaultdict[str, list[tuple[float, float, float]]] = defaultdict(list)
        self.labels: list[Label] = []
        self.stops: list[float] = []  # the x of each point that the scan visits
        self.obstacles: list[Sequence[XY]] = []  # lines that labels must not cover
        self.keep_clear: list[Box] = []  # places that labels must not cover

    def line(self, role: str, *points: XY) -> None:
        self.lines[role].append(points)

    def dots(self, role: str, points: Iterable[XY]) -> None:
        self.lines[role] += [(point,) for point in points]

    def annotate(self, text: str, spots: Sequence[Spot], *, may_stray: bool = True) -> bool:
        """Put a label where it covers nothing: at one of the spots, else near the first, else above the frame.

        With the strip above full too, it goes wherever there is room. One that may not stray is left out instead.
        """
        x, y, anchor = spots[0]
        box = label_at(text, x, y, anchor).box
        x += max(0.0, self.frame.left + 1 - box.left) - max(0.0, box.right + 1 - self.frame.right)
        near = ((x + across, y + down, anchor) for across, down in (_NEARBY if may_stray else ()))
        is_at_top = y < self.frame.top + 2 * ASCENT
        return (
            self._place(text, chain(spots, near))
            or ((may_stray or is_at_top) and self.label_above(text, (box.left + box.right) / 2))
            or (
                may_stray
                and self._place(text, ((x + across, y + down, anchor) for across, down in _ANYWHERE))
            )
        )

    def _place(self, text: str, spots: Iterable[Spot]) -> bool:
        width = room_for(text)
        for x, y, anchor in spots:
            box = _box_at(width, x, y, anchor)
            if self._is_free(box):
                self.labels.append(Label(text, x, y, anchor, "note", box))
                self.keep_clear.append(box)
                self.line("backing", *box.corners())
                return True
        return False

    def label_above(self, text: str, centre: float) -> bool:
        """Put a label in the strip above the frame, where no line runs, as near to `centre` as there is room."""
        half, baseline = room_for(text) / 2 + STRIP_GAP, self.frame.top - STRIP_RISE
        taken = sorted((label.box.left, label.box.right) for label in self.labels if label.y <= baseline)
        edges = [-STRIP_GAP, *chain.from_iterable(taken), self.width + STRIP_GAP - 1.5]
        gaps = zip(edges[::2], edges[1::2], strict=True)
        places = [
            min(max(centre, left + half), right - half) for left, right in gaps if right - left >= 2 * half
        ]
        if places:
            place = min(places, key=lambda place: abs(place - centre))
            self.labels.append(label_at(text, place, baseline, "middle", "note"))
        return bool(places)

    def _is_free(self, box: Box) -> bool:
        if not self.frame.holds(box) or any(map(box.overlaps, self.keep_clear)):
            return False
        with_strokes = Box(box.left - 3, box.top - 1.5, box.right + 3, box.bottom + 1.5)
        return not any(map(with_strokes.is_crossed_by, self.obstacles))
