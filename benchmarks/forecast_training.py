"""Fit an ensemble by pinball loss. The size forecast and the run forecast are both fitted here."""

import math
from collections.abc import Collection
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import NamedTuple
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from lcreport.analysis.forecast.ensemble import Ensemble, coefficients
from lcreport.core.values import Floats

BATCH = 256
MEMBERS_IN_TRIALS = 3  # cross-validation fits ten ensembles, so each is smaller than the one that is shipped
DRAWS = 2_000_000  # examples are repeated up to this number, each as often as its weight says


class Recipe(NamedTuple):
    """The networks' coefficients times `basis` are their guesses. Each guess aims at one quantile of one truth."""

    basis: Floats  # [coefficient, guess]
    quantiles: Floats  # [guess]
    signed: int  # how many coefficients may be negative
    members: int
    hidden: tuple[int, ...]
    steps: int
    learning_rate: float
    weight_decay: float
    jitter: float  # the SD of the noise that is added to the features
    damping: float  # a guess counts in proportion to its size to the power of minus this


class Examples(NamedTuple):
    """One row for each view of a curve. Truths are gains in the view's own unit."""

    families: NDArray[np.str_]
    weights: Floats  # [view]
    features: Floats  # [view, feature]
    truths: Floats  # [view, guess]
    counts: Floats  # [view, guess]: how much each guess counts, and 0 where the curve has ended

    @classmethod
    def of(cls, rows: list[tuple], weight: float) -> "Examples":
        """From rows in the order of the fields. Their weights are scaled to a mean of `weight`."""
        families, *numbers = zip(*rows, strict=True)
        weights, *others = (np.array(column, np.float32) for column in numbers)
        return cls(np.array(families), weights * (weight / weights.mean()), *others)

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def loss_gradient(outputs: Floats, truths: Floats, counts: Floats, recipe: Recipe) -> Floats:
    """Of the pinball loss, by the networks' outputs."""
    basis = recipe.basis.astype(np.float32)
    values = coefficients(outputs, recipe.signed)
    guesses = values @ basis
    # This averages zero when the quantile's share of the truths lies below their guesses.
    by_guess = ((truths < guesses) - recipe.quantiles.astype(np.float32)) * counts
    if recipe.damping:
        by_guess *= (abs(guesses) + 0.1) ** -recipe.damping
    # exp is its own derivative, and that of sinh is √(1 + sinh²).
    values[..., : recipe.signed] = np.sqrt(1 + values[..., : recipe.signed] ** 2)
    return by_guess @ basis.T * values


def backpropagate(model: Ensemble, layers: list[Floats], gradient: Floats) -> list[Floats]:
    """Gradients of the weights, then of the biases."""
    weights, biases, ones = [], [], np.ones((1, BATCH), np.float32)
    for weight, values in zip(model.weights[::-1], layers[-2::-1], strict=True):
        weights.insert(0, values.mT @ gradient)
        biases.insert(0, ones @ gradient)
        if values is not layers[0]:
            gradient = gradient @ weight.mT * (values > 0)
    return weights + biases


def fit(examples: Examples, recipe: Recipe, without: Collection[str] = ()) -> Ensemble:
    """AdamW with a falling rate. Each member has its own start and batches. The families `without` stay unseen."""
    rng = np.random.default_rng(0)
    cumulative = np.cumsum(examples.weights * ~np.isin(examples.families, list(without)), dtype=float)
    draws = np.searchsorted(cumulative, (np.arange(DRAWS) + 0.5) / DRAWS * cumulative[-1])
    members, inputs = recipe.members, examples.features.shape[1]
    jitters = recipe.jitter * rng.standard_normal((50_000, inputs), np.float32)
    shapes = list(pairwise([inputs, *recipe.hidden, len(recipe.basis)]))
    model = Ensemble(
        tuple(rng.standard_normal((members, i, o), np.float32) / math.sqrt(i) for i, o in shapes),
        tuple(np.zeros((members, 1, o), np.float32) for _, o in shapes),
    )
    model.weights[-1][:] *= 0.1  # so that every curve starts with much the same forecast
    parameters = [*model.weights, *model.biases]
    means, squares = ([np.zeros_like(array) for array in parameters] for _ in range(2))
    for step in range(1, recipe.steps + 1):
        batch = draws[rng.integers(DRAWS, size=(members, BATCH))]
        features, truths, counts = (column.take(batch, axis=0) for column in examples[2:])
        first = rng.integers(len(jitters) - BATCH)
        layers = model.layers(features + jitters[first : first + BATCH])
        gradients = backpropagate(model, layers, loss_gradient(layers[-1], truths, counts, recipe))
        rate = recipe.learning_rate * min(step / 100, 1 - step / recipe.steps)
        for weight in model.weights:
            weight *= 1 - rate * recipe.weight_decay
        for array, change, mean, square in zip(parameters, gradients, means, squares, strict=True):
            change += 1e-12  # a dead unit's averages would sink to subnormal numbers, which are slow
            mean += 0.1 * (change - mean)
            square += 0.01 * (change**2 - square)
            array -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return model


def fitted_without(families: Collection[str], examples: Examples, recipe: Recipe) -> AbstractContextManager:
    """Inside this context, lcreport forecasts with networks that have not seen these families."""
    model = fit(examples, recipe._replace(members=MEMBERS_IN_TRIALS), without=families)
    return mock.patch("lcreport.analysis.forecast.ensemble.fitted", lambda kind: model)
