"""Check the stored data: its id, its hashes, and that its results follow from its measurements."""

import datetime
import math
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lcreport.analysis.model.comparison import compare
from lcreport.analysis.model.judge import judge
from lcreport.analysis.model.rivals import with_rivals
from lcreport.base.english import counted
from lcreport.base.version import METHOD, VERSION
from lcreport.core import codec
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.values import Point
from lcreport.outputs.verify.findings import Check
from lcreport.store.sealing import id_of
from lcreport.wording.labels import KINDS

# Floating-point libraries differ in their last digits from machine to machine.
RELATIVE_ERROR = 1e-6
TOLERANCE_SHARE = 1e-7
UNCHANGED = "the data matches its id"


def check_id(stored: dict[str, Any], report: StoredReport) -> Check:
    found = id_of(stored)
    differences = [] if found == report.id else [f"The content gives {found}, not {report.id}."]
    return Check("the report id", UNCHANGED, differences)


def check_hashes(stored: dict[str, Any]) -> Check:
    differences, count = [], 0
    for model in stored["models"]:
        curves, hashes = model.get("curves", []), model.get("curves_sha256", [])
        count += len(curves)
        if len(curves) != len(hashes):
            differences.append(
                f"{model['name']}: {counted(len(curves), 'curve')}, but {len(hashes)} recorded."
            )
        differences += [
            f"{model['name']}, {KINDS[curve['kind']]}: its content does not match its hash."
            for curve, recorded in zip(curves, hashes, strict=False)
            if codec.digest(curve) != recorded
        ]
    return Check(f"the hashes of {counted(count, 'curve')}", UNCHANGED, differences)


def check_results(report: StoredReport) -> Check:
    subject = "every result, recomputed from the stored measurements"
    check = Check(subject, "the results follow from the measurements", is_essential=True)
    version, method = report.tool.version, report.tool.method
    if method != METHOD and version == VERSION:
        return check._replace(
            differences=[f"It claims method {method}, which lcreport {version} does not have."]
        )
    if method != METHOD:
        return check._replace(
            skipped=f"it used method {method} and this is method {METHOD}. Use lcreport {version}"
        )
    again = with_rivals([_judged_again(model, report.date) for model in report.models])
    differences = [
        difference
        for stored, recomputed in zip(report.models, again, strict=True)
        for difference in _model_differences(stored, recomputed)
    ]
    differences += _differences(report.comparisons, compare(again), "comparisons", 0.0)
    return check._replace(differences=differences)


def _judged_again(model: Model, date: datetime.date) -> Model:
    if not model.curves:
        return replace(
            model, target_status=None, next_step=None, state="error" if model.problems else "pending"
        )
    judged = judge(
        model,
        [curve.recounted() for curve in model.curves],
        model.rules,
        model.judged_on or date,
        model.past,
    )
    return replace(judged, problems=model.problems, missing=model.missing)


def _model_differences(stored: Model, recomputed: Model) -> Iterator[str]:
    for one, other in zip(stored.curves, recomputed.curves, strict=True):
        yield from _differences(one, other, f"{stored.name}, {KINDS[one.kind]}", one.tolerance)
    for field in stored.__struct_fields__:
        if field not in ("curves", "curves_sha256"):
            yield from _differences(
                getattr(stored, field), getattr(recomputed, field), f"{stored.name}, {field}", 0.0
            )


def _differences(stored: Any, recomputed: Any, place: str, tolerance: float) -> Iterator[str]:
    if stored == recomputed:
        return
    if isinstance(stored, Struct) and type(stored) is type(recomputed):
        for field in stored.__struct_fields__:
            yield from _differences(
                getattr(stored, field), getattr(recomputed, field), f"{place}, {field}", tolerance
            )
    elif isinstance(stored, tuple) and isinstance(recomputed, tuple) and len(stored) == len(recomputed):
        for number, (one, other) in enumerate(zip(stored, recomputed, strict=True), 1):
            yield from _differences(
                one, other, f"{place} {f'at {one.x}' if isinstance(one, Point) else number}", tolerance
            )
    elif not (
        isinstance(stored, float)
        and isinstance(recomputed, float)
        and math.isclose(stored, recomputed, rel_tol=RELATIVE_ERROR, abs_tol=TOLERANCE_SHARE * abs(tolerance))
    ):
        yield f"{place}: stored {_shown(stored)}, recomputed {_shown(recomputed)}."


def _shown(value: object) -> str:
    return f"{value:.9g}" if isinstance(value, float) else codec.encode(value).decode()[:80]
