"""A report's measurements as one CSV table."""

import csv
import io
import math

from lcreport.core.report import StoredReport
from lcreport.wording.text import as_spreadsheet_text

COLUMNS = (
    "model",
    "kind",
    "metric",
    "series",
    "x",
    "fold",
    "value",
    "sd",
    "segment",
    "parameter",
    "date",
    "id",
)


def csv_of(report: StoredReport) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for model in report.models:
        for curve in model.curves:
            name, segment = as_spreadsheet_text(model.name), as_spreadsheet_text(curve.segment or "")
            metrics = {
                "train": as_spreadsheet_text(curve.train_metric or curve.metric),
                "val": as_spreadsheet_text(curve.metric),
            }
            end = (segment, as_spreadsheet_text(curve.subject.parameter), report.date.isoformat(), report.id)
            writer.writerows(
                (name, curve.kind, metrics[side], side, _place(x), _place(fold), _number(value), sd, *end)
                for side, x, fold, value, sd in curve.measurements()
            )
    return text.getvalue().encode("utf-8-sig")  # the mark makes spreadsheets read it as UTF-8


def _place(x: float | str | None) -> float | str | None:
    """A size, step, value, fold or seed."""
    if isinstance(x, str):
        return as_spreadsheet_text(x)
    return int(x) if isinstance(x, float) and x.is_integer() else x


def _number(value: float) -> float | str:
    return value if math.isfinite(value) else "NaN"
