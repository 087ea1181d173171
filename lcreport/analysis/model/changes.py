"""What changed since the baseline report."""

import datetime
from itertools import chain

from lcreport.analysis.model.levels import Level, difference, is_clear, level_of, trace_of
from lcreport.core.metrics import same_metric
from lcreport.core.readings import IterationReading, Measure, Reading, SizeReading
from lcreport.core.report import Before, Change, ChangeStatus, Model


def recall(earlier: Model | None, date: datetime.date, lead: Reading | None) -> Before | None:
    """The earlier model's curve that matches `lead`, else the one that led then, else its last score before."""
    if earlier is None:
        return None
    curves = (earlier.lead_curve, *earlier.curves) if earlier.lead_curve else ()
    scored = (before for curve in curves if (before := _snapshot(curve, date, earlier.rules.sigma)))
    first = next(scored, earlier.last_seen)
    if first is None or lead is None:
        return first
    return next((before for before in chain([first], scored) if _comparable(before, lead)), first)


def change_since(before: Before | None, lead: Reading, sigma: float) -> Change | None:
    now = level_of(lead, sigma)
    if now is None:
        return None
    if before is None:
        return Change(status="new")
    if not _comparable(before, lead):
        return Change(status="incomparable", before=before)
    moved = difference(now, Level(before.level.value, before.level.noise, before.folds), sigma)
    status: ChangeStatus = "same"
    if is_clear(moved, lead.tolerance):
        status = "better" if lead.sign * moved.value > 0 else "worse"
    return Change(status=status, value=moved.value, noise=moved.noise, before=before)


def verdict_is_news(before: Before, lead: Reading) -> bool:
    """A flip between two tentative verdicts is what fold noise alone produces."""
    return before.verdict != lead.verdict and (before.firm or lead.firm)


def basis_of(reading: Reading) -> str:
    """Which kind of score a level is. Levels on different bases are never subtracted."""
    if isinstance(reading, IterationReading) and reading.val is None:
        return "training"
    return reading.kind


def _snapshot(curve: Reading, date: datetime.date, sigma: float) -> Before | None:
    level = level_of(curve, sigma)
    if level is None:
        return None
    return Before(
        date=date,
        kind=basis_of(curve),
        metric=curve.metric,
        higher_is_better=curve.higher_is_better,
        percent=curve.in_percent,
        level=Measure(level.value, level.se),
        folds=level.folds,
        size=curve.points[-1].x if isinstance(curve, SizeReading) else None,
        target=curve.target,
        verdict=curve.verdict,
        firm=curve.firm,
        trace=trace_of(curve),
    )


def _comparable(before: Before, lead: Reading) -> bool:
    return (
        before.kind == basis_of(lead)
        and same_metric(before.metric, lead.metric)
        and before.higher_is_better == lead.higher_is_better
        and before.percent == lead.in_percent
    )
