"""Rank the models that share a metric, and find where one overtakes another."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.kinds import ANALYSTS, difference, level_of
from lcreport.analysis.stats.differences import Difference
from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.names import plain_name
from lcreport.core.readings import SizeReading
from lcreport.core.report import Comparison, Crossover, Standing
from lcreport.core.results import BROKEN_VERDICTS, Level

LEADERS = 6  # drawn with a dash pattern of their own, and searched for crossovers
OPENING_RATIO = 1.2
_DATA_NAME = re.compile(
    r"(^|[._/])(dataset(_name)?|data|task(_name)?|env(_id|_name)?|num_classes)$", re.IGNORECASE
)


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
            if _can_compete(reading) and (level := ranked_level(reading, model.rules.sigma)):
                entrant = _Entrant(model_index, curve_index, reading, level, model.rules.sigma)
                fields[model.task, *_axes(reading)].setdefault(model_index, entrant)
    groups = [group for field in fields.values() for group in _by_kinship(list(field.values()), models)]
    return tuple(_comparison(group, models) for group in groups if len(group) > 1)


def ranked_level(reading: Reading, sigma: float) -> Level | None:
    """An unfinished run is ranked by its forecast, and not at all before it has one."""
    level = level_of(reading, sigma)
    return ANALYSTS[reading.kind].final_level(reading, level) if level else None


def leaves_out_other_tasks(comparison: Comparison, models: Sequence[Model]) -> bool:
    """Whether other models log the same loss, but showed no task in common with these."""
    ranked = {standing.model for standing in comparison.standings}
    first = models[comparison.standings[0].model].curves[comparison.standings[0].curve]
    others = (model for index, model in enumerate(models) if index not in ranked and model.task is None)
    return comparison.task is None and any(
        _can_compete(curve) and _axes(curve) == _axes(first) and ranked_level(curve, model.rules.sigma)
        for model in others
        for curve in model.curves
    )


def behind_best(comparison: Comparison, models: Sequence[Model]) -> list[Difference | None]:
    """Each standing's score minus that of the first, by the test that ranked them."""
    entrants = []
    for standing in comparison.standings:
        model = models[standing.model]
        reading, sigma = model.curves[standing.curve], model.rules.sigma
        level = ranked_level(reading, sigma)
        entrants.append(level and _Entrant(standing.model, standing.curve, reading, level, sigma))
    best, *others = entrants
    return [None, *(_apart(one, one.level, best, best.level) if one and best else None for one in others)]


def _by_kinship(entrants: list[_Entrant], models: Sequence[Model]) -> list[list[_Entrant]]:
    """A loss means something else in every task. Without a declared task, runs must show that they share one."""
    first = entrants[0]
    if not first.reading.is_objective or models[first.model].task is not None:
        return [entrants]
    parents = list(range(len(entrants)))

    def root(position: int) -> int:
        while parents[position] != position:
            parents[position] = position = parents[parents[position]]
        return position

    holders: dict[object, int] = {}
    for position, entrant in enumerate(entrants):
        for trait in _traits(models[entrant.model], entrant.reading):
            parents[root(position)] = root(holders.setdefault(trait, position))
    groups: dict[int, list[_Entrant]] = defaultdict(list)
    for position, entrant in enumerate(entrants):
        groups[root(position)].append(entrant)
    return list(groups.values())


def _traits(model: Model, reading: Reading) -> Iterator[object]:
    """Two runs that share any of these are taken to share a task."""
    yield from (("rivals", plain_name(name)) for name in (model.name, model.rival) if name)
    # Diagnostics come and go between runs, so only the losses and scores with a known direction count.
    known = [curve for curve in model.curves if curve.kind == reading.kind and not curve.direction_is_guessed]
    columns = frozenset((curve.metric, curve.logged_as) for curve in known)
    yield from (("file", source, columns) for source in reading.sources)
    if reading.hyperparameters:
        names_data = {key: value for key, value in reading.hyperparameters.items() if _DATA_NAME.search(key)}
        yield "script", columns, frozenset(reading.hyperparameters), frozenset(names_data.items())
        return
    # Runs on one task start from about the same loss. Some logs also score the untrained model first.
    values = reading.values()[:2].tolist()
    for opening in values if len(values) > 1 and values[0] > 2 * values[1] else values[:1]:
        if opening > 0:
            size = math.floor(math.log(opening, OPENING_RATIO))
            yield from (("opening", columns, size + shift) for shift in (0, 1))  # so that no edge parts two


def _can_compete(reading: Reading) -> bool:
    drawable = reading.x_axis is not None and not reading.is_empty and reading.verdict not in BROKEN_VERDICTS
    return drawable and reading.counts and reading.segment is None


def _axes(reading: Reading) -> tuple[object, ...]:
    return reading.scale, reading.x_axis


def _comparison(entrants: list[_Entrant], models: Sequence[Model]) -> Comparison:
    entrants.sort(key=lambda entrant: -entrant.reading.sign * entrant.level.value)
    standings = []
    head, rank = entrants[0], 1
    for place, (before, entrant) in enumerate(pairwise([head, *entrants]), 1):
        # Ties are not transitive, so each model is tested against the head of its group.
        if _lead(head, head.level, entrant, entrant.level) and _printed(entrant) != _printed(before):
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


def _printed(entrant: _Entrant) -> float:
    """The score to the digits in which it is shown. Two that look alike never get different ranks."""
    return round(entrant.level.value, -math.floor(math.log10(entrant.reading.tolerance / 10) + 1e-9))


def _apart(one: _Entrant, level: Level, other: _Entrant, other_level: Level) -> Difference | None:
    wider = max(one.reading, other.reading, key=lambda reading: reading.tolerance)
    if one.reading.is_unfinished or other.reading.is_unfinished:
        # The spread of seeds says nothing of how far off a forecast may be.
        level, other_level = (replace(side, scores=()) for side in (level, other_level))
    return difference(wider, level, other_level, max(one.sigma, other.sigma))


def _lead(one: _Entrant, level: Level, other: _Entrant, other_level: Level) -> int:
    """1 where `one` is clearly ahead, −1 where clearly behind, else 0."""
    apart = _apart(one, level, other, other_level)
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
