"""Put each printed number on the run's axis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.formats.console.counters import Counter, at_rows, budget_of
from lcreport.readers.formats.console.printout import Marks, Printout
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables import cells


@dataclass
class Axis:
    name: str
    counter: Marks
    batches: NDArray[np.bool_]  # the rows that report a batch, and not a whole step of this axis
    budget: float | None = None


def choose_axis(
    printout: Printout,
    epochs: Counter | None,
    steps: Counter | None,
    train: list[Marks],
    held_out: list[Marks],
) -> Axis:
    """Epochs where the log sums each of them up, and otherwise steps that run through the whole log."""
    batches = np.zeros(len(printout.layout), dtype=bool)
    if steps:
        batches = _validation_batches(printout, steps.marks, train, held_out)
        steps = Counter(steps.name, steps.marks[~batches[steps.marks.rows]])
    is_early = epochs and steps and not epochs.marks.moves and (steps.marks.values < steps.marks.totals).any()
    if epochs and not is_early and not (steps and steps.marks.moves):
        return _axis(epochs, batches)
    assert steps is not None
    if not epochs or not epochs.marks.moves:
        axis = _axis(steps, batches)
        if epochs and (epochs.marks.totals > 1).any() and axis.budget and not steps.marks.falls:
            axis.budget *= float(np.nanmax(epochs.marks.totals))
        return axis
    stepped = printout.holds(steps.marks)
    within = [marks[stepped[marks.rows]] for marks in held_out]
    validates_within = any(len(marks) > 1.5 * len(np.unique(epochs.marks.values)) for marks in within)
    if not (validates_within or _steps_come_first(printout, steps.marks)) and _sums_up_epochs(
        printout, epochs.marks, stepped, held_out or train
    ):
        if _several_to_an_epoch(printout, epochs, steps):
            batches = batches | stepped
        return _axis(epochs, batches)
    return _through_epochs(printout, epochs, steps, batches)


def _axis(counter: Counter, batches: NDArray[np.bool_]) -> Axis:
    return Axis(
        counter.name, counter.marks, batches, budget_of(counter.marks, float(counter.marks.values[-1]))
    )


def _steps_come_first(printout: Printout, steps: Marks) -> bool:
    """In "Step 10000 | reward 5.2 | Episodes: 16", the steps are the axis and the episodes a tally."""
    line = printout.samples.get(int(printout.layout[steps.rows[-1]]))
    roles = [each.role for each in line.fields] if line else []
    return not steps.falls and roles[:1] == ["step"] and "epoch" in roles and roles.index("epoch") > 1


def _validation_batches(
    printout: Printout, steps: Marks, train: list[Marks], held_out: list[Marks]
) -> NDArray[np.bool_]:
    """The rows of "Test: [10/79]", whose counter starts again with each validation."""
    only_held_out = printout.holds(*held_out) & ~printout.holds(*train)
    own = only_held_out[steps.rows]
    counts = steps[own]
    following = np.count_nonzero(own[1:] & own[:-1])
    totals = counts.totals[counts.totals > 0]
    other_total = len(totals) and not np.isin(totals, steps.totals[~own]).any()
    if len(counts) < len(steps) and (other_total or (counts.falls and following >= len(counts) / 2)):
        return printout.holds(counts)
    return np.zeros(len(printout.layout), dtype=bool)


def _several_to_an_epoch(printout: Printout, epochs: Counter, steps: Counter) -> bool:
    return bool((np.diff(at_rows(printout, epochs.marks, steps.marks)) == 0).any())


def _sums_up_epochs(
    printout: Printout, epochs: Marks, stepped: NDArray[np.bool_], scores: list[Marks]
) -> bool:
    """Whether the scores are printed once in each epoch, and never between."""
    for marks in scores:
        marks = marks[~printout.is_bar[marks.rows]] if not printout.is_bar[marks.rows].all() else marks
        whole = marks[~stepped[marks.rows]]
        x = at_rows(printout, epochs, whole if len(whole) >= 2 else marks)
        repeats = np.count_nonzero(np.diff(x) == 0)
        bars_only = printout.is_bar[marks.rows].all() and not stepped[marks.rows].any()
        if len(x) >= 2 and (repeats <= len(x) // 10 or bars_only) and not (x % 1).any():
            return True
    return False


def _through_epochs(printout: Printout, epochs: Counter, steps: Counter, batches: NDArray[np.bool_]) -> Axis:
    """Steps that start again in each epoch are counted on."""
    marks = steps.marks
    epoch = np.nan_to_num(at_rows(printout, epochs.marks, marks), nan=epochs.marks.values[0])
    turns = np.diff(epoch) > 0
    if not turns.any() or np.mean(np.diff(marks.values)[turns] <= 0) <= 0.5:
        axis = _axis(steps, batches)
    else:
        spacing = float(np.median(np.abs(np.diff(np.unique(marks.values)))))
        length = float(marks.values.max()) + (spacing if marks.values.min() == 0 else 0)
        if (marks.totals > 0).any():
            length = max(float(np.nanmax(marks.totals)), float(marks.values.max()))
        first = min(float(epoch.min()), 1)
        counted = Marks(marks.rows, (epoch - first) * length + marks.values, marks.totals * np.nan)
        planned = budget_of(epochs.marks, float(epoch[-1]))
        if planned is not None:
            counted.totals[:] = (planned - first + 1) * length
        axis = _axis(Counter(steps.name, counted), batches)
        text = f"The count starts again in each {epochs.name}, so it is carried on, at {length:,.0f} to each."
        printout.notes.append(Note("steps_counted_on", text))
    return axis


def place(printout: Printout, axis: Axis, marks: Marks, *, held_out: bool) -> Track:
    """One name's numbers on the axis. A line that sums up wins over a bar, and over lines for batches."""
    x = at_rows(printout, axis.counter, marks)
    marks, x = marks[~np.isnan(x)], x[~np.isnan(x)]
    is_bar, is_batch = printout.is_bar[marks.rows], axis.batches[marks.rows]
    counted = printout.holds(axis.counter)[marks.rows]
    summing = ~is_bar & ~is_batch
    if np.count_nonzero(summing) >= max(len(np.unique(x)) / 2, 1):
        # Of two lines at one step, the one that names the step is the step's own.
        keep = summing & (counted | ~np.isin(x, x[summing & counted]) | (axis.name == "epoch"))
        if held_out and not np.isin(marks.values[summing], marks.values[keep]).all():
            text = f"Left out: validation values printed without a {axis.name}, below a line that has one."
            printout.notes.append(Note("uncounted_value_dropped", text))
    elif np.count_nonzero(is_batch & ~is_bar) and not held_out:
        keep = is_batch & ~is_bar
    elif is_bar.any():
        keep = _last_frames(printout, marks, x, is_bar)
    else:
        keep = is_batch
    track = Track(x, marks.values, marks.rows.astype(float))[keep]
    if not len(track):
        return track
    is_new = (np.diff(track.x, prepend=np.nan) != 0) | np.append(True, track.y[1:] != track.y[:-1])
    if axis.name == "epoch" and not held_out and not (track.x % 1).any():
        is_many = np.count_nonzero(is_new) > 2.5 * len(np.unique(track.x)) and not counted[keep].all()
        if is_many or axis.batches[marks.rows[keep]].all():
            return _spread(track)
    return track[is_new]  # a logger with two handlers prints everything twice


