"""A table's layout: its axis, the rows of each model, and the measures in them."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.core.metrics import identify, metric_key
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import FORCED, Heading, is_hyperparameter, key_of, split_of, words_of
from lcreport.readers.headings.vocabulary import Role
from lcreport.readers.phrases import joined_name, listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.roles import patterns
from lcreport.readers.roles.amounts import amount_roles
from lcreport.readers.roles.axis import find_axis
from lcreport.readers.roles.columns import Columns
from lcreport.readers.tables.table import Table

Rows: TypeAlias = NDArray[np.intp] | slice

_OUTCOMES = ("size", "amount", "step", "aside")
_LEAST_GAIN = 1.25  # a column that separates curves tells apart this many times the rows
_LEAST_COVER = 0.6  # and, if it holds numbers, each of them meets this share of the x values


class ScoreColumn(Struct, frozen=True):
    """Some rows of one column, which hold one quantity."""

    label: str
    heading: Heading
    column: str
    rows: Rows
    is_asked: bool = False  # --metric or a target names it


class Layout(Columns):
    def __init__(self, table: Table, request: Request) -> None:
        super().__init__(table, request)
        roles, notes = amount_roles(self)
        self.headings |= roles
        axis = find_axis(self)
        self.headings |= axis.implied
        self.notes += [*notes, *axis.notes]
        self.headings |= self._asked_for_by_name(axis.column)
        self.kind, self.axis, self.rivals = axis.kind, axis.column, axis.rivals
        self.read_as: dict[
            str, str
        ] = {}  # the score columns that reached a curve, such as {"cv_std": "val_sd"}
        self.conditions: list[str] = []  # the columns that were found to tell curves apart
        self.searched: list[str] = []  # the settings of a table of trials
        self._measures = [name for name in self.headings if name != self.axis and self._may_be_measure(name)]

    def _asked_for_by_name(self, axis: str | None) -> dict[str, Heading]:
        """A column's exact name always works as --metric, even where it reads as no score: val_latency_ms."""
        settings = self.request.settings
        return {
            name: Heading("measure", name=name, split=next(filter(None, map(split_of, words_of(name))), None))
            for name in self.named("aside", "unknown")
            if name in (settings.metric, *settings.targets) and name != axis and name not in self.texts
        }

    def _may_be_measure(self, name: str) -> bool:
        meaning = self.headings[name]
        if meaning.role != "unknown" or not meaning.name or name in self.texts:
            return meaning.role == "measure"
        # Whole numbers under an unknown name are counts or identifiers.
        values = None if self.kind == "step" else self.plain_numbers(name)
        return values is None or bool((values % 1 > 0).any())

    def groups(self, by: Sequence[str]) -> dict[tuple[str, ...], Rows]:
        """The rows of each combination of labels, in the order met."""
        if not by:
            return {(): slice(None)}
        rows = defaultdict(list)
        for row, key in enumerate(zip(*map(self.labels, by), strict=False)):
            rows[key].append(row)
        if len(rows) > limits.MODELS:
            raise Unreadable(f"{len(rows):,} models is over the limit of {limits.MODELS:,}. Split the file.")
        return {key: np.array(positions) for key, positions in rows.items()}

    def name_of(self, by: Sequence[str], key: Sequence[str]) -> str:
        """A group's name, such as 'Ridge' or 'Forest, depth 3'."""
        words = [
            f"{column} {label}"
            if self.headings[column].role != "model" and (column not in self.texts or label.isdigit())
            else label
            for column, label in zip(by, key, strict=True)
        ]
        return joined_name(*words)

    def measures(self, rows: Rows, tags: Sequence[tuple[str, ...]] | None) -> Iterator[ScoreColumn]:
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
                yield ScoreColumn(label, meaning, column, part)

    def tags(self) -> list[tuple[str, ...]] | None:
        columns = self.named("metric", "split")
        return list(zip(*map(self._tag_labels, columns), strict=False)) if columns else None

    def _tag_labels(self, column: str) -> list[str]:
        """'acc' and 'Accuracy' are one tag, under the spelling met first, and so are 'val' and 'validation'."""
        labels = self.labels(column)
        first: dict[object, str] = {}
        spelling = {}
        for label in dict.fromkeys(labels):
            meaning = self.request.heading(label)
            metric = identify(meaning.name)
            around = "".join(word for word in words_of(label) if not split_of(word)).casefold()
            around = around.replace(key_of(meaning.name), "", 1)
            same = replace(meaning, name=metric_key(meaning.name)), metric.negated, around
            spelling[label] = first.setdefault(same if meaning.role == "measure" else label, label)
        return labels if len(first) == len(spelling) else [spelling[label] for label in labels]

    def separating(self, x: Sequence[object], known: Sequence[str], *, numeric: bool) -> list[str]:
        """Columns of no other use that tell curves apart: each of their labels has its own run of x."""
        found: list[str] = []
        candidates = [
            name
            for name in self.headings
            if name != self.axis and name not in known and len(self.table.columns[name]) == len(x)
            if (numeric or name in self.texts) and self._may_be_condition(name)
        ]
        if not candidates:
            return found
        keys = list(zip(x, *map(self.labels, known), strict=False))
        for name in candidates:
            finer = list(zip(keys, self.labels(name), strict=False))
            tells_apart = self._tells_apart(name, x, len(set(keys)), len(set(finer)))
            if tells_apart or self._has_own_sizes(name, [*known, *found]):
                found.append(name)
                keys = finer
        self._measures = [name for name in self._measures if name not in found]
        self.conditions += found
        return found

    def _has_own_sizes(self, name: str, known: Sequence[str]) -> bool:
        """Whether each label has a curve at sizes of its own, as data sets of unequal length give."""
        if self.kind != "size" or self.axis is None or self.headings[name].role in ("size", "step"):
            return False
        labels = self.labels(name)
        groups = list(zip(*map(self.labels, known), strict=False)) or [()] * len(labels)
        # The curves then often meet at the same shares of their data.
        for share in () if self._may_be_outcome(name) else self.named("size"):
            if share != self.axis and len(shares := self.labels(share)) == len(labels):
                before, after = (
                    set(zip(shares, groups, strict=False)),
                    set(zip(shares, groups, labels, strict=False)),
                )
                if self._tells_apart(name, shares, len(before), len(after)):
                    return True
        sizes = self.plain_numbers(self.axis)
        return sizes is not None and patterns.start_again_with_each(sizes.tolist(), labels, groups)

    def mixed(self, known: Sequence[str]) -> list[Note]:
        """Name the columns of no use whose few labels change within a curve. They may be conditions after all."""
        rows = max(map(len, self.table.columns.values()))
        unused = [
            name
            for name in self.headings
            if name != self.axis and name not in known and self._may_be_condition(name)
            if name not in self._measures or self._shares_steps(name)
            if self.headings[name].role not in _OUTCOMES and len(self.table.columns[name]) == rows
        ]
        curves = (list(zip(*map(self.labels, known), strict=False)) or [()] * rows) if unused else []
        names = [
            name
            for name in unused
            if len(set(curves)) < len(set(zip(curves, self.labels(name), strict=False)))
            if len(set(self.labels(name))) <= rows / 2
        ]
        if not names:
            return []
        text = f"Left out, though changing within a curve: {listed(map(quoted, names))}. "
        text += f"--column {shlex.quote(f'model={names[0]}')} gives each value a curve of its own."
        return [Note("conditions_mixed", text)]

    def _shares_steps(self, name: str) -> bool:
        """Whether a log has rows at one step that differ in this column's whole numbers, and so get averaged."""
        values = self.plain_numbers(name)
        steps = self.plain_numbers(self.axis) if self.axis and self.kind == "step" else None
        if values is None or steps is None or len(values) != len(steps) or np.any(values % 1 != 0):
            return False
        return bool(((np.diff(steps) == 0) & (np.diff(values) != 0)).any())

    def _tells_apart(self, name: str, x: Sequence[object], before: int, after: int) -> bool:
        """`before` and `after` count the rows that can be told apart without the column and with it."""
        labels, has_folds = self.labels(name), bool(self.named("fold"))
        settles_all = before < after == len(x)
        if settles_all and has_folds and self.kind != "step" and name in self.texts:
            return min(Counter(labels).values()) > 1  # however few rows clash, they are no repeats
        # The epochs trained or the rows tested differ by chance among unlabelled folds.
        if self._may_be_outcome(name) and self.kind == "size" and not (settles_all or has_folds):
            return False
        least = 2 if name in self.texts else max(2, _LEAST_COVER * len(set(x)))
        spans = len(set(zip(x, labels, strict=True)))
        return after >= _LEAST_GAIN * before and spans >= least * len(set(labels))

    def _may_be_outcome(self, name: str) -> bool:
        return self.headings[name].role in _OUTCOMES and not is_hyperparameter(name)

    def _may_be_condition(self, name: str) -> bool:
        role = self.headings[name].role
        if self.table.holds_lists(name):
            return False
        if role in ("unknown", "param", "segment") or is_hyperparameter(name):
            return True
        if role == "target":
            return name in self.texts
        return self.kind != "step" and role in _OUTCOMES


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
