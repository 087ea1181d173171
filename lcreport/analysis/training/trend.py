"""The verdict on a run that did not break: still improving, flat, turned for the worse, or too noisy to say."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.stats.smoothing import SMOOTHED_FROM
from lcreport.analysis.training.course import MIN_POINTS, Course
from lcreport.core.results import Measure, Verdict
from lcreport.core.training import IterationEvidence, IterationReading, Stretch

TAIL_SHARE = 0.25
OPENING_SHARE = 0.1
PROGRESS_SHARE = 0.01
FIRM_MARGIN = 1.5  # a firm verdict survives noise and threshold this many times larger, or smaller
FIRM_PLATEAU_NOISE = 0.1  # as a share of the run's progress; more noise could hide a real change
FIRM_PLATEAU_THRESHOLDS = 10  # and no wild opening excuses more than this
BLINDING_NOISE = 0.25  # as a share of the run's progress
WILD_RATIO = 3  # times its best value
CHANCES = 8  # independent stretches of a run, of which the luckiest becomes its best
LEVEL_AFTER_STAIR = 0.15  # the share of the tail's gain that its later two thirds make, at most


class Judgement(NamedTuple):
    verdict: Verdict
    firm: bool
    onset: float | None
    evidence: IterationEvidence


class Finding(NamedTuple):
    start: float
    end: float
    gain: Measure  # of the series read; negative for a setback
    train_gain: Measure | None  # beside validation
    is_change: bool  # the gain is beyond noise and threshold


def clears(measure: Measure | None, threshold: float = 0.0) -> bool:
    return measure is not None and beyond(measure.value, max(measure.noise or 0.0, threshold))


def turned(evidence: IterationEvidence) -> bool:
    """The series read ends worse than at its smoothed best."""
    return clears(evidence.val_setback, evidence.threshold)


def train_kept_improving(evidence: IterationEvidence) -> bool:
    return clears(evidence.train_gain_since_best)


def is_improving(evidence: IterationEvidence) -> bool:
    return clears(evidence.gain, evidence.threshold)


def judge_trend(read: Course, train: Course | None, tolerance: float, sigma: float) -> Judgement:
    train = train if train and len(train) >= MIN_POINTS else None
    threshold, turn = _threshold(read, tolerance), _smoothed_best(read)
    progress = float(np.ptp(read.trend.y))
    blinding = _blinding_noise(read, tolerance, progress)
    start, stretch = _stretch(read, threshold, sigma)
    end = float(read.values.x[-1])
    validated = read.side == "val"
    evidence = IterationEvidence(
        tail_from=start,
        tail_to=end,
        stretch=stretch,
        threshold=threshold,
        val_gain=read.gain(start, end, sigma) if validated else None,
        train_gain=train.gain(start, end, sigma) if train else None,
        val_setback=read.gain(end, turn, sigma, min(CHANCES, len(read) - MIN_POINTS + 1)),
        train_gain_since_best=train.gain(turn, end, sigma) if train and validated else None,
    )
    verdict = _verdict(evidence, blinding)
    has_turned = verdict in (Verdict.OVERFITTING, Verdict.GETTING_WORSE)
    firm = len(read) >= SMOOTHED_FROM and _is_firm(evidence, verdict, progress, blinding)
    return Judgement(verdict, firm, read.nearest(turn).x if has_turned else None, evidence)


def _threshold(read: Course, tolerance: float) -> float:
    """The smallest change that counts: a hundredth of the run's progress, held near the tolerance.

    At the lower limit's pace over the tail, training as long again would gain one tolerance. Progress
    leaves out the opening, which tells more about the initial weights than about learning.
    """
    scores = read.sign * read.trend.y
    progress = float(scores.max() - scores[math.ceil(OPENING_SHARE * len(scores))])
    return min(max(PROGRESS_SHARE * progress, TAIL_SHARE * tolerance), 2 * tolerance)


def _blinding_noise(read: Course, tolerance: float, progress: float) -> float:
    """The noise beyond which a run is not called flat.

    Where a loss ends at several times its best, a wild opening is no progress that could excuse its noise.
    """
    if read.sign < 0 < WILD_RATIO * read.best.y < read.trend.y[-1]:
        progress = min(progress, 2 / 3 * float(read.trend.y[-1]))
    return max(2 * tolerance, BLINDING_NOISE * progress)


def _smoothed_best(read: Course) -> float:
    """The step that is best even at the cautious end of its standard error."""
    trend = read.trend
    scores, errors = read.sign * trend.y, trend.se
    index = int(np.argmax(scores - errors))
    if scores[-1] > scores[index]:
        return float(trend.x[-1])
    # A turn is not dated before the best value, where the line cannot tell the two apart.
    is_tie = np.interp(read.best.x, trend.x, scores) >= scores[index] - 2 * errors[index]
    is_tie |= read.best.x <= trend.x[min(index + 3, len(scores) - 1)] and len(scores) > 3 * SMOOTHED_FROM
    return max(read.best.x, float(trend.x[index])) if is_tie else float(trend.x[index])


def _last_share(read: Course, share: float) -> float:
    """The step at which the last `share` of the run begins. It holds two values at least."""
    steps = read.values.x
    return read.nearest(min(steps[-1] - share * (steps[-1] - steps[0]), steps[-2])).x


def _stretch(read: Course, threshold: float, sigma: float) -> tuple[float, Stretch]:
    """Where the stretch that is judged begins: at the last quarter, unless that would mislead."""
    start, end = _last_share(read, TAIL_SHARE), float(read.values.x[-1])
    if len(read) < SMOOTHED_FROM:
        return start, "last_quarter"
    gain = read.gain(start, end, sigma)
    if not clears(gain, threshold):
        if not beyond(gain.noise or 0.0, threshold) or gain.value <= 0:
            return start, "last_quarter"
        half = _last_share(read, 2 * TAIL_SHARE)
        # A second look is a second chance of a false gain, so it is stricter unless the tail itself looks steep.
        is_steep = gain.value > max(4 * threshold, FIRM_PLATEAU_NOISE * float(np.ptp(read.trend.y)))
        longer = read.gain(half, end, sigma if is_steep else FIRM_MARGIN * sigma)
        is_telling = clears(longer, 2 * threshold) and gain.value > longer.value / 5
        return (half, "last_half") if is_telling else (start, "last_quarter")
    if setback := _setback_before(read, start, gain.value):
        best, worst = setback
        is_climbing = clears(read.gain(_last_share(read, TAIL_SHARE / 3), end, sigma), threshold)
        if is_climbing and not clears(read.gain(best, end, sigma), threshold):
            return worst, "recovery"
        return best, "before_setback"
    later = _last_share(read, TAIL_SHARE * 2 / 3)
    rest = read.gain(later, end, sigma)
    is_level = rest.value + (rest.noise or 0.0) < 2 * LEVEL_AFTER_STAIR * gain.value
    if is_level and rest.value < LEVEL_AFTER_STAIR * gain.value and not clears(rest, threshold):
        return later, "after_stair"
    return start, "last_quarter"


def _setback_before(read: Course, start: float, gain: float) -> tuple[float, float] | None:
    """The best step before a setback and the worst in it, where the tail's gain is largely the recovery from it.

    A run that has been improving again for much longer than the tail is no longer recovering.
    """
    trend = read.trend
    count = int(np.searchsorted(trend.x, start, "right"))
    scores = read.sign * trend.y[:count]
    best = int(np.argmax(scores - trend.se[:count]))
    if scores[best] - 2 * trend.se[best] - scores[-1] < gain / 2:
        return None
    worst = best + int(np.argmin(scores[best:]))
    if trend.x[worst] < _last_share(read, 1.5 * TAIL_SHARE):
        return None
    return read.nearest(float(trend.x[best])).x, read.nearest(float(trend.x[worst])).x


def _verdict(evidence: IterationEvidence, blinding: float) -> Verdict:
    gain, setback = evidence.gain, evidence.val_setback
    # Behind its best, a run is improving only if the same pace would soon make that up.
    if (
        is_improving(evidence)
        and gain
        and not (turned(evidence) and setback and setback.value > 2 * gain.value)
    ):
        return Verdict.STILL_IMPROVING
    if turned(evidence):
        return Verdict.OVERFITTING if train_kept_improving(evidence) else Verdict.GETTING_WORSE
    noise = gain.noise or 0.0 if gain else 0.0
    return Verdict.INCONCLUSIVE if beyond(noise, blinding) else Verdict.PLATEAUED


def _is_firm(evidence: IterationEvidence, verdict: Verdict, progress: float, blinding: float) -> bool:
    gain = evidence.gain
    if verdict is Verdict.INCONCLUSIVE or evidence.stretch in ("before_setback", "recovery") or gain is None:
        return False
    if verdict is Verdict.STILL_IMPROVING and turned(evidence):
        return False
    hidden = max(
        evidence.threshold, min(FIRM_PLATEAU_NOISE * progress, FIRM_PLATEAU_THRESHOLDS * evidence.threshold)
    )
    if verdict is Verdict.PLATEAUED and beyond(gain.noise or 0.0, hidden):
        return False
    factors = (FIRM_MARGIN, 1 / FIRM_MARGIN)
    return all(_verdict(_stricter(evidence, factor), factor * blinding) == verdict for factor in factors)


def _stricter(evidence: IterationEvidence, factor: float) -> IterationEvidence:
    measures = {
        field: Measure(value.value, factor * (value.noise or 0.0))
        for field in evidence.__struct_fields__
        if isinstance(value := getattr(evidence, field), Measure)
    }
    return replace(evidence, threshold=factor * evidence.threshold, **measures)


def finding_of(reading: IterationReading, evidence: IterationEvidence) -> Finding:
    """The one measurement that a verdict rests on, for the card to cite and the chart to mark."""
    end = (reading.end or 0.0) if evidence.tail_to is None else evidence.tail_to
    onset, setback = reading.onset, evidence.val_setback
    if onset is not None and setback is not None:
        loss = Measure(-setback.value, setback.noise)
        return Finding(onset, end, loss, evidence.train_gain_since_best, is_change=True)
    training = evidence.train_gain if evidence.val_gain else None
    gain = evidence.gain or Measure(0.0, None)
    return Finding(
        evidence.tail_from, end, gain, training, is_change=reading.verdict is Verdict.STILL_IMPROVING
    )
