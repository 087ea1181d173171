"""The numbers of a console log, each under its name and with its place in the order of printing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.formats.console.fields import Line, Role
from lcreport.readers.runs.steps import Track

Rows: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Marks:
    """Every number printed under one name."""

    rows: Rows  # in rising order
    values: Floats
    totals: Floats  # the 12 of 3/12, or NaN

    def __getitem__(self, chosen: NDArray[Any]) -> "Marks":
        return Marks(self.rows[chosen], self.values[chosen], self.totals[chosen])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def moves(self) -> bool:
        return bool((self.values != self.values[:1]).any())

    @property
    def falls(self) -> int:
        return int(np.count_nonzero(self.values[1:] < self.values[:-1]))


def merged(*parts: Marks) -> Marks:
    if len(parts) == 1:
        return parts[0]
    whole = Marks(*map(np.concatenate, zip(*((p.rows, p.values, p.totals) for p in parts), strict=True)))
    return whole[np.argsort(whole.rows, kind="stable")]


def rows_of(track: Track) -> Rows:
    """The clock of a console log is the number of the line."""
    assert track.clock is not None
    return track.clock.astype(np.intp)


@dataclass
class Printout:
    marks: dict[tuple[Role, str], Marks]
    layout: Rows  # of each row: rows that print the same names share a number
    is_bar: NDArray[np.bool_]  # of each row
    samples: dict[int, Line] = field(default_factory=dict)  # of each layout; none where --pattern is given
    recalled: dict[int, Line] = field(default_factory=dict)  # by row: the line under "Best iteration is:"
    shares: set[str] = field(default_factory=set)  # the names printed as 85% or 170/200
    notes: list[Note] = field(default_factory=list)
    text_of: Callable[[int], str] = lambda _: ""  # a row as it was printed

    def named(self, role: Role) -> dict[str, Marks]:
        found = {label: marks for (own, label), marks in self.marks.items() if own == role}
        if role != "value":  # a loss of NaN says something, and a step of NaN does not
            found = {label: marks[np.abs(marks.values) < limits.MAGNITUDE] for label, marks in found.items()}
        return {label: marks for label, marks in found.items() if len(marks)}

    def part(self, rows: NDArray[np.bool_]) -> "Printout":
        marks = {key: each[rows[each.rows]] for key, each in self.marks.items()}
        recalled = {row: line for row, line in self.recalled.items() if rows[row]}
        return replace(self, marks=marks, recalled=recalled, notes=list(self.notes))

    def varies(self, rows: Rows, values: NDArray[Any]) -> NDArray[np.bool_]:
        """For each layout, whether its rows among these have more than one value."""
        layouts = self.layout[rows]
        one_value = np.zeros(self.layout.max() + 1)
        one_value[layouts] = values
        return self.layouts_of(rows[values != one_value[layouts]])

    def layouts_of(self, rows: Rows) -> NDArray[np.bool_]:
        """For each layout, whether one of these rows has it."""
        found = np.zeros(self.layout.max() + 1, dtype=bool)
        found[self.layout[rows]] = True
        return found

    def holds(self, *parts: Marks) -> NDArray[np.bool_]:
        """For each row, whether it prints one of these."""
        found = np.zeros(len(self.layout), dtype=bool)
        for marks in parts:
            found[marks.rows] = True
        return found
