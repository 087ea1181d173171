"""Validation expected at each size, from the largest measured to the furthest horizon."""

import math
from itertools import pairwise

import numpy as np

from lcreport.analysis.forecast import ensemble
from lcreport.analysis.forecast.band import PATH_POINTS, Band, paths_within_bounds
from lcreport.analysis.forecast.size_features import describe_size
from lcreport.analysis.stats.noise import ROUNDING
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import MAX_HORIZON, RowsToTarget
from lcreport.core.values import Floats

# A forecast is a sum of ramps, 1 − exp(−doublings / pace). The last is nearly straight, as a power law is.
PACES = np.array([[0.4], [1.5], [8.0]])
QUARTILES = 2  # the first coefficients are the quartiles of the true gain from 4× the rows
SIGNED = QUARTILES + len(PACES)
WIDENING = 1.1  # the networks are a little too sure on data sets that they have not seen


class SizeOutlook(Band, frozen=True):
    gain_quartiles: tuple[float, float]  # of what 4× the rows truly adds, free of the last point's luck

    def rows_to(self, target: float) -> RowsToTarget:
        paths = (self.expected, self.hopeful, self.cautious)
        return RowsToTarget(*(self._first_reaching(path, self.sign * target) for path in paths))

    def _first_reaching(self, path: Floats, goal: float) -> float | None:
        step = int((path >= goal).argmax())
        if path[step] < goal:
            return None
        crossing = slice(max(step - 1, 0), step + 1)
        return float(np.interp(goal, path[crossing], self.x[crossing]))


def size_basis(doublings: Floats, widening: float = 1.0) -> Floats:
    """What each coefficient adds to the cautious, expected and hopeful paths, as [coefficient, path, size].

    The ramps make the forecast, so it starts from the measured level. Each side of the range is a constant
    and the ramps again, with positive coefficients, so the range holds the forecast.
    """
    ramps = np.expm1(-doublings / PACES) / np.expm1(-2 / PACES)  # each reaches 1 at 4×
    side = widening * np.vstack([np.ones_like(doublings), ramps])
    parts = ((ramps, [1, 1, 1]), (side, [-1, 0, 0]), (side, [0, 0, 1]))
    return np.concatenate([terms[:, None] * np.array(paths)[:, None] for terms, paths in parts])


_DOUBLINGS = np.linspace(0, math.log2(MAX_HORIZON), PATH_POINTS)
_MULTIPLES = np.exp2(_DOUBLINGS)
_BASIS = size_basis(_DOUBLINGS, WIDENING).reshape(-1, 3 * PATH_POINTS)  # the three paths end to end


def size_outlook(curve: SizeCurve) -> SizeOutlook:
    view = describe_size(curve)
    coefficients = view.unit * ensemble.fitted("size").answer(view.features, SIGNED)
    gains = coefficients[QUARTILES:].dot(_BASIS).reshape(3, PATH_POINTS)
    steps = (after.val.mean - before.val.mean for before, after in pairwise(curve.points))
    if all(curve.sign * step > curve.tolerance * ROUNDING for step in steps):
        # It gained at every size, so only the cautious end may get worse.
        gains[1] = np.maximum.accumulate(gains[1])
        gains[2] = np.maximum(gains[2], gains[1])
    lower, upper = sorted(view.scale.improvements(coefficients[:QUARTILES]).tolist())
    sizes = curve.points[-1].x * _MULTIPLES
    return SizeOutlook(
        curve.sign, sizes, *paths_within_bounds(view.scale, gains, view.scale.worst), (lower, upper)
    )
