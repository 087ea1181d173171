"""A training run as it was logged, and how a table gives one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from lcreport.curves import Floats, Note
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings import FORCED, Heading
from lcreport.readers.layout import Layout, Measure
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.steps import Track
from lcreport.readers.table import Facts


@dataclass(frozen=True)
class Tag:
    """One named quantity of a run."""

    label: str
    heading: Heading
    track: Track
    x_name: str = "step"


@dataclass
class Log:
    """A run, or the part of it that one file holds."""

    tags: list[Tag]
    facts: Facts = field(default_factory=Facts)
    notes: tuple[Note, ...] = ()
    run: Path | None = None  # logs that agree in this and in their name are joined
    identity: str = ""  # tells apart the runs of one file that share a name
    suffix: str = ""  # follows the model's name: "fold 2"
    needs_steps: bool = False  # the store also holds runs with one final value, which are no curves
    directions: dict[str, bool] = field(default_factory=dict)  # higher is better, by metric


def logs_of(layout: Layout) -> Iterator[Log]:
    table = layout.table
    rows = max(map(len, table.columns.values()))
    whole = [name for name in layout.named("model", "fold") if len(table.columns[name]) == rows]
    by = [name for name in whole if layout.varies(name) or layout.headings[name].role == "model"]
    if layout.axis and any(layout.headings[name].role == "unknown" for name in layout.texts):
        steps = table.numbers(layout.axis, counts=True).tolist()
        by += layout.separating(steps, [*by, *layout.named("metric", "split")], numeric=False)
    groups, labels = layout.groups(by), layout.tags()
    if len(groups) == rows > 1:
        raise NoCurve(f"each {by[0]} has one row, which is a score and not a curve. Save a row per step.")
    for key, group in groups.items():
        measures = [m for m in layout.measures(group, labels) if m.heading.role != "aside"]
        tags = [tag for measure in _wanted(layout, measures) if (tag := _tag(layout, measure, rows))]
        name = layout.name_of(by, key)
        named = any(layout.headings[column].role == "model" for column in by)
        facts = replace(table.facts, name=name) if named else table.facts
        yield Log(tags, facts, tuple(layout.notes), table.run, suffix="" if named else name)


def _wanted(layout: Layout, measures: list[Measure]) -> list[Measure]:
    """Columns of unknown names are read only when asked for, or for want of any other."""
    known = [m for m in measures if m.heading.role == "measure"]
    unknown = [m for m in measures if m.heading.role == "unknown"]
    if known or layout.table.run:
        return known + (unknown if layout.request.settings.metric or layout.table.run else [])
    if len(unknown) != 1 or layout.request.searching:
        names = listed(map(quoted, layout.table.columns), 6)
        asked = layout.request.settings.metric
        if chosen := [m for m in unknown if asked and m.label.casefold() == asked.casefold()]:
            return chosen
        raise NoCurve(
            f"no loss or score is recognised among {names}. Name it with --column train=NAME or val=NAME."
        )
    return unknown


def _tag(layout: Layout, measure: Measure, rows: int) -> Tag | None:
    table, meaning = layout.table, measure.heading
    if meaning.rank != FORCED and (meaning.stat != "mean" or meaning.cadence == "best"):
        return None
    if table.holds_lists(measure.column):
        if "loss" not in measure.label.lower():
            return None  # a score per class
        raise Unreadable(
            f"{measure.column} holds a list at each step. Save one number per step, a run per file."
        )
    if measure.column in layout.texts and meaning.rank != FORCED and "loss" not in measure.label.lower():
        return None
    y = table.numbers(measure.column)
    x, x_name = _steps(layout, measure, y)
    if len(y) != rows and not isinstance(measure.rows, slice):
        raise Unreadable(f"{measure.column} has {len(y)} entries, not {rows}. Save columns of one length.")
    clock = np.arange(rows, dtype=float) if len(y) == rows else None
    track = Track(y if x is None else x, y, clock)[measure.rows]
    if x is None:
        counted = track[~np.isnan(track.y)] if layout.named("split") else track
        track = Track(np.arange(len(counted), dtype=float), counted.y, counted.clock)
    logged = ~np.isnan(track.y)
    return Tag(measure.label, meaning, track if logged.all() else track[logged], x_name)


def _steps(layout: Layout, measure: Measure, y: Floats) -> tuple[Floats | None, str]:
    """The steps of one column's values, or None where they are only counted."""
    if layout.axis is None:
        return None, "round" if _is_booster(layout) else "epoch"
    validation = measure.heading.split in ("val", "test")
    own = [
        name for name in layout.named("step") if validation and layout.headings[name].split in ("val", "test")
    ]
    others = [name for name in layout.named("step") if name not in layout.texts and layout.varies(name)]
    for name in [*own, layout.axis, *others]:
        x = layout.table.numbers(name, counts=True) if name == layout.axis or name in others else None
        if x is not None and len(x) == len(y) and not (np.isnan(x) | np.isnan(y)).all():
            meaning = layout.headings[name]
            return x, meaning.name if meaning.role == "step" else "epoch"
    x, x_name = layout.table.numbers(layout.axis, counts=True), layout.headings[layout.axis].name or "epoch"
    if len(x) - len(y) in (0, 1) or len(y) <= 1:  # saved between training and validation, or a final score
        return (x[: len(y)] if len(y) > 1 else x[len(x) - len(y) :]) if len(x) >= len(y) else None, x_name
    if len(x) % len(y) == 0:
        return x[len(x) // len(y) - 1 :: len(x) // len(y)], x_name
    if len(y) >= 2 * len(x):  # a value per batch
        return None, x_name
    raise Unreadable(
        f"{measure.column} has {len(y)} values for {len(x)} steps. Save its steps as val_{x_name}s."
    )


def _is_booster(layout: Layout) -> bool:
    """XGBoost and LightGBM number their sets, or name a metric where networks log a loss."""
    meanings = [layout.headings[name] for name in layout.named("measure")]
    named = any(
        meaning.name.endswith(("logloss", "error", "l1", "l2")) or meaning.name in ("rmse", "auc")
        for meaning in meanings
    )
    return any(meaning.eval_set is not None for meaning in meanings) or (
        named and all(m.split and m.name != "loss" for m in meanings)
    )
