"""What every chart has: a legend, a frame with two axes, lines cut to that frame, and a target."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from lcreport.charts.palette import PENS
from lcreport.charts.scales import Scale, ValueAxis, Window, log_ticks, multiples, nice_step
from lcreport.charts.scene import XY, Box, Scene, Spot, label_at
from lcreport.charts.typeface import fitted, room_for
from lcreport.core.curves import BaseCurve
from lcreport.core.kinds import Reading
from lcreport.wording.numbers import Digits, brief, digits_of
from lcreport.wording.text import capitalised

WIDTH = 440
PLOT_TOP, PLOT_BOTTOM = 20, 210
LEGEND_DROP = 50
LEGEND_ROW = 15
LEGEND_GAP = 6
SWATCH = 21
INSET = 7  # keeps the first and last dots inside the frame
TICK_DROP, TITLE_DROP = 17, 31  # from the x axis to the baselines below it
TICK_SPACE = 10  # the least room between two labels of the x axis


class Chart(NamedTuple):
    scene: Scene
    digits: Digits  # for the readouts beside it


class Plot:
    def __init__(
        self, window: Window, metric: str, legend: Sequence[tuple[str, str]], taller: float = 0
    ) -> None:
        self.scene = scene = Scene(WIDTH, 0)
        self.axis = axis = ValueAxis(window)
        self.digits = axis.digits
        ticks = axis.ticks()
        left = max((room_for(text) for _, text in ticks), default=0) + 8
        self.frame = scene.frame = frame = Box(round(left), PLOT_TOP, WIDTH - 2, PLOT_BOTTOM + taller)
        self.y = Scale(axis.low, axis.high, frame.bottom, frame.top, log=axis.log)
        for value, text in ticks:
            y = self.y(value)
            scene.line("grid", (frame.left, y), (frame.right, y))
            scene.labels.append(label_at(text, frame.left - 5, y + 4, "end"))
        scene.line("axis", (frame.left, frame.bottom), (frame.right, frame.bottom))
        scene.labels.append(label_at(fitted(metric, 220) + ", log scale" * axis.log, 1, 10.5))
        self._entries = legend

    def chart(self) -> Chart:
        """Finish with the legend, which lists only what was drawn inside the frame."""
        drawn = self.scene.lines.keys() | self.scene.rings.keys()
        self._legend([(role, text) for role, text in self._entries if role in drawn])
        return Chart(self.scene, self.digits)

    def x_axis(
        self,
        ends: tuple[float, float],
        title: str,
        write: Callable[[float], str],
        *,
        log: bool = False,
        right: float | None = None,
        whole_steps: bool = False,
    ) -> Scale:
        """Label both ends, and the round values between them that have room."""
        low, high = ends
        right = right or self.frame.right
        x = Scale(low, high, self.frame.left + INSET, right - INSET, log=log)
        between: list[float] = []
        if high > low:
            step = max(nice_step((high - low) / 5), whole_steps)
            between = log_ticks(low, high) if log else multiples(step, low, high)
        self.x_labels(
            [(x(value), write(value)) for value in (high, low, *between)], title + ", log scale" * log, right
        )
        return x

    def x_labels(self, ticks: Sequence[tuple[float, str]], title: str, right: float) -> None:
        """Ticks come in order of importance: one that would crowd an earlier one is dropped."""
        scene, bottom = self.scene, self.frame.bottom
        taken: list[tuple[float, float]] = []
        for x, text in ticks:
            half = room_for(text) / 2 + 1
            centre = min(max(x, half + 0.5), WIDTH - half - 0.5)
            if all(abs(centre - other) >= half + other_half + TICK_SPACE for other, other_half in taken):
                taken.append((centre, half))
                scene.line("axis", (x, bottom), (x, bottom + 3.5))
                scene.labels.append(label_at(text, centre, bottom + TICK_DROP, "middle"))
        scene.labels.append(label_at(title, (self.frame.left + right) / 2, bottom + TITLE_DROP, "middle"))

    def shows(self, y: float) -> bool:
        return self.frame.top <= y <= self.frame.bottom

    def clamp(self, y: float) -> float:
        return min(max(y, self.frame.top), self.frame.bottom)

    def line(self, role: str, points: Sequence[XY], *, dots: bool = False) -> None:
        """Straight segments, cut where they leave the frame."""
        if dots:
            top, bottom = self.frame.top, self.frame.bottom
            self.scene.dots(f"{role}-dot", [point for point in points if top <= point[1] <= bottom])
        if len(points) > 1:
            for part in cut_to_frame(points, self.frame):
                self.scene.line(role, *part)
                self.scene.obstacles.append(part)

    def band(self, role: str, upper: Sequence[XY], lower: Sequence[XY]) -> None:
        seen = (
            position
            for position, ((_, one), (_, other)) in enumerate(zip(upper, lower, strict=True))
            if min(one, other) <= self.frame.bottom and max(one, other) >= self.frame.top
        )
        enters = next(seen, None)
        if enters is None:
            return
        first = max(0, enters - 1)  # before it enters the frame, its outline would run along the edge
        upper, lower = upper[first:], lower[first:]
        self.scene.obstacles += [upper, lower]
        outline = [*upper, *reversed(lower)]
        if not _lies_within(outline, self.frame):
            outline = [(x, self.clamp(y)) for x, y in _with_crossings(outline, self.frame)]
        self.scene.line(role, *outline)

    def bar(self, role: str, x: float, one: float, other: float) -> None:
        """An error bar. An end that leaves the frame has no cap."""
        self.scene.line(role, (x, self.clamp(one)), (x, self.clamp(other)))
        self.scene.obstacles.append([(x, one), (x, other)])
        for end in filter(self.shows, (one, other)):
            self.scene.line(role, (x - 3, end), (x + 3, end))

    def caret(self, x: float, y: float, text: str | None, shorter: str | None = None) -> None:
        """Point at something beyond the top or the bottom of the frame. `shorter` stands in where room is short."""
        above = y < self.frame.top
        tip, inward = (self.frame.top, 1) if above else (self.frame.bottom, -1)
        self.scene.line("caret", (x, tip + inward), (x - 4, tip + inward * 8), (x + 4, tip + inward * 8))
        self.scene.keep_clear.append(
            Box(x - 4, min(tip, tip + inward * 8), x + 4, max(tip, tip + inward * 8))
        )
        if text:
            baseline = tip + 10 if above else tip - 3.5
            spots: list[Spot] = [(x + 8, baseline, "start"), (x - 8, baseline, "end")]
            spots += [(x + shift, baseline, "start") for shift in (18, 30, 42, 54, 66)]
            spots += [(x - 4, baseline + 13 * inward, "start"), (x + 4, baseline + 13 * inward, "end")]
            if not self.scene.annotate(text, spots, may_stray=shorter is None) and shorter:
                self.scene.annotate(shorter, spots, may_stray=False)

    def mark_off_scale(self, points: Sequence[tuple[float, float]]) -> None:
        """Of (position, value) pairs, mark the furthest beyond each edge with its value."""
        for furthest in (max, min):
            x, value = furthest(points, key=lambda point: point[1])
            if not self.axis.low <= value <= self.axis.high:
                self.caret(x, self.y(value), f"{brief(value)}, off scale", brief(value))

    def target(self, curve: Reading) -> None:
        if curve.target is None:
            return
        frame, y = self.frame, self.y(curve.target)
        text = f"{target_title(curve)} {digits_of(curve).exact(curve.target)}"
        if not self.shows(y):
            self.caret(frame.left + INSET + 10, y, f"{text}, off scale")
            return
        self.scene.line("target", (frame.left, y), (frame.right, y))
        self.scene.keep_clear.append(Box(frame.left, y - 1, frame.right, y + 1))
        spots: list[Spot] = [
            (frame.left + x, y + dy, "start") for x in (3, *range(40, 340, 40)) for dy in (-4.5, 11.5)
        ]
        self.scene.annotate(text, spots)

    def label_point(self, text: str, x: float, y: float) -> None:
        self.scene.keep_clear.append(Box(x - 6, y - 6, x + 6, y + 6))
        spots: list[Spot] = []
        for dy in (-10, 17):
            spots += [(x, y + dy, "middle"), (x + 2, y + dy, "end"), (x - 2, y + dy, "start")]
        spots += [(x + 9, y + 12, "start"), (x - 9, y + 12, "end"), (x, y - 22, "end"), (x, y - 22, "start")]
        self.scene.annotate(text, spots)

    def _legend(self, entries: Sequence[tuple[str, str]]) -> None:
        scene = self.scene
        widths = [SWATCH + 4 + room_for(text) for _, text in entries]
        starts = _row_starts(widths)
        x, y = 1.0, self.frame.bottom + LEGEND_DROP
        for position, ((role, text), width) in enumerate(zip(entries, widths, strict=True)):
            if position in starts:
                x, y = 1.0, y + LEGEND_ROW
            if role == "ring":
                scene.rings[role].append((x + SWATCH / 2, y - 4, 4.5))
            elif role in ("val-dot", "train-square"):
                scene.line(role, (x + SWATCH / 2, y - 4))
            elif PENS[role].fill:
                scene.line(role, *Box(x, y - 8, x + SWATCH, y).corners())
            else:
                scene.line(role, (x, y - 4), (x + SWATCH, y - 4))
            scene.labels.append(label_at(text, x + SWATCH + 4, y))
            x += width + LEGEND_GAP
        scene.height = y + 5


def _row_starts(widths: Sequence[float]) -> list[int]:
    """The legend's entries that begin a further row. The last row takes a second entry rather than one alone."""
    starts, x = [], 1.0
    for position, width in enumerate(widths):
        if x + width > WIDTH - 1:
            starts.append(position)
            x = 1.0
        x += width + LEGEND_GAP
    last = len(widths) - 1
    if starts[-1:] == [last] and last - [0, *starts][-2] > 2 and sum(widths[-2:]) + LEGEND_GAP < WIDTH - 2:
        starts[-1] -= 1
    return starts


