"""The short names of verdicts, steps and statuses."""

from collections.abc import Mapping

from lcreport.core.kinds import Reading
from lcreport.core.model import Model
from lcreport.core.results import Need, NextStep, Verdict

KINDS = {
    "size": "size curve",
    "iteration": "training log",
    "parameter": "parameter curve",
    "search": "search",
}
TARGET_STATUS = {"met": "Met", "missed": "Missed", "too_close": "Too close", "open": "Open"}
CHANGES = {"better": "Better", "worse": "Worse", "same": "Same", "new": "New", "incomparable": "Incomparable"}
STATES = {"empty": "No curve yet", "error": "Not read", "pending": "Pending"}

_PLAIN_VERDICTS = {
    Verdict.HIGH_VARIANCE: "Lasting gap",
    Verdict.STILL_CONVERGING: "Gap closing",
    Verdict.HIGH_BIAS: "Too simple",
    Verdict.BEST_INSIDE: "Best in range",
}
_STEPS = {
    NextStep.FIX_TRAINING: "Fix training",
    NextStep.FIND_CAUSE: "Find the cause",
    NextStep.STOP_RUN: "Stop the run",
    NextStep.KEEP_RUNNING: "Keep running",
    NextStep.STOP_EARLY: "Stop early",
    NextStep.ADD_CAPACITY: "Add capacity",
    NextStep.REGULARISE: "Regularise",
    NextStep.COLLECT_DATA: "Collect data",
    NextStep.TRAIN_LONGER: "Train longer",
    NextStep.MEASURE_MORE: "Measure more",
    NextStep.NONE: "None needed",
}
_NEEDS: dict[Need | None, str] = {
    Need.TARGET: "Set a target",
    Need.WIDER_SEARCH: "Widen the search",
    Need.DIRECTION: "State the direction",
    Need.TRIALS: "Run more trials",
}


def verdict_label(verdict: Verdict, labels: Mapping[str, str]) -> str:
    return labels.get(verdict) or _PLAIN_VERDICTS.get(verdict) or verdict.replace("_", " ").capitalize()


def is_tentative(reading: Reading) -> bool:
    return not reading.firm and reading.verdict is not Verdict.INCONCLUSIVE


def hedged_verdict(reading: Reading, labels: Mapping[str, str]) -> str:
    return verdict_label(reading.verdict, labels) + (" (tentative)" if is_tentative(reading) else "")


def step_label(model: Model) -> str:
    if model.next_step is None:
        return "Reference" if model.reference else ""
    return _NEEDS.get(model.need) or _STEPS[model.next_step]
