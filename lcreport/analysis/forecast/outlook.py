"""The forecast and its range as one path, from the largest measured size to the furthest horizon."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from lcreport.analysis.forecast.features import describe
from lcreport.analysis.forecast.network import Shape, fitted_network, ramps
from lcreport.core.curves import SizeCurve
from lcreport.core.readings import MAX_HORIZON, RowsToTarget
from lcreport.core.results import Estimate
from lcreport.core.values import Floats

DOUBLINGS = np.linspace(0, math.log2(MAX_HORIZON), 161)
WIDENING = 1.1  # the networks are a little too sure on data sets that they have not seen
_RAMPS = ramps(DOUBLINGS)


class Outlook(Struct, frozen=True):
    """Values at each of `DOUBLINGS`, multiplied by `sign` so that higher is better."""

    largest: float
    sign: int
    cautious: Floats
    expected: Floats
    hopeful: Floats
    gain_quartiles: tuple[float, float]  # of what 4× the rows truly adds, free of the last point's luck

    def at(self, sizes: Sequence[float]) -> tuple[Estimate, ...]:
        ahead = [math.log2(size / self.largest) for size in sizes]
        values, cautious, hopeful = (
            (0.0 + self.sign * np.interp(ahead, DOUBLINGS, path)).tolist()
            for path in (self.expected, self.cautious, self.hopeful)
        )
        return tuple(
            Estimate(float(size), value, min(value, *ends), max(value, *ends))
            for size, value, *ends in zip(sizes, values, cautious, hopeful, strict=True)
        )

    def rows_to(self, target: float) -> RowsToTarget:
        paths = (self.expected, self.hopeful, self.cautious)
        return RowsToTarget(*(self._first_reaching(path, self.sign * target) for path in paths))

    def _first_reaching(self, path: Floats, goal: float) -> float | None:
        step = int((path >= goal).argmax())
        if path[step] < goal:
            return None
        overshoot = (path[step] - goal) / (path[step] - path[step - 1]) if step else 0
        return self.largest * math.exp2((step - overshoot) * DOUBLINGS[1])


def outlook_of(curve: SizeCurve) -> Outlook:
    view = describe(curve)
    outputs = fitted_network().layers(view.features[None])[-1]
    shape = Shape.of(outputs.sum(axis=(0, 1)) / len(outputs))
    gain = shape.gain @ _RAMPS[1:]
    paths = np.array([gain - WIDENING * shape.below @ _RAMPS, gain, gain + WIDENING * shape.above @ _RAMPS])
    cautious, expected, hopeful = _within(view.level + view.unit * paths, *_limits(curve))
    lower, upper = sorted((view.unit * shape.quartiles).tolist())
    return Outlook(curve.points[-1].x, curve.sign, cautious, expected, hopeful, (lower, upper))


def _within(paths: Floats, worst: float, best: float) -> tuple[Floats, Floats, Floats]:
    """Clip to the metric's bounds. Where that would narrow the range, its other end gives way."""
    cautious, expected, hopeful = paths.clip(worst, best)
    width = np.maximum.accumulate(hopeful - cautious)
    cautious = np.maximum(hopeful - width, worst)
    return cautious, expected, np.minimum(cautious + width, best)


def _limits(curve: SizeCurve) -> tuple[float, float]:
    low, high = curve.bounds
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return (low, high) if curve.sign > 0 else (-high, -low)
