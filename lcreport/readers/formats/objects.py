"""Python objects: data frames, dicts and lists, Keras histories and boosters' evaluation results."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lcreport.base import limits
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.readers.formats.fitted_search import table_of_results, table_of_search
from lcreport.readers.formats.json_text import items_in
from lcreport.readers.formats.optuna import is_study, searches_of_study
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import heading
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables.table import Column, Table


def items_of(data: Any, request: Request) -> Iterator[Table | Log | MeasuredCurve | Absent]:
    if hasattr(data, "columns") and hasattr(data, "to_dict"):
        yield Table(_frame_columns(data))
        return
    if hasattr(data, "cv_results_"):
        yield table_of_search(data)
        return
    if is_study(data):
        yield from searches_of_study(data)
        return
    if isinstance(data, Mapping) and "params" in data and any(str(key).startswith("param_") for key in data):
        yield table_of_results(data)
        return
    if isinstance(getattr(data, "history", None), Mapping):
        epochs = getattr(data, "epoch", None)
        data = ({"epoch": epochs} if epochs is not None and len(epochs) else {}) | dict(data.history)
    elif hasattr(data, "evals_result_"):
        data = data.evals_result_
    elif callable(getattr(data, "evals_result", None)):
        data = data.evals_result()
    plain = _plain(data, 0)
    if not isinstance(plain, dict | list):
        raise Unreadable(
            f"a {type(data).__name__} is not a curve. Give a data frame, a dict, a History or a path."
        )
    yield from items_in(plain, request)


def _plain(value: Any, depth: int) -> Any:
    """As JSON would hold it."""
    if depth > limits.NESTING:
        raise Unreadable(f"values are nested more than {limits.NESTING} deep. Give flatter data.")
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        columns = _frame_columns(value).items()
        return {
            name: c if isinstance(c, list) else [None if v != v else v for v in c.tolist()]
            for name, c in columns
        }
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return value.tolist()
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), depth + 1)
    if isinstance(value, list | tuple | range):
        return [_plain(item, depth + 1) for item in value]
    return value


def _frame_columns(frame: Any) -> dict[str, Column]:
    index = getattr(frame, "index", None)  # polars has none
    if index is not None and any(name and name not in frame.columns for name in index.names):
        frame = frame.reset_index()
    columns: dict[str, Column] = {}
    for name in frame.columns:
        values = np.asarray(frame[name])
        label = " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        if values.ndim != 1:
            raise Unreadable(f"two columns are called {label}. Rename one.")
        if values.dtype.kind in "iuf":
            columns[label] = values.astype(float)
        else:
            missing = np.asarray(frame[name].isna()) if index is not None else np.zeros(len(values), bool)
            columns[label] = [
                None if gone else _plain(v, 1) for v, gone in zip(values.tolist(), missing, strict=True)
            ]
    _mark_divergence(columns)
    return columns


def _mark_divergence(columns: dict[str, Column]) -> None:
    """A frame cannot tell a blank from NaN. A column that is unbroken until it turns NaN for good has diverged.

    One blank at the end was only not logged yet, unless the last row has no score at all.
    """
    arrays = {
        name: column for name, column in columns.items() if isinstance(column, np.ndarray) and len(column)
    }
    scores = [column for name, column in arrays.items() if heading(name).role == "measure"]
    ends_with_score = any(not np.isnan(column[-1]) for column in scores)
    for values in arrays.values():
        missing = np.isnan(values)
        turn = int(missing.argmax())
        is_one_blank = turn == len(values) - 1 and ends_with_score
        if turn and missing[turn:].all() and not is_one_blank:
            values[turn:] = np.inf
