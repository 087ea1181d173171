"""Fit and score, in parallel through joblib."""

import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct

from lcreport.measure.scorers import Scorer
from lcreport.measure.scoring import Halving, Score, Side, params_for, rows_of, scores_in
from lcreport.measure.segments import Segments
from lcreport.measure.splits import Rows
from lcreport.measure.task import Task, row_count


@dataclass(frozen=True)
class Job:
    estimator: Any
    train: Rows
    val: Rows
    keep_predictions: bool = False
    halving: Halving | None = None


class Failure(Struct, frozen=True):
    kind: str
    message: str

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        return cls(type(error).__name__, " ".join(str(error).split()))


class Outcome(Struct, frozen=True):
    """One fit. Each scorer, by its place in the task, has either scores or a failure."""

    scores: dict[int, list[Score]]  # the whole first, then each segment
    failures: dict[int, Failure]
    seconds: float = math.nan
    predictions: bytes | None = None  # on the validation rows, as float64

    def score(self, scorer: int, part: int = 0) -> Score:
        return self.scores[scorer][part] if scorer in self.scores else Score()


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
    data = (task.X, task.y, task.X_val, task.y_val, task.fit_params, task.segments)
    parallel = Parallel(n_jobs=n_jobs, return_as="generator_unordered")
    yield from parallel(delayed(_attempt)(key, job, task.scorers, *data) for key, job in jobs.items())


def _attempt(key: int, job: Job, scorers: list[Scorer], *data: Any) -> tuple[int, Outcome]:
    try:
        return key, _fit_and_score(job, scorers, *data)
    except Exception as error:  # an estimator may raise anything, and the other fits still count
        return key, Outcome({}, dict.fromkeys(range(len(scorers)), Failure.of(error)))


def _fit_and_score(
    job: Job,
    scorers: list[Scorer],
    X: Any,
    y: Any,
    X_val: Any,
    y_val: Any,
    fit_params: Mapping[str, Any],
    segments: Segments | None,
) -> Outcome:
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing, get_tags

    all_rows, all_val_rows = row_count(X), row_count(X_val)
    X, y = rows_of(X, job.train), rows_of(y, job.train)
    X_val, y_val = rows_of(X_val, job.val), rows_of(y_val, job.val)
    model = clone(job.estimator)
    if get_tags(model).input_tags.pairwise:  # a precomputed kernel has a column for each training row
        X, X_val = (_safe_indexing(kernel, job.train, axis=1) for kernel in (X, X_val))
    params = params_for(fit_params, job.train, all_rows)
    started = time.perf_counter()
    model.fit(X, y, **params)
    seconds = time.perf_counter() - started

    train = Side(model, X, y, job.train, all_rows, segments.of_train[job.train] if segments else None)
    val = Side(model, X_val, y_val, job.val, all_val_rows, segments.of_val[job.val] if segments else None)
    scores, failures = {}, {}
    for index, scorer in enumerate(scorers):
        try:
            scores[index] = scores_in(scorer, train, val, len(segments.names) if segments else 0, job.halving)
        except Exception as error:  # the other metrics still count
            failures[index] = Failure.of(error)
    if not job.keep_predictions:
        return Outcome(scores, failures, seconds)
    predictions = np.asarray(val.replay.predict(val.everything), dtype=float)
    return Outcome(scores, failures, seconds, predictions.tobytes())
