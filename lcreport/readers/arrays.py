"""Curves from lists, numpy arrays and pandas objects."""

import math
from typing import Any, TypedDict, Unpack

import numpy as np

from lcreport.base import limits
from lcreport.base.errors import InputError
from lcreport.core.fold_curves import UNNAMED_PARAMETER, ParameterCurve, SizeCurve
from lcreport.core.metrics import identify
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats
from lcreport.readers.headings.meaning import Heading
from lcreport.readers.runs.cleaning import plain_run
from lcreport.readers.runs.logs import Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.scores.points import Scores, over_sizes, over_values


class Given(TypedDict, total=False):
    """What may come with scores. Means may have `train_sd`, `val_sd` and the number of `folds` behind them."""

    name: str
    metric: str
    target: float | None
    higher_is_better: bool | None
    train_sd: Any
    val_sd: Any
    folds: int | None
    fit_times: Any


def size_curve(sizes: Any, train_scores: Any, val_scores: Any, **given: Unpack[Given]) -> SizeCurve:
    """Scores against training-set size, as scikit-learn's `learning_curve` returns them.

    Scores are sizes × folds, or one per size; `train_scores` may be None.
    """
    saved = _scores(_vector(sizes, "sizes").tolist(), train_scores, val_scores, given)
    return over_sizes(saved, _folds(given.get("folds")), [], **_about(given))


def parameter_curve(
    values: Any,
    train_scores: Any,
    val_scores: Any,
    *,
    parameter: str = UNNAMED_PARAMETER,
    **given: Unpack[Given],
) -> ParameterCurve:
    """Scores against a hyperparameter's values, as scikit-learn's `validation_curve` returns them.

    Unless all values are numbers they become text, in the order given. The rest is as in `size_curve`.
    """
    saved = _scores(_items(values, "values"), train_scores, val_scores, given)
    return over_values(saved, _folds(given.get("folds")), [], parameter=str(parameter), **_about(given))


def iteration_curve(
    train: Any,
    val: Any = None,
    *,
    steps: Any = None,
    val_steps: Any = None,
    x_name: str = "epoch",
    metric: str = "loss",
) -> IterationCurve:
    """Training and validation values against `steps`, which count from 0 unless given.

    Validation on other steps needs `val_steps`. None is a value that was not logged; NaN is one that was.
    """
    training = _track(train, steps, "train", "steps")
    if val_steps is None:
        if train is not None and val is not None:
            counts = len(_vector(train, "train")), len(_vector(val, "val"))
            if counts[1] and counts[0] != counts[1]:
                raise InputError(f"train has {counts[0]} values and val has {counts[1]}. Give val_steps.")
        val_steps = steps
    validation = _track(val, val_steps, "val", "val_steps")
    if not training and not validation:
        raise InputError("train and val hold no values. Give at least one of them.")
    x_name, metric = str(x_name).lower(), str(metric)
    tags = (
        [Tag("train", Heading("measure", name=metric, split="train"), training, x_name)] if training else []
    )
    tags += (
        [Tag("val", Heading("measure", name=metric, split="val"), validation, x_name)] if validation else []
    )
    run = plain_run(tags)
    sides = {series.label: series.values for series in run.series}
    notes = (*run.notes, *(note for series in run.series for note in series.notes))
    return IterationCurve(
        metric=metric,
        x_name=x_name,
        train=sides.get("train"),
        val=sides.get("val"),
        restarts=run.restarts,
        is_loss=identify(metric).higher_is_better is False and not identify(metric).unit_scale,
        notes=tuple({note.code: note for note in notes}.values()),
    )


def _about(given: Given) -> dict[str, Any]:
    target, higher = given.get("target"), given.get("higher_is_better")
    if target is not None:
        number = _floats(target, "target")
        if number.ndim or not abs(number) < limits.MAGNITUDE:
            raise InputError(f"target is {target!r}. Give one finite number.")
        target = float(number)
    return {
        "name": str(given.get("name", "")),
        "metric": str(given.get("metric") or ""),
        "target": target,
        "higher_is_better": None if higher is None else bool(higher),
    }


def _folds(folds: Any) -> int | None:
    if folds is not None and not (isinstance(folds, int | np.integer) and folds >= 1):
        raise InputError(f"folds is {folds!r}. Give a whole number, 1 or more.")
    return None if folds is None else int(folds)


def _floats(values: Any, what: str) -> Floats:
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold numbers: {error}.") from None


def _vector(values: Any, what: str) -> Floats:
    array = _floats(values, what)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{what} has the shape {array.shape}. Give a flat list of numbers.")
    return array


def _items(values: Any, what: str) -> list[Any]:
    if hasattr(values, "__array__"):
        values = np.asarray(values).tolist()
    if isinstance(values, str | dict) or not hasattr(values, "__iter__"):
        raise InputError(f"{what} is {values!r}. Give a list or an array.")
    return [item.item() if isinstance(item, np.generic) else item for item in values]


def _rows(values: Any, count: int, what: str) -> list[list[float]]:
    if values is None:
        return [[]] * count
    rows = [_floats(row, what) for row in _items(values, what)]
    if len(rows) != count or any(row.ndim > 1 for row in rows):
        raise InputError(f"{what} has {len(rows)} rows for {count} points. Give it as points × folds.")
    return [row.reshape(-1).tolist() for row in rows]


def _scores(xs: list[Any], train: Any, val: Any, given: Given) -> list[Scores]:
    if val is None:
        raise InputError("val_scores is None. A curve needs validation scores.")
    count = len(xs)
    sds = [
        [row[0] if row else math.nan for row in _rows(None if sd is None else _vector(sd, what), count, what)]
        for sd, what in ((given.get("train_sd"), "train_sd"), (given.get("val_sd"), "val_sd"))
    ]
    trains, vals = _rows(train, count, "train_scores"), _rows(val, count, "val_scores")
    seconds = _rows(given.get("fit_times"), count, "fit_times")
    return [
        Scores(x, trains[i], vals[i], sds[0][i], sds[1][i], fit_times=seconds[i]) for i, x in enumerate(xs)
    ]


def _track(values: Any, steps: Any, what: str, steps_name: str) -> Track | None:
    if values is None or not len(y := _vector(values, what)):
        return None
    x = np.arange(len(y), dtype=float) if steps is None else _vector(steps, steps_name)
    if len(x) != len(y):
        raise InputError(f"{what} has {len(y)} values for {len(x)} steps. Give {steps_name} one per value.")
    track = Track(x, y)
    if isinstance(values, list | tuple) and np.isnan(y).any():
        return track[np.array([value is not None for value in values])]
    return track
