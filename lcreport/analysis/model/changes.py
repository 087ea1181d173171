"""Hold each of a model's curves against its last score and against its accepted level."""

import datetime
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec.structs import replace

from lcreport.analysis.kinds import difference, level_of
from lcreport.analysis.stats.differences import Difference, sigma_among
from lcreport.core.kinds import Reading
from lcreport.core.model import Past
from lcreport.core.results import BROKEN_VERDICTS, Before, Change, Level, Regression

WIDEST_SPREAD = 5  # times the other review's standard error
TOO_GOOD = 0.9  # the share of the remaining error whose loss in one review suggests a leak

_Topic: TypeAlias = tuple[str, str]  # a metric and a segment


def with_changes(
    readings: Sequence[Reading],
    past: Sequence[Past],
    sigma: float,
    date: datetime.date,
    accepted_from: datetime.date | None,
) -> list[Reading]:
    matches = pasts_of(readings, past)
    lost = lost_curves(readings, past)
    # Each curve that counts is a chance of a false alarm, and two where its accepted level is not its last.
    counted = [match for reading, match in zip(readings, matches, strict=True) if match and reading.counts]
    strict = sigma_among(sigma, sum(1 if match.accepted is None else 2 for match in counted))
    changed = []
    for reading, match in zip(readings, matches, strict=True):
        level = level_of(reading, sigma)
        if level and match:
            reading = _Review(reading, level, match, sigma, strict).judged(date, accepted_from)
        elif level and lost:
            reading = replace(
                reading, change=Change(status="incomparable", sets_level=True, before=lost[0].last)
            )
        elif level:
            reading = replace(reading, change=Change(status="new", sets_level=True))
        changed.append(reading)
    return changed


def pasts_of(readings: Sequence[Reading], past: Sequence[Past]) -> list[Past | None]:
    """What is known of each reading from earlier reviews."""
    pasts: dict[_Topic, list[Past]] = defaultdict(list)
    for earlier in past:
        pasts[_topic(earlier.last)].append(earlier)
    alike = _by_topic(readings)
    return [_past_of(reading, alike[_topic(reading)], pasts[_topic(reading)]) for reading in readings]


def _topic(about: Reading | Before) -> _Topic:
    subject = about.subject
    return subject.metric, subject.segment


def _by_topic(readings: Sequence[Reading]) -> dict[_Topic, list[Reading]]:
    """Only curves of one topic can be comparable, so hundreds of segments need not each meet all others."""
    groups: dict[_Topic, list[Reading]] = defaultdict(list)
    for reading in readings:
        groups[_topic(reading)].append(reading)
    return groups


def _past_of(reading: Reading, readings: Sequence[Reading], past: Sequence[Past]) -> Past | None:
    """A model may have several curves of one subject, from files that change their names from week to week."""
    same = [earlier for earlier in past if _comparable(earlier.last, reading)]
    if len(same) <= 1:
        return next(iter(same), None)
    same.sort(key=lambda earlier: -reading.sign * earlier.standard.level.value)
    twins = [other for other in readings if other.scale == reading.scale]
    from_same_file = [earlier for earlier in same if earlier.last.source in reading.sources]
    if len(from_same_file) == 1:
        return from_same_file[0]
    if len(twins) != len(same):
        return same[0]  # the best, so that no drop slips between them
    twins.sort(key=lambda twin: -twin.sign * twin.level.value if twin.level else math.inf)
    return next(earlier for twin, earlier in zip(twins, same, strict=True) if twin is reading)


def lost_curves(readings: Sequence[Reading], past: Sequence[Past]) -> list[Past]:
    """What the model was last compared on, and has no score in now. A model with no score at all is pending."""
    scored = _by_topic([reading for reading in readings if reading.level])
    if not scored:
        return []
    return [
        earlier
        for earlier in past
        if earlier.counted
        and not any(_comparable(earlier.last, reading) for reading in scored[_topic(earlier.last)])
    ]


def has_dropped(reading: Reading) -> bool:
    """It is firmly below its accepted level, or firmly worse than last time without that being accepted."""
    change = reading.change
    fell = change is not None and change.status == "worse" and change.firm and not change.sets_level
    return reading.counts and (fell or reading.regression is not None)


