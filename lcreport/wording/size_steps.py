"""A size curve's next step in words."""

import math

from lcreport.analysis.forecast import ADVICE_HORIZON
from lcreport.analysis.size.reading import FLAT_VERDICTS
from lcreport.core.model import Model
from lcreport.core.readings import MAX_HORIZON, MIN_FORECAST_SIZES, Forecast, SizeReading
from lcreport.core.results import Need, NextStep, Verdict
from lcreport.wording import forecast as outlook
from lcreport.wording.changes import subject_name
from lcreport.wording.next_step import CAPACITY, SIZE_CURVE, Step, too_few_points
from lcreport.wording.numbers import Digits
from lcreport.wording.text import capitalised, sentences


def size_step(model: Model, curve: SizeReading, digits: Digits) -> Step:
    if model.need is Need.CAUSE_OF_DECLINE:
        return Step(
            f"Find out why {outlook.growth(curve).more} hurts",
            "Check whether the later data differs from the earlier, whether labels are wrong, and whether the "
            "settings were tuned at a small size.",
        )
    if model.need is Need.SIZE_CURVE:
        return SIZE_CURVE
    if model.need is Need.POINTS or curve.forecast is None:
        return too_few_points(f"score at least {MIN_FORECAST_SIZES} sizes")
    if curve.grows_the_model and model.next_step is NextStep.ADD_CAPACITY:
        return _grow(model, curve, curve.forecast, outlook.expected_gain(curve, curve.forecast, digits))
    step = _with_forecast(model, curve, curve.forecast, digits)
    return (
        step._replace(full=f"{subject_name(curve)}: {step.full[0].lower()}{step.full[1:]}")
        if curve.segment
        else step
    )


def _with_forecast(model: Model, curve: SizeReading, forecast: Forecast, digits: Digits) -> Step:
    gain = outlook.expected_gain(curve, forecast, digits)
    train = curve.points[-1].train
    if model.next_step is NextStep.COLLECT_DATA:
        return _grow(model, curve, forecast, gain)
    if model.next_step is NextStep.ADD_CAPACITY and train:
        reason = (
            f"Even on its training rows it scores only {digits(train.mean)}, so more data is not expected to reach "
            "the target."
        )
        return Step("More features or a larger model", f"{reason} {CAPACITY}")
    if model.next_step is NextStep.REGULARISE:
        furthest = outlook.multiple(curve, forecast.at[-1].x)
        reason = (
            "It does much better on rows that it has seen, and data alone is not expected to reach the target"
        )
        if curve.target is None:
            reason = f"Even with {furthest} the data, validation is expected to stay short of today's training score"
        return Step(
            "A stronger penalty or a simpler model",
            f"{reason} ({gain}). Try a simpler model or a stronger penalty.",
        )
    return _more_folds(curve) if model.need is Need.FOLDS else _larger_size(curve, forecast)


def _grow(model: Model, curve: SizeReading, forecast: Forecast, gain: str) -> Step:
    needed, rows = outlook.rows_needed(curve, forecast), forecast.rows_to_target.value
    if needed is None or rows is None:
        grown = outlook.rough_amount(curve, ADVICE_HORIZON * curve.points[-1].x)
        settle = "A target would settle how much is enough." if curve.target is None else None
        return Step(
            capitalised(gain),
            sentences(f"Grow {outlook.growth(curve).what} towards {grown}: {gain}.", settle),
        )
    open_ended = forecast.rows_to_target.high is None
    stages = (
        "Add them in stages, and measure at each."
        if open_ended or outlook.is_hypothesis(curve, rows)
        else None
    )
    cost = outlook.cost(curve, forecast, model.rules)
    return Step(capitalised(needed), sentences(f"The target takes {needed}.", cost, stages))


def _more_folds(curve: SizeReading) -> Step:
    """Repeats of the same rows say nothing new about other rows, so they are never asked for."""
    level = curve.level
    if level is None or level.noise is None:
        return Step(
            "Score each size on 5 folds", "There is no estimate of noise. Score each size on 5 or more folds."
        )
    if curve.target_status == "too_close" and curve.target is not None:
        margin = abs(level.value - curve.target)
        if level.noise > 3 * margin:
            return Step(
                "Far more validation rows, or decide now",
                "The score is so near the target that it would take at least nine times the validation rows to "
                "tell. It may be cheaper to decide without them.",
            )
        # Noise falls with the square root of the number of rows.
        times = max(2, math.ceil((level.noise / margin) ** 2))
        return Step(
            f"About {times}× the validation rows",
            f"It would take about {times}× the validation rows to tell whether the target is met.",
        )
    if curve.verdict is Verdict.INCONCLUSIVE:
        return Step(
            "More validation rows",
            "Score the largest sizes on 4× the validation rows, which would about halve the noise.",
        )
    return Step(
        "More validation rows",
        "Neither a real gap nor a training score short of the target explains the miss. Score the largest size on "
        "more validation rows.",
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
