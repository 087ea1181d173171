"""What a size curve's card says about the measurements."""

from lcreport.analysis.size import reading as tests
from lcreport.analysis.stats.noise import beyond, noise_of
from lcreport.base.english import counted
from lcreport.core.readings import SizeEvidence, SizeReading
from lcreport.core.results import Verdict
from lcreport.wording.evidence import (
    ReadBox,
    against_noise,
    against_target,
    amount,
    direction,
    folds_text,
    moved,
    size_text,
    tolerance,
)
from lcreport.wording.numbers import Digits, brief
from lcreport.wording.text import sentences

_HEADLINES = {
    Verdict.HIGH_VARIANCE: "The gap is real and is not measurably closing.",
    Verdict.STILL_CONVERGING: "The gap is real, but closing.",
    Verdict.STILL_LEARNING: "Validation is still improving.",
    Verdict.GETTING_WORSE: "Validation gets worse as the data grows.",
    Verdict.PLATEAUED: "Validation is flat.",
    Verdict.INCONCLUSIVE: "The folds disagree too much to read this curve.",
}


def facts(curve: SizeReading) -> list[str]:
    points = curve.points
    span = f"{size_text(curve, points[0].x)} to {amount(curve, points[-1].x)}"
    folds = folds_text({point.folds for point in points})
    return [direction(curve), f"{counted(len(points), 'size')}, {span}", folds, tolerance(curve)]


def read_box(curve: SizeReading, evidence: SizeEvidence, digits: Digits) -> ReadBox:
    tail = f"validation {moved(evidence.val_gain.value, digits)}"
    if evidence.val_gain.value:
        tail += f", {against_noise(evidence.val_gain, curve.tolerance, digits)}"
    if tests.val_is_falling(evidence, curve.tolerance) and evidence.val_gain.noise is not None:
        tail += " and the tolerance"
    elif beyond(-evidence.val_gain.value, noise_of(evidence.val_gain, curve.tolerance)):
        tail += " but within the tolerance" * (evidence.val_gain.noise is not None)
    closed = evidence.gap_closed
    if closed and tests.gap_is_real(evidence, curve.tolerance):
        test = f", {against_noise(closed, curve.tolerance, digits)}" if closed.value else ""
        tail = f"the gap {moved(closed.value, digits, 'narrowed', 'widened')}{test}, and {tail}"
    text = sentences(
        _gap(curve, evidence, digits),
        f"From {amount(curve, evidence.tail_from)} on, {tail}.",
        against_target(curve, digits, "validation"),
    )
    return ReadBox(_headline(curve, evidence), text)


def error_parts(curve: SizeReading) -> str | None:
    split = [(point.x, point.error_parts) for point in curve.points if point.error_parts]
    if not split:
        return None
    (first, at_first), (last, parts) = split[0], split[-1]
    total = parts.bias_and_noise + parts.variance
    if total <= 0:
        return None
    return sentences(
        f"At {amount(curve, last)} the squared error of {brief(total, 4)} is {brief(parts.bias_and_noise, 4)} of "
        f"bias² and noise, plus {brief(parts.variance, 4)} of variance ({parts.variance / total:.0%}).",
        f"At {amount(curve, first)} the variance was {brief(at_first.variance, 4)}."
        if first < last
        else None,
    )


def _headline(curve: SizeReading, evidence: SizeEvidence) -> str:
    if curve.verdict in _HEADLINES:
        return _HEADLINES[curve.verdict]
    shape = "The curves have met and flattened"
    if tests.val_beats_train(evidence, curve.tolerance):
        shape = "Validation is flat and better than training"
    return shape + (", short of the target." if curve.verdict is Verdict.HIGH_BIAS else ".")


def _gap(curve: SizeReading, evidence: SizeEvidence, digits: Digits) -> str:
    gap = evidence.gap
    if gap is None:
        return "Without comparable training scores, there is no gap to read."
    start = f"At {amount(curve, curve.points[-1].x)}"
    test = against_noise(gap, curve.tolerance, digits)
    worse = tests.gap_is_real(evidence, curve.tolerance)
    if worse or tests.val_beats_train(evidence, curve.tolerance):
        test += " and the tolerance" * (gap.noise is not None)
        side = "worse" if worse else "better"
        return f"{start} validation is {digits(abs(gap.value))} {side} than training, {test}."
    if beyond(abs(gap.value), noise_of(gap, curve.tolerance)):
        test += " but within the tolerance"
    return f"{start} the gap is {digits(gap.value)}, {test}."
