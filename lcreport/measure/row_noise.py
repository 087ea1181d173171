"""The noise that the validation rows themselves bring, which no repeat on the same rows can shrink.

A fit's predictions are scored again on random halves of its validation rows. The score of a half differs
from the score of all n rows with the variance σ²(2/n − 1/n) = σ²/n, which is that of the full score itself.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

HALVES_PER_POINT = 24  # so that the error is itself known to about 15%
RULE_OF_THREE = 1.5  # no mistake in n rows leaves room for 3/n, which is two errors of 1.5/n


def halves_per_fit(fits: int) -> int:
    return math.ceil(HALVES_PER_POINT / fits)


def stretches(rows: int) -> NDArray[np.intp]:
    """Neighbours in time err together, so they are drawn together: √n stretches of √n rows."""
    return np.arange(rows) // math.isqrt(rows)


def halves(
    units: NDArray[np.intp], classes: NDArray[Any] | None, count: int, rng: np.random.Generator
) -> Iterator[tuple[NDArray[np.bool_], float]]:
    """Which rows each half keeps, and the factor that turns its squared deviation into the variance.

    Rows of one unit stay together. Halves are not stratified: the class balance is part of a sample's luck.
    """
    unit_of = np.unique(units, return_inverse=True)[1]
    if not unit_of.any():
        unit_of = np.arange(len(units))
    total = int(unit_of.max()) + 1
    if total < 2:
        return
    taken = total // 2
    class_of = None if classes is None else np.unique(classes, return_inverse=True)[1]
    for _ in range(count):
        kept = (rng.permutation(total) < taken)[unit_of]
        if class_of is not None:  # many metrics have no value without a row of each class
            for missing in np.flatnonzero(np.bincount(class_of, weights=kept) == 0):
                kept[rng.choice(np.flatnonzero(class_of == missing))] = True
        yield kept, taken / (total - taken)


def effective_rows(folds: Sequence[NDArray[np.intp]]) -> float:
    """The number of equally weighted rows that would give as steady a mean as these folds do (Kish)."""
    shares = np.concatenate([np.full(len(rows), 1 / (len(rows) * len(folds))) for rows in folds])
    return float(1 / np.sum(np.bincount(np.concatenate(folds), weights=shares) ** 2))


def row_error(variances: Sequence[float], folds: Sequence[NDArray[np.intp]], is_share: bool) -> float | None:
    """The standard error of the mean over folds, from the variance of each fold's own score."""
    per_row = [v * len(rows) for v, rows in zip(variances, folds, strict=True) if math.isfinite(v)]
    if not per_row:
        return None
    rows = effective_rows(folds)
    error = math.sqrt(math.fsum(per_row) / len(per_row) / rows)
    return max(error, RULE_OF_THREE / rows) if is_share else error


def repeats_among(folds: Sequence[NDArray[np.intp]]) -> int:
    """How often the folds go over the same rows."""
    visits = np.bincount(np.concatenate(folds))
    return min(len(folds), round(int(visits.sum()) / int(np.count_nonzero(visits))))
