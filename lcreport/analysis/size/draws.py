"""How the two ends of a curve's tail might come out on other folds."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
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
    stats = [(point, getattr(point, side)) for point in points if point.x >= smallest]
    near = [(point.x, stat.mean, point.se(stat)) for point, stat in stats if stat and stat.sd is not None]
    sizes, means, errors = zip(*near, strict=True)
    to_centre, to_variance = _borrowing(sizes, sizes.index(start.x), last.x)
    centre, error = to_centre.dot(means), np.sqrt(to_variance.dot(np.square(errors)))[:, None]
    return centre[:, None] + sign * error * _normals()[0], error * _error_factors(last.folds)


@lru_cache(maxsize=256)
def _borrowing(sizes: tuple[float, ...], start: int, largest: float) -> tuple[Floats, Floats]:
    """The weights, [end, size], that give each end's mean and its variance.

    A few folds are noisy, so each end borrows from the sizes near it. Its mean moves halfway to the
    line through them, and its variance is their average, weighted by closeness.
    """
    x, ends = np.log2(np.array(sizes) / largest), [start, -1]
    dx = x - x.mean()
    line = 1 / len(x) + np.outer(dx[ends], dx) / (dx @ dx)
    closeness = np.exp(-np.abs(x - x[ends, None]))
    return (np.eye(len(x))[ends] + line) / 2, closeness / closeness.sum(axis=1, keepdims=True)


@lru_cache(maxsize=32)
def _error_factors(folds: int) -> Floats:
    """The logarithm of a sample SD scatters by about 1 / √(2(K − 1))."""
    factors: Floats = np.exp(_normals()[1] / math.sqrt(2 * max(folds - 1, 1)))
    return factors
