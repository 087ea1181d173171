"""Leave out what a program prints around its curve: settings, closing tests, and echoes of a score."""

import numpy as np

from lcreport.core.curves import Note
from lcreport.core.metrics import same_metric
from lcreport.readers.formats.console.lines import is_measure
from lcreport.readers.formats.console.placing import Axis
from lcreport.readers.formats.console.printout import Marks, Printout, rows_of
from lcreport.readers.headings.meaning import FORCED, words_of
from lcreport.readers.headings.vocabulary import MEANS
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.runs.logs import Tag

_ROUNDING = 1e-4  # a remark often has four decimals where the score has more


def without_one_offs(printout: Printout, scores: list[str], counters: list[Marks]) -> dict[str, Marks]:
    """The values of the kinds of line that have a counter, or that come back as the count goes on.

    The others are settings, a closing test, or a table such as a sweep over thresholds.
    """
    values, layout = printout.named("value"), printout.layout
    counted = printout.holds(*counters)
    rows = np.flatnonzero(printout.holds(*values.values()))
    moments = np.cumsum(counted)[rows] if any(marks.moves for marks in counters) else rows
    comes_back = printout.varies(rows, moments)
    if not any(comes_back[layout[values[label].rows]].any() for label in scores):
        return values
    start = min((marks.rows[0] for marks in counters), default=0)
    kept, lost = {}, []
    for label, marks in values.items():
        has_counter = counted[marks.rows]
        is_setting = marks.rows[0] < start and not marks.moves and not has_counter.any()
        if is_setting:  # printed again when the run is resumed
            continue
        regular = has_counter | comes_back[layout[marks.rows]]
        if label in scores and (marks.rows[~regular] > start).any():
            lost.append(quoted(label))
        if regular.any():
            kept[label] = marks if regular.all() else marks[regular]
    if lost:
        text = f"Left out, as printed at one moment and without a step: {listed(lost)}."
        printout.notes.append(Note("lone_value_dropped", text))
    return kept


def without_echoes(tags: list[Tag]) -> list[Tag]:
    """A remark in any language may repeat some of a score's values under another name."""
    scores = [tag for tag in tags if is_measure(tag.heading)]
    return [tag for tag in tags if not any(_echoes(tag, score) for score in scores if score is not tag)]


def _echoes(tag: Tag, score: Tag) -> bool:
    if tag.heading.rank == FORCED or len(tag.track) > len(score.track):
        return False
    if is_measure(tag.heading):
        is_namesake = tag.heading.split == score.heading.split and same_metric(
            tag.heading.name, score.heading.name
        )
        is_shorter = len(tag.track) < len(score.track)
        return is_namesake and is_shorter and bool(np.isin(tag.track.y, score.track.y).all())
    if tag.heading.role != "unknown":
        return False
    above = np.searchsorted(rows_of(score.track), rows_of(tag.track)) - 1
    return bool(above[0] >= 0 and np.allclose(tag.track.y, score.track.y[above], atol=_ROUNDING))


def without_summed_batches(tags: list[Tag], axis: Axis) -> list[Tag]:
    """An epoch's "mean loss" or "train loss" wins over the "loss" of its batches."""
    training = [tag for tag in tags if is_measure(tag.heading) and not tag.is_held_out]
    batches = [tag for tag in training if axis.batches[rows_of(tag.track)].all()]
    sums = [
        tag
        for tag in training
        if len(tag.track) > 1 and not axis.batches[rows_of(tag.track)].any() and _says_training(tag)
    ]
    summed = {
        tag.label
        for tag in batches
        if tag.heading.rank != FORCED and any(same_metric(tag.heading.name, one.heading.name) for one in sums)
    }
    return [tag for tag in tags if tag.label not in summed]


def _says_training(tag: Tag) -> bool:
    is_mean = not MEANS.isdisjoint(words_of(tag.label.lower()))
    return tag.heading.split == "train" or tag.heading.cadence == "epoch" or is_mean
