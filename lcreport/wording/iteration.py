"""What a training log's card says."""

from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.training import reading as tests
from lcreport.base.english import counted, plural
from lcreport.core.results import Measure, Verdict
from lcreport.core.training import IterationEvidence, IterationReading
from lcreport.wording.evidence import ReadBox, against_target, direction, moved, tolerance
from lcreport.wording.numbers import Digits, brief, whole
from lcreport.wording.text import capitalised, sentences

_SIDES = {"train": "training", "val": "validation"}


def step(curve: IterationReading, x: float) -> str:
    return f"{curve.x_name} {whole(x)}"


def side_read(curve: IterationReading) -> str:
    return "training" if curve.val is None else "validation"


def facts(curve: IterationReading) -> list[str]:
    logged = [series for series in (curve.train, curve.val) if series and len(series.x)]
    first, last = min(float(s.x[0]) for s in logged), max(float(s.x[-1]) for s in logged)
    extent = "training only" if curve.val is None else counted(len(curve.val.x), "evaluation")
    return [
        direction(curve),
        f"{plural(curve.x_name)} {whole(first)} to {whole(last)}",
        extent,
        tolerance(curve),
    ]


def read_box(curve: IterationReading, digits: Digits) -> ReadBox:
    side = side_read(curve)
    if curve.divergence:
        where = f"{capitalised(_SIDES[curve.divergence.series])} "
        if curve.divergence.cause == "not_finite":
            where += f"is NaN or infinite from {step(curve, curve.divergence.x)} to the end."
        else:
            where += f"blew up at {step(curve, curve.divergence.x)} and did not recover."
        return ReadBox(
            "The run broke down.", sentences(where, against_target(curve, digits, f"the best {side}"))
        )
    if curve.evidence is None:
        text = f"A trend needs {tests.MIN_POINTS} finite {side} values."
        return ReadBox(
            "Too few points to read.", sentences(text, against_target(curve, digits, f"the best {side}"))
        )
    turned = curve.verdict in (Verdict.OVERFITTING, Verdict.GETTING_WORSE)
    return ReadBox(
        _headline(curve, curve.evidence),
        sentences(
            (_since_onset if turned else _over_tail)(curve, curve.evidence, digits),
            "No validation was logged, so overfitting cannot be seen." if curve.val is None else None,
            _validation_ahead(curve),
            against_target(curve, digits, f"the best {side}"),
        ),
    )


def checkpoints(curve: IterationReading, patience: int, digits: Digits) -> str | None:
    best, last, stop = curve.best, curve.last, curve.early_stop
    if best is None or last is None:
        return None
    text = f"The best {side_read(curve)} value is {digits(best.y)}, at {step(curve, best.x)}"
    final = (
        "the last finite one" if curve.divergence and curve.divergence.cause == "not_finite" else "the last"
    )
    text += f", {final}." if best.x == last.x else f"; {final} is {digits(last.y)}."
    if curve.val is None:
        return text
    stopping = f"Early stopping with patience {patience} would "
    if stop is None:
        stopping += "not have ended this run."
    else:
        kept = (
            "that checkpoint"
            if stop.best.x == best.x
            else f"{step(curve, stop.best.x)} ({digits(stop.best.y)})"
        )
        saved = (
            "over 99%"
            if stop.saves > 0.99
            else f"{stop.saves:.0%}"
            if stop.saves >= 0.005
            else "next to none"
        )
        stopping += f"have ended at {step(curve, stop.x)}, kept {kept} and saved {saved} of the run."
    return f"{text} Picked as the best of {len(curve.val.finite().x):,}, it is optimistic. {stopping}"


def _headline(curve: IterationReading, evidence: IterationEvidence) -> str:
    side = capitalised(side_read(curve))
    if curve.verdict is Verdict.OVERFITTING:
        return "Validation turned for the worse while training kept improving."
    if curve.verdict is Verdict.GETTING_WORSE:
        return f"{side} ends worse than it had been."
    if curve.verdict is Verdict.STILL_IMPROVING:
        both = curve.val is not None and tests.train_is_improving(evidence)
        return "Training and validation are both still improving." if both else f"{side} is still improving."
    if tests.underfits(curve):
        return "Validation is flat and training misses the target too: the model underfits."
    return f"{side} is flat."


def _since_onset(curve: IterationReading, evidence: IterationEvidence, digits: Digits) -> str | None:
    setback, training = evidence.val_setback, evidence.train_gain_since_best
    if setback is None or curve.onset is None:
        return None
    text = f"Since {step(curve, curve.onset)}, smoothed {side_read(curve)} {moved(-setback.value, digits)}"
    text += _tested(setback, evidence.threshold, digits)
    return text + (f", and {_training(curve, training, digits)}." if training else ".")


def _over_tail(curve: IterationReading, evidence: IterationEvidence, digits: Digits) -> str | None:
    gain = evidence.val_gain or evidence.train_gain
    if gain is None:
        return None
    text = (
        f"From {step(curve, evidence.tail_from)} on, smoothed {side_read(curve)} {moved(gain.value, digits)}"
    )
    text += _tested(gain, evidence.threshold, digits)
    if evidence.val_gain and evidence.train_gain:
        text += f", and {_training(curve, evidence.train_gain, digits)}"
    return text + "."


def _training(curve: IterationReading, gain: Measure, digits: Digits) -> str:
    if curve.train_metric:
        name = f"training {curve.train_metric}"
        return f"{name} {'improved' if gain.value > 0 else 'worsened'} by {brief(abs(gain.value))}"
    return f"training {moved(gain.value, digits)}{_tested(gain, 0.0, digits)}"


def _tested(measure: Measure, threshold: float, digits: Digits) -> str:
    size, noise = abs(measure.value), measure.noise or 0.0
    if not size:
        return ""
    if not beyond(size, noise):
        return f", inside its noise ({digits.noise(noise)})"
    if not beyond(size, threshold):
        return f", less than the {brief(threshold, 2)} that would matter"
    return ", beyond its noise" + f" ({digits.noise(noise)})" * (noise > size / 1000)


def _validation_ahead(curve: IterationReading) -> str | None:
    train, last = curve.train_level, curve.last
    if curve.val is None or curve.train_metric or train is None or last is None or curve.level is None:
        return None
    noise = (train.noise or 0.0) + (curve.level.noise or 0.0)
    if not beyond(curve.sign * (last.y - train.value), max(noise, curve.tolerance)):
        return None
    return "Validation ends better than training, which is usual with dropout or augmentation."
