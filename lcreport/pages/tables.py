"""The data table of each kind of card."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.charts.parameter import are_numbered
from lcreport.charts.typeface import SIZE, printed_width
from lcreport.core.readings import ParameterReading, SizeReading
from lcreport.core.values import Point
from lcreport.wording.evidence import size_text
from lcreport.wording.numbers import Digits, SignificantDigits
from lcreport.wording.parameter import value_text
from lcreport.wording.text import capitalised, sentences, shortened_apart

BRIEF_ROWS = 16
BESIDE_CHART, WIDEST_COLUMN, GUTTER = 77, 60, 1.2  # millimetres
MM_PER_UNIT = 1.03 * (8 / 72 * 25.4) / SIZE  # at 8 pt, with room for bold


class DataTable(Struct, frozen=True):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    best: int | None = None
    is_summary: bool = False  # every row matters: it is shown in full, and never thinned
    caption: str = ""
    logged: int = 0  # the rows there would be, were it not thinned
    forecasts: Sequence[Sequence[str]] = ()  # further rows, which the scan also visits

    def full_caption(self) -> str:
        thinned = f"{len(self.rows):,} of {self.logged:,} rows." if self.logged > len(self.rows) else None
        return sentences(thinned, self.caption)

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
        return replace(
            self,
            rows=[self.rows[at] for at in kept],
            best=None if self.best is None else kept.index(self.best),
            logged=max(self.logged, len(self.rows)),
        )


def spaced_with(count: int, most: int, wanted: int | None) -> list[int]:
    """Positions spaced by rank, where `wanted` takes the place of its nearest inner neighbour."""
    kept = spaced_by_rank(count, most)
    if wanted is not None and wanted not in kept:
        kept[min(range(1, len(kept) - 1), key=lambda at: abs(kept[at] - wanted))] = wanted
    return kept


def size_table(curve: SizeReading, digits: Digits, caption: str) -> DataTable:
    heads = [size_text(curve, point.x) for point in curve.points]
    title = "Share" if curve.sizes_are_shares else capitalised(curve.x_name)
    table = _folds_table(curve, title, heads, digits, None)
    forecasts = []
    for estimate in curve.forecast.at if curve.forecast else ():
        expected = f"{digits(estimate.value)} ({digits(estimate.low)} to {digits(estimate.high)})"
        cells = (expected if column.startswith("Validation") else "–" for column in table.columns[1:])
        forecasts.append((f"{size_text(curve, estimate.x)}, forecast", *cells))
    return replace(table, caption=caption, forecasts=forecasts)


def parameter_table(curve: ParameterReading, digits: Digits) -> DataTable:
    values = [point.x for point in curve.points]
    best = values.index(curve.best.x) if curve.best else None
    heads = shortened_apart([value_text(value) for value in values], 48)
    if isinstance(values[0], str) and are_numbered([str(value) for value in values]):
        heads = [f"{number}. {head}" for number, head in enumerate(heads, 1)]
    return _folds_table(curve, "Value", heads, digits, best)


def _folds_table(
    curve: SizeReading | ParameterReading, title: str, heads: list[str], digits: Digits, best: int | None
) -> DataTable:
    points: Sequence[Point[Any]] = curve.points
    columns = {title: heads}
    spread = " ± SD" if any(point.val.sd is not None for point in points) else ""
    if any(point.train for point in points):
        own = SignificantDigits(4) if curve.train_metric else digits
        columns[training_title(curve.train_metric) + spread] = [own.stat(point.train) for point in points]
    columns["Validation" + spread] = [digits.stat(point.val) for point in points]
    if any(point.gap for point in points):
        columns["Gap" + spread] = [digits.stat(point.gap) for point in points]
    if len({point.folds for point in points}) > 1:
        columns["Folds"] = [str(point.folds) for point in points]
    return DataTable(list(columns), list(zip(*columns.values(), strict=True)), best)


def training_title(metric: str | None) -> str:
    return f"Training {metric}" if metric else "Training"
