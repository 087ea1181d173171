"""What changed since the last review, and how a model stands against its rival."""

from collections.abc import Mapping

from lcreport.analysis.kinds import level_of
from lcreport.analysis.model.changes import verdict_is_news
from lcreport.core.kinds import Reading
from lcreport.core.metrics import identify
from lcreport.core.model import Model, Versus, Waiver
from lcreport.core.results import Before, Change, Regression
from lcreport.wording.evidence import tolerance
from lcreport.wording.labels import CHANGES, KINDS, verdict_label
from lcreport.wording.numbers import Digits, brief, digits_of, long_date, percent, whole
from lcreport.wording.text import capitalised, sentences

_RIVALS = {
    "better": "Beats {}",
    "same": "Level with {}",
    "worse": "Behind {}",
    "incomparable": "Not comparable with {}",
}


def subject_name(about: Reading | Before | Waiver) -> str:
    """Such as 'Recall for north'."""
    metric = identify(about.metric).name if about.metric else ""
    return " for ".join(filter(None, (metric, about.segment)))


def signed_change(curve: Reading, digits: Digits) -> str:
    """A few words for a table. A figure stands only beside a change that is real."""
    change = curve.change
    if change is None:
        return ""
    if curve.regression:
        return f"Worse {digits.signed(curve.regression.value)}"
    if change.value is None or change.status == "same":
        return CHANGES[change.status]
    hedge = "" if change.firm else "?"
    return f"{CHANGES[change.status]}{hedge} {digits.signed(change.value)}"


def since_last_review(
    curve: Reading, change: Change, labels: Mapping[str, str], digits: Digits, *, named: bool
) -> tuple[str, str]:
    """A headline and its figures. A curve that is not the card's main one is `named`."""
    before, headline = change.before, CHANGES[change.status]
    if curve.regression and change.status != "worse":
        headline = "Worse than its accepted level"
    elif not change.firm and not curve.regression:
        headline += " (tentative)"
    headline += f" in {subject_name(curve)}." if named else "."
    if before is None:
        return headline, ""
    if change.value is None:
        return headline, _why_incomparable(before, curve)
    tested = tolerance(curve)
    if change.noise is not None and change.noise >= curve.tolerance:
        tested = f"noise {digits.noise(change.noise)}"
    then, regression = f"{digits(before.level.value)} on {long_date(before.date)}", curve.regression
    is_accepted = change.status == "worse" and change.sets_level and curve.counts
    others = other_changes(before, curve, labels, digits)
    return headline, sentences(
        f"{digits.signed(change.value)} from {then} ({tested})."
        if digits.shows(change.value)
        else f"{then}.",
        below_accepted(regression, digits) if regression and regression.accepted_on != before.date else None,
        "The team has accepted this level." if is_accepted else None,
        capitalised("; ".join(others)) + "." if others else None,
    )


def below_accepted(regression: Regression, digits: Digits) -> str:
    return (
        f"In all, {digits.signed(regression.value)} from the {digits(regression.accepted)} of "
        f"{long_date(regression.accepted_on)}, first flagged on {long_date(regression.since)}."
    )


def other_changes(before: Before, curve: Reading, labels: Mapping[str, str], digits: Digits) -> list[str]:
    """What else differs: a score means something else under another target or training size."""
    found = []
    if before.target != curve.target:
        found.append("target added" if before.target is None else f"target was {digits.exact(before.target)}")
    size, now = before.level.size, level_of(curve, 1.0)
    if size is not None and now and now.size != size and curve.x_axis:
        unit = curve.x_axis.unit
        if size <= 1:
            found.append(f"last time it had {percent(size)} of the data")
        else:
            found.append(f"last time it had {whole(size)} {'rows' if unit == 'share' else unit}")
    if verdict_is_news(before, curve):
        hedge = "" if before.firm else " (tentative)"
        found.append(f"verdict was {verdict_label(before.verdict, labels)}{hedge}")
    return found


def rival_label(versus: Versus) -> str:
    return _RIVALS[versus.status].format(versus.name) + ("" if versus.firm else " (tentative)")


def against_rival(model: Model, versus: Versus) -> tuple[str, str]:
    curve = model.curve_at(versus.curve)
    if curve is None or versus.value is None:
        return rival_label(versus) + ".", "They have no sound score in one metric and one kind of curve."
    digits = digits_of(curve)
    noise = "" if versus.noise is None else f" (noise {digits.noise(versus.noise)})"
    return rival_label(versus) + ".", f"{digits.signed(versus.value)} in {subject_name(curve)}{noise}."


def _why_incomparable(before: Before, curve: Reading) -> str:
    if before.subject == curve.subject and (before.percent, before.higher_is_better) == (
        curve.in_percent,
        curve.higher_is_better,
    ):
        return "One of the two runs is unfinished, and they have no step in common to compare at."
    then = subject_name(before) + (" in percent" if before.percent else "")
    if before.kind != curve.basis:
        then += f" from a {KINDS.get(before.kind, 'training-only log')}"
    elif before.subject == curve.subject and before.higher_is_better != curve.higher_is_better:
        then += ", in the other direction"
    return f"The last review measured {then} ({brief(before.level.value, 4)})."
