"""Whether two scores over folds differ. Changes, rivals and rankings share this test."""

import math
from typing import NamedTuple

from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.stats.student import t_multiplier, welch_freedom
from lcreport.core.results import Level
from lcreport.core.values import Stat


class Difference(NamedTuple):
    value: float  # the first score minus the second
    noise: float | None
    clear: bool  # beyond both noise and tolerance
    firm: bool = True  # the noise is known well enough to decide a gate
    paired: bool = False


def fold_difference(first: Level, second: Level, sigma: float, tolerance: float) -> Difference:
    """Fold by fold where the folds are the same, since a hard fold is hard for both."""
    value = first.value - second.value
    noise, paired = _unpaired_noise(first, second, sigma), _paired_noise(first, second, sigma)
    # Files seldom say which rows a fold held. The paired test is valid whether or not they were the same,
    # and it is the sharper one only where the folds agree on which of them are hard.
    is_paired = paired is not None and noise is not None and paired < noise
    if is_paired:
        noise = paired
    return Difference(value, noise, beyond(abs(value), max(tolerance, noise or 0.0)), paired=is_paired)


def sigma_among(sigma: float, tests: int) -> float:
    """The sigma at which any of so many tests errs as rarely as one does at `sigma` (Bonferroni)."""
    chance = math.erfc(sigma / math.sqrt(2)) / 2
    if tests <= 1 or chance < 1e-12:
        return sigma
    from statistics import NormalDist

    return -NormalDist().inv_cdf(chance / tests)


def _unpaired_noise(first: Level, second: Level, sigma: float) -> float | None:
    """A side with no error of its own is taken to be as noisy as the other."""
    known = [level for level in (first, second) if level.se is not None]
    if not known:
        return None
    one, other = known[0], known[-1]
    errors = one.se or 0.0, other.se or 0.0
    if one.folds and other.folds and min(one.folds, other.folds) > 1:
        sigma = t_multiplier(sigma, welch_freedom(errors[0], one.folds, errors[1], other.folds))
    elif first.folds_id is not None and first.folds_id == second.folds_id:
        return sigma * max(errors)  # one validation set serves both, so its error counts once
    return sigma * math.hypot(*errors)


def _paired_noise(first: Level, second: Level, sigma: float) -> float | None:
    folds = min(first.folds or 1, second.folds or 1)
    are_other_folds = first.folds_id and second.folds_id and first.folds_id != second.folds_id
    if are_other_folds or folds < 2 or not 2 <= len(first.scores) == len(second.scores):
        return None
    steps = Stat.of([one - other for one, other in zip(first.scores, second.scores, strict=True)])
    return t_multiplier(sigma, folds - 1) * (steps.sd or 0.0) / math.sqrt(folds)
