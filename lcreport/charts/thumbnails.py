"""Pictures without axes: the small curve of the first page, and the skeleton of a pending card."""

import math

from lcreport.analysis.kinds import outline_of
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.charts.scales import Scale, is_geometric, suits_log
from lcreport.charts.scene import Scene
from lcreport.core.kinds import Reading

WIDTH, HEIGHT = 72, 30
MOST_POINTS = 24


def small_curve(curve: Reading) -> Scene | None:
    """Validation alone, on its own scale, with the target where it is near."""
    marks = [(mark.x, mark.y) for mark in outline_of(curve)]
    if len(marks) < 2:
        return None
    xs, ys = zip(*(marks[index] for index in spaced_by_rank(len(marks), MOST_POINTS)), strict=True)
    # Differences below the tolerance must not fill the picture.
    margin = max(0.0, 2 * curve.tolerance - (max(ys) - min(ys))) / 2
    low, high = min(ys) - margin, max(ys) + margin
    target = (
        curve.target
        if curve.target is not None and abs(curve.target - (low + high) / 2) <= 2.5 * (high - low)
        else None
    )
    if target is not None:
        low, high = min(low, target), max(high, target)
    x = Scale(xs[0], xs[-1], 2, WIDTH - 4, log=xs[0] > 0 and is_geometric(xs))
    y = Scale(low, high, HEIGHT - 3, 3, log=suits_log((low, high), curve.sign))
    scene = Scene(WIDTH, HEIGHT)
    if target is not None:
        scene.line("event", (0, y(target)), (WIDTH, y(target)))
    scene.line("val", *zip(map(x, xs), map(y, ys), strict=True))
    return scene


def skeleton() -> Scene:
    """The shape of what is awaited: a flat line above, and a band that rises and narrows."""
    scene = Scene(440, 84)
    xs = range(10, 431, 35)
    rising = [(x, 30 + 36 * math.exp(-x / 110), 3 + 12 * math.exp(-x / 150)) for x in xs]
    scene.line(
        "zone", *((x, y - half) for x, y, half in rising), *((x, y + half) for x, y, half in rising[::-1])
    )
    scene.line("grid", *((x, y) for x, y, _ in rising))
    scene.line("grid", (10, 82), (430, 82))
    scene.line("event", (10, 10), (430, 13))
    return scene
