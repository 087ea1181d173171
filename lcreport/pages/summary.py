"""The first page's rows, which the terminal and Markdown print too."""

from collections.abc import Sequence

from msgspec import Struct

from lcreport.analysis.model.changes import basis_of
from lcreport.analysis.model.judge import is_empty
from lcreport.analysis.model.triage import by_urgency, is_worse, needs_decision
from lcreport.core.report import Model, StoredReport
from lcreport.wording import changes, labels, next_step
from lcreport.wording.evidence import with_noise
from lcreport.wording.numbers import Digits, summary_digits
from lcreport.wording.text import capitalised


class Cell(Struct, frozen=True):
    text: str = ""
    detail: str = ""
    alert: bool = False


class Row(Struct, frozen=True):
    index: int  # of the model
    model: Cell
    validation: Cell = Cell()
    target: Cell = Cell()
    change: Cell = Cell()
    verdict: Cell = Cell()
    step: Cell = Cell()
    decision: str | None = None


def rows(report: StoredReport, most: int | None = None) -> list[Row]:
    return [row(report, index) for index in by_urgency(report)[:most]]


def columns(rows: Sequence[Row]) -> dict[str, list[Cell]]:
    """The columns that hold anything, for tables of text."""
    every = {
        "Model": [row.model for row in rows],
        "Validation": [row.validation for row in rows],
        "Target": [row.target for row in rows],
        "Change": [row.change for row in rows],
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
        return Row(index, name, verdict=state, decision=model.decision)

    digits = summary_digits(lead.tolerance, lead.level.value if lead.level else 0.0)
    metric = lead.metric + ", training only" * (basis_of(lead) == "training")
    target = Cell()
    if lead.target is not None:
        status = labels.TARGET_STATUS[lead.target_status] if lead.target_status else "Untested"
        goal = f"{'≥' if lead.sign > 0 else '≤'} {digits.exact(lead.target)}"
        target = Cell(status, goal, lead.target_status == "missed")
    return Row(
        index,
        name,
        validation=Cell(with_noise(lead.level, digits) if lead.level else "–", metric),
        target=target,
        change=_change(report, model, digits),
        verdict=_verdict(report, model, model.decisive),
        step=Cell(labels.step_label(model), next_step.explain(model, digits).brief, needs_decision(model)),
        decision=model.decision,
    )


def absences(report: StoredReport) -> list[str]:
    """Inputs that failed, then those that are missing."""
    failed = [problem for model in report.models for problem in model.problems]
    missing = [
        f"{model.name}: {text}"
        for model in report.models
        for text in model.missing or ["Not delivered yet."] * (model.state == "pending")
    ]
    return list(dict.fromkeys(failed + missing))


def _verdict(report: StoredReport, model: Model, position: int) -> Cell:
    curve = model.curves[position]
    if is_empty(curve):
        return Cell(labels.STATES["empty"])
    details = ["tentative"] * labels.is_tentative(curve) + [labels.KINDS[curve.kind]] * (
        position != model.lead
    )
    return Cell(labels.verdict_label(curve.verdict, report.style.labels), ", ".join(details))


def _change(report: StoredReport, model: Model, digits: Digits) -> Cell:
    change, lead = model.change, model.lead_curve
    if change is None or lead is None:
        return Cell()
    status = labels.CHANGES[change.status]
    if change.before is None:
        return Cell(status)
    if change.value is None:
        return Cell(status, f"was {change.before.metric}" if change.before.metric != lead.metric else "")
    others = changes.other_changes(change.before, lead, report.style.labels, digits)
    status += f" {digits.signed(change.value)}" * digits.shows(change.value)
    return Cell(status, capitalised("; ".join(others)), is_worse(model))
