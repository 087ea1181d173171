"""What a size curve's card says about the measurements."""

from lcreport.analysis.size import reading as tests
from lcreport.analysis.stats.noise import beyond, noise_of
from lcreport.base.english import counted
from lcreport.core.readings import SizeEvidence, SizeReading
from lcreport.core.results import Measure, Verdict
from lcreport.wording.evidence import (
    against_noise,
    amount,
    direction,
    folds_text,
    moved,
    size_text,
    tolerance,
)
from lcreport.wording.numbers import Digits, brief

_HEADLINES = {
    Verdict.HIGH_VARIANCE: "Validation trails training, and lately the gap is not measurably closing.",
    Verdict.STILL_CONVERGING: "Validation trails training, but the gap is closing.",
    Verdict.STILL_LEARNING: "Validation is still improving.",
    Verdict.GETTING_WORSE: "Validation gets worse as the size grows.",
    Verdict.PLATEAUED: "Validation is flat.",
    Verdict.INCONCLUSIVE: "The scores vary too much to read this curve.",
}


def facts(curve: SizeReading) -> list[str]:
    points = curve.points
    span = f"{size_text(curve, points[0].x)} to {amount(curve, points[-1].x)}"
    folds = folds_text({point.folds for point in points})
    return [direction(curve), f"{counted(len(points), 'size')}, {span}", folds, tolerance(curve)]


def headline(curve: SizeReading, evidence: SizeEvidence) -> str:
    if curve.verdict in _HEADLINES:
        return _HEADLINES[curve.verdict]
    shape = "The curves have met and flattened"
    if tests.val_beats_train(evidence, curve.tolerance):
        shape = "Validation is flat and better than training"
    return shape + (", short of the target." if curve.verdict is Verdict.HIGH_BIAS else ".")


def gap(curve: SizeReading, evidence: SizeEvidence, digits: Digits) -> str | None:
    """The gap at the largest size and, where it is real, how it moved over the tail."""
    if evidence.gap is None:
        return None
    text = f"{digits(evidence.gap.value)}, {_tested(evidence.gap, curve, digits)}"
    closed = evidence.gap_closed
    if closed and tests.gap_is_real(evidence, curve.tolerance):
        text += f"; {moved(closed.value, digits, 'narrowed', 'widened')} lately"
        if closed.value:
            text += f", {against_noise(closed, curve.tolerance, digits)}"
    return text + "."


def trend(curve: SizeReading, evidence: SizeEvidence, digits: Digits) -> str:
    gain = evidence.val_gain
    text = f"{moved(gain.value, digits).capitalize()} from {amount(curve, evidence.tail_from)}"
    if gain.value < 0:
        return f"{text}, {_tested(gain, curve, digits)}."
    return f"{text}, {against_noise(gain, curve.tolerance, digits)}." if gain.value else text + "."


def error_parts(curve: SizeReading) -> str | None:
    split = [(point.x, point.error_parts) for point in curve.points if point.error_parts]
    if not split:
        return None
    size, parts = split[-1]
    total = parts.bias_and_noise + parts.variance
    if total <= 0:
        return None
    return (
        f"At {amount(curve, size)}, {parts.variance / total:.0%} of the squared error ({brief(total, 4)}) comes from "
        "which rows happened to be trained on (variance), and the rest from the model and the data themselves."
    )


def _tested(measure: Measure, curve: SizeReading, digits: Digits) -> str:
    """A gap or a fall has to clear the tolerance as well as its noise."""
    text, size = against_noise(measure, curve.tolerance, digits), abs(measure.value)
    is_real = measure.noise is not None and beyond(size, noise_of(measure, curve.tolerance))
    return f"{text} but too small to matter" if is_real and not beyond(size, curve.tolerance) else text
