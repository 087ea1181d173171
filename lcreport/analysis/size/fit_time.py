"""How long training would take at a forecast size."""

import math

from msgspec.structs import replace

from lcreport.analysis.forecast import ADVICE_HORIZON
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import Forecast
from lcreport.core.results import Mark

# Fixed overheads make small fits look cheap to grow, but no learner reads n rows in less than linear time.
SLOWEST_GROWTH, FASTEST_GROWTH = 1.0, 3.0


def with_fit_time(curve: SizeCurve, forecast: Forecast) -> Forecast:
    """Add the seconds at the size that reaches the target, else at 4×, from time ∝ sizeᵏ over the larger half."""
    timed = [
        (point.x, point.fit_seconds) for point in curve.points if point.fit_seconds and point.fit_seconds > 0
    ]
    if len(timed) < 2:
        return forecast
    (start, start_seconds), (last, last_seconds) = timed[(len(timed) - 1) // 2], timed[-1]
    growth = math.log(last_seconds / start_seconds) / math.log(last / start)
    rows = forecast.rows_to_target
    size = rows.value if rows.value and rows.high else ADVICE_HORIZON * curve.points[-1].x
    growth = min(max(growth, SLOWEST_GROWTH), FASTEST_GROWTH)
    return replace(forecast, fit_time=Mark(size, last_seconds * (size / last) ** growth))
