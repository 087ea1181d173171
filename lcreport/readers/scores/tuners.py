"""The tables of trials that tuners and trackers export, in which a prefix marks each setting.

scikit-learn's cv_results_ has param_C, Optuna's data frame params_lr, MLflow's search_runs params.lr,
and Ray Tune's results config/lr.
"""

import re
from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify
from lcreport.core.search import Params, SearchCurve, TrialState
from lcreport.readers.request import Request
from lcreport.readers.scores.sweeps import sweeps_of
from lcreport.readers.scores.trials import params_of, searches_in, states_of
from lcreport.readers.tables.table import Column, Table

# The prefix of the settings, and a column that only this writer's table has beside them.
_WRITERS = {
    "param_": re.compile(r"(?:mean|split0)_test_.+"),
    "params_": re.compile(r"values?(?:_.+)?"),
    "params ": re.compile(r"values?(?: .+)?"),
    "params.": re.compile(r"metrics\..+"),
    "config/": re.compile(r"trial_id"),
}


def tuner_search(table: Table, request: Request) -> list[MeasuredCurve | Absent]:
    """Empty for any other table, and where --column names an axis."""
    prefix = _prefix_of(table)
    if prefix is None or {"param", "size", "step"}.intersection(request.roles.values()):
        return []
    shown = {
        name: name.removeprefix(prefix).replace("/", ".") for name in table.columns if name.startswith(prefix)
    }
    params, states = params_of(table, shown), states_of(table)
    if prefix == "param_":
        params, states = _with_nones(table, params, list(shown.values())), _halving_states(table, params)
        if len(shown) == 1 and states is None:
            return []  # a parameter curve as it stands
    scores = _scores(table, request, prefix, set(shown))
    if not scores:
        return []
    rows = _last_rounds(params) if prefix == "param_" and states else list(range(len(params)))
    kept = changed(table, columns={name: _taken(column, rows) for name, column in scores.items()}, lines=None)
    params, states = [params[row] for row in rows], states and [states[row] for row in rows]
    found = list(searches_in(kept, params, states, request, sweeps_of))
    if prefix in ("params_", "params "):  # the frame does not say, and Optuna minimises unless told otherwise
        found = [
            replace(one, higher_is_better=False, direction_is_guessed=True)
            if isinstance(one, SearchCurve) and identify(one.metric).higher_is_better is None
            else one
            for one in found
        ]
    # The metric by which the tuner chose leads.
    chosen_by = f"_test_{table.facts.checkpoint_metric}"
    return sorted(
        found, key=lambda one: not any(name.endswith(chosen_by) for name in getattr(one, "logged_as", ()))
    )


def _prefix_of(table: Table) -> str | None:
    lengths = set(map(len, table.columns.values()))
    if len(lengths) > 1 or max(lengths, default=0) < 2:
        return None
    for prefix, mark in _WRITERS.items():
        if any(name.startswith(prefix) for name in table.columns) and any(map(mark.fullmatch, table.columns)):
            has_logs = prefix == "config/" and len(set(table.labels("trial_id"))) < max(lengths)
            return None if has_logs else prefix
    return None


def _scores(table: Table, request: Request, prefix: str, settings: set[str]) -> dict[str, Column]:
    """The columns of scores, under names that the reader of parameter curves knows."""
    columns = {name: column for name, column in table.columns.items() if name not in settings}
    if prefix in ("params_", "params "):
        objectives = {name: re.fullmatch(r"values?(?:[_ ](.+))?", name) for name in columns}
        return {_objective(found[1]): columns[name] for name, found in objectives.items() if found}
    if prefix == "params.":
        return {
            name.removeprefix("metrics."): columns[name] for name in columns if name.startswith("metrics.")
        }
    return {
        name: column
        for name, column in columns.items()
        if request.heading(name).role in ("measure", "model") or request.names_column(name)
        if name != "experiment_tag"
    }


def _objective(name: str | None) -> str:
    """Whatever an objective is called, it is what the trials are judged by."""
    if name is None:
        return "val_value"
    return f"val_objective{name}" if name.isdigit() else f"val_{name.removeprefix('val_')}"


def _with_nones(table: Table, params: list[Params], names: list[str]) -> list[Params]:
    """A blank is None or does not apply. The params column tells which, since it names what was set."""
    stated = table.columns.get("params")
    if stated is None or isinstance(stated, np.ndarray):
        return params
    return [
        {name: own.get(name) for name in names if name in own or f"'{name}': None" in str(text)}
        for own, text in zip(params, stated, strict=True)
    ]


def _halving_states(table: Table, params: list[Params]) -> list[TrialState] | None:
    """Successive halving scores its candidates on ever more resources, and picks among those of the last round."""
    if not {"iter", "n_resources"} <= table.columns.keys():
        return None
    rounds, resources = table.numbers("iter"), table.numbers("n_resources", counts=True).tolist()
    for name in list(params[0]):  # the resource may be one of the estimator's settings
        if [own.get(name) for own in params] == resources:
            for own in params:
                del own[name]
    return ["complete" if is_last else "pruned" for is_last in (rounds == np.nanmax(rounds)).tolist()]


def _last_rounds(params: list[Params]) -> list[int]:
    return sorted({frozenset(own.items()): row for row, own in enumerate(params)}.values())


def _taken(column: Column, rows: list[int]) -> Column:
    return column[rows] if isinstance(column, np.ndarray) else [column[row] for row in rows]
