"""Whether a run ends in NaN or infinity, blew up and did not recover, or its loss collapsed to exactly 0."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lcreport.analysis.stats.smoothing import SMOOTHED_FROM, scatter
from lcreport.analysis.training.course import Course, RunMetric
from lcreport.core.metrics import identify
from lcreport.core.training import Divergence, Side
from lcreport.core.values import Floats, Series, middle_of

EXPLOSION = 10  # times the scale of everything before it
FAR_WORSE = 1.5  # times the opening loss
REMAINS = 0.2  # of a score's gain, at most, once it has collapsed
COLLAPSE_SCATTERS = 6
SUDDEN = 0.05  # the share of the run within which a collapse happens
LONG_FROM = 20  # values; a longer log may open wildly
FAR_FROM_ZERO = 0.1  # of the opening loss: one that has come nearer may reach 0 by learning, or by rounding


def divergence_of(metric: RunMetric) -> Divergence | None:
    """The earliest breakdown in one metric."""
    found = _lost_values(metric)
    if not found and metric.has_direction and not logs_no_training_loss(metric):
        # Validation that jumps while training holds is overfitting, unless it explodes.
        first = metric.train or metric.val
        blown = (_blew_up(course, may_collapse=course is first) for course in metric.sides)
        found = list(filter(None, [*blown, _broken_objective(metric)]))
        if not found:
            return _undone(metric)
    return min(found, key=lambda divergence: divergence.x, default=None)


def collapse_beside(loss: RunMetric, score: RunMetric) -> Divergence | None:
    """A score such as accuracy lost nearly all that it had gained, however slowly, and training's loss agrees."""
    top, fit = score.curve.bounds[1], loss.train or loss.val
    if top is None or score.val is None or score.val.sign < 0 or fit is None or not loss.has_direction:
        return None
    values = score.val.values.y
    floor = min(float(values[0]), float(values.max()) / 4)
    if values[-1] > floor + REMAINS * (values.max() - floor) or len(values) < SMOOTHED_FROM:
        return None
    line = score.val.steady
    gained = float(line.y.max()) - floor
    lost = _first_of_final_stretch(line.y < floor + REMAINS * gained)
    if not lost or gained < top / 5 or not fit.steady.y[-1] > FAR_WORSE * fit.steady.y.min() > 0:
        return None
    return Divergence(score.val.nearest(float(line.x[lost])).x, "val", "collapsed", score.curve.metric)


def logs_no_training_loss(metric: RunMetric) -> bool:
    """The training loss drops to exactly 0, yet validation goes on improving: the logging broke, not the run."""
    if metric.train is None or metric.val is None or metric.train.sign > 0:
        return False
    zero = _drops_to_zero(metric.train, None)
    return zero is not None and metric.val.best.x > metric.val.nearest(zero.x).x


def _lost_values(metric: RunMetric) -> list[Divergence]:
    train, val = metric.logged.train, metric.logged.val
    lost = [_ends_not_finite(train, "train")] if train else []
    if val and (
        metric.val or not metric.train
    ):  # beside sound training, validation that is all NaN never ran
        lost.append(_ends_not_finite(val, "val"))
    return list(filter(None, lost))


def _ends_not_finite(series: Series, side: Side) -> Divergence | None:
    if not len(series.y) or np.isfinite(series.y[-1]):
        return None
    finite = np.flatnonzero(np.isfinite(series.y))
    first_lost = finite[-1] + 1 if len(finite) else 0
    # Some loggers write NaN between evaluations, and a run may end before the next one is due.
    if len(finite) > 1 and len(series.y) - first_lost < middle_of(np.diff(finite)):
        return None
    return Divergence(float(series.x[first_lost]), side, "not_finite")


