"""Curves whose points are scored on folds: against training-set size, or against one hyperparameter."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import BaseCurve, Measurement, Subject, XAxis
from lcreport.core.values import Floats, Point, rises

UNNAMED_PARAMETER = "parameter"


class FoldCurve(BaseCurve, frozen=True, kw_only=True):
    """Points that are each scored on several folds."""

    points: tuple[Point[Any], ...]
    folds_id: str | None = None  # equal for two curves that were scored on the same rows

    @property
    def is_empty(self) -> bool:
        return len(self.points) < 2

    def values(self) -> Floats:
        return np.array([point.val.mean for point in self.points])

    def training_values(self) -> Floats:
        return np.array([point.train.mean for point in self.points if point.train])

    def gaps(self) -> list[float]:
        if self.train_metric is not None:
            return []
        return [point.train.mean - point.val.mean for point in self.points if point.train]

    def first_error(self) -> float:
        first = self.points[0]
        return first.se(first.val) or 0.0

    def recounted(self) -> Self:
        return replace(self, points=tuple(point.recounted() for point in self.points)).summarised()

    def scaled(self, *, train: float, val: float) -> Self:
        return replace(self, points=tuple(point.scaled(train, val) for point in self.points))

    def summarised(self) -> Self:
        if self.train_metric is not None:  # unlike metrics are never subtracted
            return self
        return replace(self, points=tuple(point.with_gap(self.sign) for point in self.points))

    def measurements(self) -> Iterator[Measurement]:
        for side in ("train", "val"):
            for point in self.points:
                stat = point.train if side == "train" else point.val
                if stat and stat.scores:
                    yield from (
                        Measurement(side, point.x, fold, score) for fold, score in enumerate(stat.scores, 1)
                    )
                elif stat:
                    yield Measurement(side, point.x, None, stat.mean, stat.sd)

    def flaws(self) -> Iterator[str]:
        sides = [side for point in self.points for side in (point.train, point.val) if side]
        if any((side.sd or 0) < 0 or side.scores == () for side in sides):
            yield "it has a negative SD or an empty list of scores"
        if any(point.repeats > point.folds for point in self.points):
            yield "it has more repeats than folds"
        yield from super().flaws()


class SizeCurve(FoldCurve, frozen=True, kw_only=True, tag="size"):
    """Scores against training-set size, in rising order of size."""

    points: tuple[Point[float], ...]
    x_name: Literal["rows", "parameters", "tokens", "compute"] = "rows"
    sizes_are_shares: bool = False

    @property
    def subject(self) -> Subject:
        subject = super().subject
        return subject if self.x_name == "rows" else subject._replace(parameter=self.x_name)

    @property
    def grows_the_model(self) -> bool:
        """Its sizes are those of the model, so it says nothing of more data."""
        return self.x_name in ("parameters", "compute")

    @property
    def x_axis(self) -> XAxis:
        return XAxis("share" if self.sizes_are_shares else self.x_name)

    def score_among(self, values: Floats, higher_is_better: bool) -> float:
        return float(values[-1])

    def flaws(self) -> Iterator[str]:
        if not rises([0.0, *(point.x for point in self.points)]):
            yield "its sizes are not positive and rising"
        yield from super().flaws()


class ParameterCurve(FoldCurve, frozen=True, kw_only=True, tag="parameter"):
    """Scores against one hyperparameter: all numbers in rising order, or all text in the order given."""

    points: tuple[Point[float | str], ...]
    parameter: str = UNNAMED_PARAMETER

    @property
    def subject(self) -> Subject:
        return super().subject._replace(parameter=self.parameter)

    @property
    def shows_learning(self) -> bool:
        return False

    def flaws(self) -> Iterator[str]:
        numbers = [point.x for point in self.points if not isinstance(point.x, str)]
        if numbers and (len(numbers) < len(self.points) or not rises(numbers)):
            yield "its values are neither all text nor all rising numbers"
        yield from super().flaws()
