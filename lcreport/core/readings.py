"""Size and parameter curves together with what the analysis found in them."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lcreport.core.fold_curves import ParameterCurve, SizeCurve
from lcreport.core.results import Change, Estimate, Mark, Measure, Regression, TargetStatus, Verdict
from lcreport.core.values import rises

MAX_HORIZON = 32  # times the largest measured size
HYPOTHESIS_BEYOND = 4
MIN_FORECAST_SIZES = 3


class RowsToTarget(Struct, frozen=True):
    """Sizes at which the forecast, its hopeful end and its cautious end reach the target.

    Null means not within 32 times the largest size, or that no unmet target exists.
    """

    value: float | None = None
    low: float | None = None
    high: float | None = None


class PowerLaw(Struct, frozen=True):
    """error(m) = floor + scale · m^−exponent.

    The error is the metric where lower is better, else its distance below `ceiling`.
    """

    floor: float
    scale: float
    exponent: float
    ceiling: float | None = None
    pinned: bool = False


class Forecast(Struct, frozen=True, kw_only=True):
    at: tuple[Estimate, ...]  # 2×, 4×, 10× and the sizes asked for, in rising order
    gain: float  # expected from 4× the rows
    more_data: Literal["helps", "little", "unclear"]
    rows_to_target: RowsToTarget
    power_law: PowerLaw | None
    fit_time: Mark | None = None  # the seconds that one fit would take, at the size that the advice names


class SizeEvidence(Struct, frozen=True, kw_only=True):
    tail_from: float
    gap: Measure | None  # at the largest size
    gap_closed: Measure | None  # over the tail
    val_gain: Measure  # over the tail


class SizeReading(SizeCurve, frozen=True, kw_only=True, tag="size"):
    verdict: Verdict
    firm: bool = False
    level: Measure | None = None  # validation at the largest size
    target_status: TargetStatus | None = None
    change: Change | None = None
    regression: Regression | None = None
    evidence: SizeEvidence | None = None  # null with fewer than two points
    forecast: Forecast | None = None

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        if self.forecast:
            sizes = [estimate.x for estimate in self.forecast.at]
            if not (sizes and self.points and rises([self.points[-1].x, *sizes])):
                yield "its forecast does not start from its sizes"


class BestValue(Struct, frozen=True):
    x: float | str
    y: float
    within_one_se: tuple[float | str, ...]  # the best itself included
    at_edge: bool


class ParameterReading(ParameterCurve, frozen=True, kw_only=True, tag="parameter"):
    verdict: Verdict
    firm: bool = False
    level: Measure | None = None  # validation at the best value
    target_status: TargetStatus | None = None
    change: Change | None = None
    regression: Regression | None = None
    best: BestValue | None = None

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        if self.best and self.best.x not in [point.x for point in self.points]:
            yield "its best value is not one of its values"
