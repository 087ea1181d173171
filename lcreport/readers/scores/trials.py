"""Tables in which several settings vary. Each row is a trial of a search, and no setting has a curve alone."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace as changed
from typing import Any, TypeAlias

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Absent, BaseCurve, Setting, fields_of
from lcreport.core.fold_curves import ParameterCurve
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.privacy import public_settings
from lcreport.core.search import (
    LEAST_CONFIGURATIONS,
    Params,
    SearchCurve,
    Trial,
    TrialState,
    as_setting,
    names_problem,
)
from lcreport.readers.headings.meaning import FORCED, is_choice, is_hyperparameter, key_of
from lcreport.readers.request import Request
from lcreport.readers.roles.layout import Layout
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import Column, Table

Sweeper: TypeAlias = Callable[[Layout, str], Iterable[MeasuredCurve | Absent]]

STATES: dict[str, TrialState] = {
    **dict.fromkeys(("fail", "failed", "error", "errored", "crashed"), "broken"),
    **dict.fromkeys(("pruned", "killed"), "pruned"),
    **dict.fromkeys(("running", "waiting", "pending", "scheduled", "paused"), "unfinished"),
}
_TIED = 0.8  # the rank correlation from which a column only follows the parameter, as log_alpha follows alpha
_NUMBER = (
    "param_value"  # the column that numbers the trials, so that they can be read as a parameter's values
)
_BOOKKEEPING = re.compile(
    r"^(?:|unnamed.*|index|number|no|n|id|rank.*|state|status|iter(?:ation)?|notes?|user|sweep|created|best.*)$|"
    r"time|date|duration|seconds|(?:run|trial|job|config)(?:id|number)?$"
)
_ABOUT_ALL_TRIALS = (
    "folds_assumed",
    "unlike_metrics",
    "columns_left_out",
    "columns_as_models",
    "rows_as_folds",
)


def searched_settings(layout: Layout, axis: str, by: Sequence[str]) -> list[str]:
    """The settings of a table of trials, or none for a table that holds a curve for each group of `by`."""
    groups = [name for name in by if not _names_runs(layout, name)]
    crossed = [name for name in layout.conditions if _is_setting(layout, name)]
    # A small grid, or one whose parameter is named outright, has a curve for each choice of the other settings.
    is_meant_as_curves = layout.headings[axis].rank == FORCED or layout.request.promises_parameter
    if (
        is_meant_as_curves
        or len(set(zip(*map(layout.labels, [axis, *crossed]), strict=False))) < LEAST_CONFIGURATIONS
    ):
        crossed = []
    others = [*layout.rivals, *crossed, *_free_settings(layout, axis, groups)]
    return list(dict.fromkeys([axis, *others])) if others else []


def _names_runs(layout: Layout, name: str) -> bool:
    """As a tracker's export does. A column called model names models."""
    return key_of(name) in ("name", "runname", "experiment") and layout.names_each_row(name)


def _is_setting(layout: Layout, name: str) -> bool:
    is_param = layout.headings[name].role == "param" or name in layout.rivals
    return is_param or is_hyperparameter(name) or (name in layout.texts and is_choice(name))


def _free_settings(layout: Layout, axis: str, by: Sequence[str]) -> list[str]:
    """The settings that still vary beside the parameter, once the rows are grouped by some columns."""
    rows = len(layout.table.columns[axis])
    groups = list(zip(*map(layout.labels, by), strict=False)) or [()] * rows
    return [
        name
        for name in layout.headings
        if name != axis and len(layout.table.columns[name]) == rows
        if _is_setting(layout, name)
        if len(set(zip(groups, layout.labels(name), strict=False))) > len(set(groups))
        if not _follows(layout, name, axis)
    ]


def search_of(
    layout: Layout, settings: Sequence[str], sweeps_of: Sweeper
) -> Iterator[MeasuredCurve | Absent]:
    """Read a table of trials. Any other column that stands before the scores and varies is a setting too."""
    table, rows = layout.table, len(layout.table.columns[settings[0]])
    names = list(table.columns)
    first_score = min(map(names.index, layout.named("measure")), default=0)
    # A text such as a dataset's name tells searches apart, as a model's name does.
    apart = [
        name
        for name in names
        if name in layout.texts and name not in settings and layout.varies(name)
        if name in layout.conditions or names_problem(name)
    ]
    others = [
        name
        for name in names[:first_score]
        if name not in apart
        if layout.headings[name].role in ("unknown", "aside", "step")
        and not _BOOKKEEPING.search(key_of(name))
        if len(table.columns[name]) == rows and layout.varies(name)
        if not (name in layout.texts and layout.names_each_row(name))
    ]
    shown = {
        name: layout.headings[name].name or name if layout.headings[name].role == "param" else name
        for name in names
        if name in settings or name in others
    }
    params = params_of(table, shown)
    unwanted = {*shown, *layout.named("unknown", "step", "size", "amount", "param")}
    unwanted |= {name for name in layout.named("model", "fold") if layout.names_each_row(name)}
    scores = {name: column for name, column in table.columns.items() if name not in unwanted}
    if apart:
        owners = [*(name for name in layout.named("model") if name in scores), *apart]
        scores = {name: column for name, column in scores.items() if name not in owners}
        scores["model"] = [
            layout.name_of(owners, key) for key in zip(*map(layout.labels, owners), strict=True)
        ]
    if not layout.named("measure"):
        scores |= {name: table.columns[name] for name in layout.named("unknown") if name not in shown}
    layout.searched = list(shown)

    def sweeps_noting_columns(numbered: Layout, axis: str) -> Iterable[MeasuredCurve | Absent]:
        numbered.read_as = layout.read_as
        return sweeps_of(numbered, axis)

    kept = changed(table, columns=scores)
    yield from searches_in(kept, params, states_of(table), layout.request, sweeps_noting_columns)


