"""Clauses that all kinds of curve share: a figure beside the test that it passed or failed."""

from typing import NamedTuple

from lcreport.analysis.stats.noise import beyond, noise_of
from lcreport.core.readings import Measure, Reading, SizeReading
from lcreport.wording.numbers import Digits, brief, percent, whole


class ReadBox(NamedTuple):
    headline: str
    text: str


def direction(reading: Reading) -> str:
    return f"{reading.metric}, {'higher' if reading.sign > 0 else 'lower'} is better"


def tolerance(reading: Reading) -> str:
    return f"tolerance {brief(reading.tolerance)}"


def size_text(curve: SizeReading, size: float) -> str:
    return percent(size) if curve.sizes_are_shares else whole(size)


def amount(curve: SizeReading, size: float) -> str:
    return size_text(curve, size) + (" of the data" if curve.sizes_are_shares else " rows")


def with_noise(measure: Measure, digits: Digits) -> str:
    noise = measure.noise or 0.0
    return digits(measure.value) + (f" ± {digits(noise)}" if digits.shows(noise) else "")


def against_noise(measure: Measure, tolerance: float, digits: Digits) -> str:
    clears = beyond(abs(measure.value), noise_of(measure, tolerance))
    if measure.noise is None:
        return f"{'beyond' if clears else 'within'} the tolerance"
    return f"{'beyond' if clears else 'inside'} its noise ({digits.noise(measure.noise)})"


def moved(value: float, digits: Digits, better: str = "improved", worse: str = "worsened") -> str:
    if not digits.shows(value):
        return "barely moved" if value else "did not move"
    return f"{better if value > 0 else worse} by {digits(abs(value))}"


def target_name(reading: Reading, digits: Digits) -> str:
    return f"{reading.target_label or 'target'} of {digits.exact(reading.target or 0.0)}"


def against_target(reading: Reading, digits: Digits, subject: str) -> str | None:
    level, status = reading.level, reading.target_status
    if level is None or status is None or reading.target is None:
        return None
    start, target = f"At {with_noise(level, digits)}, {subject}", target_name(reading, digits)
    if status == "too_close":
        return f"{start} is too close to the {target} to call."
    margin = digits(abs(level.value - reading.target))
    return f"{start} {'meets' if status == 'met' else 'misses'} the {target} by {margin}."


def folds_text(counts: set[int]) -> str:
    low, high = min(counts), max(counts)
    if high == 1:
        return "no folds"
    return f"{low} folds" if low == high else f"{low} to {high} folds"
