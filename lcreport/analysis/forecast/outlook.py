"""The forecast and its range as one path, from the largest measured size to the furthest horizon."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from lcreport.curves import Floats, SizeCurve
from lcreport.readings import MAX_HORIZON, Estimate, RowsToTarget

DOUBLINGS = np.linspace(0, math.log2(MAX_HORIZON), 161)


class Outlook(Struct, frozen=True):
    """Values at each of `DOUBLINGS`, multiplied by `sign` so that higher is better."""

    largest: float
    sign: int
    cautious: Floats
    expected: Floats
    hopeful: Floats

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
        around = slice(max(step - 1, 0), step + 1)
        return self.largest * math.exp2(np.interp(goal, path[around], DOUBLINGS[around]))


def outlook_of(curve: SizeCurve) -> Outlook:
    before, last = curve.points[-2:]
    slope = curve.sign * (last.val.mean - before.val.mean) / math.log2(last.x / before.x)
    reach = 2 * (1 - np.exp(-DOUBLINGS / 2))
    expected = curve.sign * last.val.mean + 0.8 * slope * reach
    spread = 2 * (last.se(last.val) or 0) + (abs(slope) / 2 + curve.tolerance / 2) * reach
    worst, best = _limits(curve)
    paths = within(np.array([expected - spread, expected, expected + spread]), worst, best)
    return Outlook(last.x, curve.sign, *paths)


def within(paths: Floats, worst: float, best: float) -> tuple[Floats, Floats, Floats]:
    """Clip to the metric's bounds. Where that would narrow the range, its other end gives way."""
    cautious, expected, hopeful = paths.clip(worst, best)
    width = np.maximum.accumulate(hopeful - cautious)
    cautious = np.maximum(hopeful - width, worst)
    return cautious, expected, np.minimum(cautious + width, best)


def _limits(curve: SizeCurve) -> tuple[float, float]:
    low, high = curve.bounds
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    return (low, high) if curve.sign > 0 else (-high, -low)
