"""A card for each curve, and one for each model that has none."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from lcreport.analysis.model.judge import is_empty
from lcreport.analysis.model.triage import is_worse, needs_decision
from lcreport.charts.iteration import iteration_chart
from lcreport.charts.parameter import parameter_chart
from lcreport.charts.scene import Scene
from lcreport.charts.size import size_chart
from lcreport.charts.thumbnails import skeleton
from lcreport.core.curves import Note
from lcreport.core.readings import IterationReading, Mark, ParameterReading, Reading, SizeReading
from lcreport.core.report import Model, NextStep, StoredReport
from lcreport.pages import tables
from lcreport.wording import changes, forecast, iteration, labels, next_step, parameter, size
from lcreport.wording.evidence import ReadBox, against_target, direction
from lcreport.wording.numbers import Digits, summary_digits
from lcreport.wording.text import sentences


class Paragraph(Struct, frozen=True):
    """A labelled paragraph."""

    label: str
    headline: str
    text: str
    alert: bool = False


class Card(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    kind: str = ""
    state: Literal["ready", "empty", "error", "pending"] = "ready"
    chip: str = ""
    alert: bool = False
    facts: Sequence[str] = ()
    scene: Scene | None = None
    alt: str = ""
    table: tables.DataTable | None = None
    says: Sequence[Paragraph] = ()
    notes: Sequence[Note] = ()


class _Body(NamedTuple):
    scene: Scene | None
    digits: Digits
    facts: list[str]
    read: ReadBox
    table: tables.DataTable | None
    says: list[Paragraph]


def model_cards(report: StoredReport, index: int, *, printed: bool = False) -> list[Card]:
    """The first card is that of the curve which decided the next step, and speaks for the model."""
    model = report.models[index]
    if model.decisive is None:
        return [_absent_card(model, f"m{index}")]
    order = sorted(range(len(model.curves)), key=lambda position: position != model.decisive)
    return [_curve_card(report, index, position, printed) for position in order]


def _curve_card(report: StoredReport, index: int, position: int, printed: bool) -> Card:
    model = report.models[index]
    curve, first = model.curves[position], position == model.decisive
    change = model.change if position == model.lead else None
    before = change.before.trace if change and change.before and change.value is not None else ()
    body = _body(model, curve, report.style.band, before, tables.BRIEF_ROWS if printed else tables.LOG_ROWS)
    says = [Paragraph("Reading", *body.read), *body.says]
    if change:
        text = changes.since_baseline(change, curve, report.style.labels, body.digits)
        says.append(Paragraph("Change", *text, alert=is_worse(model)))
    if first:
        step = next_step.explain(model, body.digits).full
        says += [
            Paragraph("Next step", labels.step_label(model) + ".", step, needs_decision(model)),
            *_review(model),
        ]
    chip = labels.STATES["empty"] if body.scene is None else labels.hedged_verdict(curve, report.style.labels)
    return Card(
        id=f"m{index}" if first else f"m{index}-{position}",
        name=model.name,
        kind=labels.KINDS[curve.kind],
        state="empty" if body.scene is None else "ready",
        chip=chip,
        alert=first
        and body.scene is not None
        and needs_decision(model)
        and model.next_step is not NextStep.NONE,
        facts=_profile(model) * first + body.facts + _procedure(curve),
        scene=body.scene,
        alt=f"{model.name}, {labels.KINDS[curve.kind]} of {curve.metric}. {chip}. {sentences(*body.read)}",
        table=body.table,
        says=says,
        notes=curve.notes,
    )


def _body(model: Model, curve: Reading, band: str, before: Sequence[Mark], log_rows: int) -> _Body:
    if isinstance(curve, SizeReading) and curve.evidence and not is_empty(curve):
        scene, digits = size_chart(curve, band, before)
        says = [Paragraph("Forecast", *forecast.paragraph(curve, model.rules, digits))]
        if parts := size.error_parts(curve):
            says.append(Paragraph("Error split", "", parts))
        read = size.read_box(curve, curve.evidence, digits)
        return _Body(scene, digits, size.facts(curve), read, tables.size_table(curve, digits), says)
    if isinstance(curve, IterationReading) and not is_empty(curve):
        steps = tables.log_steps(curve, log_rows)
        scene, digits = iteration_chart(curve, steps, before)
        best = iteration.checkpoints(curve, model.rules.patience, digits)
        read, table = iteration.read_box(curve, digits), tables.log_table(curve, digits, steps)
        return _Body(
            scene, digits, iteration.facts(curve), read, table, [Paragraph("Best", "", best)] if best else []
        )
    if isinstance(curve, ParameterReading) and curve.best and not is_empty(curve):
        scene, digits = parameter_chart(curve, curve.best, band)
        read = parameter.read_box(curve, curve.best, digits)
        return _Body(scene, digits, parameter.facts(curve), read, tables.parameter_table(curve, digits), [])
    return _empty_body(curve)


def _empty_body(curve: Reading) -> _Body:
    digits = summary_digits(curve.tolerance, curve.level.value if curve.level else 0.0)
    text = "There is no score so far."
    if curve.level:
        text = f"One point has been measured so far, at {digits(curve.level.value)}."
    read = ReadBox("A curve takes two points or more.", sentences(text, against_target(curve, digits, "it")))
    return _Body(None, digits, [direction(curve)], read, None, [])


def _absent_card(model: Model, card_id: str) -> Card:
    failed = model.state == "error"
    if failed:
        says = [Paragraph("Cause", "", problem, alert=True) for problem in model.problems]
    else:
        says = [Paragraph("Status", "Its curves have not been delivered yet.", sentences(*model.missing))]
    return Card(
        id=card_id,
        name=model.name,
        state="error" if failed else "pending",
        chip=labels.STATES["error" if failed else "pending"],
        alert=failed,
        facts=_profile(model),
        scene=None if failed else skeleton(),
        alt=f"{model.name}: a placeholder for the pending curve.",
        says=[*says, *_review(model)],
    )


def _profile(model: Model) -> list[str]:
    return [text for text in (model.version, model.owner) if text]


def _procedure(curve: Reading) -> list[str]:
    return [f"{curve.procedure.splitter}, seed {curve.procedure.seed}"] if curve.procedure else []


def _review(model: Model) -> list[Paragraph]:
    if not (model.decision or model.comment):
        return []
    decision = model.decision or ""
    return [
        Paragraph(
            "Reviewer",
            decision + "." * (decision[-1:].isalnum() and bool(model.comment)),
            model.comment or "",
        )
    ]
