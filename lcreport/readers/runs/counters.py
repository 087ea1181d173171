"""The steps of a table's values: which counter each column follows, and where the run is planned to end."""

import re
from functools import cached_property

import numpy as np

from lcreport.base import limits
from lcreport.base.english import plural
from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.phrases import figure
from lcreport.readers.roles.layout import Layout, Rows, ScoreColumn
from lcreport.readers.runs.steps import Track

_HELD_OUT = ("val", "test")
_OBJECTIVES = ("logloss", "rmse", "l1", "l2", "auc", "merror")


class Counters:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.measures = layout.named("measure")
        self.usable = [n for n in layout.named("step") if n not in layout.texts and layout.varies(n)]

    def steps(self, measure: ScoreColumn, y: Floats, notes: list[Note]) -> tuple[Floats | None, str]:
        """The steps of one column's values, or None where they are only counted, and what they are called."""
        layout, axis = self.layout, self.layout.axis
        if axis is None or layout.headings[axis].role != "step":
            x = layout.table.numbers(axis) if axis else None
            if x is None and measure.heading.split in _HELD_OUT:
                notes += self._fewer_than_training(measure.label, len(y))
            return x, "round" if self._is_booster else "epoch"
        own = []
        if measure.heading.split in _HELD_OUT:
            own = [name for name in self.usable if layout.headings[name].split in _HELD_OUT]
        for name in [*own, axis, *self.usable]:
            x = layout.table.numbers(name, counts=True)
            if len(x) == len(y) and not (np.isnan(x) | np.isnan(y)).all():
                return x, layout.headings[name].name
        x_name = layout.headings[axis].name
        return _fitted(layout.table.numbers(axis, counts=True), len(y), measure.label, x_name, notes), x_name

    def _fewer_than_training(self, label: str, count: int) -> list[Note]:
        """One value fewer is a log saved in mid-epoch, and half as many or fewer are epochs beside batches."""
        most = max((len(self.layout.table.columns[name]) for name in self.measures), default=0)
        if not count + 1 < most < 2 * count:
            return []
        text = (
            f"{label} has {count:,} values beside {most:,}, and is taken to start with them and end early. "
            "Save the steps of both, as steps and val_steps, to be sure."
        )
        return [Note("steps_assumed", text)]

    def within_epochs(self, track: Track, notes: list[Note], *, held_out: bool) -> Track:
        """Where a step starts again in each epoch, a value stands at its share of the epoch.

        Step 5 of 10 in epoch 3 is at 2.5, so that an epoch's last step stands at the epoch's own number.
        """
        shares = self._shares_of_epoch
        if shares is None or track.clock is None or track.rises():
            return track
        rows = track.clock.astype(int)
        share = shares[rows]
        same_epoch = track.x[1:] == track.x[:-1]
        # Validation's batches start again inside the epoch. They are parts of one evaluation.
        own_batches = held_out and (share < shares[np.maximum(rows - 1, 0)]).any()
        if own_batches or np.isnan(share).all() or not same_epoch.any():
            return track
        notes.append(
            Note("steps_within_epochs", "Steps start again in each epoch, and are shown as shares of it.")
        )
        return Track(track.x - 1 + np.nan_to_num(share, nan=1), track.y, track.clock)

    def total(self, rows: Rows) -> float | None:
        """The last figure of a counter such as 125/3250."""
        axis = self.layout.axis
        column = self.layout.table.columns[axis] if axis else None
        if not isinstance(column, list) or not column:
            return None
        last = column[-1 if isinstance(rows, slice) else rows[-1]]
        counter = re.fullmatch(r"\W*\d+ *(?:/|of) *(\d{1,15})\W*", last) if isinstance(last, str) else None
        return float(counter[1]) if counter else None

    @cached_property
    def _shares_of_epoch(self) -> Floats | None:
        layout, axis = self.layout, self.layout.axis
        inner = [name for name in self.usable if layout.headings[name].name in ("step", "batch", "iteration")]
        if axis is None or not inner or layout.headings[axis].name != "epoch":
            return None
        steps, epochs = (layout.table.numbers(name, counts=True) for name in (inner[0], axis))
        rows = max(map(len, layout.table.columns.values()))
        if not len(steps) == len(epochs) == rows or (np.abs(steps) > limits.MAGNITUDE).any():
            return None
        first, last = np.nanmin(steps), np.nanmax(steps)
        if first < 0 or (epochs[np.isfinite(epochs)] % 1).any():
            return None
        offset = 1 if first == 0 else 0
        shares: Floats = (steps + offset) / (last + offset)
        return shares

    @cached_property
    def _is_booster(self) -> bool:
        """XGBoost and LightGBM number their sets, or name an objective where networks log a loss."""
        meanings = [self.layout.headings[name] for name in self.measures]
        named = bool(meanings) and all(one.split and one.name.endswith(_OBJECTIVES) for one in meanings)
        return named or any(meaning.eval_set is not None for meaning in meanings)


def _fitted(x: Floats, count: int, label: str, x_name: str, notes: list[Note]) -> Floats | None:
    """The steps of a list that is shorter or longer than the list of steps."""
    if count >= 2 * len(x) or not count:  # a value per batch
        return None
    if count == 1:  # a final score
        return x[-1:]
    if len(x) % count == 0 and count < len(x):
        every = len(x) // count
        text = (
            f"{label} has {count:,} values beside {len(x):,} {plural(x_name)}. They are taken to be evenly spaced, "
            f"from {x_name} {figure(x[every - 1])} to {figure(x[-1])}. Save their steps as val_steps to be sure."
        )
        notes.append(Note("steps_assumed", text))
        return x[every - 1 :: every]
    return x[:-1] if len(x) == count + 1 else x  # saved between training and validation
