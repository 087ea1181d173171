"""What every kind of curve has, as it was measured: cleaned but not yet judged."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from lcreport.core.metrics import metric_key
from lcreport.core.names import plain_name
from lcreport.core.values import Floats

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
