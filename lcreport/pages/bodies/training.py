"""The card of a training run: the lead's chart and table, with the other metrics as small charts."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.analysis.training.trend import finding_of
from lcreport.base.english import listed
from lcreport.charts.iteration import iteration_chart, step_range
from lcreport.charts.panels import panel_chart
from lcreport.core.training import IterationReading
from lcreport.core.values import Series
from lcreport.pages.bodies.parts import Body, CardCurves, Panel, Paragraph
from lcreport.pages.tables import DataTable, training_title
from lcreport.wording import iteration, run_scores
from lcreport.wording.evidence import score
from lcreport.wording.numbers import Digits, SignificantDigits, brief, digits_of, whole
from lcreport.wording.text import capitalised, shortened

LOG_ROWS = 40
PRINTED_ROWS = 13  # as tall as the chart beside them
MOST_PANELS = 8


def run_body(card: CardCurves[IterationReading]) -> Body:
    # The lead may have been scored only once, at the end of a run whose loss has a whole curve.
    curve, *others = sorted([card.curve, *card.others], key=lambda member: member.is_empty)
    digits, ends = digits_of(curve), step_range(curve)
    steps = log_steps(curve, PRINTED_ROWS if card.printed else LOG_ROWS)
    chart = iteration_chart(curve, steps, card.before if curve is card.curve else (), card.band)
    panels = list(_panels(curve, others, ends, with_whole_run=not chart.shows_whole_run))
    paragraphs = list(_paragraphs(card, curve, others, digits))
    if len(panels) > MOST_PANELS:
        names = listed([shortened(title, 40) for title, _ in panels[MOST_PANELS:]], 6)
        paragraphs.append(Paragraph("Not drawn", "", f"{names}."))
    return Body(
        chart.scene,
        digits_of(card.curve),
        iteration.facts(curve, *ends),
        iteration.read_box(curve, digits),
        log_table(curve, digits, steps),
        paragraphs,
        [panel for _, panel in panels[:MOST_PANELS]],
    )


def _paragraphs(
    card: CardCurves[IterationReading],
    curve: IterationReading,
    others: Sequence[IterationReading],
    digits: Digits,
) -> Iterator[Paragraph]:
    model = card.model
    scored = [
        model.curve_at(at) for at in (model.decisive, model.lead, model.target_curve, model.change_curve)
    ]
    if text := run_scores.best(curve, digits):
        yield Paragraph("Best", "", text if curve is card.curve else f"{curve.metric}: {text}")
    for other in others:
        if other.target is not None and not any(other is shown for shown in scored):
            yield Paragraph("Score", "", f"{other.metric}: {score(other, digits_of(other))}")
    if text := run_scores.forecast(curve, digits):
        yield Paragraph("Forecast", "", text)
    if curve.trade_off and (text := run_scores.trade_off(curve, curve.trade_off, digits)):
        yield Paragraph("Trade-off", "", text)
    if stopping := run_scores.early_stopping(curve, card.model.rules.patience, digits):
        yield Paragraph("Early stop", "", stopping)


def _panels(
    curve: IterationReading,
    others: Sequence[IterationReading],
    ends: tuple[float, float],
    *,
    with_whole_run: bool,
) -> Iterator[tuple[str, Panel]]:
    if with_whole_run:
        title = f"{curve.metric}, whole run"
        yield (
            title,
            Panel(
                panel_chart(title, "", _sides(curve), ends, curve.x_name),
                f"{curve.metric} over the whole run.",
            ),
        )
    ordered = sorted(others, key=lambda other: (not other.counts, not other.is_loss, other.val is None))
    schedule = curve.schedule and curve.schedule.finite()
    panels = [(other.metric, _metric_panel(other, ends)) for other in ordered if _sides(other)]
    if schedule and len(schedule.x) > 1 and np.ptp(schedule.y) > 0:
        alt = f"The learning rate, from {brief(float(schedule.y[0]))} to {brief(float(schedule.y[-1]))}."
        rate = Panel(panel_chart("Learning rate", "", {"rate": schedule}, ends, curve.x_name), alt)
        panels.insert(min(len(panels), MOST_PANELS // 2 - 1), ("Learning rate", rate))
    yield from panels
    if curve.train and curve.val and curve.train_metric and len((train := curve.train.finite()).x):
        title = training_title(curve.train_metric)
        yield (
            title,
            Panel(panel_chart(title, "", {"train": train}, ends, curve.x_name), f"{title} over the run."),
        )


def _metric_panel(curve: IterationReading, ends: tuple[float, float]) -> Panel:
    digits, value = digits_of(curve), ""
    if curve.val and curve.level and not curve.direction_is_guessed:
        value = f"best {digits(curve.level.value)}"
    elif curve.last:
        value = f"last {brief(curve.last.y)}"
    scene = panel_chart(curve.metric, value, _sides(curve), ends, curve.x_name, curve.target)
    return Panel(scene, f"{curve.metric} over the same {curve.x_name} axis: {value}.")


def _sides(curve: IterationReading) -> dict[str, Series]:
    logged = {"train": None if curve.train_metric and curve.val else curve.train, "val": curve.val}
    return {role: finite for role, side in logged.items() if side and len((finite := side.finite()).x)}


def log_steps(curve: IterationReading, most: int) -> list[float]:
    """The steps that a log's table lists and its scan visits. All that the card's text names are among them."""
    read = curve.val or curve.train
    if read is None or not len(read.x):
        return []
    named = np.clip(np.searchsorted(read.x, _named_steps(curve)), 0, len(read.x) - 1).tolist()
    kept = spaced_by_rank(len(read.x), most)
    for wanted in named:
        free = [at for at in range(1, len(kept) - 1) if kept[at] not in named]
        if wanted not in kept and free:
            kept[min(free, key=lambda at: abs(kept[at] - wanted))] = wanted
    return [float(read.x[at]) for at in sorted(kept)]


def _named_steps(curve: IterationReading) -> list[float]:
    marks = [
        curve.best,
        curve.divergence,
        curve.swings,
        curve.early_stop,
        curve.trade_off and curve.trade_off.best,
    ]
    finding = finding_of(curve, curve.evidence) if curve.evidence else None
    return [mark.x for mark in marks if mark] + ([finding.start, finding.end] if finding else [])


def log_table(curve: IterationReading, digits: Digits, steps: Sequence[float]) -> DataTable:
    columns = {capitalised(curve.x_name): [whole(step) for step in steps]}
    if curve.train and len(curve.train.x):
        own = SignificantDigits(4) if curve.train_metric else digits
        columns[training_title(curve.train_metric)] = _values_at(curve.train, steps, own)
    if curve.val and len(curve.val.x):
        columns["Validation"] = _values_at(curve.val, steps, digits)
    best = steps.index(curve.best.x) if curve.best and curve.val and curve.best.x in steps else None
    read = curve.val or curve.train
    return DataTable(
        list(columns),
        list(zip(*columns.values(), strict=True)),
        best,
        caption=f"Means of {curve.seeds} seeds." if curve.runs else "",
        logged=len(read.x) if read else 0,
        forecasts=_forecast_rows(curve, digits, len(columns)),
    )


def _forecast_rows(curve: IterationReading, digits: Digits, columns: int) -> list[list[str]]:
    """It is the last column that is forecast."""
    if curve.forecast is None:
        return []
    end = curve.forecast.at[-1]
    expected = f"{digits(end.value)} ({digits(end.low)} to {digits(end.high)})"
    return [[f"{whole(end.x)}, forecast", *["–"] * (columns - 2), expected]]


def _values_at(series: Series, steps: Sequence[float], digits: Digits) -> list[str]:
    """A series has steps of its own: give its latest value up to each row, and say where that is from."""
    cells = []
    for step, at in zip(steps, (np.searchsorted(series.x, steps, "right") - 1).tolist(), strict=True):
        logged_at, value = float(series.x[at]), float(series.y[at])
        text = _written(value, digits) if math.isfinite(value) else "not finite"
        cells.append("–" if at < 0 else text if logged_at == step else f"{text} at {whole(logged_at)}")
    return cells


def _written(value: float, digits: Digits) -> str:
    """An opening value may be a million times the best, and a training loss a millionth of it."""
    return digits(value) if len(digits(value)) <= 9 and (digits.shows(value) or not value) else brief(value)
