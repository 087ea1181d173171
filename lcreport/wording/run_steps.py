"""A training run's next step in words."""

from lcreport.analysis.training.reading import MIN_POINTS
from lcreport.core.model import Model
from lcreport.core.results import Need, NextStep
from lcreport.core.training import IterationReading
from lcreport.wording.iteration import step
from lcreport.wording.next_step import CAPACITY, Step, too_few_points
from lcreport.wording.numbers import Digits

_FIXED = {
    NextStep.FIX_TRAINING: Step(
        "Lower the learning rate, clip gradients",
        "Lower the learning rate or warm it up, clip gradients, and check the inputs and the loss for "
        "infinities. Then run it again.",
    ),
    NextStep.TRAIN_LONGER: Step(
        "Extend the budget before judging it",
        "The run ended while it was still improving. Extend its budget before concluding anything about data "
        "or capacity.",
    ),
}


def run_step(model: Model, curve: IterationReading, digits: Digits) -> Step:
    if model.next_step in _FIXED:
        return _FIXED[model.next_step]
    if model.need is Need.POINTS:
        return too_few_points(f"log at least {MIN_POINTS} evaluations")
    best = step(curve, curve.best.x) if curve.best else "the best checkpoint"
    if model.next_step is NextStep.STOP_EARLY:
        return Step(
            f"Restore {best}, then regularise",
            f"Restore the checkpoint from {best}, and confirm it on a test set. To go further, add weight decay, "
            "dropout or augmentation.",
        )
    if model.next_step is NextStep.ADD_CAPACITY and curve.train_level:
        reason = f"Training itself ends at {digits(curve.train_level.value)}, short of the target."
        return Step("More features or a larger model", f"{reason} {CAPACITY}")
    return Step(
        "Find out why the run got worse",
        f"Check the learning-rate schedule and the data after {best}.",
    )
