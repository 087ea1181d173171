"""The size chart: both curves, the gap at the largest size, and the forecast in a zone of its own."""

import math
from collections.abc import Sequence

from lcreport.analysis.stats.noise import beyond, noise_of
from lcreport.charts.folds import Sides
from lcreport.charts.plot import INSET, TICK_DROP, TITLE_DROP, Chart, Plot, join_target
from lcreport.charts.scales import Scale, ValueAxis, Window, is_geometric
from lcreport.charts.scene import Box, Spot, label_at
from lcreport.charts.typeface import room_for
from lcreport.core.readings import SizeReading
from lcreport.core.results import Estimate, Mark
from lcreport.wording.evidence import size_axis
from lcreport.wording.forecast import is_hypothesis, multiple

FORECAST_WIDTH = 92
# In data spans. A wide range runs off the frame sooner than squash the measurements.
FORECAST_REACH, RANGE_REACH = 1.0, 0.35
GAINS_IN_VIEW = 19  # so that the gain is over 8 units high
ZOOM = 0.65  # of that span, which leaves room for a target and the forecast
WILD_SHARE = 5  # at most one point in so many, from the start, may go off scale


def size_chart(curve: SizeReading, band: str, before: Sequence[Mark] = ()) -> Chart:
    sizes = [point.x for point in curve.points]
    estimates = curve.forecast.at if curve.forecast else ()
    sides = Sides(curve, band)
    window = sides.window(range(max(len(sizes) // WILD_SHARE, 1 if len(sizes) > 2 else 0), len(sizes)))
    widest = _widest_span(curve, window)
    if window.span > widest:
        window = sides.closer(
            range(sizes.index(curve.evidence.tail_from if curve.evidence else sizes[0]), len(sizes)),
            ZOOM * widest,
        )

    def reach(spans: float) -> float:
        return min(spans * span, max(0.0, widest - window.span) / 2)

    legend = sides.legend() + join_target(window, curve)
    digits = ValueAxis(
        window
    ).digits  # those of the measurements, however far the forecast stretches the axis
    span = window.span
    window.take_in([estimate.value for estimate in estimates], FORECAST_REACH * span)
    ends = [end for estimate in estimates for end in (estimate.low, estimate.high)]
    window.take_in([*ends, *(mark.y for mark in before)], reach(RANGE_REACH))
    legend += [("forecast", "Forecast"), ("before", "Last review")]
    plot = Plot(window, curve.metric, legend)
    plot.digits = digits
    right = plot.frame.right - (FORECAST_WIDTH if estimates else 0)
    title, write = size_axis(curve)
    x_ends = min([sizes[0], *(mark.x for mark in before[:1])]), sizes[-1]
    x = plot.x_axis(x_ends, title, write, log=is_geometric(sizes) and x_ends[0] > 0, right=right)
    xs = [x(size) for size in sizes]
    plot.scene.stops = list(xs)
    plot.line("before", [(x(mark.x), plot.y(mark.y)) for mark in before if mark.x <= sizes[-1]])
    sides.draw(plot, xs)
    if estimates:
        _forecast(plot, curve, estimates, xs[-1], right)
    plot.target(curve)
    _bracket(plot, curve, xs[-1])
    if curve.evidence:
        _mark_tail(plot, x(curve.evidence.tail_from), xs[-1])
    return plot.chart()


def _widest_span(curve: SizeReading, window: Window) -> float:
    """The most that the axis may span, for a gain or a fall that is beyond its noise to be seen."""
    evidence = curve.evidence
    if evidence is None or not beyond(
        abs(evidence.val_gain.value), noise_of(evidence.val_gain, curve.tolerance)
    ):
        return math.inf
    last = curve.points[-1].val.mean
    start = last - curve.sign * evidence.val_gain.value
    return GAINS_IN_VIEW * abs(math.log10(last / start) if window.log else last - start)


def _mark_tail(plot: Plot, start: float, end: float) -> None:
    """A bracket above the frame, over the sizes that the verdict is about."""
    top = plot.frame.top
    plot.scene.line("guide", (start, top + 3), (start, top), (end, top), (end, top + 3))
    plot.scene.label_above("Stretch judged", (start + end) / 2)


def _forecast(
    plot: Plot, curve: SizeReading, estimates: Sequence[Estimate], start: float, edge: float
) -> None:
    """Shaded, dotted and hollow, on a logarithmic axis of multiples, so that it is not taken for a measurement."""
    scene, frame, last = plot.scene, plot.frame, curve.points[-1]
    scene.line("zone", *Box(edge, frame.top, frame.right, frame.bottom).corners())
    x = Scale(last.x, estimates[-1].x, start + INSET, frame.right - 13, log=True)
    places = [(x(estimate.x), plot.y(estimate.value)) for estimate in estimates]
    plot.line("forecast", [(start, plot.y(last.val.mean)), *places])
    scene.stops = [*scene.stops, *(centre for centre, _ in places)]
    free_from = max(label.box.right for label in scene.labels if label.y == frame.bottom + TICK_DROP)
    for estimate, (centre, y) in zip(estimates, places, strict=True):
        plot.bar("val-bar", centre, plot.y(estimate.low), plot.y(estimate.high))
        if plot.shows(y):
            scene.rings["hollow"].append((centre, y, 2.6))
        text = multiple(curve, estimate.x) + ("?" if is_hypothesis(curve, estimate.x) else "")
        tick = label_at(
            text, min(centre, frame.right - room_for(text) / 2), frame.bottom + TICK_DROP, "middle"
        )
        if tick.box.left >= free_from:
            scene.labels.append(tick)
            free_from = tick.box.right
    scene.labels.append(label_at("90% ranges", (edge + frame.right) / 2, frame.bottom + TITLE_DROP, "middle"))


def _bracket(plot: Plot, curve: SizeReading, end: float) -> None:
    last = curve.points[-1]
    if last.gap is None or last.train is None:
        return
    top, bottom = sorted((plot.y(last.train.mean), plot.y(last.val.mean)))
    plot.scene.line("bracket", (end - 4, top), (end - 9, top), (end - 9, bottom), (end - 4, bottom))
    baselines = [(top + bottom) / 2 + 4, top + 14, bottom - 6, top - 7, bottom + 14, top - 18, bottom + 25]
    spots: list[Spot] = [(end - 13, y, "end") for y in (baselines[3:] if bottom - top < 20 else baselines)]
    spots += [(end + 4, y, "start") for y in (top - 7, bottom + 14, top - 18, bottom + 25)]
    plot.scene.annotate(f"Gap {plot.digits.signed(last.gap.mean)}", spots)