def params_of(table: Table, shown: Mapping[str, str]) -> list[Params]:
    """Each row's settings, from the columns that `shown` names. A blank is a setting that does not apply."""
    columns = {shown[name]: _settings_in(table, name) for name in shown}
    return [
        public_settings({name: value for name, value in zip(columns, row, strict=True) if value != ""})
        for row in zip(*columns.values(), strict=True)
    ]


def states_of(table: Table) -> list[TrialState] | None:
    name = next((name for name in table.columns if key_of(name) in ("state", "status")), None)
    if name is None:
        return None
    return [STATES.get(label.rpartition(".")[2].lower(), "complete") for label in table.labels(name)]


def searches_in(
    scores: Table,
    params: Sequence[Params],
    states: Sequence[TrialState] | None,
    request: Request,
    sweeps_of: Sweeper,
) -> Iterator[MeasuredCurve | Absent]:
    """A search for each model and metric. Its scores and folds are read as those of any parameter curve."""
    states = states or ["complete"] * len(params)
    settings = request.settings
    kept = {role: name for role, name in settings.column.items() if name not in _forced_axes(request)}
    request = Request(
        replace(settings, column=kept | {"param": _NUMBER}), request.searching, request.file_name
    )
    own = [name for name in scores.columns if request.heading(name).role in ("model", "segment")]
    owners = list(zip(*map(scores.labels, own), strict=True)) or [()] * len(params)
    numbers: dict[object, int] = {}
    rows = [
        numbers.setdefault((owner, state, frozenset(values.items())), row)
        for row, (owner, state, values) in enumerate(zip(owners, states, params, strict=True))
    ]
    columns: dict[str, Column] = {_NUMBER: np.array(rows, dtype=float), **scores.columns}
    for curve in sweeps_of(Layout(changed(scores, columns=columns), request), _NUMBER):
        if not isinstance(curve, ParameterCurve):
            yield curve
            continue
        points: dict[int, Any] = {int(point.x): point for point in curve.points}
        mine = {owners[row] for row in points} or set(owners)
        # scikit-learn gives a candidate no mean if one of its fits failed, and the others alone would flatter it.
        lost_folds = any(note.code == "folds_dropped" for note in curve.notes)
        least_folds = max(point.folds for point in curve.points) if lost_folds and points else 1
        trials = []
        for row in (row for row in numbers.values() if owners[row] in mine):
            point = points.get(row)
            is_lost = states[row] == "complete" and (point is None or point.folds < least_folds)
            trials.append(Trial(params=params[row], state="broken" if is_lost else states[row], score=point))
        notes = (*scores.notes, *(note for note in curve.notes if note.code in _ABOUT_ALL_TRIALS))
        yield SearchCurve(**fields_of(replace(curve, notes=notes), BaseCurve), trials=tuple(trials))


def _forced_axes(request: Request) -> list[str]:
    return [name for name in request.settings.column.values() if request.heading(name).role == "param"]


def _settings_in(table: Table, name: str) -> list[Setting]:
    column = table.columns[name]
    values = column.tolist() if isinstance(column, np.ndarray) else column
    texts = [cell for cell in values if isinstance(cell, str) and cell.strip()]
    if texts and all(
        cells.is_number(text) and text.strip()[0] not in "([" for text in texts
    ):  # (100,) is a shape
        values = table.numbers(name).tolist()  # which knows the file's decimal mark
    is_whole = all(cell.is_integer() for cell in values if isinstance(cell, float) and math.isfinite(cell))
    settings: list[Setting] = []
    for cell in values:
        if cell is None or (isinstance(cell, float) and not math.isfinite(cell)):
            settings.append("")
        else:
            settings.append(int(cell) if is_whole and isinstance(cell, float) else as_setting(cell))
    return settings


def _follows(layout: Layout, name: str, axis: str) -> bool:
    values, x = layout.plain_numbers(name), layout.plain_numbers(axis)
    if values is None or x is None or not (layout.varies(name) and layout.varies(axis)):
        return False
    ranks = [np.unique(column, return_inverse=True)[1] for column in (values, x)]
    return bool(abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) >= _TIED)
