"""The cards of one model's scores over the reviews: one for each metric."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from lcreport.analysis.model.history import ScoreHistory, Visit, fall_from_best, tracks
from lcreport.base.english import counted
from lcreport.charts.history import history_chart
from lcreport.pages.bodies.parts import Paragraph
from lcreport.pages.cards import Card
from lcreport.wording import history, labels
from lcreport.wording.evidence import direction, with_noise
from lcreport.wording.numbers import Digits, long_date, summary_digits


class HistoryCard(NamedTuple):
    card: Card
    rows: list[tuple[datetime.date, str, str]]  # the score and the target, at each stop of the chart


def history_cards(visits: Sequence[Visit], paused: set[datetime.date]) -> list[HistoryCard]:
    return [
        _card(track, f"scores-{number}" if number else "scores", visits[-1].date)
        for number, track in enumerate(tracks(visits, paused))
    ]


def _card(track: ScoreHistory, card_id: str, last_review: datetime.date) -> HistoryCard:
    curve, scores = track.latest, track.scores
    digits = summary_digits(curve.tolerance, scores[-1].level.value)
    says = _says(track, digits, last_review)
    card = Card(
        id=card_id,
        name=history.measured(curve),
        kind=f"{labels.KINDS[curve.kind]}, review by review",
        facts=[direction(curve), counted(len(scores), "review")],
        scene=history_chart(track).scene,
        alt=f"{history.measured(curve)} over {counted(len(scores), 'review')}. {says[0].text}",
        says=says,
    )
    rows = [
        (
            score.date,
            with_noise(score.level, digits),
            "–" if score.target is None else digits.exact(score.target),
        )
        for score in scores
    ]
    return HistoryCard(card, rows)


def _says(track: ScoreHistory, digits: Digits, last_review: datetime.date) -> list[Paragraph]:
    says = [Paragraph("Course", "", history.course(track, digits))]
    is_current = track.scores[-1].date == last_review
    regression = track.latest.regression
    if fall := fall_from_best(track):
        says.append(
            Paragraph("Trend", *history.fall(fall, digits), alert=is_current and regression is not None)
        )
    if regression and is_current:
        says.append(Paragraph("Accepted", "", history.regression(regression, digits)))
    if track.missed or track.pauses:
        says.append(Paragraph("Gaps", "", history.gaps(track)))
    if not is_current:
        says.append(
            Paragraph("Ended", "", f"No review after {long_date(track.scores[-1].date)} has this score.")
        )
    return says
