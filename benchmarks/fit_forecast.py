"""Refit the forecast's networks on LCDB and write their weights into the package.

usage: python benchmarks/fit_forecast.py
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from forecast_data import SEEDS, Run, linear_grid, load_runs
from msgspec.structs import replace
from numpy.typing import NDArray

from lcreport.analysis.forecast.features import describe
from lcreport.analysis.forecast.network import OUTPUTS, WEIGHTS_FILE, Network, Shape, ramps
from lcreport.core.readings import MAX_HORIZON, MIN_FORECAST_SIZES
from lcreport.core.values import Floats

VIEWS_PER_RUN = {"accuracy": 100, "auc": 30, "f1": 30}
TRUTHS = 11  # LCDB's sizes are half a doubling apart, so this reaches from 1× to 32×
FOURFOLD = 4  # the truth at 4×
MEMBERS = 8
HIDDEN = (32, 32)
STEPS = 8000
BATCH = 256
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.01
TAIL = 0.05  # the share of truths to leave on each side of the range
QUARTILES = np.array([0.25, 0.75])
# Of the other losses, against the median's.
RANGE_WEIGHT = 0.3
QUARTILE_WEIGHT = 1.0


class Examples(NamedTuple):
    """One row for each view of a run. Gains are in the view's own unit."""

    families: NDArray[np.str_]
    features: Floats
    doublings: Floats  # [view, truth]
    gains: Floats  # [view, truth]
    weights: Floats  # [view, truth], 0 where the run has ended

    def without(self, families: list[str]) -> "Examples":
        keep = ~np.isin(self.families, families)
        return Examples(*(column[keep] for column in self))


def draw_sizes(sizes: Floats, rng: np.random.Generator) -> NDArray[np.intp]:
    """A cut of a run, on a grid such as people measure. Late cuts are the more usual."""
    latest = len(sizes) - 2
    earliest = max(latest - 7, 2) if rng.random() < 0.6 else 2
    every = np.arange(rng.integers(earliest, latest + 1) + 1)
    match rng.choice(4, p=[0.35, 0.25, 0.1, 0.3]):
        case 0:
            return every
        case 1:
            return linear_grid(sizes[every], 5)
        case 2:
            return linear_grid(sizes[every], 10)
        case _:
            return every[:: -rng.choice([1, 1, 2, 2, 3, 4])][: rng.choice([3, 3, 4, 4, 5, 6, 8])][::-1]


def draw_example(run: Run, rng: np.random.Generator) -> tuple[Floats, Floats, Floats, Floats] | None:
    """Part of a run as someone might have saved it, and what came later. None where repeats are missing."""
    shown = draw_sizes(run.sizes, rng)
    first = rng.integers(SEEDS) * SEEDS
    folds = slice(first, first + rng.choice([1, 2, 3, 5, 10], p=[0.22, 0.05, 0.1, 0.58, 0.05]))
    unseen = np.isfinite(np.delete(run.val, folds, axis=1)).any(axis=1)
    if len(shown) < MIN_FORECAST_SIZES or not run.has(shown, folds) or not unseen.all():
        return None
    curve = run.curve(shown, folds, sds=rng.random() > 0.1, train=rng.random() > 0.15)
    view = describe(curve if rng.random() > 0.35 else replace(curve, bounds=(None, None)))
    ahead = np.minimum(shown[-1] + np.arange(TRUTHS), len(run.sizes) - 1)
    doublings = np.log2(run.sizes[ahead] / run.sizes[shown[-1]])
    counts = (np.diff(ahead, prepend=-1) > 0) & (doublings < math.log2(MAX_HORIZON) + 0.1)
    gains = (curve.sign * run.truth(folds)[ahead] - view.level) / view.unit
    # Halfway between errors in the curve's unit, where flat curves would rule, and in the metric's.
    return view.features, doublings, gains, counts * math.sqrt(view.unit / counts.sum())


def make_examples() -> Examples:
    rng = np.random.default_rng(0)
    families, rows = [], []
    for metric, views in VIEWS_PER_RUN.items():
        for run in load_runs(metric):
            drawn = [example for _ in range(views) if (example := draw_example(run, rng))]
            families += [run.family] * len(drawn)
            rows += drawn
    features, doublings, gains, weights = (np.array(column, np.float32) for column in zip(*rows, strict=True))
    # A family of many data sets counts for more than a lone one, but far less than in proportion.
    _, family, family_sizes = np.unique(families, return_inverse=True, return_counts=True)
    weights /= np.sqrt(family_sizes[family, None] / family_sizes.mean())
    return Examples(np.array(families), features, doublings, gains, weights)


