"""Curves measured from a scikit-learn estimator."""

import functools
from collections.abc import Callable
from typing import ParamSpec

from lcreport import measure
from lcreport.api.curves import Curve
from lcreport.core.kinds import MeasuredCurve

P = ParamSpec("P")


def _public(sweep: Callable[P, MeasuredCurve]) -> Callable[P, Curve]:
    @functools.wraps(sweep)
    def measured(*arguments: P.args, **keywords: P.kwargs) -> Curve:
        return Curve(sweep(*arguments, **keywords))

    return measured


measure_sizes = _public(measure.measure_sizes)
measure_parameter = _public(measure.measure_parameter)
