"""The training-log chart: raw and smoothed lines, the best point, and the events of the run."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lcreport.analysis.stats.smoothing import smooth
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.base.limits import TINY
from lcreport.charts.folds import NAMES
from lcreport.charts.plot import Chart, Plot, join_target
from lcreport.charts.scales import Scale, Window, suits_log
from lcreport.charts.scene import XY, Spot
from lcreport.charts.typeface import fitted
from lcreport.core.results import Mark, Verdict
from lcreport.core.training import IterationReading
from lcreport.core.values import Series
from lcreport.wording.numbers import compact, summary_digits
from lcreport.wording.text import capitalised

COLUMNS = 130  # a thinned line keeps the lowest and the highest value of each
SMOOTH_POINTS = 90
DOTS_UP_TO = 30
WARM_UP = 0.1  # the share of a run whose values may go off scale
VISIBLE = 0.015  # of the height
LOG_FROM = 8
WARM_UP_REACH = 3  # in spans of the rest
MOST_RESTARTS = 12


def iteration_chart(curve: IterationReading, stops: Sequence[float], before: Sequence[Mark] = ()) -> Chart:
    # Training in another metric has no place on this axis.
    logged = {"train": None if curve.train_metric and curve.val else curve.train, "val": curve.val}
    finite = {role: kept for role, series in logged.items() if series and len((kept := series.finite()).x)}
    raw = {role: _pairs(thinned(series)) for role, series in finite.items()}
    smoothed = {role: _pairs(smooth(series)) for role, series in finite.items()}
    steps = [series.x for series in logged.values() if series and len(series.x)]
    first, last = min(float(x[0]) for x in steps), max(float(x[-1]) for x in steps)

    window = _window(curve, raw, smoothed, first + WARM_UP * (last - first))
    noisy = [role for role in raw if _strays(raw[role], smoothed[role], window)]
    legend = [(role, NAMES[role]) for role in raw] + [(f"{role}-raw", "Unsmoothed") for role in noisy[-1:]]
    plot = Plot(
        window, curve.metric, legend + join_target(window, curve) + [("before", "Last review")] * bool(before)
    )
    if curve.best and not plot.axis.log:  # the opening sets the axis, but the end is what is compared
        finer = summary_digits(curve.tolerance, curve.best.y)
        if finer.exponent - finer.decimals < plot.digits.exponent - plot.digits.decimals:
            plot.digits = finer
    whole_steps = all(float(x[index]).is_integer() for x in steps for index in (0, len(x) // 2, -1))
    x = plot.x_axis((first, last), fitted(capitalised(curve.x_name), 200), compact, whole_steps=whole_steps)
    plot.scene.stops = [x(stop) for stop in stops]

    def placed(pairs: Sequence[XY]) -> list[XY]:
        return [(x(step), plot.y(value)) for step, value in pairs]

    plot.line("before", placed([(mark.x, mark.y) for mark in before if first <= mark.x <= last]))
    for role, pairs in raw.items():
        line = pairs
        if role in noisy:
            plot.line(f"{role}-raw", placed(pairs), obstacle=False)
            line = [smoothed[role][index] for index in spaced_by_rank(len(smoothed[role]), SMOOTH_POINTS)]
        plot.line(role, placed(line))
        if len(pairs) <= DOTS_UP_TO:
            plot.scene.dots(f"{role}-dot", [point for point in placed(pairs) if plot.shows(point[1])])
    if not raw:
        plot.scene.annotate("No value is finite", [(plot.frame.right / 2, plot.frame.bottom / 2, "middle")])
    else:
        plot.mark_off_scale([(x(step), value) for pairs in raw.values() for step, value in pairs])
    plot.target(curve)
    if curve.best and curve.val:
        best = x(curve.best.x), plot.y(curve.best.y)
        plot.scene.rings["ring"].append((*best, 4.5))
        plot.label_point(f"Best {plot.digits(curve.best.y)}", *best)
    _events(plot, curve, x, (first, last))
    return plot.chart()


def thinned(series: Series) -> Series:
    """At most two points a column, its extremes, so that a single spike survives."""
    count = len(series.x)
    if count <= 2 * COLUMNS:
        return series
    kept = {0, count - 1}
    for start, end in pairwise(np.linspace(0, count, COLUMNS + 1).astype(int).tolist()):
        column = series.y[start:end]
        kept.update((start + int(column.argmin()), start + int(column.argmax())))
    order = sorted(kept)
    return Series(series.x[order], series.y[order])


def _pairs(series: Series) -> list[XY]:
    return list(zip(series.x.tolist(), series.y.tolist(), strict=True))


def _strays(raw: Sequence[XY], smoothed: Sequence[XY], window: Window) -> bool:
    """Whether the two lines would be seen apart. If not, the raw one alone is drawn."""
    steps, values = np.array(raw).T
    trend = np.interp(steps, *np.array(smoothed).T)
    apart = np.log10(values / np.maximum(trend, 1e-300)) if window.log else values - trend
    return bool(np.abs(apart).max() > VISIBLE * window.span)


def _window(
    curve: IterationReading, raw: dict[str, list[XY]], smoothed: dict[str, list[XY]], warm_until: float
) -> Window:
    values = [value for pairs in raw.values() for _, value in pairs]
    if not values:
        return Window([0.0, 1.0], [], curve.tolerance)
    core = [
        value for pairs in smoothed.values() for step, value in pairs if step >= min(warm_until, pairs[-1][0])
    ]
    # The series that is read decides: a training loss that nears zero would squash validation.
    read = [value for _, value in smoothed.get("val") or smoothed["train"]]
    if (
        curve.divergence and curve.best
    ):  # what blew up leaves the frame, so that the run before it can be read
        opening = max(abs(pairs[0][1] - curve.best.y) for pairs in raw.values())
        reach = 2 * max(opening, abs(curve.best.y))
        core, read = ([v for v in side if curve.sign * (curve.best.y - v) <= reach] for side in (core, read))
    core += [curve.best.y] if curve.best else []
    log = min(*values, *core) > TINY and suits_log(read or core, curve.sign, LOG_FROM)
    later = [value for pairs in raw.values() for step, value in pairs if step >= warm_until]
    window = Window(core, [] if curve.divergence else later, curve.tolerance, log=log)
    window.take_in(values, (1 if curve.divergence else WARM_UP_REACH) * window.core_span)
    return window


def _events(plot: Plot, curve: IterationReading, x: Scale, ends: tuple[float, float]) -> None:
    events: list[tuple[float, str | None]] = []
    if curve.divergence:
        events.append((curve.divergence.x, "Diverges"))
    if curve.onset is not None:
        events.append(
            (curve.onset, "Overfitting begins" if curve.verdict is Verdict.OVERFITTING else "Turns worse")
        )
    if curve.early_stop:
        events.append((curve.early_stop.x, "Early stop"))
    events += [
        (step, "Restart" if count == 0 else None) for count, step in enumerate(curve.restarts[:MOST_RESTARTS])
    ]
    frame = plot.frame
    places = [(x(step), text) for step, text in events if ends[0] <= step <= ends[1]]
    for place, _ in places:
        plot.scene.line("event", (place, frame.top), (place, frame.bottom))
        plot.scene.obstacles.append([(place, frame.top), (place, frame.bottom)])
    for place, text in places:
        if text:
            spots: list[Spot] = []
            for y in (frame.top + 11, frame.top + 25, frame.bottom - 5, frame.top + 39, frame.top + 53):
                spots += [(place + 4, y, "start"), (place - 4, y, "end")]
            plot.scene.annotate(text, spots)
