"""A training run's curve in one metric, and what the analysis found in it."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from lcreport.core.curves import BaseCurve, Measurement, XAxis
from lcreport.core.results import (
    BROKEN_VERDICTS,
    Change,
    Estimate,
    Mark,
    Measure,
    Regression,
    TargetStatus,
    Verdict,
)
from lcreport.core.values import Floats, Series

Side: TypeAlias = Literal["train", "val"]
StallCause: TypeAlias = Literal["no_progress", "chance"]
Stretch: TypeAlias = Literal["last_quarter", "last_half", "before_setback", "recovery", "after_stair"]


class SeedRun(Struct, frozen=True):
    """One of the runs behind a curve of several seeds."""

    seed: str
    train: Series | None
    val: Series | None


class IterationCurve(BaseCurve, frozen=True, kw_only=True, tag="iteration"):
    """Training and validation against the log's own numbering. With several seeds, both are their mean."""

    x_name: str = "step"  # singular and lower case: step, epoch, round, iteration
    train: Series | None = None
    val: Series | None = None
    restarts: tuple[float, ...] = ()  # the steps from which the run was resumed
    seeds: int = 1
    runs: tuple[SeedRun, ...] = ()  # empty for one seed
    schedule: Series | None = None  # the learning rate
    budget: float | None = None  # the step at which the run is planned to end
    stopped_early: bool = False  # by its writer
    checkpoint: float | None = None  # the step that the writer kept as its best by this metric
    learner: Literal["network", "trees"] | None = None
    gradients_lost_at: float | None = None  # from this step on, the gradient's norm is never finite
    is_loss: bool = False  # what training minimised, and so where broken training shows
    is_adversarial: bool = False  # one side's loss in a contest: it settles, and has no best value

    @property
    def basis(self) -> str:
        return "training" if self.val is None else self.kind

    @property
    def counts(self) -> bool:
        return self.leads or self.target is not None

    @property
    def x_axis(self) -> XAxis | None:
        return None if self.val is None else XAxis(self.x_name, counts_steps=True)

    @property
    def is_empty(self) -> bool:
        return all(len(series.x) < 2 for series in (self.train, self.val) if series)

    @property
    def each_run(self) -> tuple[SeedRun, ...]:
        return self.runs or (SeedRun("", self.train, self.val),)

    @property
    def end(self) -> float | None:
        """The last step at which anything was logged."""
        return max(
            (float(side.x[-1]) for side in (self.train, self.val) if side and len(side.x)), default=None
        )

    @property
    def is_unfinished(self) -> bool:
        """It has budget left for another evaluation. A budget of 300 epochs that count from 0 ends at 299."""
        read, end = self.val or self.train, self.end
        if self.budget is None or self.stopped_early or read is None or end is None or not len(read.x):
            return False
        interval = float(read.x[-1] - read.x[0]) / (len(read.x) - 1) if len(read.x) > 1 else 0.0
        next_due = max(float(read.x[-1]) + interval, end)
        return self.budget > end + int(read.x[0] == 0) and self.budget >= next_due - interval / 100

    @property
    def is_objective(self) -> bool:
        return self.is_loss

    def without_empty_validation(self) -> Self:
        """Beside sound training, validation that is all NaN was never run."""
        if self.train and self.val and len(self.train.finite().x) and not len(self.val.finite().x):
            return replace(self, val=None, metric=self.train_metric or self.metric, train_metric=None)
        return self

    def values(self) -> Floats:
        series = self.val or self.train
        return series.finite().y if series else np.empty(0)

    def training_values(self) -> Floats:
        return self.train.finite().y if self.train and self.val else np.empty(0)

    def scaled(self, *, train: float, val: float) -> Self:
        return replace(
            self,
            train=self.train and self.train.scaled(train),
            val=self.val and self.val.scaled(val),
            runs=tuple(
                SeedRun(run.seed, run.train and run.train.scaled(train), run.val and run.val.scaled(val))
                for run in self.runs
            ),
        )

    def leading(self, leads: bool, siblings: Sequence[Any]) -> Self:
        """A run's learning rate is stored once, with its leading curve."""
        schedules = (other.schedule for other in siblings if other.sources == self.sources)
        return replace(self, leads=leads, schedule=next(filter(None, schedules), None) if leads else None)

    def with_budget(self, budget: float) -> Self:
        return replace(self, budget=budget)

    def measurements(self) -> Iterator[Measurement]:
        for side in ("train", "val"):
            for run in self.each_run:
                if series := run.train if side == "train" else run.val:
                    for x, y in zip(series.x.tolist(), series.y.tolist(), strict=True):
                        yield Measurement(side, x, run.seed or None, y)


class EarlyStop(Struct, frozen=True):
    x: float  # where patience would have run out
    best: Mark  # the checkpoint it would have kept
    saves: float  # the share of the run that would not have been trained
    cost: float | None = None  # how much worse that checkpoint is than the best


