"""A model's scores over many reviews: their course, their gaps, and figures that a correction changed."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lcreport.core.curves import Subject
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.results import Measure

PAUSE = 1.75  # usual intervals between two reviews, from which one counts as left out


class Visit(NamedTuple):
    """A review, and the model as that review had it."""

    date: datetime.date
    model: Model | None


class Score(NamedTuple):
    date: datetime.date
    level: Measure
    target: float | None
    follows_gap: bool  # the review before it gave no such score, or was left out


class ScoreHistory(NamedTuple):
    """Scores that can share an axis, oldest first."""

    latest: Reading
    scores: list[Score]
    missed: list[datetime.date]  # reviews between the first score and the last that gave none
    pauses: list[tuple[datetime.date, datetime.date]]  # the reviews on either side of one that was left out


class Fall(NamedTuple):
    """From the best score to the latest."""

    best: Score
    amount: float
    reviews: int
    is_gradual: bool  # no single review accounts for half of it


class Restated(NamedTuple):
    curve: Reading
    withdrawn: float
    corrected: float


def pauses(dates: Sequence[datetime.date]) -> set[datetime.date]:
    """The dates before which a review was left out, to judge by the usual interval."""
    intervals = {later: later - earlier for earlier, later in pairwise(dates)}
    if not intervals:
        return set()
    usual = sorted(intervals.values())[(len(intervals) - 1) // 2]
    return {date for date, interval in intervals.items() if interval >= PAUSE * usual}


def tracks(visits: Sequence[Visit], paused: set[datetime.date]) -> list[ScoreHistory]:
    """One for each metric, those of the latest review first. A segment has one if it ever stood for the model."""
    scored = [(date, _scored(model) if model else {}) for date, model in visits]
    shown: dict[tuple[Subject, int, bool], None] = {}
    for _, model in reversed(visits):
        if model:
            leading = map(model.curve_at, (model.lead, model.change_curve, model.target_curve))
            whole = (curve for curve in model.curves if curve.segment is None)
            shown |= dict.fromkeys(curve.scale for curve in (*leading, *whole) if curve and curve.level)
    return [_track([(date, curves.get(scale)) for date, curves in scored], paused) for scale in shown]


def fall_from_best(track: ScoreHistory) -> Fall | None:
    """The best of many scores is partly luck, so a fall must exceed the noise of both scores added up."""
    curve, scores = track.latest, track.scores
    if curve.higher_is_better is None or curve.direction_is_guessed:
        return None
    heights = [curve.sign * score.level.value for score in scores]
    top = max(range(len(scores)), key=lambda index: (heights[index], index))
    amount = heights[top] - heights[-1]
    if amount <= max(curve.tolerance, (scores[top].level.noise or 0.0) + (scores[-1].level.noise or 0.0)):
        return None
    steepest = max(earlier - later for earlier, later in pairwise(heights[top:]))
    return Fall(scores[top], amount, len(scores) - 1 - top, steepest <= amount / 2)


def restated_scores(withdrawn: Model, corrected: Model) -> Iterator[Restated]:
    """The scores that differ between two versions of one review."""
    then = _scored(withdrawn)
    for scale, curve in _scored(corrected).items():
        was = then[scale].level if scale in then else None
        if was and curve.level and was.value != curve.level.value:
            yield Restated(curve, was.value, curve.level.value)


def restated_befores(model: Model, corrected: Model, date: datetime.date) -> Iterator[Restated]:
    """The scores of `date` that a model was compared with, where the correction of that review gives others."""
    now = _scored(corrected)
    for scale, curve in _scored(model).items():
        before = curve.change.before if curve.change and curve.change.value is not None else None
        level = now[scale].level if scale in now else None
        if before and before.date == date and level and level.value != before.level.value:
            yield Restated(curve, before.level.value, level.value)


def _scored(model: Model) -> dict[tuple[Subject, int, bool], Reading]:
    return {curve.scale: curve for curve in reversed(model.curves) if curve.level}


def _track(
    curves: Sequence[tuple[datetime.date, Reading | None]], paused: set[datetime.date]
) -> ScoreHistory:
    scores = []
    previous = None
    for date, curve in curves:
        if curve and curve.level:
            scores.append(Score(date, curve.level, curve.target, previous is None or date in paused))
            latest = curve
        previous = curve
    missed = [date for date, curve in curves if curve is None and scores[0].date < date < scores[-1].date]
    left_out = [(one.date, other.date) for one, other in pairwise(scores) if other.date in paused]
    left_out = [(start, end) for start, end in left_out if not any(start < date < end for date in missed)]
    return ScoreHistory(latest, scores, missed, left_out)
