"""One model's score over the reviews, with its noise, against the target of the time."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from lcreport.charts.plot import INSET, Chart, Plot
from lcreport.charts.scales import Scale, Window
from lcreport.core.results import Measure


class Score(NamedTuple):
    date: datetime.date
    level: Measure
    target: float | None


def history_chart(scores: Sequence[Score], metric: str, tolerance: float) -> Chart:
    """`scores` are in one metric, oldest first."""
    extremes = [s.level.value + side * (s.level.noise or 0.0) for s in scores for side in (-1, 1)]
    targets = [score.target for score in scores if score.target is not None]
    window = Window(extremes, targets, tolerance)
    window.open_if_flat()
    shown = any(window.low <= target <= window.high for target in targets)
    plot = Plot(
        window, metric, [("val", "Validation"), ("val-bar", "Noise"), *[("target", "Target")] * shown]
    )

    frame, days = plot.frame, [score.date.toordinal() for score in scores]
    x = Scale(days[0], days[-1], frame.left + 2 * INSET, frame.right - 2 * INSET)
    xs = [x(day) for day in days]
    ticks = [(place, score.date.isoformat()) for place, score in zip(xs, scores, strict=True)]
    plot.x_labels([ticks[-1], *ticks], "Review", frame.right)
    edges = [frame.left, *xs[1:], frame.right]
    rule = []
    for place, score, start, end in zip(xs, scores, edges, edges[1:], strict=False):
        if score.level.noise:
            plot.bar(
                "val-bar", place, *(plot.y(score.level.value + side * score.level.noise) for side in (-1, 1))
            )
        if score.target is not None:
            rule += [(start, plot.y(score.target)), (end, plot.y(score.target))]
        if score.target is None or end == frame.right:
            plot.line("target", rule)
            rule = []
    plot.line("val", [(place, plot.y(s.level.value)) for place, s in zip(xs, scores, strict=True)], dots=True)
    latest = scores[-1].target
    if latest is not None and not plot.shows(plot.y(latest)):
        plot.caret(frame.left + 2 * INSET, plot.y(latest), f"Target {plot.digits.exact(latest)}, off scale")
    return plot.chart()
