"""A search's level and outline, and whether two searches differ."""

from lcreport.analysis.stats.differences import Difference, fold_difference
from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.training.levels import DRIFT_SHARE
from lcreport.core.results import Level, Mark, SeedNoise
from lcreport.core.search import SearchReading
from lcreport.core.values import Point


def level_of_score(score: Point[float]) -> Level:
    return Level(
        value=score.val.mean,
        se=score.level_se(),
        folds=max(1, score.folds // score.repeats),
        scores=score.val.scores or (),
    )


def level_of_search(search: SearchReading, sigma: float) -> Level | None:
    score = search.best and search.trials[search.best.trial].score
    return level_of_score(score) if score else None


def outline_of_search(search: SearchReading) -> list[Mark]:
    """The better half of the trials, rising to the best."""
    ranked = search.ranked
    better = ranked[: max(2, len(ranked) // 2)]
    return [Mark(position, trial.value) for position, trial in enumerate(reversed(better))]


def search_difference(
    search: SearchReading, now: Level, then: Level, sigma: float, _: SeedNoise | None
) -> Difference:
    """Without folds or seeds on either side, only more than another seed could bring is firm."""
    found = fold_difference(now, then, sigma, search.tolerance)
    if found.noise is not None or search.tolerance_is_given:
        return found
    top = search.bounds[1] if search.sign > 0 else None
    remaining = abs(then.value) if top is None else min(abs(top - then.value), abs(then.value))
    return found._replace(firm=beyond(abs(found.value), DRIFT_SHARE * remaining))
