"""What to ask where a console log can be read in more than one way. Each remedy can be pasted as it is."""

import re

import numpy as np

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.core.metrics import same_metric
from lcreport.core.values import Floats
from lcreport.readers.formats.console import pattern
from lcreport.readers.formats.console.fields import Field, Line
from lcreport.readers.formats.console.lines import is_held_out, is_measure
from lcreport.readers.formats.console.placing import Axis
from lcreport.readers.formats.console.printout import Printout, rows_of
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import FORCED
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Tag

ONLY_FINAL = "it holds final scores, not a curve. Print the loss and the step as training goes on."
_MOST_RESTARTS = 2  # a count that goes back more often than this may be that of batches


def no_scores(printout: Printout, text: str) -> NoCurve:
    values = {
        label: marks for label, marks in printout.named("value").items() if len(marks) > 2 and marks.moves
    }
    whole = [
        label for label, marks in values.items() if not (marks.values[np.isfinite(marks.values)] % 1).any()
    ]
    fractional = sorted(
        (label for label in values if label not in whole), key=lambda label: -len(values[label])
    )
    if fractional:
        names = listed(map(quoted, values), 6)
        counted = printout.named("epoch") or printout.named("step") or not whole
        options = pattern.column("train", fractional[0]) + (
            "" if counted else " " + pattern.column("step", whole[0])
        )
        return NoCurve(
            f"no loss or score is recognised among {names}. Say which is which (val= names validation), "
            f"as in: {options}"
        )
    if expression := pattern.by_position(text):
        return NoCurve(
            "its numbers have no names. If the first decimal number in a line is the training loss, use: "
            + pattern.suggested(expression)
        )
    return NoCurve(
        "no line prints a loss or score at a step. Give a log that has lines such as 'epoch 1 loss 0.5'."
    )


def no_counter(printout: Printout, labels: list[str], text: str) -> NoCurve:
    values = printout.named("value")
    label = max(labels, key=lambda name: len(values[name]), default=None)
    if label is None or len(values[label]) < 3:
        return NoCurve(ONLY_FINAL)
    line, field = _sample(printout, label, int(values[label].rows[0]))
    remedy = pattern.suggested(pattern.group(line, field, pattern.group_name(label)))
    return NoCurve(
        f"{quoted(label)} is printed without a step. If each line is a step of one run, use: {remedy}"
    )


def check_fold_count(count: int) -> None:
    if count > limits.CONSOLE_RUNS:
        raise NoCurve(
            f"it holds {count:,} folds or seeds, over the limit of {limits.CONSOLE_RUNS:,}. Split the file."
        )


def unambiguous(printout: Printout, axis: Axis, tags: list[Tag], request: Request) -> list[Tag]:
    """The tags that have one meaning. If the loss has two, or the counter has, ask."""
    scores = [tag for tag in tags if is_measure(tag.heading)]
    doubled = [tag for tag in scores if _is_doubled(printout, axis, tag)]
    losses = [tag for tag in doubled if "loss" in tag.label.lower()]
    if doubled and (losses or len(doubled) == len(scores)):
        raise _two_values(printout, axis, (losses or doubled)[0])
    _check_sides(printout, axis, scores)
    longest = max(scores, key=lambda tag: len(tag.track))
    restarts = len(longest.track.falls())
    if axis.name != "epoch" and restarts > _MOST_RESTARTS and not request.settings.keep_attempts:
        returns = longest.track.x[longest.track.falls()]
        if (returns == returns[0]).all():
            raise _many_restarts(printout, axis, scores, restarts)
    if doubled:
        names = listed(quoted(tag.label) for tag in doubled)
        text = (
            f"Left out, as printed several times at each {axis.name}: {names}. --pattern can tell them apart."
        )
        printout.notes.append(Note("repeated_name_dropped", text))
    _note_unnamed(printout, axis, scores)
    return [tag for tag in tags if all(tag is not other for other in doubled)]


def _check_sides(printout: Printout, axis: Axis, scores: list[Tag]) -> None:
    """A plain "loss" on a line of its own, below each "train loss", may well be validation under another title."""
    losses = [tag for tag in scores if same_metric(tag.heading.name, "loss")]
    if any(tag.is_held_out or tag.heading.rank == FORCED for tag in losses):
        return
    is_partial = axis.batches | printout.is_bar
    whole = {tag.heading.split: tag for tag in losses if not is_partial[rows_of(tag.track)].any()}
    if len(whole) < 2:
        return
    train, plain = whole["train"], whole[None]
    is_apart = not np.isin(rows_of(plain.track), rows_of(train.track)).any()
    is_alongside = 1 < len(plain.track) <= len(train.track) and np.isin(plain.track.x, train.track.x).all()
    if is_apart and is_alongside and not np.isin(plain.track.y, train.track.y).all():
        sides = {"train": train, "val": plain}
        order = sorted(sides, key=lambda side: rows_of(sides[side].track)[0])
        samples = {
            side: _sample(printout, sides[side].label, int(rows_of(sides[side].track)[0])) for side in order
        }
        x = np.sort(np.concatenate([train.track.x, plain.track.x]))
        raise Unreadable(
            f"{quoted(plain.label)} is printed beside {quoted(train.label)}, and nothing says what it is measured "
            f"on. To leave it out, add {pattern.column('train', train.label)}. "
            f"If it is validation, use: {_pair_pattern(printout, axis, plain.label, samples, x)}"
        )


