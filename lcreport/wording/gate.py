"""Why the gate fails, and what waivers let through."""

from lcreport.analysis.model.gate import Finding, findings
from lcreport.base.english import listed
from lcreport.core.kinds import Reading
from lcreport.core.model import Model, Waiver
from lcreport.core.report import StoredReport
from lcreport.core.results import BROKEN_VERDICTS, Verdict
from lcreport.wording.changes import subject_name
from lcreport.wording.numbers import digits_of, long_date
from lcreport.wording.text import as_sentence

_BROKEN = {Verdict.NEVER_LEARNT: "never learnt", Verdict.UNSTABLE: "trains unstably"}
_WITHOUT_CURVE = {
    "pending": "is pending",
    "rival": "cannot be compared with its rival",
    "gone": "is gone since the last review",
}
_WAIVED = {
    "missed": "a missed target",
    "too_close": "a target too close to call",
    "diverged": "broken training",
    "pending": "missing curves",
    "worse": "a worse score",
    "uncompared": "a missing comparison",
    "too_good": "a sudden leap",
    "rival": "not beating its rival",
}


def failure(finding: Finding) -> str:
    text, waiver = f"{finding.name} {_what(finding)}.", finding.waiver
    return f"{text} Its waiver by {waiver.by} expired on {long_date(waiver.until)}." if waiver else text


def blind_spots(report: StoredReport) -> list[str]:
    """What could not be compared or tested, which a model's row would otherwise pass over."""
    found = findings(report, ("uncompared", "pending"))
    return [
        failure(finding)
        for finding in found
        if not finding.is_waived and (finding.condition != "pending" or finding.curve)
    ]


def waivers(report: StoredReport) -> list[str]:
    """Every waiver in force, and each expired one whose condition still holds."""
    granted = [(model, waiver) for model in report.models for waiver in model.waivers]
    if not granted:
        return []
    held = {
        (found.name, found.waiver) for found in findings(report, {waiver.condition for _, waiver in granted})
    }
    return [
        _waiver(model, waiver, has_expired=waiver.until < report.date)
        for model, waiver in granted
        if report.date <= waiver.until or (model.name, waiver) in held
    ]


def _waiver(model: Model, waiver: Waiver, *, has_expired: bool) -> str:
    what = _WAIVED.get(waiver.condition, waiver.condition)
    if scope := subject_name(waiver):
        what += f" ({scope})"
    until = long_date(waiver.until)
    term = f"expired on {until}, so it fails again" if has_expired else f"holds until {until}"
    return f"{model.name}: the waiver by {waiver.by} for {what} {term}. {as_sentence(waiver.reason)}"


def _what(finding: Finding) -> str:
    if finding.lost:
        return (
            f"has no comparable score in {subject_name(finding.lost)}, which it was held to on "
            f"{long_date(finding.lost.date)}. If that is meant, give it a waiver for uncompared, until today"
        )
    if finding.maybe_was:
        verb = "is" if len(finding.maybe_was) == 1 else "are"
        return (
            f"is new while {listed(finding.maybe_was, 3)} {verb} gone. If it was renamed, give its old name "
            "under formerly; if not, give it a waiver for uncompared, until today"
        )
    if finding.curve is None:
        return _WITHOUT_CURVE[finding.condition]
    return _of_curve(finding.condition, finding.curve)


def _of_curve(condition: str, curve: Reading) -> str:
    if condition == "diverged":
        return _BROKEN.get(curve.verdict, "diverged")
    digits, subject = digits_of(curve), subject_name(curve)
    if condition == "pending" and curve.final_fits_failed:
        return f"has no {subject} in most or all folds at its largest size. See why those fits failed"
    if condition == "missed" and curve.verdict in BROKEN_VERDICTS:
        return f"does not meet its target in {subject}, because the run broke"
    score = digits(curve.level.value) if curve.level else "no score"
    goal = digits.exact(curve.target or 0.0)
    if condition == "worse" and curve.regression:
        accepted = curve.regression
        date = long_date(accepted.accepted_on)
        return f"is worse in {subject} than on {date}: {score}, from {digits(accepted.accepted)}"
    last = digits(curve.change.before.level.value) if curve.change and curve.change.before else ""
    return {
        "missed": f"misses its target in {subject}: {score}, against {goal}",
        "too_close": f"is too close to its target in {subject} to call: {score}, against {goal}",
        "pending": f"has no validation score to test its target in {subject}",
        "worse": f"is worse in {subject} than in the last review: {score}, from {last}",
        "too_good": f"leapt too far to believe in {subject}: {score}, from {last}",
        "rival": f"does not clearly beat its rival in {subject}",
    }[condition]
