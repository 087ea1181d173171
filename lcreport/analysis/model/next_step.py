"""One next step for a model, from all its curves: the training log first, then the size curve."""

from collections.abc import Sequence
from typing import NamedTuple

from lcreport.analysis.size.reading import FLAT_VERDICTS, gap_is_real
from lcreport.analysis.stats.noise import beyond, measured, target_status
from lcreport.analysis.training.reading import underfits
from lcreport.core.readings import IterationReading, ParameterReading, Reading, SizeReading, Verdict
from lcreport.core.report import Need, NextStep


class Advice(NamedTuple):
    step: NextStep
    curve: Reading  # the one it rests on
    need: Need | None = None


def advise(readings: Sequence[Reading], lead: Reading, sigma: float) -> Advice:
    logs = {r.verdict: r for r in reversed(readings) if isinstance(r, IterationReading)}
    if Verdict.DIVERGED in logs:
        return Advice(NextStep.FIX_TRAINING, logs[Verdict.DIVERGED])
    if Verdict.OVERFITTING in logs:
        return Advice(NextStep.STOP_EARLY, logs[Verdict.OVERFITTING])
    if lead.target_status == "met":
        return Advice(NextStep.NONE, lead)
    if Verdict.STILL_IMPROVING in logs:
        return Advice(NextStep.TRAIN_LONGER, logs[Verdict.STILL_IMPROVING])
    if Verdict.GETTING_WORSE in logs:
        return _measure(logs[Verdict.GETTING_WORSE], Need.CAUSE_OF_DECLINE)

    sizes = (r for r in (lead, *readings) if isinstance(r, SizeReading) and r.evidence)
    curve = next(sizes, lead)
    if isinstance(curve, SizeReading):
        return _from_sizes(curve, sigma)
    return _from_log(curve) if isinstance(curve, IterationReading) else _from_parameter(curve)


def fits_exactly(curve: SizeReading) -> bool:
    """Training is at the metric's best possible value at every size, as a forest's or 1-NN's is."""
    low, high = curve.bounds
    perfect = high if curve.sign > 0 else low
    slack = curve.tolerance / 5
    return perfect is not None and all(p.train and abs(p.train.mean - perfect) <= slack for p in curve.points)


def _measure(curve: Reading, need: Need) -> Advice:
    return Advice(NextStep.MEASURE_MORE, curve, need)


def _from_sizes(curve: SizeReading, sigma: float) -> Advice:
    if curve.verdict is Verdict.GETTING_WORSE:
        return _measure(curve, Need.CAUSE_OF_DECLINE)
    forecast = curve.forecast
    if forecast is None or curve.evidence is None:
        return _measure(curve, Need.POINTS)

    short = curve.target is not None and curve.sign * (curve.points[-1].val.mean - curve.target) < 0
    within_reach = forecast.rows_to_target.value is not None
    if forecast.more_data == "helps" and (within_reach or not short):
        # A flat tail and a hopeful forecast disagree, and one larger run is cheaper than a wrong purchase.
        return (
            _measure(curve, Need.LARGER_SIZE)
            if curve.verdict in FLAT_VERDICTS
            else Advice(NextStep.COLLECT_DATA, curve)
        )
    if curve.target_status == "too_close" or curve.verdict is Verdict.INCONCLUSIVE:
        return _measure(curve, Need.FOLDS)
    if within_reach or curve.verdict is Verdict.STILL_LEARNING:
        return _measure(curve, Need.LARGER_SIZE)
    if curve.evidence.gap is None:
        return _measure(curve, Need.TARGET if curve.target is None else Need.TRAINING_SCORES)
    if _training_misses(curve, sigma):
        return Advice(NextStep.ADD_CAPACITY, curve)
    if gap_is_real(curve.evidence, curve.tolerance):
        if curve.target is None and not _gap_outlasts_data(curve):
            return _measure(curve, Need.LARGER_SIZE)
        return (
            _measure(curve, Need.SIMPLER_VARIANT)
            if fits_exactly(curve)
            else Advice(NextStep.REGULARISE, curve)
        )
    return _measure(curve, Need.TARGET if curve.target is None else Need.FOLDS)


def _training_misses(curve: SizeReading, sigma: float) -> bool:
    last = curve.points[-1]
    if last.train is None:
        return False
    return target_status(curve, measured(last.train.mean, sigma, last.se(last.train))) == "missed"


def _gap_outlasts_data(curve: SizeReading) -> bool:
    """At the furthest forecast, validation is still expected to fall short of today's training score."""
    train = curve.points[-1].train
    if train is None or curve.forecast is None:
        return False
    return beyond(curve.sign * (train.mean - curve.forecast.at[-1].value), curve.tolerance)


def _from_log(curve: IterationReading) -> Advice:
    if curve.verdict is Verdict.INCONCLUSIVE:
        return _measure(curve, Need.POINTS)
    if curve.val is None:
        return _measure(curve, Need.VALIDATION)
    if underfits(curve):
        return Advice(NextStep.ADD_CAPACITY, curve)
    return _measure(curve, Need.SIZE_CURVE)


def _from_parameter(curve: ParameterReading) -> Advice:
    if curve.verdict is Verdict.INCONCLUSIVE:
        return _measure(curve, Need.POINTS)
    return _measure(curve, Need.WIDER_RANGE if curve.verdict is Verdict.BEST_AT_EDGE else Need.SIZE_CURVE)
