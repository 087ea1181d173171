"""The textbook law, error(m) = floor + scale · m^−exponent, fitted as a straight line in log space."""

import math

import numpy as np

from lcreport.analysis.stats.noise import beyond, measured, noise_of
from lcreport.analysis.stats.tail import tail_of
from lcreport.base.limits import MAGNITUDE
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import PowerLaw
from lcreport.core.settings import Rules
from lcreport.core.values import Floats

MIN_STRAIGHTNESS = 0.8  # R² of the line in log space
# Candidates for how far the limit lies past the best value, as shares of the furthest allowed.
_SWEEP = np.geomspace(1, 1e-4, 200)
_FURTHEST = 10  # times what the curve has gained


def fit_power_law(curve: SizeCurve, rules: Rules) -> PowerLaw | None:
    """None where the curve does not follow such a law."""
    points = curve.points if rules.floor is None else tail_of(curve.points)
    first, last = points[0], points[-1]
    gain = curve.sign * (last.val.mean - first.val.mean)
    noise = noise_of(measured(gain, rules.sigma, first.se(first.val), last.se(last.val)), curve.tolerance)
    if not beyond(gain, noise):
        return None
    scores = [curve.sign * point.val.mean for point in points]
    best = max(scores)
    limits = _swept_limits(curve, best, gain) if rules.floor is None else _pinned(curve, best, rules.floor)
    limits = limits[limits > best]
    if not len(limits):
        return None
    log_sizes = np.log([point.x for point in points])
    choice, slope, intercept, straightness = _straightest(
        log_sizes, np.log(np.subtract.outer(limits, scores))
    )
    if slope >= 0 or straightness < MIN_STRAIGHTNESS or abs(intercept) > math.log(MAGNITUDE) * 2:
        return None
    limit = 0.0 + curve.sign * float(limits[choice])
    # A score with no upper bound is measured from its own limit.
    ceiling = None if curve.sign < 0 else limit if curve.bounds[1] is None else curve.bounds[1]
    floor = limit if ceiling is None else ceiling - limit
    return PowerLaw(floor, math.exp(intercept), -slope, ceiling, pinned=rules.floor is not None)


def _perfect(curve: SizeCurve) -> float:
    """The best score that the metric allows, signed so that higher is better."""
    bound = curve.bounds[curve.sign > 0]
    return math.inf if bound is None else curve.sign * bound


def _swept_limits(curve: SizeCurve, best: float, gain: float) -> Floats:
    perfect = _perfect(curve)
    return np.minimum(best + min(perfect - best, _FURTHEST * gain) * _SWEEP, perfect)


def _pinned(curve: SizeCurve, best: float, floor: float) -> Floats:
    """The first possible reading of the setting: as the limit itself, else as an error's floor.

    So 0.09 is an accuracy of 0.91, and scikit-learn's −45 is an RMSE of 45.
    """
    perfect = _perfect(curve)
    readings = (curve.sign * floor, perfect - floor if curve.sign > 0 else floor)
    return np.array([limit for limit in readings if best < limit <= perfect and limit < math.inf][:1])


def _straightest(x: Floats, rows: Floats) -> tuple[int, float, float, float]:
    """The row that is most nearly a line in x, with that line's slope, intercept and R²."""
    x_mean, row_means = x.sum() / len(x), rows.sum(axis=1) / len(x)
    dx, dy = x - x_mean, rows - row_means[:, None]
    products, x_squares = dy @ dx, dx @ dx
    straightness = products**2 / np.maximum(x_squares * np.vecdot(dy, dy), 1e-300)
    row = int(straightness.argmax())
    slope = float(products[row] / max(x_squares, 1e-300))
    return row, slope, float(row_means[row] - slope * x_mean), float(straightness[row])