def _blew_up(course: Course, *, may_collapse: bool) -> Divergence | None:
    """An explosion to many times the starting loss, or a sudden and lasting loss of most progress."""
    loss, steps = course.badness, course.values.x
    if loss[-1] == loss.min():
        return None
    cause: Literal["blew_up", "collapsed"] = "blew_up" if course.sign < 0 else "collapsed"
    line = -course.sign * course.steady.y
    best = float(line.min())
    start = middle_of(loss[:3]) if len(loss) > LONG_FROM else float(loss[0])
    # Far gone: half of the progress is lost, and a loss has doubled or a score has halved.
    far_gone = best + max((start - best) / 2, abs(best) if course.sign < 0 else abs(best) / 2)

    if lost := _first_of_final_stretch(loss > far_gone):
        usual = max(abs(start), abs(best), float(np.quantile(loss[lost // 2 : lost], 0.99)) - best)
        if loss[-1] - best > EXPLOSION * usual > 0:
            return Divergence(float(steps[lost]), course.side, cause)
    lost = _first_of_final_stretch(line > far_gone)
    if may_collapse and lost and _is_collapse(line[:lost] - best, line[lost:] - best):
        return Divergence(float(steps[np.searchsorted(steps, course.steady.x[lost])]), course.side, cause)
    return None


def _undone(metric: RunMetric) -> Divergence | None:
    """However slowly it came about, a loss ends far worse than its best, and worse than it began, on every side."""
    if metric.train is None or metric.curve.sign > 0 or metric.curve.train_metric:
        return None
    onsets = []
    for course in metric.sides:
        loss = course.values.y
        start = min(float(loss[0]), middle_of(loss[:3]))
        if not 0 < start < loss[-1] or len(course) < SMOOTHED_FROM:
            return None
        line = course.steady.y
        if metric.val:
            is_undone = line[-1] > max(FAR_WORSE * start, 2 * FAR_WORSE * float(loss.min())) > 0
        else:  # with no second side to confirm it, both the best and the end must have lasted
            tenth = max(3, len(line) // 10)
            best = middle_of(np.sort(line)[: 2 * tenth])
            is_undone = (
                middle_of(line[-tenth:]) > max(float(line[:tenth].max()), 2 * FAR_WORSE * best) and best > 0
            )
        if not is_undone:
            return None
        onsets.append(float(course.values.x[_first_of_final_stretch(loss > start) or 0]))
    return Divergence(onsets[0], "train", "blew_up")


def _broken_objective(metric: RunMetric) -> Divergence | None:
    curve, train = metric.curve, metric.train
    if train is None or train.sign > 0:
        return None
    is_plain_loss = identify(curve.train_metric or curve.metric).name == "Loss"
    if not (is_plain_loss or curve.is_loss):
        return None
    return _drops_to_zero(train, curve.gradients_lost_at) or (_runs_away(train) if is_plain_loss else None)


def _drops_to_zero(course: Course, gradients_lost_at: float | None) -> Divergence | None:
    """Mixed precision logs an overflowed loss as 0, and so does a batch whose labels are all masked."""
    loss = course.values.y
    lost = _first_of_final_stretch(loss == 0)
    if not lost:
        return None
    is_sudden = len(loss) - lost > 1 and loss[max(0, lost - 3) : lost].min() > FAR_FROM_ZERO * abs(loss[0])
    if is_sudden or gradients_lost_at is not None:
        return Divergence(float(course.values.x[lost]), course.side, "zero")
    return None


def _runs_away(course: Course) -> Divergence | None:
    """A loss that falls below zero ever faster has no minimum: the objective is broken, not being learnt."""
    if course.values.y[-1] >= 0 or len(course) < SMOOTHED_FROM:
        return None
    line = course.steady
    start, middle, end = np.interp([line.x[0], (line.x[0] + line.x[-1]) / 2, line.x[-1]], line.x, line.y)
    gone = -EXPLOSION * abs(start)
    if start == 0 or end >= EXPLOSION * gone or middle - end <= start - middle:
        return None
    return Divergence(float(course.values.x[np.argmax(course.values.y < gone)]), course.side, "ran_away")


def _first_of_final_stretch(is_bad: NDArray[np.bool_]) -> int | None:
    if not is_bad[-1]:
        return None
    sound = np.flatnonzero(~is_bad)
    return int(sound[-1]) + 1 if len(sound) else None


def _is_collapse(before: Floats, after: Floats) -> bool:
    """Both stretches are distances from the best. A slow drift is getting worse, not a collapse."""
    if len(after) < 2:
        return False
    reach = max(2, round(SUDDEN * (len(before) + len(after))))
    rise = middle_of(after)
    jump = middle_of(after[:reach]) - middle_of(before[-reach:])
    return jump > 2 / 3 * rise and rise > COLLAPSE_SCATTERS * scatter(before[len(before) // 2 :])
