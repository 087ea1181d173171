"""Bring the JSON of an earlier format into today's.

Each migration is a pure function. It copies stored verdicts and never recomputes them.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from lcreport.base.version import FORMAT

Json: TypeAlias = dict[str, Any]


def migrated(stored: Json) -> Json:
    """`format` stays as it was, since it tells which JSON the id was taken of."""
    for version in range(stored["format"], FORMAT):
        stored = _MIGRATIONS[version](stored)
    return stored


def _from_format_1(report: Json) -> Json:
    compared = report.get("baseline") is not None
    models = [_model_from_format_1(model, compared) for model in report["models"]]
    return report | {"baseline_was_asked": compared, "models": models}


def _model_from_format_1(model: Json, compared: bool) -> Json:
    """Format 1 held a model to the target and the past of its leading curve alone."""
    lead, curves = model.get("lead"), [dict(curve) for curve in model.get("curves", [])]
    change, last = model.get("change"), model.get("last_seen")
    if last:
        last = _before_from_format_1(last, curves)
    if change:
        last = change.get("before") and _before_from_format_1(change["before"], curves)
        change = change | {"before": last, "sets_level": change["status"] not in ("same", "worse")}
        curves[model["lead"]]["change"] = change
    return model | {
        "change": change,
        "change_curve": lead if change else None,
        "target_curve": lead if model.get("target_status") else None,
        "past": ([{"last": last}] if last else []) if compared else None,
        "curves": curves,
    }


def _before_from_format_1(before: Json, curves: list[Json]) -> Json:
    """Format 1 did not say which parameter an earlier curve was of, and compared it with the model's first."""
    level = {
        "value": before["level"]["value"],
        "se": before["level"]["noise"],
        "folds": before["folds"],
        "size": before["size"],
    }
    parameters = (curve.get("parameter", "") for curve in curves if curve["kind"] == before["kind"])
    return before | {"level": level, "parameter": next(parameters, None)}


_MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _from_format_1}
