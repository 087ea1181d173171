"""Notes on what would mislead the reader of a measured curve."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base.english import counted
from lcreport.core.curves import Note
from lcreport.core.metrics import identify
from lcreport.measure.fitting import Outcome
from lcreport.measure.scorers import Direction, Scorer
from lcreport.measure.scoring import FEWEST_SEGMENT_ROWS, Obstacle
from lcreport.measure.splits import Plan
from lcreport.measure.task import Task, dates_of

FEW_ROWS_PER_SCORE = 50
FEW_ROWS_IN_ALL = 100

_OBSTACLES: dict[Obstacle, str] = {
    "few_rows": f"fewer than {FEWEST_SEGMENT_ROWS} validation rows",
    "one_class": "only one class or value to predict",
    "undefined": "rows on which the metric has no value",
}


def on_splits(task: Task, plan: Plan) -> tuple[Note, ...]:
    notes = (
        _shared_rows(task, plan),
        _shared_groups(task, plan),
        _shuffled_time(task, plan),
        _small_validation(plan),
        _fixed_validation(plan),
    )
    return tuple(filter(None, notes))


def on_metric(task: Task, scorer: int, direction: Direction, outcomes: Sequence[Outcome]) -> tuple[Note, ...]:
    asked = task.scorers[scorer]
    notes = (_failed_fits(scorer, outcomes), _plain_loss(asked, direction), _imbalance(task, asked))
    return tuple(filter(None, notes))


def on_segment(
    name: str, metric: str, scored: int, splits: int, obstacles: Collection[Obstacle]
) -> list[Note]:
    if not obstacles:
        return []
    cause = " or ".join(text for obstacle, text in _OBSTACLES.items() if obstacle in obstacles)
    subject = f"The segment '{name}' has no {identify(metric).name}"
    if not scored:
        return [Note("segment_unscored", f"{subject}: each split has {cause}.")]
    return [
        Note(
            "segment_folds_dropped", f"{subject} in {splits - scored} of {splits} splits, which have {cause}."
        )
    ]


def for_segment(note: Note) -> Note:
    """A reader's note, with the cause that only a sweep knows."""
    if note.code != "training_missing":
        return note
    return Note(note.code, "A segment has no training score at sizes whose subsets hold too little of it.")


def _plain_loss(scorer: Scorer, direction: Direction) -> Note | None:
    if not scorer.is_made or direction.higher_is_better or direction.factor < 0:
        return None
    return Note(
        "loss_not_negated",
        f"The scorer of {identify(direction.metric).name} was made without greater_is_better=False. "
        "Its name is that of a loss, so lower is taken as better.",
    )


def _failed_fits(scorer: int, outcomes: Sequence[Outcome]) -> Note | None:
    failures = [outcome.failures[scorer].kind for outcome in outcomes if scorer in outcome.failures]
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
    if plan.ordered or task.has_own_validation or dates_of(task.X) is None:
        return None
    text = "The rows have dates, but training includes rows later than validation; ordered=True avoids that."
    is_mixed = any(
        task.X.index[split.train].max() > task.X.index[split.val].min() for split in plan.distinct_splits
    )
    return Note("time_order_ignored", text) if is_mixed else None


def _imbalance(task: Task, scorer: Scorer) -> Note | None:
    if task.classes is None or scorer.known_as != "Accuracy":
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
        "rows. The band shows only how the draws differ; the noise of the score also counts those rows.",
    )
