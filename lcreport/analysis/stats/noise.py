"""The one rule behind every verdict: a difference counts when it clears its noise."""

import math

from lcreport.core.curves import BaseCurve
from lcreport.core.results import Measure, TargetStatus

ROUNDING = 1e-6  # as a share of the threshold: 0.21 − 0.20 is not beyond 0.01


def beyond(value: float, threshold: float) -> bool:
    return value > threshold * (1 + ROUNDING)


def noise_of(measure: Measure, tolerance: float) -> float:
    """The noise to clear. Folds that agree exactly still leave floating-point error."""
    return tolerance if measure.noise is None else max(measure.noise, tolerance * ROUNDING)


def measured(value: float, sigma: float, *errors: float | None) -> Measure:
    """A mean, or a difference of means, with the noise that their standard errors give."""
    known = [error for error in errors if error is not None]
    return Measure(value, sigma * math.hypot(*known) if len(known) == len(errors) else None)


def target_status(curve: BaseCurve, level: Measure | None) -> TargetStatus | None:
    if curve.target is None or level is None:
        return None
    margin = curve.sign * (level.value - curve.target)
    noise = noise_of(level, curve.tolerance)
    if beyond(-margin, noise):
        return "missed"
    return "met" if margin >= noise * (1 - ROUNDING) - curve.tolerance * ROUNDING * 2 else "too_close"
