"""A model's next step: a few words for the first page, and its reason and levers for the card."""

from typing import NamedTuple

from lcreport.analysis.model.changes import has_dropped
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.results import Need, NextStep, Verdict
from lcreport.wording.changes import subject_name
from lcreport.wording.numbers import digits_of, long_date
from lcreport.wording.text import capitalised


class Step(NamedTuple):
    brief: str
    full: str


_FIXED = {
    NextStep.NONE: Step("The target is met", "The target is met: spend the effort elsewhere."),
    Need.TARGET: Step(
        "It would settle whether this is good enough",
        "A target would settle whether this level is good enough, or whether the model needs more capacity.",
    ),
    Need.TRAINING_SCORES: Step(
        "Record the training scores too",
        "Record the training score at each size, in the same metric. The gap tells a model that is too simple "
        "from one that overfits.",
    ),
    Need.WIDER_RANGE: Step(
        "Extend the range past its best end", "Extend the range beyond the end where the best value lies."
    ),
    Need.SIMPLER_VARIANT: Step(
        "Compare with a constrained variant",
        "This model fits its training rows exactly, as forests and nearest neighbours do by design, so its gap "
        "alone is no reason to regularise. Measure a parameter curve over depth, leaf size or neighbours.",
    ),
}
CAPACITY = "Add features or interactions, use a larger model, or regularise less."

SIZE_CURVE = Step(
    "A size curve: is it data or capacity?",
    "Score the model at several amounts of data. That would show whether more data or another model is the way up.",
)


def model_step(model: Model, curve: Reading) -> Step | None:
    """The words for a step that is the same whatever the kind of curve, or None."""
    if model.next_step is None:
        return Step("Shown for comparison", "This model is shown for comparison, and gets no advice.")
    if model.next_step is NextStep.FIND_CAUSE:
        return _drop(curve) if has_dropped(curve) else _leap(curve)
    if model.next_step is NextStep.NONE and model.target_status != "met":
        return None
    if model.next_step is NextStep.NONE and curve.verdict is Verdict.HIGH_VARIANCE:
        return Step(
            "Good enough despite the gap",
            "It does better on rows that it has seen, but still meets its target.",
        )
    if model.next_step is NextStep.NONE and sum(other.target is not None for other in model.curves) > 1:
        return Step("Every target is met", "Every target is met: spend the effort elsewhere.")
    return _FIXED.get(model.need or model.next_step)


def too_few_points(remedy: str) -> Step:
    return Step(capitalised(remedy), f"There are too few points to advise on: {remedy}.")


def _drop(curve: Reading) -> Step:
    regression, change = curve.regression, curve.change
    if regression:
        date, drop = regression.accepted_on, regression.value
    else:
        assert change and change.before and change.value is not None
        date, drop = change.before.date, change.value
    return Step(
        f"What changed since {long_date(date)}?",
        f"{subject_name(curve)} is {digits_of(curve)(abs(drop))} worse than on {long_date(date)}. Find what changed, "
        "then undo it, or mark the new level as accepted.",
    )


def _leap(curve: Reading) -> Step:
    return Step(
        "Look for a leak",
        f"{subject_name(curve)} lost nine tenths of its remaining error in one review. Check that the label, or a "
        "copy of the validation rows, has not leaked into training.",
    )
