"""What fails the gate, and what a waiver lets through."""

import datetime
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lcreport.analysis.model.changes import has_dropped, has_leapt, lost_curves
from lcreport.analysis.model.judge import is_untested
from lcreport.analysis.model.memory import accepts_since
from lcreport.core.kinds import Reading
from lcreport.core.metrics import same_metric
from lcreport.core.model import Model, Waiver
from lcreport.core.names import NAMES_OF_THE_WHOLE, plain_name
from lcreport.core.report import StoredReport
from lcreport.core.results import BROKEN_VERDICTS, Before
from lcreport.core.settings import Gate

DEFAULT_GATE: tuple[Gate, ...] = ("missed", "diverged", "pending", "worse", "uncompared")


class Finding(NamedTuple):
    """A condition that holds of one model."""

    name: str
    condition: Gate
    curve: Reading | None = None  # the curve that it holds of
    lost: Before | None = None  # what can no longer be compared
    maybe_was: tuple[str, ...] = ()  # models that are gone while this one is new
    waiver: Waiver | None = None  # the one that covers it, valid or expired
    is_waived: bool = False


def findings(report: StoredReport, conditions: Collection[Gate]) -> list[Finding]:
    gone = report.baseline.gone if report.baseline else ()
    found = [finding for model in report.models for finding in model_findings(model, report.date, gone)]
    found += [Finding(name, "gone") for name in gone]
    return [finding for finding in found if finding.condition in conditions]


def failures(report: StoredReport, conditions: Collection[Gate]) -> list[Finding]:
    return [finding for finding in findings(report, conditions) if not finding.is_waived]


def model_findings(model: Model, date: datetime.date, gone: tuple[str, ...] = ()) -> list[Finding]:
    found = list(_absences(model))
    if not model.reference:
        found += [*_of_curves(model), *_uncompared(model, date, gone)]
    if not found:
        return found
    # A size curve and a log may both miss one target. That is told once.
    told = {_topic(finding): finding for finding in reversed(found)}
    return [_with_waiver(finding, model, date) for finding in found if told[_topic(finding)] is finding]


def _topic(finding: Finding) -> tuple[object, ...]:
    about = finding.curve or finding.lost
    return (finding.condition, about.subject.metric, about.subject.segment) if about else (finding.condition,)


def _absences(model: Model) -> Iterator[Finding]:
    has_score = any(curve.level for curve in model.curves)
    if model.state == "pending" or model.missing or (model.state == "empty" and not has_score):
        yield Finding(model.name, "pending")
    elif not model.reference:
        for curve in model.curves:
            if is_untested(curve, model.curves) or curve.final_fits_failed:
                yield Finding(model.name, "pending", curve)


def _of_curves(model: Model) -> Iterator[Finding]:
    broken = [curve for curve in model.curves if curve.verdict in BROKEN_VERDICTS]
    if broken:
        yield Finding(model.name, "diverged", broken[0])
    for curve in model.curves:
        if curve.target_status == "missed" or curve.target_status == "too_close":
            yield Finding(model.name, curve.target_status, curve)
        if has_dropped(curve):
            yield Finding(model.name, "worse", curve)
        if has_leapt(curve):
            yield Finding(model.name, "too_good", curve)
    if model.versus and not (model.versus.status == "better" and model.versus.firm):
        yield Finding(model.name, "rival", model.curve_at(model.versus.curve))


def _uncompared(model: Model, date: datetime.date, gone: tuple[str, ...]) -> Iterator[Finding]:
    if model.past is None:
        return
    for lost in lost_curves(model.curves, model.past):
        if not accepts_since(model, lost.last, date):
            yield Finding(model.name, "uncompared", lost=lost.last)
    if gone and model.curves and not model.past:
        yield Finding(model.name, "uncompared", maybe_was=gone)


def _with_waiver(finding: Finding, model: Model, date: datetime.date) -> Finding:
    covering = [waiver for waiver in model.waivers if _covers(waiver, finding)]
    if not covering:
        return finding
    waiver = max(covering, key=lambda waiver: waiver.until)
    return finding._replace(waiver=waiver, is_waived=date <= waiver.until)


def _covers(waiver: Waiver, finding: Finding) -> bool:
    about = finding.curve or finding.lost
    if waiver.condition != finding.condition:
        return False
    if waiver.metric is not None and not (about and same_metric(waiver.metric, about.metric)):
        return False
    if waiver.segment is None:
        return True
    wanted = plain_name(waiver.segment)
    return about is not None and plain_name(about.segment or "") == (
        "" if wanted in NAMES_OF_THE_WHOLE else wanted
    )
