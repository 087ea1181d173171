"""Set validation rows apart, before any training subset is drawn."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lcreport.base.errors import InputError, SettingsError
from lcreport.measure.task import Task, dates_of, row_count

Rows: TypeAlias = NDArray[np.intp]

USUAL_FOLDS = 5


@dataclass(frozen=True)
class Split:
    train: Rows
    val: Rows  # of the task's X_val


@dataclass(frozen=True)
class Plan:
    splits: list[Split]  # with a fixed validation set, the same split once for each repeat
    description: str
    is_fixed: bool
    ordered: bool  # the rows are in time order

    @cached_property
    def shares_rows(self) -> bool:
        """Every split validates on the same rows."""
        first = np.sort(self.splits[0].val)
        return all(np.array_equal(first, np.sort(split.val)) for split in self.distinct_splits[1:])

    @property
    def distinct_splits(self) -> list[Split]:
        return self.splits[:1] if self.is_fixed else self.splits


def plan_splits(
    task: Task, *, cv: Any, validation: Any, repeats: int | None, usual_repeats: int, ordered: bool
) -> Plan:
    if ordered:
        _check_dates(task)
    if validation is None:
        if repeats is not None:
            raise SettingsError("repeats goes with validation=. Give that too, or leave repeats out.")
        return _cross_validation(task, USUAL_FOLDS if cv is None else cv, ordered)
    if cv is not None:
        raise SettingsError("cv and validation are two ways to split. Give one of them.")
    if repeats is None:
        repeats = 1 if ordered else usual_repeats  # the latest rows can be drawn in one way only
    if not isinstance(repeats, int | np.integer) or repeats < 1:
        raise SettingsError(f"repeats is {repeats!r}. Give a whole number, 1 or more.")
    if isinstance(validation, tuple | list):
        split = Split(np.arange(row_count(task.X)), np.arange(row_count(task.X_val)))
    else:
        split = _hold_out(task, validation, ordered)
    draws = f", {repeats} draws" if repeats > 1 else ""
    return Plan([split] * repeats, f"fixed validation set of {len(split.val):,} rows{draws}", True, ordered)


def _cross_validation(task: Task, cv: Any, ordered: bool) -> Plan:
    if isinstance(cv, int | np.integer):
        if cv < 2:
            raise SettingsError(f"cv is {cv}. Give 2 folds or more, or validation=0.2 for one split.")
        cv = _folds(task, int(cv), ordered)
    elif isinstance(cv, str) or not (hasattr(cv, "split") or hasattr(cv, "__iter__")):
        raise SettingsError(
            f"cv is {cv!r}. Give a number of folds, a splitter, or (train, validation) pairs."
        )
    elif getattr(cv, "random_state", 0) is None:
        cv = copy.copy(cv)
        cv.random_state = task.seed
    splits = _split(task, cv)
    name = type(cv).__name__ if hasattr(cv, "split") else "given rows"
    shuffled = "shuffled " if getattr(cv, "shuffle", False) else ""
    looks_ahead = any(split.train.max() >= split.val.min() for split in splits)
    if ordered and looks_ahead:
        raise SettingsError(
            f"ordered=True, but cv ({name}) trains on rows that are not earlier than its validation rows. "
            "Give cv as a number of folds, or TimeSeriesSplit()."
        )
    # Any splitter that always validates on later rows is one for time series.
    ordered = ordered or (len(splits) > 1 and not looks_ahead)
    return Plan(splits, f"{name}, {len(splits)} {shuffled}split{'s' * (len(splits) > 1)}", False, ordered)


def _check_dates(task: Task) -> None:
    dates, val_dates = dates_of(task.X), dates_of(task.X_val)
    if dates is None:
        return
    if not dates.is_monotonic_increasing:
        raise InputError(
            "ordered=True, but the dates of X do not rise. Sort the rows by date, earliest first."
        )
    if task.has_own_validation and val_dates is not None and val_dates.min() < dates.max():
        raise InputError(
            "ordered=True, but X has dates later than the first of X_val. Validate on later rows."
        )


def _folds(task: Task, count: int, ordered: bool) -> Any:
    from sklearn import model_selection

    if ordered:  # validate on the later half, so that every split has half of the rows to train on
        return model_selection.TimeSeriesSplit(count, test_size=max(1, row_count(task.X) // (2 * count)))
    if task.groups is None:
        kind = model_selection.KFold if task.classes is None else model_selection.StratifiedKFold
    else:
        kind = model_selection.GroupKFold if task.classes is None else model_selection.StratifiedGroupKFold
    return kind(count, shuffle=True, random_state=task.seed)


def _hold_out(task: Task, share: Any, ordered: bool) -> Split:
    from sklearn import model_selection

    if not isinstance(share, float | np.floating) or not 0 < share < 1:
        raise SettingsError("validation must be a share between 0 and 1, such as 0.2, or (X_val, y_val).")
    if ordered:
        rows = np.arange(row_count(task.X))
        cut = int(len(rows) * (1 - share))
        return _split(task, [(rows[:cut], rows[cut:])])[0]
    if task.groups is not None:
        kind = model_selection.GroupShuffleSplit
    else:
        kind = (
            model_selection.ShuffleSplit if task.classes is None else model_selection.StratifiedShuffleSplit
        )
    return _split(task, kind(1, test_size=share, random_state=task.seed))[0]


def _split(task: Task, cv: Any) -> list[Split]:
    rows = np.arange(row_count(task.X))
    try:
        pairs = cv.split(task.X, task.y, task.groups) if hasattr(cv, "split") else cv
        splits = [Split(rows[np.asarray(train)], rows[np.asarray(val)]) for train, val in pairs]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"The rows cannot be split that way: {error}") from None
    if not splits or not all(len(split.train) and len(split.val) for split in splits):
        raise InputError("A split leaves no rows to train or to validate on. Give more rows or fewer splits.")
    return splits
