"""Several models' validation curves in one chart. The leaders each have a dash pattern; the rest are the field."""

from collections.abc import Sequence

from lcreport.analysis.kinds import outline_of
from lcreport.analysis.model.comparison import LEADERS
from lcreport.base.english import counted
from lcreport.charts.plot import Chart, Plot, join_target
from lcreport.charts.run_lines import LOG_FROM, seed_band
from lcreport.charts.scales import Window, is_geometric, suits_log
from lcreport.charts.typeface import fitted
from lcreport.core.kinds import Reading
from lcreport.core.results import Mark
from lcreport.core.training import IterationReading
from lcreport.wording.evidence import size_axis
from lcreport.wording.numbers import compact
from lcreport.wording.text import capitalised, shortened_apart

ROOM_PER_MODEL = 13  # about a row of the table beside it


def comparison_chart(curves: Sequence[Reading], band: str = "sd") -> Chart:
    """`curves` are in order of rank."""
    first = curves[0]
    traces = [outline_of(curve) for curve in curves]
    values = [mark.y for trace in traces for mark in trace]
    counts_steps = bool(first.x_axis and first.x_axis.counts_steps)
    bands = {
        place: edges
        for place, curve in enumerate(curves[:LEADERS], 1)
        if isinstance(curve, IterationReading) and (edges := seed_band(curve, as_se=band == "se"))
    }
    if counts_steps:
        window = _ends_of_runs(
            traces, [float(edge.y[-1]) for edges in bands.values() for edge in edges], first
        )
    else:
        core = [mark.y for trace in traces[:LEADERS] for mark in trace[len(trace) // 2 :]]
        window = Window(core, values, first.tolerance, log=suits_log(values, first.sign))
    names = shortened_apart([curve.name for curve in curves[:LEADERS]], 26)
    legend = [(f"rank-{place}", fitted(name, 185)) for place, name in enumerate(names, 1)]
    if len(curves) > LEADERS:
        legend.append(("field", counted(len(curves) - LEADERS, "other")))
    wide = [
        place
        for place, (upper, lower) in bands.items()
        if upper.y[-1] - lower.y[-1] > (window.high - window.low) / 100
    ]
    legend += [(f"rank-{place}-band", f"±1 {band.upper()} of seeds") for place in wide[:1]]
    shares_target = len({curve.target for curve in curves}) == 1
    window.open_if_flat()
    taller = ROOM_PER_MODEL * max(0, len(curves) - 2 * LEADERS)
    plot = Plot(window, first.metric, legend + (join_target(window, first) if shares_target else []), taller)

    ends = min(trace[0].x for trace in traces), max(trace[-1].x for trace in traces)
    if first.x_axis and counts_steps:
        x = plot.x_axis(
            ends, fitted(capitalised(first.x_axis.unit), 200), compact, whole_steps=ends[1] - ends[0] >= 2
        )
    else:
        log = is_geometric([mark.x for mark in traces[0]]) or ends[1] > 8 * min(
            trace[-1].x for trace in traces
        )
        x = plot.x_axis(ends, *size_axis(first), log=log)
    for place, edges in bands.items():
        upper, lower = (
            [(x(step), plot.y(value)) for step, value in zip(edge.x.tolist(), edge.y.tolist(), strict=True)]
            for edge in edges
        )
        plot.band(f"rank-{place}-band", upper, lower)
    for place, trace in enumerate(traces, 1):
        line = [(x(mark.x), plot.y(mark.y)) for mark in trace]
        plot.line(f"rank-{place}" if place <= LEADERS else "field", line)
    plot.mark_off_scale([(x(mark.x), mark.y) for trace in traces for mark in trace])
    if shares_target:
        plot.target(first)
    return plot.chart()


def _ends_of_runs(traces: Sequence[Sequence[Mark]], edges: Sequence[float], first: Reading) -> Window:
    """Runs differ at their ends, so the leaders' last thirds take the axis, and the opening may leave it."""
    core = [
        mark.y
        for trace in traces[:LEADERS]
        for mark in trace
        if mark.x >= trace[-1].x - (trace[-1].x - trace[0].x) / 3
    ]
    window = Window(core, [], first.tolerance, log=suits_log(core, first.sign, LOG_FROM))
    window.take_in([*edges, *(trace[-1].y for trace in traces)], 2 * window.core_span)
    window.take_in([mark.y for trace in traces for mark in trace], window.core_span)
    return window
