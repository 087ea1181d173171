"""Describe a training run in numbers that are free of its metric, direction, scale and unit of steps."""

import math

import numpy as np
from msgspec import Struct

from lcreport.analysis.forecast.scale import SMALLEST_UNIT, Description, Scale, squash
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, Series

# Times are shares of the run so far: 0 is its start, and 1 its last evaluation.
EDGES = np.array([0.0, 0.06, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.85, 0.93, 1.0])
RECORD_TIMES = np.array([0.0, 0.125, 0.25, 0.5, 0.65, 0.8, 0.9])
RATE_TIMES = np.array([0.25, 0.5, 0.8, 1.0])
FURTHEST_FITTED = 5.0  # doublings of the steps


class Clock(Struct, frozen=True):
    """A run's steps so far, and how many times they double until its budget."""

    start: float
    length: float
    doublings: float

    @classmethod
    def of(cls, judged: Series, budget: float) -> "Clock":
        start = min(float(judged.x[0]), 0.0)
        length = float(judged.x[-1]) - start
        return cls(start, length, math.log2(max((budget - start) / length, 1)))

    def times(self, series: Series) -> Floats:
        return (series.x - self.start) / self.length

    def steps(self, progress: Floats) -> Floats:
        """From the last evaluation at 0 to the budget at 1, evenly in log steps."""
        return self.start + self.length * np.exp2(progress * self.doublings)


def describe_run(curve: IterationCurve, judged: Series, clock: Clock) -> Description:
    """`judged` is the finite part of the series to forecast. Gains are over its best value so far.

    Training beside validation is left out. It tells workloads apart, but makes the forecast of a new one worse.
    """
    times = clock.times(judged)
    best_by_then = np.maximum.accumulate(curve.sign * judged.y)
    best = float(best_by_then[-1])
    scale = Scale.of(curve, curve.sign * best, best - float(np.interp(0.5, times, best_by_then)))
    gains = scale.gains(judged.y)
    gained_since = -np.interp(RECORD_TIMES, times, np.maximum.accumulate(gains))
    noise = _noise(gains)
    # What the second half gained, plus its noise, plus a little of what came before.
    unit = float(gained_since[3] + min(noise[1], 0.1) + 0.02 * min(gained_since[1], 1.0)) + SMALLEST_UNIT

    line = squash(gains / unit)
    means = _means(times, line)
    late = line[len(line) // 2 - 1 :]
    doublings = min(clock.doublings, FURTHEST_FITTED)
    layout = [
        math.log(unit) / 2 + 1.5,
        math.log(doublings + 0.05),
        doublings - 1.5,
        math.log(min(len(times), 400) / 30),
        4 * times[0],
        2 * np.count_nonzero(line.max() - np.maximum.accumulate(line) > 1e-6) / len(line) - 1,
        4 * np.count_nonzero(np.diff(late) > 1e-6) / len(late) - 2,  # how often it improves
        4 * np.count_nonzero(late > -0.01) / len(late),  # how often it equals its best, as a stuck run does
    ]
    features = [
        gained_since * (2 / unit),
        np.log(gained_since / unit + 0.02) / 2,
        means,
        np.diff(means[2:]) * 6,
        line[-3:] * 3,
        np.log(noise / unit + 0.003) / 2 + 1,
        layout,
        scale.features(),
        _schedule(curve.schedule, clock),
    ]
    return Description(scale, unit, np.arcsinh(np.concatenate(features)))


def _means(times: Floats, values: Floats) -> Floats:
    """The mean of the line through the values, between each pair of `EDGES`."""
    grid = np.sort(np.concatenate([EDGES, times]), kind="stable")
    line = np.interp(grid, times, values)
    area = np.concatenate([[0.0], np.cumsum(np.diff(grid) * (line[1:] + line[:-1]) / 2)])
    means: Floats = np.diff(np.interp(EDGES, grid, area)) / np.diff(EDGES)
    return means


def _noise(values: Floats) -> Floats:
    """How far values lie from the middle of their neighbours.

    That is the mean in the second quarter, the median in the second half, the mean in the last quarter,
    and the most in the second half.
    """
    jumps = np.abs(values[1:-1] - (values[2:] + values[:-2]) / 2)
    half, quarter = len(jumps) // 2, len(jumps) // 4
    late = np.sort(jumps[half:])
    return np.array(
        [jumps[quarter : half + 1].mean(), late[len(late) // 2], jumps[-quarter - 1 :].mean(), late[-1]]
    )


def _schedule(schedule: Series | None, clock: Clock) -> Floats:
    """How far the learning rate has fallen from its peak, and how much of the rest its slope would take."""
    rates = schedule.finite() if schedule else None
    if rates is None or len(rates.x) < 2 or rates.y.max() <= 0:
        return np.zeros(len(RATE_TIMES) + 4)
    shares = np.interp(RATE_TIMES, clock.times(rates), rates.y.clip(min=0) / rates.y.max())
    slope = (shares[-2] - shares[-1]) / (RATE_TIMES[-1] - RATE_TIMES[-2])
    to_fall = slope * (2 ** min(clock.doublings, FURTHEST_FITTED) - 1) / (shares[-1] + 0.001)
    now = [2 * shares[-1], 3 * math.tanh(10 * to_fall), 3 * shares[-1] * math.tanh(to_fall)]
    return np.array([2.0, *np.log(shares + 0.01), *now])
