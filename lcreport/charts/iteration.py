"""The training-log chart: the lines, the stretch that was judged, the best point, and where the run is heading."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lcreport.analysis.stats.smoothing import extremes
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.analysis.training.trend import finding_of
from lcreport.charts.folds import NAMES
from lcreport.charts.plot import INSET, TICK_DROP, TITLE_DROP, Plot, target_title
from lcreport.charts.run_lines import (
    COLUMNS,
    Line,
    line_of,
    run_window,
    seed_band,
)
from lcreport.charts.scales import Scale, Window
from lcreport.charts.scene import XY, Box, Scene, label_at
from lcreport.charts.typeface import fitted, room_for
from lcreport.core.results import Mark
from lcreport.core.training import IterationReading, RunForecast
from lcreport.core.values import Series
from lcreport.wording.iteration import stretch_label
from lcreport.wording.numbers import compact, digits_of
from lcreport.wording.text import capitalised

SMOOTH_POINTS = 90
DOTS_UP_TO = 30
VISIBLE = 0.015  # of the height
SEEN = 0.15  # the share of a line's steps that must lie in the frame for it to be drawn
MOST_RESTARTS = 12
MOST_SEED_LINES = 10
FORECAST_WIDTH, UNFINISHED_WIDTH = 56, 96


class RunChart(NamedTuple):
    scene: Scene
    shows_whole_run: bool  # or is a close view, which leaves out training or much of the run


def iteration_chart(
    curve: IterationReading, stops: Sequence[float], before: Sequence[Mark] = (), band: str = "sd"
) -> RunChart:
    drawing = _Drawing(curve, before, band)
    drawing.plot.scene.stops = [drawing.x(stop) for stop in stops]
    drawing.draw_lines()
    drawing.draw_findings()
    return RunChart(drawing.plot.chart().scene, drawing.shows_whole_run)


def step_range(curve: IterationReading) -> tuple[float, float]:
    steps = [side.x for side in (curve.train, curve.val) if side and len(side.x)]
    return min(float(x[0]) for x in steps), max(float(x[-1]) for x in steps)


class _Drawing:
    def __init__(self, curve: IterationReading, before: Sequence[Mark], band: str) -> None:
        self.curve, self.digits = curve, digits_of(curve)
        self.first, self.last = step_range(curve)
        # Training in another metric has no place on this axis.
        sides = {"train": None if curve.train_metric and curve.val else curve.train, "val": curve.val}
        every = {role: line for role, side in sides.items() if (line := line_of(side, curve.cycle_end))}
        self.read = "val" if "val" in every else "train"
        self.band = seed_band(curve, as_se=band == "se")
        self.seeds = self._broken_seed_lines()
        self.window = window = self._window(every)
        self.lines = {
            role: line
            for role, line in every.items()
            if not self.seeds and (role == self.read or self._share(line.smoothed) >= SEEN)
        }
        shares = [self._share(line.smoothed) for line in every.values()]
        self.shows_whole_run = bool(curve.fault) or min(shares, default=1) >= 0.5
        self.noisy = [role for role, line in self.lines.items() if _strays(line, window)]
        kept = [mark for mark in before if self.first <= mark.x <= self.last]
        self.before = Series(np.array([mark.x for mark in kept]), np.array([mark.y for mark in kept]))
        self.restarts = [step for step in curve.restarts[:MOST_RESTARTS] if self.first <= step <= self.last]

        self.plot = plot = Plot(window, curve.metric, self._legend(band))
        room = (UNFINISHED_WIDTH if curve.is_unfinished else FORECAST_WIDTH) if curve.forecast else 0
        whole_steps = self.first.is_integer() and self.last.is_integer()
        title = fitted(capitalised(curve.x_name), 200)
        ends, right = (self.first, self.last), plot.frame.right - room
        self.x = plot.x_axis(ends, title, compact, whole_steps=whole_steps, right=right)

    def _window(self, lines: dict[str, Line]) -> Window:
        extras = [value for _, seed in self.seeds for value in seed.y.tolist()]
        if self.band:
            extras = [value for edge in self.band for value in edge.y[len(edge.y) // 2 :].tolist()]
        if not lines:
            return Window([0.0, 1.0], [], self.curve.tolerance)
        train = lines.get("train") if self.read == "val" else None
        window = run_window(self.curve, lines[self.read], train, extras)
        window.open_if_flat()
        return window

    def _broken_seed_lines(self) -> list[tuple[str, Series]]:
        """A mean would hide the seed that broke, so then each seed has a line in its place."""
        curve = self.curve
        runs = sorted(
            curve.runs if curve.broken_seeds else (), key=lambda run: run.seed not in curve.broken_seeds
        )
        return [
            (
                "broken" if run.seed in curve.broken_seeds else "small-val",
                extremes(side.finite(), COLUMNS // 2),
            )
            for run in runs[:MOST_SEED_LINES]
            if (side := run.val or run.train) and len(side.finite().x)
        ]

    def _share(self, series: Series) -> float:
        """How much of the run's width a line spends inside the frame."""
        if not len(series.x):
            return 0.0
        low, high = self.window.padded()
        values = np.interp(np.linspace(series.x[0], series.x[-1], 50), series.x, series.y)
        return float(np.mean((low <= values) & (values <= high)))

    def _legend(self, band: str) -> list[tuple[str, str]]:
        curve, (low, high) = self.curve, self.window.padded()
        entries = [(role, NAMES[role]) for role in self.lines]
        if self.band and np.median(self.band[0].y - self.band[1].y) > VISIBLE * (high - low) / 2:
            entries.append((f"{self.read}-band", f"±1 {band.upper()}, {curve.seeds} seeds"))
        if self.seeds:
            entries += [("small-val", "Sound seeds"), ("broken", "Broken")]
        if curve.target is not None and low <= curve.target <= high:
            entries.append(("target", target_title(curve)))
        if self._share(self.before) >= SEEN:
            entries.append(("before", "Last review"))
        if self.restarts:
            entries.append(("event", "Resumed"))
        # The pale line explains itself, so it is named only where that takes no second row.
        if self.noisy and not self.band and len(entries) < 4:
            entries.append((f"{self.noisy[-1]}-raw", "Unsmoothed"))
        return entries

    def _placed(self, series: Series) -> list[XY]:
        x, y = self.x, self.plot.y
        return [(x(step), y(value)) for step, value in zip(series.x.tolist(), series.y.tolist(), strict=True)]

    def draw_lines(self) -> None:
        plot = self.plot
        if self._share(self.before) >= SEEN:
            plot.line("before", self._placed(self.before))
        if self.band:
            plot.band(f"{self.read}-band", *map(self._placed, self.band))
        for role, seed in self.seeds:
            plot.line(role, self._placed(seed))
        for role, line in self.lines.items():
            raw = drawn = self._placed(line.raw)
            if role in self.noisy:
                is_clutter = role != self.read and self._share(line.raw) < 0.8
                if not (self.band or is_clutter):
                    plot.line(f"{role}-raw", raw)
                smoothed = self._placed(line.smoothed)
                drawn = [smoothed[index] for index in spaced_by_rank(len(smoothed), SMOOTH_POINTS)]
            plot.line(role, drawn)
            if len(raw) <= DOTS_UP_TO:
                plot.scene.dots(f"{role}-dot", [point for point in raw if plot.shows(point[1])])
        for step in self.restarts:
            self._rule(step)

    def draw_findings(self) -> None:
        curve, plot = self.curve, self.plot
        if curve.forecast:
            self._forecast(curve.forecast)
        if curve.evidence:
            self._judged_stretch()
        elif curve.divergence and self.first <= curve.divergence.x <= self.last:
            self._rule(curve.divergence.x)
            plot.scene.label_above("Breaks down", self.x(curve.divergence.x))
        elif curve.swings:
            self._shade(curve.swings.x, self.last, f"{curve.swings.count} swings")
        if not (self.lines or self.seeds):
            plot.scene.annotate(
                "No value is finite", [(plot.frame.right / 2, plot.frame.bottom / 2, "middle")]
            )
            return
        shows_best = curve.best and curve.val and not curve.runs and not curve.stall
        if curve.divergence and curve.divergence.cause == "ran_away":
            shows_best = False
        best = (self.x(curve.best.x), plot.y(curve.best.y)) if curve.best and shows_best else None
        if best and plot.shows(best[1]):
            plot.scene.rings["ring"].append((*best, 4.5))
            plot.scene.keep_clear.append(Box(best[0] - 6, best[1] - 6, best[0] + 6, best[1] + 6))
        plot.target(curve)
        if best and curve.best and plot.shows(best[1]):
            plot.label_point(f"Best {self.digits(curve.best.y)}", *best)
        self._off_scale()

    def _off_scale(self) -> None:
        """Of a broken run, any side may be the one that left the frame."""
        raws = [line.raw for role, line in self.lines.items() if role == self.read or self.curve.fault]
        raws += [seed for _, seed in self.seeds]
        pairs = (pair for raw in raws for pair in zip(raw.x.tolist(), raw.y.tolist(), strict=True))
        self.plot.mark_off_scale([(self.x(step), value) for step, value in pairs])

    def _rule(self, step: float) -> None:
        frame = self.plot.frame
        ends = (self.x(step), frame.top), (self.x(step), frame.bottom)
        self.plot.scene.line("event", *ends)
        self.plot.scene.obstacles.append(ends)

    def _shade(self, start: float, end: float, text: str) -> None:
        frame = self.plot.frame
        self.plot.scene.line("zone", *Box(self.x(start), frame.top, self.x(end), frame.bottom).corners())
        self.plot.scene.label_above(text, (self.x(start) + self.x(end)) / 2)

    def _judged_stretch(self) -> None:
        curve, plot = self.curve, self.plot
        if curve.evidence is None:
            return
        finding = finding_of(curve, curve.evidence)
        self._shade(finding.start, finding.end, stretch_label(curve, finding, self.digits))
        if finding.is_change:
            line = self.lines[self.read].smoothed
            one, other = (
                plot.clamp(plot.y(y)) for y in np.interp([finding.start, finding.end], line.x, line.y)
            )
            edge = self.x(finding.end)
            guide = (self.x(finding.start), one), (edge + 5, one)
            plot.scene.line("guide", *guide)
            plot.scene.obstacles.append(guide)
            plot.scene.keep_clear.append(Box(edge, min(one, other) - 3, edge + 11, max(one, other) + 3))
            plot.scene.line("bracket", (edge + 5, one), (edge + 8, one), (edge + 8, other), (edge + 5, other))

    def _forecast(self, forecast: RunForecast) -> None:
        """Dotted and hollow, on an axis of its own, so that it is not taken for a measurement."""
        curve, plot = self.curve, self.plot
        if curve.level is None:
            return
        end, start = forecast.at[-1], self.x(self.last) + INSET + 5
        x = Scale(self.last, end.x, start, plot.frame.right - 14)
        origin = start, plot.y(curve.level.value)
        plot.line("forecast", [origin, *((x(at.x), plot.y(at.value)) for at in forecast.at)])
        plot.scene.stops.append(x(end.x))
        plot.bar("val-bar", x(end.x), plot.y(end.low), plot.y(end.high))
        plot.scene.obstacles.append([(x(end.x), plot.y(end.low)), (x(end.x), plot.y(end.high))])
        if plot.shows(plot.y(end.value)):
            plot.scene.rings["hollow"].append((x(end.x), plot.y(end.value), 2.6))
        text = compact(end.x) if curve.is_unfinished else "2×"
        baseline = plot.frame.bottom + TICK_DROP
        tick = label_at(text, min(x(end.x), plot.frame.right - room_for(text) / 2), baseline, "middle")
        if not any(tick.box.overlaps(label.box) for label in plot.scene.labels):
            plot.scene.labels.append(tick)
        centre = min((start + plot.frame.right) / 2, plot.frame.right - room_for("Forecast") / 2)
        plot.scene.labels.append(label_at("Forecast", centre, plot.frame.bottom + TITLE_DROP, "middle"))


def _strays(line: Line, window: Window) -> bool:
    """Whether the two lines would be seen apart. If not, the raw one alone is drawn."""
    values, trend = line.raw.y, np.interp(line.raw.x, line.smoothed.x, line.smoothed.y)
    low, high = window.padded()
    values, trend = np.clip(values, low, high), np.clip(trend, low, high)
    apart = np.log10(values / trend) if window.log else values - trend
    return bool(np.abs(apart).max() > VISIBLE * window.span)
