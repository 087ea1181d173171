"""The level and the outline of a curve that is scored over folds."""

from typing import Any

from lcreport.core.fold_curves import FoldCurve
from lcreport.core.results import Level, Mark
from lcreport.core.values import Point


def level_at(curve: FoldCurve, point: Point[Any], size: float | None = None) -> Level:
    return Level(
        value=point.val.mean,
        se=point.level_se(),
        folds=1 if point.shares_rows else point.folds // point.repeats,
        scores=point.val.scores or (),
        folds_id=curve.folds_id,
        size=size,
    )


def outline_of_points(curve: FoldCurve) -> list[Mark]:
    """Categories stand at their positions."""
    return [
        Mark(position if isinstance(point.x, str) else point.x, point.val.mean)
        for position, point in enumerate(curve.points)
    ]
