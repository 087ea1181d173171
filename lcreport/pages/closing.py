"""The figures of the closing sections: the method and the provenance."""

from collections import defaultdict
from typing import Any

from lcreport.analysis import forecast
from lcreport.analysis.size import reading as size
from lcreport.analysis.training import trend
from lcreport.arrange import orient
from lcreport.base.english import listed
from lcreport.core.curves import fields_of
from lcreport.core.model import Model
from lcreport.core.readings import HYPOTHESIS_BEYOND, MAX_HORIZON
from lcreport.core.report import StoredReport
from lcreport.core.results import Verdict
from lcreport.core.settings import Rules, shown_setting
from lcreport.wording.glossary import meanings
from lcreport.wording.labels import verdict_label
from lcreport.wording.numbers import brief, long_date, percent
from lcreport.wording.text import capitalised


def method(report: StoredReport) -> dict[str, Any]:
    sigmas = sorted({model.rules.sigma for model in report.models if model.curves} or {Rules().sigma})
    return {
        "kinds": {curve.kind for model in report.models for curve in model.curves},
        "metrics": meanings(curve.metric for model in report.models for curve in model.curves),
        "label": {verdict.value: verdict_label(verdict, report.style.labels) for verdict in Verdict},
        "sigma": " or ".join(map(brief, sigmas)),
        "band": "standard deviation of the folds"
        if report.style.band == "sd"
        else "standard error of the mean",
        "unit_tolerance": brief(orient.UNIT_TOLERANCE),
        "relative_tolerance": percent(orient.RELATIVE_TOLERANCE),
        "least_tolerance": percent(orient.LEAST_TOLERANCE),
        "large": brief(size.LARGE_TOLERANCES),
        "firm_share": percent(size.FIRM_SHARE),
        "horizon": forecast.ADVICE_HORIZON,
        "helps_at_least": brief(forecast.HELPS_AT_LEAST),
        "hypothesis": HYPOTHESIS_BEYOND,
        "max_horizon": MAX_HORIZON,
        "log_tail": percent(trend.TAIL_SHARE),
        "log_progress": percent(trend.PROGRESS_SHARE),
        "firm_margin": brief(trend.FIRM_MARGIN),
    }


def provenance(report: StoredReport) -> list[tuple[str, str]]:
    tool = report.tool
    entries = [
        ("Report id", report.id),
        ("Made with", f"{tool.name} {tool.version}, method {tool.method}, format {report.format}"),
    ]
    if report.baseline:
        entries.append(("Last review", f"{report.baseline.id} of {long_date(report.baseline.date)}"))
    entries += [(capitalised(key.replace("_", " ")), value) for key, value in report.record.items()]
    for model in report.models:
        if record := _model_record(model):
            entries.append((model.name, record))
    return [*entries, ("Settings", _settings(report))]


def exclusions(report: StoredReport) -> list[str]:
    """Every repair, assumption and failed input, each told once with the models that it touches."""
    touched: dict[str, list[str]] = defaultdict(list)
    for model in report.models:
        for text in dict.fromkeys(note.text for curve in model.curves for note in curve.notes):
            touched[text].append(model.name)
    failed = dict.fromkeys(problem for model in report.models for problem in model.problems)
    return [*failed, *(f"{listed(names, len(names))}: {text}" for text, names in touched.items())]


def _model_record(model: Model) -> str:
    """What is known of how one model's curves were made."""
    parts = [f"{key.replace('_', ' ')} {value}" for key, value in model.record.items()]
    for curve in model.curves:
        if (made := curve.procedure) and made.estimator:
            shape = " × ".join(f"{length:,}" for length in made.data_shape)
            parts += [made.estimator, f"data {shape}, hash {(made.data_sha256 or 'unknown')[:12]}"]
            if made.class_balance:
                shares = [f"{label} {percent(share)}" for label, share in made.class_balance.items()]
                parts.append(f"classes {listed(shares, 6)}")
            parts += [f"{library} {version}" for library, version in made.libraries.items()]
    return "; ".join(dict.fromkeys(parts))


def _settings(report: StoredReport) -> str:
    defaults = Rules()
    shared = {"sigma": brief(defaults.sigma), "patience": str(defaults.patience), **report.settings}
    parts = [f"{key} = {value}" for key, value in shared.items()]
    for model in report.models:
        own = [
            f"{key} = {text}"
            for key, value in (fields_of(model.rules, Rules) if model.rules != defaults else {}).items()
            if value != getattr(defaults, key) and (text := shown_setting(value)) != shared.get(key)
        ]
        if own:
            parts.append(f"{model.name}: {', '.join(own)}")
    return "; ".join(parts) + ". Each card gives its metric, target and tolerance."
