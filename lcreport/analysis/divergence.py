"""Whether a run ends in NaN or infinity, or blew up and did not recover."""

from typing import Literal

import numpy as np

from lcreport.analysis.smoothing import Trend, scatter
from lcreport.curves import Series
from lcreport.readings import Divergence

Side = Literal["train", "val"]

EXPLOSION = 10  # times the scale of everything before it
COLLAPSE_SCATTERS = 6
SUDDEN = 0.03  # the share of the run within which a collapse happens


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
    loss = -sign * finite.y
    best = float((-sign * trend.y).min())
    start = float(np.sort(loss[:3])[len(loss[:3]) // 2]) if len(loss) > 20 else float(loss[0])
    # Far gone: half of the progress is lost, and a loss has doubled or a score has halved.
    far_gone = best + max((start - best) / 2, abs(best) if sign < 0 else abs(best) / 2)
    if loss[-1] <= far_gone or not len(sound := np.flatnonzero(loss <= far_gone)):
        return None
    first_lost = int(sound[-1]) + 1
    before, after = loss[:first_lost], loss[first_lost:]
    found = Divergence(float(finite.x[first_lost]), side, "blew_up")

    usual = max(abs(start), abs(best), float(np.quantile(before[first_lost // 2 :], 0.99)) - best)
    if loss[-1] - best > EXPLOSION * usual > 0:
        return found
    if not may_collapse or len(after) < max(2, min(20, len(loss) // 20)):
        return None
    rise = float(np.median(after)) - best
    reach = max(1, round(SUDDEN * len(loss)))
    jump = np.median(after[: 2 * reach]) - np.median(before[-2 * reach :])
    return found if jump > rise / 2 and rise > COLLAPSE_SCATTERS * scatter(before[-200:]) else None
