"""A report's measurements as one CSV table."""

import csv
import io
import math

from lcreport.core.report import StoredReport
from lcreport.wording.text import printable

COLUMNS = ("model", "kind", "metric", "series", "x", "fold", "value", "sd")


def csv_of(report: StoredReport) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for model in report.models:
        for curve in model.curves:
            for side, x, fold, value, sd in curve.measurements():
                metric = curve.train_metric if side == "train" and curve.train_metric else curve.metric
                start = (_as_text(model.name), curve.kind, _as_text(metric), side)
                writer.writerow((*start, _place(x), fold, value if math.isfinite(value) else "NaN", sd))
    return text.getvalue().encode("utf-8-sig")  # the mark makes spreadsheets read it as UTF-8


def _place(x: float | str) -> float | str:
    return _as_text(x) if isinstance(x, str) else int(x) if x == int(x) else x


def _as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    text = printable(text)
    return "'" + text if text.lstrip()[:1] in set("=+-@＝＋－＠") or text[:1].isspace() else text
