"""How the two ends of a curve's tail might come out on other folds."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np

from lcreport.core.values import Floats, Point

DRAWS = 512
NEIGHBOURS_FROM = 0.24  # of the largest size: a quarter, with room for rounded sizes


@cache
def _normals() -> Floats:
    """[2, end, draw] standard normal values: evenly spread, and the same on every machine.

    Multiples of square roots fill the unit cube evenly, and Box–Muller makes them normal.
    """
    cube = np.outer(np.sqrt([2, 3, 5, 7]), np.arange(1, DRAWS + 1)) % 1
    radius, angle = np.sqrt(-2 * np.log(cube[:2])), 2 * math.pi * cube[2:]
    return np.array([radius * np.cos(angle), radius * np.sin(angle)])


def redraw(
    points: Sequence[Point[float]], start: Point[float], side: Literal["val", "gap"], sign: int
) -> tuple[Floats, Floats]:
    """Means and standard errors, [end, draw], at `start` and at the largest size.

    Luck is shared within a point: folds that flatter validation also shrink the gap. `sign` says
    which way good luck moves this side.
    """
    last = points[-1]
    smallest = min(start.x, last.x * NEIGHBOURS_FROM)
    near = [(point, stat) for point in points if point.x >= smallest and (stat := getattr(point, side))]
    near = [(point, stat) for point, stat in near if stat.sd is not None]
    x, means, errors = np.array([(math.log2(p.x / last.x), stat.mean, p.se(stat)) for p, stat in near]).T
    ends = [[point for point, _ in near].index(start), -1]

    # A few folds are noisy, so each end borrows from the sizes near it. Its mean moves halfway to the
    # line through them, and its variance is their average, weighted by closeness.
    dx = x - x.sum() / len(x)
    line = means.sum() / len(x) + dx * (dx @ means) / (dx @ dx)
    centre = (means + line)[ends, None] / 2
    closeness = np.exp(-np.abs(x - x[ends, None]))
    error = np.sqrt(closeness @ errors**2 / closeness.sum(axis=1))[:, None]

    luck, spread = _normals()
    # The logarithm of a sample SD scatters by about 1 / √(2(K − 1)).
    return centre + sign * error * luck, error * np.exp(spread / math.sqrt(2 * max(last.folds - 1, 1)))
