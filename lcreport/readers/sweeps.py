"""Size and parameter curves from a table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.curves import Curve, Note
from lcreport.metrics import identify
from lcreport.readers import cells
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings import SHARE, STRONG, heading, is_listed
from lcreport.readers.layout import Layout, Measure, Rows
from lcreport.readers.pairing import Pairing, pairings
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.points import USUAL_FOLDS, Scores, over_sizes, over_values
from lcreport.readers.table import Facts

ByFold = dict[Any, float]


class Sweep:
    """A table whose axis is a size or a parameter."""

    def __init__(self, layout: Layout, axis: str) -> None:
        self.layout = layout
        self.table = layout.table
        self.axis = axis
        self.x = self._x()
        self._lists: dict[str, list[list[float]]] = {}
        self._number_the_folds()
        self.fold_columns = [name for name in layout.named("fold") if self._is_per_row(name)]
        labels = [self.table.labels(name) for name in self.fold_columns]
        self.fold_of = list(zip(*labels, strict=True)) if labels else None

    def curves(self) -> Iterator[Curve]:
        layout = self.layout
        models = [name for name in layout.named("model", "parameter_name") if self._is_per_row(name)]
        by = [name for name in models if name == models[0] or layout.varies(name)]
        by += layout.separating(
            self.x, [*by, *self.fold_columns, *layout.named("metric", "split")], numeric=True
        )
        naming = [name for name in by if layout.headings[name].role != "parameter_name"]
        tags = layout.tags()
        sure = layout.headings[self.axis].rank <= STRONG and layout.headings[self.axis].split == "train"
        guess = sure or not layout.request.searching
        found = False
        for key, rows in layout.groups(by).items():
            labels = dict(zip(by, key, strict=True))
            facts = self._facts(rows, layout.name_of(naming, [labels[name] for name in naming]), labels)
            measures = list(layout.measures(rows, tags))
            for position, pairing in enumerate(
                pairings(measures, layout.request.settings.metric, guess=guess)
            ):
                found = True
                yield self._curve(pairing, facts, first=position == 0)
        if not found:
            names = listed(map(quoted, self.table.columns), 6)
            trained = any(
                meaning.split == "train" and meaning.role == "measure" for meaning in layout.headings.values()
            )
            fault = Unreadable if trained and sure else NoCurve
            raise fault(f"no validation score is recognised among {names}. Name it with --column val=NAME.")

    def _is_per_row(self, name: str) -> bool:
        """Not so an array of the seeds, saved beside the scores."""
        return len(self.table.columns[name]) == len(self.x)

    def _x(self) -> list[Any]:
        meaning = self.layout.headings[self.axis]
        if self.layout.kind == "size":
            sizes = self.table.numbers(self.axis, counts=meaning.rank != SHARE)
            in_percent = meaning.name == "percent" and 1 < np.fmax.reduce(sizes, initial=0) <= 100
            return list((sizes / 100 if in_percent else sizes).tolist())
        column = self.table.columns[self.axis]
        if isinstance(column, np.ndarray):
            return [None if math.isnan(value) else value for value in column.tolist()]
        if all(cells.is_number(cell) and not isinstance(cell, bool | list) for cell in column) and not any(
            isinstance(cell, str) and cell.lstrip().startswith(("(", "[")) for cell in column
        ):
            return list(self.table.numbers(self.axis).tolist())
        return [cell if isinstance(cell, float) else str(cell).strip() or "None" for cell in column]

    def _number_the_folds(self) -> None:
        """val_1, val_2, val_3 are folds, though top_1 and top_5 are not."""
        stems: dict[str, dict[int, str]] = defaultdict(dict)
        for name, meaning in self.layout.headings.items():
            numbered = re.fullmatch(r"(.*?)([0-9]{1,4})\W*", name[:300])
            if numbered and meaning.fold is None and meaning.role in ("measure", "unknown"):
                stems[numbered[1]][int(numbered[2])] = name
        for stem, names in stems.items():
            meaning = heading(stem)
            consecutive = len(names) > 1 and min(names) <= 1 and max(names) - min(names) == len(names) - 1
            if consecutive and meaning.role == "measure" and is_listed(meaning.name):
                self.layout.headings.update({name: replace(meaning, fold=n) for n, name in names.items()})

    def _facts(self, rows: Rows, name: str, labels: dict[str, str]) -> Facts:
        """The file's facts, with what a group's own rows say."""
        changes: dict[str, Any] = {"name": name} if name else {}
        for column in self.layout.named("parameter_name"):
            changes["parameter"] = labels.get(column, "")
        for column in filter(self._is_per_row, self.layout.named("target")):
            values = (
                {value for row in self._rows(rows) for value in self._values(column)[row]}
                if column not in self.layout.texts
                else set()
            )
            if len(values) == 1 and abs(value := values.pop()) < 1e100:
                changes["target"] = value
        for column in filter(self._is_per_row, self.layout.named("direction")):
            said = str(self.table.columns[column][self._rows(rows)[0]]).strip().lower()
            if said in ("true", "yes", "1", "1.0", "false", "no", "0", "0.0"):
                changes["higher_is_better"] = said[0] in "ty1"
        return replace(self.table.facts, **changes)

    def _rows(self, rows: Rows) -> list[int]:
        return list(range(len(self.x))) if isinstance(rows, slice) else rows.tolist()

    def _values(self, column: str) -> list[list[float]]:
        if column not in self._lists:
            values = self.table.lists(column)
            if len(values) != len(self.x):
                if not values or any(len(row) != len(self.x) for row in values):
                    raise Unreadable(
                        f"{column} has {len(values)} entries and {self.axis} has {len(self.x)}. "
                        "Save one entry, or one list of folds, for each."
                    )
                values = [list(row) for row in zip(*values, strict=True)]  # saved as folds × sizes
            self._lists[column] = values
        return self._lists[column]

    def _gather(self, measures: list[Measure], repeats: set[Any]) -> dict[Any, ByFold]:
        """Each x's values by fold. Without a fold column, the nth row of an x is its nth fold."""
        found: dict[Any, ByFold] = defaultdict(dict)
        for measure in measures:
            values, wide = self._values(measure.column), measure.heading.fold
            seen: dict[Any, int] = defaultdict(int)
            for row in self._rows(measure.rows):
                x = self.x[row]
                folds = found[x]
                if self.fold_of:
                    fold: Any = self.fold_of[row]
                else:
                    fold = seen[x] = seen[x] + bool(values[row])
                if (fold, wide, 0) in folds or (
                    not self.fold_of and fold > 1 and (wide is not None or len(values[row]) > 1)
                ):
                    repeats.add(x)
                    continue
                for position, value in enumerate(values[row]):
                    folds[fold, wide, position] = value
        return found

    def _curve(self, pairing: Pairing, facts: Facts, *, first: bool) -> Curve:
        folds = self.layout.request.settings.folds or facts.folds
        notes = [*self.table.notes, *pairing.notes]
        saved = self._scores(pairing, folds, notes)
        own = identify(pairing.metric)
        stated = (
            facts.metric
            and own.generic
            and not (own.higher_is_better is False and identify(facts.metric).higher_is_better)
        )
        metric = facts.metric if stated else pairing.metric
        # A target belongs to one metric: the one that the file names, else its first.
        owns = (
            identify(facts.metric).name == identify(metric).name
            if facts.metric
            else first or bool(pairing.model)
        )
        owns = owns or self.layout.named("target") != []
        about = {
            "name": ", ".join(filter(None, [facts.name, pairing.model])),
            "metric": metric,
            "train_metric": pairing.train_metric,
            "target": facts.target if owns else None,
            "target_label": facts.target_label if owns else None,
            "higher_is_better": facts.higher_is_better if owns else None,
        }
        if self.layout.kind == "size":
            return over_sizes(saved, folds, notes, **about)
        parameter = self.layout.headings[self.axis].name or facts.parameter or "parameter"
        return over_values(saved, folds, notes, parameter=parameter, **about)

    def _scores(self, pairing: Pairing, folds: int | None, notes: list[Note]) -> list[Scores]:
        repeats: set[Any] = set()
        train, val = self._gather(pairing.train, repeats), self._gather(pairing.val, repeats)
        rows = pairing.val[0].rows
        train_sd, val_sd = (
            self._gather([sd] if sd else [], set()) for sd in (pairing.train_sd, pairing.val_sd)
        )
        times, counts = (
            self._gather([Measure(name, heading(name), name, rows) for name in self._numeric(role)], set())
            for role in ("fit_time", "folds")
        )
        if self.layout.kind == "size" and self.fold_of:
            _merge_near_sizes(val, train, times)
        copies = not self.fold_of and _are_copies(train, val)
        if copies:
            notes.append(
                Note("identical_rows", "Rows repeat exactly and name no fold, so they count as one run.")
            )
        saved = []
        for x, by_fold in val.items():
            other = train.get(x, {})
            if (copies or (not self.fold_of and val_sd.get(x))) and len({key[0] for key in by_fold}) > 1:
                repeats.update([] if copies else [x])
                by_fold, other = (dict(list(side.items())[:1]) for side in (by_fold, other))
            keys = list(by_fold)
            paired = by_fold.keys() == other.keys()
            if (
                not paired
                and (self.fold_of or pairing.val[0].heading.fold is not None)
                and by_fold.keys() & other.keys()
            ):
                keys, paired = list(by_fold | other), True  # a blank on one side is a failed fold
            count = next(iter(counts.get(x, {}).values()), math.nan)
            behind = count if count >= 1 else folds or USUAL_FOLDS
            scores = Scores(
                x,
                [other.get(key, math.nan) for key in keys] if paired else list(other.values()),
                [by_fold.get(key, math.nan) for key in keys],
                _sd(pairing.train_sd, train_sd.get(x), behind),
                _sd(pairing.val_sd, val_sd.get(x), behind),
                count,
                list(times.get(x, {}).values()),
                paired,
            )
            saved += [scores] * (1 + (x in repeats))
        if (
            not self.fold_of
            and not copies
            and any(key[0] > 1 for x in val.keys() - repeats for key in val[x])
        ):
            text = "No column names the fold, so the rows of one point are taken as its folds, in order."
            notes.append(Note("rows_as_folds", text))
        return saved

    def _numeric(self, role: Any) -> list[str]:
        return [n for n in self.layout.named(role) if n not in self.layout.texts and self._is_per_row(n)][:1]


def _sd(measure: Measure | None, values: ByFold | None, folds: float) -> float:
    if not measure or not values:
        return math.nan
    value = abs(next(iter(values.values())))
    return {"se": value * math.sqrt(folds), "variance": math.sqrt(value)}.get(measure.heading.stat, value)


def _are_copies(train: dict[Any, ByFold], val: dict[Any, ByFold]) -> bool:
    repeated = any(key[0] > 1 for folds in val.values() for key in folds)
    return repeated and all(len(set(folds.values())) <= 1 for side in (train, val) for folds in side.values())


def _merge_near_sizes(val: dict[Any, ByFold], *others: dict[Any, ByFold]) -> None:
    """Folds of unequal length give sizes such as 455 and 456, which are one point."""
    lead = math.nan
    for x in sorted(size for size in val if size > 0):
        if x <= lead * 1.02 and not val[lead].keys() & val[x].keys():
            for side in (val, *others):
                side[lead].update(side.pop(x, {}))
        else:
            lead = x
