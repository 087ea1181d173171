"""Training and validation means with their spread over folds, as size and parameter charts share them."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from lcreport.base.limits import TINY
from lcreport.charts.plot import Plot
from lcreport.charts.scales import Window, suits_log
from lcreport.core.readings import ParameterReading, SizeReading
from lcreport.core.values import Point
from lcreport.wording.evidence import folds_text

NAMES = {"train": "Training", "val": "Validation"}


class Spread(Struct, frozen=True):
    position: int  # among the curve's points
    mean: float
    low: float
    high: float


class Sides:
    def __init__(self, curve: SizeReading | ParameterReading, band: str) -> None:
        self.curve = curve
        self.band = band
        self.points: Sequence[Point[Any]] = curve.points
        # Training in another metric has no place on this axis.
        roles = ("val",) if curve.train_metric else ("train", "val")
        self.spreads = {role: spreads for role in roles if (spreads := self._spreads(role))}

    def window(self, core: Sequence[int]) -> Window:
        """`core` holds the positions that must stay on the scale."""
        spreads = [spread for side in self.spreads.values() for spread in side]
        extremes = [value for spread in spreads for value in (spread.low, spread.high)]
        inner = [
            value for spread in spreads if spread.position in core for value in (spread.low, spread.high)
        ]
        validation = [spread.mean for spread in self.spreads["val"]]
        log = min(extremes) > TINY and suits_log(validation, self.curve.sign)
        return Window(inner, extremes, self.curve.tolerance, log=log)

    def closer(self, core: Sequence[int], widest: float) -> Window:
        """The means of `core`, and as much of the rest as fits into a span of `widest`."""
        spreads = [spread for side in self.spreads.values() for spread in side]
        means = [spread.mean for spread in spreads if spread.position in core]
        window = Window(means, [], self.curve.tolerance, log=self.window(core).log)
        extremes = [value for spread in spreads for value in (spread.low, spread.high)]
        window.take_in(extremes, max(0.0, widest - window.span) / 2)
        return window

    def legend(self, role: str = "val-band") -> list[tuple[str, str]]:
        entries = [(side, NAMES[side]) for side in self.spreads]
        if any(point.val.sd is not None for point in self.points):
            folds = folds_text({point.folds for point in self.points})
            entries.append((role, f"±1 {self.band.upper()}, {folds}"))
        return entries

    def draw(self, plot: Plot, xs: Sequence[float]) -> None:
        y = plot.y
        for role, spreads in self.spreads.items():
            if any(spread.high > spread.low for spread in spreads):
                upper = [(xs[spread.position], y(spread.high)) for spread in spreads]
                plot.band(f"{role}-band", upper, [(xs[spread.position], y(spread.low)) for spread in spreads])
            plot.line(role, [(xs[spread.position], y(spread.mean)) for spread in spreads], dots=True)
        self.mark_off_scale(plot, xs)

    def mark_off_scale(self, plot: Plot, xs: Sequence[float]) -> None:
        plot.mark_off_scale([(xs[s.position], s.mean) for side in self.spreads.values() for s in side])

    def _spreads(self, role: str) -> list[Spread]:
        spreads = []
        for position, point in enumerate(self.points):
            if stat := point.val if role == "val" else point.train:
                half = (stat.sd if self.band == "sd" else point.se(stat)) or 0.0
                spreads.append(Spread(position, stat.mean, stat.mean - half, stat.mean + half))
        return spreads
