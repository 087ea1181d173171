"""What the keywords of `size_curve` and its like say of a curve. None of them is dropped in silence."""

from typing import Any, TypedDict

from msgspec.structs import replace

from lcreport.arrange.inputs import curves_of_object
from lcreport.arrange.orient import metric_of, orient
from lcreport.arrange.targets import metric_for_bare_target, named_targets, unreached
from lcreport.base.errors import InputError, SettingsError
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify, same_metric
from lcreport.core.settings import Settings, parse_settings


class About(TypedDict, total=False):
    """What can be said of any curve."""

    name: str
    metric: str
    target: float | dict[str, float] | None
    target_label: str | None
    higher_is_better: bool | None
    tolerance: float | None


class AboutFolds(About, total=False):
    """Means may come with their standard deviations, and the number of folds behind them."""

    train_sd: Any
    val_sd: Any
    folds: int | None


_KEYWORDS = {*AboutFolds.__annotations__, "targets", "lower_is_better", "column"}


def spread(about: AboutFolds) -> dict[str, Any]:
    spread = {key: about.get(key) for key in ("train_sd", "val_sd", "folds")}
    return spread | {"metric": about.get("metric") or "score"}


def _settings(about: About) -> Settings:
    settings = parse_settings(
        {key: value for key, value in about.items() if key not in ("name", "train_sd", "val_sd")}
    )
    for key in about:
        if key not in _KEYWORDS:
            raise SettingsError(
                f"A curve does not take '{key}'. The settings of a report go to lcreport.build."
            )
    return settings


def described(curve: MeasuredCurve, about: About) -> MeasuredCurve:
    settings = _settings(about)
    return _with_targets([_with_settings(curve, settings, about)], settings)[0]


def _with_settings(curve: MeasuredCurve, settings: Settings, about: About) -> MeasuredCurve:
    keys = ("target", "target_label", "higher_is_better", "tolerance")
    given = {key: value for key in keys if (value := getattr(settings, key)) is not None}
    if settings.tolerance is not None:
        given["tolerance_is_given"] = True
    return replace(curve, name=str(about.get("name") or curve.name), **given)


def _with_targets(measured: list[MeasuredCurve], settings: Settings) -> list[MeasuredCurve]:
    """A target that names its metric must reach a curve."""
    for target in named_targets(settings):
        if not any(same_metric(curve.metric, target.metric) for curve in measured):
            raise SettingsError(unreached(target, [identify(curve.metric).name for curve in measured]))
        measured = [
            replace(curve, target=target.value) if same_metric(curve.metric, target.metric) else curve
            for curve in measured
        ]
    return measured


def curves_of_one_model(data: Any, kind: str, about: About) -> list[MeasuredCurve]:
    """The leading curve of the one model in the data, followed by its other metrics and segments."""
    settings = _settings(about)
    found = curves_of_object(data, settings, about.get("name", ""))
    matching = [curve for curve in found.curves if curve.kind == kind]
    if not matching:
        raise InputError(
            found.absent[0].message if found.absent else f"No {kind} curve was found in the data."
        )
    if len({curve.name for curve in matching}) > 1:
        raise InputError(f"The data holds {len(matching)} curves. lcreport.read returns them all.")
    wanted = settings.metric or next(iter(settings.targets), None)
    if settings.target is not None and not settings.metric:
        wanted = metric_for_bare_target(settings.target, [matching])
    asked = [
        curve for curve in matching if wanted in curve.logged_as or same_metric(curve.metric, wanted or "")
    ]
    chosen = min(asked or matching, key=lambda curve: curve.segment is not None)
    named = metric_of(chosen, settings.metric).name
    if settings.metric and not asked and not same_metric(named, settings.metric):
        raise InputError(
            f"The data has no metric '{settings.metric}'. Found: {identify(chosen.metric).name}."
        )
    measured = []
    for curve in sorted(matching, key=lambda curve: curve is not chosen):
        if same_metric(curve.metric, chosen.metric):  # the keywords hold for each of its segments
            curve = _with_settings(curve, settings, about)
            curve = orient(curve, settings) if settings.metric else curve
        measured.append(replace(curve, name=str(about.get("name") or curve.name)))
    return _with_targets(measured, settings)
