"""Curves as they were measured, cleaned but not yet judged."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Generic, Literal, TypeAlias, TypeVar

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
X = TypeVar("X", covariant=True)
UNNAMED_PARAMETER = "parameter"


class Note(Struct, frozen=True):
    """A repair or an assumption. The code is stable; the text may be reworded."""

    code: str
    text: str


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


class ErrorParts(Struct, frozen=True):
    """Squared validation error, split over repeated draws of the training set."""

    bias_and_noise: float
    variance: float


class Point(Struct, Generic[X], frozen=True, kw_only=True):
    """The scores at one size or parameter value. Every number in it is finite."""

    x: X
    folds: Annotated[int, Meta(ge=1, le=10**9)]
    train: Stat | None = None
    val: Stat
    gap: Stat | None = None  # needs the direction, so `orient` fills it
    paired: bool = False  # train.scores[j] and val.scores[j] come from one split
    fit_seconds: float | None = None
    error_parts: ErrorParts | None = None

    def se(self, stat: Stat) -> float | None:
        """The standard error of one of this point's means."""
        return None if stat.sd is None else stat.sd / math.sqrt(self.folds)


class Series:
    """Values against strictly rising steps. A value that was not finite is NaN."""

    __slots__ = ("x", "y")

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x = x
        self.y = y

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


class Procedure(Struct, frozen=True):
    """How lcreport measured a curve from an estimator."""

    splitter: str
    seed: int


class BaseCurve(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """What all curves have.

    A reader leaves `metric`, `target` and the values as the file has them. `orient` then settles
    the shown name, the sign, the direction, the tolerance and the bounds.
    """

    name: str = ""  # of the model
    metric: str = ""
    train_metric: str | None = None  # only where training was scored in another metric
    higher_is_better: bool | None = None
    target: float | None = None
    target_label: str | None = None
    tolerance: float = 0.0
    bounds: tuple[float | None, float | None] = (None, None)
    procedure: Procedure | None = None
    sources: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def sign(self) -> int:
        """Multiply by this, and higher is better."""
        return -1 if self.higher_is_better is False else 1

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def in_percent(self) -> bool:
        return self.bounds[1] == 100


class SizeCurve(BaseCurve, frozen=True, kw_only=True, tag="size"):
    """Scores against training-set size, in rising order of size."""

    points: tuple[Point[float], ...]
    sizes_are_shares: bool = False


class IterationCurve(BaseCurve, frozen=True, kw_only=True, tag="iteration"):
    """Training and validation against the log's own numbering."""

    x_name: str = "step"  # singular and lower case: step, epoch, round, iteration
    train: Series | None = None
    val: Series | None = None
    restarts: tuple[float, ...] = ()  # the steps from which the run was resumed


class ParameterCurve(BaseCurve, frozen=True, kw_only=True, tag="parameter"):
    """Scores against one hyperparameter: all numbers in rising order, or all text in the order given."""

    parameter: str = UNNAMED_PARAMETER
    points: tuple[Point[float | str], ...]


MeasuredCurve: TypeAlias = SizeCurve | IterationCurve | ParameterCurve


class Absent(Struct, frozen=True):
    """A model or input with no curve: not delivered yet, or failed for the reason given."""

    name: str
    state: Literal["pending", "error"]
    message: str = ""


class Source(Struct, frozen=True):
    """An input file, under a relative name."""

    name: str
    sha256: str


def fields_of(value: Struct, base: type[Struct]) -> dict[str, Any]:
    """The part of a value that its base class declares."""
    return {name: getattr(value, name) for name in base.__struct_fields__}
