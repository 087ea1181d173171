"""The forecast in plain words."""

import math
from typing import NamedTuple

from lcreport.analysis.forecast import ADVICE_HORIZON
from lcreport.base.english import counted, listed
from lcreport.core.readings import HYPOTHESIS_BEYOND, MAX_HORIZON, MIN_FORECAST_SIZES, Forecast, SizeReading
from lcreport.core.results import Estimate
from lcreport.core.settings import Rules
from lcreport.wording.evidence import amount
from lcreport.wording.numbers import Digits, about, brief, whole
from lcreport.wording.text import capitalised, sentences

SLOW_FIT = 120  # seconds; a quicker fit bears on no decision
_ADVICE = {"helps": "{} helps.", "little": "{} buys little.", "unclear": "it is unclear whether {} pays."}


class Growth(NamedTuple):
    """The words for what a curve's sizes measure."""

    more: str
    times: str  # follows a multiple: "4× the data"
    what: str
    unit: str  # follows a size


_GROWTH = {
    "rows": Growth("more data", "the data", "the training set", "rows"),
    "tokens": Growth("more data", "the tokens", "the training set", "tokens"),
    "parameters": Growth("a larger model", "the parameters", "the model", "parameters"),
    "compute": Growth("more compute", "the compute", "the training budget", "of compute"),
}


def growth(curve: SizeReading) -> Growth:
    return _GROWTH[curve.x_name]


def paragraph(curve: SizeReading, rules: Rules, digits: Digits, *, with_rows: bool) -> tuple[str, str]:
    """A headline and its figures. The rows to the target are left out where the next step already gives them."""
    forecast = curve.forecast
    if forecast is None:
        return "", f"None: it needs {MIN_FORECAST_SIZES} sizes, and this curve has {len(curve.points)}."
    largest = curve.points[-1].x
    shown = [e for e in forecast.at if e.x in (2 * largest, ADVICE_HORIZON * largest, *rules.forecast_at)]
    refused = [whole(size) for size in rules.forecast_at if size not in {e.x for e in forecast.at}]
    return capitalised(_ADVICE[forecast.more_data].format(growth(curve).more)), sentences(
        capitalised("; ".join(_estimate(curve, estimate, digits) for estimate in shown)) + ".",
        f"No forecast at {listed(refused)}: they reach {MAX_HORIZON}× the largest size." if refused else None,
        _rows_to_target(curve, forecast, rules) if with_rows else None,
        _training_time(curve, forecast),
    )


def multiple(curve: SizeReading, size: float) -> str:
    return brief(size / curve.points[-1].x, 2) + "×"


def rough_amount(curve: SizeReading, size: float) -> str:
    return (
        f"{multiple(curve, size)} the data"
        if curve.sizes_are_shares
        else f"{_rough(curve, size)} {growth(curve).unit}"
    )


def rows_needed(curve: SizeReading, forecast: Forecast) -> str | None:
    """Such as 'about 9,000 rows (5,000 to 30,000)'. Without an upper end, the middle figure is mostly chance."""
    rows = forecast.rows_to_target
    if rows.value is None:
        return None
    least = rows.low or rows.value
    if rows.high is None:
        return f"at least {rough_amount(curve, least)}"
    return f"about {rough_amount(curve, rows.value)} ({_rough(curve, least)} to {_rough(curve, rows.high)})"


def is_hypothesis(curve: SizeReading, size: float) -> bool:
    return size > HYPOTHESIS_BEYOND * curve.points[-1].x


def expected_gain(curve: SizeReading, forecast: Forecast, digits: Digits) -> str:
    if forecast.gain <= 0:
        return f"{ADVICE_HORIZON}× {growth(curve).times} is expected to gain nothing"
    return f"{ADVICE_HORIZON}× {growth(curve).times} is expected to gain {digits(forecast.gain)}"


def _rough(curve: SizeReading, size: float) -> str:
    if curve.sizes_are_shares:
        return multiple(curve, size)
    # Rounding must not name fewer rows than were already measured.
    return about(size) if float(f"{size:.1e}") > curve.points[-1].x else whole(math.ceil(size))


def _estimate(curve: SizeReading, estimate: Estimate, digits: Digits) -> str:
    largest = curve.points[-1].x
    if estimate.x == 2 * largest:
        return f"doubling gives {digits(estimate.value)}"
    where = (
        multiple(curve, estimate.x) if estimate.x == ADVICE_HORIZON * largest else amount(curve, estimate.x)
    )
    text = f"{where} gives {digits(estimate.value)} ({digits(estimate.low)} to {digits(estimate.high)})"
    return f"{text}, as a hypothesis" if is_hypothesis(curve, estimate.x) else text


def _rows_to_target(curve: SizeReading, forecast: Forecast, rules: Rules) -> str | None:
    rows = forecast.rows_to_target
    if curve.target is None or curve.sign * (curve.points[-1].val.mean - curve.target) >= 0:
        return None
    if rows.value is None:
        return f"No size within {MAX_HORIZON}× is expected to reach the target."
    hedge = ", as a hypothesis" if rows.high and is_hypothesis(curve, rows.value) else ""
    return sentences(f"The target takes {rows_needed(curve, forecast)}{hedge}.", cost(curve, forecast, rules))


def cost(curve: SizeReading, forecast: Forecast, rules: Rules) -> str | None:
    rows, price = forecast.rows_to_target, rules.cost_per_row
    if rows.value is None or price is None or curve.sizes_are_shares or curve.x_name != "rows":
        return None

    def extra(size: float) -> str:
        return about((size - curve.points[-1].x) * price)

    least = rows.low or rows.value
    if rows.high is None and least <= curve.points[-1].x:
        return None
    if rows.high is None:
        return f"That costs at least {sentences(extra(least), rules.currency)}."
    return f"That costs about {sentences(extra(rows.value), rules.currency)} ({extra(least)} to {extra(rows.high)})."


def _training_time(curve: SizeReading, forecast: Forecast) -> str | None:
    if forecast.fit_time is None or forecast.fit_time.y < SLOW_FIT:
        return None
    size, seconds = forecast.fit_time.x, forecast.fit_time.y
    return f"One fit on {rough_amount(curve, size)} would take about {_duration(seconds)}."


def _duration(seconds: float) -> str:
    unit, name = next(
        pair for pair in ((86400, "day"), (3600, "hour"), (60, "minute")) if seconds >= 2 * pair[0]
    )
    return counted(round(float(f"{seconds / unit:.1e}")), name)


def power_law(curve: SizeReading, rules: Rules, digits: Digits) -> str:
    """The constants stand with the data table."""
    law = curve.forecast.power_law if curve.forecast else None
    if law is None:
        is_pinned = rules.floor is not None and curve.leads
        return (
            f"No power law fits with its limit pinned at {brief(rules.floor or 0.0, 6)}." if is_pinned else ""
        )
    error = "error" if law.ceiling is None else f"{brief(law.ceiling)} − score"
    floor = digits(law.floor) + (" (pinned)" if law.pinned else "")
    return f"Fitted curve: {error} = {floor} + {brief(law.scale)} / size^{law.exponent:.2f}"
