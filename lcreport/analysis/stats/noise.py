"""The one rule behind every verdict: a difference counts when it clears its noise."""

import math

from lcreport.core.curves import BaseCurve
from lcreport.core.results import Measure, TargetStatus

ROUNDING = 1e-6  # as a share of the threshold: 0.21 − 0.20 is not beyond 0.01
FAR_ERRORS, FAR_TOLERANCES = 3, 10  # times the error that the target allows, and tolerances short of it


def beyond(value: float, threshold: float) -> bool:
    return value > threshold * (1 + ROUNDING)


def noise_of(measure: Measure, tolerance: float) -> float:
    """The noise to clear. Folds that agree exactly still leave floating-point error."""
    return tolerance if measure.noise is None else max(measure.noise, tolerance * ROUNDING)


def measured(value: float, sigma: float, *errors: float | None) -> Measure:
    """A mean, or a difference of means, with the noise that their standard errors give."""
    known = [error for error in errors if error is not None]
    return Measure(value, sigma * math.hypot(*known) if len(known) == len(errors) else None)


def _is_far_off(curve: BaseCurve, score: float, target: float) -> bool:
    """A fold that collapses swells the noise as much as the miss, but no spread makes such a score close."""
    perfect = curve.bounds[1] if curve.sign > 0 else curve.bounds[0]
    if perfect is None or not beyond(curve.sign * (target - score), FAR_TOLERANCES * curve.tolerance):
        return False
    return abs(perfect - score) > FAR_ERRORS * abs(perfect - target)


def target_status(curve: BaseCurve, level: Measure | None) -> TargetStatus | None:
    if curve.target is None or level is None:
        return None
    margin = curve.sign * (level.value - curve.target)
    noise = noise_of(level, curve.tolerance)
    if beyond(-margin, noise) or _is_far_off(curve, level.value, curve.target):
        return "missed"
    return "met" if margin >= noise * (1 - ROUNDING) - curve.tolerance * ROUNDING * 2 else "too_close"
