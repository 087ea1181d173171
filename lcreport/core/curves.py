"""Curves as they were measured, cleaned but not yet judged."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from lcreport.core.metrics import metric_key
from lcreport.core.values import Floats, Point, rises

UNNAMED_PARAMETER = "parameter"
NAMES_OF_THE_WHOLE = ("", "all", "overall")  # where a segment's name would stand
_SPACING, _BETWEEN_DIGITS = re.compile(r"[\s_]+"), re.compile(r"(?<=\d)[\s_]+(?=\d)")

Setting: TypeAlias = bool | int | float | str | None  # the value of a hyperparameter


class Note(Struct, frozen=True):
    """A repair or an assumption. The code is stable; the text may be reworded."""

    code: str
    text: str


class Measurement(NamedTuple):
    """One measured number, as a row of a table."""

    side: str  # "train" or "val"
    x: float | str
    fold: int | str | None  # or seed
    value: float
    sd: float | None = None


class Procedure(Struct, frozen=True):
    """How lcreport measured a curve from an estimator, and on what."""

    splitter: str
    seed: int
    estimator: str | None = None  # its class
    data_shape: tuple[int, ...] = ()
    data_sha256: str | None = None
    class_balance: dict[str, float] = {}  # each class's share of the rows
    libraries: dict[str, str] = {}  # name and version


class Subject(NamedTuple):
    """What a curve measures. Only scores of one subject are ever subtracted."""

    basis: str  # the kind of curve, or "training" for a log without validation
    metric: str
    segment: str
    parameter: str

    def is_about(self, other: "Subject") -> bool:
        """The same metric in the same segment, whatever the kinds of curve."""
        return (self.metric, self.segment) == (other.metric, other.segment)


@lru_cache(maxsize=16384)
def subject_of(basis: str, metric: str, segment: str | None, parameter: str = "") -> Subject:
    return Subject(basis, metric_key(metric), plain_name(segment or ""), parameter)


class XAxis(NamedTuple):
    """What a curve is set against. Only curves on one axis share a chart."""

    unit: str  # such as "rows", "share" or "epoch"
    counts_steps: bool = False


class BaseCurve(Struct, frozen=True, kw_only=True, tag_field="kind"):
    """What all curves have.

    A reader leaves `metric`, `target` and the values as the file has them. `orient` then settles
    the shown name, the sign, the direction, the tolerance and the bounds.
    """

    name: str = ""  # of the model
    namesake_of: str | None = None  # the name that several inputs claimed, where `name` was made to differ
    segment: str | None = None  # null for the whole of the data
    metric: str = ""
    train_metric: str | None = None  # only where training was scored in another metric
    higher_is_better: bool | None = None
    logged_as: tuple[str, ...] = ()  # the exact names of its columns, each of which also names its metric
    metric_is_given: bool = False  # by the user, where the file only called it a score or an error
    leads: bool = True  # it is in the leading metric, among the model's curves of its kind
    direction_is_guessed: bool = False  # from the curve's shape: good for drawing, never for the gate
    target: float | None = None
    target_label: str | None = None
    tolerance: float = 0.0
    tolerance_is_given: bool = False
    bounds: tuple[float | None, float | None] = (None, None)
    final_fits_failed: bool = (
        False  # most folds have no score at the largest size, so the level is not the model's
    )
    repeat_differs_by: float = (
        0.0  # where the point that gives the level was saved twice, and one was left out
    )
    hyperparameters: dict[str, Setting] = {}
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

    @property
    def basis(self) -> str:
        return self.kind

    @property
    def subject(self) -> Subject:
        return subject_of(self.basis, self.metric, self.segment)

    @property
    def scale(self) -> tuple[Subject, int, bool]:
        """Only scores on one scale are held against each other."""
        return self.subject, self.sign, self.in_percent

    @property
    def counts(self) -> bool:
        """Whether a change in this curve is a change in the model."""
        return True

    @property
    def x_axis(self) -> XAxis | None:
        """None for a curve that is not drawn beside other models' curves."""
        return None

    @property
    def is_objective(self) -> bool:
        """It is what a run minimised, which means something else in every task."""
        return False

    @property
    def is_unfinished(self) -> bool:
        """Its level is not final yet."""
        return False

    @property
    def shows_learning(self) -> bool:
        """A sound model gets better along its x axis, which a setting's values need not make it."""
        return True

    @property
    def is_empty(self) -> bool:
        """Fewer than two points: a score, not a curve."""
        raise NotImplementedError

    def values(self) -> Floats:
        """The finite values that the curve is read on."""
        raise NotImplementedError

    def training_values(self) -> Floats:
        """The finite training values that stand beside those."""
        raise NotImplementedError

    def score_among(self, values: Floats, higher_is_better: bool) -> float:
        """Which of its values stands for the curve."""
        return float(values.max() if higher_is_better else values.min())

    def gaps(self) -> list[float]:
        """Training minus validation, wherever one fit was scored on both."""
        return []

    def first_error(self) -> float:
        """The standard error of its first value, or 0 where that is not known."""
        return 0.0

    def without_empty_validation(self) -> Self:
        return self

    def scaled(self, *, train: float, val: float) -> Self:
        """The curve with each side multiplied by its factor."""
        raise NotImplementedError

    def leading(self, leads: bool, siblings: Sequence[Any]) -> Self:
        """The curve marked as leading or not, among the model's curves of its kind."""
        return replace(self, leads=leads)

    def with_budget(self, budget: float) -> Self:
        """Only a training run has one."""
        return self

    def summarised(self) -> Self:
        """The curve with what follows from its means and its direction worked out afresh."""
        return self

    def recounted(self) -> Self:
        """The curve with its means, too, worked out afresh from its raw scores."""
        return self

    def measurements(self) -> Iterator[Measurement]:
        """Every measured number, training first."""
        raise NotImplementedError

    def flaws(self) -> Iterator[str]:
        """What cleaning would not have let through. A file that was edited by hand can have any of it."""
        low, high = self.bounds
        if low is not None and high is not None and low >= high:
            yield "its bounds leave no room"
        if self.tolerance < 0:
            yield "its tolerance is negative"