def has_leapt(reading: Reading) -> bool:
    return reading.counts and reading.change is not None and reading.change.too_good


def verdict_is_news(before: Before, reading: Reading) -> bool:
    """A flip between two tentative verdicts is what fold noise alone produces."""
    return before.verdict != reading.verdict and (before.firm or reading.firm)


def status_of(reading: Reading, apart: Difference) -> Literal["better", "same", "worse"]:
    if not apart.clear:
        return "same"
    return "better" if reading.sign * apart.value > 0 else "worse"


def _comparable(before: Before, reading: Reading) -> bool:
    subject = reading.subject
    if before.parameter is None:
        subject = subject._replace(parameter="")
    same_way = reading.direction_is_guessed or before.higher_is_better in (None, reading.higher_is_better)
    return before.subject == subject and before.percent == reading.in_percent and same_way


class _Review:
    """One curve against its past. `strict` is the sigma that allows for all the model's other tests."""

    def __init__(self, reading: Reading, level: Level, past: Past, sigma: float, strict: float) -> None:
        self.reading, self.level, self.past = reading, level, past
        self.sigma, self.strict = sigma, strict

    def judged(self, date: datetime.date, accepted_from: datetime.date | None) -> Reading:
        reading, last = self.reading, self.past.last
        accepted = accepted_level(self.past, date, accepted_from)
        step = self._against(last)
        if step is None:
            return replace(reading, change=Change(status="incomparable", before=last))
        status = status_of(reading, step)
        undoes_leap = status == "worse" and self.past.was_too_good
        change = Change(
            status=status,
            value=step.value,
            noise=step.noise,
            firm=status == "same" or (step.firm and not undoes_leap),
            paired=step.paired,
            before=last,
        )
        if accepted is None:
            return replace(reading, change=replace(change, sets_level=True))
        drift = step if accepted is last else self._against(accepted)
        course = status_of(reading, drift) if drift and drift.firm else "same"
        if course == "better":
            # A leap that may be a leak is not yet a level to hold the model to.
            too_good = self._is_too_good(last) and self._is_too_good(accepted)
            return replace(reading, change=replace(change, too_good=too_good, sets_level=not too_good))
        if drift and course == "worse" and reading.counts:
            regression = Regression(
                since=self.past.regressed_since or date,
                value=drift.value,
                noise=drift.noise,
                accepted=accepted.level.value,
                accepted_on=accepted.date,
            )
            return replace(reading, change=change, regression=regression)
        return replace(reading, change=change)

    def _against(self, before: Before) -> Difference | None:
        now, then = self._tamed(self.level, before.level), self._tamed(before.level, self.level)

        def at(sigma: float) -> Difference | None:
            return difference(self.reading, now, then, sigma, self.past.seed_noise)

        plain = at(self.sigma)
        if plain is None or not plain.clear:
            return plain
        strict = at(self.strict) or plain
        return plain._replace(firm=strict.clear and strict.firm and not self.reading.direction_is_guessed)

    def _tamed(self, level: Level, other: Level) -> Level:
        """One model's folds spread alike from week to week. A far wider spread is a collapse, not noise."""
        if level.folds is None or level.se is None or other.se is None:
            return level
        return replace(level, se=min(level.se, max(WIDEST_SPREAD * other.se, self.reading.tolerance)))

    def _is_too_good(self, before: Before) -> bool:
        reading = self.reading
        low, high = reading.bounds
        perfect = high if reading.sign > 0 else low
        if perfect is None or reading.basis == "training" or reading.verdict in BROKEN_VERDICTS:
            return False
        return abs(perfect - self.level.value) <= (1 - TOO_GOOD) * abs(perfect - before.level.value)


def accepted_level(past: Past, date: datetime.date, accepted_from: datetime.date | None) -> Before | None:
    """The level that a curve is held to. None where this very review is the first since the team accepted."""
    level = past.standard
    if accepted_from is None or not level.date < accepted_from <= date:
        return level
    return past.last if past.last.date >= accepted_from else None
