"""What a training run says should be done."""

from lcreport.analysis.advice import Advice, Weight, measure
from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.training.outlook import has_overfitted
from lcreport.analysis.training.reading import underfits
from lcreport.analysis.training.trend import clears
from lcreport.core.results import BROKEN_VERDICTS, Need, NextStep, Verdict
from lcreport.core.training import IterationReading

LATE = 0.75  # of the run


def advise_run(curve: IterationReading, sigma: float) -> Advice:
    """This is asked of each curve that counts or is broken."""
    if curve.verdict in BROKEN_VERDICTS:
        return Advice(NextStep.FIX_TRAINING, Weight.BROKEN)
    if curve.is_unfinished:
        return _while_running(curve)
    if curve.is_adversarial:
        return measure(Need.STEADIER_VALIDATION)
    if curve.verdict is Verdict.OVERFITTING:
        return _for_overfitting(curve)
    if curve.verdict is Verdict.GETTING_WORSE:
        return measure(Need.CAUSE_OF_DECLINE, Weight.TRAINING)
    if curve.verdict is Verdict.INCONCLUSIVE:
        return measure(Need.STEADIER_VALIDATION if curve.evidence and curve.val else Need.POINTS)
    if curve.val is None:
        return measure(Need.VALIDATION)
    if longer_would_pay(curve):
        return Advice(NextStep.TRAIN_LONGER, Weight.TRAINING)
    if curve.target_status == "too_close":
        return measure(Need.SEEDS)
    if underfits(curve) and curve.verdict is Verdict.PLATEAUED:
        return Advice(NextStep.ADD_CAPACITY)
    return measure(Need.SIZE_CURVE)


def longer_would_pay(curve: IterationReading) -> bool:
    """The schedule ran out under it, or it is still improving and twice the steps would buy enough to matter."""
    if curve.schedule_spent and (curve.verdict is Verdict.PLATEAUED or curve.target_status == "missed"):
        return True
    if curve.verdict is not Verdict.STILL_IMPROVING:
        return False
    gain = curve.forecast_gain
    return gain is None or beyond(gain, curve.tolerance)


def _while_running(curve: IterationReading) -> Advice:
    if curve.target_status == "missed":
        return Advice(NextStep.STOP_RUN, Weight.TRAINING)
    if has_overfitted(curve):
        return _for_overfitting(curve)
    return Advice(NextStep.KEEP_RUNNING, Weight.TRAINING)


def _for_overfitting(curve: IterationReading) -> Advice:
    """Stopping early is no advice for a run that did, nor where a score went on improving to the end."""
    offer, last = curve.trade_off, curve.last
    score_gains_on = curve.is_loss and offer and last and offer.best.x >= LATE * last.x
    if curve.stopped_early or score_gains_on:
        return Advice(NextStep.REGULARISE, Weight.OTHER if curve.stopped_early else Weight.TRAINING)
    matters = curve.evidence and clears(curve.evidence.val_setback, curve.tolerance)
    return Advice(NextStep.STOP_EARLY, Weight.DESPITE_TARGETS if matters else Weight.TRAINING)
