"""Optuna's studies: in its SQLite database, opened read-only, or as objects. Optuna itself is never imported."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from lcreport.base.limits import MAGNITUDE
from lcreport.core.curves import Absent
from lcreport.core.privacy import public_settings
from lcreport.core.search import SearchCurve, Trial
from lcreport.core.values import Point, Series, Stat
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats.databases import connect, tables_in
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import heading
from lcreport.readers.scores.trials import STATES

_OF_STUDY = "JOIN trials USING (trial_id) WHERE study_id = ?"
_TRIALS = "SELECT trial_id, state FROM trials WHERE study_id = ? ORDER BY number"
_DIRECTIONS = "SELECT direction FROM study_directions WHERE study_id = ? ORDER BY objective"
_METRICS = "SELECT value_json FROM study_system_attributes WHERE study_id = ? AND key = 'study:metric_names'"
_PARAMS = f"SELECT trial_id, param_name, param_value, distribution_json FROM trial_params {_OF_STUDY} ORDER BY param_id"
# A value that is not finite is stored as NULL.
_VALUES = f"SELECT trial_id, objective, value FROM trial_values {_OF_STUDY}"
_STEPS = f"SELECT trial_id, step, intermediate_value FROM trial_intermediate_values {_OF_STUDY}"


class _Record(NamedTuple):
    state: str
    params: Mapping[str, Any]
    values: Mapping[int, float | None]  # by objective
    steps: Mapping[int, float | None]


def matches(source: OpenFile) -> bool:
    return {"studies", "trials", "trial_params"} <= tables_in(source.path)


def parse(source: OpenFile) -> Iterator[SearchCurve | Absent]:
    assert source.path is not None
    try:
        with closing(connect(source.path)) as database:
            for study, name in database.execute("SELECT study_id, study_name FROM studies").fetchall():
                directions = [str(direction) for (direction,) in database.execute(_DIRECTIONS, (study,))]
                metrics = next((json.loads(text) for (text,) in database.execute(_METRICS, (study,))), None)
                yield from _searches(str(name), directions, metrics, _records(database, study))
    except (sqlite3.Error, ValueError, TypeError, LookupError, OverflowError):
        raise Unreadable(
            "this Optuna database is damaged or old. Copy it again, or run 'optuna storage upgrade' on a copy."
        ) from None


def is_study(data: Any) -> bool:
    return hasattr(data, "trials_dataframe") and hasattr(data, "directions")


def searches_of_study(study: Any) -> Iterator[SearchCurve | Absent]:
    records = [
        _Record(
            trial.state.name, trial.params, dict(enumerate(trial.values or ())), trial.intermediate_values
        )
        for trial in study.get_trials(deepcopy=False)
    ]
    directions = [direction.name for direction in study.directions]
    return _searches(study.study_name, directions, getattr(study, "metric_names", None), records)


def _records(database: sqlite3.Connection, study: int) -> list[_Record]:
    params: dict[int, dict[str, Any]] = defaultdict(dict)
    for trial, name, value, distribution in database.execute(_PARAMS, (study,)):
        params[trial][str(name)] = _decoded(value, json.loads(distribution))
    values: dict[int, dict[int, float | None]] = defaultdict(dict)
    steps: dict[int, dict[int, float | None]] = defaultdict(dict)
    for found, query in ((values, _VALUES), (steps, _STEPS)):
        for trial, place, value in database.execute(query, (study,)):
            found[trial][place] = value
    return [
        _Record(str(state), params[trial], values[trial], steps[trial])
        for trial, state in database.execute(_TRIALS, (study,))
    ]


def _decoded(value: float, distribution: Mapping[str, Any]) -> Any:
    """Every value is stored as a float, and a choice as its position."""
    if distribution["name"] == "CategoricalDistribution":
        return distribution["attributes"]["choices"][int(value)]
    return int(value) if distribution["name"].startswith("Int") else value


def _searches(
    name: str, directions: Sequence[str], metrics: Sequence[str] | None, records: Sequence[_Record]
) -> Iterator[SearchCurve | Absent]:
    name = "" if name.startswith("no-name-") else name  # as Optuna calls a study that was given no name
    if not records:
        yield Absent(name, "pending")
        return
    for objective, direction in enumerate(directions):
        label = str(metrics[objective]) if metrics else ""
        unnamed = "Value" if len(directions) == 1 else f"Objective {objective}"
        yield SearchCurve(
            name=name,
            metric=heading(label).name or label or unnamed,
            logged_as=(label,) if label else (),
            higher_is_better=direction == "MAXIMIZE",
            trials=tuple(_trial(number, record, objective) for number, record in enumerate(records)),
        )


def _trial(number: int, record: _Record, objective: int) -> Trial:
    value = record.values.get(objective)
    score = None
    if value is not None and abs(value) <= MAGNITUDE:
        score = Point(x=float(number), folds=1, val=Stat.of([value]))
    steps = sorted(record.steps)
    line = Series(np.array(steps, dtype=float), np.array([record.steps[step] for step in steps], dtype=float))
    line.y[np.abs(line.y) > MAGNITUDE] = np.nan
    return Trial(
        params=public_settings(record.params),
        state=STATES.get(record.state.lower(), "complete" if score else "broken"),
        score=score,
        line=line if steps else None,
    )
