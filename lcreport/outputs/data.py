"""A report's measurements as one CSV table."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from typing import Any

from lcreport.core.curves import Point
from lcreport.core.readings import IterationReading, Reading
from lcreport.core.report import StoredReport
from lcreport.wording.text import printable

COLUMNS = ("model", "kind", "metric", "series", "x", "fold", "value", "sd")


def csv_of(report: StoredReport) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for model in report.models:
        for curve in model.curves:
            for side in ("train", "val"):
                metric = curve.train_metric if side == "train" and curve.train_metric else curve.metric
                start = (_as_text(model.name), curve.kind, _as_text(metric), side)
                writer.writerows(start + row for row in _rows(curve, side))
    return text.getvalue().encode("utf-8-sig")  # the mark makes spreadsheets read it as UTF-8


def _rows(curve: Reading, side: str) -> Iterator[tuple[object, ...]]:
    if isinstance(curve, IterationReading):
        if series := getattr(curve, side):
            for x, y in zip(series.x.tolist(), series.y.tolist(), strict=True):
                yield _place(x), None, y if math.isfinite(y) else "NaN", None
        return
    points: Sequence[Point[Any]] = curve.points
    for point in points:
        if (stat := getattr(point, side)) and stat.scores:
            x = _place(point.x)
            yield from ((x, fold, score, None) for fold, score in enumerate(stat.scores, 1))
        elif stat:
            yield _place(point.x), None, stat.mean, stat.sd


def _place(x: float | str) -> float | str:
    return _as_text(x) if isinstance(x, str) else int(x) if x == int(x) else x


def _as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    text = printable(text)
    return "'" + text if text.lstrip()[:1] in set("=+-@＝＋－＠") or text[:1].isspace() else text
