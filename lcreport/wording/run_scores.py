"""A run's checkpoints and its forecast in words."""

from lcreport.analysis.stats.noise import beyond
from lcreport.base.english import counted, plural
from lcreport.core.results import Verdict
from lcreport.core.training import IterationReading, TradeOff
from lcreport.wording.iteration import in_sentence, side_read, step
from lcreport.wording.numbers import Digits, brief
from lcreport.wording.text import capitalised, sentences

WORTH_SAVING = 0.1  # of the run


def best(curve: IterationReading, digits: Digits) -> str | None:
    """Where the score comes from. Of training alone it is no best value, but where the smoothed line ends."""
    if curve.best is None or curve.last is None or side_read(curve) == "training":
        return None
    caution = "" if curve.fault else "; real results may be a little worse"
    if len(scores := curve.seed_scores) > 1:
        sound = " sound" if 0 < len(curve.broken_seeds) < curve.seeds else ""
        return f"The mean over {len(scores)}{sound} seeds, {digits(min(scores))} to {digits(max(scores))}{caution}."
    where, final = capitalised(step(curve, curve.best.x)), "latest" if curve.is_unfinished else "last"
    if curve.best.x == curve.last.x:
        return f"{where}." if curve.fault else f"{where}, the {final}{caution}."
    condition = None if curve.verdict is Verdict.OVERFITTING else only_if_restored(curve)  # its step says so
    return sentences(f"{where} ({final} {digits(curve.last.y)}){caution}.", condition)


def only_if_restored(curve: IterationReading) -> str | None:
    if curve.best is None or not curve.met_only_earlier:
        return None
    return f"The target is met only if {step(curve, curve.best.x)} is restored."


def trade_off(curve: IterationReading, offer: TradeOff, digits: Digits) -> str | None:
    if curve.best is None:
        return None
    own, other = in_sentence(curve.metric), in_sentence(offer.metric)
    return (
        f"{offer.metric} is best at {step(curve, offer.best.x)}. Keeping that costs "
        f"{digits(offer.own_cost) if digits.shows(offer.own_cost) else 'next to nothing'} in {own}; "
        f"keeping {step(curve, curve.best.x)} costs {brief(offer.cost, 2)} in {other}."
    )


def early_stopping(curve: IterationReading, patience: int, digits: Digits) -> str | None:
    """What stopping early would have done, with its cost first. Nothing where it would have saved little."""
    stop = curve.early_stop
    if stop is None or stop.saves < WORTH_SAVING or curve.is_unfinished or curve.runs:
        return None
    if curve.trade_off:  # its cost in this metric would be only half of the story
        return None
    saved = "over 99%" if stop.saves > 0.99 else f"{stop.saves:.0%}"
    is_every_step = curve.val is not None and curve.val.x[-1] - curve.val.x[0] == len(curve.val.x) - 1
    wait = counted(patience, curve.x_name if is_every_step else "evaluation")
    start = f"Stopping after {wait} without improvement would have"
    if stop.cost and digits.shows(stop.cost):
        too_soon = beyond(stop.cost, curve.tolerance)
        ending = f"at {step(curve, stop.x)}" if too_soon else f"and saved {saved} of the run"
        return f"{start} cost {digits(stop.cost)} {ending}."
    return f"{start} ended at {step(curve, stop.x)} and saved {saved} at no cost."


def forecast(curve: IterationReading, digits: Digits) -> str | None:
    if curve.forecast is None:
        return None
    end = curve.forecast.at[-1]
    when = f"by {step(curve, end.x)}" if curve.is_unfinished else f"with twice the {plural(curve.x_name)}"
    ends = f"{digits(end.low)} to {digits(end.high)}"
    if curve.is_unfinished:
        return f"About {digits(end.value)} {when} (90% range {ends})."
    # A longer schedule is another run, and on unseen workloads its range held far less often than 90%.
    return f"Perhaps {digits(end.value)} {when} ({ends}), as a rough guess."
