"""The line through a noisy log, and how far each of its points can be trusted.

Long logs are averaged into bins and spikes are clipped. Each point then takes the widest local
straight-line fit that agrees with all narrower ones (Lepski's rule), so a plateau is smoothed hard
while the first steep fall and a learning-rate drop keep their shape. Windows are counted in points.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from lcreport.core.values import Floats, Series, middle_of

SMOOTHED_FROM = 10  # points; in fewer, noise and shape cannot be told apart well
LONG_FROM = 30  # points; enough to see whether neighbours share their noise
BINS = 200
WIDEST_WINDOW = 0.25  # to either side, as a share of the points
MOST_NEIGHBOURS = 25  # evaluations to either side that give the scatter at one of them
SPIKE = 4.0  # in scatters
AGREEMENT = 3.5  # in standard errors
MEAN_ZIGZAG = 1 / math.sqrt(math.pi)  # E|y − median of three| for independent noise of SD 1
MEAN_SLOPE_ZIGZAG = 1.16  # the same for its first differences, by simulation


@dataclass(frozen=True)
class Trend:
    """A smoothed line. Row i of `errors` holds what each point's noise adds to y[i]."""

    x: Floats
    y: Floats
    errors: Floats

    @cached_property
    def se(self) -> Floats:
        return np.asarray(np.linalg.norm(self.errors, axis=1))

    def change(self, start: float, end: float, luck: float = 1.0) -> tuple[float, float]:
        """The rise from one step to another, and its standard error, with that of `end` times `luck`."""
        first, last = self._at(start), self._at(end)
        return float((last - first) @ self.y), float(np.linalg.norm((luck * last - first) @ self.errors))

    def _at(self, x: float) -> Floats:
        ranks = np.arange(len(self.x))
        return np.asarray(np.maximum(0, 1 - np.abs(ranks - np.interp(x, self.x, ranks))))


def smooth(series: Series) -> Series:
    """The line that the reading uses and the chart draws."""
    finite = series.finite()
    if len(finite.x) < SMOOTHED_FROM:
        return finite
    if finite.smoothed is None:
        fit_trend(finite)
    return finite.smoothed or finite


