"""Clauses that all kinds of curve share: a figure beside the test that it passed or failed."""

from collections.abc import Callable
from typing import NamedTuple

from lcreport.analysis.stats.noise import beyond, noise_of
from lcreport.core.kinds import Reading
from lcreport.core.readings import SizeReading
from lcreport.core.results import BROKEN_VERDICTS, Measure
from lcreport.wording.numbers import Digits, brief, compact, percent, whole

_SIZE_UNITS = {"rows": "rows", "parameters": "parameters", "tokens": "tokens", "compute": "of compute"}
_SIZE_TITLES = {
    "share": "Share of the data",
    "rows": "Training rows",
    "parameters": "Parameters",
    "tokens": "Training tokens",
    "compute": "Compute",
}


class ReadBox(NamedTuple):
    headline: str
    text: str


def direction(reading: Reading) -> str:
    segment = f" in {reading.segment}" if reading.segment else ""
    return f"{reading.metric}{segment}, {'higher' if reading.sign > 0 else 'lower'} is better"


def tolerance(reading: Reading) -> str:
    return f"tolerance {brief(reading.tolerance)}"


def size_text(curve: SizeReading, size: float) -> str:
    return percent(size) if curve.sizes_are_shares else whole(size)


def amount(curve: SizeReading, size: float) -> str:
    return size_text(curve, size) + (
        " of the data" if curve.sizes_are_shares else " " + _SIZE_UNITS[curve.x_name]
    )


def size_axis(curve: Reading) -> tuple[str, Callable[[float], str]]:
    """The title of an axis of sizes, and how its ticks are written."""
    unit = curve.x_axis.unit if curve.x_axis else "rows"
    return _SIZE_TITLES[unit], percent if unit == "share" else compact


def with_noise(measure: Measure, digits: Digits) -> str:
    noise = measure.noise or 0.0
    return digits(measure.value) + (f" ± {digits(noise)}" if digits.shows(noise) else "")


def against_noise(measure: Measure, tolerance: float, digits: Digits) -> str:
    clears = beyond(abs(measure.value), noise_of(measure, tolerance))
    if measure.noise is None:
        return f"{'beyond' if clears else 'within'} the tolerance"
    return f"{'beyond' if clears else 'inside'} noise ({digits.noise(measure.noise)})"


def moved(value: float, digits: Digits, better: str = "improved", worse: str = "worsened") -> str:
    if not digits.shows(value):
        return "barely moved" if value else "did not move"
    return f"{better if value > 0 else worse} by {digits(abs(value))}"


def target_name(reading: Reading, digits: Digits) -> str:
    return f"{reading.target_label or 'target'} of {digits.exact(reading.target or 0.0)}"


def score(reading: Reading, digits: Digits) -> str:
    """The level with its noise, and how it stands against the target."""
    level, status = reading.level, reading.target_status
    if level is None:
        return "No score so far."
    text = with_noise(level, digits) + (" noise" if digits.shows(level.noise or 0.0) else "")
    if reading.basis == "training":
        text += ", on the training data"
    if reading.target is None:
        return text + "."
    target = target_name(reading, digits)
    if reading.verdict in BROKEN_VERDICTS:
        return f"{text}; a broken run does not meet the {target}."
    if status in ("met", "missed"):
        return f"{text}; {'meets' if status == 'met' else 'misses'} the {target}."
    if status is None:
        return f"{text}; nothing tests the {target}."
    return f"{text}; {'not yet at' if status == 'open' else 'too close to call against'} the {target}."


def folds_text(counts: set[int]) -> str:
    low, high = min(counts), max(counts)
    if high == 1:
        return "no folds"
    return f"{low} folds" if low == high else f"{low} to {high} folds"