def _note_unnamed(printout: Printout, axis: Axis, scores: list[Tag]) -> None:
    rows = np.concatenate([axis.counter.rows, *(rows_of(tag.track) for tag in scores)])
    for layout in np.flatnonzero(np.bincount(printout.layout[rows]) >= 3).tolist():
        line = printout.samples[layout]
        if numbers := [line.text[start:end] for start, end in line.unnamed if "." in line.text[start:end]]:
            text = f"Left out, as they have no name: numbers such as the {numbers[0]} in {quoted(line.text)}."
            printout.notes.append(Note("unnamed_value_dropped", f"{text} --pattern can name them."))
            return


def _is_doubled(printout: Printout, axis: Axis, tag: Tag) -> bool:
    """Whether most steps have several values. Batches and Hugging Face's rounded epochs rightly do."""
    x, rows = tag.track.x, rows_of(tag.track)
    repeats = np.diff(x) == 0
    if axis.batches[rows].all() or (x % 1).any() or repeats.sum() < max((len(x) - repeats.sum()) / 2, 2):
        return False
    per_step = len(x) / (len(x) - repeats.sum())
    alike = len(np.unique(printout.layout[rows])) == 1 and len(np.unique(rows)) == len(rows)
    ranked = re.search(r"(?i)rank|worker", printout.samples[int(printout.layout[rows[0]])].text)
    return not (alike and (per_step > 2.5 or ranked))  # one line from each of many processes


def _sample(printout: Printout, label: str, row: int) -> tuple[Line, Field]:
    line = printout.samples[int(printout.layout[row])]
    values = [each for each in line.fields if each.role == "value"]
    return line, next((each for each in values if label.endswith(each.label)), values[0])


def _pair_pattern(
    printout: Printout, axis: Axis, label: str, samples: dict[str, tuple[Line, Field]], x: Floats
) -> str:
    """The option that reads two values of one name, in the order of printing, as these two sides.

    `x` has the step of each value.
    """
    first, second = (
        pattern.group(*sample, pattern.group_name(label, side)) for side, sample in samples.items()
    )
    line = printout.samples[int(printout.layout[axis.counter.rows[-1]])]
    role = "epoch" if axis.name == "epoch" else "step"
    counter = next((pattern.group(line, each, role) for each in line.fields if each.role == role), "")
    counts = np.diff(np.flatnonzero(np.diff(x, prepend=np.nan) != 0), append=len(x))
    if not counter or ((counts[:-1] == 2).all() and counts[-1] <= 2):
        return pattern.suggested(counter, rf"{first}[\s\S]*?{second}")
    return pattern.suggested(pattern.within_a_step(counter, role, first, second))


def _two_values(printout: Printout, axis: Axis, tag: Tag) -> Unreadable:
    position = int(np.argmax(np.diff(tag.track.x) == 0))
    first, second = (
        _sample(printout, tag.label, int(row)) for row in rows_of(tag.track)[position : position + 2]
    )
    sides = ("val", "test") if is_held_out(tag.heading) else ("train", "val")
    remedy = _pair_pattern(
        printout, axis, tag.label, dict(zip(sides, (first, second), strict=True)), tag.track.x
    )
    meanings = (
        "validation and the second a test"
        if is_held_out(tag.heading)
        else "training and the second validation"
    )
    return Unreadable(
        f"{quoted(tag.label)} is printed more than once at each {axis.name}, and nothing tells the values apart. "
        f"If the first is {meanings}, use: {remedy}"
    )


def _many_restarts(printout: Printout, axis: Axis, scores: list[Tag], restarts: int) -> Unreadable:
    groups = {}
    for tag in scores:
        line, field = _sample(printout, tag.label, int(rows_of(tag.track)[0]))
        name = pattern.group_name(tag.label)
        groups[name] = pattern.group(line, field, name)
    return Unreadable(
        f"the {axis.name} starts again {restarts:,} times, and no epoch is printed. For separate runs, add "
        f"--keep-attempts. For the epochs of one run, use: {pattern.suggested(*groups.values())}"
    )
