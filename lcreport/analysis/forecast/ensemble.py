"""Small networks that turn a curve's features into the coefficients of its forecast and range."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct

from lcreport.core.values import Floats

Kind = Literal["size", "run"]
LARGEST_OUTPUT = 8.0  # far beyond any that was fitted; it keeps exp finite on a curve unlike all others


class Ensemble(Struct, frozen=True):
    """Weights are [member, in, out] and biases [member, 1, out], for each layer."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def layers(self, features: Floats) -> list[Floats]:
        """The input and every layer's output. The last is [member, curve, output]."""
        values = [features]
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values.append(np.maximum(values[-1] @ weight + bias, 0))
        return [*values, values[-1] @ self.weights[-1] + self.biases[-1]]

    def answer(self, features: Floats, signed: int) -> Floats:
        """The members' mean coefficients for one curve."""
        each = coefficients(self.layers(features[None])[-1], signed)
        mean: Floats = each.sum(axis=(0, 1)) / len(each)
        return mean


def coefficients(outputs: Floats, signed: int) -> Floats:
    """The first `signed` may have either sign, and the rest are positive. All can span orders of magnitude."""
    outputs = outputs.clip(-LARGEST_OUTPUT, LARGEST_OUTPUT)
    return np.concatenate([np.sinh(outputs[..., :signed]), np.exp(outputs[..., signed:] - 1.5)], axis=-1)


def weights_file(kind: Kind) -> Path:
    """Written by benchmarks/fit_forecast.py."""
    return Path(__file__).with_name(f"{kind}_weights.npz")


@cache
def fitted(kind: Kind) -> Ensemble:
    with np.load(weights_file(kind)) as stored:
        arrays = [stored[name].astype(np.float64) for name in stored.files]
    return Ensemble(tuple(arrays[::2]), tuple(arrays[1::2]))
