"""A model's next step: a few words for the first page, and its reason and levers for the card."""

import math
from typing import NamedTuple

from lcreport.analysis.forecast import ADVICE_HORIZON
from lcreport.analysis.size.reading import FLAT_VERDICTS
from lcreport.analysis.training.reading import MIN_POINTS
from lcreport.core.readings import (
    MAX_HORIZON,
    MIN_FORECAST_SIZES,
    Forecast,
    IterationReading,
    ParameterReading,
    Reading,
    SizeReading,
    Verdict,
)
from lcreport.core.report import Model, Need, NextStep
from lcreport.wording import forecast as outlook
from lcreport.wording.iteration import step
from lcreport.wording.numbers import Digits
from lcreport.wording.text import capitalised, sentences

MOST_FOLDS = 50  # past this, more folds of the same rows no longer settle anything


class Step(NamedTuple):
    brief: str
    full: str


_FIXED = {
    NextStep.NONE: Step("The target is met", "The target is met: spend the effort elsewhere."),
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
    Need.TARGET: Step(
        "It would settle whether this is good enough",
        "A target would settle whether this level is good enough, or whether the model needs more capacity.",
    ),
    Need.TRAINING_SCORES: Step(
        "Record the training scores too",
        "Record the training score at each size, in the same metric. The gap tells a model that is too simple "
        "from one that overfits.",
    ),
    Need.VALIDATION: Step(
        "Log a validation score",
        "Evaluate on held-out data during the run. Training alone cannot show how well the model generalises.",
    ),
    Need.SIZE_CURVE: Step(
        "A size curve: is it data or capacity?",
        "Measure a size curve. It would show whether more data or a different model is the way to a better score.",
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
_CAPACITY = "Add features or interactions, use a larger model, or regularise less."


def explain(model: Model, digits: Digits) -> Step:
    """`digits` are those of the curve that decided the step."""
    if model.next_step is None or model.decisive is None:
        return Step("", "")
    curve = model.curves[model.decisive]
    if fixed := _FIXED.get(model.need or model.next_step):
        return fixed
    if model.need is Need.POINTS:
        return _more_points(curve)
    if isinstance(curve, IterationReading):
        return _for_log(model, curve, digits)
    if isinstance(curve, SizeReading) and curve.forecast and model.need is not Need.CAUSE_OF_DECLINE:
        return _for_sizes(model, curve, curve.forecast, digits)
    return Step(
        "Find out why more data hurts",
        "Check whether the later rows differ from the earlier ones, whether labels are wrong, and whether the "
        "settings were tuned at a small size.",
    )


def _more_points(curve: Reading) -> Step:
    if isinstance(curve, IterationReading):
        text = f"log at least {MIN_POINTS} evaluations"
    elif isinstance(curve, ParameterReading):
        text = "score at least two values"
    else:
        text = f"score at least {MIN_FORECAST_SIZES} training sizes"
    return Step(capitalised(text), f"There are too few points to advise on: {text}.")


def _for_log(model: Model, curve: IterationReading, digits: Digits) -> Step:
    best = step(curve, curve.best.x) if curve.best else "the best checkpoint"
    if model.next_step is NextStep.STOP_EARLY:
        return Step(
            f"Restore {best}, then regularise",
            f"Restore the checkpoint from {best}, and confirm it on a test set. To go further, add weight decay, "
            "dropout or augmentation.",
        )
    if model.next_step is NextStep.ADD_CAPACITY and curve.train_level:
        reason = f"Training itself ends at {digits(curve.train_level.value)}, short of the target."
        return Step("More features or a larger model", f"{reason} {_CAPACITY}")
    return Step(
        "Find out why the run got worse",
        f"Check the learning-rate schedule and the data after {best}.",
    )


def _for_sizes(model: Model, curve: SizeReading, forecast: Forecast, digits: Digits) -> Step:
    gain = outlook.expected_gain(forecast, digits)
    train = curve.points[-1].train
    if model.next_step is NextStep.COLLECT_DATA:
        return _collect(curve, forecast, gain)
    if model.next_step is NextStep.ADD_CAPACITY and train:
        reason = (
            f"Training itself scores {digits(train.mean)}, short of the target, so neither more rows nor a "
            "smaller gap is expected to get there."
        )
        return Step("More features or a larger model", f"{reason} {_CAPACITY}")
    if model.next_step is NextStep.REGULARISE:
        furthest = outlook.multiple(curve, forecast.at[-1].x)
        reason = "Data alone is not expected to reach the target"
        if curve.target is None:
            reason = f"Even with {furthest} the data, validation is expected to stay short of today's training score"
        return Step(
            "A stronger penalty or a simpler model",
            f"{reason}: {gain}. Try a stronger penalty, fewer features, a smaller model or augmentation.",
        )
    return _more_folds(curve) if model.need is Need.FOLDS else _larger_size(curve, forecast)


def _collect(curve: SizeReading, forecast: Forecast, gain: str) -> Step:
    needed, rows = outlook.rows_needed(curve, forecast), forecast.rows_to_target.value
    if needed is None or rows is None:
        grown = outlook.rough_amount(curve, ADVICE_HORIZON * curve.points[-1].x)
        settle = "A target would settle how much is enough." if curve.target is None else None
        return Step(capitalised(gain), sentences(f"Grow the training set towards {grown}: {gain}.", settle))
    far = outlook.is_hypothesis(curve, rows)
    return Step(
        capitalised(needed) + ", a hypothesis" * far,
        f"Grow the training set to {needed}"
        + (", in stages, and measure again at each." if far else ", then measure again."),
    )


def _more_folds(curve: SizeReading) -> Step:
    last, level = curve.points[-1], curve.level
    if level is None or level.noise is None:
        return Step(
            "Repeat each size over 5 folds",
            "There is no estimate of noise. Score each size on 5 or more folds.",
        )
    if curve.target_status == "too_close" and curve.target is not None:
        # Noise falls with the square root of the fold count.
        margin = abs(level.value - curve.target)
        folds = last.folds * (level.noise / margin) ** 2 if level.noise < 100 * margin else math.inf
        how = (
            f"about {max(math.ceil(folds), 2 * last.folds)} repeats"
            if folds <= MOST_FOLDS
            else "a larger validation set"
        )
        return Step(
            f"{capitalised(how)} to settle the target",
            f"It would take {how} to tell whether the target is met.",
        )
    if curve.verdict is Verdict.INCONCLUSIVE:
        return Step(
            f"{4 * last.folds} repeats, or more validation rows",
            f"Score the largest sizes on {4 * last.folds} repeats, which would about halve the noise, or on a "
            "larger validation set.",
        )
    return Step(
        "More repeats at the largest size",
        "Neither a real gap nor a training score short of the target explains the miss. Repeat the largest size.",
    )


def _larger_size(curve: SizeReading, forecast: Forecast) -> Step:
    size = outlook.rough_amount(curve, 2 * curve.points[-1].x)
    reachable = forecast.rows_to_target.value is not None
    if curve.verdict in FLAT_VERDICTS and forecast.more_data == "helps":
        reason = "The measured tail is flat, yet the curve's earlier course suggests further gains."
    elif reachable:
        reason = "The target may be within reach, but the gain is too small or too uncertain to plan on."
    elif curve.verdict is Verdict.STILL_LEARNING:
        reason = "Validation is still improving, so it is too early to judge the model's capacity."
        if curve.target_status == "missed":
            reason = (
                f"Validation is still improving, but too slowly to expect the target within {MAX_HORIZON}×."
            )
    else:
        reason = "The gap may close with more data, but the gain is too small or too uncertain to plan on."
    return Step(f"One run at {size}", f"{reason} One run at {size} would test that.")
