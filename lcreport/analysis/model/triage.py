"""Which models need attention, and in what order."""

from lcreport.analysis.model.changes import has_dropped
from lcreport.analysis.model.gate import DEFAULT_GATE, model_findings
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.results import NextStep

_STEP_ORDER = {step: place for place, step in enumerate(NextStep)}
_NO_LEVER = (None, NextStep.NONE, NextStep.MEASURE_MORE, NextStep.KEEP_RUNNING)


def is_worse(model: Model) -> bool:
    return not model.reference and any(map(has_dropped, model.curves))


def needs_action(model: Model) -> bool:
    """Someone has to act or to spend: a lever is named, a target is missed, or a score dropped."""
    return model.next_step not in _NO_LEVER or model.target_status == "missed" or is_worse(model)


def needs_decision(model: Model, report: StoredReport) -> bool:
    """It needs action, an answer or a comparison, and nobody has decided on it or waived all that fails it."""
    if model.decision or not model.curves:
        return False
    if model.problems:
        return True
    if needs_action(model) and not any(report.date <= waiver.until for waiver in model.waivers):
        return True
    found = model_findings(model, report.date, report.baseline.gone if report.baseline else ())
    return any(finding.condition in DEFAULT_GATE and not finding.is_waived for finding in found)


def by_urgency(report: StoredReport) -> list[int]:
    """Positions of the models: decisions first, then open questions, then what is fine or absent."""

    def urgency(index: int) -> tuple[int, ...]:
        model = report.models[index]
        return (
            model.next_step is not NextStep.FIX_TRAINING,
            not is_worse(model),
            not needs_decision(model, report),
            model.target_status != "missed",
            len(_STEP_ORDER) if model.next_step is None else _STEP_ORDER[model.next_step],
        )

    return sorted(range(len(report.models)), key=urgency)
