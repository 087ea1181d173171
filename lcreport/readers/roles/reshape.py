"""Bring a table into the shape that roles are given to: a column for each quantity, under a name that tells it."""

from collections import defaultdict
from dataclasses import replace as changed
from pathlib import PurePath

import numpy as np

from lcreport.core.curves import Note
from lcreport.core.metrics import identify, metric_key
from lcreport.core.values import Floats
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import (
    heading,
    is_hyperparameter,
    is_listed,
    key_of,
    split_of,
    words_of,
)
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.tables.table import Column, Table

ROW = "row"  # as in --column step=row
_FLAGS = {"1": True, "true": True, "0": False, "false": False}


def reshaped(table: Table, request: Request) -> Table:
    table = _with_flag_as_split(_with_rows_counted(table, request))
    return _with_models_stacked(_with_spellings_joined(table, request), request)


def metric_of_file(request: Request) -> str:
    """The metric that ends a file's name, as in losses.csv or resnet_val_accuracy.json."""
    words = words_of(heading(PurePath(request.file_name).stem).name)
    endings = ("_".join(words[start:]) for start in range(len(words)))
    metric = next(filter(is_listed, endings), "")
    return "" if identify(metric).name in ("Value", "Score") else metric


def _with_rows_counted(table: Table, request: Request) -> Table:
    if ROW in map(key_of, table.columns) or request.heading(ROW).role != "step":
        return table
    rows = max(map(len, table.columns.values()), default=0)
    return changed(table, columns={**table.columns, ROW: np.arange(rows, dtype=float)})


def _with_flag_as_split(table: Table) -> Table:
    """A column such as is_train, of ones and zeros or of True and False, says each row's side."""
    for name in table.columns:
        side = split_of(key_of(name)[2:]) if key_of(name).startswith("is") else None
        if side and "split" not in table.columns and not table.holds_lists(name):
            flags = [_FLAGS.get(label.lower()) for label in table.labels(name)]
            if set(flags) == {True, False}:
                other = "val" if side == "train" else "train"
                columns = {key: column for key, column in table.columns.items() if key != name}
                return changed(
                    table, columns={**columns, "split": [side if flag else other for flag in flags]}
                )
    return table


def _numbers(table: Table, name: str) -> Floats | None:
    if table.is_text(name) or table.holds_lists(name):
        return None
    try:
        return table.numbers(name)
    except Unreadable:  # reported if the column is used
        return None


def _with_spellings_joined(table: Table, request: Request) -> Table:
    """val_acc in the first rows and val_accuracy in the later ones are one column."""
    spellings = defaultdict(list)
    for name in table.columns:
        meaning = request.heading(name)
        if meaning.role == "measure" and meaning.name:
            around = key_of(name).replace(key_of(meaning.name), "", 1)
            spellings[around, meaning.rank, metric_key(meaning.name), identify(meaning.name).negated].append(
                name
            )
    columns = dict(table.columns)
    for first, *others in spellings.values():
        joined = _numbers(table, first) if others else None
        for other in others:
            values = _numbers(table, other)
            if joined is None or values is None or len(values) != len(joined):
                continue
            if (np.isnan(joined) | np.isnan(values)).all():
                columns[first] = joined = np.where(np.isnan(joined), values, joined)
                del columns[other]
    return table if len(columns) == len(table.columns) else changed(table, columns=columns)


def _with_models_stacked(table: Table, request: Request) -> Table:
    """In losses.csv, columns called AlphaNet and BetaNet are two models' losses."""
    meanings = {name: request.heading(name) for name in table.columns}
    if table.run or any(meaning.role in ("measure", "model", "metric") for meaning in meanings.values()):
        return table
    metric = metric_of_file(request)
    if not metric or len(set(map(len, table.columns.values()))) > 1:
        return table
    numbers = {
        name: table.numbers(name)
        for name, meaning in meanings.items()
        if meaning.role == "unknown" and meaning.name and not name.isdigit() and not is_hyperparameter(name)
        if not table.is_text(name) and not table.holds_lists(name)
    }
    # Whole numbers are counts.
    scores = {name: values for name, values in numbers.items() if (values[np.isfinite(values)] % 1).any()}
    if len(scores) < 2:
        return table
    columns: dict[str, Column] = {
        name: np.tile(column, len(scores)) if isinstance(column, np.ndarray) else column * len(scores)
        for name, column in table.columns.items()
        if name not in scores
    }
    columns["model"] = [name for name, values in scores.items() for _ in values]
    split = heading(PurePath(request.file_name).stem).split
    columns[f"{split} {metric}" if split else metric] = np.concatenate(list(scores.values()))
    text = (
        f"The columns {listed(map(quoted, scores))} are taken as models, and the file's name as their metric."
    )
    return changed(
        table,
        columns=columns,
        lines=table.lines and list(table.lines) * len(scores),
        notes=(*table.notes, Note("columns_as_models", text)),
    )
