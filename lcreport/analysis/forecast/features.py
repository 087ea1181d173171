"""Describe a size curve in numbers that are free of its metric, direction, scale and unit of size."""

import math

import numpy as np
from msgspec import Struct

from lcreport.base.limits import TINY
from lcreport.core.curves import SizeCurve
from lcreport.core.values import Floats

# All in doublings of the size, back from the largest.
MEMORIES = np.array([0.5, 1.0, 2.0, 4.0])
LOOKS_BACK = np.array([0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.5, 6.5])

GAP_SHARE = 0.1
SMALLEST_UNIT = 0.02  # of the tolerance, so that a constant curve has a unit too


class Description(Struct, frozen=True):
    """Features in the curve's own `unit`, relative to `level`, signed so that higher is better."""

    level: float
    unit: float
    features: Floats


def describe(curve: SizeCurve) -> Description:
    points, last = curve.points, curve.points[-1]
    x = np.log2([point.x / last.x for point in points])
    level = curve.sign * last.val.mean
    val = np.array([curve.sign * point.val.mean for point in points]) - level
    train = _training(curve, x, level)
    val_se = [point.se(point.val) or 0.0 for point in points[-3:]]
    train_se = [point.se(point.train) or 0.0 if point.gap and point.train else 0.0 for point in points[-3:]]

    # The unit comes from the end of the curve alone, so that a wild first point cannot set it.
    recent = np.interp(-LOOKS_BACK[:4], x, val).tolist()
    span = -float(x[0])
    movement = math.dist(recent[1:], recent[:-1]) / min(max(span, 0.1), 1.0)  # short sweeps see only part
    gap = 0.0 if train is None else abs(float(train[-1]))
    unit = max(movement + sum(val_se) / 3 + GAP_SHARE * gap, SMALLEST_UNIT * curve.tolerance, TINY)

    sides = np.array([val, np.zeros_like(val) if train is None else train]) / unit
    sides = 4 * np.arcsinh(sides / 4)  # linear nearby, logarithmic far off
    shape = [np.interp(-LOOKS_BACK, x, side) for side in sides]
    errors = np.array([val_se[-1], sum(val_se) / 3, train_se[-1], sum(train_se) / 3, movement]) * (4 / unit)
    layout = [
        min(span, 8.0) / 2,
        min(-x[-2], 2.0),
        min(len(points), 16) / 8,
        0.0 if last.val.sd is None else 3 / math.sqrt(min(last.folds, 10)),
        last.val.sd is None,
        train is None,
        *_room(curve, unit),
    ]
    return Description(level, unit, np.arcsinh(np.concatenate([*shape, *_lines(x, sides), errors, layout])))


def _room(curve: SizeCurve, unit: float) -> tuple[float, float, float]:
    """For a metric bounded on both sides, as accuracy is: how far off perfect is, and how far the worst."""
    low, high = curve.bounds
    if low is None or high is None:
        return 0.0, 0.0, 0.0
    level = curve.points[-1].val.mean
    behind, ahead = (level - low, high - level)[:: curve.sign]
    return 1.0, math.log(ahead / unit + 0.1) / 2, 4 * behind / (high - low) - 3


def _training(curve: SizeCurve, x: Floats, level: float) -> Floats | None:
    """Training at every size, where the largest has it in the same metric as validation."""
    if curve.points[-1].gap is None:
        return None
    known = [(at, point.train.mean) for at, point in zip(x, curve.points, strict=True) if point.train]
    return curve.sign * np.interp(x, *zip(*known, strict=True)) - level


def _lines(x: Floats, sides: Floats) -> tuple[Floats, Floats, Floats]:
    """Level, slope and scatter of straight lines through each side, one for each length of memory."""
    weights = np.exp(x[:, None] / MEMORIES)
    weights /= weights.sum(axis=0)
    x_mean, y_mean = x @ weights, sides @ weights
    dx = x[:, None] - x_mean
    # The constant damps a slope taken over sizes that lie almost on top of each other.
    slope = sides @ (weights * dx) / ((weights * dx * dx).sum(axis=0) + 0.01)
    residuals = sides[:, :, None] - y_mean[:, None] - slope[:, None] * dx
    scatter = (weights * np.abs(residuals)).sum(axis=1)
    return (y_mean - slope * x_mean).ravel() * 2, slope.ravel() * 2, scatter.ravel() * 4
