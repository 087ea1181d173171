"""The runs of a log that trains more than once."""

from collections.abc import Iterator

import numpy as np

from lcreport.readers.formats.console import questions
from lcreport.readers.formats.console.printout import Printout


def runs_in(printout: Printout) -> Iterator[tuple[str, Printout]]:
    """Each run, with what follows the model's name: one for each fold, seed or title."""
    counters = [marks for role in ("epoch", "step", "bare") for marks in printout.named(role).values()]
    folds = {label: marks for label, marks in printout.named("fold").items() if marks.moves}
    if not any(marks.falls for marks in counters):
        yield "", printout
        return
    if not folds:
        yield from _titled(printout)
        return
    label = max(folds, key=lambda name: len(folds[name]))
    marks = folds[label]
    numbers = list(dict.fromkeys(marks.values.tolist()))
    questions.check_fold_count(len(numbers))
    owner = marks.values[(np.searchsorted(marks.rows, np.arange(len(printout.layout)), "right") - 1).clip(0)]
    for number in numbers:
        yield f"{label.lower()} {number:g}", printout.part(owner == number)


def _titled(printout: Printout) -> Iterator[tuple[str, Printout]]:
    """Where the epochs start again under another title, as in "Fine-tune epoch 1", another run starts."""
    epochs = max(printout.named("epoch").values(), key=len, default=None)
    if epochs is None or not printout.samples:
        yield "", printout
        return
    starts = epochs.rows[np.append(True, np.diff(epochs.values) < 0)]
    titles = [printout.samples[layout].title for layout in printout.layout[starts].tolist()]
    distinct = {title: number for number, title in enumerate(dict.fromkeys(titles))}
    questions.check_fold_count(len(distinct))
    position = (np.searchsorted(starts, np.arange(len(printout.layout)), "right") - 1).clip(0)
    owner = np.array([distinct[title] for title in titles])[position]
    for title, number in distinct.items():
        yield title if len(distinct) > 1 else "", printout.part(owner == number)
