"""The stretch of a size curve that is read. Every curve starts steep, so its left end says little."""

from collections.abc import Sequence

from lcreport.core.values import Point


def tail_of(points: Sequence[Point[float]]) -> Sequence[Point[float]]:
    """Every size from half the largest, and at least two."""
    count = sum(point.x >= points[-1].x / 2 for point in points)
    return points[-max(count, 2) :]
