"""A reading is a curve together with what the analysis found in it.

Values are in the units shown. A gain is positive when things got better, whatever the direction.
"""

from enum import StrEnum
from typing import Literal, TypeAlias

from msgspec import Struct

from lcreport.core.curves import IterationCurve, MeasuredCurve, ParameterCurve, SizeCurve, fields_of

TargetStatus = Literal["met", "missed", "too_close"]

MAX_HORIZON = 32  # times the largest measured size
HYPOTHESIS_BEYOND = 4
MIN_FORECAST_SIZES = 3


class Verdict(StrEnum):
    HIGH_VARIANCE = "high_variance"
    STILL_CONVERGING = "still_converging"
    STILL_LEARNING = "still_learning"
    HIGH_BIAS = "high_bias"
    CONVERGED = "converged"
    GETTING_WORSE = "getting_worse"
    INCONCLUSIVE = "inconclusive"
    PLATEAUED = "plateaued"
    STILL_IMPROVING = "still_improving"
    OVERFITTING = "overfitting"
    DIVERGED = "diverged"
    BEST_INSIDE = "best_inside"
    BEST_AT_EDGE = "best_at_edge"
    NO_CLEAR_BEST = "no_clear_best"


class Measure(Struct, frozen=True):
    """A figure and its noise of `sigma` standard errors. Where noise is null, the tolerance stands in."""

    value: float
    noise: float | None


class Mark(Struct, frozen=True):
    x: float
    y: float


class Estimate(Struct, frozen=True):
    """Validation expected at size `x`, with its 90% range."""

    x: float
    value: float
    low: float
    high: float


class RowsToTarget(Struct, frozen=True):
    """Sizes at which the forecast, its hopeful end and its cautious end reach the target.

    Null means not within 32 times the largest size, or that no unmet target exists.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None


class PowerLaw(Struct, frozen=True):
    """error(m) = floor + scale · m^−exponent.

    The error is the metric where lower is better, else its distance below `ceiling`.
    """

    floor: float
    scale: float
    exponent: float
    ceiling: float | None = None
    pinned: bool = False


class Forecast(Struct, frozen=True, kw_only=True):
    at: tuple[Estimate, ...]  # 2×, 4×, 10× and the sizes asked for, in rising order
    gain: float  # expected from 4× the rows
    more_data: Literal["helps", "little", "unclear"]
    rows_to_target: RowsToTarget
    power_law: PowerLaw | None


class SizeEvidence(Struct, frozen=True, kw_only=True):
    tail_from: float
    gap: Measure | None  # at the largest size
    gap_closed: Measure | None  # over the tail
    val_gain: Measure  # over the tail


class SizeReading(SizeCurve, frozen=True, kw_only=True, tag="size"):
    verdict: Verdict
    firm: bool = False
    level: Measure | None = None  # validation at the largest size
    target_status: TargetStatus | None = None
    evidence: SizeEvidence | None = None  # null with fewer than two points
    forecast: Forecast | None = None


class EarlyStop(Struct, frozen=True):
    x: float  # where patience would have run out
    best: Mark  # the checkpoint it would have kept
    saves: float  # the share of the run that would not have been trained


class Divergence(Struct, frozen=True):
    x: float  # from here on the run does not recover
    series: Literal["train", "val"]
    cause: Literal["not_finite", "blew_up"]


class IterationEvidence(Struct, frozen=True, kw_only=True):
    """Measured on smoothed values. A figure is null where its series is absent or too short."""

    tail_from: float
    threshold: float  # the smallest change in the series read that counts, beside its noise
    val_gain: Measure | None = None  # over the tail
    train_gain: Measure | None = None  # over the tail
    val_setback: Measure | None = None  # how much worse validation ends than at its smoothed best
    train_gain_since_best: Measure | None = None  # over the same stretch as the setback


class IterationReading(IterationCurve, frozen=True, kw_only=True, tag="iteration"):
    """`best` and `last` are of validation. Without validation they are of training, and `level` is `train_level`."""

    verdict: Verdict
    firm: bool = False
    level: Measure | None = None  # the best value, with `sigma` times the scatter of single evaluations
    target_status: TargetStatus | None = None  # null without validation
    train_level: Measure | None = None  # where training ends, smoothed
    best: Mark | None = None
    last: Mark | None = None  # the last finite value
    onset: float | None = None  # of overfitting, or of getting worse
    early_stop: EarlyStop | None = None
    divergence: Divergence | None = None
    evidence: IterationEvidence | None = None


class BestValue(Struct, frozen=True):
    x: float | str
    y: float
    within_one_se: tuple[float | str, ...]  # the best itself included
    at_edge: bool


class ParameterReading(ParameterCurve, frozen=True, kw_only=True, tag="parameter"):
    verdict: Verdict
    firm: bool = False
    level: Measure | None = None  # validation at the best value
    target_status: TargetStatus | None = None
    best: BestValue | None = None


Reading: TypeAlias = SizeReading | IterationReading | ParameterReading


def as_measured(reading: Reading) -> MeasuredCurve:
    """The curve without what was found in it."""
    kind = next(kind for kind in (SizeCurve, IterationCurve, ParameterCurve) if isinstance(reading, kind))
    return kind(**fields_of(reading, kind))
