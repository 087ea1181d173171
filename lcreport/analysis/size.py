"""Read a size curve: three measurements over its tail, and the verdict that they give."""

from lcreport.analysis.forecast import forecast_of
from lcreport.analysis.noise import beyond, measured, noise_of, target_status
from lcreport.analysis.tail import tail_of
from lcreport.curves import Point, SizeCurve
from lcreport.readings import Measure, SizeEvidence, SizeReading, TargetStatus, Verdict
from lcreport.settings import Rules

LARGE_TOLERANCES = 2  # a difference of this many tolerances is too large to pass as "met" or "flat"
FIRM_SHARE = 0.75


def read_size(curve: SizeCurve, rules: Rules) -> SizeReading:
    fields = {name: getattr(curve, name) for name in SizeCurve.__struct_fields__}
    last = curve.points[-1] if curve.points else None
    level = measured(last.val.mean, rules.sigma, last.se(last.val)) if last else None
    status = target_status(curve, level)
    if len(curve.points) < 2:
        return SizeReading(**fields, verdict=Verdict.INCONCLUSIVE, level=level, target_status=status)
    evidence = _evidence(*_tail_ends(curve), curve.sign, rules.sigma)
    return SizeReading(
        **fields,
        verdict=_verdict(evidence, curve.tolerance, status),
        level=level,
        target_status=status,
        evidence=evidence,
        forecast=forecast_of(curve, rules),
    )


def gap_is_real(evidence: SizeEvidence, tolerance: float) -> bool:
    """Validation is worse than training, beyond noise and tolerance."""
    return evidence.gap is not None and _matters(evidence.gap.value, evidence.gap, tolerance)


def val_beats_train(evidence: SizeEvidence, tolerance: float) -> bool:
    """Validation is better than training, beyond noise and tolerance."""
    return evidence.gap is not None and _matters(-evidence.gap.value, evidence.gap, tolerance)


def gap_is_closing(evidence: SizeEvidence, tolerance: float) -> bool:
    """The gap closed beyond noise over the tail."""
    closed = evidence.gap_closed
    return closed is not None and beyond(closed.value, noise_of(closed, tolerance))


def val_is_gaining(evidence: SizeEvidence, tolerance: float) -> bool:
    """Validation got better beyond noise over the tail."""
    return beyond(evidence.val_gain.value, noise_of(evidence.val_gain, tolerance))


def val_is_falling(evidence: SizeEvidence, tolerance: float) -> bool:
    """Validation got worse over the tail, beyond noise and tolerance."""
    return _matters(-evidence.val_gain.value, evidence.val_gain, tolerance)


def gap_is_unsettled(evidence: SizeEvidence, tolerance: float) -> bool:
    """The gap, of either sign, is large yet inside its noise."""
    return evidence.gap is not None and _large_yet_unproven(evidence.gap, tolerance)


def gain_is_unsettled(evidence: SizeEvidence, tolerance: float) -> bool:
    """The change in validation, of either sign, is large yet inside its noise."""
    return _large_yet_unproven(evidence.val_gain, tolerance)


def _matters(value: float, measure: Measure, tolerance: float) -> bool:
    return beyond(value, max(noise_of(measure, tolerance), tolerance))


def _large_yet_unproven(measure: Measure, tolerance: float) -> bool:
    size = abs(measure.value)
    return beyond(size, LARGE_TOLERANCES * tolerance) and not beyond(size, noise_of(measure, tolerance))


def _verdict(evidence: SizeEvidence, tolerance: float, status: TargetStatus | None) -> Verdict:
    if val_is_falling(evidence, tolerance):
        return Verdict.GETTING_WORSE
    if gap_is_real(evidence, tolerance):
        return Verdict.STILL_CONVERGING if gap_is_closing(evidence, tolerance) else Verdict.HIGH_VARIANCE
    if val_is_gaining(evidence, tolerance):
        return Verdict.STILL_LEARNING
    if gap_is_unsettled(evidence, tolerance) or gain_is_unsettled(evidence, tolerance):
        return Verdict.INCONCLUSIVE
    if evidence.gap is None:
        return Verdict.PLATEAUED
    return Verdict.HIGH_BIAS if status == "missed" else Verdict.CONVERGED


def _tail_ends(curve: SizeCurve) -> tuple[Point[float], Point[float]]:
    """Where training is missing at some sizes, the tail is taken over those that have it."""
    with_gap = [point for point in curve.points if point.gap]
    tail = tail_of(with_gap if len(with_gap) > 1 and curve.points[-1].gap else curve.points)
    return tail[0], tail[-1]


def _evidence(start: Point[float], last: Point[float], sign: int, sigma: float) -> SizeEvidence:
    gap = closed = None
    if start.gap and last.gap:
        gap = measured(last.gap.mean, sigma, last.se(last.gap))
        closed = measured(start.gap.mean - last.gap.mean, sigma, start.se(start.gap), last.se(last.gap))
    gain = measured(sign * (last.val.mean - start.val.mean), sigma, start.se(start.val), last.se(last.val))
    return SizeEvidence(tail_from=start.x, gap=gap, gap_closed=closed, val_gain=gain)
