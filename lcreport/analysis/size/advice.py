"""What a size curve and its forecast say should be done."""

from lcreport.analysis.advice import Advice, Weight, measure
from lcreport.analysis.size.reading import FLAT_VERDICTS, gap_is_real
from lcreport.analysis.stats.noise import beyond, measured, target_status
from lcreport.core.readings import SizeReading
from lcreport.core.results import Need, NextStep, Verdict


def advise_size(curve: SizeReading, sigma: float) -> Advice:
    advice = _from_model_sizes(curve) if curve.grows_the_model else _from_sizes(curve, sigma)
    return advice._replace(weight=Weight.SIZES) if curve.evidence else advice


def _from_model_sizes(curve: SizeReading) -> Advice:
    """The sizes are those of the model, so what helps is a larger one, and the curve says nothing of data."""
    if curve.verdict is Verdict.GETTING_WORSE:
        return measure(Need.CAUSE_OF_DECLINE)
    if curve.forecast is None:
        return measure(Need.POINTS)
    if curve.forecast.more_data == "helps":
        return Advice(NextStep.ADD_CAPACITY)
    return measure(Need.SIZE_CURVE if curve.forecast.more_data == "little" else Need.LARGER_SIZE)


def _from_sizes(curve: SizeReading, sigma: float) -> Advice:
    if curve.verdict is Verdict.GETTING_WORSE:
        return measure(Need.CAUSE_OF_DECLINE)
    forecast = curve.forecast
    if forecast is None or curve.evidence is None:
        return measure(Need.POINTS)

    short = curve.target is not None and curve.sign * (curve.points[-1].val.mean - curve.target) < 0
    within_reach = forecast.rows_to_target.value is not None
    if forecast.more_data == "helps" and (within_reach or not short):
        # A flat tail and a hopeful forecast disagree, and one larger run is cheaper than a wrong purchase.
        return measure(Need.LARGER_SIZE) if curve.verdict in FLAT_VERDICTS else Advice(NextStep.COLLECT_DATA)
    if curve.target_status == "too_close" or curve.verdict is Verdict.INCONCLUSIVE:
        return measure(Need.FOLDS)
    if within_reach or curve.verdict is Verdict.STILL_LEARNING:
        return measure(Need.LARGER_SIZE)
    if curve.evidence.gap is None:
        return measure(Need.TARGET if curve.target is None else Need.TRAINING_SCORES)
    if _training_misses(curve, sigma):
        return Advice(NextStep.ADD_CAPACITY)
    if gap_is_real(curve.evidence, curve.tolerance):
        if curve.target is None and not _gap_outlasts_data(curve):
            return measure(Need.LARGER_SIZE)
        return measure(Need.SIMPLER_VARIANT) if fits_exactly(curve) else Advice(NextStep.REGULARISE)
    return measure(Need.TARGET if curve.target is None else Need.FOLDS)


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


def fits_exactly(curve: SizeReading) -> bool:
    """Training is at the metric's best possible value at every size, as a forest's or 1-NN's is."""
    low, high = curve.bounds
    perfect = high if curve.sign > 0 else low
    slack = curve.tolerance / 5
    return perfect is not None and all(p.train and abs(p.train.mean - perfect) <= slack for p in curve.points)