def fit_trend(finite: Series) -> Trend:
    count = len(finite.x)
    if count < SMOOTHED_FROM:
        # So few values are believed unless they zigzag.
        figure = min(_short_noise(finite.y), 3 * scatter(finite.y))
        return Trend(finite.x, finite.y, np.eye(count) * figure)
    x, y, spread = _binned(finite)
    reach = max(4, len(y) // 8)
    noise = spread * _roughness(y, spread, reach)
    y = _without_spikes(y, noise)
    weights = _adaptive_weights(y, noise)
    line = np.clip(y[-1] + weights @ (y - y[-1]), y.min(), y.max()) if noise.any() else y
    noise = np.maximum(noise, spread * _wander((y - line) / spread, reach))
    if count < LONG_FROM:
        noise = np.maximum(noise, np.minimum(_short_noise(y), 2 * _turning(y, reach)))
    if count > BINS:  # the last bin stands at its middle: carry the line on to the last step
        x[-1] = finite.x[-1]
    finite.smoothed = Series(x, line)
    return Trend(x, line, weights * noise)


def scatter(y: Floats) -> float:
    """The SD of single values about their trend. A curve with one turn, or none, has no scatter."""
    zigzags = np.sort(_zigzag(y)[1:-1])[:-1]
    return float(zigzags.mean() / MEAN_ZIGZAG) if len(zigzags) else 0.0


def scatter_near(finite: Series, x: float) -> float:
    """The scatter about one step. A run that starts noisy may end quiet."""
    count = len(finite.x)
    reach = min(MOST_NEIGHBOURS, max(4, count // 10))
    first = max(0, min(int(np.searchsorted(finite.x, x)) - reach, count - 2 * reach - 1))
    near = finite.y[first : first + 2 * reach + 1]
    # Spikes go one way, and say nothing of how lucky a best value is.
    middle = middle_of(near)
    if reach_of_luck := min(middle - near.min(), near.max() - middle):
        near = np.clip(near, middle - SPIKE * reach_of_luck, middle + SPIKE * reach_of_luck)
    # On a slope, noise shows in the steps before it shows in the values. One stair makes two odd steps.
    uneven = np.sort(_zigzag(np.diff(near))[1:-1])[:-2]
    return max(scatter(near), float(uneven.mean()) / MEAN_SLOPE_ZIGZAG if len(uneven) else 0.0)


def binned(finite: Series) -> Series:
    """A long log as the means of a few hundred bins."""
    return Series(*_binned(finite)[:2])


def extremes(series: Series, columns: int) -> Series:
    """At most two points a column, its lowest and its highest, so that a single spike survives."""
    count = len(series.x)
    if count <= 2 * columns:
        return series
    width = math.ceil(count / columns)
    rows = np.pad(series.y, (0, -count % width), "edge").reshape(-1, width)
    starts = np.arange(len(rows)) * width
    kept = np.zeros(count, dtype=bool)
    kept[[0, -1]] = kept[starts + rows.argmin(axis=1)] = kept[starts + rows.argmax(axis=1)] = True
    return Series(series.x[kept], series.y[kept])


def without_spikes(finite: Series) -> Series:
    """The bins, each as the median of itself and its neighbours. Much quicker than a smoothed line."""
    bins = binned(finite)
    if len(bins.x) < SMOOTHED_FROM:
        return bins
    return Series(bins.x, _median_of_five(bins.y))


def _short_noise(y: Floats) -> float:
    """One figure for a short log, which by chance may hardly zigzag. Its first fall is left out."""
    late = y[len(y) // 4 :]
    if len(late) < 4:
        return scatter(y)
    return max(scatter(late), float(_zigzag(np.diff(late))[1:-1].mean()) / MEAN_SLOPE_ZIGZAG)


def _middle(first: Floats, second: Floats, third: Floats) -> Floats:
    return np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))


def _median_of_three(y: Floats) -> Floats:
    return np.concatenate([y[:1], _middle(y[:-2], y[1:-1], y[2:]), y[-1:]])[: len(y)]


def _median_of_five(y: Floats) -> Floats:
    middle = _median_of_three(y)
    middle[2:-2] = _windows(y, 2)[2:-2, 2]
    middle[-1] = np.sort([y[-1], middle[-2], 3 * middle[-2] - 2 * middle[-3]])[1]  # Tukey's end rule
    return middle


def _zigzag(y: Floats) -> Floats:
    """How far each value lies outside its two neighbours: zero on any slope or step, however steep."""
    return np.abs(y - _median_of_three(y))


def _binned(finite: Series) -> tuple[Floats, Floats, Floats]:
    """Each bin's step, value and noise relative to a full bin. Bins start small, where loss falls fastest."""
    count = len(finite.x)
    if count <= BINS:
        return finite.x, finite.y, np.ones(count)
    width = math.ceil(count / BINS)
    full = np.arange(width + count % width, count, width)
    starts = np.concatenate([[0], 2 ** np.arange(int(math.log2(full[0]))), full])
    sizes = np.diff(starts, append=count)
    x, y = (np.add.reduceat(values, starts) / sizes for values in (finite.x, _median_of_three(finite.y)))
    return x, y, np.sqrt(width / sizes)


def _windows(values: Floats, reach: int) -> Floats:
    """Each point's neighbourhood, sorted. At the ends it moves inward and keeps its length."""
    length = min(len(values), 2 * reach + 1)
    starts = np.clip(np.arange(len(values)) - reach, 0, len(values) - length)
    return np.sort(values[starts[:, None] + np.arange(length)], axis=1)


def _local_mean(sizes: Floats, reach: int) -> Floats:
    """The mean about each point, with outliers capped."""
    windows = _windows(sizes, reach)
    cap = 2 * windows[:, [int(0.8 * (windows.shape[1] - 1))]]
    return np.asarray(np.minimum(windows, cap).mean(axis=1))


def _roughness(y: Floats, spread: Floats, reach: int) -> Floats:
    """The noise about each point, from zigzags in the slope, which a smooth curve does not have.

    Neighbours often share their noise, so longer logs are also read at every third point.
    """
    noise = np.zeros(len(y))
    for stride in (1, 3) if len(y) >= LONG_FROM else (1,):
        slopes = y[stride:] - y[:-stride]
        before, here, after = slopes[: -2 * stride], slopes[stride:-stride], slopes[2 * stride :]
        zigzags = np.abs(here - _middle(before, here, after)) / spread[stride : -2 * stride]
        at = np.clip(np.arange(len(y)) - 3 * stride // 2, 0, len(zigzags) - 1)
        noise = np.maximum(noise, _local_mean(zigzags, reach)[at] / MEAN_SLOPE_ZIGZAG)
    # A staircase has an uneven slope too, but values that hardly ever turn back are not noisy.
    return np.asarray(np.minimum(noise, 4 * _turning(y, reach + 2)))


def _turning(y: Floats, reach: int) -> Floats:
    return np.asarray(_windows(_zigzag(y), reach).mean(axis=1) / MEAN_ZIGZAG)


def _without_spikes(y: Floats, noise: Floats) -> Floats:
    """Replace values far outside both sides of their neighbourhood. The first value is always kept."""
    middle = _median_of_five(y)
    # The bottom of a clean U also lies outside its neighbours, but no further than they step.
    steps = _windows(np.abs(np.diff(middle, append=middle[-2])), 3)[:, -2]
    return np.where(np.abs(y - middle) > SPIKE * np.maximum(noise, steps), middle, y)


@lru_cache(maxsize=16)
def _local_lines(count: int) -> Floats:
    """Weights of local straight-line fits, as width × point × point. The narrowest changes nothing."""
    widest = max(4.0, WIDEST_WINDOW * count)
    reaches = np.geomspace(1, widest, math.ceil(math.log2(widest)) + 1)[1:, None, None]
    offsets = np.arange(count) - np.arange(count)[:, None]
    kernel = np.maximum(0, 1 - (offsets / reaches) ** 2)
    s0, s1, s2 = ((kernel * offsets**power).sum(axis=2, keepdims=True) for power in range(3))
    return np.concatenate([np.eye(count)[None], kernel * (s2 - s1 * offsets) / (s0 * s2 - s1**2)])


def _adaptive_weights(y: Floats, noise: Floats) -> Floats:
    lines = _local_lines(len(y))
    fits = lines @ (y - y[-1])
    margins = AGREEMENT * noise * np.sqrt(np.einsum("wij,wij->wi", lines, lines))
    agrees = (fits >= np.maximum.accumulate(fits - margins)) & (fits <= np.minimum.accumulate(fits + margins))
    widest = np.logical_and.accumulate(agrees[1:] & (noise > 0)).sum(axis=0)
    # One odd value is no bend, unless it is a corner that even the narrowest fit would cut.
    widest = np.where(widest > 0, np.maximum(widest, _median_of_three(widest)), 0)
    # Ease from one width into the next, or the line would have corners.
    width = np.minimum(widest, _windows(widest, 2).mean(axis=1))
    shares = np.maximum(0, 1 - np.abs(np.arange(len(lines))[:, None] - width))
    return np.asarray(np.einsum("wi,wij->ij", shares, lines))


def _wander(residuals: Floats, reach: int) -> Floats:
    """Noise as an average feels it: a run that drifts above and below its line averages out slowly."""
    size = _local_mean(np.abs(residuals), reach) * math.sqrt(math.pi / 2)
    if len(residuals) < LONG_FROM:
        return size
    signs = np.sign(residuals[len(residuals) // 4 :])
    # The lag-one correlation from signs alone, and the AR(1) factor √((1 + ρ) / (1 − ρ)).
    # It is taken at the low end of its error, because a few residuals often share a sign by chance.
    agreement = float(np.mean(signs[1:] * signs[:-1])) - 1 / math.sqrt(len(signs)) / 2
    correlation = min(0.7, max(0.0, math.sin(math.pi / 2 * max(0.0, agreement))))
    return size * math.sqrt((1 + correlation) / (1 - correlation))
