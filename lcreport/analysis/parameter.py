"""Read scores against one hyperparameter: which value is best, and which are as good?"""

from lcreport.analysis.advice import Advice, measure
from lcreport.analysis.stats.levels import level_at
from lcreport.analysis.stats.noise import beyond, measured, noise_of, target_status
from lcreport.core.curves import fields_of
from lcreport.core.fold_curves import ParameterCurve
from lcreport.core.readings import BestValue, ParameterReading
from lcreport.core.results import Level, Measure, Need, Verdict
from lcreport.core.settings import Rules
from lcreport.core.values import Point


def read_parameter(curve: ParameterCurve, rules: Rules) -> ParameterReading:
    fields = fields_of(curve, ParameterCurve)
    points = curve.points
    if not points:
        return ParameterReading(**fields, verdict=Verdict.INCONCLUSIVE)

    top = max(points, key=lambda point: curve.sign * point.val.mean)
    one_se = noise_of(measured(top.val.mean, 1.0, top.se(top.val)), curve.tolerance)
    as_good = tuple(point.x for point in points if not beyond(_shortfall(curve, top, point), one_se))
    is_range = len(points) > 1 and not isinstance(top.x, str)
    best = BestValue(top.x, top.val.mean, as_good, at_edge=is_range and top.x in (points[0].x, points[-1].x))

    if len(points) < 2:
        verdict = Verdict.INCONCLUSIVE
    elif len(as_good) == len(points):
        verdict = Verdict.NO_CLEAR_BEST
    else:
        verdict = Verdict.BEST_AT_EDGE if best.at_edge else Verdict.BEST_INSIDE
    level = measured(top.val.mean, rules.sigma, top.level_se())
    return ParameterReading(
        **fields,
        verdict=verdict,
        firm=level.noise is not None and _is_firm(curve, top, verdict, level, rules.sigma),
        level=level,
        target_status=target_status(curve, level),
        best=best,
    )


def level_of_parameter(curve: ParameterReading, sigma: float) -> Level | None:
    best = next((point for point in curve.points if curve.best and point.x == curve.best.x), None)
    return level_at(curve, best) if best else None


def advise_parameter(curve: ParameterReading, sigma: float) -> Advice:
    if curve.verdict is Verdict.INCONCLUSIVE:
        return measure(Need.POINTS)
    return measure(Need.WIDER_RANGE if curve.verdict is Verdict.BEST_AT_EDGE else Need.SIZE_CURVE)


def _shortfall(curve: ParameterCurve, top: Point[float | str], other: Point[float | str]) -> float:
    return curve.sign * (top.val.mean - other.val.mean)


def _is_firm(
    curve: ParameterCurve, top: Point[float | str], verdict: Verdict, level: Measure, sigma: float
) -> bool:
    """Whether other folds would be expected to give the same verdict."""

    def clearly_worse(other: Point[float | str]) -> bool:
        lead = measured(_shortfall(curve, top, other), sigma, top.se(top.val), other.se(other.val))
        return beyond(lead.value, noise_of(lead, curve.tolerance))

    if verdict is Verdict.INCONCLUSIVE:
        return False
    if verdict is Verdict.NO_CLEAR_BEST:  # and the noise is too small to hide a difference that matters
        return not beyond(noise_of(level, curve.tolerance), 2 * curve.tolerance)
    if verdict is Verdict.BEST_INSIDE and not isinstance(top.x, str):
        return clearly_worse(curve.points[0]) and clearly_worse(curve.points[-1])
    return all(clearly_worse(point) for point in curve.points if point is not top)
