"""Read a training log: is it still improving, flat, overfitting or lost?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.stats.noise import beyond, target_status
from lcreport.analysis.stats.smoothing import SMOOTHED_FROM, Trend, fit_trend, scatter
from lcreport.analysis.training.divergence import Side, blew_up, ends_not_finite, runs_away
from lcreport.core.curves import fields_of
from lcreport.core.metrics import identify
from lcreport.core.results import Mark, Measure, Verdict
from lcreport.core.settings import Rules
from lcreport.core.training import Divergence, EarlyStop, IterationCurve, IterationEvidence, IterationReading
from lcreport.core.values import Series

MIN_POINTS = 4
TAIL_SHARE = 0.25
OPENING_SHARE = 0.1
PROGRESS_SHARE = 0.01
FIRM_MARGIN = 1.5  # a firm verdict survives noise and threshold this many times larger, or smaller
FIRM_PLATEAU_NOISE = 0.1  # as a share of the run's progress; more noise could hide a real change
NEIGHBOURS = 25  # evaluations to either side that give the scatter at the best one
CHANCES = 8  # independent stretches of a run, of which the luckiest becomes its best
POINTS_PER_FREEDOM = 4  # robust, local estimates of noise use their points less well than an SD
FLOAT_ERROR = 1e-9


def val_turned(evidence: IterationEvidence) -> bool:
    """The series read ends worse than at its smoothed best."""
    return _clears(evidence.val_setback, evidence.threshold)


def train_kept_improving(evidence: IterationEvidence) -> bool:
    return _clears(evidence.train_gain_since_best)


def val_is_improving(evidence: IterationEvidence) -> bool:
    return _clears(evidence.val_gain, evidence.threshold)


def train_is_improving(evidence: IterationEvidence) -> bool:
    """The threshold belongs to the series read, so beside validation only the noise applies."""
    return _clears(evidence.train_gain, evidence.threshold if evidence.val_gain is None else 0.0)


def underfits(curve: IterationReading) -> bool:
    """Validation misses the target, and so does training, in the same metric."""
    training_misses = curve.train_metric is None and target_status(curve, curve.train_level) == "missed"
    return training_misses and curve.target_status == "missed"


def _clears(measure: Measure | None, threshold: float = 0.0) -> bool:
    return measure is not None and beyond(measure.value, max(measure.noise or 0.0, threshold))


@dataclass(frozen=True)
class _Smoothed:
    """The finite values of one series, with their trend and direction."""

    side: Side
    values: Series
    trend: Trend
    sign: int

    @property
    def is_readable(self) -> bool:
        return len(self.values.x) >= MIN_POINTS

    def gain(self, start: float, end: float, sigma: float, chances: int = 1) -> Measure:
        """The gain from one step to another, where `end` may have been picked as the best of `chances`."""
        # The luckiest of k lies about √(2 ln k) standard errors out.
        rise, error = self.trend.change(start, end, luck=math.sqrt(1 + 2 * math.log(chances)))
        # Noise judged from few points is itself unsure: Student's t, to first order. In the shortest
        # logs that would hide even a plain turn, so they go without, and are never firm.
        count = len(self.trend.x)
        freedom = (count - 3) / POINTS_PER_FREEDOM if count >= SMOOTHED_FROM else math.inf
        widened = sigma * (1 + (sigma**2 + 1) / (4 * freedom))
        return Measure(
            self.sign * rise + 0.0, max(widened * error, FLOAT_ERROR * abs(float(self.trend.y[-1])))
        )


def read_runs(curves: Sequence[IterationCurve], rules: Rules) -> list[IterationReading]:
    """The readings of all that one model's runs logged, in their order."""
    return [read_iteration(curve, rules) for curve in curves]


