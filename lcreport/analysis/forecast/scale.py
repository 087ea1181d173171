"""The scale on which forecasts are made: free of the metric's unit and direction."""

import math

import numpy as np
from msgspec import Struct

from lcreport.base.limits import TINY
from lcreport.core.curves import BaseCurve
from lcreport.core.values import Floats

# The error is padded before its log is taken, so that a perfect score has a log error too.
PAD_OF_ERROR = 0.02
PAD_OF_BOUNDS = 0.03  # of the distance between them; with one bound, of the recent movement
FURTHEST = 1e30  # times the room: a value that blew up counts as no further off than this
SMALLEST_UNIT = 0.001  # of gain, so that a constant curve has a unit too


class Scale(Struct, frozen=True):
    """Turns values into gains over `level`, and back. A gain of 0.1 is an improvement of about 10%.

    Where the metric has a perfect value, the gain is the fall in log error, so a power law is a straight
    line. Elsewhere it is the plain difference. `level`, `worst` and `perfect` are multiplied by `sign`, so
    that higher is better, and a bound that the metric lacks is infinite.
    """

    sign: int
    level: float
    worst: float
    perfect: float
    room: float  # what a gain is a share of

    @classmethod
    def of(cls, curve: BaseCurve, level: float, movement: float) -> "Scale":
        """`movement` is how far the curve moved lately. It stands in for a level that is near zero."""
        low, high = curve.bounds
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        worst, perfect = (low, high) if curve.sign > 0 else (-high, -low)
        level *= curve.sign
        worst, perfect = min(worst, level), max(perfect, level)
        if math.isinf(perfect):
            room = max(abs(level), movement)
        elif math.isinf(worst):
            error = perfect - level
            room = (1 + PAD_OF_ERROR) * error if error else PAD_OF_BOUNDS * movement
        else:
            room = (1 + PAD_OF_ERROR) * (perfect - level) + PAD_OF_BOUNDS * (perfect - worst)
        return cls(curve.sign, level, worst, perfect, room if room > TINY else max(curve.tolerance, TINY))

    def shares(self, values: Floats) -> Floats:
        """How much better than the level each value is, as a share of the room."""
        limit = FURTHEST * self.room
        leads = np.minimum(self.sign * values, self.perfect) - self.level
        shares: Floats = leads.clip(-limit, limit) / self.room
        return shares

    def gains(self, values: Floats) -> Floats:
        shares = self.shares(values)
        return shares if math.isinf(self.perfect) else -np.log1p(-shares)

    def improvements(self, gains: Floats) -> Floats:
        """How much better than the level these gains are, in the metric's own unit."""
        if math.isinf(self.perfect):
            return self.room * gains
        return -self.room * np.expm1(np.minimum(-gains, math.log(FURTHEST)))

    def features(self) -> list[float]:
        """Which bounds the metric has, and where the level lies between them."""
        if math.isinf(self.perfect):
            return [0.0, 0.0, self.level / self.room, 0.0, 0.0]
        if math.isinf(self.worst):
            return [1.0, 0.0, 0.0, 0.0, 0.0]
        error = (self.perfect - self.level) / (self.perfect - self.worst)
        return [1.0, 1.0, 0.0, 4 * error - 1, math.log(error + 0.005) / 2 + 1]


class Description(Struct, frozen=True):
    """What the networks are told of a curve. They read and answer in `unit`, the curve's own size of gain.

    The constants in the features only bring each to a size of about 1, which is what networks learn from best.
    """

    scale: Scale
    unit: float
    features: Floats


def squash(values: Floats) -> Floats:
    """Linear nearby and logarithmic far off, so that one wild value cannot rule an average."""
    return 4 * np.arcsinh(values / 4)
