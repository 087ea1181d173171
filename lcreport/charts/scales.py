"""Axes: which values they span, where their ticks fall and how those are written."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from lcreport.base.limits import TINY
from lcreport.wording.numbers import Digits, SignificantDigits, brief, magnitude, readout_digits, tick_digits

PADDING = 0.08
TICKS = 5
LOG_FROM = 25  # the ratio of largest to smallest at which a loss is better read on a log scale
WILD_BEYOND = 8  # spans of the part that matters
LEAST_SPAN = 5  # tolerances: a flat stretch is no reason to call everything else wild


class Scale:
    """Values to positions, linearly or by their logarithm."""

    def __init__(self, low: float, high: float, start: float, end: float, *, log: bool = False) -> None:
        self.log = log
        low, high = (math.log10(low), math.log10(high)) if log else (low, high)
        self._slope = (end - start) / (high - low) if high - low > TINY**2 else 0.0
        self._low = low
        self._start = start if self._slope else (start + end) / 2

    def __call__(self, value: float) -> float:
        if self.log:
            value = math.log10(value) if value > 0 else -400.0
        return self._start + self._slope * (value - self._low)


class Window:
    """The stretch of values that a y axis spans, before padding."""

    def __init__(
        self, core: Sequence[float], rest: Sequence[float], tolerance: float, *, log: bool = False
    ) -> None:
        """All of `core` is shown. Of `rest`, values so wild that they would flatten the core are left off."""
        self.log = log
        self.low, self.high = min(core), max(core)
        self._tolerance = tolerance
        least = LEAST_SPAN * (math.log10(1 + tolerance / self.low) if log else tolerance)
        self.core_span = max(self.span, least)
        self.take_in(rest, WILD_BEYOND * self.core_span)

    @property
    def span(self) -> float:
        return math.log10(self.high / self.low) if self.log else self.high - self.low

    def take_in(self, values: Iterable[float], reach: float) -> None:
        """Grow to hold those of the values that lie within reach."""
        low, high = self._grown(reach)
        near = [self.low, self.high, *(value for value in values if low <= value <= high)]
        self.low, self.high = min(near), max(near)

    def open_if_flat(self) -> None:
        if self.high - self.low <= max(1e-9 * max(abs(self.low), abs(self.high)), 1e-4 * self._tolerance):
            margin = max(self._tolerance, 1e-8 * abs(self.low))
            self.log, self.low, self.high = False, self.low - margin, self.high + margin

    def padded(self) -> tuple[float, float]:
        return self._grown(PADDING * self.span)

    def _grown(self, reach: float) -> tuple[float, float]:
        if self.log:
            factor = 10 ** min(reach, 50)
            return self.low / factor, self.high * factor
        return self.low - reach, self.high + reach


class ValueAxis:
    def __init__(self, window: Window) -> None:
        self.low, self.high = window.padded()
        self.log = window.log
        self.digits: Digits
        if self.log and self.high / self.low > 8:
            self.digits = SignificantDigits(4)
        else:
            self._step = nice_step((self.high - self.low) / TICKS)
            self._written = tick_digits(self._step, max(abs(self.low), abs(self.high)))
            self.digits = readout_digits(self._written, self._step)

    def ticks(self) -> list[tuple[float, str]]:
        if isinstance(self.digits, SignificantDigits):
            return [(value, brief(value)) for value in log_ticks(self.low, self.high)]
        return [(value, self._written(value)) for value in multiples(self._step, self.low, self.high)]


def suits_log(values: Sequence[float], sign: int, ratio: float = LOG_FROM) -> bool:
    return sign < 0 and min(values) > TINY and max(values) > ratio * min(values)


def is_geometric(values: Sequence[float]) -> bool:
    """Whether rising values are more evenly spread in their logarithms than as they are."""
    if len(values) < 3 or values[0] <= TINY or values[-1] < 6 * values[0]:
        return False
    return _widest_share([math.log(value) for value in values]) < _widest_share(values)


def nice_step(rough: float) -> float:
    """The nearest of 1, 2 and 5 times a power of ten."""
    power = 10.0 ** magnitude(rough)
    ratio = rough / power
    return power * (10 if ratio >= 50**0.5 else 5 if ratio >= 10**0.5 else 2 if ratio >= 2**0.5 else 1)


def multiples(step: float, low: float, high: float) -> list[float]:
    return [_multiple(step, count) for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


@lru_cache(maxsize=1024)
def _multiple(step: float, count: int) -> float:
    """3 × 0.1 is 0.3, without the error of floating point."""
    return float(f"{count * step:.15g}")


def log_ticks(low: float, high: float) -> list[float]:
    decades = math.log10(high / low)
    leads = (1, 2, 5) if decades < 2.2 else (1, 3) if decades < 3.5 else (1,)
    stride = math.ceil(decades / 7)
    powers = [power for power in range(magnitude(low), magnitude(high) + 1) if power % stride == 0]
    ticks = (float(f"{lead}e{power}") for power in powers for lead in leads)
    return [tick for tick in ticks if low <= tick <= high]


def _widest_share(values: Sequence[float]) -> float:
    return max(after - before for before, after in pairwise(values)) / (values[-1] - values[0])