def _last_frames(printout: Printout, marks: Marks, x: Floats, is_bar: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The frame that each step leaves on the screen. A bar of another length is another loop's."""
    done, total = np.full((2, len(printout.layout)), np.nan)
    if bars := printout.named("bare").get("0"):
        done[bars.rows], total[bars.rows] = bars.values, bars.totals
    done, total = done[marks.rows], total[marks.rows]
    first_of_step = np.flatnonzero(is_bar)[np.diff(x[is_bar], prepend=np.nan) != 0]
    own_total = total[first_of_step][np.searchsorted(first_of_step, np.arange(len(x)), side="right") - 1]
    frames = np.flatnonzero(is_bar & ((total == own_total) | np.isnan(total)))
    frames = frames[np.diff(x[frames], append=np.nan) != 0]
    # An unfinished epoch's bar shows the epoch before it, or a mean of some batches.
    if (
        len(frames) > 1
        and (done[frames[:-1]] == total[frames[:-1]]).all()
        and done[frames[-1]] < total[frames[-1]]
    ):
        frames = frames[:-1]
    keep = np.zeros(len(x), dtype=bool)
    keep[frames] = True
    return keep


def with_best_round(printout: Printout, label: str, track: Track) -> Track:
    """A booster that prints every hundredth round closes with its best one, which lies between them."""
    if not printout.recalled or track.clock is None or not len(track) or len(track.falls()):
        return track
    row, line = max(printout.recalled.items())
    printed = {each.label: cells.number(line.text[slice(*each.span)]) for each in line.fields}
    x, y = printed.get(""), printed.get(label)
    if x is None or y is None or x in track.x or row < track.clock[-1]:
        return track
    at = int(np.searchsorted(track.x, x))
    clock = np.insert(track.clock, at, track.clock[max(at - 1, 0)])
    return Track(np.insert(track.x, at, x), np.insert(track.y, at, y), clock)


def _spread(track: Track) -> Track:
    """Lay an epoch's batches evenly before its end: four lines of epoch 3 stand at 2.25, 2.5, 2.75 and 3."""
    starts = np.flatnonzero(np.diff(track.x, prepend=np.nan) != 0)
    counts = np.diff(starts, append=len(track))
    planned = counts.copy()
    planned[-1] = counts[-2:].max()  # the last epoch may still be running
    place_within = np.arange(len(track)) - np.repeat(starts, counts) + 1
    return Track(track.x - 1 + place_within / np.repeat(planned, counts), track.y, track.clock)
