"""Measure a size or parameter curve from an estimator."""

import math
import os
import warnings
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from msgspec.structs import replace

from lcreport.base.errors import InputError, SettingsError, did_you_mean
from lcreport.base.progress import tracked
from lcreport.core.curves import Note, ParameterCurve, Procedure, SizeCurve
from lcreport.core.metrics import identify
from lcreport.measure.cache import Cache
from lcreport.measure.cautions import cautions
from lcreport.measure.error_parts import has_squared_loss, independent_pairs, split_error
from lcreport.measure.fitting import Job, Outcome, as_completed, seeded
from lcreport.measure.splits import Plan, plan_splits
from lcreport.measure.subsets import draw_subsets
from lcreport.measure.task import Task, prepare
from lcreport.readers import parameter_curve, size_curve

C = TypeVar("C", SizeCurve, ParameterCurve)
Folder: TypeAlias = str | os.PathLike[str]

USUAL_DRAWS = 10


def measure_sizes(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    train_sizes: Any = None,
    scoring: Any = None,
    cv: Any = None,
    validation: float | tuple[Any, Any] | None = None,
    repeats: int | None = None,
    groups: Any = None,
    ordered: bool = False,
    params: Mapping[str, Any] | None = None,
    name: str | None = None,
    target: float | None = None,
    n_jobs: int | None = None,
    cache: Folder | None = None,
    random_state: int | None = 0,
) -> SizeCurve:
    """Fit a scikit-learn estimator on growing subsets of the rows, and score each fit.

    Rows are split first: by `cv` (5 shuffled folds), or into one `validation` set, given as a share or as
    (X_val, y_val), with `repeats` (10) draws. Subsets are nested and stratified, and keep `groups` whole.
    With `ordered`, rows are in time order: validation is later than training, and subsets are the latest
    rows. `params` go to `fit`. A `cache` folder lets an interrupted sweep resume.
    """
    task = prepare(
        estimator,
        X,
        y,
        groups=groups,
        validation=validation,
        scoring=scoring,
        params=params,
        random_state=random_state,
    )
    plan = plan_splits(
        task, cv=cv, validation=validation, repeats=repeats, usual_repeats=USUAL_DRAWS, ordered=ordered
    )
    about = _about(task, name, target)
    subsets = draw_subsets(task, plan, train_sizes)
    squared = has_squared_loss(task, plan)
    pairs = {size: independent_pairs(draws) if squared else [] for size, draws in subsets.items()}
    models = seeded(estimator, task.seed, len(plan.splits))
    jobs = [
        [
            Job(model, rows, split.val, keep_predictions=bool(pairs[size]))
            for model, rows, split in zip(models, draws, plan.splits, strict=True)
        ]
        for size, draws in subsets.items()
    ]
    outcomes = _run(task, jobs, n_jobs, cache)
    curve = _finished(
        size_curve(list(subsets), **_scores(outcomes, jobs, plan), **about), task, plan, outcomes
    )
    if not squared:
        return curve

    parts = {
        float(size): split_error(task, plan, fits, pairs[size])
        for size, fits in zip(subsets, outcomes, strict=True)
    }
    points = tuple(replace(point, error_parts=parts[point.x]) for point in curve.points)
    text = "The error is split into bias and variance only up to half of the rows: larger draws overlap."
    notes = () if all(pairs.values()) else (Note("error_parts_limited", text),)
    return replace(curve, points=points, notes=curve.notes + notes)


def measure_parameter(
    estimator: Any,
    X: Any,
    y: Any,
    param_name: str,
    param_range: Iterable[Any],
    *,
    scoring: Any = None,
    cv: Any = None,
    validation: float | tuple[Any, Any] | None = None,
    repeats: int | None = None,
    groups: Any = None,
    ordered: bool = False,
    params: Mapping[str, Any] | None = None,
    name: str | None = None,
    target: float | None = None,
    n_jobs: int | None = None,
    cache: Folder | None = None,
    random_state: int | None = 0,
) -> ParameterCurve:
    """Fit a scikit-learn estimator at each value of one hyperparameter, on the same splits.

    The keywords are those of `measure_sizes`. Each fit takes all training rows of its split, so `repeats`
    is 1 unless given, and changes only the estimator's seed.
    """
    task = prepare(
        estimator,
        X,
        y,
        groups=groups,
        validation=validation,
        scoring=scoring,
        params=params,
        random_state=random_state,
    )
    plan = plan_splits(task, cv=cv, validation=validation, repeats=repeats, usual_repeats=1, ordered=ordered)
    about = _about(task, name, target)
    is_list = isinstance(param_range, Iterable) and not isinstance(param_range, str)
    if not (values := list(param_range) if is_list else []):
        raise SettingsError(f"param_range is {param_range!r}. Give a list of the values to try.")
    jobs = [
        [
            Job(model, split.train, split.val)
            for model, split in zip(seeded(variant, task.seed, len(plan.splits)), plan.splits, strict=True)
        ]
        for variant in _variants(estimator, param_name, values)
    ]
    outcomes = _run(task, jobs, n_jobs, cache)
    labels = [getattr(value, "__name__", value) for value in values]
    curve = parameter_curve(labels, parameter=param_name, **_scores(outcomes, jobs, plan), **about)
    return _finished(curve, task, plan, outcomes)


