"""Small charts beside a run's main one: its other metrics and its learning rate, over the same steps."""

from collections.abc import Mapping

import numpy as np

from lcreport.analysis.stats.smoothing import binned, extremes, without_spikes
from lcreport.base.limits import TINY
from lcreport.charts.plot import cut_to_frame
from lcreport.charts.run_lines import LOG_FROM, between
from lcreport.charts.scales import Scale
from lcreport.charts.scene import Box, Scene, label_at
from lcreport.charts.typeface import fitted, room_for
from lcreport.core.values import Series
from lcreport.wording.numbers import brief, compact

WIDTH, HEIGHT = 195, 84
TOP, BOTTOM, RIGHT = 21, 66, 185
COLUMNS = 40
OPENING = 0.1  # the share of a run whose values go off scale, if they would flatten the rest
WILD = 2  # in spans of the rest


def panel_chart(
    title: str,
    value: str,
    sides: Mapping[str, Series],
    steps: tuple[float, float],
    x_name: str,
    target: float | None = None,
) -> Scene:
    """`sides` are finite and not empty, under the roles in which they are drawn. `value` stands beside the title."""
    scene = Scene(WIDTH, HEIGHT)
    lines = {role: extremes(binned(side), COLUMNS) for role, side in sides.items()}
    low, high = _limits(list(lines.values()), steps, is_rate="rate" in sides)
    if target is not None and low - (high - low) <= target <= high + (high - low):
        low, high = min(low, target), max(high, target)
    ticks = _ticks(low, high)
    scene.frame = frame = Box(max(map(room_for, ticks.values())) + 6, TOP - 2, RIGHT, BOTTOM + 2)
    x = Scale(*steps, frame.left + 1, RIGHT)
    y = Scale(low, high, BOTTOM, TOP, log="rate" not in sides and low > TINY and high > 4 * LOG_FROM * low)

    scene.labels.append(label_at(fitted(title, RIGHT - room_for(value) - 6), 1, 10.5, role="note"))
    if value:
        scene.labels.append(label_at(value, RIGHT, 10.5, "end"))
    for level, text in ticks.items():
        scene.line("grid", (frame.left, y(level)), (RIGHT, y(level)))
        scene.labels.append(label_at(text, frame.left - 4, y(level) + 3, "end"))
    scene.labels.append(label_at(compact(steps[0]), frame.left + 1, HEIGHT - 3.5))
    scene.labels.append(label_at(compact(steps[1]), RIGHT, HEIGHT - 3.5, "end"))
    axis = label_at(fitted(x_name, 60), (frame.left + RIGHT) / 2, HEIGHT - 3.5, "middle")
    if not any(axis.box.overlaps(label.box) for label in scene.labels):
        scene.labels.append(axis)
    if target is not None and low <= target <= high:
        scene.line("target", (frame.left, y(target)), (RIGHT, y(target)))
    for role, line in lines.items():
        kept = (line.x >= steps[0]) & (line.x <= steps[1])
        points = list(zip(map(x, line.x[kept].tolist()), map(y, line.y[kept].tolist()), strict=True))
        for part in cut_to_frame(points, frame):
            scene.line(f"small-{role}" if len(points) > 1 else "val-dot", *part)
    return scene


def _limits(lines: list[Series], steps: tuple[float, float], *, is_rate: bool) -> tuple[float, float]:
    values = np.concatenate([line.y for line in lines])
    if is_rate:
        return min(0.0, float(values.min())), float(values.max())
    opening = steps[0] + OPENING * (steps[1] - steps[0])
    later = np.concatenate([between(without_spikes(line), opening) for line in lines])
    if len(later) > 1 and np.ptp(values) > WILD * np.ptp(later) > 0:
        values = later
    return float(values.min()), float(values.max())


def _ticks(low: float, high: float) -> dict[float, str]:
    """Both limits, with as few figures as tell them apart."""
    for figures in (2, 3, 4, 5):
        ticks = {level: brief(level, figures) for level in (low, high)}
        rounding = max(abs(float(f"{level:.{figures - 1}e}") - level) for level in (low, high))
        if rounding <= (high - low) / 10:
            break
    return ticks if len(set(ticks.values())) > 1 else {high: brief(high)}
