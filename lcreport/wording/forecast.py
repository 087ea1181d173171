"""The forecast in plain words."""

import math
from typing import NamedTuple

from lcreport.analysis.forecast import ADVICE_HORIZON
from lcreport.base.english import counted, listed
from lcreport.core.readings import HYPOTHESIS_BEYOND, MAX_HORIZON, MIN_FORECAST_SIZES, Forecast, SizeReading
from lcreport.core.results import Estimate
from lcreport.core.settings import Rules
from lcreport.wording.evidence import amount, moved
from lcreport.wording.numbers import Digits, about, brief, whole
from lcreport.wording.text import capitalised, sentences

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


def paragraph(curve: SizeReading, rules: Rules, digits: Digits) -> tuple[str, str]:
    """A headline and its figures."""
    forecast = curve.forecast
    if forecast is None:
        return "", f"None: it needs {MIN_FORECAST_SIZES} sizes, and this curve has {len(curve.points)}."
    largest = curve.points[-1].x
    shown = [e for e in forecast.at if e.x == largest * ADVICE_HORIZON or e.x in rules.forecast_at]
    refused = [size for size in rules.forecast_at if size not in {estimate.x for estimate in forecast.at}]
    return capitalised(_ADVICE[forecast.more_data].format(growth(curve).more)), sentences(
        *(_estimate(curve, forecast, estimate, digits) for estimate in shown),
        f"No forecast at {listed([whole(size) for size in refused])}: forecasts run from the largest size to "
        f"{MAX_HORIZON}× that."
        if refused
        else None,
        _rows_to_target(curve, forecast, rules),
        _training_time(curve, forecast),
        _power_law(forecast, rules, digits),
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
    """Such as 'about 9,000 rows (5,000 to 30,000)'."""
    rows = forecast.rows_to_target
    if rows.value is None:
        return None
    high = (
        _rough(curve, rows.high) if rows.high else f"over {_rough(curve, MAX_HORIZON * curve.points[-1].x)}"
    )
    return f"about {rough_amount(curve, rows.value)} ({_rough(curve, rows.low or rows.value)} to {high})"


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


def _estimate(curve: SizeReading, forecast: Forecast, estimate: Estimate, digits: Digits) -> str:
    where = f"{multiple(curve, estimate.x)} the data"
    if not curve.sizes_are_shares:
        where = f"{amount(curve, estimate.x)} ({multiple(curve, estimate.x)})"
    text = (
        f"With {where}, expect {digits(estimate.value)} ({digits(estimate.low)} to {digits(estimate.high)})"
    )
    if estimate.x == curve.points[-1].x * ADVICE_HORIZON and digits.shows(forecast.gain):
        text += f", {moved(forecast.gain, digits, 'better', 'worse')}"
    return text + (", as a hypothesis." if is_hypothesis(curve, estimate.x) else ".")


def _rows_to_target(curve: SizeReading, forecast: Forecast, rules: Rules) -> str | None:
    rows = forecast.rows_to_target
    if curve.target is None or curve.sign * (curve.points[-1].val.mean - curve.target) >= 0:
        return None
    if rows.value is None:
        hope = f"; at the hopeful end of the range, {rough_amount(curve, rows.low)} would" if rows.low else ""
        return f"No size within {MAX_HORIZON}× is expected to reach the target{hope}."
    hedge = ", as a hypothesis" if is_hypothesis(curve, rows.value) else ""
    return sentences(
        f"{capitalised(rows_needed(curve, forecast) or '')} should reach the target{hedge}.",
        cost(curve, forecast, rules),
    )


def cost(curve: SizeReading, forecast: Forecast, rules: Rules) -> str | None:
    rows, price = forecast.rows_to_target, rules.cost_per_row
    if rows.value is None or price is None or curve.sizes_are_shares or curve.x_name != "rows":
        return None
    largest = curve.points[-1].x

    def extra(size: float) -> str:
        return about((size - largest) * price)

    high = extra(rows.high) if rows.high else f"over {extra(MAX_HORIZON * largest)}"
    expected = sentences(extra(rows.value), rules.currency)
    return f"The extra rows would cost about {expected} ({extra(rows.low or rows.value)} to {high})."


def _training_time(curve: SizeReading, forecast: Forecast) -> str | None:
    if forecast.fit_time is None:
        return None
    size, seconds = forecast.fit_time.x, forecast.fit_time.y
    return f"One fit on {rough_amount(curve, size)} would take about {_duration(seconds)}."


def _duration(seconds: float) -> str:
    for unit, name in ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second")):
        if seconds >= 2 * unit:
            return counted(round(float(f"{seconds / unit:.1e}")), name)
    return f"{about(seconds * 1000)} ms"


def _power_law(forecast: Forecast, rules: Rules, digits: Digits) -> str:
    law = forecast.power_law
    if law is None:
        pinned = "" if rules.floor is None else f" with its limit pinned at {brief(rules.floor, 6)}"
        return f"No power law fits{pinned}."
    error = "error" if law.ceiling is None else f"distance from {brief(law.ceiling)}"
    return (
        f"A separate power law of the {error}: {'pinned ' * law.pinned}floor {digits(law.floor)}, "
        f"scale {brief(law.scale)}, α = {law.exponent:.2f}, "
        f"so each doubling removes {1 - 2**-law.exponent:.0%} of what is above the floor."
    )
