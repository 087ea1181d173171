"""What a training log's card says that the run did, and the figures that were tested."""

from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.training.course import MIN_POINTS
from lcreport.analysis.training.reading import underfits
from lcreport.analysis.training.trend import Finding, clears, finding_of, turned
from lcreport.base.english import counted, listed, plural
from lcreport.core.results import Measure, Verdict
from lcreport.core.training import (
    Divergence,
    IterationEvidence,
    IterationReading,
    Side,
    Stall,
    Straggler,
    Swings,
)
from lcreport.wording.evidence import ReadBox, direction, tolerance
from lcreport.wording.numbers import Digits, brief, whole
from lcreport.wording.text import capitalised, sentences, shortened

_SIDES = {"train": "training", "val": "validation"}
_BREAKDOWNS = {
    "not_finite": "is NaN or infinite from {} on",
    "blew_up": "blew up at {} and did not recover",
    "collapsed": "collapsed at {} and did not recover",
    "ran_away": "falls below zero ever faster from {} on",
    "zero": "is exactly 0 from {} on",
}


def step(curve: IterationReading, x: float) -> str:
    return f"{curve.x_name} {whole(x)}"


def steps(curve: IterationReading, start: float, end: float) -> str:
    return f"{plural(curve.x_name)} {whole(start)} to {whole(end)}"


def side_read(curve: IterationReading) -> str:
    return "validation" if curve.val and len(curve.val.finite().x) else "training"


def in_sentence(metric: str) -> str:
    """'Accuracy' loses its capital; 'RMSE' and 'mAP50' keep theirs."""
    first = metric.partition(" ")[0]
    is_word = first[1:].islower() and first not in ("Brier", "Dice", "Pearson", "Spearman", "Cohen's")
    return shortened(metric[0].lower() + metric[1:] if is_word else metric, 60)


def facts(curve: IterationReading, first: float, last: float) -> list[str]:
    extent = steps(curve, first, last)
    if curve.is_unfinished and curve.budget is not None:
        extent += f" of {whole(curve.budget)}"
    found = [
        curve.metric if curve.is_adversarial else direction(curve),
        extent,
        "stopped early" if curve.stopped_early else None,
        counted(curve.seeds, "seed") if curve.seeds > 1 else None,
        "training only" if curve.val is None else None,
        None if curve.is_adversarial else tolerance(curve),
    ]
    return [fact for fact in found if fact]


def read_box(curve: IterationReading, digits: Digits) -> ReadBox:
    if curve.fault:
        return _broken(curve)
    if curve.is_adversarial:
        return ReadBox(
            "These losses cannot show progress.", "Each side's loss rises as the other side learns."
        )
    if curve.evidence is None:
        return ReadBox("Too few points to read.", f"A trend needs {MIN_POINTS} {side_read(curve)} values.")
    restart = (
        f"The learning rate was restarted after {step(curve, curve.cycle_end)}." if curve.cycle_end else None
    )
    return ReadBox(
        _headline(curve, curve.evidence),
        sentences(_tested(curve, curve.evidence, digits), restart, _validation_ahead(curve)),
    )


def stretch_label(curve: IterationReading, finding: Finding, digits: Digits) -> str:
    """What the chart says above the stretch that was judged."""
    if finding.is_change:
        return capitalised(_moved(finding.gain.value, digits))
    if curve.verdict is Verdict.INCONCLUSIVE:
        return "Too noisy"
    return "Nearly flat" if clears(finding.gain) else "Flat"


def broken_seeds(curve: IterationReading) -> str:
    """Such as 'Seeds 1 and 4 of 5'."""
    names = [shortened(seed, 24) for seed in curve.broken_seeds]
    return f"{'Seed' if len(names) == 1 else 'Seeds'} {listed(names, 5)} (of {curve.seeds})"


def _broken(curve: IterationReading) -> ReadBox:
    who = broken_seeds(curve) if curve.broken_seeds else "The run"
    fault = curve.fault
    if isinstance(fault, Divergence):
        box = ReadBox(f"{who} broke down.", _breakdown(curve, fault))
    elif isinstance(fault, Stall):
        box = ReadBox(f"{who} never learnt.", _stall(curve, fault))
    elif isinstance(fault, Straggler):
        text = f"Its best {in_sentence(fault.metric)} is {brief(fault.best)}; the next worst is {brief(fault.others)}."
        box = ReadBox(f"{who} fell far behind the others.", text)
    else:
        are = "are" if len(curve.broken_seeds) > 1 else "is"
        box = ReadBox(f"{who} {are} unstable.", _swings(curve, fault) if fault else "")
    if len(curve.broken_seeds) > 1:
        return box._replace(text=f"Seed {shortened(curve.broken_seeds[0], 24)}: {box.text}")
    return box