class FoldCurve(BaseCurve, frozen=True, kw_only=True):
    """Points that are each scored on several folds."""

    points: tuple[Point[Any], ...]
    folds_id: str | None = None  # equal for two curves that were scored on the same rows

    @property
    def is_empty(self) -> bool:
        return len(self.points) < 2

    def values(self) -> Floats:
        return np.array([point.val.mean for point in self.points])

    def training_values(self) -> Floats:
        return np.array([point.train.mean for point in self.points if point.train])

    def gaps(self) -> list[float]:
        if self.train_metric is not None:
            return []
        return [point.train.mean - point.val.mean for point in self.points if point.train]

    def first_error(self) -> float:
        first = self.points[0]
        return first.se(first.val) or 0.0

    def recounted(self) -> Self:
        return replace(self, points=tuple(point.recounted() for point in self.points)).summarised()

    def scaled(self, *, train: float, val: float) -> Self:
        return replace(self, points=tuple(point.scaled(train, val) for point in self.points))

    def summarised(self) -> Self:
        if self.train_metric is not None:  # unlike metrics are never subtracted
            return self
        return replace(self, points=tuple(point.with_gap(self.sign) for point in self.points))

    def measurements(self) -> Iterator[Measurement]:
        for side in ("train", "val"):
            for point in self.points:
                stat = point.train if side == "train" else point.val
                if stat and stat.scores:
                    yield from (
                        Measurement(side, point.x, fold, score) for fold, score in enumerate(stat.scores, 1)
                    )
                elif stat:
                    yield Measurement(side, point.x, None, stat.mean, stat.sd)

    def flaws(self) -> Iterator[str]:
        sides = [side for point in self.points for side in (point.train, point.val) if side]
        if any((side.sd or 0) < 0 or side.scores == () for side in sides):
            yield "it has a negative SD or an empty list of scores"
        if any(point.repeats > point.folds for point in self.points):
            yield "it has more repeats than folds"
        yield from super().flaws()


class SizeCurve(FoldCurve, frozen=True, kw_only=True, tag="size"):
    """Scores against training-set size, in rising order of size."""

    points: tuple[Point[float], ...]
    x_name: Literal["rows", "parameters", "tokens", "compute"] = "rows"
    sizes_are_shares: bool = False

    @property
    def subject(self) -> Subject:
        subject = super().subject
        return subject if self.x_name == "rows" else subject._replace(parameter=self.x_name)

    @property
    def grows_the_model(self) -> bool:
        """Its sizes are those of the model, so it says nothing of more data."""
        return self.x_name in ("parameters", "compute")

    @property
    def x_axis(self) -> XAxis:
        return XAxis("share" if self.sizes_are_shares else self.x_name)

    def score_among(self, values: Floats, higher_is_better: bool) -> float:
        return float(values[-1])

    def flaws(self) -> Iterator[str]:
        if not rises([0.0, *(point.x for point in self.points)]):
            yield "its sizes are not positive and rising"
        yield from super().flaws()


class ParameterCurve(FoldCurve, frozen=True, kw_only=True, tag="parameter"):
    """Scores against one hyperparameter: all numbers in rising order, or all text in the order given."""

    points: tuple[Point[float | str], ...]
    parameter: str = UNNAMED_PARAMETER

    @property
    def subject(self) -> Subject:
        return super().subject._replace(parameter=self.parameter)

    @property
    def shows_learning(self) -> bool:
        return False

    def flaws(self) -> Iterator[str]:
        numbers = [point.x for point in self.points if not isinstance(point.x, str)]
        if numbers and (len(numbers) < len(self.points) or not rises(numbers)):
            yield "its values are neither all text nor all rising numbers"
        yield from super().flaws()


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


@lru_cache(maxsize=16384)
def plain_name(name: str) -> str:
    """The form in which names of models, segments and series are compared.

    Letter case and spacing never matter, except that mlp_1_28 is not mlp_12_8.
    """
    return _SPACING.sub("", _BETWEEN_DIGITS.sub("-", name.casefold()))
