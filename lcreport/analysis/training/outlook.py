"""What the forecast says of a run: where an unfinished one will end, and what twice the steps would buy."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.forecast import MIN_EVALUATIONS, run_outlook
from lcreport.analysis.stats.noise import ROUNDING, beyond
from lcreport.analysis.training.trend import clears
from lcreport.base.english import plural
from lcreport.base.errors import InputError
from lcreport.core.readings import MAX_HORIZON
from lcreport.core.results import Estimate, Verdict
from lcreport.core.training import IterationReading, RunForecast
from lcreport.core.values import Series

WAY_POINTS = 4  # at which an unfinished run is forecast, its budget included


def with_outlook(reading: IterationReading, schedule: Series | None) -> IterationReading:
    """An unfinished run misses its target only when the hopeful end of its forecast does, or it has overfitted."""
    forecast = _forecast(reading, schedule)
    status = reading.target_status
    if reading.is_unfinished and status in ("missed", "too_close"):
        is_lost = has_overfitted(reading) or (forecast and _is_hopeless(reading, forecast.at[-1]))
        status = "missed" if is_lost and status == "missed" else "open"
    if forecast is None and status == reading.target_status:
        return reading
    return replace(reading, forecast=forecast, target_status=status)


def has_overfitted(reading: IterationReading) -> bool:
    """Firmly and by more than the tolerance, so that no further step is expected to beat its best."""
    setback = reading.evidence.val_setback if reading.evidence else None
    return reading.verdict is Verdict.OVERFITTING and reading.firm and clears(setback, reading.tolerance)


def estimate_run(reading: IterationReading, at: float) -> Estimate:
    """The best value expected by one step, with its 90% range."""
    read, units = reading.val or reading.train, plural(reading.x_name)
    if read is None or len(steps := read.finite().x) < MIN_EVALUATIONS or reading.level is None:
        raise InputError(
            f"A forecast needs {MIN_EVALUATIONS} finite values of a score or a loss. Log more {units}."
        )
    last = float(steps[-1])
    furthest = max(MAX_HORIZON * last, reading.budget or 0.0)
    if not last <= at <= furthest:
        raise InputError(
            f"There is no forecast at {at:,.12g}. Give {units} from {last:,.12g}, the last one scored, "
            f"to {furthest:,.12g}."
        )
    # A run with a budget follows the schedule that was planned for it, wherever it is looked at.
    return _estimates(reading, reading.schedule, [at], max(at, reading.budget or 0.0))[0]


def _forecast(reading: IterationReading, schedule: Series | None) -> RunForecast | None:
    end, budget = reading.end, reading.budget
    if end is None or reading.level is None or not reading.counts or has_overfitted(reading):
        return None
    if reading.is_unfinished and budget is not None:
        steps = np.linspace(end, budget, WAY_POINTS + 1)[1:].tolist()
    elif reading.verdict is Verdict.STILL_IMPROVING and reading.val and end > 0:
        steps = [2 * end]
    else:
        return None
    estimates = _estimates(reading, schedule, steps, steps[-1])
    return RunForecast(estimates) if estimates else None


def _estimates(
    reading: IterationReading, schedule: Series | None, steps: Sequence[float], budget: float
) -> tuple[Estimate, ...]:
    curve = reading if schedule is reading.schedule else replace(reading, schedule=schedule)
    outlook = run_outlook(curve, budget)
    if outlook is None or reading.level is None or reading.best is None:
        return ()
    # The outlook starts from the line's best value. The level of several seeds, or of training, is not that.
    shift = reading.level.value - reading.best.y
    low, high = reading.bounds

    def shifted(value: float) -> float:
        return (
            float(np.clip(value + shift, low, high))
            if shift and (low, high) != (None, None)
            else value + shift
        )

    return tuple(
        Estimate(at.x, shifted(at.value), shifted(at.low), shifted(at.high)) for at in outlook.at(steps)
    )


def _is_hopeless(reading: IterationReading, end: Estimate) -> bool:
    hope = end.high if reading.sign > 0 else end.low
    return beyond(reading.sign * ((reading.target or 0.0) - hope), ROUNDING * reading.tolerance)
