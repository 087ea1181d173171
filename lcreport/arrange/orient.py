"""Settle a measured curve's metric: its name, sign, direction, scale, tolerance and target."""

import math
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from lcreport.base.limits import TINY
from lcreport.core.curves import BaseCurve, Note
from lcreport.core.metrics import Metric, identify
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, Series

C = TypeVar("C", bound=BaseCurve)

UNIT_TOLERANCE = 0.01
RELATIVE_TOLERANCE = 0.02  # of the validation level


def metric_of(curve: BaseCurve, asked: str | None) -> Metric:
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
    values = curve.values()
    target = curve.target if settings.target is None else settings.target

    is_loss = metric.negated or (metric.higher_is_better is False and metric.low == 0)
    negated = is_loss and len(values) > 0 and values.max() <= 0 and values.min() < 0
    higher = settings.higher_is_better
    if negated:
        curve, values, higher = (
            curve.scaled(train=1.0 if curve.train_metric else -1.0, val=-1.0),
            -values,
            False,
        )
        notes.append(Note("sign_flipped", f"Negated scores are shown as positive {metric.name}."))
    if is_loss and target is not None:
        target = abs(target)
    if higher is None and not curve.direction_is_guessed:
        higher = curve.higher_is_better
    if higher is None:
        higher = metric.higher_is_better
    guessed = higher is None
    if higher is None:
        higher = _rises(values)
        notes.append(_direction_note(higher))

    unit = _unit(metric, values)
    if metric.unit_scale and higher and (factor := _training_factor(curve, unit)) != 1:
        curve = curve.scaled(train=factor, val=1.0)
        notes.append(
            Note("training_rescaled", f"Training is multiplied by {factor:g}, to the scale of validation.")
        )
    if is_share(metric) and (metric.unit_scale or metric.name == "MAPE" or unit) and target and len(values):
        scaled = _on_scale(target, values, higher)
        if scaled != target:
            text = f"The target {target:g} is read as {scaled:g}, on the scale of the scores."
            notes.append(Note("target_rescaled", text))
        target = scaled
    return replace(
        curve,
        metric=metric.name,
        train_metric=curve.train_metric and identify(curve.train_metric).name,
        higher_is_better=higher,
        direction_is_guessed=guessed,
        tolerance_is_given=curve.tolerance_is_given or settings.tolerance is not None,
        target=target,
        target_label=settings.target_label or curve.target_label,
        tolerance=settings.tolerance or curve.tolerance or _tolerance(curve, unit, values, higher),
        bounds=_bounds(metric, unit, values, higher),
        notes=tuple(dict.fromkeys((*curve.notes, *notes))),
    ).summarised()


def _has_values(series: Series | None) -> bool:
    return series is not None and bool(np.isfinite(series.y).any())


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


def _training_factor(curve: BaseCurve, unit: float | None) -> float:
    """Training as a fraction beside validation in percent, or the reverse, is common in logs."""
    training = curve.training_values()
    if curve.train_metric or unit is None or not len(training):
        return 1.0
    top = float(training.max())
    return 100.0 if unit == 100 and 0 < top <= 1 else 0.01 if unit == 1 and 10 < top <= 100 else 1.0


def _tolerance(curve: BaseCurve, unit: float | None, values: Floats, higher: bool) -> float:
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
