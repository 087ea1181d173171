"""Notes on what would mislead the reader of a measured curve."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base.english import counted
from lcreport.core.curves import Note
from lcreport.core.metrics import identify
from lcreport.measure.fitting import Outcome
from lcreport.measure.splits import Plan
from lcreport.measure.task import Task

FEW_ROWS_PER_SCORE = 50
FEW_ROWS_IN_ALL = 100


def cautions(task: Task, plan: Plan, outcomes: Sequence[Outcome]) -> tuple[Note, ...]:
    notes = (
        _failed_fits(outcomes),
        _shared_rows(task, plan),
        _shared_groups(task, plan),
        _shuffled_time(task, plan),
        _imbalance(task),
        _small_validation(plan),
        _fixed_validation(plan),
    )
    return tuple(filter(None, notes))


def _failed_fits(outcomes: Sequence[Outcome]) -> Note | None:
    failures = [outcome.error_type for outcome in outcomes if outcome.error_type]
    if not failures:
        return None
    # The messages stay out of the report: they can hold paths, or values from the data.
    kinds = ", ".join(sorted(set(failures)))
    return Note("fits_failed", f"{len(failures)} of {len(outcomes)} fits failed ({kinds}).")


def _shared_rows(task: Task, plan: Plan) -> Note | None:
    keys = [_row_keys(task.X, task.y)]
    if task.has_own_validation:
        keys.append(_row_keys(task.X_val, task.y_val))
    contents = np.unique(np.concatenate(keys), return_inverse=True)[1]
    train, val = contents[: len(keys[0])], contents[-len(keys[-1]) :]
    shared = np.concatenate([np.isin(val[split.val], train[split.train]) for split in plan.distinct_splits])
    if not shared.any():
        return None
    return Note(
        "rows_in_both",
        f"Training holds an exact copy of {shared.sum():,} of the {len(shared):,} validation rows. "
        "Unless such rows recur in real use, validation looks better than it is.",
    )


def _row_keys(X: Any, y: Any) -> NDArray[np.int64]:
    """A hash of each row's features and label."""
    return _hashes(X) if y is None else 3 * _hashes(X) + _hashes(y)


def _hashes(data: Any) -> NDArray[np.int64]:
    contents: Iterable[Hashable]
    if hasattr(data, "tocsr"):
        table = data.tocsr().sorted_indices().astype(float)
        spans = pairwise(table.indptr)
        contents = ((table.indices[a:b].tobytes(), table.data[a:b].tobytes()) for a, b in spans)
    elif not hasattr(data, "__array__") and not _is_numeric(data):
        contents = (repr(row.tolist() if isinstance(row, np.ndarray) else row) for row in data)
    elif (rows := np.asarray(data)).dtype.kind not in "biuf":
        contents = map(repr, rows.tolist())
    else:
        contents = _row_bytes(rows.reshape(len(rows), -1))
    return np.fromiter(map(hash, contents), dtype=np.int64)


def _is_numeric(rows: Sequence[Any]) -> bool:
    try:
        return not isinstance(rows[0], str) and np.asarray(rows).dtype.kind in "biuf"
    except ValueError:  # rows of uneven length
        return False


def _row_bytes(rows: NDArray[Any]) -> Iterator[bytes]:
    """As floats, so that equal numbers match whatever their type; in blocks, to spare memory."""
    for block in np.array_split(rows, min(len(rows), 1 + rows.size // 2**18)):
        yield from np.ascontiguousarray(block, dtype=float).view(f"V{8 * rows.shape[1]}").ravel().tolist()


def _shared_groups(task: Task, plan: Plan) -> Note | None:
    groups = task.groups
    if groups is None or task.has_own_validation:
        return None
    if not any(np.isin(groups[split.val], groups[split.train]).any() for split in plan.distinct_splits):
        return None
    text = "Some groups have rows in both training and validation, so validation may overrate new groups."
    return Note("groups_in_both", text)


def _shuffled_time(task: Task, plan: Plan) -> Note | None:
    index_type = getattr(getattr(task.X, "index", None), "dtype", None)
    if plan.ordered or task.has_own_validation or getattr(index_type, "kind", "") != "M":
        return None
    text = "The rows have dates, but training includes rows later than validation; ordered=True avoids that."
    is_mixed = any(
        task.X.index[split.train].max() > task.X.index[split.val].min() for split in plan.distinct_splits
    )
    return Note("time_order_ignored", text) if is_mixed else None


def _imbalance(task: Task) -> Note | None:
    if task.classes is None or identify(task.metric).name != "Accuracy":
        return None
    shares = np.bincount(task.classes) / len(task.classes)
    if shares.max() < max(0.5, 1.5 / len(shares)):
        return None
    return Note(
        "imbalanced_accuracy",
        f"The classes are imbalanced: always guessing the commonest is {shares.max():.1%} accurate. "
        "Balanced accuracy or ROC AUC would say more.",
    )


def _small_validation(plan: Plan) -> Note | None:
    counts = [len(split.val) for split in plan.distinct_splits]
    if min(counts) >= FEW_ROWS_PER_SCORE and sum(counts) >= FEW_ROWS_IN_ALL:
        return None
    rows = counted(min(counts), "row")
    return Note(
        "small_validation", f"Validation scores rest on as few as {rows}, so small changes are noise."
    )


def _fixed_validation(plan: Plan) -> Note | None:
    if not plan.is_fixed or len(plan.splits) < 2:
        return None
    return Note(
        "fixed_validation",
        "All draws are scored on the same validation rows, and large draws share most of their training "
        "rows. The band understates the noise of a fresh sample.",
    )
