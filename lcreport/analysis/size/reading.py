"""Read a size curve: three measurements over its tail, the verdict that they give, and how firm it is."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.forecast import forecast_of
from lcreport.analysis.size.draws import DRAWS, redraw
from lcreport.analysis.size.fit_time import with_fit_time
from lcreport.analysis.stats.levels import level_at
from lcreport.analysis.stats.noise import ROUNDING, beyond, measured, noise_of, target_status
from lcreport.analysis.stats.tail import tail_of
from lcreport.core.curves import fields_of
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import SizeEvidence, SizeReading
from lcreport.core.results import Level, Measure, Verdict
from lcreport.core.settings import Rules
from lcreport.core.values import Point

LARGE_TOLERANCES = 2  # a difference of this many tolerances is too large to pass as "met" or "flat"
FIRM_SHARE = 0.78  # of the simulated re-measurements that must give the same verdict
FLAT_VERDICTS = (Verdict.CONVERGED, Verdict.HIGH_BIAS, Verdict.PLATEAUED)

# One measurement, or an array with one entry for each draw: the same tests serve both.
Each: TypeAlias = Any


class _Figure(NamedTuple):
    value: Each
    noise: Each

    @classmethod
    def of(cls, measure: Measure | None, tolerance: float) -> "_Figure":
        """An absent measure passes no test."""
        return cls(0.0, 0.0) if measure is None else cls(measure.value, noise_of(measure, tolerance))

    def reversed(self) -> "_Figure":
        return _Figure(-self.value, self.noise)

    def clears_noise(self) -> Each:
        return beyond(self.value, self.noise)

    def matters(self, tolerance: float) -> Each:
        return self.clears_noise() & beyond(self.value, tolerance)

    def is_unsettled(self, tolerance: float) -> Each:
        size = abs(self.value)
        return beyond(size, LARGE_TOLERANCES * tolerance) & (size <= self.noise * (1 + ROUNDING))


def read_sizes(curves: Sequence[SizeCurve], rules: Rules) -> list[SizeReading]:
    """A pinned floor is in the units of the leading metric, and of the whole of the data."""
    unpinned = replace(rules, floor=None)
    return [read_size(curve, rules if curve.leads and not curve.segment else unpinned) for curve in curves]


def level_of_size(curve: SizeReading, sigma: float) -> Level | None:
    return level_at(curve, curve.points[-1], curve.points[-1].x) if curve.points else None


def read_size(curve: SizeCurve, rules: Rules) -> SizeReading:
    fields = fields_of(curve, SizeCurve)
    last = curve.points[-1] if curve.points else None
    level = measured(last.val.mean, rules.sigma, last.level_se()) if last else None
    status = target_status(curve, level)
    if len(curve.points) < 2:
        return SizeReading(**fields, verdict=Verdict.INCONCLUSIVE, level=level, target_status=status)

    start, last = _tail_ends(curve)
    evidence = _evidence(start, last, curve.sign, rules.sigma)
    measures = (evidence.gap, evidence.gap_closed, evidence.val_gain)
    figures = (_Figure.of(measure, curve.tolerance) for measure in measures)
    tree = _tree(*figures, missed=status == "missed", has_gap=bool(evidence.gap), tolerance=curve.tolerance)
    verdict = next(verdict for verdict, holds in tree if holds)
    forecast = forecast_of(curve, rules)
    disputed = verdict in FLAT_VERDICTS and forecast is not None and forecast.more_data == "helps"
    firm = (
        verdict is not Verdict.INCONCLUSIVE
        and not disputed
        and all(measure.noise is not None for measure in measures if measure)
        and _share_repeating(verdict, curve, start, rules.sigma) >= FIRM_SHARE
    )
    return SizeReading(
        **fields,
        verdict=verdict,
        firm=firm,
        level=level,
        target_status=status,
        evidence=evidence,
        forecast=forecast and with_fit_time(curve, forecast),
    )


def gap_is_real(evidence: SizeEvidence, tolerance: float) -> bool:
    """Validation is worse than training, beyond noise and tolerance."""
    return bool(_Figure.of(evidence.gap, tolerance).matters(tolerance))


def val_beats_train(evidence: SizeEvidence, tolerance: float) -> bool:
    """Validation is better than training, beyond noise and tolerance."""
    return bool(_Figure.of(evidence.gap, tolerance).reversed().matters(tolerance))


def _tree(
    gap: _Figure, closed: _Figure, gain: _Figure, *, missed: Each, has_gap: bool, tolerance: float
) -> Iterator[tuple[Verdict, Each]]:
    """The verdict is the first whose test holds."""
    yield Verdict.GETTING_WORSE, gain.reversed().matters(tolerance)
    real_gap = gap.matters(tolerance)
    yield Verdict.STILL_CONVERGING, real_gap & closed.clears_noise()
    yield Verdict.HIGH_VARIANCE, real_gap
    yield Verdict.STILL_LEARNING, gain.clears_noise()
    yield Verdict.INCONCLUSIVE, gap.is_unsettled(tolerance) | gain.is_unsettled(tolerance)
    yield Verdict.PLATEAUED, not has_gap
    yield Verdict.HIGH_BIAS, missed
    yield Verdict.CONVERGED, True


def _tail_ends(curve: SizeCurve) -> tuple[Point[float], Point[float]]:
    """Where training is missing at some sizes, the tail is taken over those that have it."""
    with_gap = [point for point in curve.points if point.gap]
    tail = tail_of(with_gap if len(with_gap) > 1 and curve.points[-1].gap else curve.points)
    return tail[0], tail[-1]


def _evidence(start: Point[float], last: Point[float], sign: int, sigma: float) -> SizeEvidence:
    gap = closed = None
    if start.gap and last.gap:
        gap = measured(last.gap.mean, sigma, last.se(last.gap))
        closed = measured(start.gap.mean - last.gap.mean, sigma, start.se(start.gap), last.se(last.gap))
    gain = measured(sign * (last.val.mean - start.val.mean), sigma, start.se(start.val), last.se(last.val))
    return SizeEvidence(tail_from=start.x, gap=gap, gap_closed=closed, val_gain=gain)


def _share_repeating(verdict: Verdict, curve: SizeCurve, start: Point[float], sigma: float) -> float:
    """Measure the tail's ends again in simulation, and count how often the verdict comes back."""

    def figure(value: Each, error: Each) -> _Figure:
        return _Figure(value, np.maximum(sigma * error, curve.tolerance * ROUNDING))

    def of_difference(errors: Each) -> Each:
        return np.sqrt(errors[0] ** 2 + errors[1] ** 2)

    val, val_se = redraw(curve.points, start, "val", curve.sign)
    gain = figure(curve.sign * (val[1] - val[0]), of_difference(val_se))
    missed = (
        curve.target is not None and figure(curve.sign * (curve.target - val[1]), val_se[1]).clears_noise()
    )
    gap = closed = _Figure.of(None, curve.tolerance)
    has_gap = bool(start.gap and curve.points[-1].gap)
    if has_gap:
        gaps, gap_se = redraw(curve.points, start, "gap", -1)
        gap, closed = figure(gaps[1], gap_se[1]), figure(gaps[0] - gaps[1], of_difference(gap_se))
    tree = _tree(gap, closed, gain, missed=missed, has_gap=has_gap, tolerance=curve.tolerance)
    undecided = np.ones(DRAWS, dtype=bool)
    for branch, holds in tree:
        if branch is verdict:
            return np.count_nonzero(undecided & holds) / DRAWS
        undecided &= np.logical_not(holds)
    return 0.0
