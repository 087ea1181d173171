"""A training run's next step in words: the reason first, then what to do."""

from lcreport.analysis.training.course import MIN_POINTS
from lcreport.analysis.training.outlook import has_overfitted
from lcreport.base.english import plural
from lcreport.core.model import Model
from lcreport.core.results import Need, NextStep, Verdict
from lcreport.core.training import IterationReading
from lcreport.wording.iteration import broken_seeds, in_sentence, step
from lcreport.wording.next_step import CAPACITY, Step, too_few_points
from lcreport.wording.numbers import Digits, brief
from lcreport.wording.run_scores import only_if_restored
from lcreport.wording.text import capitalised, sentences

_REMEDIES = {
    "zero": Step(
        "The loss dropped to 0: check for overflow",
        "A loss of exactly 0 means overflow or missing labels. Use higher precision, and check the labels.",
    ),
    "ran_away": Step(
        "Check the loss and its labels",
        "This loss has no minimum. Check that the labels and the outputs are in the range that it expects.",
    ),
    Verdict.DIVERGED: Step(
        "Lower the learning rate, clip gradients",
        "Lower the learning rate or warm it up, clip gradients, and check the inputs.",
    ),
    Verdict.NEVER_LEARNT: Step(
        "Check the labels and the learning rate",
        "Check the labels, the learning rate, and that the weights are being updated.",
    ),
    Verdict.UNSTABLE: Step(
        "Lower the learning rate, use larger batches", "Lower the learning rate, or use larger batches."
    ),
}
_TREE_REMEDY = Step(
    "Check the labels and the learning rate", "Check the labels, the objective and the learning rate."
)
_ODDS = {
    "likely": "It is on course for the target",
    "even": "It has about even odds of the target",
    "unlikely": "The target is possible, but unlikely",
    None: "It has budget left",
}
_REGULARISERS = {
    "trees": "shallower trees, larger leaves or subsampling",
    "network": "weight decay, dropout or augmentation",
    None: "stronger regularisation or more data",
}


def run_step(model: Model, curve: IterationReading, digits: Digits) -> Step:
    match model.next_step:
        case NextStep.FIX_TRAINING:
            return _fix(curve)
        case NextStep.KEEP_RUNNING | NextStep.STOP_RUN:
            return _while_running(curve, digits)
        case NextStep.TRAIN_LONGER:
            return _train_longer(curve, digits)
        case NextStep.STOP_EARLY | NextStep.REGULARISE:
            return _for_overfitting(curve, restores=model.next_step is NextStep.STOP_EARLY)
        case NextStep.ADD_CAPACITY if curve.train_level:
            reason = f"Even on its training data it reaches only {digits(curve.train_level.value)}."
            return Step("More features or a larger model", f"{reason} {CAPACITY}")
    return _measure(model.need, curve, digits)


def _fix(curve: IterationReading) -> Step:
    cause = curve.divergence.cause if curve.divergence else ""
    remedy = _TREE_REMEDY if curve.learner == "trees" else _REMEDIES.get(cause) or _REMEDIES[curve.verdict]
    if curve.straggler:
        remedy = Step("", "Check its initial weights, and lower the learning rate or warm it up.")
    if curve.broken_seeds:
        seeds = broken_seeds(curve)
        return Step(f"{seeds} broke", f"{seeds} broke, so this setup cannot be relied on. {remedy.full}")
    return Step(remedy.brief, f"This run's result cannot be used. {remedy.full}")


