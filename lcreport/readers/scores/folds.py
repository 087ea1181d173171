"""Collect each point's scores from the rows and columns that hold its folds."""

import math
import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, TypeAlias

from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.vocabulary import Role
from lcreport.readers.roles.layout import Layout, Rows, ScoreColumn
from lcreport.readers.scores.pairing import Pairing
from lcreport.readers.scores.points import USUAL_FOLDS, Scores

# A fold is known by its row's label (else the row's number within its point), its column, and its place in a list.
Fold: TypeAlias = tuple[Any, int | None, int]
Points: TypeAlias = dict[Any, dict[Fold, float]]
Repeated: TypeAlias = dict[Any, list[float]]  # the values that were left out, as their point already had some

_NEAR = 1.02  # sizes within this ratio may be one point


class Folds:
    def __init__(self, layout: Layout, x: list[Any]) -> None:
        self.layout = layout
        self.x = x
        self.columns = sorted(self.per_row("fold"), key=self._outermost_first)
        self._kinds = tuple(layout.headings[name].name for name in self.columns)
        self._labels = list(zip(*map(layout.labels, self.columns), strict=True))
        self._lists: dict[str, list[list[float]]] = {}
        self._extras = [
            [name for name in self.per_row(role) if name not in layout.texts][:1]
            for role in ("fit_time", "folds")
        ]

    def _outermost_first(self, column: str) -> tuple[int, str]:
        """Repeats hold folds, wherever their columns stand."""
        return {"repeat": 0, "fold": 2}.get(self.layout.headings[column].name, 1), column.casefold()

    def per_row(self, *roles: Role) -> list[str]:
        """The columns in these roles, but not an array of the seeds that was saved beside the scores."""
        return [
            name for name in self.layout.named(*roles) if len(self.layout.table.columns[name]) == len(self.x)
        ]

    def positions(self, rows: Rows) -> list[int]:
        return list(range(len(self.x))) if isinstance(rows, slice) else rows.tolist()

    def values(self, column: str) -> list[list[float]]:
        if column not in self._lists:
            values = self.layout.table.lists(column)
            if len(values) != len(self.x):
                if not values or any(len(row) != len(self.x) for row in values):
                    raise Unreadable(
                        f"{column} has {len(values)} entries and {self.layout.axis} has {len(self.x)}. "
                        "Save one entry, or one list of folds, for each."
                    )
                values = [list(row) for row in zip(*values, strict=True)]  # saved as folds × sizes
            self._lists[column] = values
        return self._lists[column]

    def scores(self, pairing: Pairing, folds: int | None, notes: list[Note]) -> list[Scores]:
        """The points of one curve. One that was given twice comes twice, for the cleaning to note."""
        repeated: Repeated = {}
        train, val = self._gather(pairing.train, {}), self._gather(pairing.val, repeated)
        train_sd, val_sd = (self._gather([sd] if sd else [], {}) for sd in (pairing.train_sd, pairing.val_sd))
        lead = pairing.val[0]
        has_percent = self.layout.table.has_percent
        if pairing.val_sd and has_percent(lead.column) and not has_percent(pairing.val_sd.column):
            raise Unreadable(
                f"{lead.column} is in percent and {pairing.val_sd.column} is not. Write % on both."
            )
        times, counts = (
            self._gather([ScoreColumn(name, lead.heading, name, lead.rows) for name in names], {})
            for names in self._extras
        )
        if not self._labels:
            _settle_unlabelled(train, val, val_sd, repeated, notes)
        elif self.layout.kind == "size":
            _merge_near_sizes(val, train, times)
        labelled = bool(self._labels) or lead.heading.fold is not None
        saved = []
        for x, held_out in val.items():
            trained = train.get(x, {})
            paired = held_out.keys() == trained.keys()
            if not paired and labelled and held_out.keys() & trained.keys():  # a blank is a failed fold
                paired, held_out = True, dict.fromkeys(trained, math.nan) | held_out
            order = _in_order(tuple(held_out))
            training = [
                trained.get(fold, math.nan) for fold in (order if paired else _in_order(tuple(trained)))
            ]
            scores = Scores(x, training, [held_out[fold] for fold in order], paired=paired)
            scores.repeats = _repeats(order, self._kinds)
            if x in times:
                scores.fit_times = list(times[x].values())
            if x in val_sd:
                scores.folds = _first(counts, x)
                behind = scores.folds if scores.folds >= 1 else folds or USUAL_FOLDS
                scores.train_sd = _sd(pairing.train_sd, _first(train_sd, x), behind)
                scores.val_sd = _sd(pairing.val_sd, _first(val_sd, x), behind)
            saved.append(scores)
            if x in repeated:
                are_copies = set(repeated[x]) <= set(scores.val)
                saved.append(scores if are_copies else replace(scores, val=repeated[x]))
        return saved

    def _gather(self, measures: list[ScoreColumn], repeated: Repeated) -> Points:
        found: Points = defaultdict(dict)
        for measure in measures:
            values, wide = self.values(measure.column), measure.heading.fold
            seen: dict[Any, int] = defaultdict(int)
            for row in self.positions(measure.rows):
                x, cell = self.x[row], values[row]
                folds = found[x]
                if self._labels:
                    label: Any = self._labels[row]
                else:
                    label = seen[x] = seen[x] + 1
                    if label > 1 and (wide is not None or len(cell) > 1):  # its first row held all the folds
                        label = 1
                if (label, wide, 0) in folds:
                    repeated.setdefault(x, []).extend(cell)
                elif len(cell) == 1:
                    folds[label, wide, 0] = cell[0]
                else:
                    folds.update({(label, wide, place): value for place, value in enumerate(cell)})
        return found


