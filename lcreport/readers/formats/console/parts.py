"""The runs of a log that trains more than once."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.readers.formats.console import questions, titles
from lcreport.readers.formats.console.counters import at_rows, find_counters
from lcreport.readers.formats.console.lines import is_held_out
from lcreport.readers.formats.console.printout import Marks, Printout
from lcreport.readers.phrases import joined_name
from lcreport.readers.request import Request


def runs_in(printout: Printout, request: Request) -> Iterator[tuple[str, Printout]]:
    """Each run, with what follows the model's name: one for each fold, seed or title."""
    counters = [marks for role in ("epoch", "step", "bare") for marks in printout.named(role).values()]
    folds = {label: marks for label, marks in printout.named("fold").items() if marks.moves}
    if not any(marks.falls for marks in counters):
        yield "", printout
        return
    if not folds:
        yield from _titled(printout, request)
        return
    label = max(folds, key=lambda name: len(folds[name]))
    marks = folds[label]
    numbers = list(dict.fromkeys(marks.values.tolist()))
    questions.check_fold_count(len(numbers))
    owner = marks.values[(np.searchsorted(marks.rows, np.arange(len(printout.layout)), "right") - 1).clip(0)]
    for number in numbers:
        yield f"{label.lower()} {number:g}", printout.part(owner == number)


def _titled(printout: Printout, request: Request) -> Iterator[tuple[str, Printout]]:
    """Where the epochs start again under another title, as in "Fine-tune epoch 1", another run starts."""
    epochs = max(printout.named("epoch").values(), key=len, default=None)
    if epochs is None or not printout.samples:
        yield "", printout
        return
    falls = np.diff(epochs.values) < 0
    firsts, lasts = epochs[np.append(True, falls)], epochs[np.append(falls, True)]
    starts = firsts.rows
    names = titles.before_the_epoch(printout, starts.tolist(), request)
    if len(set(names)) == 1 < len(names) <= limits.CONSOLE_RUNS and not firsts.moves:
        spans = list(zip(starts.tolist(), lasts.rows.tolist(), strict=True))
        names = titles.of_whole_runs(printout, spans) or names
    distinct = {title: number for number, title in enumerate(dict.fromkeys(names))}
    questions.check_fold_count(len(distinct))
    position = (np.searchsorted(starts, np.arange(len(printout.layout)), "right") - 1).clip(0)
    owner = np.array([distinct[title] for title in names])[position]
    for title, number in distinct.items():
        yield title if len(distinct) > 1 else "", printout.part(owner == number)


def attempts_in(
    printout: Printout, suffix: str, scores: Iterable[str], request: Request
) -> Iterator[tuple[str, Printout]]:
    """Loggers append, so a file often holds several runs from scratch. The last counts, unless all are asked for."""
    starts = _fresh_starts(printout, scores, request)
    rows = np.arange(len(printout.layout))
    if not starts:
        yield suffix, printout
    elif request.settings.keep_attempts:
        questions.check_fold_count(len(starts) + 1)
        for number, (start, end) in enumerate(pairwise([0, *starts, len(rows)]), 1):
            yield joined_name(suffix, f"attempt {number}"), printout.part((start <= rows) & (rows < end))
    else:
        last = printout.part(rows >= starts[-1])
        text = (
            f"The log holds {len(starts) + 1:,} runs, one after another, and only the last is shown. "
            "--keep-attempts shows every attempt."
        )
        last.notes.append(Note("restarted", text))
        yield suffix, last


def _fresh_starts(printout: Printout, scores: Iterable[str], request: Request) -> list[int]:
    """The rows at which the log is back in its first epoch: at its first batch, or with another number of them.

    A run that is resumed goes back only to its checkpoint, over the same data.
    """
    values = printout.named("value")
    training = [
        values[label] for label in scores if label in values and not is_held_out(request.heading(label))
    ]
    if not training:
        return []
    epochs, steps = find_counters(printout, printout.holds(*training), request)
    if not epochs:
        return []
    # The score that is printed in most epochs, in its usual kind of line.
    main = max(
        training,
        key=lambda marks: (
            np.count_nonzero(np.diff(np.searchsorted(epochs.marks.rows, marks.rows))),
            len(marks),
        ),
    )
    main = main[printout.layout[main.rows] == np.bincount(printout.layout[main.rows]).argmax()]
    epoch = at_rows(printout, epochs.marks, main)
    main, epoch = main[~np.isnan(epoch)], epoch[~np.isnan(epoch)]
    if len(main) < 2:
        return []
    step, total = np.zeros((2, len(printout.layout)))
    if steps:
        step[steps.marks.rows], total[steps.marks.rows] = (
            steps.marks.values,
            np.nan_to_num(steps.marks.totals),
        )
    step, total = step[main.rows], total[main.rows]
    is_first_epoch = epoch[1:] <= epoch[0]
    is_first_step = step[1:] <= step[0]
    has_other_data = np.diff(total) != 0
    starts_epoch_again = (np.diff(epoch) == 0) & (((np.diff(step) < 0) & is_first_step) | has_other_data)
    if np.count_nonzero(starts_epoch_again & ~is_first_epoch) > 1:  # each epoch has several loops
        starts_epoch_again[:] = False
    goes_back = (np.diff(epoch) < 0) & (is_first_step | has_other_data)
    return [
        _opening_row(epochs.marks, int(main.rows[at]), int(main.rows[at + 1]), float(epoch[at + 1]))
        for at in np.flatnonzero(is_first_epoch & (goes_back | starts_epoch_again)).tolist()
    ]


def _opening_row(epochs: Marks, last_score: int, first_score: int, first_epoch: float) -> int:
    """Between the scores of two runs, the second begins where its epoch is first announced."""
    between = epochs[(last_score < epochs.rows) & (epochs.rows < first_score)]
    return int(between.rows[between.values <= first_epoch].min(initial=first_score))
