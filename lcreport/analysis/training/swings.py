"""Whether a run is unstable: in its later half, it keeps losing all that it had gained, and winning it back."""

import numpy as np

from lcreport.analysis.stats.smoothing import SMOOTHED_FROM, binned, scatter
from lcreport.analysis.training.course import RunMetric
from lcreport.core.training import Swings
from lcreport.core.values import middle_of

LEAST_SWINGS = 3
LEAST_SHARE = 0.1  # of the later evaluations that a swing holds; three spikes in a thousand are a mishap
NEARLY_ALL = 0.8  # of the progress
BATCH_SCATTERS = 4
LEAST_SCORE_SWING = 0.15  # of a score's scale


def swings_of(metric: RunMetric) -> Swings | None:
    course = metric.read
    if course is None or len(course) < SMOOTHED_FROM or not metric.has_direction:
        return None
    # Single batches and episodes scatter widely in any sound run, so there a swing has to last.
    is_batchwise = course.side == "train" or (course.sign > 0 and metric.curve.bounds[1] is None)
    values = course.steady if is_batchwise else binned(course.values)
    loss = -course.sign * values.y
    half = len(loss) // 2
    late = loss[half:]
    usual = float(np.sort(late)[len(late) // 4])
    progress = max(0.0, float(loss[0]) - usual)
    # Beside next to no progress any wobble is large, so a swing must also double a loss or halve a score.
    top = metric.curve.bounds[1] if course.sign > 0 else None
    least = LEAST_SCORE_SWING * top if top else abs(usual) if course.sign < 0 else abs(usual) / 2
    size = max(NEARLY_ALL * progress, least)
    is_lost = late > usual + size
    if is_batchwise and size < BATCH_SCATTERS * scatter(binned(course.values).y[half:]):
        return None
    if not size or is_lost.mean() < LEAST_SHARE:
        return None
    # A swing is over when half of it has been won back.
    states = is_lost[is_lost | (late < usual + size / 2)]
    count = int(np.sum(states[:-1] & ~states[1:]))
    if count < LEAST_SWINGS:
        return None
    return Swings(
        x=course.nearest(float(values.x[half])).x,
        series=course.side,
        count=count,
        size=middle_of(late[is_lost]) - usual,
        progress=progress,
        metric=metric.curve.metric,
    )
