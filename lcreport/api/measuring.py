"""Curves measured from a scikit-learn estimator."""

import functools
from collections.abc import Callable, Sequence
from typing import ParamSpec

from lcreport import measure, pipeline
from lcreport.api.curves import Curve, StrPath, save_curves
from lcreport.api.notebook import framed
from lcreport.arrange.inputs import InputContents
from lcreport.base.errors import SettingsError
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import same_metric
from lcreport.core.names import plain_name
from lcreport.core.settings import Settings

P = ParamSpec("P")


class Curves(list[Curve]):
    """One model's curves: for each metric in turn, the whole of the data and then each segment."""

    def of(self, metric: str, segment: object = None) -> Curve:
        """The curve in one metric, for the whole of the data unless a segment is named."""
        wanted = plain_name("" if segment is None else str(segment))
        for curve in self:
            own = curve.measured
            if same_metric(own.metric, metric) and plain_name(own.segment or "") == wanted:
                return curve
        metrics = ", ".join(dict.fromkeys(curve.measured.metric for curve in self))
        segments = ", ".join(dict.fromkeys(curve.measured.segment or "the whole" for curve in self))
        where = "" if segment is None else f" for the segment '{segment}'"
        raise SettingsError(f"No curve is in '{metric}'{where}. There are {metrics}, for {segments}.")

    def save(self, path: StrPath) -> None:
        """Write all the curves as one .json file that `build` and `read` take."""
        save_curves([curve.measured for curve in self], path)

    def _repr_html_(self) -> str:
        contents = InputContents([curve.measured for curve in self])
        return framed(pipeline.build([contents], Settings()), cards_only=True)


def _public(sweep: Callable[P, MeasuredCurve | Sequence[MeasuredCurve]]) -> Callable[P, Curve | Curves]:
    @functools.wraps(sweep)
    def measured(*arguments: P.args, **keywords: P.kwargs) -> Curve | Curves:
        result = sweep(*arguments, **keywords)
        return Curves(map(Curve, result)) if isinstance(result, Sequence) else Curve(result)

    return measured


measure_sizes = _public(measure.measure_sizes)
measure_parameter = _public(measure.measure_parameter)