@lru_cache(maxsize=256)
def _in_order(folds: tuple[Fold, ...]) -> tuple[Fold, ...]:
    """Nearly all points have the same folds, so they are sorted once."""
    return tuple(sorted(folds, key=_fold_order))


@lru_cache(maxsize=256)
def _repeats(folds: tuple[Fold, ...], kinds: tuple[str, ...]) -> int:
    """How often one point's folds go over the same rows: 5 folds under each of 3 seeds do so 3 times."""
    if not kinds or not folds:
        return 1
    if kinds[0] == "repeat":  # its folds may be numbered on from one repeat to the next
        repeats = len({label[0] for label, _, _ in folds})
    elif kinds[-1] == "fold":
        repeats = round(len(folds) / len({(label[-1], *rest) for label, *rest in folds}))
    else:  # seeds, with their folds in columns or in a list
        repeats = len({label for label, _, _ in folds})
    return repeats if repeats < len(folds) else 1


def _fold_order(fold: Fold) -> tuple[object, ...]:
    """Two reviews are compared fold by fold, so the order must not depend on that of the rows."""
    label, column, place = fold
    return tuple(map(_natural, label)) if isinstance(label, tuple) else label, column or 0, place


@lru_cache(maxsize=4096)
def _natural(label: str) -> tuple[str, ...]:
    """'Fold 2' comes before 'fold 10'."""
    return tuple(part.zfill(20) for part in re.findall(r"\d+|[^\W\d_]+", label.casefold()))


def _first(points: Points, x: Any) -> float:
    return next(iter(points.get(x, {}).values()), math.nan)


def _sd(measure: ScoreColumn | None, spread: float, folds: float) -> float:
    stat = measure.heading.stat if measure else "sd"
    if stat == "se":
        return spread * math.sqrt(folds)
    return math.sqrt(abs(spread)) if stat == "variance" else spread


def _settle_unlabelled(
    train: Points, val: Points, val_sd: Points, repeated: Repeated, notes: list[Note]
) -> None:
    """With no fold column, the rows of one point are copies, rival summaries, or its folds."""
    several = {x for x, folds in val.items() if len({fold[0] for fold in folds}) > 1}
    if not several:
        return
    if all(len(set(side[x].values())) <= 1 for side in (train, val) for x in several):
        notes.append(
            Note("identical_rows", "Rows repeat exactly and name no fold, so they count as one run.")
        )
    elif any(val_sd.values()):
        repeated |= {x: list(val[x].values())[1:] for x in several}
    else:
        text = "No column names the fold, so the rows of one point are taken as its folds, in order."
        notes.append(Note("rows_as_folds", text))
        return
    for side in (train, val):
        side.update({x: dict(list(side[x].items())[:1]) for x in several})


def _merge_near_sizes(val: Points, *others: Points) -> None:
    """Folds of unequal length give sizes such as 455 and 456, which are one point."""
    lead = math.nan
    for x in sorted(size for size in val if size > 0):
        if x <= lead * _NEAR and not val[lead].keys() & val[x].keys():
            for side in (val, *others):
                side[lead].update(side.pop(x, {}))
        else:
            lead = x
