"""What changed since the baseline report."""

from lcreport.analysis.levels import Level, difference, is_clear, level_of, trace_of
from lcreport.metrics import same_metric
from lcreport.readings import IterationReading, Measure, Reading, SizeReading
from lcreport.report import Before, Change, ChangeStatus, Model


def recall(earlier: Model | None, lead: Reading) -> Before | None:
    """The earlier model's curve that matches `lead`, else the one that led then."""
    if earlier is None or earlier.lead_curve is None:
        return None
    snapshots = [_snapshot(curve, earlier.rules.sigma) for curve in (earlier.lead_curve, *earlier.curves)]
    return next((before for before in snapshots if before and _comparable(before, lead)), snapshots[0])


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


def _snapshot(curve: Reading, sigma: float) -> Before | None:
    level = level_of(curve, sigma)
    if level is None:
        return None
    return Before(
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
