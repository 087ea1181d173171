"""The card of a training run."""

import math
from collections.abc import Sequence

import numpy as np

from lcreport.charts.iteration import iteration_chart
from lcreport.core.training import IterationReading
from lcreport.core.values import Series
from lcreport.pages.bodies.parts import Body, CardCurves, Paragraph
from lcreport.pages.tables import BRIEF_ROWS, DataTable, spaced_with, training_title
from lcreport.wording import iteration
from lcreport.wording.numbers import Digits, SignificantDigits, whole
from lcreport.wording.text import capitalised

LOG_ROWS = 40


def run_body(card: CardCurves[IterationReading]) -> Body:
    curve = card.curve
    steps = log_steps(curve, BRIEF_ROWS if card.printed else LOG_ROWS)
    scene, digits = iteration_chart(curve, steps, card.before)
    best = iteration.checkpoints(curve, card.model.rules.patience, digits)
    read, table = iteration.read_box(curve, digits), log_table(curve, digits, steps)
    return Body(
        scene, digits, iteration.facts(curve), read, table, [Paragraph("Best", "", best)] if best else []
    )


def log_steps(curve: IterationReading, most: int) -> list[float]:
    """The steps that a log's table lists and its scan visits."""
    read = curve.val or curve.train
    if read is None:
        return []
    best = int(np.searchsorted(read.x, curve.best.x)) if curve.best else None
    return [float(read.x[at]) for at in spaced_with(len(read.x), most, best)]


def log_table(curve: IterationReading, digits: Digits, steps: Sequence[float]) -> DataTable:
    columns = {capitalised(curve.x_name): [whole(step) for step in steps]}
    if curve.train and len(curve.train.x):
        own = SignificantDigits(4) if curve.train_metric else digits
        columns[training_title(curve.train_metric)] = _values_at(curve.train, steps, own)
    if curve.val and len(curve.val.x):
        columns["Validation"] = _values_at(curve.val, steps, digits)
    best = steps.index(curve.best.x) if curve.best else None
    return DataTable(list(columns), list(zip(*columns.values(), strict=True)), best)


def _values_at(series: Series, steps: Sequence[float], digits: Digits) -> list[str]:
    """A series has steps of its own: give its latest value up to each row, and say where that is from."""
    cells = []
    for step, at in zip(steps, (np.searchsorted(series.x, steps, "right") - 1).tolist(), strict=True):
        logged_at, value = float(series.x[at]), float(series.y[at])
        text = digits(value) if math.isfinite(value) else "not finite"
        cells.append("–" if at < 0 else text if logged_at == step else f"{text} at {whole(logged_at)}")
    return cells
