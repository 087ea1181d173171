"""Curves from arrays, objects and files."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from msgspec.structs import replace

from lcreport import pipeline
from lcreport.analysis.forecast import estimate
from lcreport.analysis.kinds import read_curves
from lcreport.analysis.training.outlook import estimate_run
from lcreport.api.keywords import About, AboutFolds, curves_of_one_model, described, spread
from lcreport.api.notebook import framed
from lcreport.arrange.inputs import InputContents
from lcreport.arrange.orient import orient
from lcreport.arrange.seeds import mean_curve
from lcreport.base.errors import InputError, SettingsError
from lcreport.core import codec, fold_curves
from lcreport.core.fold_curves import UNNAMED_PARAMETER
from lcreport.core.kinds import MeasuredCurve, Reading
from lcreport.core.metrics import metric_key
from lcreport.core.names import plain_name
from lcreport.core.results import Estimate
from lcreport.core.settings import ModelSettings, Rules, Settings, parse_settings
from lcreport.core.training import IterationCurve, IterationReading
from lcreport.core.values import Series
from lcreport.outputs.files import write_all
from lcreport.readers import arrays

StrPath = str | os.PathLike[str]


class Curve:
    """A measured curve. The fields of its `reading`, such as `verdict` and `points`, are its attributes too."""

    def __init__(
        self, measured: MeasuredCurve, others: Sequence[MeasuredCurve] = (), seed: str | None = None
    ) -> None:
        self.measured = measured
        self.every_metric = (measured, *others)  # with the other metrics and segments of its data
        self.seed = seed

    @cached_property
    def oriented(self) -> MeasuredCurve:
        return orient(self.measured, ModelSettings())

    @cached_property
    def reading(self) -> Reading:
        """What the curve shows under the default settings."""
        others = [replace(orient(other, ModelSettings()), leads=False) for other in self.every_metric[1:]]
        return read_curves([replace(self.oriented, leads=True), *others], Rules())[0]

    def save(self, path: StrPath) -> None:
        """Write the curve as a .json file that `build` and `read` take."""
        save_curves(self.every_metric, path)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("measured", "every_metric", "seed", "oriented", "reading"):
            raise AttributeError(name)
        return getattr(self.reading, name)

    def __repr__(self) -> str:
        segment = f" in {self.segment}" if self.segment else ""
        return f"<{self.kind} curve {self.name!r}: {self.metric}{segment}, {self.verdict}>"

    def _repr_html_(self) -> str:
        return framed(pipeline.build([InputContents(list(self.every_metric))], Settings()), cards_only=True)


def save_curves(measured: Sequence[MeasuredCurve], path: StrPath) -> None:
    if Path(path).suffix.lower() != ".json":
        raise SettingsError(f"{path}: a curve is saved as JSON. End its name in .json.")
    write_all([(Path(path), codec.encode({"lcreport_curves": 1, "curves": list(measured)}) + b"\n")])


def size_curve(
    sizes: Any,
    train_scores: Any = None,
    val_scores: Any = None,
    fit_times: Any = None,
    score_times: Any = None,
    **about: Unpack[AboutFolds],
) -> Curve:
    """Scores against training-set size: sizes × folds, or one per size. `train_scores` may be None.

    The result of scikit-learn's `learning_curve` goes in as it comes, whole or unpacked; its score times
    are not used. So does a data frame or a dict with named columns.
    """
    if train_scores is None and val_scores is None:
        if isinstance(sizes, tuple) and len(sizes) in (3, 5) and hasattr(sizes[1], "__len__"):
            return size_curve(*sizes, **about)
        lead, *others = curves_of_one_model(sizes, "size", about)
        return Curve(lead, others)
    found = arrays.size_curve(sizes, train_scores, val_scores, fit_times=fit_times, **spread(about))
    return Curve(described(found, about))


def parameter_curve(
    values: Any,
    train_scores: Any = None,
    val_scores: Any = None,
    *,
    parameter: str | None = None,
    **about: Unpack[AboutFolds],
) -> Curve:
    """Scores against the values of one hyperparameter, which may be numbers or categories.

    The result of scikit-learn's `validation_curve` follows the values as it comes, whole or unpacked.
    """
    if train_scores is None and val_scores is None:
        measured = curves_of_one_model(values, "parameter", about)
        lead, *others = (replace(each, parameter=parameter) if parameter else each for each in measured)
        return Curve(lead, others)
    if val_scores is None and isinstance(train_scores, tuple) and len(train_scores) == 2:
        train_scores, val_scores = train_scores
    name = parameter or UNNAMED_PARAMETER
    found = arrays.parameter_curve(values, train_scores, val_scores, parameter=name, **spread(about))
    return Curve(described(found, about))


def iteration_curve(
    train: Any,
    val: Any = None,
    *,
    steps: Any = None,
    val_steps: Any = None,
    x_name: str = "epoch",
    budget: float | None = None,
    learning_rate: Any = None,
    seed: int | str | None = None,
    **about: Unpack[About],
) -> Curve:
    """Training and validation values against `steps`, which count from 0. The metric is the loss unless named.

    A Keras `History`, XGBoost or LightGBM results, a data frame or a dict of named series goes in alone.
    `budget` is the step at which the run is planned to end. `learning_rate` has a value per step. Curves that
    have one name and different seeds make one model in `build`.
    """
    if val is None and any(
        hasattr(train, mark) for mark in ("columns", "history", "fit", "evals_result", "popitem")
    ):
        measured = curves_of_one_model(train, "iteration", about)
    else:
        metric = about.get("metric") or "loss"
        found = arrays.iteration_curve(
            train, val, steps=steps, val_steps=val_steps, x_name=x_name, metric=metric
        )
        measured = [described(found, about)]
    lead, *others = (each for each in measured if isinstance(each, IterationCurve))
    if learning_rate is not None:
        lead = replace(lead, schedule=_schedule(learning_rate, steps, lead))
    if budget is not None:
        planned = parse_settings({"budget": budget}).budget
        lead, *others = (replace(each, budget=planned) for each in (lead, *others))
    return Curve(lead, others, None if seed is None else str(seed))


def with_seeds_joined(items: Iterable[Any]) -> list[Any]:
    """The inputs of `build`, in which the seeds of one name and metric are one curve, in the place of the first."""
    joined: list[Any] = []
    families: dict[tuple[str, str], tuple[int, dict[str, Curve]]] = {}
    for item in items:
        if not isinstance(item, Curve) or item.seed is None:
            joined.append(item)
            continue
        name = item.measured.name
        position, seeds = families.setdefault(
            (plain_name(name), metric_key(item.measured.metric)), (len(joined), {})
        )
        if item.seed in seeds:
            raise InputError(
                f"Two curves of '{name}' have the seed {item.seed}. Give one another name or seed."
            )
        if not seeds:
            joined.append(item)
        seeds[item.seed] = item
    for position, seeds in families.values():
        if len(seeds) > 1:
            joined[position] = _mean_of(seeds)
    return joined


def _mean_of(seeds: dict[str, Curve]) -> Curve:
    by_metric: dict[str, list[tuple[str, IterationCurve]]] = {}
    for seed, curve in seeds.items():
        for each in curve.every_metric:
            if isinstance(each, IterationCurve):
                by_metric.setdefault(metric_key(each.metric), []).append((seed, each))
    lead, *others = (mean_curve(runs, list(seeds)) for runs in by_metric.values())
    return Curve(lead, others)


def forecast(curve: Curve, at: float) -> Estimate:
    """What to expect, as `.value` with its 90% range from `.low` to `.high`.

    Of a size curve it is validation with `at` rows, and of a run the best value by step `at`.
    """
    if isinstance(curve, Curve) and isinstance(curve.oriented, fold_curves.SizeCurve):
        return estimate(curve.oriented, float(at))
    if isinstance(curve, Curve) and isinstance(curve.reading, IterationReading):
        return estimate_run(curve.reading, float(at))
    raise InputError("A forecast needs a curve from lcreport.size_curve or lcreport.iteration_curve.")


def _schedule(rates: Any, steps: Any, curve: IterationCurve) -> Series | None:
    """The rates stand on `steps`, else on the steps of the side that has as many values."""
    if not hasattr(rates, "__len__"):
        raise InputError("learning_rate is one number. Give a value per step, or leave it out.")
    known = [steps, *(side.x for side in (curve.train, curve.val) if side)]
    matching = [candidate for candidate in known if candidate is not None and len(candidate) == len(rates)]
    if not matching:
        raise InputError(
            f"learning_rate has {len(rates)} values. Give one for each value of train or of val."
        )
    return arrays.iteration_curve(rates, steps=matching[0]).train
