"""One model's score over the reviews, with its noise, against the target of the time."""

from collections.abc import Sequence
from itertools import groupby
from math import inf

from lcreport.analysis.model.history import Score, ScoreHistory
from lcreport.charts.plot import INSET, Chart, Plot
from lcreport.charts.scales import Scale, Window
from lcreport.charts.scene import XY

MOST_BARS = 16  # more error bars than this would hide the line, so the noise becomes a band


def history_chart(track: ScoreHistory) -> Chart:
    scores = track.scores
    extremes = [s.level.value + side * (s.level.noise or 0.0) for s in scores for side in (-1, 1)]
    targets = [score.target for score in scores if score.target is not None]
    window = Window(extremes, [], track.latest.tolerance)
    window.open_if_flat()
    # Room for a tolerance on either side keeps changes that do not matter from looking large.
    middle, tolerance = (window.low + window.high) / 2, track.latest.tolerance
    low, high = track.latest.bounds
    room = [
        max(middle - tolerance, -inf if low is None else low),
        min(middle + tolerance, inf if high is None else high),
    ]
    window.take_in(room, tolerance)
    window.take_in(targets, window.span)  # one further out would flatten the line
    as_band = len(scores) > MOST_BARS
    legend = [("val", "Score")]
    if any(score.level.noise for score in scores):
        legend.append(("val-band" if as_band else "val-bar", "Noise"))
    if any(window.low <= target <= window.high for target in targets):
        legend.append(("target", "Target"))
    plot = Plot(window, track.latest.metric, legend)

    frame, days = plot.frame, [score.date.toordinal() for score in scores]
    margin = 1 if len(days) == 1 else 0
    x = Scale(days[0] - margin, days[-1] + margin, frame.left + 2 * INSET, frame.right - 2 * INSET)
    plot.scene.stops = xs = [x(day) for day in days]
    ticks = [(place, score.date.isoformat()) for place, score in zip(xs, scores, strict=True)]
    spread = [ticks[round(share * (len(ticks) - 1))] for share in (1, 0, 1 / 3, 2 / 3)]
    plot.x_labels(spread, "Review", frame.right)
    _targets(plot, xs, scores)

    stretches: list[list[tuple[float, Score]]] = []
    for place, score in zip(xs, scores, strict=True):
        if score.follows_gap:
            stretches.append([])
        stretches[-1].append((place, score))
    for stretch in stretches:
        _stretch(plot, stretch, as_band=as_band and len(stretch) > 1)
    return plot.chart()


def _stretch(plot: Plot, stretch: Sequence[tuple[float, Score]], *, as_band: bool) -> None:
    """Scores with no review missed between them."""

    def edge(side: int) -> list[XY]:
        return [(x, plot.y(score.level.value + side * (score.level.noise or 0.0))) for x, score in stretch]

    if as_band:
        plot.band("val-band", edge(1), edge(-1))
    else:
        for (x, upper), (_, lower) in zip(edge(1), edge(-1), strict=True):
            if upper != lower:
                plot.bar("val-bar", x, upper, lower)
    plot.line("val", edge(0), dots=not as_band)


def _targets(plot: Plot, xs: Sequence[float], scores: Sequence[Score]) -> None:
    """A target holds from its review until the next."""
    edges = [plot.frame.left, *xs[1:], plot.frame.right]
    for target, run in groupby(range(len(scores)), key=lambda index: scores[index].target):
        if target is not None:
            indices, y = list(run), plot.y(target)
            plot.line("target", [(edges[indices[0]], y), (edges[indices[-1] + 1], y)])
    latest = scores[-1].target
    if latest is not None and not plot.shows(plot.y(latest)):
        plot.caret(
            plot.frame.left + 2 * INSET, plot.y(latest), f"Target {plot.digits.exact(latest)}, off scale"
        )
