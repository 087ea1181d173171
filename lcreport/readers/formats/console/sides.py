"""How one line says that the next is validation. A side is 1 for validation, 2 for test and 0 for none."""

import re

import numpy as np

from lcreport.core.curves import Note
from lcreport.readers.formats.console.fields import Line
from lcreport.readers.formats.console.lines import is_held_out, is_measure
from lcreport.readers.formats.console.printout import Marks, Printout, Rows
from lcreport.readers.phrases import quoted
from lcreport.readers.request import Request

_VALIDATION_SCORE = re.compile(r"\b(?:val|dev|eval)\w*[ ._/]*(?:loss|acc)\D{0,30}\d\.\d", re.IGNORECASE)


def side_below(line: Line, request: Request) -> int:
    """The side that a line leaves for the next, or -1 for no change."""
    measures = [meaning for each in line.fields if is_measure(meaning := request.heading(each.label))]
    counts = any(each.role != "value" for each in line.fields)
    is_title = not measures and not line.is_bar and not line.is_remark and len(line.text) < 120
    if line.side and (is_title or (measures and all(map(is_held_out, measures)))):
        split = request.heading(line.side).split or "val"
        return ("train", "val", "test").index(split)
    return 0 if (counts and not line.is_bar) or (line.side and measures) else -1


def second_at_a_step(marks: Marks, titles: Rows, counters: list[Marks]) -> Rows:
    """The side of each value in lines that have their own counter, from `titles`, the side that each row announces.

    In "epoch 1 loss 0.5", "Evaluating", "epoch 1 loss 0.6", the second loss is validation. But a title may also
    close an evaluation, so it counts only where the line under it always repeats a step, after its training.
    """
    side: Rows = np.where(marks.rows > 0, titles[marks.rows - 1], 0)
    if np.count_nonzero(side) < 2 or side.all():
        return np.zeros_like(side)
    repeats = np.ones(len(marks) - 1, dtype=bool)  # whether the next value has the same counters
    for counter in counters:
        at_row = np.full(len(titles), -1.0)
        at_row[counter.rows] = counter.values
        counts = at_row[marks.rows]
        repeats &= counts[1:] == counts[:-1]
    closes_a_step = repeats & ~np.append(repeats[1:] & (side[2:] == 0), False)
    # The very first value may be a check before training.
    return side if closes_a_step[side[1:] > 0].all() else np.zeros_like(side)


def only_in_remarks(lines: list[Line], printout: Printout, request: Request) -> list[Note]:
    """Remarks on the best value so far make no curve. Say so where they are all that there is of validation."""
    if any(is_held_out(request.heading(label)) for label in printout.named("value")):
        return []
    remark = next((line.text for line in lines if line.is_remark and _VALIDATION_SCORE.search(line.text)), "")
    text = f"Validation is printed only in remarks such as {quoted(remark)}, which are left out. --pattern reads them."
    return [Note("remarks_dropped", text)] if remark else []