class TradeOff(Struct, frozen=True, kw_only=True):
    """Another metric of the run, whose best checkpoint is not this curve's."""

    metric: str
    best: Mark  # of the other metric
    cost: float  # in the other metric, of keeping this curve's best checkpoint
    own_cost: float  # in this curve's metric, of keeping the other's


class Divergence(Struct, frozen=True):
    x: float  # from here on the run does not recover
    series: Side
    cause: Literal["not_finite", "blew_up", "collapsed", "ran_away", "zero"]
    metric: str = ""  # in which it shows; empty for the curve's own


class Stall(Struct, frozen=True):
    """Why a run is said never to have learnt."""

    cause: StallCause
    series: Side
    first: float
    last: float  # the median of its last tenth
    metric: str


class Swings(Struct, frozen=True, kw_only=True):
    """Why a run is called unstable."""

    x: float  # counted from here on
    series: Side
    count: int
    size: float  # the median distance from the usual level
    progress: float  # from the first value to the usual level
    metric: str


class Straggler(Struct, frozen=True):
    """Why one seed is said to have broken, though it did learn: the others did far better."""

    best: float
    others: float  # the worst of their best values, by the same step
    metric: str


Fault: TypeAlias = Divergence | Stall | Swings | Straggler


class IterationEvidence(Struct, frozen=True, kw_only=True):
    """Measured on smoothed values. A figure is null where its series is absent or too short."""

    tail_from: float
    tail_to: float | None = None  # null for the last step
    stretch: Stretch = "last_quarter"  # why the tail begins where it does
    threshold: float  # the smallest change in the series read that counts, beside its noise
    val_gain: Measure | None = None  # over the tail
    train_gain: Measure | None = None  # over the tail
    train_metric: str | None = None  # where the training figures are those of the run's loss
    val_setback: Measure | None = None  # how much worse validation ends than at its smoothed best
    train_gain_since_best: Measure | None = None  # over the same stretch as the setback

    @property
    def gain(self) -> Measure | None:
        """Of the series read."""
        return self.val_gain or self.train_gain


class RunForecast(Struct, frozen=True):
    """The best validation value expected by later steps. The last is the budget, or else twice the steps."""

    at: tuple[Estimate, ...]


class IterationReading(IterationCurve, frozen=True, kw_only=True, tag="iteration"):
    """`best` and `last` are of validation. Without validation they are of training, and `level` is `train_level`."""

    verdict: Verdict
    firm: bool = False
    judged: bool = True  # false for a metric that is only shown, whose verdict is then inconclusive
    level: Measure | None = (
        None  # the best value and its noise; of several seeds, the mean of their best values
    )
    seed_scores: tuple[float, ...] = ()  # the best value of each sound seed
    target_status: TargetStatus | None = None  # null without validation
    change: Change | None = None
    regression: Regression | None = None
    train_level: Measure | None = None  # where training ends, smoothed
    best: Mark | None = None
    last: Mark | None = None  # the last finite value
    onset: float | None = None  # of overfitting, or of getting worse
    early_stop: EarlyStop | None = None
    trade_off: TradeOff | None = None
    schedule_spent: bool = False  # it was still gaining when its learning rate began to run out
    cycle_end: float | None = None  # it ends soon after a warm restart, and is judged up to this step
    divergence: Divergence | None = None
    stall: Stall | None = None
    swings: Swings | None = None
    straggler: Straggler | None = None
    broken_seeds: tuple[str, ...] = ()  # the fault is that of the first
    evidence: IterationEvidence | None = None
    forecast: RunForecast | None = None

    @property
    def fault(self) -> Fault | None:
        return self.divergence or self.stall or self.swings or self.straggler

    @property
    def met_only_earlier(self) -> bool:
        """Its best meets the target, and its last value does not."""
        if self.target_status != "met" or self.target is None or self.last is None:
            return False
        return self.sign * (self.last.y - self.target) < 0

    @property
    def forecast_gain(self) -> float | None:
        """How much better than its level the run is expected to get."""
        if self.forecast is None or self.level is None:
            return None
        return self.sign * (self.forecast.at[-1].value - self.level.value)

    @property
    def target_odds(self) -> Literal["likely", "even", "unlikely"] | None:
        """Whether the forecast meets the target. Within a tenth of its range of it, the odds are about even."""
        if self.forecast is None or self.target is None:
            return None
        end = self.forecast.at[-1]
        margin = self.sign * (end.value - self.target)
        if abs(margin) <= (end.high - end.low) / 10:
            return "even"
        return "likely" if margin > 0 else "unlikely"

    @property
    def is_empty(self) -> bool:
        return super().is_empty and self.verdict not in BROKEN_VERDICTS

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        read = self.val or self.train
        if self.best and not (read and np.isin(self.best.x, read.finite().x)):
            yield "its best step is not one of its steps"
        if self.forecast and not self.forecast.at:
            yield "its forecast is empty"
