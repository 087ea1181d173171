"""A model as a whole: its readings, what people say of it, and what is remembered of its past."""

import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from lcreport.core.kinds import Reading
from lcreport.core.results import Before, Change, Need, NextStep, Regression, SeedNoise, TargetStatus
from lcreport.core.settings import Gate, Rules

Index = Annotated[int, Meta(ge=0)]


class Waiver(Struct, frozen=True, kw_only=True):
    """Lets one condition pass the gate, in any metric and segment or in those named, up to a last day."""

    condition: Gate
    metric: str | None = None
    segment: str | None = None
    until: datetime.date
    by: str
    reason: str


class Profile(Struct, frozen=True, kw_only=True):
    """What people say about a model, as against what was measured."""

    name: str
    formerly: tuple[str, ...] = ()
    version: str | None = None
    owner: str | None = None
    task: str | None = None  # models are compared only within a task
    rival: str | None = None  # the model that it is meant to beat
    reference: bool = False  # shown and compared, but given no advice and never a decision
    accepted: datetime.date | None = None  # the first review from this day on sets the accepted level
    waivers: tuple[Waiver, ...] = ()
    comment: str | None = None
    decision: str | None = None
    record: dict[str, str] = {}  # its own data version, code commit, split method, preparer and reviewer


class Past(Struct, frozen=True, kw_only=True):
    """What earlier reviews knew of one of a model's curves."""

    last: Before  # in the last review that had a score
    accepted: Before | None = None  # null where the last score is the accepted level
    regressed_since: datetime.date | None = None
    seed_noise: SeedNoise | None = None
    was_too_good: bool = False  # the last score leapt too far to believe
    counted: bool = True  # the model was compared on it, in the last review in which it had any score

    @property
    def standard(self) -> Before:
        """The accepted level, which the curve is held to."""
        return self.accepted or self.last


class Versus(Struct, frozen=True, kw_only=True):
    """A model against its rival. It is in the first metric that they share, the lead if they can."""

    name: str
    status: Literal["better", "same", "worse", "incomparable"]
    value: float | None = None  # the model's score minus the rival's
    noise: float | None = None
    firm: bool = True
    curve: Index | None = None


class Model(Profile, frozen=True, kw_only=True):
    """`target_status`, `change` and `regression` are the worst among the curves that count."""

    state: Literal["ready", "empty", "error", "pending"]
    target_status: TargetStatus | None = None
    next_step: NextStep | None = None
    need: Need | None = None
    change: Change | None = None
    regression: Regression | None = None
    versus: Versus | None = None
    lead: Index | None = None  # the curve that the first page shows
    decisive: Index | None = None  # the curve that gives the next step
    target_curve: Index | None = None  # the curve that gives the target status
    change_curve: Index | None = None  # the curve that gives the regression, or else the change
    problems: tuple[str, ...] = ()  # why inputs failed, and what has to be settled before it can be judged
    missing: tuple[str, ...] = ()  # declared inputs that were not there
    rules: Rules = Rules()
    past: tuple[Past, ...] | None = None  # null without a baseline
    judged_on: datetime.date | None = None  # against that past; a report can be given another date later
    curves: tuple[Reading, ...] = ()
    curves_sha256: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        pointers = [self.lead, self.decisive, self.target_curve, self.change_curve]
        if self.versus:
            pointers.append(self.versus.curve)
        if any(index is not None and index >= len(self.curves) for index in pointers):
            raise ValueError("lead, decisive and the like must point to one of the model's curves")

    @property
    def lead_curve(self) -> Reading | None:
        return self.curve_at(self.lead)

    def curve_at(self, index: int | None) -> Reading | None:
        return None if index is None else self.curves[index]


class Away(Struct, frozen=True, kw_only=True):
    """A model of earlier reviews that this one lacks. It is compared with its past when it comes back."""

    name: str
    past: tuple[Past, ...]
