"""The numbers that curves are made of: scores over folds, and series over steps."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Generic, Self, TypeAlias, TypeVar

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
X = TypeVar("X", covariant=True)


def middle_of(values: Sequence[float] | Floats) -> float:
    """The median. On a few values numpy's own takes ten times as long, and it imports all of `numpy.ma`."""
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2] / 2 + ordered[(len(ordered) - 1) // 2] / 2)


class Stat(Struct, frozen=True):
    """One side of a point. `sd` is null for a single run, `scores` where only a summary was saved."""

    mean: float
    sd: float | None = None
    scores: tuple[float, ...] | None = None

    @classmethod
    def of(cls, scores: Sequence[float]) -> "Stat":
        # Sample SD (K − 1): the folds are a sample of the splits that could have been drawn.
        count = len(scores)
        mean = math.fsum(scores) / count
        sd = math.dist(scores, [mean] * count) / math.sqrt(count - 1) if count > 1 else None
        return cls(mean, sd, tuple(scores))

    def scaled(self, factor: float) -> "Stat":
        # Adding 0.0 turns a negative zero into a plain one.
        if self.scores:
            return Stat.of([factor * score + 0.0 for score in self.scores])
        return Stat(factor * self.mean + 0.0, self.sd and abs(factor) * self.sd)


class ErrorParts(Struct, frozen=True):
    """Squared validation error, split over repeated draws of the training set."""

    bias_and_noise: float
    variance: float


class Point(Struct, Generic[X], frozen=True, kw_only=True):
    """The scores at one size or parameter value. Every number in it is finite."""

    x: X
    folds: Annotated[int, Meta(ge=1, le=10**9)]
    repeats: Annotated[int, Meta(ge=1)] = 1  # how often the folds go over the same validation rows
    row_error: Annotated[float, Meta(ge=0)] | None = None  # the SE that the validation rows themselves bring
    shares_rows: bool = False  # every fold is a draw of training rows, scored on one validation set
    train: Stat | None = None
    val: Stat
    gap: Stat | None = None  # needs the direction, so `orient` fills it
    paired: bool = False  # train.scores[j] and val.scores[j] come from one split
    fit_seconds: float | None = None
    error_parts: ErrorParts | None = None

    def se(self, stat: Stat) -> float | None:
        """The standard error of one of this point's means. Repeats of the same rows do not shrink it."""
        return None if stat.sd is None else stat.sd / math.sqrt(self.folds / self.repeats)

    def level_se(self) -> float | None:
        """The standard error of validation as an estimate of the score on other rows."""
        se = self.se(self.val)
        if self.row_error is None:
            return se
        fits = (self.val.sd or 0.0) / math.sqrt(self.folds)
        # In cross-validation the folds' spread already holds the rows' error, so the two are not added.
        return max(se or 0.0, math.hypot(self.row_error, fits) if self.shares_rows else self.row_error)

    def scaled(self, train: float, val: float) -> Self:
        return replace(
            self,
            train=self.train and self.train.scaled(train),
            val=self.val.scaled(val),
            row_error=self.row_error and abs(val) * self.row_error,
        )

    def recounted(self) -> Self:
        """Summarised afresh from its scores, and without its gap."""

        def from_scores(stat: Stat) -> Stat:
            return Stat.of(stat.scores) if stat.scores else stat

        folds = len(self.val.scores) if self.paired and self.val.scores else self.folds
        return replace(
            self,
            train=self.train and from_scores(self.train),
            val=from_scores(self.val),
            folds=folds,
            gap=None,
        )

    def with_gap(self, sign: int) -> Self:
        """The gap is how much worse validation is than training."""
        train, val = self.train, self.val
        if train is None:
            return replace(self, gap=None)
        if self.paired and train.scores and val.scores:
            # Fold by fold: an easy split flatters both sides at once, and pairing cancels that.
            gaps = Stat.of([sign * (t - v) for t, v in zip(train.scores, val.scores, strict=False)])
            return replace(self, gap=Stat(gaps.mean, gaps.sd))
        sd = None if val.sd is None else math.hypot(train.sd or 0.0, val.sd)
        return replace(self, gap=Stat(sign * (train.mean - val.mean), sd))


class Series:
    """Values against strictly rising steps. A value that was not finite is NaN."""

    __slots__ = ("smoothed", "x", "y")

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x = x
        self.y = y
        self.smoothed: Series | None = None  # remembered by the analysis, for drawing

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Series)
            and np.array_equal(self.x, other.x)
            and np.array_equal(self.y, other.y, equal_nan=True)
        )

    def __repr__(self) -> str:
        return f"Series({len(self.x)} steps)"

    def finite(self) -> "Series":
        keep = np.isfinite(self.y)
        return self if keep.all() else Series(self.x[keep], self.y[keep])

    def scaled(self, factor: float) -> "Series":
        return Series(self.x, factor * self.y + 0.0)


def rises(values: Sequence[float]) -> bool:
    return all(before < after for before, after in pairwise(values))