def cut_to_frame(points: Sequence[XY], frame: Box) -> list[Sequence[XY]]:
    """The parts of a line that lie between the top and the bottom of a frame."""
    if not points or _lies_within(points, frame):
        return [points] if points else []
    parts = groupby(_with_crossings(points, frame), key=lambda point: frame.top <= point[1] <= frame.bottom)
    return [list(part) for is_inside, part in parts if is_inside]


def _lies_within(points: Sequence[XY], frame: Box) -> bool:
    heights = [y for _, y in points]
    return frame.top <= min(heights) and max(heights) <= frame.bottom


def _with_crossings(points: Sequence[XY], frame: Box) -> list[XY]:
    crossed = [points[0]]
    edges = (frame.top, frame.bottom)
    for (x1, y1), (x2, y2) in pairwise(points):
        for edge in edges if y1 < y2 else reversed(edges):
            if min(y1, y2) < edge < max(y1, y2):
                crossed.append((x1 + (x2 - x1) * (edge - y1) / (y2 - y1), edge))
        crossed.append((x2, y2))
    return crossed


def target_title(curve: BaseCurve) -> str:
    return fitted(capitalised(curve.target_label or "target"), 120)


def join_target(window: Window, curve: BaseCurve) -> list[tuple[str, str]]:
    """Take in a target within one data span, and give its legend entry. One further out would flatten the curves."""
    window.open_if_flat()
    if curve.target is None:
        return []
    window.take_in([curve.target], window.span)
    return [("target", target_title(curve))] if window.low <= curve.target <= window.high else []
