"""Small networks that turn a curve's features into the shape of its forecast and range."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from lcreport.core.values import Floats

# A forecast is a sum of ramps, 1 − exp(−doublings / pace). Each starts at 0 and levels off.
PACES = np.array([0.4, 1.5, 5.0])
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")  # written by benchmarks/fit_forecast.py
SIGNED_OUTPUTS = len(PACES) + 2
OUTPUTS = SIGNED_OUTPUTS + 2 * (len(PACES) + 1)


class Network(Struct, frozen=True):
    """An ensemble. Weights are [member, in, out] and biases [member, 1, out], for each layer."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def layers(self, features: Floats) -> list[Floats]:
        """The input and every layer's output. The last is [member, curve, output]."""
        values = [features]
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values.append(np.tanh(values[-1] @ weight + bias))
        return [*values, values[-1] @ self.weights[-1] + self.biases[-1]]


class Shape(NamedTuple):
    """What the networks say of a curve, in its own unit. The last axis holds coefficients."""

    gain: Floats  # of the ramps alone, so the forecast starts from the measured level
    quartiles: Floats  # lower and upper, of the true gain from 4× the rows
    # Of a constant and the ramps. All positive, so the range holds the forecast and never narrows.
    below: Floats
    above: Floats

    @classmethod
    def of(cls, outputs: Floats) -> "Shape":
        signed, positive = np.sinh(outputs[..., :SIGNED_OUTPUTS]), np.exp(outputs[..., SIGNED_OUTPUTS:])
        ramp_count = len(PACES)
        return cls(
            signed[..., :ramp_count],
            signed[..., ramp_count:],
            positive[..., : ramp_count + 1],
            positive[..., ramp_count + 1 :],
        )


def ramps(doublings: Floats) -> Floats:
    """A constant and the ramps at each horizon, along a new first axis."""
    return np.array([np.ones_like(doublings), *(-np.expm1(-doublings / pace) for pace in PACES.tolist())])


@cache
def fitted_network() -> Network:
    with np.load(WEIGHTS_FILE) as stored:
        arrays = [stored[name].astype(np.float64) for name in stored.files]
    return Network(tuple(arrays[::2]), tuple(arrays[1::2]))
