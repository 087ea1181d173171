"""Work out a table's layout: its axis, its models and folds, and the measures in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from lcreport import limits
from lcreport.curves import Floats
from lcreport.metrics import identify
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings import (
    FORCED,
    SHARE,
    STRONG,
    WEAK,
    Heading,
    Role,
    heading,
    is_hyperparameter,
    key_of,
)
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.table import Table

Kind: TypeAlias = Literal["size", "param", "step"]
Rows: TypeAlias = NDArray[np.intp] | slice

_ASK_AXIS = "Name it with --column size=NAME, step=NAME or param=NAME."
_STEP_ORDER = ("step", "iteration", "round", "episode", "generation", "epoch", "batch")


@dataclass(frozen=True)
class Measure:
    """Some rows of one column, which hold one quantity."""

    label: str
    heading: Heading
    column: str
    rows: Rows


class Layout:
    def __init__(self, table: Table, request: Request) -> None:
        self.table = table
        self.request = request
        self.headings = {name: request.heading(name) for name in table.columns}
        self.texts = [name for name in table.columns if table.is_text(name)]
        self._settle_by_content()
        self.kind, self.axis = self._find_axis()
        self._measures = [
            name
            for name, meaning in self.headings.items()
            if name != self.axis and meaning.role in ("measure", "unknown")
            if meaning.role == "measure" or (meaning.name and name not in self.texts)
        ]

    def named(self, *roles: Role) -> list[str]:
        """The columns in these roles, the best first."""
        names = [name for name, meaning in self.headings.items() if meaning.role in roles]
        return sorted(names, key=lambda name: self.headings[name].rank)

    @property
    def has_both_sides(self) -> bool:
        splits = {self.headings[name].split for name in self.named("measure")}
        return "train" in splits and bool(splits & {"val", "test"})

    def varies(self, name: str) -> bool:
        if name in self.texts or self.table.holds_lists(name):
            return len(set(self.table.labels(name))) > 1
        try:
            values = self.table.numbers(name, counts=self.headings[name].role in ("size", "step"))
        except Unreadable:
            return True  # the error is for whoever uses the column
        return len(values) > 1 and bool(np.fmin.reduce(values) < np.fmax.reduce(values))

    def groups(self, by: Sequence[str]) -> dict[tuple[str, ...], Rows]:
        """The rows of each combination of labels, in the order met."""
        if not by:
            return {(): slice(None)}
        rows = defaultdict(list)
        for row, key in enumerate(zip(*map(self.table.labels, by), strict=False)):
            rows[key].append(row)
        if len(rows) > limits.MODELS:
            raise Unreadable(f"{len(rows):,} models is over the limit of {limits.MODELS:,}. Split the file.")
        return {key: np.array(positions) for key, positions in rows.items()}

    def name_of(self, by: Sequence[str], key: Sequence[str]) -> str:
        """A group's name, such as 'Ridge' or 'Forest, depth 3'."""
        words = [
            f"{column} {label}"
            if column not in self.texts and self.headings[column].role != "model"
            else label
            for column, label in zip(by, key, strict=True)
        ]
        return ", ".join(filter(None, words))

    def measures(self, rows: Rows, tags: Sequence[tuple[str, ...]] | None) -> Iterator[Measure]:
        """The quantities in some rows. In a long table, `tags` say which one each row holds."""
        parts: dict[tuple[str, ...], Rows] = {(): rows}
        if tags is not None:
            found = defaultdict(list)
            for row in range(len(tags)) if isinstance(rows, slice) else rows.tolist():
                found[tags[row]].append(row)
            parts = {tag: np.array(positions) for tag, positions in found.items()}
        for tag, part in parts.items():
            for column in self._measures:
                meaning, label = self.headings[column], column
                for source, text in zip(self.named("metric", "split"), tag, strict=False):
                    meaning = _tagged(meaning, self.request.heading(text), text, self.headings[source].role)
                    label = text if key_of(label) == "value" else f"{text}/{label}"
                yield Measure(label, meaning, column, part)

    def tags(self) -> list[tuple[str, ...]] | None:
        columns = self.named("metric", "split")
        return list(zip(*map(self.table.labels, columns), strict=False)) if columns else None

    def separating(self, x: Sequence[object], known: Sequence[str], *, numeric: bool) -> list[str]:
        """Columns of no known role that tell curves apart: each of their labels has its own run of x."""
        found: list[str] = []
        candidates = [
            name
            for name, meaning in self.headings.items()
            if name != self.axis and name not in known and len(self.table.columns[name]) == len(x)
            if meaning.role in ("unknown", "param")
            or is_hyperparameter(name)
            or (meaning.role == "target" and name in self.texts)
            or (meaning.role == "size" and self.kind == "param")
            if (numeric or name in self.texts) and not self.table.holds_lists(name)
        ]
        if not candidates:
            return found
        keys = list(zip(x, *map(self.table.labels, known), strict=False))
        for name in candidates:
            labels = self.table.labels(name)
            finer, spans = list(zip(keys, labels, strict=False)), len(set(zip(x, labels, strict=True)))
            least = 2 if name in self.texts else max(2, 0.6 * len(set(x)))
            if len(set(finer)) >= 1.25 * len(set(keys)) and spans >= least * len(set(labels)):
                found.append(name)
                keys = finer
        self._measures = [name for name in self._measures if name not in found]
        return found

    def _settle_by_content(self) -> None:
        """Names such as 'split', 'set' and 'metric' mean what their cells say."""
        for name, meaning in self.headings.items():
            if meaning.rank == FORCED:
                continue
            if name not in self.texts:
                if meaning.role == "metric" and self.varies(name):
                    self.headings[name] = Heading("measure")
                elif meaning.role == "metric" or (meaning.role == "folds" and self.table.holds_lists(name)):
                    self.headings[name] = Heading("aside")
            elif meaning.role != "metric" and (meaning.role, meaning.rank) != ("model", STRONG):
                labels = [heading(label) for label in list(dict.fromkeys(self.table.labels(name)))[:100]]
                splits = {label.split for label in labels if label.role == "measure"}
                telling = sum(label.role == "measure" and label.fold is None for label in labels)
                if meaning.role != "param" and telling >= len(labels) / 2 and telling:
                    stated = any(label.name for label in labels) and not any(splits)
                    self.headings[name] = Heading("metric" if stated else "split")
                elif meaning.role == "measure" and not meaning.name and not self._has_digits(name):
                    self.headings[name] = Heading("unknown")
                elif meaning.role == "param" and not meaning.name and len(self.named("param")) > 1:
                    self.headings[name] = meaning if "value" in name.lower() else Heading("parameter_name")
                elif meaning.role == "size" and not self._has_digits(name):
                    self.headings[name] = Heading("unknown")

    def _has_digits(self, name: str) -> bool:
        return any(re.match(r"\W*\d", label) for label in self.table.labels(name))

    def _find_axis(self) -> tuple[Kind, str | None]:
        kinds: tuple[Kind, ...] = ("size", "param", "step")
        for kind in kinds:
            if (names := self.named(kind)) and self.headings[names[0]].rank == FORCED:
                return kind, names[0]
        sizes, params, steps = ([name for name in self.named(kind) if self.varies(name)] for kind in kinds)
        if sizes and not (steps and self._steps_lead(sizes[0], steps)):
            return "size", sizes[0]
        if len(params) > 1:
            raise NoCurve(f"{listed(params)} all vary. Pick one with --column param={params[0]}.")
        if params and not (steps and self._counts_up(steps[0], params[0])):
            return "param", params[0]
        tuned = [name for name in self.headings if is_hyperparameter(name) and self.varies(name)]
        if steps and not (tuned and self._is_search(steps[0])):
            return "step", self._best_step(steps)
        return self._unnamed_axis(tuned, searched=bool(steps))

    def _steps_lead(self, size: str, steps: list[str]) -> bool:
        """A log may count the samples seen, or hold one run per size."""
        meaning = self.headings[size]
        if meaning.rank != STRONG and not meaning.split and len(self._falls(steps[0])) == 0:
            return self.headings[steps[0]].name != "round" and self.headings[steps[0]].rank == STRONG
        if self.headings[steps[0]].name in ("epoch", "step") and self._counts_up(steps[0], size):
            self.headings[size] = Heading("fold", FORCED)
            return True
        for name in steps:
            if self.headings[name].name == "iteration" and self._counts_up(name, size):
                self.headings[name] = Heading("fold")
        return False

    def _counts_up(self, step: str, within: str) -> bool:
        """Whether the step rises over rows that share a value of the other column."""
        values, labels = self._numbers(step), np.array(self.table.labels(within))
        if len(values) != len(labels):
            return False
        return bool(np.mean((np.diff(values) > 0) & (labels[1:] == labels[:-1])) >= 0.5)

    def _is_search(self, step: str) -> bool:
        """In a table of trials, 'epochs' is one more setting."""
        values = self._numbers(step)
        return self.headings[step].rank == WEAK and bool(np.mean(np.diff(values) > 0) < 0.7)

    def _numbers(self, name: str) -> Floats:
        return np.minimum(self.table.numbers(name, counts=True), limits.MAGNITUDE)

    def _falls(self, name: str) -> NDArray[np.intp]:
        values = self._numbers(name)
        rows = np.flatnonzero(~np.isnan(values))
        return rows[1:][np.diff(values[rows]) < 0]

    def _best_step(self, steps: list[str]) -> str:
        def order(name: str) -> tuple[int, bool, int]:
            meaning = self.headings[name]
            return meaning.rank, meaning.split in ("val", "test"), _STEP_ORDER.index(meaning.name)

        best, *others = sorted([name for name in steps if name not in self.texts] or steps, key=order)
        epoch = next((name for name in others if self.headings[name].name == "epoch"), None)
        if epoch is None or len(self.table.columns[epoch]) != len(self.table.columns[best]):
            return best
        # A step that starts again with every epoch counts batches, not the run.
        steps_at, epochs_at = self._numbers(best), self._numbers(epoch)
        both = ~np.isnan(steps_at + epochs_at)
        firsts = steps_at[both][np.diff(epochs_at[both], prepend=-np.inf) > 0]
        return epoch if len(firsts) > 1 and np.mean(np.diff(firsts) <= 0) > 0.5 else best

    def _unnamed_axis(self, tuned: list[str], *, searched: bool) -> tuple[Kind, str | None]:
        first = next(iter(self.headings), "")
        scored = [self.headings[name] for name in self.named("measure")]
        names = listed(map(quoted, self.headings), 6)
        if not scored:
            raise NoCurve(
                f"no column is recognised as a score among {names}. "
                "Name them with --column val=NAME, and size=NAME or step=NAME."
            )
        losses = any(identify(meaning.name).name == "Loss" for meaning in scored)
        if losses and not is_hyperparameter(first):  # a learning rate on a schedule
            tuned = [name for name in tuned if key_of(name) != "lr"]
        if (
            len(tuned) == 1
            and not searched
            and not (losses and key_of(tuned[0]) == "lr" and self._repeats(tuned[0]))
        ):
            self.headings[tuned[0]] = Heading("param", name=tuned[0])
            return "param", tuned[0]
        if len(tuned) > 1 or searched:
            raise NoCurve(f"several settings vary. Pick one with --column param={tuned[0]}.")
        constant: tuple[Kind, ...] = ("step", "size", "param")
        longest = max(map(len, self.table.columns.values()))
        for kind in constant:
            for name in self.named(kind):
                if longest <= 1 or (kind != "step" and not losses and self.headings[name].rank != SHARE):
                    return kind, name
        unexplained = [name for name in self.named("unknown", "model") if self.varies(name)]
        if first in unexplained and first not in self.texts and self._is_index(first):
            if losses or not any(identify(meaning.name).generic for meaning in scored):
                return "step", first
        elif first not in unexplained and not (unexplained and self.request.searching and not losses):
            trained = any(meaning.split == "train" or meaning.eval_set is not None for meaning in scored)
            named = all(not identify(meaning.name).generic for meaning in scored)
            if losses or (named and (trained or {None, "val"} <= {meaning.split for meaning in scored})):
                return "step", None
        rising = first in unexplained and first not in self.texts and not len(self._falls(first))
        fault = Unreadable if rising and self.has_both_sides else NoCurve
        raise fault(f"no column of sizes, steps or parameter values is recognised among {names}. {_ASK_AXIS}")

    def _repeats(self, name: str) -> bool:
        labels = self.table.labels(name)
        return len(set(labels)) < len(labels) and not self.named("fold")

    def _is_index(self, name: str) -> bool:
        values = self._numbers(name)
        return values[0] in (0, 1) and bool(np.mean(np.diff(values) == 1) > 0.7)


def _tagged(column: Heading, tag: Heading, text: str, source: Role) -> Heading:
    """The meaning of a cell, from its column's name and from a label in its row."""
    if column.role != "measure":
        return column
    if tag.role not in ("measure", "unknown") or (tag.role == "unknown" and source != "metric"):
        return Heading("aside")
    name = tag.name if tag.split or tag.stat != "mean" or tag.cadence or source != "metric" else text
    return replace(
        column,
        rank=min(column.rank, tag.rank) if FORCED in (column.rank, tag.rank) else tag.rank,
        name=name if name and (identify(column.name).generic or not identify(name).generic) else column.name,
        split=column.split or tag.split,
        stat=column.stat if tag.stat == "mean" else tag.stat,
        cadence=column.cadence or tag.cadence,
        eval_set=tag.eval_set,
    )