def _variants(estimator: Any, parameter: str, values: list[Any]) -> list[Any]:
    from sklearn.base import clone

    if parameter not in (known := estimator.get_params()):
        # In a pipeline, the usual slip is to leave out the step's name.
        in_steps = [key for key in known if key.endswith(f"__{parameter}")]
        hint = did_you_mean(str(parameter), in_steps or known)
        raise SettingsError(f"{type(estimator).__name__} has no parameter '{parameter}'. {hint}")
    return [clone(estimator).set_params(**{parameter: clone(value, safe=False)}) for value in values]


def _about(task: Task, name: str | None, target: float | None) -> dict[str, Any]:
    final = task.estimator.steps[-1][1] if hasattr(task.estimator, "steps") else task.estimator
    about: dict[str, Any] = {"name": name or type(final).__name__, "metric": task.metric, "target": target}
    size_curve([], None, [], **about)  # a bad target should fail now, not after the sweep
    return about


def _run(
    task: Task, table: list[list[Job]], n_jobs: int | None, folder: Folder | None
) -> list[list[Outcome]]:
    """Outcomes in the layout of the jobs: points × splits."""
    jobs = list(chain.from_iterable(table))
    cache = None if folder is None else Cache(folder, task, jobs)
    done = {index: outcome for index in range(len(jobs)) if cache and (outcome := cache.load(index))}
    # The largest fits go first, so that no worker is left with one at the end.
    waiting = {index: jobs[index] for index in reversed(range(len(jobs))) if index not in done}
    for index, outcome in tracked(as_completed(task, waiting, n_jobs), len(waiting), "Fitting"):
        done[index] = outcome
        if cache:
            cache.store(index, outcome)
    outcomes = [done[index] for index in range(len(jobs))]
    _report_failures(outcomes)
    width = len(table[0])
    return [outcomes[start : start + width] for start in range(0, len(jobs), width)]


def _report_failures(outcomes: list[Outcome]) -> None:
    from sklearn.exceptions import FitFailedWarning

    if not (failed := [outcome for outcome in outcomes if outcome.error_type]):
        return
    cause = f"{failed[-1].error_type}: {failed[-1].error}"
    if len(failed) == len(outcomes):
        raise InputError(f"All {len(outcomes)} fits failed. The last raised {cause}")
    message = f"{len(failed)} of {len(outcomes)} fits failed. The last raised {cause}"
    warnings.warn(message, FitFailedWarning, stacklevel=4)


def _are_one_run(fits: list[Outcome], jobs: list[Job], plan: Plan) -> bool:
    """Draws of all the rows, by a model without chance in it, agree exactly. That is no lack of noise."""
    takes_all_rows = plan.is_fixed and len(jobs[0].train) == len(plan.splits[0].train)
    return takes_all_rows and all(math.isclose(fit.val, fits[0].val) for fit in fits)


def _scores(outcomes: list[list[Outcome]], jobs: list[list[Job]], plan: Plan) -> dict[str, Any]:
    outcomes = [
        fits[:1] if _are_one_run(fits, row, plan) else fits for fits, row in zip(outcomes, jobs, strict=True)
    ]
    return {
        "train_scores": [[fit.train for fit in fits] for fits in outcomes],
        "val_scores": [[fit.val for fit in fits] for fits in outcomes],
        "fit_times": [[fit.seconds for fit in fits] for fits in outcomes],
    }


def _finished(curve: C, task: Task, plan: Plan, outcomes: list[list[Outcome]]) -> C:
    # Scorers rise as models get better. The exception is someone's own function that returns a plain loss.
    is_plain_loss = (
        hasattr(task.scorer, "__name__")
        and identify(task.metric).higher_is_better is False
        and all(point.val.mean >= 0 for point in curve.points)
    )
    return replace(
        curve,
        higher_is_better=not is_plain_loss,
        procedure=Procedure(plan.description, task.seed),
        notes=cautions(task, plan, list(chain.from_iterable(outcomes))) + curve.notes,
    )
