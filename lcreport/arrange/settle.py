"""Decide which settings reach which curve, and which metric leads.

The project's defaults, then a model's own settings, then the command line's are laid over one another.
A target, and whatever else is in a metric's units, reaches only the curves in that metric.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec.structs import replace

from lcreport.arrange.lead import with_leads
from lcreport.arrange.orient import WrongMetric, metric_of, orient
from lcreport.arrange.targets import Target, metric_for_bare_target, named_targets, unreached
from lcreport.base.errors import Question, SettingsError
from lcreport.core.curves import fields_of
from lcreport.core.kinds import CURVE_TYPES, MeasuredCurve
from lcreport.core.metrics import Metric, identify, metric_key, same_metric
from lcreport.core.settings import ModelSettings, Rules, Settings
from lcreport.readers.headings.meaning import is_called

_IN_METRIC_UNITS = ("floor", "tolerance", "higher_is_better")
_KIND_ORDER = list(CURVE_TYPES)


class Unsettled(NamedTuple):
    """A model's curves as they were read, with its own settings from a project file or a saved report."""

    name: str
    curves: Sequence[MeasuredCurve]
    settings: Settings


class Settled(NamedTuple):
    curves: list[MeasuredCurve]
    rules: Rules
    questions: list[str]  # what has to be answered before the model can pass the gate


class _Layer(NamedTuple):
    """The settings from one place, each tied to the metrics that it is meant for."""

    settings: Settings
    targets: list[Target]
    reach: dict[str, set[str]]  # for each setting in a metric's units, the keys of its metrics

    def for_metric(self, metric: str) -> dict[str, Any]:
        values = self.settings.given_among(ModelSettings.__struct_fields__)
        for name in ("metric", "target", "target_label"):
            values.pop(name, None)
        for name in values.keys() & self.reach.keys():
            if metric_key(metric) not in self.reach[name]:
                del values[name]
        for name, direction in self.settings.directions.items():
            if same_metric(name, metric):
                values["higher_is_better"] = direction == "higher"
        for target in self.targets:
            if same_metric(target.metric, metric):
                values["target"] = target.value
        return values


def settle(models: Sequence[Unsettled], defaults: Settings, given: Settings) -> list[Settled]:
    """Orient every curve. A wrong setting of the whole report raises; a model's own becomes a question."""
    every = [curve for model in models for curve in model.curves]
    defaults, given = _by_metric(defaults, every), _by_metric(given, every)
    models = [model._replace(settings=_by_metric(model.settings, model.curves)) for model in models]
    shared_metric = given.metric or defaults.metric
    models = [_with_metrics_named(model, model.settings.metric or shared_metric) for model in models]
    present = [model for model in models if model.curves]
    found = _metrics_of(curve for model in present for curve in model.curves)
    if given.metric and found and not _holds(found, given.metric):
        raise SettingsError(
            f"No curve is in the metric '{given.metric}'. Without it, they show {', '.join(found[:12])}."
        )
    lower = _shared_layer(defaults, defaults.metric, present, yields_to_own=True)
    upper = _shared_layer(given, shared_metric, present, yields_to_own=False)
    lost = [
        unreached(target, found)
        for target in upper.targets + lower.targets
        if not _is_expected(target, models)
    ]
    if lost and len(present) == len(models):
        raise SettingsError(lost[0])
    settled = [_settled(model, lower, upper, shared_metric) for model in models]
    # A model that is pending may be the one that the target is meant for, so the report is still written.
    return [result if result.curves or not found else result._replace(questions=lost) for result in settled]


def _is_expected(target: Target, models: Sequence[Unsettled]) -> bool:
    """Some curve is in the target's metric, or a model without curves declares that it will be."""
    declared = [model.settings.metric for model in models if model.settings.metric and not model.curves]
    return _holds([*declared, *(curve.metric for model in models for curve in model.curves)], target.metric)


def _by_metric(settings: Settings, curves: Sequence[MeasuredCurve]) -> Settings:
    """A column's exact name, such as val_accuracy, stands for the metric that it holds."""
    if not (settings.metric or settings.targets or settings.directions):
        return settings

    def metric_called(name: str) -> str:
        exact = (curve.metric for curve in curves if name in curve.logged_as)
        same = (curve.metric for curve in curves if same_metric(curve.metric, name))
        alike = (curve.metric for curve in curves if is_named(curve, name))
        return next(chain(exact, same, alike), "") or name

    return replace(
        settings,
        metric=settings.metric and metric_called(settings.metric),
        targets={metric_called(name): value for name, value in settings.targets.items()},
        directions={metric_called(name): way for name, way in settings.directions.items()},
    )


def is_named(curve: MeasuredCurve, name: str) -> bool:
    """Whether a user's name for a metric or a column means this curve."""
    return name in curve.logged_as or is_called(curve.metric, name)


def _metrics_of(curves: Iterable[MeasuredCurve]) -> list[str]:
    return list(dict.fromkeys(identify(curve.metric).name for curve in curves))


def _holds(metrics: Iterable[str], wanted: str) -> bool:
    return any(same_metric(metric, wanted) for metric in metrics)


def _with_metrics_named(model: Unsettled, asked: str | None) -> Unsettled:
    """Curves in the order of their kinds. `asked` names what a file only calls a score, if no curve has it."""
    curves = sorted(model.curves, key=lambda curve: _KIND_ORDER.index(curve.kind))
    named = []
    for curve in curves:
        siblings = (other.metric for other in curves if other.kind == curve.kind)
        if asked and not _holds(siblings, asked) and same_metric(metric_of(curve, asked).name, asked):
            curve = replace(curve, metric=asked, metric_is_given=True)
        named.append(replace(curve, name=model.name))
    return model._replace(curves=named)


