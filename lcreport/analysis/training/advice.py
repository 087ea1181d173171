"""What a training run says should be done."""

from lcreport.analysis.advice import Advice, Weight, measure
from lcreport.analysis.training.reading import underfits
from lcreport.core.results import BROKEN_VERDICTS, Need, NextStep, Verdict
from lcreport.core.training import IterationReading


def advise_run(curve: IterationReading, sigma: float) -> Advice:
    """This is asked of each curve that counts or is broken."""
    if curve.verdict in BROKEN_VERDICTS:
        return Advice(NextStep.FIX_TRAINING, Weight.BROKEN)
    if curve.verdict is Verdict.OVERFITTING:
        return Advice(NextStep.STOP_EARLY, Weight.DESPITE_TARGETS)
    if curve.verdict is Verdict.STILL_IMPROVING:
        return Advice(NextStep.TRAIN_LONGER, Weight.TRAINING)
    if curve.verdict is Verdict.GETTING_WORSE:
        return measure(Need.CAUSE_OF_DECLINE, Weight.TRAINING)
    if curve.verdict is Verdict.INCONCLUSIVE:
        return measure(Need.POINTS)
    if curve.val is None:
        return measure(Need.VALIDATION)
    return Advice(NextStep.ADD_CAPACITY) if underfits(curve) else measure(Need.SIZE_CURVE)
