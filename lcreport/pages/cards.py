"""A model's cards, or the one card of a model that has no curve."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from lcreport.analysis.model.changes import has_dropped, has_leapt
from lcreport.analysis.model.triage import by_urgency, needs_decision
from lcreport.base.progress import tracked
from lcreport.charts.scene import Scene
from lcreport.charts.thumbnails import skeleton
from lcreport.core.curves import Note
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.results import NextStep
from lcreport.pages.bodies.parts import Body, CardCurves, Panel, Paragraph
from lcreport.pages.downloads import Download
from lcreport.pages.kinds import PRESENTERS, explain_step
from lcreport.pages.tables import DataTable
from lcreport.wording import changes, labels
from lcreport.wording.evidence import ReadBox, direction, score
from lcreport.wording.numbers import digits_of, long_date
from lcreport.wording.text import as_sentence, sentences

_NOT_ABOUT_THE_VERDICT = (NextStep.NONE, NextStep.FIND_CAUSE)


class Card(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    kind: str = ""
    metric: str = ""  # only where the model has several cards of this kind
    state: Literal["ready", "empty", "error", "pending"] = "ready"
    chip: str = ""
    alert: bool = False
    facts: Sequence[str] = ()
    lead: Paragraph | None = None  # the decision and its reason, which a reader may stop at
    scene: Scene | None = None
    alt: str = ""
    panels: Sequence[Panel] = ()
    table: DataTable | None = None
    says: Sequence[Paragraph] = ()
    notes: Sequence[Note] = ()
    numbers: Callable[[], Download] | None = None  # only a web page asks for them

    @property
    def file_name(self) -> str:
        return "-".join(re.findall(r"\w+", f"{self.name[:60]} {self.kind} {self.id}")).lower()


def all_cards(report: StoredReport, *, printed: bool = False) -> Iterator[Card]:
    """Made as they are needed, so that only one model's scenes are held at a time."""
    for index in tracked(by_urgency(report), len(report.models), "Drawing"):
        yield from model_cards(report, index, printed=printed)


def model_cards(report: StoredReport, index: int, *, printed: bool = False) -> list[Card]:
    """The first card holds the curve that decided the next step, and speaks for the model."""
    model = report.models[index]
    if model.decisive is None:
        return [_absent_card(model, f"m{index}")]
    groups = sorted(_card_groups(model), key=lambda group: model.decisive not in group)
    return [_curve_card(report, index, group, printed) for group in groups]


def _card_groups(model: Model) -> list[list[int]]:
    """The positions of the curves on each card, its main curve first. A second curve of a subject has its own."""
    if len(model.curves) == 1:
        return [[0]]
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
    before = change.before.trace if change and change.before and change.value else ()
    if all(member.is_empty for member in curves):
        body = _empty_body(curve)
    else:
        body = PRESENTERS[curve.kind].body(
            CardCurves(model, curve, others, report.style.band, before, printed)
        )
    reading = Paragraph("Reading", *body.read)
    # The first card bears out every figure of the model's row on the first page.
    named = (model.decisive, model.lead, model.target_curve, model.change_curve) if speaks_for_model else ()
    others = [model.curves[at] for at in dict.fromkeys(named) if at is not None and at != group[0]]
    says = [
        *([reading] if speaks_for_model else []),
        *(_score(member, is_named=member is not curve, beside=curve) for member in (curve, *others)),
        *body.paragraphs,
        *_changes(report, model, curve, others),
    ]
    if speaks_for_model:
        says += [*_rival(model), *_waivers(model, report), *_review(model)]
    chip = labels.STATES["empty"] if body.scene is None else labels.hedged_verdict(curve, report.style.labels)
    kind = labels.KINDS[curve.kind]
    return Card(
        id=f"m{index}" if speaks_for_model else f"m{index}-{group[0]}",
        name=model.name,
        kind=kind,
        metric=changes.subject_name(curve) if _has_siblings(model, group) else "",
        state="empty" if body.scene is None else "ready",
        chip=chip,
        alert=speaks_for_model
        and body.scene is not None
        and needs_decision(model, report)
        and model.next_step not in _NOT_ABOUT_THE_VERDICT,
        facts=[*(_profile(model) if speaks_for_model else []), *body.facts, *_procedure(curve)],
        lead=_next_step(model, report) if speaks_for_model else reading,
        scene=body.scene,
        alt=sentences(
            f"{model.name}, {kind} of {curve.metric}. {chip}.",
            *body.read,
            "Score:",
            score(curve, digits_of(curve)),
        ),
        panels=body.panels,
        table=body.table,
        says=says,
        notes=list(dict.fromkeys(note for member in curves for note in member.notes)),
        numbers=partial(PRESENTERS[curve.kind].numbers, curves) if body.scene else None,
    )


def _has_siblings(model: Model, group: Sequence[int]) -> bool:
    kind = model.curves[group[0]].kind
    return any(curve.kind == kind and position not in group for position, curve in enumerate(model.curves))


def _next_step(model: Model, report: StoredReport) -> Paragraph:
    step = explain_step(model, digits_of(model.curves[model.decisive or 0]))
    return Paragraph(
        "Next step", as_sentence(labels.step_label(model)), step.full, needs_decision(model, report)
    )


def _score(curve: Reading, *, is_named: bool, beside: Reading) -> Paragraph:
    text = score(curve, digits_of(curve))
    if is_named:
        where = f" in its {labels.KINDS[curve.kind]}" if curve.kind != beside.kind else ""
        text = f"{changes.subject_name(curve)}{where}: {text}"
    return Paragraph("Also" if is_named else "Score", "", text)


def _changes(
    report: StoredReport, model: Model, main: Reading, others: Sequence[Reading]
) -> Iterator[Paragraph]:
    """The main curve's change, and that of another where the first page speaks of it."""
    for curve in (main, *others):
        is_news = has_dropped(curve) or has_leapt(curve)
        is_shown = (
            curve is model.curve_at(model.change_curve) and curve.change and curve.change.status != "same"
        )
        if curve.change and (curve is main or is_news or is_shown):
            words = changes.since_last_review(
                curve, curve.change, report.style.labels, digits_of(curve), named=curve is not main
            )
            yield Paragraph("Change", *words, alert=is_news and not model.reference)


def _waivers(model: Model, report: StoredReport) -> list[Paragraph]:
    valid = (waiver for waiver in model.waivers if report.date <= waiver.until)
    return [Paragraph("Waiver", "", f"By {waiver.by}, until {long_date(waiver.until)}.") for waiver in valid]


def _rival(model: Model) -> list[Paragraph]:
    return [Paragraph("Rival", *changes.against_rival(model, model.versus))] if model.versus else []


def _empty_body(curve: Reading) -> Body:
    text = "One point has been measured so far." if curve.level else ""
    return Body(
        None, digits_of(curve), [direction(curve)], ReadBox("A curve takes two points or more.", text), None
    )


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
