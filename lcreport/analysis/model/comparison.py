"""Rank the models that share a metric, and find where one overtakes another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from lcreport.analysis.kinds import difference, level_of
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.readings import SizeReading
from lcreport.core.report import Comparison, Crossover, Standing
from lcreport.core.results import BROKEN_VERDICTS, Level

LEADERS = 6  # drawn with a dash pattern of their own, and searched for crossovers


class _Entrant(NamedTuple):
    model: int
    curve: int
    reading: Reading
    level: Level
    sigma: float


def compare(models: Sequence[Model]) -> tuple[Comparison, ...]:
    fields: dict[tuple[object, ...], dict[int, _Entrant]] = defaultdict(dict)
    for model_index, model in enumerate(models):
        for curve_index, reading in enumerate(model.curves):
            level = level_of(reading, model.rules.sigma)
            if level and _can_compete(reading):
                entrant = _Entrant(model_index, curve_index, reading, level, model.rules.sigma)
                fields[model.task, *_axes(reading)].setdefault(model_index, entrant)
    return tuple(_comparison(list(field.values()), models) for field in fields.values() if len(field) > 1)


def _can_compete(reading: Reading) -> bool:
    drawable = reading.x_axis is not None and not reading.is_empty and reading.verdict not in BROKEN_VERDICTS
    return drawable and reading.counts and reading.segment is None


def _axes(reading: Reading) -> tuple[object, ...]:
    return reading.subject, reading.x_axis, reading.sign, reading.in_percent


def _comparison(entrants: list[_Entrant], models: Sequence[Model]) -> Comparison:
    entrants.sort(key=lambda entrant: -entrant.reading.sign * entrant.level.value)
    standings = []
    head, rank = entrants[0], 1
    for place, entrant in enumerate(entrants, 1):
        # Ties are not transitive, so each model is tested against the head of its group.
        if _lead(head, head.level, entrant, entrant.level):
            head, rank = entrant, place
        standings.append(Standing(model=entrant.model, curve=entrant.curve, rank=rank))
    first = entrants[0]
    return Comparison(
        kind=first.reading.kind,
        metric=first.reading.metric,
        task=models[first.model].task,
        standings=tuple(standings),
        crossovers=tuple(_crossovers(entrants[:LEADERS])),
    )


def _lead(one: _Entrant, level: Level, other: _Entrant, other_level: Level) -> int:
    """1 where `one` is clearly ahead, −1 where clearly behind, else 0."""
    wider = max(one.reading, other.reading, key=lambda reading: reading.tolerance)
    apart = difference(wider, level, other_level, max(one.sigma, other.sigma))
    if apart is None or not apart.clear:
        return 0
    return 1 if one.reading.sign * apart.value > 0 else -1


def _crossovers(entrants: Sequence[_Entrant]) -> Iterator[Crossover]:
    for one, other in permutations(entrants, 2):
        if not (isinstance(one.reading, SizeReading) and isinstance(other.reading, SizeReading)):
            continue
        sizes = _shared_sizes(one.reading, other.reading)
        levels = zip(_levels_at(one.reading, sizes), _levels_at(other.reading, sizes), strict=True)
        leads = [_lead(one, mine, other, theirs) for mine, theirs in levels]
        if -1 in leads and leads[-1] == 1:
            behind = max(index for index, lead in enumerate(leads) if lead == -1)
            ahead = max(index for index, lead in enumerate(leads) if lead != 1) + 1
            yield Crossover(overtaker=one.model, overtaken=other.model, after=sizes[behind], by=sizes[ahead])


def _shared_sizes(one: SizeReading, other: SizeReading) -> list[float]:
    low, high = max(one.points[0].x, other.points[0].x), min(one.points[-1].x, other.points[-1].x)
    return sorted({point.x for point in (*one.points, *other.points) if low <= point.x <= high})


def _levels_at(curve: SizeReading, sizes: Sequence[float]) -> list[Level]:
    """Read along the straight segments that the chart draws."""
    points = curve.points
    known = [point.x for point in points]
    values = np.interp(sizes, known, [point.val.mean for point in points]).tolist()
    errors = np.interp(sizes, known, [point.se(point.val) or 0.0 for point in points]).tolist()
    folds = min(point.folds for point in points)
    return [
        Level(value=value, se=error if folds > 1 else None, folds=folds)
        for value, error in zip(values, errors, strict=True)
    ]