def _while_running(curve: IterationReading, digits: Digits) -> Step:
    if has_overfitted(curve) and curve.best:
        best = step(curve, curve.best.x)
        return Step(
            f"It has overfitted since {best}",
            f"Its best, at {best}, misses the target, and it has overfitted since. Try {_REGULARISERS[curve.learner]}.",
        )
    budget = step(curve, curve.budget or 0.0)
    if curve.forecast is None:
        return Step(
            f"It runs to {budget}", f"It has budget until {budget}, and it is too early for a forecast."
        )
    end = curve.forecast.at[-1]
    expected = f"about {digits(end.value)} by {budget}"
    if curve.target_status == "missed":
        hope = digits(end.high if curve.sign > 0 else end.low)
        return Step(
            f"At best {hope} by {budget}",
            f"Even the hopeful forecast, {hope} by {budget}, misses the target. Spend the budget on another run.",
        )
    if curve.target_status != "open":
        return Step(capitalised(expected), f"It has budget left, and should reach {expected}.")
    outlook = _ODDS[curve.target_odds]
    return Step(capitalised(expected), f"{outlook}: expect {expected}.")


def _train_longer(curve: IterationReading, digits: Digits) -> Step:
    if curve.schedule_spent:
        return Step(
            "Run again on a longer schedule",
            "It was still gaining when its learning rate ran out. Run it again on a longer schedule.",
        )
    gain, units = curve.forecast_gain, plural(curve.x_name)
    if gain is None:
        return Step(f"Give it more {units}", f"It ended while still improving. Give it more {units}.")
    short = ", probably still short of the target" if curve.target_odds == "unlikely" else ""
    return Step(
        f"Twice the {units}: about {digits(gain)} better{short}",
        f"It ended while still improving. Twice the {units} should gain about {digits(gain)}{short}.",
    )


def _for_overfitting(curve: IterationReading, *, restores: bool) -> Step:
    best = step(curve, curve.best.x) if curve.best else "the best checkpoint"
    levers = _REGULARISERS[curve.learner]
    further = f"To go further, try {levers}."
    if curve.stopped_early and not restores:
        return Step(capitalised(levers), f"It already stopped early, where it began to overfit. {further}")
    if (offer := curve.trade_off) and curve.is_loss:
        other, score = step(curve, offer.best.x), in_sentence(offer.metric)
        return Step(
            f"Keep {other} for {score}, {best} for {in_sentence(curve.metric)}",
            f"The loss overfits, but going back to {best} would cost {brief(offer.cost, 2)} in {score}. "
            f"Keep {other} if {score} is what matters. {further}",
        )
    is_kept = curve.best is not None and curve.checkpoint == curve.best.x
    action = f"Use the checkpoint that was kept at {best}" if is_kept else f"Restore {best}"
    if curve.runs:
        action = f"Restore each seed's best checkpoint, near {best}"
    return Step(
        f"Go back to {best}, before it overfitted",
        sentences(f"Further training made it worse on new data. {action}.", only_if_restored(curve), further),
    )


def _measure(need: Need | None, curve: IterationReading, digits: Digits) -> Step:
    if need is Need.POINTS and curve.evidence is None:
        return too_few_points(f"log at least {MIN_POINTS} evaluations")
    if need is Need.SEEDS:
        count = max(3, 2 * curve.seeds)
        return Step(
            f"{count} seeds to settle the target",
            f"It is too close to the target to call. Run {count} seeds.",
        )
    if curve.is_adversarial:
        return Step(
            "Score its samples", "Adversarial losses do not measure quality. Log a score such as FID."
        )
    if need is Need.VALIDATION:
        return Step(
            "Log a validation score",
            "Training alone cannot show how it does on new data. Log a validation score.",
        )
    if need is Need.SIZE_CURVE:
        return Step(
            "A size curve: is it data or capacity?",
            "More training would add little. A size curve would show whether more data or another model would help.",
        )
    if need is Need.CAUSE_OF_DECLINE:
        since = step(curve, curve.onset) if curve.onset is not None else "its best"
        return Step(
            "Find out why the run got worse",
            f"It got worse after {since}. Check the learning rate and the data from there on.",
        )
    return Step(
        "More validation data, or more seeds",
        "Noise hides whether it still improves. Evaluate on more data, or average several seeds.",
    )
