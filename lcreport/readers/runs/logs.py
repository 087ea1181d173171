"""A training run as it was logged, and how a table gives one."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note, Setting
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import (
    FORCED,
    Heading,
    heading,
    is_choice,
    is_hyperparameter,
    is_learning_rate,
)
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.roles.layout import Layout, Rows, ScoreColumn
from lcreport.readers.runs.counters import Counters
from lcreport.readers.runs.labels import is_seed
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import StatedFacts


@dataclass(frozen=True)
class Tag:
    """One named quantity of a run."""

    label: str
    heading: Heading
    track: Track
    x_name: str = "step"
    notes: tuple[Note, ...] = ()

    @property
    def is_held_out(self) -> bool:
        return self.heading.split in ("val", "test")


@dataclass
class Log:
    """A run, or the part of it that one file holds."""

    tags: list[Tag]
    facts: StatedFacts = field(default_factory=StatedFacts)
    notes: tuple[Note, ...] = ()
    run: Path | None = None  # logs that agree in this and in their name are joined
    identity: str = ""  # tells apart the runs of one file that share a name
    suffix: str = ""  # follows the model's name: "fold 2"
    timed: bool = False  # its tracks' clocks are times, and not row numbers
    needs_steps: bool = False  # the store also holds runs with one final value, which are no curves
    directions: dict[str, bool] = field(default_factory=dict)  # higher is better, by metric
    seed: str | None = None
    segment: str | None = None
    unread: tuple[str, ...] = ()  # the labels of scores that give no series


def logs_of(layout: Layout) -> Iterator[Log]:
    """A log for each run in a table."""
    table = layout.table
    rows = max(map(len, table.columns.values()))
    by = _run_columns(layout, rows)
    groups, labels = layout.groups(by), layout.tags()
    if len(groups) == rows > 1:
        raise NoCurve(f"each {by[0]} has one row, which is a score and not a curve. Save a row per step.")
    counters = Counters(layout)
    for key, group in groups.items():
        log = _identified(layout, dict(zip(by, key, strict=True)))
        measures = [measure for measure in layout.measures(group, labels) if measure.column not in by]
        read = [(measure, _tag(counters, measure, rows)) for measure in measures]
        log.tags = [tag for _, tag in read if tag]
        log.unread = tuple(m.label for m, tag in read if not tag and m.heading.role == "measure")
        if not any(measure.heading.role == "measure" for measure in measures) and not table.run:
            _require_asked(log, layout)
        log.tags += [tag for m in _beside(layout, group, by) if (tag := _tag(counters, m, rows))]
        settings = _constant_settings(layout, group, rows)
        log.tags = [tag for tag in log.tags if tag.label not in settings]
        log.facts = replace(
            log.facts,
            budget=log.facts.budget or counters.total(group),
            hyperparameters=settings | log.facts.hyperparameters,
        )
        yield log


def _run_columns(layout: Layout, rows: int) -> list[str]:
    """The columns that tell the table's runs apart."""
    table = layout.table
    naming = [*layout.named("model", "fold"), *layout.named("segment")[:1]]
    by = [
        name
        for name in dict.fromkeys(naming)
        if len(table.columns[name]) == rows
        if layout.varies(name) or layout.headings[name].role in ("model", "segment") or is_seed(name)
    ]
    unknown = layout.named("unknown")
    tuned = any(
        _is_tried_value(layout, name)
        for name in layout.headings
        if is_hyperparameter(name) or name in unknown
    )
    if layout.axis and (tuned or any(layout.headings[name].role == "unknown" for name in layout.texts)):
        steps = table.numbers(layout.axis, counts=True).tolist()
        by += layout.separating(steps, [*by, *layout.named("metric", "split")], numeric=tuned)
    layout.notes += layout.mixed([*by, *layout.named("metric", "split")])
    return by


def _is_tried_value(layout: Layout, name: str) -> bool:
    """A setting that changes only where the steps start again tells runs apart. A schedule changes in between."""
    values = layout.plain_numbers(name)
    if layout.axis is None or values is None:
        return False
    steps = layout.table.numbers(layout.axis, counts=True)
    if len(steps) != len(values) or np.isnan(values).any():
        return False
    changes = values[1:] != values[:-1]
    is_constant_for_a_while = is_hyperparameter(name) or 2 * np.count_nonzero(changes) < len(values)
    return bool(
        changes.any() and is_constant_for_a_while and (steps[1:][changes] <= steps[:-1][changes]).all()
    )


