"""A model's cards, or the one card of a model that has no curve."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal

from msgspec import Struct

from lcreport.analysis.model.changes import has_dropped, has_leapt
from lcreport.analysis.model.triage import needs_action
from lcreport.charts.scene import Scene
from lcreport.charts.thumbnails import skeleton
from lcreport.core.curves import Note
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.results import NextStep
from lcreport.pages.bodies.parts import Body, CardCurves, Panel, Paragraph
from lcreport.pages.kinds import PRESENTERS, explain_step
from lcreport.pages.tables import DataTable
from lcreport.wording import changes, labels
from lcreport.wording.evidence import ReadBox, against_target, direction
from lcreport.wording.numbers import digits_of
from lcreport.wording.text import as_sentence, sentences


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
    panels: Sequence[Panel] = ()
    table: DataTable | None = None
    says: Sequence[Paragraph] = ()
    notes: Sequence[Note] = ()


def model_cards(report: StoredReport, index: int, *, printed: bool = False) -> list[Card]:
    """The first card holds the curve that decided the next step, and speaks for the model."""
    model = report.models[index]
    if model.decisive is None:
        return [_absent_card(model, f"m{index}")]
    groups = sorted(_card_groups(model), key=lambda group: model.decisive not in group)
    return [_curve_card(report, index, group, printed) for group in groups]


def _card_groups(model: Model) -> list[list[int]]:
    """The positions of the curves on each card, its main curve first. A second curve of a subject has its own."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    seen: Counter[Hashable] = Counter()
    for position, curve in enumerate(model.curves):
        groups[curve.kind, PRESENTERS[curve.kind].card_key(curve), seen[curve.subject]].append(position)
        seen[curve.subject] += 1
    return [
        sorted(
            group,
            key=lambda position: (not model.curves[position].leads, bool(model.curves[position].segment)),
        )
        for group in groups.values()
    ]


def _curve_card(report: StoredReport, index: int, group: Sequence[int], printed: bool) -> Card:
    model = report.models[index]
    curve, *others = curves = [model.curves[position] for position in group]
    speaks_for_model = model.decisive in group
    change = curve.change
    before = change.before.trace if change and change.before and change.value is not None else ()
    if all(member.is_empty for member in curves):
        body = _empty_body(curve)
    else:
        body = PRESENTERS[curve.kind].body(
            CardCurves(model, curve, others, report.style.band, before, printed)
        )
    says = [Paragraph("Reading", *body.read), *body.paragraphs]
    for member in curves:
        is_news = has_dropped(member) or has_leapt(member)
        # Of the other curves on the card, only the one that the first page names is put into words.
        is_named = member is model.curve_at(model.change_curve) or member is model.curve_at(model.decisive)
        if member.change and (member is curve or (is_news and is_named)):
            digits = body.digits if member is curve else digits_of(member)
            text = changes.since_last_review(
                member, member.change, report.style.labels, digits, named=member is not curve
            )
            says.append(Paragraph("Change", *text, alert=is_news and not model.reference))
    if model.versus and (model.versus.curve in group or (model.versus.curve is None and speaks_for_model)):
        says.append(Paragraph("Rival", *changes.against_rival(model, model.versus)))
    if speaks_for_model:
        says += _for_the_model(model, curve, body)
    chip = labels.STATES["empty"] if body.scene is None else labels.hedged_verdict(curve, report.style.labels)
    kind = labels.KINDS[curve.kind]
    return Card(
        id=f"m{index}" if speaks_for_model else f"m{index}-{group[0]}",
        name=model.name,
        kind=kind,
        state="empty" if body.scene is None else "ready",
        chip=chip,
        alert=speaks_for_model
        and body.scene is not None
        and needs_action(model)
        and model.next_step is not NextStep.NONE,
        facts=[*(_profile(model) if speaks_for_model else []), *body.facts, *_procedure(curve)],
        scene=body.scene,
        alt=f"{model.name}, {kind} of {curve.metric}. {chip}. {sentences(*body.read)}",
        panels=body.panels,
        table=body.table,
        says=says,
        notes=list(dict.fromkeys(note for member in curves for note in member.notes)),
    )


def _for_the_model(model: Model, curve: Reading, body: Body) -> list[Paragraph]:
    decisive = model.curve_at(model.decisive)
    digits = body.digits if decisive is None or decisive is curve else digits_of(decisive)
    step = Paragraph(
        "Next step",
        as_sentence(labels.step_label(model)),
        explain_step(model, digits).full,
        needs_action(model),
    )
    return [step, *_review(model)]


def _empty_body(curve: Reading) -> Body:
    digits = digits_of(curve)
    text = "There is no score so far."
    if curve.level:
        text = f"One point has been measured so far, at {digits(curve.level.value)}."
    read = ReadBox("A curve takes two points or more.", sentences(text, against_target(curve, digits, "it")))
    return Body(None, digits, [direction(curve)], read, None)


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
    if model.decision and model.comment:
        return [Paragraph("Reviewer", as_sentence(model.decision), model.comment)]
    if model.decision or model.comment:
        return [Paragraph("Reviewer", model.decision or "", model.comment or "")]
    return []
