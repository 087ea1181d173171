"""Settle a measured curve's metric: its name, sign, direction, scale, tolerance and target."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from lcreport.base.limits import TINY
from lcreport.core.curves import Floats, IterationCurve, MeasuredCurve, Note, Point, Series, Stat
from lcreport.core.metrics import Metric, identify
from lcreport.core.settings import ModelSettings

C = TypeVar("C", bound=MeasuredCurve)

UNIT_TOLERANCE = 0.01
RELATIVE_TOLERANCE = 0.02  # of the validation level


def metric_of(curve: MeasuredCurve, asked: str | None) -> Metric:
    """The curve's own metric, or the one asked for where the file's name for it is only generic."""
    own = identify(curve.metric)
    if asked is None or not own.generic:
        return own
    named = identify(asked)
    if own.name == "Loss" and isinstance(curve, IterationCurve):
        return own  # a log's loss is whatever was optimised, whichever metric others are judged by
    # scikit-learn calls everything a score, but an error or a loss is never an accuracy.
    return own if own.higher_is_better is False and named.higher_is_better else named


def orient(curve: C, settings: ModelSettings) -> C:
    """Apply the settings that are meant for this curve. Doing so twice changes nothing."""
    if (
        isinstance(curve, IterationCurve)
        and _has_values(curve.train)
        and curve.val
        and not _has_values(curve.val)
    ):
        curve = replace(curve, val=None, metric=curve.train_metric or curve.metric, train_metric=None)
    metric = metric_of(curve, settings.metric)
    notes: list[Note] = []
    values = _values(curve)
    target = curve.target if settings.target is None else settings.target

    is_loss = metric.negated or (metric.higher_is_better is False and metric.low == 0)
    negated = is_loss and len(values) > 0 and values.max() <= 0 and values.min() < 0
    higher = settings.higher_is_better
    if negated:
        curve, values, higher = (
            _scaled(curve, train=1.0 if curve.train_metric else -1.0, val=-1.0),
            -values,
            False,
        )
        notes.append(Note("sign_flipped", f"Negated scores are shown as positive {metric.name}."))
    if is_loss and target is not None:
        target = abs(target)
    if higher is None:
        higher = metric.higher_is_better if curve.higher_is_better is None else curve.higher_is_better
    if higher is None:
        higher = _rises(values)
        notes.append(_direction_note(higher))

    unit = _unit(metric, values)
    if metric.unit_scale and higher and (factor := _training_factor(curve, unit)) != 1:
        curve = _scaled(curve, train=factor, val=1.0)
        notes.append(
            Note("training_rescaled", f"Training is multiplied by {factor:g}, to the scale of validation.")
        )
    if is_share(metric) and (metric.unit_scale or metric.name == "MAPE" or unit) and target and len(values):
        scaled = _on_scale(target, values, higher)
        if scaled != target:
            text = f"The target {target:g} is read as {scaled:g}, on the scale of the scores."
            notes.append(Note("target_rescaled", text))
        target = scaled
    if not isinstance(curve, IterationCurve):
        sign = 1 if higher else -1
        comparable = curve.train_metric is None
        curve = replace(curve, points=tuple(_with_gap(p, sign) if comparable else p for p in curve.points))
    return replace(
        curve,
        metric=metric.name,
        train_metric=curve.train_metric and identify(curve.train_metric).name,
        higher_is_better=higher,
        target=target,
        target_label=settings.target_label or curve.target_label,
        tolerance=settings.tolerance or curve.tolerance or _tolerance(curve, unit, values, higher),
        bounds=_bounds(metric, unit, values, higher),
        notes=tuple(dict.fromkeys((*curve.notes, *notes))),
    )


def gap_at(point: Point[Any], sign: int) -> Stat | None:
    """How much worse validation is than training."""
    train, val = point.train, point.val
    if train is None:
        return None
    if point.paired and train.scores and val.scores:
        # Fold by fold: an easy split flatters both sides at once, and pairing cancels that.
        gap = Stat.of([sign * (t - v) for t, v in zip(train.scores, val.scores, strict=False)])
        return Stat(gap.mean, gap.sd)
    sd = None if val.sd is None else math.hypot(train.sd or 0.0, val.sd)
    return Stat(sign * (train.mean - val.mean), sd)


def _with_gap(point: Point[Any], sign: int) -> Point[Any]:
    return replace(point, gap=gap_at(point, sign))


def _has_values(series: Series | None) -> bool:
    return series is not None and bool(np.isfinite(series.y).any())


def _values(curve: MeasuredCurve) -> Floats:
    """The finite values that the curve is read on."""
    if isinstance(curve, IterationCurve):
        series = curve.val or curve.train
        return series.finite().y if series else np.empty(0)
    return np.array([point.val.mean for point in curve.points])


def _scaled(curve: C, *, train: float, val: float) -> C:
    def stat(side: Stat, factor: float) -> Stat:
        if side.scores:
            return Stat.of([factor * score + 0.0 for score in side.scores])
        return Stat(factor * side.mean + 0.0, side.sd and abs(factor) * side.sd)

    def series(side: Series | None, factor: float) -> Series | None:
        return side and Series(side.x, factor * side.y + 0.0)

    if isinstance(curve, IterationCurve):
        return replace(curve, val=series(curve.val, val), train=series(curve.train, train))
    points: Sequence[Point[Any]] = curve.points
    scaled = (replace(p, val=stat(p.val, val), train=p.train and stat(p.train, train)) for p in points)
    return replace(curve, points=tuple(scaled))


def _rises(values: Floats) -> bool:
    """Learning improves a metric, and most of all at the start."""
    return len(values) < 2 or bool(np.median(values[1:]) >= values[0])


def _direction_note(higher: bool) -> Note:
    word, moves, other = ("higher", "rises", "lower") if higher else ("lower", "falls", "higher")
    return Note(
        "direction_from_shape",
        f"The metric's name gives no direction. The curve {moves} from its first point, so {word} is taken "
        f"as better; --{other}-is-better says otherwise.",
    )


def _unit(metric: Metric, values: Floats) -> float | None:
    """1 on a unit scale, 100 on a percent scale, else None."""
    if not len(values):
        return None
    top = float(values.max())
    if metric.unit_scale:
        # WER passes 1 early in training, so without an upper bound it is the best value that tells.
        telling = top if metric.high is not None else float(values.min())
        return 1.0 if telling <= 1 + 1e-6 else 100.0 if telling <= 100 + 1e-4 else None
    if metric.name in ("Score", "Value"):
        return 1.0 if 0.1 <= top <= 1 else None
    return 1.0 if metric.name == "Error" and values.min() >= 0 and 0.1 <= top <= 1 else None


def is_share(metric: Metric) -> bool:
    """Whether people write this metric both as a fraction and in percent."""
    return metric.unit_scale or metric.name in ("MAPE", "Score", "Error", "Value")


def _on_scale(target: float, values: Floats, higher: bool) -> float:
    """A target of 90 for scores up to 1, or of 0.9 for percentages: take the reading that is nearer in ratio."""
    best = float(values.max() if higher else values.min())
    if not 0 < target <= 100 or best > 100 or (target > 1) == (best > 1):
        return target
    other = float(f"{target * (100 if best > 1 else 0.01):.12g}")
    return other if best <= 0 or abs(math.log(other / best)) < abs(math.log(target / best)) else target


def _training_factor(curve: MeasuredCurve, unit: float | None) -> float:
    """Training as a fraction beside validation in percent, or the reverse, is common in logs."""
    if isinstance(curve, IterationCurve):
        training = curve.train.finite().y if curve.train and curve.val else np.empty(0)
    else:
        training = np.array([point.train.mean for point in curve.points if point.train])
    if curve.train_metric or unit is None or not len(training):
        return 1.0
    top = float(training.max())
    return 100.0 if unit == 100 and 0 < top <= 1 else 0.01 if unit == 1 and 10 < top <= 100 else 1.0


def _tolerance(curve: MeasuredCurve, unit: float | None, values: Floats, higher: bool) -> float:
    if unit is not None or not len(values):
        return UNIT_TOLERANCE * (unit or 1)
    level = values[-1] if curve.kind == "size" else values.max() if higher else values.min()
    # A level of exactly zero has no share: fall back on the curve's own size.
    sizes = (float(abs(level)), float(np.abs(values).mean()))
    return next((RELATIVE_TOLERANCE * size for size in sizes if size > TINY), UNIT_TOLERANCE)


def _bounds(
    metric: Metric, unit: float | None, values: Floats, higher: bool
) -> tuple[float | None, float | None]:
    """Where forecasts may lie. A bound that the measurements themselves cross is no bound."""
    if not len(values):
        return None, None
    low, high = metric.low, metric.high
    if metric.name == "Score":  # scikit-learn's scores end at 1, and its negated losses at 0
        high = 1.0 if unit else 0.0
    elif metric.name in ("Error", "Loss"):
        low = 0.0
    elif metric.name == "Value" and unit:
        low, high = 0.0, 1.0
    elif metric.higher_is_better is None:  # what heads for zero and has never crossed it is taken not to
        low, high = (None, 0.0) if higher else (0.0, None)
    scale = unit or 1.0
    return (
        None if low is None or values.min() < low * scale else low * scale,
        None if high is None or values.max() > high * scale else high * scale,
    )
