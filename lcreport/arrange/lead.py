"""Which of a model's metrics leads. This is the only place that decides it."""

from collections.abc import Sequence
from itertools import groupby

from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import same_metric


def with_leads(curves: Sequence[MeasuredCurve], asked: Sequence[str]) -> list[MeasuredCurve]:
    """Within each kind, the curves in the leading metric are marked and come first.

    The lead is the first metric asked for that is there, else the first with a target, else the first:
    curves arrive in the order of their own claim, such as the metric by which a run kept its checkpoint.
    """
    marked = []
    for _, group in groupby(curves, key=lambda curve: curve.kind):
        siblings = list(group)
        candidates = [curve for name in asked for curve in siblings if same_metric(curve.metric, name)]
        candidates += [curve for curve in siblings if curve.target is not None]
        lead = [*candidates, *siblings][0].metric
        siblings = [curve.leading(same_metric(curve.metric, lead), siblings) for curve in siblings]
        marked += sorted(siblings, key=lambda curve: not curve.leads)
    return marked
