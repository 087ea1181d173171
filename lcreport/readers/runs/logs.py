"""A training run as it was logged, and how a table gives one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.core.metrics import same_metric
from lcreport.core.values import Floats
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import FORCED, Heading, heading, is_hyperparameter, split_of, words_of
from lcreport.readers.phrases import joined_name, listed, quoted
from lcreport.readers.roles.layout import Layout, ScoreColumn
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import StatedFacts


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
    facts: StatedFacts = field(default_factory=StatedFacts)
    notes: tuple[Note, ...] = ()
    run: Path | None = None  # logs that agree in this and in their name are joined
    identity: str = ""  # tells apart the runs of one file that share a name
    suffix: str = ""  # follows the model's name: "fold 2"
    timed: bool = False  # its tracks' clocks are times, and not row numbers
    needs_steps: bool = False  # the store also holds runs with one final value, which are no curves
    directions: dict[str, bool] = field(default_factory=dict)  # higher is better, by metric


def logs_of(layout: Layout) -> Iterator[Log]:
    table = layout.table
    rows = max(map(len, table.columns.values()))
    whole = [name for name in layout.named("model", "fold") if len(table.columns[name]) == rows]
    by = [name for name in whole if layout.varies(name) or layout.headings[name].role == "model"]
    tuned = any(_is_tried_value(layout, name) for name in layout.headings if is_hyperparameter(name))
    if layout.axis and (tuned or any(layout.headings[name].role == "unknown" for name in layout.texts)):
        steps = table.numbers(layout.axis, counts=True).tolist()
        by += layout.separating(steps, [*by, *layout.named("metric", "split")], numeric=tuned)
    groups, labels = layout.groups(by), layout.tags()
    if len(groups) == rows > 1:
        raise NoCurve(f"each {by[0]} has one row, which is a score and not a curve. Save a row per step.")
    names_model = any(layout.headings[column].role == "model" for column in by)
    for key, group in groups.items():
        measures = _wanted(layout, list(layout.measures(group, labels)))
        name = layout.name_of(by, key)
        facts = replace(table.facts, name=name) if names_model and name else table.facts
        tags = [tag for measure in measures if (tag := _tag(layout, measure, rows))]
        yield Log(tags, facts, tuple(layout.notes), table.run, suffix="" if names_model else name)


def _is_tried_value(layout: Layout, name: str) -> bool:
    """A setting that changes only where the steps start again tells runs apart. A schedule changes in between."""
    values = layout.plain_numbers(name)
    if layout.axis is None or values is None:
        return False
    steps = layout.table.numbers(layout.axis, counts=True)
    if len(steps) != len(values) or np.isnan(values).any():
        return False
    changes = values[1:] != values[:-1]
    return bool(changes.any() and (steps[1:][changes] <= steps[:-1][changes]).all())


def side_by_side(log: Log) -> list[Log]:
    """The runs in one log's tags: val_loss_fold1 and val_loss_fold2, or vgg_val_loss and resnet_val_loss."""
    runs: dict[str, list[Tag]] = defaultdict(list)
    for tag in log.tags:
        words = words_of(tag.label)
        cut = next((position for position, word in enumerate(words) if split_of(word)), 0)
        model = "_".join(words[:cut])
        if tag.heading.fold is not None:
            runs[f"fold {tag.heading.fold}"].append(tag)
        elif model and heading(model).role == "unknown" and tag.heading.name.startswith(model):
            metric = tag.heading.name.removeprefix(model).lstrip("_")
            runs[model].append(changed(tag, heading=replace(tag.heading, name=metric)))
        elif tag.heading.role == "measure":
            return [log]
    if len(runs) < 2:
        return [log]
    return [changed(log, tags=tags, suffix=joined_name(log.suffix, run)) for run, tags in runs.items()]


