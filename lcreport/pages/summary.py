"""The first page's rows, which the terminal and Markdown print too."""

from collections.abc import Sequence

from msgspec import Struct

from lcreport.analysis.model.judge import shortfall
from lcreport.analysis.model.triage import by_urgency, is_worse, needs_decision
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.results import NextStep
from lcreport.pages.kinds import explain_step
from lcreport.wording import changes, gate, labels
from lcreport.wording.evidence import with_noise
from lcreport.wording.numbers import digits_of, long_date
from lcreport.wording.text import capitalised


class Cell(Struct, frozen=True):
    text: str = ""
    detail: str = ""
    alert: bool = False
    about: str = ""  # the part of the detail without which the text would mislead
    order: tuple[str, float] | None = None  # for sorting: its group, and its raw value within that


class Row(Struct, frozen=True):
    index: int  # of the model
    model: Cell
    validation: Cell = Cell()
    target: Cell = Cell()
    change: Cell = Cell()
    verdict: Cell = Cell()
    step: Cell = Cell()
    decision: str | None = None
    remark: str | None = None  # the decision or, while one is needed, the reviewer's comment
    rival: str | None = None
    flags: Sequence[str] = ()  # what the summary can be narrowed to


def rows(report: StoredReport, most: int | None = None) -> list[Row]:
    return [row(report, index) for index in by_urgency(report)[:most]]


def columns(rows: Sequence[Row]) -> dict[str, list[Cell]]:
    """The columns that hold anything, for tables of text."""
    every = {
        "Model": [row.model for row in rows],
        "Validation": [row.validation for row in rows],
        "Target": [row.target for row in rows],
        "Change": [row.change for row in rows],
        "Rival": [Cell(row.rival or "") for row in rows],
        "Verdict": [row.verdict for row in rows],
        "Next step": [row.step for row in rows],
        "Decided": [Cell(row.decision or "") for row in rows],
    }
    return {title: cells for title, cells in every.items() if any(cell.text for cell in cells)}


def row(report: StoredReport, index: int) -> Row:
    model = report.models[index]
    name = Cell(model.name, " · ".join(filter(None, (model.version, model.owner))))
    lead = model.lead_curve
    if lead is None or model.decisive is None:
        state = Cell(labels.STATES.get(model.state, ""), alert=model.state == "error")
        return Row(
            index, name, verdict=state, decision=model.decision, remark=_remark(model, undecided=False)
        )

    score = with_noise(lead.level, digits_of(lead)) if lead.level else "–"
    metric = changes.subject_name(lead) + (", training only" if lead.basis == "training" else "")
    undecided = needs_decision(model, report)
    flags = {"decision": undecided, "missed": model.target_status == "missed", "worse": is_worse(model)}
    step = explain_step(model, digits_of(model.curves[model.decisive]))
    return Row(
        index,
        name,
        validation=Cell(
            score,
            metric + (", lower is better" if lead.sign < 0 else ""),
            about=metric,
            order=(lead.metric, -lead.sign * lead.level.value) if lead.level else None,
        ),
        target=_target(model),
        change=_change(report, model),
        verdict=_verdict(report, model, model.decisive),
        step=Cell(
            labels.step_label(model),
            step.brief,
            undecided,
            order=("", list(NextStep).index(model.next_step or NextStep.NONE)),
        ),
        decision=model.decision,
        remark=_remark(model, undecided=undecided),
        rival=changes.rival_label(model.versus) if model.versus else None,
        flags=[flag for flag, holds in flags.items() if holds],
    )


def absences(report: StoredReport) -> list[str]:
    """Inputs that failed, those that are missing, and what could not be compared or tested."""
    failed = [problem for model in report.models for problem in model.problems]
    missing = [
        f"{model.name}: {text}"
        for model in report.models
        if model.missing or model.state == "pending"
        for text in model.missing or ["Not delivered yet."]
    ]
    return list(dict.fromkeys(failed + missing + gate.blind_spots(report)))


def _remark(model: Model, *, undecided: bool) -> str | None:
    if model.decision:
        return f"Decided: {model.decision}"
    return f"Reviewer: {model.comment}" if undecided and model.comment else None


def _told_apart(curve: Reading, model: Model) -> str:
    """What sets a curve apart from the one whose score the row shows."""
    lead = model.lead_curve
    if lead and lead.kind != curve.kind and lead.subject.is_about(curve.subject):
        return capitalised(labels.KINDS[curve.kind])
    return changes.subject_name(curve)


def _target(model: Model) -> Cell:
    """The target that is furthest from being met, named where it is not that of the score shown."""
    curve = model.curve_at(model.target_curve)
    if curve is None or curve.target is None:
        return Cell()
    status = labels.TARGET_STATUS[curve.target_status] if curve.target_status else "Untested"
    digits = digits_of(curve)
    goal = f"{'≥' if curve.sign > 0 else '≤'} {digits.exact(curve.target)}"
    count = len({other.subject.metric for other in model.curves if other.target is not None})
    if model.target_curve != model.lead:
        score = f" is {digits(curve.level.value)}," if curve.level else ":"
        goal = f"{_told_apart(curve, model)}{score} needs {goal}"
    if curve.target_status == "met" and model.next_step is NextStep.STOP_EARLY:
        goal += ", at its best"
    if curve.target_status == "met" and count > 1:
        goal += ", and the others"
    return Cell(status, goal, curve.target_status == "missed", goal, order=("", -shortfall(curve)))


def _verdict(report: StoredReport, model: Model, position: int) -> Cell:
    curve, lead = model.curves[position], model.lead_curve
    if curve.is_empty:
        return Cell(labels.STATES["empty"])
    details = ["tentative"] if labels.is_tentative(curve) else []
    if lead and curve.kind != lead.kind:
        details.append(f"in its {labels.KINDS[curve.kind]}")
    elif position != model.lead:
        details.append(f"in {changes.subject_name(curve)}")
    return Cell(labels.verdict_label(curve.verdict, report.style.labels), ", ".join(details))


def _change(report: StoredReport, model: Model) -> Cell:
    curve = model.curve_at(model.change_curve)
    if curve is None or curve.change is None:
        return Cell()
    digits, before = digits_of(curve), curve.change.before
    details = []
    if model.change_curve != model.lead and (curve.change.status != "same" or curve.regression):
        details.append(_told_apart(curve, model))
    if curve.regression and before and curve.regression.accepted_on != before.date:
        details.append(f"against {long_date(curve.regression.accepted_on)}")
    about = " ".join(details)
    if before and curve.change.value is None and before.subject != curve.subject:
        details.append(f"was {changes.subject_name(before)}")
    elif before and curve.change.value is not None:
        details += changes.other_changes(before, curve, report.style.labels, digits)
    gain = curve.sign * ((curve.regression or curve.change).value or 0.0) / curve.tolerance
    return Cell(
        changes.signed_change(curve, digits),
        capitalised("; ".join(details)),
        is_worse(model),
        about,
        ("", gain),
    )
