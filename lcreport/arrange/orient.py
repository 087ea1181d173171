"""Settle a measured curve's metric: its name, sign, direction, scale, tolerance and target.

What only the values suggest will do for drawing. Where the gate would rest on it, a `Question` is raised.
"""

import math
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from lcreport.base.errors import Question
from lcreport.base.limits import TINY
from lcreport.core.curves import BaseCurve, Note
from lcreport.core.metrics import Metric, identify, may_be
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, middle_of

C = TypeVar("C", bound=BaseCurve)

UNIT_TOLERANCE = 0.01
RELATIVE_TOLERANCE = 0.02  # of the validation level
REVERSED_GAP = 1 / 3  # of the level; on real curves, validation is never that far ahead of training
LEAST_TOLERANCE = 0.001  # of where the curve began, or of 1 if it began above that
_NEAR = 3  # a target within this factor of the best score is on the scores' scale


class WrongMetric(Question):
    """The values are not those of the metric that the user named."""


def metric_of(curve: BaseCurve, asked: str | None) -> Metric:
    """The curve's own metric, or the one asked for where the file's name for it is only generic."""
    own = identify(curve.metric)
    if asked is None or not may_be(own, identify(asked)):
        return own
    if own.name == "Loss" and isinstance(curve, IterationCurve):
        return own  # a log's loss is whatever was optimised, whichever metric others are judged by
    return identify(asked)


def orient(curve: C, settings: ModelSettings) -> C:
    """Apply the settings that are meant for this curve. Doing so twice changes nothing."""
    curve = curve.without_empty_validation()
    metric = metric_of(curve, settings.metric)
    notes: list[Note] = []
    values = curve.values()
    target = curve.target if settings.target is None else settings.target
    was_oriented = curve.tolerance > 0

    stated = settings.higher_is_better
    if stated is None and not curve.direction_is_guessed:
        stated = curve.higher_is_better
    higher = metric.higher_is_better if stated is None else stated
    is_loss = metric.negated or (metric.higher_is_better is False and metric.low == 0)
    if is_loss and len(values) > 0 and values.max() <= 0 and values.min() < 0:
        curve = curve.scaled(train=1.0 if curve.train_metric else -1.0, val=-1.0)
        values, higher = -values, False
        notes.append(Note("sign_flipped", f"Negated scores are shown as positive {metric.name}."))
    if is_loss and target is not None:
        target = abs(target)
    if curve.metric_is_given or metric != identify(curve.metric):
        _check_range(metric, values)
        if stated is None:
            _check_direction(curve, metric)
    guessed = higher is None
    if higher is None:
        was_guessed = curve.direction_is_guessed and curve.higher_is_better is not None
        higher = curve.sign > 0 if was_guessed else _suggests_higher(curve)
        notes.append(_direction_note(higher))

    unit = _unit(metric, values)
    factor = _training_factor(curve, unit) if metric.unit_scale and higher else 1.0
    if factor != 1:
        curve = curve.scaled(train=factor, val=1.0)
        notes.append(
            Note("training_rescaled", f"Training is multiplied by {factor:g}, to the scale of validation.")
        )
    has_two_scales = metric.unit_scale or metric.name == "MAPE" or unit is not None
    if has_two_scales and target and len(values) and (settings.target is not None or not was_oriented):
        scaled = _on_scale(
            target, metric, values, higher, may_be_percent=metric.usually_percent or factor < 1
        )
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


def _suggests_higher(curve: BaseCurve) -> bool:
    """Whether the values look as if higher were better."""
    values = curve.values()
    # A model does better on the rows that it was fitted to.
    gap = middle_of(curve.gaps() or [0.0])
    if gap and abs(gap) > RELATIVE_TOLERANCE * abs(float(values[-1])):
        return gap > 0
    # Learning improves a metric, and most of all at the start.
    return len(values) < 2 or bool(middle_of(values[1:]) >= values[0])


def _direction_note(higher: bool) -> Note:
    word, other = ("higher", "lower") if higher else ("lower", "higher")
    return Note(
        "direction_from_shape",
        f"The metric's name gives no direction. From the curve's shape, {word} is taken as better; "
        f"--{other}-is-better says otherwise.",
    )


