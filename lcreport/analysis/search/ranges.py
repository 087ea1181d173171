"""The values that a search tried for one setting: how they are spaced, and whether the best is at an end."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from lcreport.core.curves import Setting
from lcreport.core.search import Trial, as_number

GRID_VALUES = 12  # with more, the values were drawn from a range, and few trials lie exactly at its end
NEAR_END = 0.05  # of the range
_SHARE = re.compile(r"ratio|frac|sample|max_features|prob|share|momentum|beta|gamma|discount", re.IGNORECASE)


class Range:
    """Numbers have a place from 0 to 1. Other values, such as 'adam' or None, are choices."""

    def __init__(self, name: str, trials: Sequence[Trial]) -> None:
        self.name = name
        values = [trial.params[name] for trial in trials if name in trial.params]
        self.numbers = sorted({number for value in values if (number := as_number(value)) is not None})
        self.choices = sorted({value for value in values if as_number(value) is None}, key=str)
        self.is_drawn = len(self.numbers) > max(GRID_VALUES, len(values) / 2)
        positive = [number for number in self.numbers if number > 0]
        is_geometric = len(positive) > 2 and _unevenness(np.log(positive)) < _unevenness(positive)
        self.is_log = is_geometric and len(positive) == len(self.numbers) and positive[-1] > 4 * positive[0]
        if self.is_log:
            spots = [math.log(number) for number in self.numbers]
        elif is_geometric and self.numbers[0] == 0:  # no scale holds both 0 and 1e-6, so they stand in order
            spots = list(range(len(self.numbers)))
        else:
            spots = list(self.numbers)
        self.places = {
            number: (spot - spots[0]) / (spots[-1] - spots[0]) if spots[-1] > spots[0] else 0.5
            for number, spot in zip(self.numbers, spots, strict=True)
        }

    @property
    def levels(self) -> list[Setting]:
        return [*self.numbers, *self.choices]

    @property
    def has_gaps(self) -> bool:
        """Whether there is a value to try between two that were."""
        return any(after - before != 1 or not before.is_integer() for before, after in pairwise(self.numbers))

    def place(self, value: Setting) -> float | None:
        number = as_number(value)
        return None if number is None else self.places[number]

    def open_end(self, value: Setting) -> Literal["lower", "higher"] | None:
        """The way in which the range could be extended past this value, if it lies at an end."""
        place = self.place(value)
        if place is None or len(self.numbers) < 2:
            return None
        reach = NEAR_END if self.is_drawn else 0.0
        if place <= reach and not self._starts_at_bound():
            return "lower"
        return "higher" if place >= 1 - reach and not self._ends_at_bound() else None

    def _starts_at_bound(self) -> bool:
        """At 0, or at 1 for a count such as layers."""
        low, high = self.numbers[0], self.numbers[-1]
        if self.is_drawn and not self.is_log and 0 <= low <= 2 * NEAR_END * high:
            return True
        # 1, 10, 100 are steps of a scale such as C, which goes on below 1.
        is_count = all(number.is_integer() for number in self.numbers) and self.numbers[1] < 10
        return low == 0 or (low == 1 and is_count)

    def _ends_at_bound(self) -> bool:
        """At 1 for a share, or beside None, which lifts a limit such as max_depth."""
        top = 1 - NEAR_END if self.is_drawn else 1
        is_whole = top <= self.numbers[-1] <= 1 and not self.is_log and bool(_SHARE.search(self.name))
        return is_whole or None in self.choices


def _unevenness(rising: Sequence[float] | np.ndarray) -> float:
    """How far values lie from even steps between their ends."""
    spots = np.asarray(rising, dtype=float) - rising[0]
    return float(np.abs(spots / (spots[-1] or 1) - np.linspace(0, 1, len(spots))).mean())
