"""From a model's curves to its readings, its target status and its next step."""

from collections.abc import Sequence

from lcreport.analysis.model.next_step import advise
from lcreport.analysis.parameter import read_parameter
from lcreport.analysis.size.reading import read_size
from lcreport.analysis.training.reading import read_iteration
from lcreport.core import codec
from lcreport.core.curves import IterationCurve, MeasuredCurve, SizeCurve, fields_of
from lcreport.core.readings import IterationReading, Reading, Verdict
from lcreport.core.report import Model, Profile
from lcreport.core.settings import Rules


def judge(profile: Profile, curves: Sequence[MeasuredCurve], rules: Rules) -> Model:
    """Judge a model that has at least one oriented curve."""
    readings = [read_curve(curve, rules) for curve in curves]
    lead = min(readings, key=_claim_to_lead)
    advice = advise(readings, lead, rules.sigma)
    position = {id(reading): index for index, reading in enumerate(readings)}
    return Model(
        **fields_of(profile, Profile),
        state="empty" if all(map(is_empty, readings)) else "ready",
        target_status=lead.target_status,
        next_step=advice.step,
        need=advice.need,
        lead=position[id(lead)],
        decisive=position[id(advice.curve)],
        rules=rules,
        curves=tuple(readings),
        curves_sha256=tuple(map(codec.digest, readings)),
    )


def read_curve(curve: MeasuredCurve, rules: Rules) -> Reading:
    if isinstance(curve, SizeCurve):
        return read_size(curve, rules)
    return read_iteration(curve, rules) if isinstance(curve, IterationCurve) else read_parameter(curve, rules)


def is_empty(reading: Reading) -> bool:
    """Fewer than two points: a score, not a curve."""
    if isinstance(reading, IterationReading):
        longest = max((len(series.x) for series in (reading.train, reading.val) if series), default=0)
        return longest < 2 and reading.verdict is not Verdict.DIVERGED
    return len(reading.points) < 2


def _claim_to_lead(reading: Reading) -> tuple[bool, ...]:
    """The first curve that can be read, has a validation score and is held to a target."""
    unvalidated = isinstance(reading, IterationReading) and reading.val is None
    return is_empty(reading), unvalidated, reading.target is None
