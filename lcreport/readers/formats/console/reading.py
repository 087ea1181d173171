"""From the text of a console log to its runs."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec.structs import replace as with_fields

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.core.metrics import metric_key
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats.console import pattern, questions, strays, ultralytics
from lcreport.readers.formats.console.counters import Counter, find_counters
from lcreport.readers.formats.console.ending import stopped_early
from lcreport.readers.formats.console.lines import is_held_out, is_measure
from lcreport.readers.formats.console.parts import attempts_in, runs_in
from lcreport.readers.formats.console.placing import choose_axis, place, with_best_round
from lcreport.readers.formats.console.printout import Marks, Printout
from lcreport.readers.formats.console.scanning import as_lines, scan
from lcreport.readers.found import NoCurve
from lcreport.readers.headings.meaning import FORCED
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import Column, StatedFacts, Table


def items_in(source: OpenFile) -> Iterator[Log | Table]:
    request = source.request
    expression = request.settings.pattern and pattern.compiled(request.settings.pattern)
    text = as_lines(source.text())
    if not expression and (table_log := ultralytics.log_in(text, request)):
        yield table_log
        return
    printout = pattern.matched(text, expression, request) if expression else scan(text, request)
    if expression:  # whatever the user named is wanted
        scores = printout.named("value")
    else:
        scores = {
            label: marks
            for label, marks in printout.named("value").items()
            if is_measure(request.heading(label))
        }
    if not scores:
        raise questions.no_scores(printout, text)
    if request.searching and not expression and not _repeats(printout, scores):
        raise NoCurve("no line with a loss or score is printed again and again")
    if table := _size_table(printout, scores, request):
        yield table
        return
    runs = [
        attempt
        for suffix, part in runs_in(printout, request)
        for attempt in attempts_in(part, suffix, scores, request)
    ]
    logs = []
    for suffix, part in runs:
        if log := _log(part, [label for label in scores if label in part.named("value")], text, request):
            last = max(tag.track.x[-1] for tag in log.tags)
            stopped = is_short = bool(last < (log.facts.budget or last))
            if part is runs[-1][1]:  # the earlier ones are over in any case
                stopped = stopped_early(text, request, short_of_budget=is_short)
            logs.append(replace(log, facts=with_fields(log.facts, stopped_early=stopped), suffix=suffix))
    if len(logs) > 1 and all(len(tag.track) == 1 for log in logs for tag in log.tags):
        raise NoCurve(questions.ONLY_FINAL)
    yield from logs


def _repeats(printout: Printout, scores: dict[str, Marks]) -> bool:
    """A program prints the same line many times. Prose and summaries do not."""
    return any(np.bincount(printout.layout[marks.rows]).max() >= 3 for marks in scores.values())


def _size_table(printout: Printout, scores: dict[str, Marks], request: Request) -> Table | None:
    """Lines such as "size 100: train 0.9, val 0.8" are the rows of a size or parameter curve."""
    if any(marks.moves for role in ("epoch", "step") for marks in printout.named(role).values()):
        return None
    values = printout.named("value")
    for label, axis in values.items():
        if request.heading(label).role in ("size", "param") and axis.moves:
            columns: dict[str, Column] = {
                name: marks.values
                for name, marks in (printout.named("fold") | values).items()
                if np.array_equal(marks.rows, axis.rows)
            }
            if columns.keys() & scores.keys():
                return Table(columns, notes=tuple(printout.notes))
    return None


def _log(printout: Printout, scores: list[str], text: str, request: Request) -> Log | None:
    values = printout.named("value")
    if not scores:
        return None
    epochs, steps = find_counters(printout, printout.holds(*(values[label] for label in scores)), request)
    counters = [counter.marks for counter in (epochs, steps) if counter]
    values = strays.without_one_offs(printout, scores, counters)
    scores = [label for label in scores if label in values]
    is_stuck = not any(marks.moves or (marks.totals > 0).any() for marks in counters)
    if not counters or (is_stuck and any(len(values[label]) >= 5 for label in scores)):
        epochs = None
        steps = _by_order(printout, {label: values[label] for label in scores}, text, request)
    held_out = [label for label in scores if is_held_out(request.heading(label))]
    train = [values[label] for label in scores if label not in held_out]
    axis = choose_axis(printout, epochs, steps, train, [values[label] for label in held_out])
    tags = []
    for label, marks in values.items():
        meaning = request.heading(label)
        track = place(printout, axis, marks, held_out=is_held_out(meaning))
        if axis.name == "round":
            track = with_best_round(printout, label, track)
        if len(track) > 1 or (len(track) and label in scores):
            tags.append(Tag(label, meaning, track, axis.name))
    if not any(tag.label in scores for tag in tags):
        raise questions.no_scores(printout, text)
    if not request.settings.pattern:
        tags = strays.without_summed_batches(strays.without_echoes(tags), axis)
        tags = questions.unambiguous(printout, axis, tags, request)
        tags = _on_one_scale(tags, printout.shares)
    tags += _chosen_counters(printout, axis.name, request)
    is_boosted = axis.name == "round" and not printout.named("step")
    return Log(
        tags,
        StatedFacts(budget=axis.budget, learner="trees" if is_boosted else None),
        tuple(dict.fromkeys(printout.notes)),
        needs_steps=request.searching,
    )


def _chosen_counters(printout: Printout, x_name: str, request: Request) -> Iterator[Tag]:
    """The counters that --column names, so that it is seen to have found them."""
    for (role, label), marks in printout.marks.items():
        if role != "value" and len(marks) and (meaning := request.heading(label)).rank == FORCED:
            yield Tag(label, meaning, Track(marks.values, marks.values, marks.rows.astype(float)), x_name)


def _on_one_scale(tags: list[Tag], shares: set[str]) -> list[Tag]:
    """Beside a plain "accuracy 71.2", the same metric's 70.4% is 70.4 and not 0.704."""
    out_of_100 = {
        metric_key(tag.heading.name)
        for tag in tags
        if tag.label not in shares and 1 < tag.track.y[np.isfinite(tag.track.y)].max(initial=0) <= 100
    }
    return [
        replace(tag, track=replace(tag.track, y=np.minimum(tag.track.y, limits.MAGNITUDE) * 100))
        if tag.label in shares and metric_key(tag.heading.name) in out_of_100
        else tag
        for tag in tags
    ]


def _by_order(printout: Printout, scores: dict[str, Marks], text: str, request: Request) -> Counter:
    """Without any counter, the lines of the commonest loss are counted."""
    wanted = [
        marks
        for label, marks in scores.items()
        if request.settings.pattern or "loss" in label.lower() or request.heading(label).rank == FORCED
    ]
    most = max(wanted, key=len, default=None)
    if most is None or (len(most) < (5 if request.searching else 3) and not request.settings.pattern):
        raise questions.no_counter(printout, list(scores), text)
    rows = np.unique(most.rows)
    printout.notes.append(Note("steps_counted", "No step is printed, so the lines are counted from 1."))
    return Counter("step", Marks(rows, np.arange(1.0, len(rows) + 1), np.full(len(rows), np.nan)))
