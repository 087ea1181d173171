"""What must hold in a stored report beyond its types. A file that was edited by hand can break any of it."""

from collections.abc import Iterator, Sequence

from lcreport.base import limits
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.report import StoredReport


def flaws(report: StoredReport) -> Iterator[str]:
    if len(report.models) > limits.MODELS:
        yield f"it has more than {limits.MODELS:,} models"
    for model in report.models:
        if (model.lead is None) != (not model.curves) or (model.decisive is None) != (not model.curves):
            yield f"{model.name}: lead and decisive must each point to one of its curves"
        for curve in model.curves:
            yield from (f"{model.name}, {curve.kind} curve: {flaw}" for flaw in curve.flaws())
            if curve.tolerance == 0:
                yield f"{model.name}, {curve.kind} curve: it has no tolerance"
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
                curve and curve.kind == comparison.kind and curve.x_axis and len(curve.values())
                for curve in entered
            )
            or not named <= {standing.model for standing in comparison.standings}
        ):
            yield f"the comparison of {comparison.metric} names curves that the report does not have"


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
