"""The report in one sentence, and the gate's result."""

from collections import Counter

from lcreport.analysis.model.triage import needs_decision
from lcreport.base.english import counted, listed
from lcreport.core.model import Model
from lcreport.core.report import StoredReport
from lcreport.core.results import Change
from lcreport.wording.numbers import long_date
from lcreport.wording.text import capitalised


def headline(report: StoredReport) -> str:
    states = Counter(model.state for model in report.models)
    targeted = [model for model in report.models if model.target_status]
    met = sum(model.target_status == "met" for model in targeted)
    deciding = sum(needs_decision(model, report.date) for model in report.models)
    judged = states["ready"] + states["empty"]
    parts = []
    if targeted:
        among = "" if len(targeted) == judged else " with a target"
        their = "it" if among else "its target" if met == 1 else "their target"
        parts.append(f"{met:,} of {len(targeted):,}{among} {'meets' if met == 1 else 'meet'} {their}")
    elif judged:
        parts.append(f"{counted(judged, 'model')} without a target")
    if judged:
        parts.append(f"{deciding or 'none'} {'need' if deciding > 1 else 'needs'} a decision")
    if states["pending"]:
        parts.append(f"{states['pending']:,} {'is' if states['pending'] == 1 else 'are'} pending")
    if states["error"]:
        parts.append(f"{states['error']:,} could not be read")
    return capitalised(", ".join(parts) or "no models") + "."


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
    text = f"Since {long_date(report.baseline.date)}: {', '.join(parts) or 'nothing to compare'}."
    return text + (f" Gone: {listed(report.baseline.gone, 20)}." if report.baseline.gone else "")


def _course(model: Model, change: Change) -> str:
    if model.regression and change.status != "worse":
        return "below"
    return change.status if change.firm or model.regression else change.status + "?"
