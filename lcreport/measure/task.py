"""What is to be measured: an estimator, its data and a scorer, checked before anything is fitted."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base.errors import InputError, LcreportError, SettingsError, missing_extra
from lcreport.measure.routing import routed
from lcreport.measure.scorers import Scorer, scorers_of
from lcreport.measure.segments import Segments, segments_of


@dataclass(frozen=True)
class Task:
    estimator: Any
    X: Any
    y: Any
    X_val: Any  # X itself, unless a validation set was given
    y_val: Any
    groups: NDArray[np.intp] | None  # numbered from 0
    classes: NDArray[np.intp] | None  # numbered from 0; only for a classifier with one label per row
    fit_params: Mapping[str, Any]
    scorers: list[Scorer]
    segments: Segments | None
    seed: int

    @property
    def has_own_validation(self) -> bool:
        return self.X_val is not self.X


def prepare(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any,
    validation: Any,
    scoring: Any,
    segments: Any,
    params: Mapping[str, Any] | None,
    random_state: int | None,
) -> Task:
    try:
        from sklearn.base import is_classifier
        from sklearn.utils.multiclass import type_of_target
    except ImportError:
        raise LcreportError(missing_extra("Measuring a curve", "sklearn")) from None

    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "get_params")):
        raise SettingsError("estimator is not a scikit-learn estimator. Give an instance, such as Ridge().")
    X, y, groups = _indexable("X, y and groups", X, y, groups)
    X_val, y_val = X, y
    if isinstance(validation, tuple | list):
        if len(validation) != 2:
            raise SettingsError(f"validation has {len(validation)} parts. Give (X_val, y_val), or a share.")
        X_val, y_val = _indexable("X_val and y_val", *validation)
    labelled = y is not None and is_classifier(estimator) and type_of_target(y) in ("binary", "multiclass")
    scorers = scorers_of(estimator, scoring, y if labelled else None)
    fit_params, scorers = routed(estimator, scorers, params or {}, is_default_scoring=scoring is None)
    own_validation_rows = None if X_val is X else row_count(X_val)
    score_params = [value for scorer in scorers for value in scorer.params.values()]
    if own_validation_rows and any(is_per_row(value, row_count(X)) for value in score_params):
        raise SettingsError(
            "A scorer requests a value for each row, and params has none for X_val. Put the validation rows "
            "into X, and give cv=[(train_rows, validation_rows)]."
        )
    return Task(
        estimator=estimator,
        X=X,
        y=y,
        X_val=X_val,
        y_val=y_val,
        groups=None if groups is None else _numbered(groups),
        classes=_numbered(y) if labelled else None,
        fit_params=fit_params,
        scorers=scorers,
        segments=segments_of(segments, row_count(X), own_validation_rows),
        seed=_seed(random_state),
    )


def row_count(data: Any) -> int:
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def is_per_row(value: Any, rows: int) -> bool:
    is_array = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
    return is_array and row_count(value) == rows


def dates_of(data: Any) -> Any:
    """A frame's index, if that holds dates."""
    index = getattr(data, "index", None)
    return index if getattr(getattr(index, "dtype", None), "kind", "") == "M" else None


def _indexable(what: str, X: Any, *others: Any) -> list[Any]:
    from sklearn.utils import indexable

    try:
        checked: list[Any] = indexable(X, *others)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} need one entry per row. {error}") from None
    if X is None or not row_count(checked[0]):
        raise InputError(f"{what} hold no rows. Give the data to measure on.")
    return checked


def _numbered(labels: Any) -> NDArray[np.intp]:
    return np.unique(np.ravel(labels), return_inverse=True)[1]


def _seed(random_state: Any) -> int:
    if random_state is None:
        return secrets.randbelow(2**31)
    if not isinstance(random_state, int | np.integer) or not 0 <= random_state < 2**32:
        raise SettingsError("random_state is recorded with the curve. Give a whole number from 0 to 2³² − 1.")
    return int(random_state)