def _shared_layer(
    settings: Settings, metric: str | None, models: Sequence[Unsettled], *, yields_to_own: bool
) -> _Layer:
    def affected(name: str) -> list[Unsettled]:
        return [model for model in models if not (yields_to_own and name in model.settings.given)]

    targets = named_targets(settings)
    if settings.target is not None and (metric or affected("target")):
        owner = metric or metric_for_bare_target(
            settings.target, [_main_curves(m) for m in affected("target")]
        )
        targets.insert(0, Target.bare(settings, owner))
    reach = {
        name: _reach(name, settings, metric, affected(name))
        for name in settings.given_among(_IN_METRIC_UNITS)
    }
    return _Layer(settings, targets, reach)


def _main_curves(model: Unsettled) -> Sequence[MeasuredCurve]:
    """Those in the metric that the model names for itself, else all."""
    own = model.settings.metric
    return [curve for curve in model.curves if own and same_metric(curve.metric, own)] or model.curves


def _reach(setting: str, settings: Settings, metric: str | None, models: Sequence[Unsettled]) -> set[str]:
    """The metrics that a setting is meant for: the one named, else the only one that it can be meant for."""
    if metric:
        return {metric_key(metric)}
    every = [identify(name) for name in _metrics_of(curve for model in models for curve in model.curves)]
    mains = _metrics_of(_main_curves(model)[0] for model in models)
    if setting == "higher_is_better":
        meant = _reach_of_direction(bool(settings.higher_is_better), every)
    elif len(mains) <= 1:
        meant = mains
    elif setting == "tolerance":
        meant = [known.name for known in every if known.unit_scale]
    else:
        raise SettingsError(
            f"A {setting} belongs to one metric, and these curves have {', '.join(mains[:6])}. "
            f"Add --metric NAME, or give each model its {setting} in lcreport.toml."
        )
    return set(map(metric_key, meant))


def _reach_of_direction(higher: bool, every: Sequence[Metric]) -> list[str]:
    """Among several metrics, a direction never turns round one whose name gives its own."""
    if len(every) == 1:
        return [every[0].name]
    unknown = [known.name for known in every if known.higher_is_better is None]
    if not unknown and any(known.higher_is_better == higher and not known.generic for known in every):
        return []
    return unknown + [known.name for known in every if known.generic and known.name != "Loss"]


def _own_layer(model: Unsettled, shared_metric: str | None, questions: list[str]) -> _Layer:
    own, found = model.settings, _metrics_of(model.curves)
    metric = own.metric
    if metric is None and shared_metric and _holds(found, shared_metric):
        metric = shared_metric
    targets = named_targets(own)
    try:
        if own.target is not None:
            targets.insert(0, Target.bare(own, metric or metric_for_bare_target(own.target, [model.curves])))
    except SettingsError as error:
        questions.append(str(error))
    questions += [unreached(target, found) for target in targets if not _holds(found, target.metric)]
    if own.metric and own.target is None and not _holds(found, own.metric):
        questions.append(f"No curve is in its metric '{own.metric}'. It has {', '.join(found[:12])}.")
    return _Layer(
        own, targets, {name: _reach(name, own, metric, [model]) for name in own.given_among(_IN_METRIC_UNITS)}
    )


def _settled(model: Unsettled, lower: _Layer, upper: _Layer, shared_metric: str | None) -> Settled:
    if not model.curves:
        return Settled([], Rules(), [])
    questions: list[str] = []
    layers = (lower, _own_layer(model, shared_metric, questions), upper)
    labels = [layer.settings.target_label for layer in layers if layer.settings.target_label]

    def settings_for(curve: MeasuredCurve) -> ModelSettings:
        values = {name: value for layer in layers for name, value in layer.for_metric(curve.metric).items()}
        return ModelSettings(**values, target_label=labels[-1] if labels else None)

    asked = [name for name in (upper.settings.metric, model.settings.metric, shared_metric) if name]
    curves = [_oriented(curve, settings_for(curve), questions) for curve in model.curves]
    curves = with_leads(curves, asked)
    rules = Rules(**fields_of(settings_for(curves[0]), Rules))
    return Settled(curves, rules, [f"{model.name}: {question}" for question in dict.fromkeys(questions)])


def _oriented(curve: MeasuredCurve, settings: ModelSettings, questions: list[str]) -> MeasuredCurve:
    """A target that would rest on a guess is taken off, and asked about."""
    if settings.budget is not None:
        curve = curve.with_budget(settings.budget)
    try:
        oriented = orient(curve, settings)
        if oriented.direction_is_guessed and oriented.target is not None:
            raise Question(direction_question(oriented.metric, "its target"))
    except Question as question:
        questions.append(str(question))
        bare = replace(curve, target=None, metric_is_given=False)
        if isinstance(question, WrongMetric):
            bare = replace(bare, metric="")
        return orient(bare, replace(settings, target=None))
    _, high = oriented.bounds
    if settings.tolerance and high and identify(oriented.metric).unit_scale and settings.tolerance >= high:
        questions.append(
            f"A tolerance of {settings.tolerance:g} spans all of {oriented.metric}, so no change could ever count. "
            "Name the metric that it is meant for with --metric."
        )
    return oriented


def direction_question(metric: str, stake: str) -> str:
    return (
        f"Is a higher or a lower {metric} better? The name does not say, and {stake} depends on it. Add "
        f'--higher-is-better or --lower-is-better; among several metrics, --directions "{metric}=lower".'
    )
