"""What validation is expected to be with more rows, and what follows from that."""

from typing import Literal

from lcreport.analysis.forecast.power_law import fit_power_law
from lcreport.analysis.forecast.run_outlook import MIN_EVALUATIONS, RunOutlook, run_outlook
from lcreport.analysis.forecast.size_outlook import size_outlook
from lcreport.analysis.stats.noise import ROUNDING, beyond
from lcreport.base.errors import InputError
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import MAX_HORIZON, MIN_FORECAST_SIZES, Forecast, RowsToTarget
from lcreport.core.results import Estimate
from lcreport.core.settings import Rules

__all__ = ["ADVICE_HORIZON", "MIN_EVALUATIONS", "RunOutlook", "estimate", "forecast_of", "run_outlook"]

HORIZONS = (2, 4, 10)  # times the largest measured size
ADVICE_HORIZON = 4
# Gains at that horizon, in tolerances.
HELPS_ABOVE = 1.0  # the forecast gain is above this,
HELPS_AT_LEAST = 0.8  # and the true gain is above this three times in four
LITTLE_BELOW = 0.95  # the forecast gain is not above this, nor the true gain three times in four


def estimate(curve: SizeCurve, at: float) -> Estimate:
    """Validation expected at one size, with its 90% range."""
    if len(curve.points) < MIN_FORECAST_SIZES:
        raise InputError(
            f"A forecast needs {MIN_FORECAST_SIZES} training sizes, and this curve has {len(curve.points)}. "
            "Measure more sizes."
        )
    largest = curve.points[-1].x
    if not largest <= at <= largest * MAX_HORIZON:
        raise InputError(
            f"There is no forecast at {at:,.12g}. Give a size from {largest:,.12g}, the largest measured, "
            f"to {largest * MAX_HORIZON:,.12g}, which is {MAX_HORIZON}× that."
        )
    return size_outlook(curve).at([at])[0]


def forecast_of(curve: SizeCurve, rules: Rules) -> Forecast | None:
    if len(curve.points) < MIN_FORECAST_SIZES:
        return None
    largest, level = curve.points[-1].x, curve.points[-1].val.mean
    asked = (size for size in rules.forecast_at if largest < size <= largest * MAX_HORIZON)
    sizes = sorted({*(largest * horizon for horizon in HORIZONS), *asked})
    outlook = size_outlook(curve)
    estimates = outlook.at(sizes)
    gain = curve.sign * (estimates[sizes.index(largest * ADVICE_HORIZON)].value - level)
    rows = RowsToTarget()
    if curve.target is not None and curve.sign * (curve.target - level) > curve.tolerance * ROUNDING:
        rows = outlook.rows_to(curve.target)
    return Forecast(
        at=estimates,
        gain=gain,
        more_data=_advice(gain, outlook.gain_quartiles, curve.tolerance),
        rows_to_target=rows,
        power_law=fit_power_law(curve, rules),
    )


def _advice(
    gain: float, quartiles: tuple[float, float], tolerance: float
) -> Literal["helps", "little", "unclear"]:
    lower, upper = quartiles
    if beyond(gain, HELPS_ABOVE * tolerance) and beyond(lower, HELPS_AT_LEAST * tolerance):
        return "helps"
    return "unclear" if beyond(max(gain, upper), LITTLE_BELOW * tolerance) else "little"
