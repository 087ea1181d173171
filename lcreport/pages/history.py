"""The card of one model's score over the reviews."""

import datetime
from collections.abc import Sequence

from lcreport.base.english import counted
from lcreport.charts.history import Score, history_chart
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.pages.bodies.parts import Paragraph
from lcreport.pages.cards import Card
from lcreport.wording.evidence import direction, with_noise
from lcreport.wording.numbers import long_date, summary_digits


def history_card(past: Sequence[tuple[datetime.date, Model]]) -> Card | None:
    """Reviews in another metric than the latest have no place on its axis."""
    scored = [(date, lead, lead.level) for date, model in past if (lead := model.lead_curve) and lead.level]
    if not scored:
        return None
    latest = scored[-1][1]
    scores = [
        Score(date, level, lead.target) for date, lead, level in scored if _scale(lead) == _scale(latest)
    ]
    if len(scores) < 2:
        return None
    digits = summary_digits(latest.tolerance, scores[-1].level.value)
    first, last = (f"{with_noise(s.level, digits)} on {long_date(s.date)}" for s in (scores[0], scores[-1]))
    says = [Paragraph("Course", "", f"From {first} to {last}.")]
    if others := len(scored) - len(scores):
        says.append(Paragraph("Not drawn", "", f"{counted(others, 'review')} measured something else."))
    return Card(
        id="scores",
        name=latest.metric,
        kind="review by review",
        facts=[direction(latest), counted(len(scores), "review")],
        scene=history_chart(scores, latest.metric, latest.tolerance).scene,
        alt=f"{latest.metric} over {len(scores)} reviews. {says[0].text}",
        says=says,
    )


def _scale(curve: Reading) -> tuple[object, ...]:
    return curve.basis, curve.metric.casefold(), curve.sign, curve.in_percent
