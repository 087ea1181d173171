"""Which models need attention, in what order, and which fail the gate."""

from collections.abc import Collection
from typing import NamedTuple

from lcreport.core.readings import Verdict
from lcreport.core.report import Model, NextStep, StoredReport
from lcreport.core.settings import Gate

DEFAULT_GATE: tuple[Gate, ...] = ("missed", "diverged", "pending", "worse")
_STEP_ORDER = {step: place for place, step in enumerate(NextStep)}


class Failure(NamedTuple):
    name: str
    condition: Gate


def is_worse(model: Model) -> bool:
    return model.change is not None and model.change.status == "worse"


def needs_decision(model: Model) -> bool:
    """Someone has to act or to spend: a lever is named, the target is missed, or the score dropped."""
    has_lever = model.next_step not in (None, NextStep.NONE, NextStep.MEASURE_MORE)
    return has_lever or model.target_status == "missed" or is_worse(model)


def by_urgency(report: StoredReport) -> list[int]:
    """Positions of the models: decisions first, then open questions, then what is fine or absent."""

    def urgency(index: int) -> tuple[int, ...]:
        model = report.models[index]
        return (
            model.next_step is not NextStep.FIX_TRAINING,
            not is_worse(model),
            model.target_status != "missed",
            not needs_decision(model),
            len(_STEP_ORDER) if model.next_step is None else _STEP_ORDER[model.next_step],
        )

    return sorted(range(len(report.models)), key=urgency)


def failures(report: StoredReport, fail_on: Collection[Gate]) -> list[Failure]:
    found = [Failure(model.name, condition) for model in report.models for condition in _conditions(model)]
    found += [Failure(name, "gone") for name in (report.baseline.gone if report.baseline else ())]
    return [failure for failure in found if failure.condition in fail_on]


def _conditions(model: Model) -> list[Gate]:
    has_score = any(curve.level for curve in model.curves)
    holds: dict[Gate, bool] = {
        "missed": model.target_status == "missed",
        "too_close": model.target_status == "too_close",
        "diverged": any(curve.verdict is Verdict.DIVERGED for curve in model.curves),
        "pending": model.state == "pending"
        or bool(model.missing)
        or (model.state == "empty" and not has_score),
        "worse": is_worse(model),
    }
    return [condition for condition, held in holds.items() if held]
