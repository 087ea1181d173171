"""A target belongs to one metric. Where the user named none, find the only one that can be meant, or ask."""

from collections.abc import Sequence
from typing import NamedTuple

from lcreport.arrange.orient import is_share, orient
from lcreport.base.errors import Question, SettingsError
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify, metric_key
from lcreport.core.settings import ModelSettings, Settings
from lcreport.core.training import IterationCurve


class Target(NamedTuple):
    """The validation value to reach in one metric, in the whole of the data and in each segment."""

    metric: str
    value: float

    @classmethod
    def bare(cls, settings: Settings, metric: str) -> "Target":
        """The setting `target`, once its metric is known."""
        return _checked(cls(metric, settings.target or 0.0), "target" in settings.percentages)


def named_targets(settings: Settings) -> list[Target]:
    return [
        _checked(Target(metric, value), f"targets.{metric}" in settings.percentages)
        for metric, value in settings.targets.items()
    ]


def metric_for_bare_target(value: float, models: Sequence[Sequence[MeasuredCurve]]) -> str:
    metrics = list(dict.fromkeys(name for curves in models for name in _candidates(value, curves)))
    if len(metrics) > 1:
        raise SettingsError(_which_metric(value, metrics, _likeliest(value, metrics, models)))
    return metrics[0]


def unreached(target: Target, found: Sequence[str]) -> str:
    return (
        f"The target of {target.value:g} in '{target.metric}' reaches no curve. The curves are in "
        f"{', '.join(found[:12])}. Name one of those, or say with --metric what a plain score is."
    )


def _checked(target: Target, is_percentage: bool) -> Target:
    if is_percentage and not is_share(identify(target.metric)):
        raise SettingsError(
            f"The target {100 * target.value:g}% is a percentage, and the curve shows "
            f"{identify(target.metric).name}. Add --metric."
        )
    return target


def _candidates(value: float, curves: Sequence[MeasuredCurve]) -> list[str]:
    """The metrics of one model that a bare target may be meant for."""
    runs = [curve for curve in curves if isinstance(curve, IterationCurve)]
    if len(runs) < len(curves):
        return [identify(curve.metric).name for curve in curves if curve not in runs]
    # On a log it is the loss's. But 0.9 may have been meant for an accuracy that a loss of 0.3 would hide.
    # In reinforcement learning the loss says nothing of progress, so there it is the reward's.
    rewards = [run for run in runs if identify(run.metric).is_reward]
    if rewards:
        return [identify(rewards[0].metric).name]
    loss = next((run for run in runs if run.is_loss), runs[0])
    doubts = [run for run in runs if not run.is_loss and run.val and _standing(run, value) == "short"]
    meant = [loss, *doubts] if _standing(loss, value) == "reached" else [loss]
    return [identify(run.metric).name for run in meant]


def _standing(run: IterationCurve, value: float) -> str | None:
    """Whether the run's best value reaches the target. None where the metric could not have such a target."""
    try:
        curve = orient(run, ModelSettings(target=value))
    except Question:
        return None
    values, (low, high) = curve.values(), curve.bounds
    if curve.target is None or not len(values) or curve.direction_is_guessed:
        return None
    if (low is not None and curve.target < low) or (high is not None and curve.target > high):
        return None
    return "reached" if (curve.sign * values).max() >= curve.sign * curve.target else "short"


def _likeliest(value: float, metrics: Sequence[str], models: Sequence[Sequence[MeasuredCurve]]) -> str:
    """The metric whose last score is nearest to the target. It only serves as the example in a question."""
    scored = [
        curve
        for curves in models
        for curve in curves
        if identify(curve.metric).name in metrics and len(curve.values())
    ]
    nearest = min(scored, key=lambda curve: abs(abs(curve.values()[-1]) - abs(value)), default=None)
    return nearest.metric if nearest else metrics[0]


def _which_metric(value: float, metrics: Sequence[str], example: str) -> str:
    key = metric_key(example).replace(" ", "_")
    written = key if key.isascii() else f'"{key}"'
    return (
        f"A target belongs to one metric, and {value:g} could be meant for {', '.join(metrics[:6])}. Name it, "
        f"as in --target {key}={value:g} or --metric {key}; in lcreport.toml, targets = {{ {written} = {value:g} }}."
    )
