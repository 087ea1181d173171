"""Describe a size curve in numbers that are free of its metric, direction, scale and unit of size."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lcreport.analysis.forecast.scale import SMALLEST_UNIT, Description, Scale, squash
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import MIN_FORECAST_SIZES
from lcreport.core.values import Floats, Point

# All in doublings of the size, back from the largest.
MEMORIES = np.array([0.5, 1.0, 2.0, 4.0])
LOOKS_BACK = np.array([0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.5, 6.5])
FEW_LOOKS_BACK = np.array([0.0, 0.5, 1.0, 2.0, 4.0])
_STRIDES = np.diff(LOOKS_BACK)

GAP_SHARE = 0.1
WILD = 100  # times the last error: first points that are worse than this are left out


class _Spacing:
    """All that follows from the sizes alone, which most curves of a review share."""

    def __init__(self, sizes: Sequence[float]) -> None:
        self.x = x = np.log2([size / sizes[-1] for size in sizes])
        # For a straight line through the points, with each length of memory.
        weights = np.exp(x[:, None] / MEMORIES)
        self.weights = weights / weights.sum(axis=0)
        self.x_mean = x @ self.weights
        self.dx = x[:, None] - self.x_mean
        self.weighted_dx = self.weights * self.dx
        # The constant damps a slope taken over sizes that lie almost on top of each other.
        self.x_variance = (self.weighted_dx * self.dx).sum(axis=0) + 0.01
        # For each inner point: where it lies between its neighbours, and how much it counts.
        self.along = (x[1:-1] - x[:-2]) / np.maximum(x[2:] - x[:-2], 1e-9)
        recency = np.exp(x[1:-1] / 1.5)
        self.recency = recency / recency.sum()


_spacing = lru_cache(maxsize=64)(_Spacing)


def describe_size(curve: SizeCurve) -> Description:
    """Gains are over the last validation mean. Only means and SDs are read, as many saved curves hold no more."""
    points, last = curve.points, curve.points[-1]
    sizes = tuple(point.x for point in points)
    x = _spacing(sizes).x
    means = np.array([point.val.mean for point in points])
    scale = Scale.of(curve, last.val.mean, abs(last.val.mean - float(np.interp(-1, x, means))))
    first = min(int((scale.shares(means) > -WILD).argmax()), len(points) - MIN_FORECAST_SIZES)
    points, spacing, val = points[first:], _spacing(sizes[first:]), scale.gains(means[first:])
    x = spacing.x
    training = _training(points, x)
    leads = np.zeros_like(val) if training is None else scale.shares(training)
    val_se = np.array([point.se(point.val) or 0.0 for point in points]) / scale.room
    train_se = [point.se(point.train) or 0.0 if point.gap and point.train else 0.0 for point in points[-3:]]

    # The unit comes from the end of the curve alone, so that a wild first point cannot set it.
    recent = np.interp(-LOOKS_BACK[:4], x, val).tolist()
    span = -float(x[0])
    movement = math.dist(recent[1:], recent[:-1]) / min(max(span, 0.1), 1.0)  # short sweeps see only part
    recent_se = float(val_se[-3:].sum()) / 3
    unit = movement + recent_se + GAP_SHARE * abs(float(leads[-1])) + SMALLEST_UNIT

    sides = squash(np.array([val, leads]) / unit)
    shape = np.array([np.interp(-LOOKS_BACK, x, side) for side in sides])
    train = np.zeros_like(val) if training is None else scale.gains(training)
    train_gains = np.interp(-FEW_LOOKS_BACK, x, train)
    errors = [val_se[-1], recent_se, train_se[-1] / scale.room, sum(train_se) / 3 / scale.room, movement]
    layout = [
        math.log(unit) + 2,
        min(span, 8.0) / 2 - 2,
        min(-x[-2], 2.0),
        math.log(min(len(points), 64) / 8),
        0.0 if last.val.sd is None else 3 / math.sqrt(min(last.folds, 10)),
        last.val.sd is None,
        training is None,
    ]
    features = [
        shape.ravel(),
        ((shape[:, 1:] - shape[:, :-1]) * 2 / _STRIDES).ravel(),
        *_lines(spacing, sides),
        _smoothness(spacing, val, unit),
        train_gains[:1],
        (train_gains[1:] - train_gains[:-1]) * 3,
        np.array(errors) * (4 / unit),
        np.log(np.interp(-FEW_LOOKS_BACK, x, val_se) / unit + 0.02) / 2 + 1,
        layout,
        scale.features(),
        _landmarks(x, val),
        _landmarks(x, train),
    ]
    return Description(scale, unit, np.arcsinh(np.concatenate(features)))


def _training(points: Sequence[Point[float]], x: Floats) -> Floats | None:
    """Training at every size, where the largest has it in the same metric as validation."""
    if points[-1].gap is None:
        return None
    known = [(at, point.train.mean) for at, point in zip(x.tolist(), points, strict=True) if point.train]
    return np.interp(x, *zip(*known, strict=True))


def _lines(spacing: _Spacing, sides: Floats) -> tuple[Floats, Floats, Floats]:
    """Level, slope and scatter of straight lines through each side, one for each length of memory."""
    y_mean = sides @ spacing.weights
    slope = sides @ spacing.weighted_dx / spacing.x_variance
    residuals = sides[:, :, None] - y_mean[:, None] - slope[:, None] * spacing.dx
    scatter = (spacing.weights * np.abs(residuals)).sum(axis=1)
    return (y_mean - slope * spacing.x_mean).ravel() * 2, slope.ravel() * 2, scatter.ravel() * 4


def _smoothness(spacing: _Spacing, val: Floats, unit: float) -> list[float]:
    """How closely each point follows its neighbours, how often validation rose, and its best and worst.

    This is what tells a deep network's curve, which keeps its slope, from one that will level off.
    """
    bends = np.abs(val[1:-1] - val[:-2] - spacing.along * (val[2:] - val[:-2])) / unit
    rose = np.tanh((val[2:] - val[1:-1]) * (100 / unit))
    values = val.tolist()
    worst, best = min(values), max(values)
    bent = [math.log(bend + 0.005) / 2 + 1 for bend in (spacing.recency @ bends, bends[-1])]
    return [*bent, float(spacing.recency @ rose), 2 * best / unit, 4 * best, max(worst, -10)]


def _landmarks(x: Floats, gains: Floats) -> list[float]:
    """Where a line started, and how long ago it was at its best and at its worst. Some learners dip and recover."""
    values = gains.tolist()
    worst, best = min(values), max(values)
    if best - worst < SMALLEST_UNIT:
        return [values[0], 0.0, 0.0, 0.0]
    # Soft weights in place of argmax, so that rounding cannot break a tie.
    nearness = np.exp(np.array([gains - best, worst - gains]) * (20 / (best - worst)))
    return [values[0], best - worst, *(nearness @ x / nearness.sum(axis=1) / 2).tolist()]
