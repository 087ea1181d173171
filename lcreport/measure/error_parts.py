"""Split squared validation error into bias² + noise and variance."""

from collections.abc import Sequence

import numpy as np

from lcreport.core.values import ErrorParts
from lcreport.measure.fitting import Outcome
from lcreport.measure.scorers import Scorer
from lcreport.measure.scoring import rows_of
from lcreport.measure.splits import Plan, Rows
from lcreport.measure.task import Task

SQUARED_METRICS = ("MSE", "RMSE", "R²")
NEGLIGIBLE_OVERLAP = 0.02  # as a share of a draw


def has_squared_loss(task: Task, plan: Plan, scorer: Scorer) -> bool:
    repeated = plan.is_fixed and len(plan.splits) > 1 and not plan.ordered
    return repeated and task.classes is None and scorer.known_as in SQUARED_METRICS and not scorer.params


def independent_pairs(draws: Sequence[Rows]) -> list[tuple[int, int]]:
    """Draws that share rows agree more than fresh samples would, and would hide the variance."""
    return [
        (first, first + 1)
        for first in range(0, len(draws) - 1, 2)
        if np.isin(draws[first], draws[first + 1]).sum() <= max(1, NEGLIGIBLE_OVERLAP * len(draws[first]))
    ]


def split_error(
    task: Task, plan: Plan, scorer: int, outcomes: Sequence[Outcome], pairs: Sequence[tuple[int, int]]
) -> ErrorParts | None:
    predicted = {
        index: np.frombuffer(outcome.predictions)
        for index, outcome in enumerate(outcomes)
        if outcome.predictions and np.isfinite(outcome.score(scorer).val)
    }
    # For two independent fits, E(a − b)² is twice the variance.
    halves = [np.mean((predicted[a] - predicted[b]) ** 2) / 2 for a, b in pairs if {a, b} <= predicted.keys()]
    if not halves:
        return None
    truth = np.asarray(rows_of(task.y_val, plan.splits[0].val), dtype=float).ravel()
    total = float(np.mean([np.mean((prediction - truth) ** 2) for prediction in predicted.values()]))
    variance = min(total, float(np.mean(halves)))
    return ErrorParts(bias_and_noise=total - variance, variance=variance)
