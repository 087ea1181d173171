"""A training run with all that it logged, before anything is chosen from it."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from lcreport.core.curves import Note, Setting
from lcreport.core.values import Series

SeriesRole: TypeAlias = Literal["score", "schedule", "counter", "other"]


class Key(Struct, frozen=True, kw_only=True):
    """Which run this is. The shown name is made from it, and from the run's path where `model` is empty."""

    model: str = ""
    variant: str = ""  # tells apart the runs of one file: "fold 2", "attempt 1"
    segment: str | None = None
    hyperparameters: dict[str, Setting] = {}
    seed: str | None = None


class LoggedSeries(Struct, frozen=True, kw_only=True):
    """One quantity of a run."""

    label: str  # its name in the log, exactly
    metric: str
    role: SeriesRole
    split: Literal["train", "val", "test"] | None = None
    subset: str = ""  # which of several validation sets: "dataloader 1", "set 2"
    values: Series
    x_name: str = "step"
    # Among records of one quantity, the lowest is the plainest: loss_epoch comes before loss_step.
    precedence: tuple[int, ...] = ()
    is_recognised: bool = True  # its name is that of a loss or score
    is_forced: bool = False  # by --column
    higher_is_better: bool | None = None  # where the log says so
    notes: tuple[Note, ...] = ()

    @property
    def is_held_out(self) -> bool:
        return self.split in ("val", "test")


class Run(Struct, frozen=True, kw_only=True):
    key: Key
    series: tuple[LoggedSeries, ...]
    x_name: str = "step"
    budget: float | None = None  # the step at which it is planned to end
    restarts: tuple[float, ...] = ()
    best_metric: str = ""  # by which the writer keeps its best checkpoint: a label, or a metric's name
    checkpoint: float | None = None  # the step that it kept
    stopped_early: bool = False
    learner: Literal["network", "trees"] | None = None
    target: float | None = None  # as the file states it
    target_label: str | None = None
    higher_is_better: bool | None = None  # likewise
    target_metric: str = ""  # that these three belong to; empty for the lead
    notes: tuple[Note, ...] = ()


def mean_series(series: Sequence[Series | None]) -> Series | None:
    """The mean line of several seeds, as far as at least half of them go.

    Their steps need not line up: each is read off the straight line between its own points.
    A seed that ends in NaN is left out, unless all do.
    """
    present = [one for one in series if one]
    sound = [one for one in present if np.isfinite(one.y[-1])] or present
    if len(sound) < 2:
        return next(iter(sound), None)
    x = max((one.x for one in sound), key=len)
    rows = np.array([np.interp(x, one.x, one.y) for one in sound])
    reaches = np.array([(x >= one.x[0]) & (x <= one.x[-1]) for one in sound])
    covered = 2 * reaches.sum(axis=0) >= len(sound)
    if not covered.any():  # they have no stretch in common
        covered[:] = True
    counted = reaches & np.isfinite(rows)
    with np.errstate(invalid="ignore"):
        mean = np.where(counted, rows, 0).sum(axis=0) / counted.sum(axis=0)
    # Where a seed ends, the line goes on from its last value by the others' mean change.
    # A jump to their own level would read as a gain or a turn.
    shift = 0.0
    for step in np.flatnonzero((reaches[:, :-1] & ~reaches[:, 1:]).any(axis=0)):
        going_on = counted[:, step] & reaches[:, step + 1]
        if going_on.any():
            jump = mean[step] - rows[going_on, step].mean() - shift
            mean[step + 1 :] += jump
            shift += jump
    return Series(x[covered], mean[covered])
