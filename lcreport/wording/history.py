"""Sentences about a model's scores over many reviews, and about corrections."""

import datetime
from collections.abc import Sequence

from lcreport.analysis.model.history import Fall, Restated, ScoreHistory
from lcreport.base.english import counted, listed
from lcreport.core.kinds import Reading
from lcreport.core.results import Regression
from lcreport.wording.evidence import with_noise
from lcreport.wording.numbers import Digits, long_date, summary_digits

MOST_RESTATED = 6


def measured(curve: Reading) -> str:
    return f"{curve.metric} in {curve.segment}" if curve.segment else curve.metric


def course(track: ScoreHistory, digits: Digits) -> str:
    first, last = (
        f"{with_noise(score.level, digits)} on {long_date(score.date)}"
        for score in (track.scores[0], track.scores[-1])
    )
    return f"From {first} to {last}." if len(track.scores) > 1 else f"One score: {last}."


def fall(found: Fall, digits: Digits) -> tuple[str, str]:
    """A headline and its explanation."""
    best = f"its best, {digits(found.best.level.value)} on {long_date(found.best.date)}"
    if found.is_gradual:
        headline = f"It has slid by {digits(found.amount)} over {counted(found.reviews, 'review')}."
        return headline, f"No single review accounts for most of the way from {best}."
    return (
        f"It has worsened by {digits(found.amount)}.",
        f"That is against {best}, and most of it came in one review.",
    )


def regression(found: Regression, digits: Digits) -> str:
    return (
        f"Since {long_date(found.since)} it has been clearly worse than {digits(found.accepted)}, "
        f"the level accepted on {long_date(found.accepted_on)}."
    )


def gaps(track: ScoreHistory) -> str:
    parts = []
    if track.missed:
        parts.append(f"No score on {listed([long_date(date) for date in track.missed], 4)}.")
    if len(track.pauses) > 2:
        parts.append(f"The reviews paused {len(track.pauses)} times.")
    else:
        parts += [pause(earlier, later) for earlier, later in track.pauses]
    return " ".join(parts)


def pause(earlier: datetime.date, later: datetime.date) -> str:
    return f"No review between {long_date(earlier)} and {long_date(later)}."


def restatements(figures: Sequence[tuple[str, Restated]]) -> str:
    """Each figure comes with its model's name."""
    parts = [
        f"{name}, {measured(figure.curve)}: {' became '.join(_both(figure))}"
        for name, figure in figures[:MOST_RESTATED]
    ]
    if len(figures) > MOST_RESTATED:
        parts.append(f"and {len(figures) - MOST_RESTATED:,} more")
    return "; ".join(parts) + "."


def against_withdrawn(figure: Restated) -> str:
    withdrawn, corrected = _both(figure)
    return f"{measured(figure.curve)} was compared with {withdrawn}, since corrected to {corrected}"


def _both(figure: Restated) -> tuple[str, str]:
    digits = summary_digits(figure.curve.tolerance, figure.corrected)
    if digits(figure.withdrawn) == digits(figure.corrected):
        return f"{figure.withdrawn:.7g}", f"{figure.corrected:.7g}"
    return digits(figure.withdrawn), digits(figure.corrected)
