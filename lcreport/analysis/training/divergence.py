"""Whether a run ends in NaN or infinity, or blew up and did not recover."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lcreport.analysis.stats.smoothing import SMOOTHED_FROM, Trend, scatter
from lcreport.core.training import Divergence
from lcreport.core.values import Floats, Series

Side = Literal["train", "val"]

EXPLOSION = 10  # times the scale of everything before it
COLLAPSE_SCATTERS = 6
SUDDEN = 0.05  # the share of the run within which a collapse happens


def ends_not_finite(series: Series, side: Side) -> Divergence | None:
    if not len(series.y) or np.isfinite(series.y[-1]):
        return None
    finite = np.flatnonzero(np.isfinite(series.y))
    first_lost = finite[-1] + 1 if len(finite) else 0
    # Some loggers write NaN between evaluations, and a run may end before the next one is due.
    if len(finite) > 1 and len(series.y) - first_lost < np.median(np.diff(finite)):
        return None
    return Divergence(float(series.x[first_lost]), side, "not_finite")


def blew_up(finite: Series, trend: Trend, sign: int, side: Side, *, may_collapse: bool) -> Divergence | None:
    """An explosion to many times the starting loss, or a sudden and lasting loss of most progress."""
    loss, line = -sign * finite.y, -sign * trend.unsmoothed
    best = float((-sign * trend.y).min())
    start = float(np.median(loss[:3]) if len(loss) > 20 else loss[0])  # a long log may open wildly
    # Far gone: half of the progress is lost, and a loss has doubled or a score has halved.
    far_gone = best + max((start - best) / 2, abs(best) if sign < 0 else abs(best) / 2)

    if lost := _first_of_final_stretch(loss > far_gone):
        usual = max(abs(start), abs(best), float(np.quantile(loss[lost // 2 : lost], 0.99)) - best)
        if loss[-1] - best > EXPLOSION * usual > 0:
            return Divergence(float(finite.x[lost]), side, "blew_up")
    lost = _first_of_final_stretch(line > far_gone)
    if may_collapse and lost and _is_collapse(line[:lost] - best, line[lost:] - best):
        return Divergence(float(finite.x[np.searchsorted(finite.x, trend.x[lost])]), side, "blew_up")
    return None


def runs_away(finite: Series, trend: Trend, sign: int, side: Side) -> Divergence | None:
    """A loss that falls below zero ever faster has no minimum: the objective is broken, not being learnt."""
    if sign > 0 or len(trend.y) < SMOOTHED_FROM:
        return None
    start, middle, end = np.interp(
        [trend.x[0], (trend.x[0] + trend.x[-1]) / 2, trend.x[-1]], trend.x, trend.y
    )
    gone = -EXPLOSION * abs(start)
    if start == 0 or end >= EXPLOSION * gone or middle - end <= start - middle:
        return None
    return Divergence(float(finite.x[np.argmax(finite.y < gone)]), side, "blew_up")


def _first_of_final_stretch(is_bad: NDArray[np.bool_]) -> int | None:
    sound = np.flatnonzero(~is_bad)
    return int(sound[-1]) + 1 if is_bad[-1] and len(sound) else None


def _is_collapse(before: Floats, after: Floats) -> bool:
    """Both stretches are distances from the best. A slow drift is getting worse, not a collapse."""
    if len(after) < 2:
        return False
    reach = max(2, round(SUDDEN * (len(before) + len(after))))
    rise = float(np.median(after))
    jump = float(np.median(after[:reach]) - np.median(before[-reach:]))
    return jump > 2 / 3 * rise and rise > COLLAPSE_SCATTERS * scatter(before[len(before) // 2 :])