def _identified(layout: Layout, labels: dict[str, str]) -> Log:
    """An empty log, with what one group's labels say of it."""
    log = Log([], layout.table.facts, tuple(layout.notes), layout.table.run)
    seeds = [label for column, label in labels.items() if is_seed(column)]
    log.seed = "/".join(seeds) or None
    segments = layout.named("segment")[:1]
    log.segment = next((labels.get(column) for column in segments), None) or None
    naming = {
        column: label for column, label in labels.items() if not is_seed(column) and column not in segments
    }
    name = layout.name_of(list(naming), list(naming.values()))
    if any(layout.headings[column].role == "model" for column in naming):
        log.facts = replace(log.facts, name=name or log.facts.name)
    else:
        log.suffix = name
    tried = {
        column: label for column, label in naming.items() if heading(column).role not in ("model", "fold")
    }
    log.facts = replace(log.facts, hyperparameters={**log.facts.hyperparameters, **tried})
    return log


def _require_asked(log: Log, layout: Layout) -> None:
    """Columns of unknown names make a log only when one is asked for, or for want of any other."""
    request = layout.request
    if len(log.tags) == 1 and not request.searching:
        return
    if not any(request.asks_for(tag.label, tag.heading.name) for tag in log.tags):
        names = listed(map(quoted, layout.table.columns), 6)
        raise NoCurve(
            f"no loss or score is recognised among {names}. Name it with --column train=NAME or val=NAME."
        )


def _constant_settings(layout: Layout, group: Rows, rows: int) -> dict[str, Setting]:
    """Columns such as batch_size or n_parameters that hold one value for the whole run.

    The learning rate is no such column, since a run may have ended before its schedule first changed it.
    """
    settings: dict[str, Setting] = {}
    for name, meaning in layout.headings.items():
        if name in layout.texts:
            is_setting = is_choice(name)
        else:
            is_setting = meaning.role in ("size", "amount", "param") or is_hyperparameter(name)
        is_wanted = meaning.rank == FORCED or layout.request.names_column(name) or meaning.role == "measure"
        if not is_setting or is_wanted or is_learning_rate(name):
            continue
        if len(layout.table.columns[name]) == rows > 1 and not layout.table.holds_lists(name):
            numbers = layout.plain_numbers(name)
            values = (np.array(layout.labels(name)) if numbers is None else numbers)[group]
            if len(values) > 1 and (values == values[0]).all():
                settings[name] = str(values[0]) if numbers is None else f"{values[0]:.15g}"
    return settings


def _beside(layout: Layout, rows: Rows, by: list[str]) -> Iterator[ScoreColumn]:
    """What is logged beside the scores: the learning rate, times, and counters other than the axis."""
    for name in layout.named("aside", "amount", "fit_time", "step", "size", "param"):
        if name != layout.axis and name not in by:
            yield ScoreColumn(name, layout.headings[name], name, rows)


def _tag(counters: Counters, measure: ScoreColumn, rows: int) -> Tag | None:
    """A column's logged values. A fault in it is an error only where it may be the run's main measure."""
    layout, meaning = counters.layout, measure.heading
    is_score = meaning.role in ("measure", "unknown") and meaning.stat == "mean" and meaning.cadence != "best"
    needed = is_score and (meaning.rank == FORCED or "loss" in measure.label.lower())
    is_only = is_score and counters.measures == [measure.column]
    if not needed and not is_only and layout.plain_numbers(measure.column) is None:
        return None  # a score per class, or a remark
    if layout.table.holds_lists(measure.column):
        raise Unreadable(f"{measure.column} holds a list at each step. Save one number per step and run.")
    y = layout.table.numbers(measure.column)
    if len(y) != rows and not isinstance(measure.rows, slice):
        if not is_score:
            return None
        raise Unreadable(f"{measure.column} has {len(y)} entries, not {rows}. Save columns of one length.")
    notes: list[Note] = []
    x, x_name = counters.steps(measure, y, notes)
    if x is not None and len(x) != len(y):
        if not needed:
            return None
        raise Unreadable(
            f"{measure.column} has {len(y)} values for {len(x)} steps. Save its steps as val_steps."
        )
    clock = np.arange(rows, dtype=float) if len(y) == rows else None
    track = Track(y if x is None else x, y, clock)[measure.rows]
    if x is None:
        track = Track(np.arange(len(track), dtype=float), track.y, track.clock)
    logged = ~np.isnan(track.y)
    track = track if logged.all() else track[logged]
    if x_name == "epoch":
        track = counters.within_epochs(track, notes, held_out=meaning.split in ("val", "test"))
    return Tag(measure.label, meaning, track, x_name, tuple(notes))
