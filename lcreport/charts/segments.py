"""One metric's segments in one chart. The whole is solid, and the weakest each have a dash pattern."""

from collections.abc import Sequence
from typing import Any

from lcreport.base.english import counted
from lcreport.charts.plot import Chart, Plot, join_target
from lcreport.charts.scales import Scale, Window, is_geometric, suits_log
from lcreport.charts.typeface import fitted
from lcreport.wording.evidence import size_axis
from lcreport.wording.numbers import brief
from lcreport.wording.segments import name_of

NAMED_SEGMENTS = 5


def segments_chart(curves: Sequence[Any]) -> Chart:
    """`curves` are size or parameter readings, worst first."""
    curves = [curve for curve in curves if curve.points]
    wholes = [curve for curve in curves if curve.segment is None]
    parts = [curve for curve in curves if curve.segment is not None]
    roles = [("rank-1", curve) for curve in wholes]
    roles += [(f"rank-{place}", curve) for place, curve in enumerate(parts[:NAMED_SEGMENTS], 2)]
    legend = [(role, fitted(name_of(curve), 110)) for role, curve in roles]
    if field := parts[NAMED_SEGMENTS:]:
        roles += [("field", curve) for curve in field]
        legend.append(("field", counted(len(field), "other")))
    first = roles[0][1]
    values = [point.val.mean for curve in curves for point in curve.points]
    core = [point.val.mean for curve in curves for point in curve.points[len(curve.points) // 3 :]]
    window = Window(core, values, first.tolerance, log=suits_log(values, first.sign))
    window.open_if_flat()
    shares_target = len({curve.target for curve in curves}) == 1
    plot = Plot(window, first.metric, legend + (join_target(window, first) if shares_target else []))
    x = _x_positions(plot, curves)
    for role, curve in roles:
        line = [(x[point.x], plot.y(point.val.mean)) for point in curve.points]
        plot.line(role, line)
        if len(line) == 1 and plot.shows(line[0][1]):
            plot.scene.dots("val-dot", line)
    plot.mark_off_scale([(x[point.x], point.val.mean) for curve in curves for point in curve.points])
    if shares_target:
        plot.target(first)
    return plot.chart()


def _x_positions(plot: Plot, curves: Sequence[Any]) -> dict[float | str, float]:
    first = curves[0]
    values = list(dict.fromkeys(point.x for curve in curves for point in curve.points))
    title, write = size_axis(first) if first.x_axis else (fitted(first.parameter, 200), brief)
    if any(isinstance(value, str) for value in values):
        scale = Scale(-0.5, len(values) - 0.5, plot.frame.left, plot.frame.right)
        ticks = [(scale(position), fitted(str(value), 90)) for position, value in enumerate(values)]
        plot.x_labels(ticks, title, plot.frame.right)
        return {value: place for value, (place, _) in zip(values, ticks, strict=True)}
    values.sort()
    scale = plot.x_axis((values[0], values[-1]), title, write, log=values[0] > 0 and is_geometric(values))
    return {value: scale(value) for value in values}
