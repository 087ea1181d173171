"""Named columns: the form that nearly every format is brought into."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from msgspec import Struct

from lcreport.core.curves import Note, Setting
from lcreport.core.values import Floats
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.phrases import quoted
from lcreport.readers.tables import cells

Column: TypeAlias = list[Any] | Floats  # an array already follows the convention of `cells`

MOST_COLUMNS = 100_000
MOST_CELLS = 100_000_000


class StatedFacts(Struct, frozen=True):
    """What a file says beside its columns."""

    name: str = ""
    run_id: str = ""  # the files of a resumed run share it
    metric: str = ""
    target: float | None = None
    target_label: str | None = None
    higher_is_better: bool | None = None
    folds: int | None = None
    parameter: str = ""
    segment: str = ""
    split: str = ""  # of the columns that name none
    declared: bool = False  # the file calls itself a curve, however few its points
    hyperparameters: dict[str, Setting] = {}
    budget: float | None = None  # the step at which the run is planned to end, as the log numbers them
    checkpoint_metric: str = ""  # the name under which the log holds what the writer picks its best by
    checkpoint: float | None = None  # the step that it kept
    stopped_early: bool = False
    learner: Literal["network", "trees"] | None = None


@dataclass
class Table:
    columns: dict[str, Column]  # arrays from a document may differ in length
    facts: StatedFacts = field(default_factory=StatedFacts)
    lines: Sequence[int] | None = None
    notes: tuple[Note, ...] = ()
    usual_mark: str | None = None  # the decimal mark, where no cell proves one
    run: Path | None = None  # the folder whose files together hold one run
    _numbers: dict[str, Floats] = field(default_factory=dict, init=False)

    def numbers(self, name: str, *, counts: bool = False) -> Floats:
        column = self.columns[name]
        if isinstance(column, np.ndarray):
            return column
        if name not in self._numbers:
            self._numbers[name] = self._convert(name, column, range(len(column)), counts)
        return self._numbers[name]

    def lists(self, name: str) -> list[list[float]]:
        """Each row's values: one, several where the cell is a list of folds, or none where it is blank."""
        column = self.columns[name]
        if not self.holds_lists(name):
            return [[] if math.isnan(value) else [value] for value in self.numbers(name).tolist()]
        rows = [_items(cell) for cell in column]
        owners = [row for row, items in enumerate(rows) for _ in items]
        values = iter(self._convert(name, list(chain.from_iterable(rows)), owners, False).tolist())
        return [list(islice(values, len(items))) for items in rows]

    def labels(self, name: str) -> list[str]:
        """Each row's text. A blank repeats the label above it, as merged cells are saved."""
        column = self.columns[name]
        labels, last = [], ""
        for cell in column.tolist() if isinstance(column, np.ndarray) else column:
            if isinstance(cell, float):
                cell = "" if math.isnan(cell) else f"{cell:.12g}"
            last = ("" if cell is None else str(cell).strip()) or last
            labels.append(last)
        return labels

    def holds_lists(self, name: str) -> bool:
        return any(len(_items(cell)) > 1 for cell in self.sample(name))

    def is_text(self, name: str) -> bool:
        sample = self.sample(name)
        numeric = sum(cells.is_number(item) for cell in sample for item in _items(cell)[:1])
        return numeric < len(sample) / 2

    def sample(self, name: str) -> list[Any]:
        """The first few cells that are not blank, of a column that is not yet numbers."""
        column = self.columns[name]
        if isinstance(column, np.ndarray):
            return []
        return list(islice((cell for cell in column if cell and not cells.is_blank(cell)), 5))

    def line(self, row: int) -> int | None:
        return self.lines[row] if self.lines and row < len(self.lines) else None

    @cached_property
    def _mark(self) -> str | None:
        texts = (cells.joined(column) for column in self.columns.values() if isinstance(column, list))
        return next(filter(None, map(cells.decimal_mark, texts)), None)

    def has_percent(self, name: str) -> bool:
        return any("%" in str(cell) for cell in self.sample(name))

    def _convert(self, name: str, column: list[Any], rows: Sequence[int], counts: bool) -> Floats:
        try:
            if self.usual_mark and not counts and not self._mark:
                cells.refuse_unproven_points(column)
            return cells.numbers(column, lambda: self._mark or self.usual_mark, counts=counts)
        except cells.BadCell as bad:
            line = self.line(rows[bad.row])
            where = name if line else f"{name}, entry {rows[bad.row] + 1},"
            raise Unreadable(f"{where} is {quoted(column[bad.row])}, {bad}. {bad.remedy}", line) from None


def _items(cell: Any) -> list[Any]:
    if isinstance(cell, list):
        return cell
    if isinstance(cell, str) and cell.lstrip().startswith("[") and cell.rstrip().endswith("]"):
        return re.findall(r"[^\s,;\[\]]+", cell)  # a list or an array, as pandas writes it
    return [] if cells.is_blank(cell) else [cell]


def stacked(blocks: Iterable[dict[str, Column]]) -> dict[str, Column]:
    """Blocks of rows, one under the other, matched by column name."""
    pieces: dict[str, list[tuple[int, Column]]] = {}
    rows = 0
    for block in blocks:
        for name, column in block.items():
            pieces.setdefault(name, []).append((rows, column))
        rows += max(map(len, block.values()), default=0)
        check_size(rows, len(pieces))
    return {name: _stack(pieces.pop(name), rows) for name in list(pieces)}


def _stack(pieces: list[tuple[int, Column]], rows: int) -> Column:
    if len(pieces[0][1]) == rows:
        return pieces[0][1]
    if all(isinstance(piece, np.ndarray) for _, piece in pieces):
        array = np.full(rows, np.nan)
        for start, piece in pieces:
            array[start : start + len(piece)] = piece
        return array
    column: list[Any] = [None] * rows
    for start, piece in pieces:
        column[start : start + len(piece)] = cells.as_cells(piece)
    return column


def check_size(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise NoCurve(
            f"{rows:,} rows of {columns:,} columns is over the limit. Save only the curve's columns."
        )
