"""Which checkpoint to keep: what early stopping would have done, and where a loss and a score disagree."""

from collections.abc import Sequence

import numpy as np

from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.training.course import Course, RunMetric
from lcreport.core.training import EarlyStop, IterationCurve, TradeOff


def early_stop(curve: IterationCurve, val: Course, patience: int) -> EarlyStop | None:
    """Replay early stopping on the raw evaluations. Only a strictly better value resets the wait."""
    loss = val.badness
    records = np.flatnonzero(np.concatenate([[True], loss[1:] < np.minimum.accumulate(loss)[:-1]]))
    outwaited = records[np.append(records[1:], len(loss)) - records > patience]
    if not len(outwaited):
        return None
    kept = int(outwaited[0])
    stop = float(val.values.x[kept + patience])
    logged = [series.x for series in (curve.train, curve.val) if series and len(series.x)]
    end = max(steps[-1] for steps in logged)
    # The first record already cost one interval of training, whether it is numbered 0 or 1.
    start = min(2 * steps[0] - steps[min(1, len(steps) - 1)] for steps in logged)
    return EarlyStop(
        stop, val.mark(kept), float((end - stop) / (end - start)), float(loss[kept] - loss.min())
    )


def trade_off(own: RunMetric, metrics: Sequence[RunMetric]) -> TradeOff | None:
    """The metric that would lose most by keeping `own`'s best checkpoint: a score beside the loss, else the loss."""
    if own.val is None:
        return None
    others = [
        metric for metric in metrics if metric.curve.is_loss != own.curve.is_loss and metric.has_direction
    ]
    if own.curve.is_loss:
        # Parts of the loss are no second opinion, and precision and recall each move against the other.
        others = [
            metric
            for metric in others
            if (metric.curve.sign > 0 or "loss" not in metric.curve.metric.casefold())
            and (metric.curve.counts or metric.curve.metric not in ("Precision", "Recall", "Specificity"))
        ]
    found = [
        (offer, metric) for metric in others if (offer := _against(own.val, own.curve.tolerance, metric))
    ]
    dearest = max(
        found, key=lambda pair: (pair[1].curve.counts, pair[0].cost / pair[1].curve.tolerance), default=None
    )
    return dearest[0] if dearest else None


def _against(own: Course, tolerance: float, other: RunMetric) -> TradeOff | None:
    if other.val is None or other.val.best.x == own.best.x:
        return None
    best, there = other.val.best, other.val.nearest(own.best.x)
    cost = abs(best.y - there.y)
    if not beyond(cost, other.curve.tolerance):
        return None
    # The best of many evaluations is partly luck, so the cost must also show with lone values set aside.
    line = other.val.steady
    lasting = other.val.sign * float(np.diff(np.interp([there.x, best.x], line.x, line.y))[0])
    if lasting < other.curve.tolerance / 2:
        return None
    own_cost = abs(own.nearest(best.x).y - own.best.y)
    return TradeOff(metric=other.curve.metric, best=best, cost=cost, own_cost=own_cost)
