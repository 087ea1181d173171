"""A run's lines as they are drawn, and a y axis on which the stretch that was judged can be seen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lcreport.analysis.stats.smoothing import extremes, smooth
from lcreport.analysis.training.trend import finding_of
from lcreport.base.limits import TINY
from lcreport.charts.scales import LEAST_SPAN, Window
from lcreport.core.training import IterationReading
from lcreport.core.values import Floats, Series

COLUMNS = 130  # a thinned line keeps the lowest and the highest value of each
BAND_POINTS = 60
OPENING = 0.1  # the share of a run whose values may go off scale
OPENING_REACH = 1.0  # in spans of the rest
LOG_FROM = 8
MOST_SPAN = 17  # times the change that is cited, which is then 9 px high on a chart of 190
MOST_FLAT_SPAN = 60  # tolerances


class Line(NamedTuple):
    raw: Series  # finite, and thinned
    smoothed: Series


def line_of(series: Series | None, cycle_end: float | None = None) -> Line | None:
    """The steps after a warm restart were not judged, and must not bend the line before it."""
    if series is None or not len((finite := series.finite()).x):
        return None
    if cycle_end is None:
        return Line(extremes(finite, COLUMNS), smooth(finite))
    is_judged = finite.x <= cycle_end
    first, second = (smooth(Series(finite.x[part], finite.y[part])) for part in (is_judged, ~is_judged))
    return Line(extremes(finite, COLUMNS), Series(np.append(first.x, second.x), np.append(first.y, second.y)))


def seed_band(curve: IterationReading, *, as_se: bool = False) -> tuple[Series, Series] | None:
    """The mean line of the side that is read, one SD up and down, over the steps that all seeds reached."""
    sides = (run.val if curve.val else run.train for run in curve.runs)
    seeds = [finite for side in sides if side and len((finite := side.finite()).x) > 1]
    mean = curve.val or curve.train
    if len(seeds) < 2 or mean is None or curve.broken_seeds:
        return None
    mean = smooth(mean)
    shared = (mean.x >= max(seed.x[0] for seed in seeds)) & (mean.x <= min(seed.x[-1] for seed in seeds))
    stride = math.ceil(len(mean.x) / BAND_POINTS)
    steps, middle = mean.x[shared][::-stride][::-1], mean.y[shared][::-stride][::-1]
    if len(steps) < 2:
        return None
    spread = np.std([np.interp(steps, seed.x, seed.y) for seed in seeds], axis=0, ddof=1)
    if len(steps) > 20:  # the SD of a few seeds is ragged from step to step
        spread = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(spread, 2, "edge"), 5), axis=1)
    spread /= math.sqrt(len(seeds)) if as_se else 1
    return Series(steps, middle + spread), Series(steps, middle - spread)


def between(series: Series, start: float, end: float = math.inf) -> Floats:
    return series.y[(series.x >= start) & (series.x <= end)]


def run_window(curve: IterationReading, read: Line, train: Line | None, extras: Sequence[float]) -> Window:
    """Start from what the verdict is about, and take in as much else as leaves that visible.

    `train` is the training line beside validation. `extras` are the edges of the seeds' band and the like.
    """
    if curve.fault or curve.evidence is None:
        return _whole_window(curve, [line for line in (read, train) if line], extras)
    finding = finding_of(curve, curve.evidence)
    line = read.smoothed
    core = [
        *between(line, finding.start, finding.end),
        *np.interp([finding.start, finding.end], line.x, line.y),
    ]
    opening = line.x[0] + OPENING * (line.x[-1] - line.x[0])
    later = between(line, min(opening, finding.start))
    log = curve.sign < 0 and read.raw.y.min() > TINY and later.max() > LOG_FROM * later.min()
    window = Window(core, [], curve.tolerance, log=bool(log))

    ends = np.interp([finding.start, finding.end], line.x, line.y)
    cited = abs(float(np.diff(np.log10(ends) if log else ends)[0]))
    if finding.is_change:
        most = max(MOST_SPAN * cited, window.span)
    else:
        # What is called flat should look flat, and what is called noisy should show its noise.
        least = max(LEAST_SPAN * curve.tolerance, 4 * (finding.gain.noise or 0.0))
        _open_to(window, least, curve)
        most = MOST_FLAT_SPAN / LEAST_SPAN * window.span
    if curve.best and curve.val:
        _take_in(window, [curve.best.y], most)
    if curve.forecast:
        _take_in(window, [estimate.value for estimate in curve.forecast.at], most)
    if curve.target is not None:
        _take_in(window, [curve.target], min(most, 2 * max(window.core_span, _span(later, window))))
    _take_in(window, between(read.raw, finding.start), min(most, 3 * max(window.span, _span(later, window))))
    _take_in(window, extras, min(most, 3 * window.core_span))
    if train:
        _take_in(window, between(train.smoothed, finding.start), most, whole=True)
    _stretch_to(window, later, most)
    _take_in(window, between(read.raw, opening), min(most, 1.5 * window.span))
    openings = [side.smoothed.y for side in (read, train) if side]
    _take_in(window, np.concatenate(openings), min(most, (1 + OPENING_REACH) * window.span))
    return window


def _whole_window(curve: IterationReading, lines: Sequence[Line], extras: Sequence[float]) -> Window:
    """A broken run is shown whole, but for an explosion so large that nothing before it could be read."""
    values = np.concatenate([*(line.raw.y for line in lines), extras])
    read = lines[0].raw.y
    best = float(curve.sign * (curve.sign * read).max())
    opening = max(abs(float(line.raw.y[min(len(line.raw.y) // 20, 1)]) - best) for line in lines)
    log = curve.sign < 0 and values.min() > TINY and read.max() > LOG_FROM * read.min()
    reach = 1000 * best if log else 4 * max(opening, abs(best))
    core = values[np.abs(values - best) <= reach]
    window = Window([best, *core.tolist()], [], curve.tolerance, log=bool(log))
    _open_to(window, LEAST_SPAN * curve.tolerance, curve)
    return window


def _open_to(window: Window, span: float, curve: IterationReading) -> None:
    """Widen to at least this span, mostly towards worse values, where the rest of the run lies."""
    lack = max(0.0, span - (window.high - window.low))
    below = lack * (0.2 if curve.sign < 0 else 0.8)
    if window.low >= 0:
        below = min(below, window.low / 2 if window.log else window.low)
    window.low, window.high = window.low - below, window.high + lack - below


def _span(values: Floats, window: Window) -> float:
    low, high = min(window.low, float(values.min())), max(window.high, float(values.max()))
    if window.log:
        return math.log10(high / low) if low > TINY else math.inf
    return high - low


def _take_in(window: Window, values: Sequence[float] | Floats, most: float, *, whole: bool = False) -> None:
    """Grow to hold the nearest of the values, up to a span of `most`. With `whole`, all of them or none."""
    array = np.asarray(values, dtype=float)
    if not len(array) or (whole and _span(array, window) > most):
        return
    for is_below in (True, False):
        room = max(0.0, most - window.span)
        window.take_in((array[array < window.low] if is_below else array[array > window.high]).tolist(), room)


def _stretch_to(window: Window, values: Floats, most: float) -> None:
    """Grow towards the values as far as the span allows, even where the next of them lies beyond."""
    _take_in(window, np.linspace(values.min(), values.max(), 100), most)