def _wanted(layout: Layout, measures: list[ScoreColumn]) -> list[ScoreColumn]:
    """Columns of unknown names are read only when asked for, or for want of any other."""
    known = [measure for measure in measures if measure.heading.role == "measure"]
    unknown = [measure for measure in measures if measure.heading.role == "unknown"]
    asked = layout.request.settings.metric
    if layout.table.run:  # its other files may hold the loss
        return known + unknown
    if wanted := known + [m for m in unknown if asked and same_metric(m.heading.name, asked)]:
        return wanted
    if len(unknown) == 1 and not layout.request.searching:
        return unknown
    names = listed(map(quoted, layout.table.columns), 6)
    raise NoCurve(
        f"no loss or score is recognised among {names}. Name it with --column train=NAME or val=NAME."
    )


def _tag(layout: Layout, measure: ScoreColumn, rows: int) -> Tag | None:
    table, meaning = layout.table, measure.heading
    needed = meaning.rank == FORCED or "loss" in measure.label.lower()
    if meaning.stat != "mean" or meaning.cadence == "best":
        return None
    if (
        not needed
        and layout.plain_numbers(measure.column) is None
        and layout.named("measure") != [measure.column]
    ):
        return None  # a score per class, or a remark
    if table.holds_lists(measure.column):
        raise Unreadable(f"{measure.column} holds a list at each step. Save one number per step and run.")
    y = table.numbers(measure.column)
    if len(y) != rows and not isinstance(measure.rows, slice):
        raise Unreadable(f"{measure.column} has {len(y)} entries, not {rows}. Save columns of one length.")
    x, x_name = _steps(layout, measure, y)
    if x is not None and len(x) != len(y):
        if not needed:
            return None
        raise Unreadable(
            f"{measure.column} has {len(y)} values for {len(x)} steps. Save its steps as val_steps."
        )
    track = Track(y if x is None else x, y, np.arange(rows, dtype=float) if len(y) == rows else None)[
        measure.rows
    ]
    if x is None:
        track = Track(np.arange(len(track), dtype=float), track.y, track.clock)
    logged = ~np.isnan(track.y)
    return Tag(measure.label, meaning, track if logged.all() else track[logged], x_name)


def _steps(layout: Layout, measure: ScoreColumn, y: Floats) -> tuple[Floats | None, str]:
    """The steps of one column's values, or None where they are only counted, and what they are called."""
    if layout.axis is None or layout.headings[layout.axis].role != "step":
        x = layout.table.numbers(layout.axis) if layout.axis else None
        return x, "round" if _is_booster(layout) else "epoch"
    usable = [name for name in layout.named("step") if name not in layout.texts and layout.varies(name)]
    held_out = ("val", "test")
    own = [
        name
        for name in usable
        if measure.heading.split in held_out and layout.headings[name].split in held_out
    ]
    for name in [*own, layout.axis, *usable]:
        x = layout.table.numbers(name, counts=True)
        if len(x) == len(y) and not (np.isnan(x) | np.isnan(y)).all():
            return x, layout.headings[name].name
    return _fitted(layout.table.numbers(layout.axis, counts=True), len(y)), layout.headings[layout.axis].name


def _fitted(x: Floats, count: int) -> Floats | None:
    """The steps of a list that is shorter or longer than the list of steps."""
    if count >= 2 * len(x) or not count:  # a value per batch
        return None
    if count == 1:  # a final score
        return x[-1:]
    if len(x) % count == 0:  # every nth step
        return x[len(x) // count - 1 :: len(x) // count]
    return x[:-1] if len(x) == count + 1 else x  # saved between training and validation


def _is_booster(layout: Layout) -> bool:
    """XGBoost and LightGBM number their sets, or name an objective where networks log a loss."""
    meanings = [layout.headings[name] for name in layout.named("measure")]
    objectives = ("logloss", "rmse", "l1", "l2", "auc", "merror")
    named = all(meaning.split and meaning.name.endswith(objectives) for meaning in meanings)
    return named or any(meaning.eval_set is not None for meaning in meanings)
