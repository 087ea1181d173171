"""Positioned marks and labels, and the placing of labels so that none overlaps or leaves the picture."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeAlias

from msgspec import Struct

from lcreport.charts.typeface import ASCENT, DESCENT, room_for

XY: TypeAlias = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
Spot: TypeAlias = tuple[float, float, Anchor]  # x, baseline and anchor

ANCHOR_SHARE = {"start": 0.0, "middle": 0.5, "end": 1.0}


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
    width = room_for(text)
    left = x - width * ANCHOR_SHARE[anchor]
    return Label(text, x, y, anchor, role, Box(left - 1, y - ASCENT, left + width + 1, y + DESCENT))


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
        self.obstacles: list[Sequence[XY]] = []  # lines that labels had better not cover
        self.keep_clear: list[Box] = []  # places that labels must not cover

    def line(self, role: str, *points: XY) -> None:
        self.lines[role].append(points)

    def dots(self, role: str, points: Iterable[XY]) -> None:
        self.lines[role] += [(point,) for point in points]

    def annotate(self, text: str, spots: Sequence[Spot]) -> None:
        """Put a label inside the frame: at the first free spot, or the nearest above or below the first."""
        chosen = None
        for spot in spots:
            label = label_at(text, *spot, "note")
            if self._is_free(label.box):
                if not any(map(label.box.is_crossed_by, self.obstacles)):
                    chosen = label
                    break
                chosen = chosen or label
        chosen = chosen or self._nearest_free(text, spots[0])
        if chosen:
            self.labels.append(chosen)
            self.keep_clear.append(chosen.box)
            self.line("backing", *chosen.box.corners())

    def _nearest_free(self, text: str, spot: Spot) -> Label | None:
        x, y, anchor = spot
        box = label_at(text, *spot).box
        x += max(0.0, self.frame.left + 1 - box.left) - max(0.0, box.right + 1 - self.frame.right)
        shifts = (side * distance for distance in range(0, int(self.height), 3) for side in (-1, 1))
        labels = (label_at(text, x, y + shift, anchor, "note") for shift in shifts)
        return next((label for label in labels if self._is_free(label.box)), None)

    def _is_free(self, box: Box) -> bool:
        return self.frame.holds(box) and not any(map(box.overlaps, self.keep_clear))
