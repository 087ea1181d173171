"""The report as it is stored: measurements, settings and results. Every output is made from this alone."""

import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from lcreport.base.version import FORMAT
from lcreport.core.curves import Source
from lcreport.core.model import Away, Index, Model

ReportId = Annotated[str, Meta(pattern="^[0-9a-f]*$", max_length=64)]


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
    id: ReportId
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

    format: Annotated[int, Meta(ge=1, le=FORMAT)] = FORMAT  # of the JSON that the id was taken of
    id: ReportId = ""
    title: str
    date: datetime.date
    series: str | None = None  # which review this is, where teams share an archive
    corrects: tuple[ReportId, ...] = ()  # earlier versions of this review that it replaces, oldest first
    owner: str | None = None
    tool: Tool
    settings: dict[str, str] = {}  # those given that bear on the results
    record: dict[str, str] = {}  # data version, code commit, split method, preparer, reviewer
    style: Style = Style()
    baseline: Baseline | None = None
    baseline_was_asked: bool = False  # with a null baseline: none was found, so nothing was compared
    sources: tuple[Source, ...] = ()
    models: tuple[Model, ...]
    away: tuple[Away, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
