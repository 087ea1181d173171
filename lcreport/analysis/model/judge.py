"""From a model's curves and its past to its readings, its target status, its change and its next step."""

import datetime
import math
from collections.abc import Sequence

from msgspec.structs import replace

from lcreport.analysis.kinds import read_curves
from lcreport.analysis.model.changes import has_dropped, with_changes
from lcreport.analysis.model.next_step import next_step
from lcreport.core.curves import fields_of
from lcreport.core.kinds import MeasuredCurve, Reading
from lcreport.core.model import Model, Past, Profile
from lcreport.core.settings import Rules

# Worst first.
_TARGET_ORDER = ("missed", "too_close", "open", None, "met")
_CHANGE_ORDER = ("worse", "incomparable", "same", "better", "new")


def judge(
    profile: Profile,
    curves: Sequence[MeasuredCurve],
    rules: Rules,
    date: datetime.date,
    past: Sequence[Past] | None = None,
) -> Model:
    """Judge a model that has at least one oriented curve. `past` is None where there is no baseline."""
    readings = read_curves(curves, rules)
    if past is not None:
        readings = with_changes(readings, past, rules.sigma, date, profile.accepted)
    lead = _lead(readings)
    targeted, changed = _worst_target(readings, lead), _worst_change(readings, lead)
    status = None if targeted is None else readings[targeted].target_status
    advice, decisive = next_step(
        readings, lead if targeted is None else targeted, changed, status, rules.sigma
    )
    model = Model(
        **fields_of(profile, Profile),
        state="empty" if all(reading.is_empty for reading in readings) else "ready",
        target_status=status,
        next_step=advice.step,
        need=advice.need,
        change=None if changed is None else readings[changed].change,
        regression=None if changed is None else readings[changed].regression,
        lead=lead,
        decisive=decisive,
        target_curve=targeted,
        change_curve=changed,
        rules=rules,
        past=None if past is None else tuple(past),
        judged_on=None if past is None else date,
        curves=tuple(readings),
    )
    if profile.reference:
        return replace(model, next_step=None, need=None, target_status=None, target_curve=None, decisive=lead)
    return model


def shortfall(reading: Reading) -> float:
    """How far the level is short of its target, in tolerances, so that unlike metrics can be put in order."""
    if reading.target is None or reading.level is None:
        return 0.0
    return reading.sign * (reading.target - reading.level.value) / reading.tolerance


def is_untested(reading: Reading, readings: Sequence[Reading]) -> bool:
    """It has a target and no score. Where a size curve and a log share that target, one score is enough."""
    if reading.target is None or reading.target_status:
        return False
    return not any(other.target_status and other.subject.is_about(reading.subject) for other in readings)


def _lead(readings: Sequence[Reading]) -> int:
    """Where two files give the leading score, the first page shows the worse."""
    if len(readings) == 1:
        return 0
    first = min(readings, key=_claim_to_lead)
    twins = [
        at
        for at, reading in enumerate(readings)
        if (reading.subject, _claim_to_lead(reading)) == (first.subject, _claim_to_lead(first))
    ]
    return min(twins, key=lambda at: first.sign * level.value if (level := readings[at].level) else math.inf)


def _claim_to_lead(reading: Reading) -> tuple[bool, ...]:
    """The first curve in a leading metric that can be read, has validation and is held to a target."""
    is_part = reading.segment is not None
    return not reading.leads, reading.is_empty, reading.basis == "training", is_part, reading.target is None


def _worst_target(readings: Sequence[Reading], lead: int) -> int | None:
    def severity(position: int) -> tuple[float, ...]:
        reading = readings[position]
        furthest = 0.0 if reading.target_status == "met" else -shortfall(reading)
        return _TARGET_ORDER.index(reading.target_status), furthest, position != lead

    held = [
        at for at, reading in enumerate(readings) if reading.target_status or is_untested(reading, readings)
    ]
    return min(held, key=severity, default=None)


def _worst_change(readings: Sequence[Reading], lead: int) -> int | None:
    changes = {
        position: reading.change
        for position, reading in enumerate(readings)
        if reading.counts and reading.change
    }

    def severity(position: int) -> tuple[float, ...]:
        reading, change = readings[position], changes[position]
        drop = 0.0
        if reading.regression or change.status == "worse":
            drop = abs((reading.regression or change).value or 0.0) / reading.tolerance
        return (
            not has_dropped(reading),
            not change.too_good,
            _CHANGE_ORDER.index(change.status),
            -drop,
            position != lead,
        )

    return min(changes, key=severity, default=None)
