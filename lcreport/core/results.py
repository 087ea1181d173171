"""What is found in a curve of any kind, and the words for what to do about it.

Values are in the units shown. A gain is positive when things got better, whatever the direction.
"""

import datetime
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from lcreport.core.curves import Subject, subject_of

TargetStatus = Literal["met", "missed", "too_close", "open"]
ChangeStatus = Literal["better", "worse", "same", "new", "incomparable"]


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
    NEVER_LEARNT = "never_learnt"
    UNSTABLE = "unstable"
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
    """Validation expected at size or step `x`, with its 90% range."""

    x: float
    value: float
    low: float
    high: float


BROKEN_VERDICTS = (Verdict.DIVERGED, Verdict.NEVER_LEARNT, Verdict.UNSTABLE)


class NextStep(StrEnum):
    """In order of urgency."""

    FIX_TRAINING = "fix_training"
    FIND_CAUSE = "find_cause"
    STOP_RUN = "stop_run"
    STOP_EARLY = "stop_early"
    ADD_CAPACITY = "add_capacity"
    REGULARISE = "regularise"
    COLLECT_DATA = "collect_data"
    TRAIN_LONGER = "train_longer"
    MEASURE_MORE = "measure_more"
    KEEP_RUNNING = "keep_running"
    NONE = "none"


class Need(StrEnum):
    """What would decide a model whose next step is to measure more."""

    POINTS = "more_points"
    FOLDS = "more_folds"
    LARGER_SIZE = "larger_size"
    TRAINING_SCORES = "training_scores"
    VALIDATION = "validation"
    SIZE_CURVE = "size_curve"
    WIDER_RANGE = "wider_range"
    SIMPLER_VARIANT = "simpler_variant"
    TARGET = "target"
    CAUSE_OF_DECLINE = "cause_of_decline"
    SEEDS = "more_seeds"
    WIDER_SEARCH = "wider_search"
    DIRECTION = "direction"
    TRIALS = "more_trials"
    STEADIER_VALIDATION = "steadier_validation"


class Level(Struct, frozen=True, kw_only=True):
    """A curve's score, with all that is needed to tell whether another score differs from it."""

    value: float
    se: Annotated[float, Meta(ge=0)] | None = None
    folds: Annotated[int, Meta(ge=1)] | None = None  # that are independent; null for a training run
    scores: tuple[float, ...] = ()  # of each fold, or of each seed
    folds_id: str | None = None
    size: float | None = None  # at which a size curve was scored
    drift: float | None = None  # of a training run: how far another seed might land, judged from it alone
    step: float | None = None  # of a training run that is unfinished: how far it had come
    course: tuple[Mark, ...] = ()  # of a training run: its best value so far, at a few steps


class SeedNoise(Struct, frozen=True):
    """The pooled SD between seeds, carried from review to review."""

    sd: Annotated[float, Meta(ge=0)]
    freedom: Annotated[int, Meta(ge=1)]


class Before(Struct, frozen=True, kw_only=True):
    """What an earlier review held of one curve: enough to recompute the change."""

    date: datetime.date
    kind: str  # the curve's basis
    metric: str
    segment: str | None = None
    parameter: str | None = ""  # null where it was not recorded
    source: str | None = None  # tells apart two curves of one subject in one model
    higher_is_better: bool | None  # null where it was only guessed
    percent: bool
    level: Level
    target: float | None
    verdict: Verdict
    firm: bool
    trace: tuple[Mark, ...] = ()

    @property
    def subject(self) -> Subject:
        return subject_of(self.kind, self.metric, self.segment, self.parameter or "")


class Change(Struct, frozen=True, kw_only=True):
    """A score against that of the last review that had one. A change that is not firm fails no gate."""

    status: ChangeStatus
    value: float | None = None  # now minus then, in the metric's units
    noise: float | None = None
    firm: bool = True
    paired: bool = False  # compared fold by fold
    too_good: bool = False  # nine tenths of the remaining error are gone
    sets_level: bool = False  # this score becomes the accepted level
    before: Before | None = None


class Regression(Struct, frozen=True, kw_only=True):
    """A score that is firmly worse than its accepted level."""

    since: datetime.date  # the first review that found it so
    value: float  # now minus accepted
    noise: float | None
    accepted: float
    accepted_on: datetime.date
