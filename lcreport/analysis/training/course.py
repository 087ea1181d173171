"""One series of a run, ready to be tested: its finite values, which way is better, and its smoothed line."""

import math
from functools import cached_property

import numpy as np

from lcreport.analysis.stats.smoothing import SMOOTHED_FROM, Trend, fit_trend, without_spikes
from lcreport.core.metrics import identify
from lcreport.core.results import Mark, Measure
from lcreport.core.training import IterationCurve, SeedRun, Side
from lcreport.core.values import Floats, Series, middle_of

MIN_POINTS = 4
POINTS_PER_FREEDOM = 4  # robust, local estimates of noise use their points less well than an SD
FLOAT_ERROR = 1e-9


class Course:
    """Smoothing is most of the cost of reading a run, so each line is worked out only when it is asked for."""

    def __init__(self, side: Side, values: Series, sign: int) -> None:
        self.side = side
        self.values = values
        self.sign = sign

    def __len__(self) -> int:
        return len(self.values.x)

    @cached_property
    def trend(self) -> Trend:
        return fit_trend(self.values)

    @cached_property
    def steady(self) -> Series:
        """The values in at most a few hundred bins, without lone spikes."""
        return without_spikes(self.values)

    @property
    def badness(self) -> Floats:
        """The values, turned so that lower is better."""
        return -self.sign * self.values.y

    @cached_property
    def best(self) -> Mark:
        return self.mark(int(np.argmin(self.badness)))

    def mark(self, index: int) -> Mark:
        return Mark(float(self.values.x[index]), float(self.values.y[index]))

    def nearest(self, x: float) -> Mark:
        return self.mark(int(np.argmin(np.abs(self.values.x - x))))

    def until(self, x: float) -> "Course":
        count = int(np.searchsorted(self.values.x, x, "right"))
        return Course(self.side, Series(self.values.x[:count], self.values.y[:count]), self.sign)

    def gain(self, start: float, end: float, sigma: float, chances: int = 1) -> Measure:
        """The smoothed gain from one step to another, where `end` may have been picked as the best of `chances`."""
        # The luckiest of k lies about √(2 ln k) standard errors out.
        rise, error = self.trend.change(start, end, luck=math.sqrt(1 + 2 * math.log(chances)))
        # Noise judged from few points is itself unsure: Student's t, to first order. In the shortest
        # logs that would hide even a plain turn, so they go without, and are never firm.
        count = len(self.trend.x)
        freedom = (count - 3) / POINTS_PER_FREEDOM if count >= SMOOTHED_FROM else math.inf
        widened = sigma * (1 + (sigma**2 + 1) / (4 * freedom))
        return Measure(
            self.sign * rise + 0.0, max(widened * error, FLOAT_ERROR * abs(float(self.trend.y[-1])))
        )


class RunMetric:
    """One metric of one run, or of the mean of several seeds. A side with no finite value is None."""

    def __init__(self, curve: IterationCurve, run: SeedRun | None = None) -> None:
        self.curve = curve
        self.logged = run or SeedRun("", curve.train, curve.val)
        self.train = _course("train", self.logged.train, _train_sign(curve))
        self.val = _course("val", self.logged.val, curve.sign)

    @property
    def read(self) -> Course | None:
        """The side that the verdict is about."""
        return self.val or self.train

    @property
    def sides(self) -> list[Course]:
        return [course for course in (self.train, self.val) if course]

    @property
    def has_direction(self) -> bool:
        """Whether worse can be told from better without a guess."""
        curve = self.curve
        return not (curve.higher_is_better is None or curve.direction_is_guessed or curve.is_adversarial)


def _course(side: Side, series: Series | None, sign: int) -> Course | None:
    if series is None or not len((values := series.finite()).x):
        return None
    return Course(side, values, sign)


def _train_sign(curve: IterationCurve) -> int:
    if curve.train_metric is None or curve.train is None:
        return curve.sign
    higher = identify(curve.train_metric).higher_is_better
    if higher is None:
        values = curve.train.finite().y
        higher = len(values) > 1 and middle_of(values[1:]) > float(values[0])
    return 1 if higher else -1
