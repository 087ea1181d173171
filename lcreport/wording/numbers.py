"""How numbers are written."""

import datetime
import math
from functools import lru_cache

from lcreport.core.kinds import Reading
from lcreport.core.values import Stat

MINUS = "−"
PLAIN_FROM, PLAIN_BELOW = 1e-3, 1e7  # outside this range, numbers take an exponent
_MONTHS = "January February March April May June July August September October November December"


class Digits:
    """Writes the values of one curve alike: to one precision, with an exponent where they need it."""

    def __init__(self, decimals: int, exponent: int = 0) -> None:
        self.decimals = decimals
        self.exponent = exponent
        self._spec = f"z,.{decimals}f"
        self._plain = f"%.{decimals}f"

    def __call__(self, value: float) -> str:
        if self.exponent:  # as fine as the others, but always with one digit before the point
            figures = self.decimals + 1 + magnitude(abs(value)) - self.exponent
            return scientific(value, min(max(figures, 1), max(self.decimals + 2, 4)), pad=True)
        if 0 < value < 999:  # most values need neither a sign nor a separator, and this is twice as quick
            return self._plain % value
        if not -1e9 < value < 1e9:
            return brief(value)
        return format(value, self._spec).replace("-", MINUS)

    def shows(self, value: float) -> bool:
        """Whether the value is more than a row of zeros at this precision."""
        return 2 * abs(value) >= 10.0 ** (self.exponent - self.decimals)

    def noise(self, value: float) -> str:
        return (
            f"±{self(value)}"
            if self.shows(value)
            else f"under {brief(10.0 ** (self.exponent - self.decimals))}"
        )

    def signed(self, value: float) -> str:
        return f"+{self(value)}" if value > 0 and self.shows(value) else self(value)

    def stat(self, stat: Stat | None) -> str:
        if stat is None:
            return "–"
        return self(stat.mean) if stat.sd is None else f"{self(stat.mean)} ± {self(stat.sd)}"

    def exact(self, value: float) -> str:
        """A figure that someone chose, such as a target: never rounded into another."""
        text = brief(value, 6)
        return text if self.exponent or len(text) > len(self(value)) else self(value)


class SignificantDigits(Digits):
    """For values that span orders of magnitude."""

    def __call__(self, value: float) -> str:
        return brief(value, self.decimals, pad=True)

    def shows(self, value: float) -> bool:
        return value != 0

    def noise(self, value: float) -> str:
        return f"±{brief(value, 2)}"


def tick_digits(step: float, largest: float) -> Digits:
    """Just enough digits to tell apart values one step from each other."""
    exponent = 0 if PLAIN_FROM <= largest < PLAIN_BELOW or largest == 0 else magnitude(largest)
    return Digits(min(12, max(0, exponent - magnitude(step))), exponent)


def readout_digits(ticks: Digits, step: float) -> Digits:
    """Two digits finer than the ticks, from 2 to 4 decimals, and never coarser than the ticks."""
    if step >= 1000 and not ticks.exponent:
        return Digits(0)
    return Digits(max(min(ticks.decimals + 2, 4), ticks.decimals + 1), ticks.exponent)


@lru_cache(maxsize=4096)
def summary_digits(tolerance: float, level: float) -> Digits:
    """One digit finer than the smallest difference that matters."""
    return tick_digits(tolerance / 10, max(abs(level), tolerance))


def digits_of(curve: Reading) -> Digits:
    """How a curve's scores are written away from its chart."""
    return summary_digits(curve.tolerance, curve.level.value if curve.level else 0.0)


def magnitude(value: float) -> int:
    return math.floor(math.log10(value) + 1e-9) if value > 0 else 0


@lru_cache(maxsize=4096)
def brief(value: float, figures: int = 3, *, pad: bool = False) -> str:
    """A number on its own, to so many significant figures. Whole digits are kept."""
    size = abs(value)
    if size and not PLAIN_FROM <= size < PLAIN_BELOW:
        return scientific(value, figures, pad=pad)
    return _trimmed(f"{value:z,.{max(0, figures - 1 - magnitude(size))}f}", pad)


def scientific(value: float, figures: int, *, pad: bool) -> str:
    mantissa, _, exponent = f"{value:.{figures - 1}e}".partition("e")
    return f"{_trimmed(mantissa, pad)}e{_trimmed(str(int(exponent or 0)), pad)}" if value else "0"


def _trimmed(text: str, pad: bool) -> str:
    return (text if pad or "." not in text else text.rstrip("0").rstrip(".")).replace("-", MINUS)


@lru_cache(maxsize=4096)
def whole(value: float) -> str:
    """A size or a step, in full."""
    if value == round(value) and abs(value) < 1e15:
        return f"{value:z,.0f}".replace("-", MINUS)
    return brief(value, 5)


def about(value: float) -> str:
    """Two significant figures, for what is only an estimate."""
    return whole(float(f"{value:.1e}"))


@lru_cache(maxsize=4096)
def compact(value: float) -> str:
    """A size or a step on an axis, where room is short."""
    for unit, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if max(unit, 1e4) <= abs(value) < 1e12 and value % (unit / 10) == 0:
            return brief(value / unit, 4) + suffix
    return whole(value)


def percent(share: float) -> str:
    return brief(100 * share) + "%"


def long_date(date: datetime.date) -> str:
    """In English whatever the locale, so that the same report gives the same bytes."""
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"
