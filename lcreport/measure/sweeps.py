"""Measure a size or parameter curve from an estimator."""

import dataclasses
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from msgspec.structs import replace

from lcreport.base.errors import SettingsError, did_you_mean
from lcreport.core.curves import Note
from lcreport.core.fold_curves import ParameterCurve, SizeCurve
from lcreport.measure.assembly import C, Sweep
from lcreport.measure.error_parts import has_squared_loss, independent_pairs, split_error
from lcreport.measure.fitting import Job, Outcome, seeded
from lcreport.measure.row_noise import halves_per_fit, stretches
from lcreport.measure.running import Folder, report_failures, run
from lcreport.measure.scorers import is_several, targets_of
from lcreport.measure.scoring import Halving
from lcreport.measure.splits import Plan, plan_splits
from lcreport.measure.subsets import draw_subsets
from lcreport.measure.task import Task, prepare
from lcreport.readers.arrays import parameter_curve, size_curve

Target: TypeAlias = float | Mapping[str, float] | None

USUAL_DRAWS = 10


def measure_sizes(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    train_sizes: Any = None,
    scoring: Any = None,
    segments: Any = None,
    cv: Any = None,
    validation: float | tuple[Any, Any] | None = None,
    repeats: int | None = None,
    groups: Any = None,
    ordered: bool = False,
    params: Mapping[str, Any] | None = None,
    name: str | None = None,
    target: Target = None,
    n_jobs: int | None = None,
    cache: Folder | None = None,
    random_state: int | None = 0,
) -> SizeCurve | list[SizeCurve]:
    """Fit a scikit-learn estimator on growing subsets of the rows, and score each fit.

    Rows are split first: by `cv` (5 shuffled folds), or into one `validation` set, given as a share or as
    (X_val, y_val), with `repeats` (10) draws. Subsets are nested and stratified, and keep `groups` whole.
    With `ordered`, rows are in time order: validation is later than training, and subsets are the latest
    rows. `params` go to `fit`. A `cache` folder lets an interrupted sweep resume.

    With a list or a dict as `scoring`, or a label per row as `segments`, the same fits give a list of curves:
    for each metric, the whole and then each segment. `target` is then a dict by metric.
    """
    task = prepare(
        estimator,
        X,
        y,
        groups=groups,
        validation=validation,
        scoring=scoring,
        segments=segments,
        params=params,
        random_state=random_state,
    )
    plan = plan_splits(
        task, cv=cv, validation=validation, repeats=repeats, usual_repeats=USUAL_DRAWS, ordered=ordered
    )
    targets = targets_of(target, task.scorers)
    subsets = draw_subsets(task, plan, train_sizes)
    squared = [index for index, scorer in enumerate(task.scorers) if has_squared_loss(task, plan, scorer)]
    pairs = {size: independent_pairs(draws) if squared else [] for size, draws in subsets.items()}
    models = seeded(estimator, task.seed, len(plan.splits))
    jobs = [
        [
            Job(model, rows, split.val, keep_predictions=bool(pairs[size]))
            for model, rows, split in zip(models, draws, plan.splits, strict=True)
        ]
        for size, draws in subsets.items()
    ]
    # Targets and changes are judged at the largest size that has scores, so the rows' noise is measured there.
    outcomes = run(task, [*jobs[:-1], _with_halving(task, plan, jobs[-1])], n_jobs, cache)
    for place in _largest_scored(task, outcomes) - {len(jobs) - 1}:
        outcomes[place] = run(task, [_with_halving(task, plan, jobs[place])], n_jobs, cache)[0]
    report_failures(task, outcomes)
    curves = Sweep(task, plan, list(subsets), jobs, outcomes, size_curve).curves(name, targets)
    for scorer in squared:
        parts = {
            float(size): split_error(task, plan, scorer, fits, pairs[size])
            for size, fits in zip(subsets, outcomes, strict=True)
        }
        whole = curves[scorer][0]
        points = tuple(replace(point, error_parts=parts[point.x]) for point in whole.points)
        text = "The error is split into bias and variance only up to half of the rows: larger draws overlap."
        notes = () if all(pairs.values()) else (Note("error_parts_limited", text),)
        curves[scorer][0] = replace(whole, points=points, notes=whole.notes + notes)
    return _as_asked(curves, scoring, segments)


def measure_parameter(
    estimator: Any,
    X: Any,
    y: Any,
    param_name: str,
    param_range: Iterable[Any],
    *,
    scoring: Any = None,
    segments: Any = None,
    cv: Any = None,
    validation: float | tuple[Any, Any] | None = None,
    repeats: int | None = None,
    groups: Any = None,
    ordered: bool = False,
    params: Mapping[str, Any] | None = None,
    name: str | None = None,
    target: Target = None,
    n_jobs: int | None = None,
    cache: Folder | None = None,
    random_state: int | None = 0,
) -> ParameterCurve | list[ParameterCurve]:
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
        segments=segments,
        params=params,
        random_state=random_state,
    )
    plan = plan_splits(task, cv=cv, validation=validation, repeats=repeats, usual_repeats=1, ordered=ordered)
    targets = targets_of(target, task.scorers)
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
    outcomes = run(task, [_with_halving(task, plan, row) for row in jobs], n_jobs, cache)
    report_failures(task, outcomes)
    labels = [getattr(value, "__name__", value) for value in values]
    reader = partial(parameter_curve, parameter=param_name)
    curves = Sweep(task, plan, labels, jobs, outcomes, reader, swept=param_name).curves(name, targets)
    return _as_asked(curves, scoring, segments)


def _variants(estimator: Any, parameter: str, values: list[Any]) -> list[Any]:
    from sklearn.base import clone

    if parameter not in (known := estimator.get_params()):
        # In a pipeline, the usual slip is to leave out the step's name.
        in_steps = [key for key in known if key.endswith(f"__{parameter}")]
        hint = did_you_mean(str(parameter), in_steps or known)
        raise SettingsError(f"{type(estimator).__name__} has no parameter '{parameter}'. {hint}")
    return [clone(estimator).set_params(**{parameter: clone(value, safe=False)}) for value in values]


def _with_halving(task: Task, plan: Plan, jobs: list[Job]) -> list[Job]:
    """The jobs of one point, set to measure the noise of their validation rows too."""
    halved = []
    for split, job in enumerate(jobs):
        if task.groups is not None and not task.has_own_validation:
            units = task.groups[job.val]
        else:
            units = stretches(len(job.val)) if plan.ordered else np.arange(len(job.val))
        halving = Halving(halves_per_fit(len(jobs)), (task.seed, split), units)
        halved.append(dataclasses.replace(job, halving=halving))
    return halved


def _largest_scored(task: Task, outcomes: list[list[Outcome]]) -> set[int]:
    """For each scorer, the place of the last size at which not every fit failed."""
    last = {}
    for place, fits in enumerate(outcomes):
        for scorer in range(len(task.scorers)):
            if any(np.isfinite(fit.score(scorer).val) for fit in fits):
                last[scorer] = place
    return set(last.values())


def _as_asked(curves: list[list[C]], scoring: Any, segments: Any) -> C | list[C]:
    if is_several(scoring) or segments is not None:
        return list(chain.from_iterable(curves))
    return curves[0][0]
