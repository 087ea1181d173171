"""The report in one sentence, and the gate's result."""

from collections import Counter

from lcreport.analysis.model.triage import by_urgency, needs_decision
from lcreport.base.english import counted, listed
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.results import Change
from lcreport.wording.numbers import long_date
from lcreport.wording.text import sentences, shortened_apart

_STATUSES = {"met": "met", "missed": "missed", "too_close": "too close to call", "open": "still open"}


def headline(report: StoredReport) -> str:
    """Who needs a decision, by name."""
    judged = [model for model in report.models if model.curves]
    if not judged:
        return "No model has been judged."
    urgent = (report.models[index] for index in by_urgency(report))
    names = shortened_apart([model.name for model in urgent if needs_decision(model, report)], 40)
    if not names:
        return "No model needs a decision."
    if len(judged) == 1:
        return f"{names[0]} needs a decision."
    verb = "needs" if len(names) == 1 else "need"
    return f"{len(names):,} of {len(judged):,} models {verb} a decision: {listed(names, 4)}."


def standing(report: StoredReport) -> str:
    """The models' targets, and those that could not be judged."""
    statuses: Counter[str] = Counter(model.target_status for model in report.models if model.target_status)
    states = Counter(model.state for model in report.models)
    counts = [f"{statuses[status]:,} {words}" for status, words in _STATUSES.items() if statuses[status]]
    unsettled = sum(bool(model.curves and model.problems) for model in report.models)
    return sentences(
        f"Targets, by model: {', '.join(counts)}." if counts else "No target was tested.",
        f"{counted(states['pending'], 'model')} pending." if states["pending"] else None,
        f"{counted(states['error'], 'model')} could not be read." if states["error"] else None,
        f"{counted(unsettled, 'model')} could be judged only in part." if unsettled else None,
    )


def since(report: StoredReport) -> str | None:
    if report.baseline is None:
        return "No earlier review was found, so nothing was compared." if report.baseline_was_asked else None
    counts: Counter[str] = Counter(_course(model, model.change) for model in report.models if model.change)
    names = {
        "worse": "worse",
        "below": "below the accepted level",
        "worse?": "perhaps worse",
        "better": "better",
        "better?": "perhaps better",
        "same": "unchanged",
        "new": "new",
        "incomparable": "incomparable",
    }
    parts = [f"{counts[status]:,} {name}" for status, name in names.items() if counts[status]]
    text = f"Since the last review, {long_date(report.baseline.date)}: {', '.join(parts) or 'nothing to compare'}."
    return text + (f" Gone: {listed(report.baseline.gone, 20)}." if report.baseline.gone else "")


def _course(model: Model, change: Change) -> str:
    if model.regression and change.status != "worse":
        return "below"
    return change.status if change.firm or model.regression else change.status + "?"
