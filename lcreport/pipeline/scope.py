"""Decide which settings reach which curve.

The project's defaults, then a model's own settings, then the command line's are laid over one another.
A target, and whatever else is in a metric's units, reaches only the curves in that metric.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from lcreport.arrange.orient import is_share, metric_of, orient
from lcreport.base.errors import SettingsError
from lcreport.core.curves import MeasuredCurve, fields_of
from lcreport.core.metrics import Metric, identify, same_metric
from lcreport.core.settings import ModelSettings, Rules, parse_settings
from lcreport.pipeline.gather import Entry

# Where a report mixes metrics and none is named, these are the curves that a setting can still be meant for.
_WITHOUT_METRIC: dict[str, Callable[[Metric], bool]] = {
    "higher_is_better": lambda metric: metric.generic or metric.higher_is_better is None,
    "tolerance": lambda metric: metric.unit_scale,
    "target_label": lambda metric: True,
}
_IN_METRIC_UNITS = ("target", "floor", *_WITHOUT_METRIC)
_KIND_ORDER = {"size": 0, "iteration": 1, "parameter": 2}


class _Layer(NamedTuple):
    values: dict[str, Any]
    metrics: dict[str, str | None]  # per setting, the metric that it belongs to

    def reaching(self, metric: Metric) -> dict[str, Any]:
        return {key: value for key, value in self.values.items() if self._reaches(key, metric)}

    def _reaches(self, key: str, metric: Metric) -> bool:
        if key not in self.metrics:
            return True
        owner = self.metrics[key]
        return _WITHOUT_METRIC[key](metric) if owner is None else same_metric(owner, metric.name)


class Scope:
    def __init__(
        self, entries: Sequence[Entry], defaults: Mapping[str, Any], given: Mapping[str, Any]
    ) -> None:
        self.metric: str | None = given.get("metric") or defaults.get("metric")
        entries = [entry for entry in entries if entry.curves]
        self.defaults = self._layer(defaults, defaults.get("metric"), entries, overridable=True)
        self.given = self._layer(given, self.metric, entries, overridable=False)
        found = list(dict.fromkeys(self._metric(e, curve).name for e in entries for curve in e.curves))
        asked = given.get("metric")
        if asked and found and not any(same_metric(asked, name) for name in found):
            raise SettingsError(
                f"No curve is in the metric '{asked}'. Without it, they show {', '.join(found[:8])}."
            )

    def apply(self, entry: Entry) -> tuple[list[MeasuredCurve], Rules, list[str]]:
        """An entry's oriented curves, size curves first; its rules; and what is wrong with its settings."""
        curves = sorted(entry.curves, key=lambda curve: _KIND_ORDER[curve.kind])
        metrics = [self._metric(entry, curve) for curve in curves]
        declared = entry.settings.get("metric")
        own = self._layer(entry.settings, declared or metrics[0].name, [], overridable=False)
        settings = [
            ModelSettings(
                **self.defaults.reaching(metric) | own.reaching(metric) | self.given.reaching(metric)
            )
            for metric in metrics
        ]
        oriented = [
            orient(replace(curve, name=entry.profile.name), replace(chosen, metric=self._asked(entry)))
            for curve, chosen in zip(curves, settings, strict=True)
        ]
        problems = []
        if declared and not any(
            same_metric(m.name, name) for m in metrics for name in (declared, self.metric or "")
        ):
            problems.append(
                f"{entry.profile.name}: no curve is in its metric '{declared}'. Found: {metrics[0].name}."
            )
        return oriented, Rules(**fields_of(settings[0], Rules)), problems

    def _asked(self, entry: Entry) -> str | None:
        return entry.settings.get("metric") or self.metric

    def _metric(self, entry: Entry, curve: MeasuredCurve) -> Metric:
        return metric_of(curve, self._asked(entry))

    def _layer(
        self, raw: Mapping[str, Any], metric: str | None, entries: Sequence[Entry], *, overridable: bool
    ) -> _Layer:
        keys = [key for key in ModelSettings.__struct_fields__ if raw.get(key) is not None]
        if not keys:
            return _Layer({}, {})
        parsed = parse_settings(raw)
        owners = {}
        for key in set(keys).intersection(_IN_METRIC_UNITS):
            affected = [entry for entry in entries if not (overridable and key in entry.settings)]
            owners[key] = owner = metric or self._only_metric(key, affected)
            if owner and str(raw[key]).endswith("%") and not is_share(identify(owner)):
                raise SettingsError(
                    f"The {key} {raw[key]} is a percentage, and the curve shows {owner}. Add --metric."
                )
        return _Layer({key: getattr(parsed, key) for key in keys}, owners)

    def _only_metric(self, key: str, entries: Sequence[Entry]) -> str | None:
        firsts = (self._metric(e, min(e.curves, key=lambda curve: _KIND_ORDER[curve.kind])) for e in entries)
        names = list(dict.fromkeys(metric.name for metric in firsts))
        if len(names) > 1 and key not in _WITHOUT_METRIC:
            raise SettingsError(
                f"A {key} belongs to one metric, and these curves have {', '.join(names[:6])}. "
                f"Add --metric NAME, or give each model its {key} in lcreport.toml."
            )
        return None if len(names) > 1 else next(iter(names), "")
