"""Student's t, for differences between means of few folds."""

import math
from functools import cache

NORMAL_FROM = 200  # degrees of freedom


def welch_freedom(first: float, first_folds: int, second: float, second_folds: int) -> int:
    """Welch–Satterthwaite degrees of freedom for two standard errors, rounded down."""
    total = math.hypot(first, second)
    if total == 0:
        return first_folds + second_folds - 2
    inverse = (first / total) ** 4 / (first_folds - 1) + (second / total) ** 4 / (second_folds - 1)
    return max(1, math.floor(1 / inverse + 1e-9))


@cache
def t_multiplier(sigma: float, freedom: int) -> float:
    """The t that chance exceeds as rarely as a normal variable exceeds `sigma`."""
    if freedom >= NORMAL_FROM:
        return sigma
    wanted = math.erf(sigma / math.sqrt(2))
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _share_within(angle, freedom) < wanted else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _share_within(angle: float, freedom: int) -> float:
    """P(|T| < √ν·tan θ), by the finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    odd = freedom % 2
    cosine = math.cos(angle)
    term, series = cosine**odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    series *= math.sin(angle)
    return 2 / math.pi * (angle + series) if odd else series