def _series(curve: IterationReading, side: Side, metric: str) -> str:
    name = metric or curve.metric
    if side == "train" and name == curve.metric and curve.train_metric:
        name = curve.train_metric
    return f"{capitalised(_SIDES[side])} {in_sentence(name)}"


def _breakdown(curve: IterationReading, fault: Divergence) -> str:
    what = _BREAKDOWNS[fault.cause].format(step(curve, fault.x))
    gradients = (
        ", and the gradients are NaN" if fault.cause == "zero" and curve.gradients_lost_at is not None else ""
    )
    return f"{_series(curve, fault.series, fault.metric)} {what}{gradients}."


def _stall(curve: IterationReading, fault: Stall) -> str:
    series = _series(curve, fault.series, fault.metric)
    if fault.cause == "chance":
        return f"{series} ends at {brief(fault.last)}, no better than guessing."
    return f"{series} began at {brief(fault.first, 4)} and ends at {brief(fault.last, 4)}."


def _swings(curve: IterationReading, fault: Swings) -> str:
    return (
        f"From {step(curve, fault.x)} on, {in_sentence(_series(curve, fault.series, fault.metric))} swings "
        f"{fault.count} times, by about {brief(fault.size, 2)}. Its whole progress is {brief(fault.progress, 2)}."
    )


def _headline(curve: IterationReading, evidence: IterationEvidence) -> str:
    side = capitalised(side_read(curve))
    if curve.verdict is Verdict.OVERFITTING:
        return "Validation got worse while training kept improving."
    if curve.verdict is Verdict.GETTING_WORSE:
        return f"{side} is worse than it had been."
    if curve.verdict is Verdict.INCONCLUSIVE:
        return f"{side} is too noisy to read."
    if curve.verdict is Verdict.STILL_IMPROVING:
        is_behind = evidence.stretch == "recovery" or turned(evidence)
        return f"{side} is recovering from a setback." if is_behind else f"{side} is still improving."
    if curve.schedule_spent:
        return f"{side} flattened as the learning rate ran out."
    if underfits(curve):
        return "Validation is flat, and training misses the target too."
    if evidence.stretch == "before_setback":
        return f"{side} is back where it was before a setback."
    return f"{side} has all but stopped improving." if clears(evidence.gain) else f"{side} is flat."


def _tested(curve: IterationReading, evidence: IterationEvidence, digits: Digits) -> str:
    """Such as 'Epochs 30 to 40: better by 0.012 ± 0.003; training better by 0.020.'"""
    finding = finding_of(curve, evidence)
    gain, noise = finding.gain, finding.gain.noise or 0.0
    if finding.is_change:
        text = _moved(gain.value, digits) + (f" ± {digits(noise)}" if digits.shows(noise) else "")
        if gain.value > 0 and not beyond(gain.value, curve.tolerance):
            text += ", under the tolerance but enough to add up"
    elif beyond(noise, evidence.threshold):
        text = f"no gain beyond the noise of ±{digits(noise)}"
    else:
        least = (
            digits(evidence.threshold) if digits.shows(evidence.threshold) else brief(evidence.threshold, 2)
        )
        text = f"no gain of {least} or more"
    if finding.train_gain:
        metric = evidence.train_metric or curve.train_metric
        text += f"; {_training(metric, finding.train_gain, digits)}"
    return f"{capitalised(steps(curve, finding.start, finding.end))}: {text}."


def _training(metric: str | None, gain: Measure, digits: Digits) -> str:
    name = f"training {in_sentence(metric)}" if metric else "training"
    if not clears(Measure(abs(gain.value), gain.noise)) or not (metric or digits.shows(gain.value)):
        return f"{name} shows no clear change"
    return f"{name} {_moved(gain.value, None if metric else digits)}"


def _moved(gain: float, digits: Digits | None) -> str:
    size = digits(abs(gain)) if digits and digits.shows(gain) else brief(abs(gain), 2)
    return f"{'better' if gain > 0 else 'worse'} by {size}"


def _validation_ahead(curve: IterationReading) -> str | None:
    train, last = curve.train_level, curve.last
    if curve.val is None or curve.train_metric or train is None or last is None or curve.level is None:
        return None
    noise = (train.noise or 0.0) + (curve.level.noise or 0.0)
    if not beyond(curve.sign * (last.y - train.value), max(noise, curve.tolerance)):
        return None
    return "Validation beats training" + ("." if curve.learner == "trees" else ", as it may with dropout.")