def read_iteration(curve: IterationCurve, rules: Rules) -> IterationReading:
    train = _track("train", curve.train, _train_sign(curve))
    val = _track("val", curve.val, curve.sign)
    divergence = _divergence(curve, train, val)
    reading = IterationReading(
        **fields_of(curve, IterationCurve),
        verdict=Verdict.DIVERGED if divergence else Verdict.INCONCLUSIVE,
        firm=divergence is not None,
        divergence=divergence,
        train_level=_final_level(train, rules.sigma) if train else None,
    )
    read = val or train
    if read is None:
        return reading

    best = int(np.argmax(read.sign * read.values.y))
    level = Measure(float(read.values.y[best]), _noise_about(read, best, rules.sigma))
    reading = replace(
        reading,
        level=level if val else reading.train_level,  # the luckiest batch says nothing about a model
        target_status=target_status(curve, level) if val else None,
        best=_mark(read.values, best),
        last=_mark(read.values, -1),
        early_stop=_early_stop(curve, val, rules.patience) if val else None,
    )
    if divergence or not read.is_readable:
        return reading

    turn = _smoothed_best(read, float(read.values.x[best]))
    evidence = _evidence(read, train, turn, _threshold(read, curve.tolerance), rules.sigma)
    verdict = _verdict(evidence)
    return replace(
        reading,
        verdict=verdict,
        firm=len(read.values.x) >= SMOOTHED_FROM and _is_firm(evidence, verdict, read),
        onset=_nearest_step(read.values, turn) if val_turned(evidence) else None,
        evidence=evidence,
    )


def _track(side: Side, series: Series | None, sign: int) -> _Smoothed | None:
    if series is None or not len((values := series.finite()).x):
        return None
    return _Smoothed(side, values, fit_trend(values), sign)


def _train_sign(curve: IterationCurve) -> int:
    if curve.train_metric is None or curve.train is None:
        return curve.sign
    higher = identify(curve.train_metric).higher_is_better
    if higher is None:
        values = curve.train.finite().y
        higher = len(values) > 1 and bool(np.median(values[1:]) > values[0])
    return 1 if higher else -1


def _divergence(curve: IterationCurve, train: _Smoothed | None, val: _Smoothed | None) -> Divergence | None:
    lost = [ends_not_finite(curve.train, "train")] if curve.train else []
    if curve.val and (val or not train):  # beside sound training, validation that is all NaN was never run
        lost.append(ends_not_finite(curve.val, "val"))
    # Validation that jumps while training holds is overfitting, unless it explodes.
    blown = (
        blew_up(track.values, track.trend, track.sign, track.side, may_collapse=track is (train or val))
        for track in (train, val)
        if track
    )
    found = list(filter(None, lost)) or list(filter(None, blown))
    if not found and train and identify(curve.train_metric or curve.metric).name == "Loss":
        return runs_away(train.values, train.trend, train.sign, train.side)
    return min(found, key=lambda divergence: divergence.x, default=None)


def _threshold(read: _Smoothed, tolerance: float) -> float:
    """The smallest change that counts: a hundredth of the run's progress, held near the tolerance.

    At the lower limit's pace over the tail, training as long again would gain one tolerance. Progress
    leaves out the opening, which tells more about the initial weights than about learning.
    """
    scores = read.sign * read.trend.y
    progress = float(scores.max() - scores[math.ceil(OPENING_SHARE * len(scores))])
    return min(max(PROGRESS_SHARE * progress, TAIL_SHARE * tolerance), 2 * tolerance)


def _smoothed_best(read: _Smoothed, raw_best: float) -> float:
    """The step that is best even at the cautious end of its standard error."""
    trend = read.trend
    scores, errors = read.sign * trend.y, trend.se()
    index = int(np.argmax(scores - errors))
    if scores[-1] > scores[index]:
        return float(trend.x[-1])
    # A turn is not dated before the best value, where the line cannot tell the two apart.
    is_tie = np.interp(raw_best, trend.x, scores) >= scores[index] - 2 * errors[index]
    return max(raw_best, float(trend.x[index])) if is_tie else float(trend.x[index])


