"""One finding on whether a run broke, from all its metrics and all its seeds."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.training.course import MIN_POINTS, Course, RunMetric
from lcreport.analysis.training.divergence import collapse_beside, divergence_of
from lcreport.analysis.training.stalls import stall_of
from lcreport.analysis.training.swings import swings_of
from lcreport.core.training import Divergence, Fault, Straggler
from lcreport.core.values import middle_of

FAR_BEHIND = 10  # times the range of the other seeds, or the tolerance
LOST = 0.2  # a score that has given back less than this share of its progress is unharmed


def fault_of(metrics: Sequence[RunMetric]) -> Fault | None:
    """What broke in one run, as its loss or its lead shows it. `metrics` are all its metrics."""
    loss = next((metric for metric in metrics if metric.curve.is_loss), None)
    lead = next((metric for metric in metrics if metric.curve.leads), None)
    # An adversarial loss has no direction, but NaN in it is a breakdown all the same.
    contests = [metric for metric in metrics if metric.curve.is_adversarial]
    scores = [metric for metric in metrics if _is_score(metric) and metric is not loss]
    for metric in dict.fromkeys(filter(None, [loss, *contests, lead])):
        found = divergence_of(metric)
        if found and not (metric is loss and _is_harmless(found, lead, scores)):
            return replace(found, metric=metric.curve.metric)
    if loss and (fall := next(filter(None, (collapse_beside(loss, score) for score in scores)), None)):
        return fall
    if stall := stall_of(loss, metrics):
        return stall
    swings = swings_of(lead) if lead else None
    if swings and lead is loss and scores and not any(map(swings_of, scores)):
        return None
    return swings


def faults_of_seeds(metrics: Sequence[RunMetric]) -> dict[str, Fault]:
    """Each seed that broke, with what broke in it. A mean over seeds would hide it, or blame them all."""
    by_seed: dict[str, list[RunMetric]] = {}
    for metric in metrics:
        for run in metric.curve.runs:
            by_seed.setdefault(run.seed, []).append(RunMetric(metric.curve, run))
    faults = {seed: fault for seed, own in by_seed.items() if (fault := fault_of(own))}
    leads = {
        seed: metric
        for seed, own in by_seed.items()
        for metric in own
        if seed not in faults and metric.curve.leads and metric.has_direction
    }
    return faults | _straggler(leads)


def _straggler(leads: dict[str, RunMetric]) -> dict[str, Fault]:
    """The worst of three or more seeds, if it is far behind others that agree. Its spread would hide any change."""
    courses = {seed: metric.val for seed, metric in leads.items() if metric.val}
    if len(courses) < 3:
        return {}
    seed = max(courses, key=lambda seed: float(courses[seed].badness.min()))
    worst, curve = courses.pop(seed), leads[seed].curve
    so_far = [course.until(float(worst.values.x[-1])) for course in courses.values()]
    if min(map(len, [worst, *so_far])) < MIN_POINTS:
        return {}
    bests = [float(course.badness.min()) for course in so_far]
    behind = float(worst.badness.min()) - max(bests)
    progress = middle_of(np.array([course.badness[:2].mean() for course in so_far])) - max(bests)
    perfect = -curve.bounds[1] if curve.sign > 0 and curve.bounds[1] else 0.0
    error = abs(max(bests) - perfect)
    if behind > max(FAR_BEHIND * max(float(np.ptp(bests)), curve.tolerance), 2 * error, LOST * progress):
        return {seed: Straggler(worst.best.y, -curve.sign * max(bests), curve.metric)}
    return {}


def _is_score(metric: RunMetric) -> bool:
    """A second opinion. A few overconfident rows can swing a loss while the model's answers stay as good as ever."""
    return (
        metric.val is not None
        and metric.has_direction
        and (metric.curve.leads or metric.curve.bounds[1] is not None)
    )


def _is_harmless(found: Divergence, lead: RunMetric | None, scores: Sequence[RunMetric]) -> bool:
    """The scores went on unharmed while the loss rose, or while validation overflowed, as in half precision."""
    is_overflow = found.cause == "not_finite" and found.series == "val" and lead in scores
    if not (scores and (is_overflow or found.cause == "blew_up")):
        return False
    return all(_held(score.val, found.x) for score in scores if score.val)


def _held(score: Course, since: float) -> bool:
    loss = score.badness
    later = loss[score.values.x >= since]
    return len(later) > 0 and max(middle_of(later[-3:]), later[-1]) < loss.min() + LOST * (
        loss[0] - loss.min()
    )