def pinball_slope(truth: Floats, guess: Floats, quantile: float | Floats) -> Floats:
    """By the guess. It averages zero when that share of the truths lies below their guesses."""
    return (truth < guess) - np.float32(quantile)


def loss_gradient(outputs: Floats, basis: Floats, gains: Floats, weights: Floats) -> Floats:
    """Of the pinball losses on the median, the range's ends and the quartiles, by the networks' outputs."""
    shape = Shape.of(outputs)
    expected = np.vecmat(shape.gain, basis[..., 1:, :])
    by_median = weights * pinball_slope(gains, expected, 0.5)
    by_low = weights * pinball_slope(gains, expected - np.vecmat(shape.below, basis), TAIL) * RANGE_WEIGHT
    by_high = (
        weights * pinball_slope(gains, expected + np.vecmat(shape.above, basis), 1 - TAIL) * RANGE_WEIGHT
    )
    fourfold = gains[..., [FOURFOLD]] - gains[..., :1]
    by_quartiles = (
        weights[..., [FOURFOLD]] * pinball_slope(fourfold, shape.quartiles, QUARTILES) * QUARTILE_WEIGHT
    )
    # exp is its own derivative, and that of sinh is √(1 + sinh²).
    by_outputs = [
        np.matvec(basis[..., 1:, :], by_median + by_low + by_high) * np.hypot(1, shape.gain),
        by_quartiles * np.hypot(1, shape.quartiles),
        np.matvec(basis, -by_low) * shape.below,
        np.matvec(basis, by_high) * shape.above,
    ]
    return np.concatenate(by_outputs, axis=-1)


def backpropagate(model: Network, layers: list[Floats], gradient: Floats) -> list[Floats]:
    """Gradients of the weights, then of the biases."""
    weights, biases = [], []
    for weight, values in zip(model.weights[::-1], layers[-2::-1], strict=True):
        weights.insert(0, values.mT @ gradient)
        biases.insert(0, gradient.sum(axis=1, keepdims=True))
        gradient = gradient @ weight.mT * (1 - values**2)
    return weights + biases


def fit(examples: Examples) -> Network:
    """AdamW with a falling rate. Each member has its own start and its own batches."""
    rng = np.random.default_rng(0)
    shapes = list(pairwise([examples.features.shape[1], *HIDDEN, OUTPUTS]))
    model = Network(
        tuple(rng.standard_normal((MEMBERS, i, o), np.float32) * (0.5 / math.sqrt(i)) for i, o in shapes),
        tuple(np.zeros((MEMBERS, 1, o), np.float32) for _, o in shapes),
    )
    parameters = [*model.weights, *model.biases]
    means, squares = ([np.zeros_like(array) for array in parameters] for _ in range(2))
    basis = np.ascontiguousarray(ramps(examples.doublings).swapaxes(0, 1))
    for step in range(1, STEPS + 1):
        batch = rng.integers(len(basis), size=(MEMBERS, BATCH))
        layers = model.layers(examples.features[batch])
        gradient = loss_gradient(layers[-1], basis[batch], examples.gains[batch], examples.weights[batch])
        gradients = backpropagate(model, layers, gradient)
        rate = LEARNING_RATE * min(step / 200, 1 - step / STEPS)
        for weight in model.weights:
            weight *= 1 - rate * WEIGHT_DECAY
        for array, change, mean, square in zip(parameters, gradients, means, squares, strict=True):
            mean += 0.1 * (change - mean)
            square += 0.01 * (change**2 - square)
            array -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return model


def main() -> None:
    examples = make_examples()
    model = fit(examples)
    arrays = [array for layer in zip(model.weights, model.biases, strict=True) for array in layer]
    np.savez(WEIGHTS_FILE, *(array.astype(np.float16) for array in arrays))
    print(f"Fitted {sum(array.size for array in arrays):,} weights on {len(examples.gains):,} views.")


if __name__ == "__main__":
    main()