def _check_range(metric: Metric, values: Floats) -> None:
    scale = 100 if metric.unit_scale else 1
    low = -math.inf if metric.low is None else metric.low * scale
    high = math.inf if metric.high is None else metric.high * scale
    impossible = values[(values < low - 1e-4) | (values > high + 1e-4)]
    if len(impossible):
        raise WrongMetric(
            f"Which metric are its scores in? {metric.name} cannot be {impossible[0]:g}. "
            "Give their own metric as --metric, or name it in the file, as in a column val_rmse."
        )


def _check_direction(curve: BaseCurve, metric: Metric) -> None:
    values, higher = curve.values(), metric.higher_is_better
    if higher is None or not len(values):
        return
    if _looks_reversed(curve, metric, higher):
        word, other = ("higher", "lower") if higher else ("lower", "higher")
        raise WrongMetric(
            f"Are its scores really {metric.name}? They go from {values[0]:.4g} to {values[-1]:.4g}, and look as "
            f"if {other} were better. If they are, add --{word}-is-better. If not, give their own metric as --metric."
        )


def _looks_reversed(curve: BaseCurve, metric: Metric, higher: bool) -> bool:
    """Real scores do fall, and validation does beat training by a little, so neither alone is a reason to ask."""
    values, sign = curve.values(), 1 if higher else -1
    unit = _unit(metric, values)
    training_ahead = sign * middle_of(curve.gaps() or [0.0])
    if training_ahead < -REVERSED_GAP * abs(float(values[-1])):
        return True
    is_natural = unit == 1 and higher  # a score from 0 to 1 needs no assumption to be what it is called
    if is_natural or training_ahead > 0 or len(values) < 2 or not curve.shows_learning:
        return False
    noise = max(_tolerance(curve, unit, values, higher), 2 * curve.first_error())
    return sign * (middle_of(values[1:]) - float(values[0])) < -noise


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


def _on_scale(target: float, metric: Metric, values: Floats, higher: bool, *, may_be_percent: bool) -> float:
    """A target of 90 for scores up to 1, or of 0.9 for percentages: take the reading that is nearer in ratio.

    Ask where one reading would be met and the other missed, unless the nearer is plainly the one meant.
    An accuracy of 0.87 is a fraction unless something says otherwise, but 2.5% never meets a target of 0.9 unasked.
    """
    best = float(values.max() if higher else values.min())
    if not 0 < target <= 100 or best > 100 or (target > 1) == (best > 1):
        return target
    other = float(f"{target * (100 if best > 1 else 0.01):.12g}")
    if best <= 0:
        return other
    nearer = min(target, other, key=lambda reading: abs(math.log(reading / best)))
    if not min(target, other) <= best <= max(target, other):
        return nearer
    is_near = 1 / _NEAR <= nearer / best <= _NEAR
    if not higher:
        is_plain = is_near
    elif best > 1:
        is_plain = nearer == other and is_near
    else:
        is_plain = nearer == other and not may_be_percent
    if is_plain:
        return nearer
    if best > 1:
        raise Question(
            f"Is the target of {target:g} a fraction? {metric.name} reaches {best:.4g}, which is in percent. "
            f"For {other:g} in a hundred, give --target {other:g}. "
            f"For {target:g} in a hundred, give --target {target:g}%."
        )
    raise Question(
        f"Is its {metric.name} of {best:.4g} out of 1 or out of 100? The target of {target:g} depends on it. "
        f"If out of 1, give --target {other:g}. If out of 100, write the scores with a % sign."
    )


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
    level = curve.score_among(values, higher)
    # A loss that has fallen a thousandfold wobbles by much of what is left, and none of that matters.
    start = middle_of(np.abs(values[:3])) or float(np.abs(values).mean())
    tolerance = max(RELATIVE_TOLERANCE * float(abs(level)), LEAST_TOLERANCE * min(start, 1.0))
    return tolerance if tolerance > TINY else UNIT_TOLERANCE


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
