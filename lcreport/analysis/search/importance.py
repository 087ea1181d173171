"""How much of the variation in a search's scores each setting accounts for.

A Gaussian process is fitted to the scores, with the kernel s · Π(1 + k_j): one factor for each setting j. Each k_j is
centred over the values tried, so the fitted surface falls apart into main effects and interactions whose variances
have a closed form. An interaction is shared equally among its settings. What the surface leaves unexplained is
nobody's, so the shares add up to less than 1 where scores are noisy.
"""

from collections.abc import Sequence

import numpy as np

from lcreport.analysis.search.ranges import Range
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.core.search import Trial
from lcreport.core.values import Floats

LEAST_TRIALS = 6
MOST_TRIALS = 160  # the cost is cubic in them; more are thinned evenly by rank
LENGTHS = (0.5, 0.15)  # of a broad and of a narrow effect, as shares of a setting's range
FAR_OUT = 3  # interquartile ranges beyond the worse quartile, where poor scores are capped
STEPS, RATE = 50, 0.25
LEAST_NOISE = 1e-4
PRIOR_PULL = 0.03  # on the logarithm of each weight, towards where it starts


def importances(ranked: Sequence[Trial], ranges: Sequence[Range], sign: int) -> list[float] | None:
    """A share for each range, from complete trials, best first. None where they are too few to tell."""
    if len(ranked) < LEAST_TRIALS or not ranges:
        return None
    trials = [ranked[at] for at in spaced_by_rank(len(ranked), MOST_TRIALS)]
    scores = _standardised(np.array([-sign * trial.value for trial in trials]))
    if not scores.any():
        return [0.0] * len(ranges)
    kernels = np.array([_kernels(tried, trials) for tried in ranges])  # setting, length, trial, trial
    weights, scale, noise = _fitted(kernels, scores)
    parts = np.einsum("jl,jlab->jab", weights, kernels)
    covariance = scale * np.prod(1 + parts, axis=0) + noise * np.eye(len(scores))
    pulls = np.linalg.solve(covariance, scores)
    variances = _shared_variances(parts, scale * pulls)
    explained = max(0.0, 1 - noise)
    total = variances.sum()
    return [round(float(explained * variance / total), 3) if total > 0 else 0.0 for variance in variances]


def _standardised(badness: Floats) -> Floats:
    """A few dreadful scores must not be all the variation that there is."""
    low, high = np.quantile(badness, [0.25, 0.75])
    if high > low:
        badness = np.minimum(badness, high + FAR_OUT * (high - low))
    return (badness - badness.mean()) / badness.std() if np.ptp(badness) > 0 else np.zeros(len(badness))


def _kernels(tried: Range, trials: Sequence[Trial]) -> list[Floats]:
    """How alike each two trials are in one setting. It has no effect on a trial that it does not apply to."""
    values = [trial.params.get(tried.name) for trial in trials]
    applies = np.array([tried.name in trial.params for trial in trials])
    places = np.array(
        [tried.place(value) if has else None for value, has in zip(values, applies, strict=True)], float
    )
    labels = np.array([repr(value) for value in values])
    distances = places[:, None] - places[None, :]
    centring = np.diag(applies.astype(float)) - np.outer(applies, applies) / max(1, applies.sum())
    kernels = []
    for length in LENGTHS:
        alike = np.where(
            np.isnan(distances), labels[:, None] == labels, np.exp(-0.5 * (distances / length) ** 2)
        )
        centred = centring @ alike @ centring
        size = np.trace(centred) / len(trials)
        kernels.append(centred / size if size > 1e-9 else np.zeros_like(centred))
    return kernels


def _fitted(kernels: Floats, scores: Floats) -> tuple[Floats, float, float]:
    """The kernels' weights, the scale and the noise under which the scores are likeliest, by Adam on their logs."""
    settings, count = len(kernels), len(scores)
    start = np.log([*[0.3 / settings, 0.03 / settings] * settings, 2.0, 0.1])
    logs, mean, square = start.copy(), np.zeros(len(start)), np.zeros(len(start))
    flat = kernels.reshape(settings, len(LENGTHS), -1)
    for step in range(1, STEPS + 1):
        weights, (scale, noise) = np.exp(logs[:-2]).reshape(settings, -1), np.exp(logs[-2:])
        factors = 1 + (weights[:, None, :] @ flat)[:, 0]
        factors[factors == 0] = 1e-12
        signal = scale * factors.prod(axis=0)
        inverse = np.linalg.inv(signal.reshape(count, count) + (noise + LEAST_NOISE) * np.eye(count))
        pulls = inverse @ scores
        # The slope of the log likelihood in any θ is ½ Σ (ααᵀ − K⁻¹) ∘ ∂K/∂θ.
        misfit = (np.outer(pulls, pulls) - inverse) / 2
        weighted = misfit.ravel() * signal
        by_weight = weights * (flat @ (weighted / factors)[:, :, None])[:, :, 0]
        slope = np.array([*by_weight.ravel(), weighted.sum(), noise * np.trace(misfit)])
        slope -= PRIOR_PULL * (logs - start)
        mean, square = 0.8 * mean + 0.2 * slope, 0.95 * square + 0.05 * slope**2
        logs += RATE * mean / (1 - 0.8**step) / (np.sqrt(square / (1 - 0.95**step)) + 1e-8)
    found = np.exp(logs)
    return found[:-2].reshape(settings, -1), float(found[-2]), float(found[-1]) + LEAST_NOISE


def _shared_variances(parts: Floats, pulls: Floats) -> Floats:
    """Each setting's main effect, plus 1/k of each interaction of k settings that it is in: 1/k = ∫ t^(k−1) dt."""
    moments = parts @ parts / len(pulls)
    pairs = np.outer(pulls, pulls)
    variances = np.zeros(len(parts))
    for node, weight in zip(*np.polynomial.legendre.leggauss(4), strict=True):
        factors = 1 + (node + 1) / 2 * moments
        factors[factors == 0] = 1e-12
        variances += weight / 2 * (moments / factors * (pairs * factors.prod(axis=0))).sum(axis=(1, 2))
    return np.maximum(variances, 0)