def _evidence(
    read: _Smoothed, train: _Smoothed | None, turn: float, threshold: float, sigma: float
) -> IterationEvidence:
    steps = read.values.x
    end = float(steps[-1])
    tail_from = _nearest_step(read.values, min(end - TAIL_SHARE * (end - steps[0]), steps[-2]))
    train = train if train and train.is_readable else None
    validated = read.side == "val"
    chances = min(CHANCES, len(steps) - MIN_POINTS + 1)
    return IterationEvidence(
        tail_from=tail_from,
        threshold=threshold,
        val_gain=read.gain(tail_from, end, sigma) if validated else None,
        train_gain=train.gain(tail_from, end, sigma) if train else None,
        val_setback=read.gain(end, turn, sigma, chances),
        train_gain_since_best=train.gain(turn, end, sigma) if train and validated else None,
    )


def _verdict(evidence: IterationEvidence) -> Verdict:
    if val_turned(evidence):
        return Verdict.OVERFITTING if train_kept_improving(evidence) else Verdict.GETTING_WORSE
    improving = train_is_improving if evidence.val_gain is None else val_is_improving
    return Verdict.STILL_IMPROVING if improving(evidence) else Verdict.PLATEAUED


def _is_firm(evidence: IterationEvidence, verdict: Verdict, read: _Smoothed) -> bool:
    gain = evidence.val_gain or evidence.train_gain
    hidden = max(evidence.threshold, FIRM_PLATEAU_NOISE * float(np.ptp(read.trend.y)))
    if verdict is Verdict.PLATEAUED and gain and beyond(gain.noise or 0.0, hidden):
        return False
    return all(_verdict(_stricter(evidence, factor)) == verdict for factor in (FIRM_MARGIN, 1 / FIRM_MARGIN))


def _stricter(evidence: IterationEvidence, factor: float) -> IterationEvidence:
    measures = {
        field: Measure(value.value, factor * (value.noise or 0.0))
        for field in evidence.__struct_fields__
        if isinstance(value := getattr(evidence, field), Measure)
    }
    return replace(evidence, threshold=factor * evidence.threshold, **measures)


def _early_stop(curve: IterationCurve, val: _Smoothed, patience: int) -> EarlyStop | None:
    """Replay early stopping on the raw evaluations. Only a strictly better value resets the wait."""
    scores = val.sign * val.values.y
    records = np.flatnonzero(np.concatenate([[True], scores[1:] > np.maximum.accumulate(scores)[:-1]]))
    outwaited = records[np.diff(records, append=len(scores)) > patience]
    if not len(outwaited):
        return None
    kept = int(outwaited[0])
    stop = float(val.values.x[kept + patience])
    logged = [series.x for series in (curve.train, curve.val) if series and len(series.x)]
    end = max(steps[-1] for steps in logged)
    # The first record already cost one interval of training, whether it is numbered 0 or 1.
    start = min(2 * steps[0] - steps[min(1, len(steps) - 1)] for steps in logged)
    return EarlyStop(stop, _mark(val.values, kept), float((end - stop) / (end - start)))


def _noise_about(track: _Smoothed, index: int, sigma: float) -> float | None:
    values = track.values.y
    if len(values) < SMOOTHED_FROM:
        return None
    return sigma * scatter(values[max(0, index - NEIGHBOURS) : index + NEIGHBOURS + 1])


def _final_level(track: _Smoothed, sigma: float) -> Measure:
    noise = sigma * float(track.trend.se()[-1]) if len(track.values.x) >= SMOOTHED_FROM else None
    return Measure(float(track.trend.y[-1]), noise)


def _mark(series: Series, index: int) -> Mark:
    return Mark(float(series.x[index]), float(series.y[index]))


def _nearest_step(series: Series, x: float) -> float:
    return float(series.x[np.argmin(np.abs(series.x - x))])
