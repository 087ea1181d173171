"""A search's small charts: the score against each setting, and the course of the best runs."""

from collections.abc import Callable, Sequence

import numpy as np

from lcreport.analysis.search.ranges import Range
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.charts.panels import RIGHT, WIDTH
from lcreport.charts.plot import cut_to_frame
from lcreport.charts.scales import Scale, ValueAxis, Window
from lcreport.charts.scene import Box, Scene, label_at
from lcreport.charts.search import cross, score_window
from lcreport.charts.typeface import fitted, room_for
from lcreport.core.curves import Setting
from lcreport.core.search import BestTrial, SearchReading
from lcreport.core.values import Series
from lcreport.wording.numbers import compact
from lcreport.wording.search import name_text, setting_text

HEIGHT, TOP, BOTTOM = 124, 28, 104
STRIP = 20  # the height at which broken trials are marked, above the scores
MOST_DOTS = 150
MOST_CROSSES = 40


def setting_panel(search: SearchReading, best: BestTrial, tried: Range, share: str) -> Scene:
    """A dot for each ranked trial, a ring on the best, and a cross above the frame where trials broke."""
    scene, y = _panel(name_text(tried.name), share and f"explains {share}", score_window(search))
    frame = scene.frame
    x = _positions(tried, frame.left + 5, RIGHT - 5)
    ranked = [trial for trial in search.ranked if tried.name in trial.params]
    for at in spaced_by_rank(len(ranked), MOST_DOTS):
        across, down = x(ranked[at].params[tried.name]), y(ranked[at].value)
        if frame.top <= down <= frame.bottom:
            scene.dots("train-dot", [(across, down)])
        else:
            edge, inward = (frame.top, 1) if down < frame.top else (frame.bottom, -1)
            scene.line(
                "caret", (across, edge), (across - 2, edge + 4 * inward), (across + 2, edge + 4 * inward)
            )
    if tried.name in best.params:
        spot = x(best.params[tried.name]), y(best.y)
        scene.dots("val-dot", [spot])
        scene.rings["ring"].append((*spot, 5))
    broken = sorted(
        {x(t.params[tried.name]) for t in search.trials if t.state == "broken" and tried.name in t.params}
    )
    for at in spaced_by_rank(len(broken), MOST_CROSSES):
        cross(scene, broken[at], STRIP, 2)
    if broken:
        scene.labels.append(label_at("broke", frame.left - 4, STRIP + 3, "end"))
    # In order of their claim to a label.
    levels = [*tried.choices, *tried.numbers[:1], *tried.numbers[-1:]]
    if tried.name in best.params and (best.params[tried.name] in tried.choices or not tried.is_drawn):
        levels.insert(0 if tried.choices else len(levels), best.params[tried.name])
    room = max(34.0, (RIGHT - frame.left) / len(tried.choices) - 5) if tried.choices else 60
    _x_labels(
        scene, [(x(level), fitted(setting_text(level, 2 if tried.is_drawn else 3), room)) for level in levels]
    )
    return scene


def runs_panel(search: SearchReading, lines: Sequence[Series]) -> Scene:
    """The lines of the best trials, best first. The opening drop may leave the frame."""
    start, end = min(line.x[0] for line in lines), max(line.x[-1] for line in lines)
    later = np.concatenate([line.y[line.x >= start + (end - start) / 10] for line in lines]).tolist()
    window = Window([*later, *(trial.value for trial in search.ranked[:1])], [], search.tolerance)
    scene, y = _panel(f"Best runs by {search.x_name}", "", window)
    x = Scale(start, end, scene.frame.left + 1, RIGHT)
    for rank, line in enumerate(lines, 1):
        points = list(zip(map(x, line.x.tolist()), map(y, line.y.tolist()), strict=True))
        for part in cut_to_frame(points, scene.frame):
            scene.line(f"rank-{rank}", *part)
        key = RIGHT - 42 * (len(lines) - rank + 1) + 10
        scene.line(f"rank-{rank}", (key, STRIP), (key + 20, STRIP))
        scene.labels.append(label_at(str(rank), key + 24, STRIP + 4))
    _x_labels(scene, [(x(step), compact(step)) for step in (float(start), float(end))])
    return scene


def _panel(title: str, value: str, window: Window) -> tuple[Scene, Scale]:
    window.open_if_flat()
    axis = ValueAxis(window)
    scene = Scene(WIDTH, HEIGHT)
    y = Scale(axis.low, axis.high, BOTTOM, TOP, log=axis.log)
    ticks = [(level, text) for level, text in axis.ticks() if y(level) > TOP + 5]
    ticks = ticks[:: -(-len(ticks) // 4) or 1]
    left = max(map(room_for, ["broke", *(text for _, text in ticks)])) + 6
    scene.frame = Box(left, TOP, RIGHT, BOTTOM)
    scene.labels.append(label_at(fitted(title, RIGHT - room_for(value) - 10), 1, 10.5, role="note"))
    if value:
        scene.labels.append(label_at(value, RIGHT - 18, 10.5, "end"))
    for level, text in ticks:
        scene.line("grid", (left, y(level)), (RIGHT, y(level)))
        scene.labels.append(label_at(text, left - 4, y(level) + 3, "end"))
    scene.line("axis", (left, BOTTOM), (RIGHT, BOTTOM))
    return scene, y


def _positions(tried: Range, left: float, right: float) -> Callable[[Setting], float]:
    """Numbers on their scale, and to their right a slot for each choice."""
    slot = (right - left) / (len(tried.choices) + min(len(tried.numbers), 4))
    numbers_end = right - slot * len(tried.choices)

    def position(value: Setting) -> float:
        place = tried.place(value)
        if place is None:
            return numbers_end + slot * (tried.choices.index(value) + 0.5)
        return left + place * (numbers_end - left - (slot / 2 if tried.choices else 0))

    return position


def _x_labels(scene: Scene, ticks: Sequence[tuple[float, str]]) -> None:
    """A label that would touch an earlier one is dropped."""
    for x, text in ticks:
        half = room_for(text) / 2 + 1.5
        label = label_at(text, min(max(x, half), WIDTH - half), BOTTOM + 16, "middle")
        if not any(label.box.overlaps(other.box) for other in scene.labels if other.y > BOTTOM + 10):
            scene.labels.append(label)
            scene.line("axis", (x, BOTTOM), (x, BOTTOM + 3))
