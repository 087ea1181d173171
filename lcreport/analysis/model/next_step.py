"""One next step for a model, from all its curves."""

from collections.abc import Sequence

from lcreport.analysis.advice import Advice, Weight
from lcreport.analysis.kinds import ANALYSTS
from lcreport.analysis.model.changes import has_dropped, has_leapt
from lcreport.core.kinds import Reading
from lcreport.core.results import BROKEN_VERDICTS, NextStep, TargetStatus


def next_step(
    readings: Sequence[Reading], focus: int, changed: int | None, status: TargetStatus | None, sigma: float
) -> tuple[Advice, int]:
    """The advice, and the position of the curve that it rests on.

    `focus` is the curve that is furthest from its target, else the lead; `changed` has the worst change.
    """
    offers = {
        position: ANALYSTS[reading.kind].advise(reading, sigma)
        for position, reading in enumerate(readings)
        if reading.counts or reading.verdict in BROKEN_VERDICTS
    }

    def claim(position: int) -> tuple[int, ...]:
        reading = readings[position]
        return offers[position].weight, position != focus, not reading.leads, reading.segment is not None

    first = min(offers, key=claim)
    if offers[first].weight is Weight.BROKEN:
        return offers[first], first
    if changed is not None and has_dropped(readings[changed]):
        return Advice(NextStep.FIND_CAUSE), changed
    for position, reading in enumerate(readings):
        if has_leapt(reading):
            return Advice(NextStep.FIND_CAUSE), position
    if status == "met" and offers[first].weight is not Weight.DESPITE_TARGETS:
        return Advice(NextStep.NONE), focus
    return offers[first], first
