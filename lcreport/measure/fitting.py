"""Fit and score, in parallel through joblib."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct

from lcreport.measure.splits import Rows
from lcreport.measure.task import Task, row_count


@dataclass(frozen=True)
class Job:
    estimator: Any
    train: Rows
    val: Rows
    keep_predictions: bool = False


class Outcome(Struct, frozen=True):
    train: float = math.nan
    val: float = math.nan
    seconds: float = math.nan
    predictions: bytes | None = None  # on the validation rows, as float64
    error_type: str | None = None
    error: str = ""


def seeded(estimator: Any, seed: int, count: int) -> list[Any]:
    """One estimator for each split, with every random_state that was left unset now set."""
    from sklearn.base import clone

    unset = [
        key
        for key, value in estimator.get_params().items()
        if key.rpartition("__")[2] == "random_state" and value is None
    ]
    if not unset:
        return [estimator] * count
    # Distinct seeds, or the members of an ensemble would be copies of each other.
    seeds = np.random.default_rng(seed).integers(2**31, size=(count, len(unset))).tolist()
    return [clone(estimator).set_params(**dict(zip(unset, row, strict=True))) for row in seeds]


def as_completed(task: Task, jobs: Mapping[int, Job], n_jobs: int | None) -> Iterator[tuple[int, Outcome]]:
    from sklearn.utils.parallel import Parallel, delayed

    # The data goes as separate arguments, which lets Dask send each worker one copy.
    data = (task.X, task.y, task.X_val, task.y_val, task.fit_params, task.scorer)
    parallel = Parallel(n_jobs=n_jobs, return_as="generator_unordered")
    yield from parallel(delayed(_attempt)(key, job, *data) for key, job in jobs.items())


def rows_of(data: Any, rows: Rows) -> Any:
    # In spite of its underscore, this is in scikit-learn's API reference.
    from sklearn.utils import _safe_indexing

    return None if data is None else _safe_indexing(data, rows)


def _attempt(key: int, job: Job, *data: Any) -> tuple[int, Outcome]:
    try:
        return key, _fit_and_score(job, *data)
    except Exception as error:  # an estimator may raise anything, and the other fits still count
        return key, Outcome(error_type=type(error).__name__, error=" ".join(str(error).split()))


def _fit_and_score(
    job: Job, X: Any, y: Any, X_val: Any, y_val: Any, fit_params: Mapping[str, Any], scorer: Any
) -> Outcome:
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing, get_tags

    params = {
        name: rows_of(value, job.train) if _is_per_row(value, X) else value
        for name, value in fit_params.items()
    }
    X, y = rows_of(X, job.train), rows_of(y, job.train)
    X_val, y_val = rows_of(X_val, job.val), rows_of(y_val, job.val)
    model = clone(job.estimator)
    if get_tags(model).input_tags.pairwise:  # a precomputed kernel has a column for each training row
        X, X_val = (_safe_indexing(kernel, job.train, axis=1) for kernel in (X, X_val))
    started = time.perf_counter()
    model.fit(X, y, **params)
    seconds = time.perf_counter() - started
    predictions = np.asarray(model.predict(X_val), dtype=float).tobytes() if job.keep_predictions else None
    return Outcome(float(scorer(model, X, y)), float(scorer(model, X_val, y_val)), seconds, predictions)


def _is_per_row(value: Any, X: Any) -> bool:
    is_array = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
    return is_array and row_count(value) == row_count(X)
