"""A run's score, its checkpoints and its forecast in words."""

from lcreport.analysis.stats.noise import beyond
from lcreport.base.english import plural
from lcreport.core.training import IterationReading, TradeOff
from lcreport.wording.evidence import ReadBox, target_name, with_noise
from lcreport.wording.iteration import in_sentence, side_read, step
from lcreport.wording.numbers import Digits, brief
from lcreport.wording.text import sentences

WORTH_SAVING = 0.1  # of the run


def score(curve: IterationReading, digits: Digits) -> ReadBox | None:
    """The figure of the first page, where it comes from, and how it stands against the target."""
    best, last = curve.best, curve.last
    if curve.level is None or best is None or last is None:
        return None
    level = with_noise(curve.level, digits)
    if len(curve.seed_scores) > 1:
        what = "best" if side_read(curve) == "validation" else "end"
        sound = " sound" if 0 < len(curve.broken_seeds) < curve.seeds else ""
        origin = (
            f"{level}, the mean {what} of {len(curve.seed_scores)}{sound} seeds "
            f"({digits(min(curve.seed_scores))} to {digits(max(curve.seed_scores))})."
        )
    elif side_read(curve) == "training":
        return ReadBox("", sentences(f"Training ends at {level}, smoothed.", _target(curve, digits)))
    elif best.x == last.x:
        origin = f"{level} at {step(curve, best.x)}, the {'latest' if curve.is_unfinished else 'last'}."
    else:
        origin = f"{level} at {step(curve, best.x)}; {'latest' if curve.is_unfinished else 'last'} {digits(last.y)}."
    caution = None if curve.fault or side_read(curve) == "training" else "A best value is optimistic."
    return ReadBox("", sentences(origin, _target(curve, digits), caution))


def other_score(curve: IterationReading, digits: Digits) -> str | None:
    """A metric that counts, beside the one that is drawn."""
    if curve.level is None:
        return None
    return sentences(f"{curve.metric}: {with_noise(curve.level, digits)}.", _target(curve, digits))


def _target(curve: IterationReading, digits: Digits) -> str | None:
    if curve.target is None or curve.level is None:
        return None
    target, margin = target_name(curve, digits), digits(abs(curve.level.value - curve.target))
    if curve.fault:
        return f"A broken run does not meet the {target}."
    if curve.target_status is None:
        return f"Only validation can meet the {target}."
    if curve.target_status == "met":
        return f"It meets the {target} by {margin}."
    if curve.is_unfinished:
        return f"It has not met the {target} yet."
    if curve.target_status == "too_close":
        return f"That is too close to the {target} to call."
    return f"It misses the {target} by {margin}."


def trade_off(curve: IterationReading, offer: TradeOff, digits: Digits) -> ReadBox | None:
    if curve.best is None:
        return None
    own, other = in_sentence(curve.metric), in_sentence(offer.metric)
    return ReadBox(
        "",
        f"{offer.metric} is best at {step(curve, offer.best.x)}. Keeping that costs "
        f"{digits(offer.own_cost) if digits.shows(offer.own_cost) else 'next to nothing'} in {own}; "
        f"keeping {step(curve, curve.best.x)} costs {brief(offer.cost, 2)} in {other}.",
    )


def early_stopping(curve: IterationReading, patience: int, digits: Digits) -> str | None:
    """What stopping early would have done, with its cost first. Nothing where it would have saved little."""
    stop = curve.early_stop
    if stop is None or stop.saves < WORTH_SAVING or curve.is_unfinished or curve.runs:
        return None
    saved = "over 99%" if stop.saves > 0.99 else f"{stop.saves:.0%}"
    start = f"Patience {patience} would have"
    if stop.cost and digits.shows(stop.cost):
        too_soon = beyond(stop.cost, curve.tolerance)
        ending = f"by stopping at {step(curve, stop.x)}" if too_soon else f"and saved {saved} of the run"
        return f"{start} cost {digits(stop.cost)} {ending}."
    return f"{start} ended at {step(curve, stop.x)} and saved {saved} at no cost."


def forecast(curve: IterationReading, digits: Digits) -> ReadBox | None:
    if curve.forecast is None:
        return None
    end = curve.forecast.at[-1]
    when = f"by {step(curve, end.x)}" if curve.is_unfinished else f"with twice the {plural(curve.x_name)}"
    return ReadBox(
        "", f"About {digits(end.value)} {when} (90% range {digits(end.low)} to {digits(end.high)})."
    )
