"""A fitted GridSearchCV, RandomizedSearchCV or halving search of scikit-learn, as the table of its results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.readers.tables.table import Column, StatedFacts, Table


def table_of_search(search: Any) -> Table:
    # Every scorer of scikit-learn is one to maximise, whatever it is called.
    facts = StatedFacts(
        name=type(_final(search.estimator)).__name__, metric=_metric(search), higher_is_better=True
    )
    chosen_by = search.refit if isinstance(search.refit, str) else ""
    return Table(table_of_results(search.cv_results_).columns, replace(facts, checkpoint_metric=chosen_by))


def table_of_results(results: Mapping[str, Any]) -> Table:
    columns: dict[str, Column] = {}
    for name in dict.fromkeys(name for params in results["params"] for name in params):
        columns[f"param_{name}"] = [
            _cell(params[name]) if name in params else None for params in results["params"]
        ]
    scores = [name for name in results if not name.startswith("param")]
    columns |= {name: np.asarray(results[name], dtype=float) for name in scores}
    return Table(columns)


def _cell(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return getattr(value, "__name__", None) or " ".join(str(value).split())


def _final(estimator: Any) -> Any:
    return _final(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def _metric(search: Any) -> str:
    if search.scoring is not None:
        return search.scoring if isinstance(search.scoring, str) else ""
    from sklearn.base import is_classifier, is_regressor

    return "accuracy" if is_classifier(search.estimator) else "r2" if is_regressor(search.estimator) else ""
