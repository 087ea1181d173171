"""A curve's validation level, and whether two levels differ. Changes and rankings share this test."""

import math
from typing import NamedTuple

from lcreport.analysis.stats.noise import beyond, noise_of
from lcreport.analysis.stats.smoothing import smooth
from lcreport.analysis.stats.student import t_multiplier, welch_freedom
from lcreport.core.readings import IterationReading, Mark, Measure, ParameterReading, Reading, SizeReading

TRACE_POINTS = 48


class Level(NamedTuple):
    value: float
    se: float | None
    folds: int | None  # None where the error comes from the many points of a log


def level_of(reading: Reading, sigma: float) -> Level | None:
    if reading.level is None:
        return None
    noise = reading.level.noise
    folds = None
    if isinstance(reading, SizeReading):
        folds = reading.points[-1].folds
    elif isinstance(reading, ParameterReading) and reading.best:
        folds = next((point.folds for point in reading.points if point.x == reading.best.x), None)
    return Level(reading.level.value, None if noise is None else noise / sigma, folds)


def difference(first: Level, second: Level, sigma: float) -> Measure:
    """first − second. A side with no error of its own is taken to be as noisy as the other."""
    known = [level for level in (first, second) if level.se is not None]
    if not known:
        return Measure(first.value - second.value, None)
    one, other = known[0], known[-1]
    errors = one.se or 0.0, other.se or 0.0
    multiplier = sigma
    if one.folds and other.folds and min(one.folds, other.folds) > 1:
        multiplier = t_multiplier(sigma, welch_freedom(errors[0], one.folds, errors[1], other.folds))
    return Measure(first.value - second.value, multiplier * math.hypot(*errors))


def is_clear(change: Measure, tolerance: float) -> bool:
    return beyond(abs(change.value), max(tolerance, noise_of(change, tolerance)))


def trace_of(reading: Reading) -> tuple[Mark, ...]:
    """The course of the level in a few points, for drawing it beside another curve."""
    if isinstance(reading, IterationReading):
        series = reading.val or reading.train
        line = smooth(series) if series else None
        pairs = list(zip(line.x.tolist(), line.y.tolist(), strict=True)) if line else []
    else:
        pairs = [(point.x, point.val.mean) for point in reading.points if not isinstance(point.x, str)]
    return tuple(Mark(*pairs[index]) for index in spaced_by_rank(len(pairs), TRACE_POINTS))


def spaced_by_rank(count: int, most: int) -> list[int]:
    """At most `most` positions among `count`, evenly spread, both ends included."""
    if count <= most:
        return list(range(count))
    return [round(step * (count - 1) / (most - 1)) for step in range(most)]
