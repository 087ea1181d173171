"""Rank the models that share a metric, and find where one overtakes another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from lcreport.analysis.model.changes import basis_of
from lcreport.analysis.model.judge import is_empty
from lcreport.analysis.model.levels import Level, difference, is_clear, level_of
from lcreport.core.readings import IterationReading, Reading, SizeReading, Verdict
from lcreport.core.report import Comparison, Crossover, Model, Standing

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
    drawable = not is_empty(reading) and reading.verdict is not Verdict.DIVERGED
    return drawable and basis_of(reading) in ("size", "iteration")


def _axes(reading: Reading) -> tuple[object, ...]:
    x_unit = reading.x_name if isinstance(reading, IterationReading) else None
    shares = isinstance(reading, SizeReading) and reading.sizes_are_shares
    return reading.kind, x_unit, shares, reading.metric.casefold(), reading.sign, reading.in_percent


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
    apart = difference(level, other_level, max(one.sigma, other.sigma))
    if not is_clear(apart, max(one.reading.tolerance, other.reading.tolerance)):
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
        Level(value, error if folds > 1 else None, folds) for value, error in zip(values, errors, strict=True)
    ]
