"""What is to be measured: an estimator, its data and a scorer, checked before anything is fitted."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base.errors import InputError, LcreportError, SettingsError, did_you_mean, missing_extra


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
    scorer: Any
    metric: str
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
    scorer, metric = _scorer(estimator, scoring)
    return Task(
        estimator=estimator,
        X=X,
        y=y,
        X_val=X_val,
        y_val=y_val,
        groups=None if groups is None else _numbered(groups),
        classes=_numbered(y) if labelled else None,
        fit_params=params or {},
        scorer=scorer,
        metric=metric,
        seed=_seed(random_state),
    )


def row_count(data: Any) -> int:
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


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


def _scorer(estimator: Any, scoring: Any) -> tuple[Any, str]:
    from sklearn.base import is_classifier, is_regressor
    from sklearn.metrics import check_scoring, get_scorer_names

    if scoring is None:
        scoring = "accuracy" if is_classifier(estimator) else "r2" if is_regressor(estimator) else None
    if isinstance(scoring, str) and scoring not in get_scorer_names():
        raise SettingsError(f"scoring '{scoring}' is not known. {did_you_mean(scoring, get_scorer_names())}")
    if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
        raise SettingsError("A curve has one metric. Give scoring as one name or one scorer.")
    try:
        scorer = check_scoring(estimator, scoring)
    except (TypeError, ValueError) as error:
        raise SettingsError(str(error)) from None
    return scorer, scoring if isinstance(scoring, str) else _name_of(scoring)


def _name_of(scorer: Any) -> str:
    # Only its repr tells, in public, what make_scorer wrapped.
    if made := re.match(r"make_scorer\((\w+)[,)]", repr(scorer)):
        return ("neg_" if "greater_is_better=False" in repr(scorer) else "") + made[1]
    name = getattr(scorer, "__name__", "")
    return name if name.isidentifier() else "score"
