"""How each kind of curve is analysed. All that judges a whole model goes through this table."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from lcreport.analysis.advice import Advice
from lcreport.analysis.stats.differences import Difference, fold_difference
from lcreport.analysis.stats.levels import outline_of_points
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.analysis.training.levels import final_level_of_run
from lcreport.base.lazy import LazyTable
from lcreport.core.kinds import MeasuredCurve, Reading
from lcreport.core.results import Level, Mark, SeedNoise
from lcreport.core.settings import Rules

OUTLINE_POINTS = 48


def _over_folds(reading: Reading, now: Level, then: Level, sigma: float, _: SeedNoise | None) -> Difference:
    return fold_difference(now, then, sigma, reading.tolerance)


class Analyst(NamedTuple):
    """Each function takes curves or readings of its own kind."""

    read: Callable[[Sequence[Any], Rules], Sequence[Reading]]  # all of one model's curves of this kind
    advise: Callable[[Any, float], Advice]
    level: Callable[[Any, float], Level | None]
    outline: Callable[[Any], Sequence[Mark]] = outline_of_points
    difference: Callable[[Any, Level, Level, float, SeedNoise | None], Difference | None] = _over_folds
    seed_noise: Callable[[Level, SeedNoise | None], SeedNoise | None] = lambda level, known: None
    final_level: Callable[[Any, Level], Level | None] = lambda reading, level: level  # by which it is ranked


def _size() -> Analyst:
    from lcreport.analysis.size.advice import advise_size
    from lcreport.analysis.size.reading import level_of_size, read_sizes

    return Analyst(read_sizes, advise_size, level_of_size)


def _iteration() -> Analyst:
    from lcreport.analysis.training.advice import advise_run
    from lcreport.analysis.training.levels import (
        level_of_run,
        outline_of_run,
        pooled_seed_noise,
        run_difference,
    )
    from lcreport.analysis.training.reading import read_runs

    return Analyst(
        read_runs,
        advise_run,
        level_of_run,
        outline_of_run,
        run_difference,
        pooled_seed_noise,
        final_level_of_run,
    )


def _parameter() -> Analyst:
    from lcreport.analysis.parameter import advise_parameter, level_of_parameter, read_parameter

    return Analyst(
        lambda curves, rules: [read_parameter(curve, rules) for curve in curves],
        advise_parameter,
        level_of_parameter,
    )


def _search() -> Analyst:
    from lcreport.analysis.search.levels import level_of_search, outline_of_search, search_difference
    from lcreport.analysis.search.reading import advise_search, read_searches

    return Analyst(read_searches, advise_search, level_of_search, outline_of_search, search_difference)


ANALYSTS = LazyTable(size=_size, iteration=_iteration, parameter=_parameter, search=_search)


def read_curves(curves: Sequence[MeasuredCurve], rules: Rules) -> list[Reading]:
    """The readings of one model's curves, in their order."""
    found = {
        kind: iter(ANALYSTS[kind].read([curve for curve in curves if curve.kind == kind], rules))
        for kind in {curve.kind for curve in curves}
    }
    return [next(found[curve.kind]) for curve in curves]


def level_of(reading: Reading, sigma: float) -> Level | None:
    return ANALYSTS[reading.kind].level(reading, sigma)


def outline_of(reading: Reading) -> tuple[Mark, ...]:
    """The course of the level in a few points, for drawing it small or beside another curve."""
    marks = ANALYSTS[reading.kind].outline(reading)
    return tuple(marks[index] for index in spaced_by_rank(len(marks), OUTLINE_POINTS))


def difference(
    reading: Reading, now: Level, then: Level, sigma: float, known: SeedNoise | None = None
) -> Difference | None:
    """`now` is the reading's own level. None where the two cannot be fairly compared."""
    analyst = ANALYSTS[reading.kind]
    return analyst.difference(reading, now, then, sigma, known or analyst.seed_noise(then, None))
