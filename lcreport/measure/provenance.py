"""What a measured curve records of its estimator, its data and its folds."""

import hashlib
import math
import platform
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from lcreport.core.curves import Procedure, Setting
from lcreport.core.privacy import looks_private, public_settings
from lcreport.measure.splits import Plan, Rows
from lcreport.measure.task import Task, row_count

MOST_CLASSES = 50  # the commonest are recorded
LONGEST_LIST = 12  # of a setting; a longer one is data, such as a vocabulary
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def final_step(estimator: Any) -> Any:
    return final_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def procedure_of(task: Task, plan: Plan) -> Procedure:
    data = (task.X, task.y, task.X_val, task.y_val) if task.has_own_validation else (task.X, task.y)
    return Procedure(
        plan.description,
        task.seed,
        estimator=_class_of(task.estimator),
        data_shape=tuple(int(length) for length in getattr(task.X, "shape", (row_count(task.X),))),
        data_sha256=_sha256(*data),
        class_balance=_class_balance(task),
        libraries=_libraries(task),
    )


def settings_of(estimator: Any, swept: str | None = None) -> dict[str, Setting]:
    """The estimator's parameters, but for the one that a sweep varies."""
    flat: dict[str, Setting] = {}
    for name, value in estimator.get_params().items():
        if swept is None or not f"{name}__".startswith(f"{swept}__"):
            flat.update(_flattened(name, value))
    return public_settings(flat)


def folds_id(task: Task, folds: Sequence[Rows]) -> str:
    """A row is known by its position and its label, which stay when features are added or changed."""
    digest = hashlib.sha256()
    known_by = _comparable(task.y_val) if task.y_val is not None else None
    if known_by is None:  # without labels, only the features can tell one data set from another
        digest.update(_sha256(task.X_val).encode())
    for rows in map(np.sort, folds):
        digest.update(_sha256(rows.astype("<i8"), None if known_by is None else known_by[rows]).encode())
    return digest.hexdigest()[:32]


def _comparable(labels: Any) -> Any:
    """The same labels give the same array, whether they came as a list, a column, integers or floats."""
    array = np.asarray(labels.toarray() if hasattr(labels, "toarray") else labels, order="C")
    array = array.reshape(len(array), -1)
    if array.dtype.kind == "O":
        array = np.array(array.tolist())
    return array.astype("<f8") if array.dtype.kind in "biuf" else array


def _sha256(*parts: Any) -> str:
    digest = hashlib.sha256()
    for part in parts:
        for chunk in _chunks(part):
            digest.update(chunk)
    return digest.hexdigest()


def _chunks(data: Any) -> Iterator[Any]:
    if hasattr(data, "tocsr"):
        table = data.tocsr().sorted_indices()
        for part in (table.shape, table.indptr, table.indices, table.data):
            yield from _chunks(part)
    elif hasattr(data, "columns") and hasattr(data, "items"):  # each column of a frame keeps its own type
        for name, column in data.items():
            yield repr(name).encode()
            yield from _chunks(column)
    elif hasattr(data, "__array__"):
        array = np.asarray(data)
        if array.dtype.kind in "biuf":
            yield f"{array.dtype.str}{array.shape}".encode()
            yield np.ascontiguousarray(array)
        else:
            yield from _chunks(array.tolist())
    elif isinstance(data, list) and data and hasattr(data[0], "shape"):  # their repr would be cut short
        for row in data:
            yield from _chunks(row)
    else:
        yield repr(data).encode()


def _class_of(estimator: Any) -> str:
    own, final = type(estimator).__name__, final_step(estimator)
    return own if final is estimator else f"{own} ending in {type(final).__name__}"


def _class_balance(task: Task) -> dict[str, float]:
    if task.classes is None:
        return {}
    labels, counts = np.unique(np.ravel(task.y)).tolist(), np.bincount(task.classes)
    commonest = sorted(np.argsort(-counts, kind="stable")[:MOST_CLASSES].tolist())
    shares = {str(labels[place]): float(counts[place] / counts.sum()) for place in commonest}
    return {label: share for label, share in shares.items() if not looks_private(label)}


def _libraries(task: Task) -> dict[str, str]:
    parts = (task.estimator, *task.estimator.get_params().values(), task.X)
    packages = {"sklearn", "numpy", "scipy"} | {type(part).__module__.partition(".")[0] for part in parts}
    versions = {"python": platform.python_version()}
    for package in sorted(packages - sys.stdlib_module_names):
        if isinstance(version := getattr(sys.modules.get(package), "__version__", None), str):
            versions[_DISTRIBUTIONS.get(package, package)] = version
    return versions


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Setting]]:
    """Plain values as they are, and objects by their name. Arrays and long lists are left out."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        yield name, str(value)
    elif value is None or isinstance(value, bool | int | float | str):
        yield name, value
    elif isinstance(value, Mapping):
        for key, item in value.items() if len(value) <= LONGEST_LIST else ():
            yield from _flattened(f"{name}.{key}", item)
    elif isinstance(value, list | tuple):
        is_plain = all(isinstance(item, int | float | str | np.number) for item in value)
        for place, item in enumerate(value if is_plain and len(value) <= LONGEST_LIST else ()):
            yield from _flattened(f"{name}.{place}", item)
    elif not hasattr(value, "shape"):
        yield name, str(getattr(value, "__name__", type(value).__name__))
