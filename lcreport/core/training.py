"""A training run's curve in one metric, and what the analysis found in it."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from lcreport.core.curves import BaseCurve, Measurement, XAxis
from lcreport.core.results import BROKEN_VERDICTS, Change, Mark, Measure, Regression, TargetStatus, Verdict
from lcreport.core.values import Floats, Series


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
            for run in self.runs or [SeedRun("", self.train, self.val)]:
                if series := run.train if side == "train" else run.val:
                    for x, y in zip(series.x.tolist(), series.y.tolist(), strict=True):
                        yield Measurement(side, x, run.seed or None, y)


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
    change: Change | None = None
    regression: Regression | None = None
    train_level: Measure | None = None  # where training ends, smoothed
    best: Mark | None = None
    last: Mark | None = None  # the last finite value
    onset: float | None = None  # of overfitting, or of getting worse
    early_stop: EarlyStop | None = None
    divergence: Divergence | None = None
    evidence: IterationEvidence | None = None

    @property
    def is_empty(self) -> bool:
        return super().is_empty and self.verdict not in BROKEN_VERDICTS

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        read = self.val or self.train
        if self.best and not (read and np.isin(self.best.x, read.finite().x)):
            yield "its best step is not one of its steps"
