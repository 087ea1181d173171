"""What must hold in a stored report beyond its types. A file that was edited by hand can break any of it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from lcreport.base import limits
from lcreport.core.curves import IterationCurve, MeasuredCurve, ParameterCurve, SizeCurve
from lcreport.core.readings import IterationReading, Reading, SizeReading
from lcreport.core.report import Model, StoredReport


def flaws(report: StoredReport) -> Iterator[str]:
    if len(report.models) > limits.MODELS:
        yield f"it has more than {limits.MODELS:,} models"
    for model in report.models:
        if (model.lead is None) != (not model.curves) or (model.decisive is None) != (not model.curves):
            yield f"{model.name}: lead and decisive must each point to one of its curves"
        for curve in model.curves:
            yield from (
                f"{model.name}, {curve.kind} curve: {flaw}"
                for flaw in (*curve_flaws(curve), *_reading_flaws(curve))
            )
    for comparison in report.comparisons:
        entered = [
            _curve_at(report.models, standing.model, standing.curve) for standing in comparison.standings
        ]
        named = {
            index
            for crossover in comparison.crossovers
            for index in (crossover.overtaker, crossover.overtaken)
        }
        if (
            not entered
            or not all(
                curve and curve.kind == comparison.kind != "parameter" and _has_values(curve)
                for curve in entered
            )
            or not named <= {standing.model for standing in comparison.standings}
        ):
            yield f"the comparison of {comparison.metric} names curves that the report does not have"


def curve_flaws(curve: MeasuredCurve) -> Iterator[str]:
    """What cleaning would not have let through."""
    if isinstance(curve, SizeCurve) and not _rises([0.0, *(point.x for point in curve.points)]):
        yield "its sizes are not positive and rising"
    if isinstance(curve, ParameterCurve):
        numbers = [point.x for point in curve.points if not isinstance(point.x, str)]
        if numbers and (len(numbers) < len(curve.points) or not _rises(numbers)):
            yield "its values are neither all text nor all rising numbers"
    if not isinstance(curve, IterationCurve):
        sides = [side for point in curve.points for side in (point.train, point.val) if side]
        if any((side.sd or 0) < 0 or side.scores == () for side in sides):
            yield "it has a negative SD or an empty list of scores"
    low, high = curve.bounds
    if low is not None and high is not None and low >= high:
        yield "its bounds leave no room"
    if curve.tolerance < 0:
        yield "its tolerance is negative"


def wild_number(stored: object) -> float | None:
    """A number in decoded JSON so large or small that arithmetic on it overflows."""
    pending = [stored]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
        elif isinstance(value, int | float) and value and not limits.TINY <= abs(value) <= limits.MAGNITUDE:
            return value
    return None


def _curve_at(models: Sequence[Model], model: int, curve: int) -> Reading | None:
    return models[model].curves[curve] if model < len(models) and curve < len(models[model].curves) else None


def _has_values(curve: Reading) -> bool:
    if isinstance(curve, IterationReading):
        return curve.val is not None and len(curve.val.finite().x) > 0
    return bool(curve.points)


def _reading_flaws(curve: Reading) -> Iterator[str]:
    if curve.tolerance == 0:
        yield "it has no tolerance"
    if isinstance(curve, IterationReading):
        read = curve.val or curve.train
        if curve.best and not (read and np.isin(curve.best.x, read.finite().x)):
            yield "its best step is not one of its steps"
    elif isinstance(curve, SizeReading):
        sizes = [estimate.x for estimate in curve.forecast.at] if curve.forecast else []
        if curve.forecast and not (sizes and curve.points and _rises([curve.points[-1].x, *sizes])):
            yield "its forecast does not start from its sizes"
    elif curve.best and curve.best.x not in [point.x for point in curve.points]:
        yield "its best value is not one of its values"


def _rises(values: Sequence[float]) -> bool:
    return all(before < after for before, after in pairwise(values))
