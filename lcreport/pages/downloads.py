"""A card's measurements as a small CSV file of plain numbers, which the page carries in a link."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.core.fold_curves import FoldCurve
from lcreport.core.training import IterationReading
from lcreport.core.values import Stat
from lcreport.wording.text import as_spreadsheet_text

MOST_STEPS = 500  # of a log; `-o data.csv` has every one


class Download(NamedTuple):
    label: str
    address: str


def fold_numbers(curves: Sequence[FoldCurve]) -> Download:
    def side(stat: Stat | None) -> tuple[float | None, ...]:
        return (stat.mean, stat.sd) if stat else (None, None)

    header = ["folds", "train", "train_sd", "val", "val_sd"]
    rows: list[tuple[Any, ...]] = []
    has_segments = any(curve.segment for curve in curves)
    for curve in curves:
        segment = (curve.segment or "all",) if has_segments else ()
        rows += [
            (point.x, *segment, point.folds, *side(point.train), *side(point.val)) for point in curve.points
        ]
    return download(["x", "segment", *header] if has_segments else ["x", *header], rows)


def run_numbers(curves: Sequence[IterationReading]) -> Download:
    """The card's main metric, with each side on the steps at which it was logged."""
    curve = curves[0]
    sides = {name: series for name, series in (("train", curve.train), ("val", curve.val)) if series}
    columns, is_thinned = [], False
    for series in sides.values():
        kept = np.array(spaced_by_rank(len(series.x), MOST_STEPS), dtype=int)
        is_thinned |= len(kept) < len(series.x)
        columns.append(dict(zip(series.x[kept].tolist(), series.y[kept].tolist(), strict=True)))
    steps = sorted({step for column in columns for step in column})
    found = download(
        [curve.x_name, *sides], ((step, *(column.get(step) for column in columns)) for step in steps)
    )
    return found._replace(label=f"Download {MOST_STEPS} evenly spaced steps (CSV)") if is_thinned else found


def download(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Download:
    """The first cell of a row, a size or a step, is written in full, and the others to seven figures."""
    lines = [
        ",".join(
            [
                _written(first),
                *[f"{cell:.7g}" if isinstance(cell, float) else _written(cell) for cell in others],
            ]
        )
        for first, *others in (header, *rows)
    ]
    return Download("Download CSV", "data:text/csv;charset=utf-8," + "%0A".join([*lines, ""]))


@lru_cache(maxsize=1024, typed=True)
def _written(cell: object) -> str:
    """A cell that is no measurement, quoted for CSV and then for an address."""
    if cell is None:
        return ""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(
        [as_spreadsheet_text(cell) if isinstance(cell, str) else cell]
    )
    return quote(text.getvalue()[:-1], safe=",")
