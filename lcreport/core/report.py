"""The report as it is stored: measurements, settings and results. Every output is made from this alone."""

import datetime
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from lcreport.core import codec
from lcreport.core.curves import Source
from lcreport.core.readings import Mark, Measure, Reading, TargetStatus, Verdict
from lcreport.core.settings import Rules

ID_DIGITS = 16

Index = Annotated[int, Meta(ge=0)]
ChangeStatus = Literal["better", "worse", "same", "new", "incomparable"]


class NextStep(StrEnum):
    """In order of urgency."""

    FIX_TRAINING = "fix_training"
    STOP_EARLY = "stop_early"
    ADD_CAPACITY = "add_capacity"
    REGULARISE = "regularise"
    COLLECT_DATA = "collect_data"
    TRAIN_LONGER = "train_longer"
    MEASURE_MORE = "measure_more"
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


class Before(Struct, frozen=True, kw_only=True):
    """What the baseline held of a model's leading curve: enough to recompute the change."""

    date: datetime.date
    kind: str
    metric: str
    higher_is_better: bool | None
    percent: bool
    level: Measure  # its noise is one standard error
    folds: int | None
    size: float | None
    target: float | None
    verdict: Verdict
    firm: bool
    trace: tuple[Mark, ...]


class Change(Struct, frozen=True, kw_only=True):
    """A model against the baseline."""

    status: ChangeStatus
    value: float | None = None  # now minus then, in the metric's units
    noise: float | None = None
    before: Before | None = None


class Profile(Struct, frozen=True, kw_only=True):
    """What people say about a model, as against what was measured."""

    name: str
    version: str | None = None
    owner: str | None = None
    task: str | None = None  # models are compared only within a task
    comment: str | None = None
    decision: str | None = None


class Model(Profile, frozen=True, kw_only=True):
    state: Literal["ready", "empty", "error", "pending"]
    target_status: TargetStatus | None = None
    next_step: NextStep | None = None
    need: Need | None = None
    change: Change | None = None
    last_seen: Before | None = None  # carried through reviews in which the model has no score
    lead: Index | None = None  # the curve that gives the score and the target status
    decisive: Index | None = None  # the curve that gives the next step
    problems: tuple[str, ...] = ()  # why inputs failed
    missing: tuple[str, ...] = ()  # declared inputs that were not there
    rules: Rules = Rules()
    curves: tuple[Reading, ...] = ()
    curves_sha256: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if any(index is not None and index >= len(self.curves) for index in (self.lead, self.decisive)):
            raise ValueError("lead and decisive must point to one of the model's curves")

    @property
    def lead_curve(self) -> Reading | None:
        return None if self.lead is None else self.curves[self.lead]


class Standing(Struct, frozen=True, kw_only=True):
    model: Index
    curve: Index
    rank: int  # shared by models that tie


class Crossover(Struct, frozen=True, kw_only=True):
    """`overtaken` was clearly ahead at `after`; `overtaker` is clearly ahead from `by` on."""

    overtaker: Index
    overtaken: Index
    after: float
    by: float


class Comparison(Struct, frozen=True, kw_only=True):
    kind: str
    metric: str
    task: str | None
    standings: tuple[Standing, ...]  # best first
    crossovers: tuple[Crossover, ...]


class Baseline(Struct, frozen=True, kw_only=True):
    id: str
    date: datetime.date
    gone: tuple[str, ...]  # models that it had and this report has not


class Style(Struct, frozen=True, kw_only=True):
    band: Literal["sd", "se"] = "sd"
    paper: Literal["a4", "letter"] = "a4"
    accent: Annotated[str, Meta(pattern="^#[0-9a-f]{6}$")] | None = None
    labels: dict[str, str] = {}


class Tool(Struct, frozen=True, kw_only=True):
    name: str = "lcreport"
    version: str
    method: int


class StoredReport(Struct, frozen=True, kw_only=True):
    """An lcreport report. Values are unrounded and in the units shown; an absent value is null."""

    format: Literal[1] = 1
    id: Annotated[str, Meta(pattern="^[0-9a-f]*$", max_length=64)] = ""
    title: str
    date: datetime.date
    owner: str | None = None
    tool: Tool
    settings: dict[str, str] = {}  # those given that bear on the results
    record: dict[str, str] = {}  # data version, code commit, split method, preparer, reviewer
    style: Style = Style()
    baseline: Baseline | None = None
    sources: tuple[Source, ...] = ()
    models: tuple[Model, ...]
    comparisons: tuple[Comparison, ...] = ()


def content_id(report: StoredReport) -> str:
    """The start of the SHA-256 of the report with an empty id."""
    return codec.digest(replace(report, id=""))[:ID_DIGITS]
