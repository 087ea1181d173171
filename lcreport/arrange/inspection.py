"""What the readers made of each input. Every decision here is theirs, and is only collected."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from lcreport import readers
from lcreport.arrange.inputs import arranged, still_absent
from lcreport.arrange.orient import orient
from lcreport.arrange.searches.folding import Folding
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.runs import LoggedSeries
from lcreport.core.settings import ModelSettings
from lcreport.readers.found import Origin
from lcreport.readers.headings.meaning import FORCED
from lcreport.readers.roles.columns import Columns
from lcreport.readers.roles.layout import Layout

# What a size or parameter table reads beside its axis and scores, and what a log does.
_READ_BESIDE_SCORES = ("model", "segment", "fold", "split", "metric")
_READ_BESIDE_FOLDS = (*_READ_BESIDE_SCORES, "parameter_name", "target", "direction", "folds", "fit_time")


class ColumnUse(NamedTuple):
    """One column, key or tag. Its role is a `Role`, a side such as "val_sd", "condition", "schedule" or "repaired"."""

    role: str
    metric: str = ""
    is_read: bool | None = True  # None where reading stopped before it could be known
    is_forced: bool = False  # by --column


@dataclass
class Inspected:
    """One file, or the files that together hold one run."""

    sources: tuple[str, ...]
    format: str = ""
    columns: dict[str, ColumnUse] = field(default_factory=dict)
    curves: list[MeasuredCurve] = field(default_factory=list)
    absent: list[Absent] = field(default_factory=list)


class Inspection(NamedTuple):
    inputs: list[Inspected]
    skipped: list[tuple[str, str]]  # name, reason
    unseen: list[str]  # what --column names, and no input has


def inspected(paths: Sequence[Path], settings: ModelSettings, folding: Folding) -> Inspection:
    found = readers.read(paths, settings, keep_tables=True)
    contents = arranged(found, settings, folding=folding)
    origins = sorted(
        (origin for _, origin in (*found.runs, *found.stubs, *found.scores, *found.absent)), key=_position
    )
    skipped = dict(contents.skipped)
    owners: dict[str, Inspected] = {}
    for origin in origins:
        sources = tuple(name for name in origin.sources or (origin.shown,) if name not in skipped)
        item = Inspected(sources, origin.format)
        owners |= {source: item for source in sources if source not in owners}

    shown: dict[str, set[str]] = defaultdict(set)
    for curve in contents.curves:
        # The target is shown as the file states it. Whether it can be judged is for `check` to say.
        oriented = orient(replace(curve, target=None), ModelSettings())
        owners[curve.sources[0]].curves.append(replace(oriented, target=curve.target))
        for source in curve.sources:
            shown[source].update(curve.logged_as)
    for absent, origin in still_absent(found, contents.curves):
        owners[origin.shown].absent.append(absent)
    for columns, origin in found.tables:
        if origin.shown in owners:
            owner = owners[origin.shown]
            owner.format = owner.format or origin.format
            _add(owner.columns, _column_uses(columns, stopped=bool(owner.absent and not owner.curves)))
    for run, origin in found.runs:
        if origin.shown in owners:
            owners[origin.shown].columns |= {
                series.label: _series_use(series, series.label in shown[origin.shown])
                for series in run.series
            }
    inputs = list({id(item): item for item in owners.values()}.values())
    # The rarest reasons are the likeliest surprises, so they come first.
    reasons = Counter(skipped.values())
    passed = sorted(skipped.items(), key=lambda pair: reasons[pair[1]])
    return Inspection(inputs, passed, [name for name, seen in found.columns.items() if not seen])


def _position(origin: Origin) -> int:
    return origin.position


def _add(uses: dict[str, ColumnUse], more: Iterator[tuple[str, ColumnUse]]) -> None:
    """A file may hold several tables. A column counts as read if any of them read it."""
    for name, use in more:
        if name not in uses or not uses[name].is_read:
            uses[name] = use


def _column_uses(columns: Columns, *, stopped: bool) -> Iterator[tuple[str, ColumnUse]]:
    for name, meaning in columns.headings.items():
        role: str = meaning.role
        if role == "fold" and meaning.name == "repeat":
            role = "repeat"
        elif role == "measure" and not columns.named("split"):
            role = (meaning.split or "measure") if meaning.stat == "mean" else f"{meaning.split or 'val'}_sd"
        use = ColumnUse(role, meaning.name if meaning.role == "measure" else "", None, meaning.rank == FORCED)
        if isinstance(columns, Layout) and not stopped:
            use = _as_laid_out(columns, name, use)
        yield name, use


def _as_laid_out(layout: Layout, name: str, use: ColumnUse) -> ColumnUse:
    meaning = layout.headings[name]
    if name == layout.axis or name in layout.searched:
        return use._replace(role=layout.kind, is_read=True)
    if name in layout.conditions:
        return use._replace(role="condition", is_read=True)
    is_long = meaning.role == "measure" and bool(layout.named("split"))
    if name in layout.read_as:
        role = use.role if is_long else layout.read_as[name]
        return use._replace(role=role, metric=meaning.name, is_read=True)
    if layout.kind == "step":  # its series say which scores were read
        holds_tags = meaning.role == "measure" and bool(layout.named("split", "metric"))
        if meaning.role == "measure" and meaning.stat == "mean" and not holds_tags:
            return ColumnUse("repaired", is_read=None)  # unless a series has its name
        return use._replace(is_read=holds_tags or meaning.role in _READ_BESIDE_SCORES)
    names_what_is_predicted = meaning.role == "target" and name in layout.texts
    return use._replace(is_read=meaning.role in _READ_BESIDE_FOLDS and not names_what_is_predicted)


def _series_use(series: LoggedSeries, is_shown: bool) -> ColumnUse:
    if series.role == "score" and (is_shown or series.is_recognised):
        return ColumnUse(series.split or "train", series.metric, is_shown, series.is_forced)
    role = {"schedule": "schedule", "counter": "step", "other": "aside", "score": "unknown"}[series.role]
    return ColumnUse(role, is_read=series.role == "schedule")
