"""A run's curves: one for each metric, with what the run as a whole says about them."""

import re

import numpy as np

from lcreport.arrange.metrics import Pair, are_unlike, pairs_of
from lcreport.core.curves import Note
from lcreport.core.metrics import identify, same_metric
from lcreport.core.runs import Run
from lcreport.core.training import IterationCurve
from lcreport.core.values import Series
from lcreport.readers.phrases import listed
from lcreport.readers.request import Request
from lcreport.readers.runs import plans
from lcreport.readers.runs.labels import is_gradient_norm
from lcreport.readers.scores.pairing import unlike_note

MOST_METRICS = 40  # of one run; a score for each of 1,000 classes would bury the rest
_PATIENCE = re.compile(r"(?:early_?stop(?:ping)?_|es_)?patience|early_stopping_rounds?|od_wait")
_USUAL_PATIENCE = (5, 10, 15, 20, 25, 30, 40, 50, 100, 150, 200, 250, 300, 500)


def curves_of(run: Run, request: Request) -> list[IterationCurve]:
    """The curves in order of their claim to lead. The first carries the learning rate."""
    pairs = _shown(pairs_of(run, request), request)
    schedule = next((one for one in run.series if one.role == "schedule" and one.x_name == run.x_name), None)
    used = {side.label for pair in pairs for side in pair.sides}
    left_out = [one.label for one in run.series if one.role in ("score", "other") and one.label not in used]
    notes = run.notes
    if left_out:
        notes += (Note("series_left_out", f"Also logged, and not shown: {listed(dict.fromkeys(left_out))}."),)
    stopped_early = run.stopped_early or _ran_out_of_patience(run, pairs)
    gradients_lost_at = _gradients_lost_at(run)
    curves = []
    for position, pair in enumerate(pairs):
        train, val, read = pair.train, pair.val, pair.read
        own = [*notes, *pair.notes, *(note for side in pair.sides for note in side.notes)]
        train_metric = None
        if train and val and are_unlike(train, val):
            train_metric = train.metric
            own.append(unlike_note(train.metric, val.metric))
        is_stated = same_metric(run.target_metric, read.metric) if run.target_metric else position == 0
        higher = read.higher_is_better
        curves.append(
            IterationCurve(
                segment=run.key.segment,
                metric=read.metric,
                train_metric=train_metric,
                logged_as=tuple(
                    side.label for side in ([read] if train_metric else pair.sides) if side.label
                ),
                higher_is_better=run.higher_is_better if is_stated and higher is None else higher,
                target=run.target if is_stated else None,
                target_label=run.target_label if is_stated else None,
                hyperparameters=run.key.hyperparameters,
                x_name=read.x_name,
                train=train.values if train else None,
                val=val.values if val else None,
                restarts=run.restarts,
                schedule=schedule.values if schedule and position == 0 else None,
                budget=run.budget if read.x_name == run.x_name else None,
                stopped_early=stopped_early,
                checkpoint=run.checkpoint if pair.is_criterion else None,
                gradients_lost_at=gradients_lost_at,
                learner=run.learner,
                is_loss=pair.is_loss,
                is_adversarial=pair.is_adversarial,
                leads=position == 0,
                notes=tuple({note.code: note for note in own}.values()),
            )
        )
    return curves


def _shown(pairs: list[Pair], request: Request) -> list[Pair]:
    """Beside a curve, a metric with one value is a closing score. One that is asked for is always shown."""
    least = min(2, pairs[0].length)
    return [
        pair
        for position, pair in enumerate(pairs)
        if (position < MOST_METRICS and pair.length >= least)
        or pair.is_loss
        or any(request.asks_for(side.label, side.metric) for side in pair.sides)
    ]


def _ran_out_of_patience(run: Run, pairs: list[Pair]) -> bool:
    """Whether the run ends, short of its budget, as early stopping would have ended it."""
    read = pairs[0].read.values
    if run.budget is not None and run.budget <= read.x[-1]:
        return False
    patience = plans.count(run.key.hyperparameters, _PATIENCE)
    if patience is None and run.learner != "trees":
        return False
    waits = [wait for pair in pairs if (wait := _evaluations_since_best(pair)) is not None]
    if patience is not None:
        return any(wait in (patience, patience + 1) for wait in waits) or bool(waits and waits[0] >= patience)
    # Boosters are given a round number of rounds, and end elsewhere only when they are stopped.
    return len(read.x) % 10 != 0 and any(wait in _USUAL_PATIENCE for wait in waits)


def _evaluations_since_best(pair: Pair) -> int | None:
    higher = pair.read.higher_is_better
    higher = identify(pair.metric).higher_is_better if higher is None else higher
    if pair.val is None or higher is None or not np.isfinite(pair.val.values.y[-1]):
        return None
    y = pair.val.values.y
    return len(y) - 1 - int(np.nanargmax(y if higher else -y))


def _gradients_lost_at(run: Run) -> float | None:
    """The step from which the gradient's norm is never finite again. Mixed precision makes single ones infinite."""
    norms: Series | None = next((one.values for one in run.series if is_gradient_norm(one.label)), None)
    if norms is None or len(norms.y) < 2 or np.isfinite(norms.y[-2:]).any():
        return None
    finite = np.flatnonzero(np.isfinite(norms.y))
    return float(norms.x[finite[-1] + 1 if len(finite) else 0])
