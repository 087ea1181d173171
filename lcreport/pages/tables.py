"""The data table of each kind of card."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.charts.parameter import are_numbered
from lcreport.charts.typeface import SIZE, printed_width
from lcreport.core.readings import ParameterReading, SizeReading
from lcreport.core.values import Point
from lcreport.wording.evidence import size_text
from lcreport.wording.numbers import Digits, SignificantDigits
from lcreport.wording.parameter import value_text
from lcreport.wording.text import capitalised, shortened

BRIEF_ROWS = 16
BESIDE_CHART, WIDEST_COLUMN, GUTTER = 77, 60, 1.2  # millimetres
MM_PER_UNIT = 1.03 * (8 / 72 * 25.4) / SIZE  # at 8 pt, with room for bold


class DataTable(Struct, frozen=True):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    best: int | None = None
    is_summary: bool = False  # every row matters: it is shown in full, and never thinned

    def printed_widths(self) -> list[float]:
        """Each column's width in millimetres, such that no figure breaks. Slack beside the chart is shared out."""
        longest = (max(column, key=len) for column in zip(self.columns, *self.rows, strict=True))
        needed = [min(printed_width(text) * MM_PER_UNIT + GUTTER, WIDEST_COLUMN) for text in longest]
        slack = max(0.0, BESIDE_CHART - sum(needed)) / len(needed)
        return [width + slack for width in needed]

    def at_most(self, count: int) -> "DataTable":
        if len(self.rows) <= count or self.is_summary:
            return self
        kept = spaced_with(len(self.rows), count, self.best)
        return DataTable(
            self.columns, [self.rows[at] for at in kept], None if self.best is None else kept.index(self.best)
        )


def spaced_with(count: int, most: int, wanted: int | None) -> list[int]:
    """Positions spaced by rank, where `wanted` takes the place of its nearest inner neighbour."""
    kept = spaced_by_rank(count, most)
    if wanted is not None and wanted not in kept:
        kept[min(range(1, len(kept) - 1), key=lambda at: abs(kept[at] - wanted))] = wanted
    return kept


def size_table(curve: SizeReading, digits: Digits) -> DataTable:
    heads = [size_text(curve, point.x) for point in curve.points]
    return _folds_table(
        curve, "Share" if curve.sizes_are_shares else capitalised(curve.x_name), heads, digits, None
    )


def parameter_table(curve: ParameterReading, digits: Digits) -> DataTable:
    values = [point.x for point in curve.points]
    best = values.index(curve.best.x) if curve.best else None
    heads = [shortened(value_text(value), 48) for value in values]
    if isinstance(values[0], str) and are_numbered([str(value) for value in values]):
        heads = [f"{number}. {head}" for number, head in enumerate(heads, 1)]
    return _folds_table(curve, "Value", heads, digits, best)


def _folds_table(
    curve: SizeReading | ParameterReading, title: str, heads: list[str], digits: Digits, best: int | None
) -> DataTable:
    points: Sequence[Point[Any]] = curve.points
    columns = {title: heads}
    if any(point.train for point in points):
        own = SignificantDigits(4) if curve.train_metric else digits
        columns[training_title(curve.train_metric)] = [own.stat(point.train) for point in points]
    columns["Validation"] = [digits.stat(point.val) for point in points]
    if any(point.gap for point in points):
        columns["Gap"] = [digits.stat(point.gap) for point in points]
    if len({point.folds for point in points}) > 1:
        columns["Folds"] = [str(point.folds) for point in points]
    return DataTable(list(columns), list(zip(*columns.values(), strict=True)), best)


def training_title(metric: str | None) -> str:
    return f"Training {metric}" if metric else "Training"
