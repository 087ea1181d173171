"""Decide which counters a log runs by, and give every row its epoch and its step."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.core.values import Floats
from lcreport.readers.formats.console.printout import Marks, Printout, merged
from lcreport.readers.headings.meaning import FORCED
from lcreport.readers.request import Request

_BOOSTED = re.compile(r"\[\d+\]\s|^\d+:\s")  # as XGBoost, LightGBM and CatBoost number their rounds
_PREFERRED = ("step", "iteration", "round", "batch")


@dataclass
class Counter:
    name: str  # what the axis is called
    marks: Marks


def find_counters(
    printout: Printout, scored: NDArray[np.bool_], request: Request
) -> tuple[Counter | None, Counter | None]:
    """The epochs and the steps. `scored` marks the rows that print a loss or score."""
    epochs = _named(printout, printout.named("epoch"), scored, request)
    steps = _named(printout, printout.named("step"), scored, request)
    bare = [_of_training(printout, marks, scored) for marks in printout.named("bare").values()]
    plain = [marks[~printout.is_bar[marks.rows]] for marks in bare]
    plain = [marks for marks in plain if marks.moves]
    bars = next((marks for marks in bare if printout.is_bar[marks.rows].any()), None)
    if not epochs and plain and (len(plain) > 1 or (steps and steps.marks.falls) or (bars and not steps)):
        epochs = Counter("epoch", plain.pop(0))  # the first of [3/12][100/500]
    if not steps and plain:
        first = printout.samples[int(printout.layout[plain[0].rows[0]])]
        steps = Counter("round" if _BOOSTED.search(first.text) and not epochs else "step", plain[0])
    if epochs or steps or not bars:
        return epochs, steps
    bars = bars[printout.is_bar[bars.rows]]
    if bars.falls < 2:
        return None, Counter("step", bars)
    passes = np.cumsum(np.diff(bars.values, prepend=np.inf) < 0).astype(float)
    return Counter("epoch", Marks(bars.rows, passes, np.full(len(bars), np.nan))), None


def _named(
    printout: Printout, candidates: dict[str, Marks], scored: NDArray[np.bool_], request: Request
) -> Counter | None:
    def order(label: str) -> tuple[object, ...]:
        marks, name = usable[label], request.heading(label).name
        rank = _PREFERRED.index(name) if name in _PREFERRED else 0
        is_chosen = request.heading(label).rank == FORCED
        return not is_chosen, not marks.moves, -np.count_nonzero(scored[marks.rows]), -len(marks), rank

    usable = {
        label: kept for label, marks in candidates.items() if len(kept := _counting(printout, marks, scored))
    }
    if not usable:
        return None
    first, *others = sorted(usable, key=order)
    marks = usable[first]
    # "iter 250: loss" and "step 250: val loss" are one counter if they keep in order.
    for label in others:
        other = usable[label][~printout.holds(marks)[usable[label].rows]]
        same_name = request.heading(label).name == request.heading(first).name
        if scored[other.rows].any() or (same_name and label.lower() == first.lower()):
            both = merged(marks, other)
            marks = both if both.falls <= max(marks.falls, other.falls) else marks
    return Counter(request.heading(first).name, marks)


def _counting(printout: Printout, marks: Marks, scored: NDArray[np.bool_]) -> Marks:
    """Without `step = 0` in printed source code: a counter moves, or stands beside a score or a total."""
    marks = marks[np.diff(marks.rows, prepend=-1) > 0]
    moving = printout.varies(marks.rows, marks.values)[printout.layout[marks.rows]]
    kept = marks[moving | scored[marks.rows] | (marks.totals > 0)]
    return kept if len(kept) or len(marks) > 1 else marks


def _of_training(printout: Printout, marks: Marks, scored: NDArray[np.bool_]) -> Marks:
    """Only lines with a score count, as data is loaded and saved by counters too."""
    alone = np.array([len(line.fields) == 1 and len(line.text) < 20 for line in printout.samples.values()])
    titles = np.isin(printout.layout[marks.rows], np.array(list(printout.samples))[alone]) & (
        marks.totals > 0
    )
    return marks[scored[marks.rows] | titles]


def at_rows(printout: Printout, counter: Marks, marks: Marks) -> Floats:
    """The counter's value for each of some numbers: that of its own line, or else the last one printed.

    A kind of line that comes before the first count and never after the last is counted by the line below it.
    NaN stands for a number above the first count, such as a setting.
    """
    above = np.searchsorted(counter.rows, marks.rows, side="right") - 1
    is_early = above < 0
    if not is_early.any():
        return counter.values[above]
    early, later = printout.layouts_of(marks.rows[is_early]), printout.layouts_of(marks.rows[~is_early])
    closing = printout.layouts_of(marks.rows[marks.rows > counter.rows[-1]])
    leads = (early & later & ~closing)[printout.layout[marks.rows]]
    position = np.where(leads, np.searchsorted(counter.rows, marks.rows), above)
    return np.where(position >= 0, counter.values[position], np.nan)


def budget_of(counter: Marks, last: float) -> float | None:
    """The last planned step, where the counter is printed as 125/3250."""
    totals = counter.totals[(counter.totals > 0) & (counter.totals < limits.MAGNITUDE)]
    if not len(totals) or totals[-1] < last:
        return None
    gaps = np.diff(np.unique(counter.values))
    spacing = float(np.median(gaps)) if len(gaps) else 1
    # A loop over range(100) ends at 99/100, and one that prints every tenth step at 90/100.
    left = totals[-1] - last
    return last if left < spacing or (left == spacing and counter.values.min() == 0) else float(totals[-1])
