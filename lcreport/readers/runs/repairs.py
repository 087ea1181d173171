"""Repairs that need a run's training and validation side by side."""

from dataclasses import replace

import numpy as np

from lcreport.base import limits
from lcreport.base.english import counted, plural
from lcreport.core.curves import Note
from lcreport.core.metrics import identify
from lcreport.readers.runs.logs import Tag
from lcreport.readers.runs.steps import Track


def without_placeholders(train: Tag, val: Tag, notes: list[Note]) -> Tag | None:
    """Some trainers write 0 or −1 where they did not validate, or repeat the last value after the first."""
    y = val.track.y
    if identify(val.heading.name).name != "Loss" or not (train.track.y > 0).all():
        return val
    blank = (y == 0) | (y == -1)
    gaps = np.count_nonzero(blank[:-1] & ~blank[1:])  # a loss that reaches zero stays there
    if not blank[0] and gaps < 2:
        return val
    real = ~blank & np.append(True, y[1:] != y[:-1])
    skipped = counted(int((~real).sum()), val.x_name)
    text = f"Validation was skipped at {skipped}, logged as 0, −1 or a repeat. These are left out."
    notes.append(Note("validation_skipped", text))
    return replace(val, track=val.track[real]) if real.any() else None


def on_one_axis(train: Tag, val: Tag, notes: list[Note]) -> tuple[Tag, Tag]:
    """Training per batch beside validation per epoch: put the batches on the epochs' axis."""
    batches, epochs = train.track, val.track
    if not all(len(track) > 1 and (np.abs(track.x) <= limits.MAGNITUDE).all() for track in (batches, epochs)):
        return train, val
    if train.x_name == val.x_name and not _count_apart(batches, epochs):
        return train, val
    done = batches.x + 1 - min(batches.x.min(), 1)
    first, end = epochs.x.min(), epochs.x.max()
    start = max(first - max(_spacing(epochs), 1), min(first - 1, 0))
    x_name = "epoch" if train.x_name == val.x_name == "step" else val.x_name
    text = (
        f"Training has a counter of its own, so its {len(batches):,} values are spread evenly "
        f"over the {plural(x_name)}."
    )
    notes.append(Note("own_counter", text))
    spread = Track(start + (end - start) * done / max(done.max(), 1), batches.y)
    return replace(train, track=spread), replace(val, x_name=x_name)


def _spacing(track: Track) -> float:
    return float(np.median(np.diff(track.x)))


def _count_apart(train: Track, val: Track) -> bool:
    """Validation counts epochs for as long as training runs, yet training gets at least twice as far."""
    spacing = _spacing(val)
    if val.x[0] > spacing or train.x.max() + 1 < 2 * (val.x.max() + 1):
        return False
    if train.clock is None or val.clock is None:
        return spacing == 1
    lasts = bool(val.clock[-1] >= train.clock[len(train) * 3 // 4])
    # At every fifth epoch, say, only the order of writing shows it: training was far ahead from the start.
    reached = train.x[train.clock <= val.clock[1]]
    ahead = 0 < len(reached) < len(train) and reached[-1] >= 2 * val.x[1] and not len(train.falls())
    return lasts and (spacing == 1 or bool(ahead))
