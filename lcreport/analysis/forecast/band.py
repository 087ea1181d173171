"""A forecast and its 90% range, as three paths from the last measurement onwards."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from lcreport.analysis.forecast.scale import Scale
from lcreport.core.results import Estimate
from lcreport.core.values import Floats

PATH_POINTS = 161  # close enough together for straight lines between them to look smooth


class Band(Struct, frozen=True):
    """Values at each of `x`, multiplied by `sign` so that higher is better."""

    sign: int
    x: Floats
    cautious: Floats
    expected: Floats
    hopeful: Floats

    def at(self, xs: Sequence[float]) -> tuple[Estimate, ...]:
        values, cautious, hopeful = (
            (0.0 + self.sign * np.interp(xs, self.x, path)).tolist()
            for path in (self.expected, self.cautious, self.hopeful)
        )
        return tuple(
            Estimate(float(x), value, min(value, *ends), max(value, *ends))
            for x, value, *ends in zip(xs, values, cautious, hopeful, strict=True)
        )


def paths_within_bounds(scale: Scale, gains: Floats, worst: float) -> tuple[Floats, Floats, Floats]:
    """The cautious, expected and hopeful values for three paths of gains.

    They are clipped to lie between `worst` and perfect. Where the range would narrow, its other end gives way.
    """
    cautious, expected, hopeful = (scale.level + scale.improvements(gains)).clip(worst, scale.perfect)
    width = np.maximum.accumulate(hopeful - cautious)
    cautious = np.maximum(hopeful - width, worst)
    return cautious, expected, np.minimum(cautious + width, scale.perfect)
