"""What one review hands on to the next: each model's last scores, accepted levels and seed noise."""

import datetime
from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from lcreport.analysis.kinds import ANALYSTS, level_of, outline_of
from lcreport.analysis.model.changes import accepted_level, pasts_of
from lcreport.core.kinds import Reading
from lcreport.core.model import Away, Model, Past
from lcreport.core.names import plain_name
from lcreport.core.report import StoredReport
from lcreport.core.results import BROKEN_VERDICTS, Before

FORGOTTEN_AFTER = datetime.timedelta(days=400)  # without a score; a yearly model is still remembered


class Memory:
    """The past of every model that the last review knew of, whether or not it had them."""

    def __init__(self, last: StoredReport) -> None:
        self._last = last
        self._known = {away.name: away.past for away in last.away}
        self._known |= {model.name: handed_on(model, last.date) for model in last.models}
        self._names = {plain_name(name): name for name, past in self._known.items() if past}
        self._claimed: set[str] = set()  # by a model of that name, now or formerly
        self._shared: set[str] = set()  # by several inputs at once

    def claim(self, names: Sequence[str], namesake_of: str | None) -> tuple[Past, ...]:
        """The past under a model's own names, the present one first, else under the name that it shares."""
        own = [self._match(name) for name in names if plain_name(name) in self._names]
        self._claimed.update(own)
        if own:
            return reduce(_continued, (self._known[name] for name in own))
        if namesake_of and plain_name(namesake_of) in self._names:
            self._shared.add(self._match(namesake_of))
            return self._known[self._match(namesake_of)]
        return ()

    def gone(self) -> tuple[str, ...]:
        """The models that the last review had, and that nothing has claimed."""
        taken = self._claimed | self._shared
        return tuple(m.name for m in self._last.models if self._known[m.name] and m.name not in taken)

    def away(self, date: datetime.date) -> tuple[Away, ...]:
        return tuple(
            Away(name=name, past=tuple(map(_without_trace, past)))
            for name, past in self._known.items()
            if name not in self._claimed
            and any(date - earlier.last.date < FORGOTTEN_AFTER for earlier in past)
        )

    def _match(self, name: str) -> str:
        return name if self._known.get(name) else self._names[plain_name(name)]


def _continued(newer: tuple[Past, ...], older: tuple[Past, ...]) -> tuple[Past, ...]:
    """A rename that is declared late: the model was taken for new, and its accepted levels began afresh."""
    levels = {entry.last.subject: entry.standard for entry in older}
    joined = []
    for entry in newer:
        own, former = entry.standard, levels.pop(entry.last.subject, None)
        sign = 1 if own.higher_is_better else -1
        if former and former.percent == own.percent and sign * former.level.value > sign * own.level.value:
            entry = replace(entry, accepted=former)
        joined.append(entry)
    return (*joined, *(entry for entry in older if entry.last.subject in levels))


def handed_on(model: Model, date: datetime.date) -> tuple[Past, ...]:
    """The model's past with this review added to it."""
    earlier = model.past or ()
    renewed, superseded = [], set()
    for reading, match in zip(model.curves, pasts_of(model.curves, earlier), strict=True):
        if match and not _replaces_last(reading):
            renewed.append(match)
        elif entry := _renewed(model, reading, match, date):
            renewed.append(entry)
        superseded.add(match)
    if not any(reading.level for reading in model.curves):
        return earlier
    # What the model no longer has is kept, in case it comes back.
    others = (
        entry for entry in earlier if entry not in superseded and date - entry.last.date < FORGOTTEN_AFTER
    )
    return (*renewed, *(_kept(entry, model, date) for entry in others))


def _kept(entry: Past, model: Model, date: datetime.date) -> Past:
    """A lost score is asked after once. One that had dropped is asked after until the team accepts."""
    is_open = entry.regressed_since is not None and not accepts_since(model, entry.last, date)
    return replace(_without_trace(entry), counted=entry.counted and is_open)


def accepts_since(model: Model, before: Before, date: datetime.date) -> bool:
    return model.accepted is not None and before.date < model.accepted <= date


def _replaces_last(reading: Reading) -> bool:
    """A run that broke, or that cannot be compared yet, leaves the last sound score standing."""
    change = reading.change
    is_waiting = change is not None and change.status == "incomparable" and not change.sets_level
    return reading.level is not None and reading.verdict not in BROKEN_VERDICTS and not is_waiting


def _renewed(model: Model, reading: Reading, match: Past | None, date: datetime.date) -> Past | None:
    level = level_of(reading, model.rules.sigma)
    if level is None or reading.verdict in BROKEN_VERDICTS:
        return None
    last = Before(
        date=date,
        kind=reading.basis,
        metric=reading.metric,
        segment=reading.segment,
        parameter=reading.subject.parameter,
        source=next(iter(reading.sources), None),
        higher_is_better=None if reading.direction_is_guessed else reading.higher_is_better,
        percent=reading.in_percent,
        level=level,
        target=reading.target,
        verdict=reading.verdict,
        firm=reading.firm,
        trace=outline_of(reading) if reading.counts and reading.segment is None else (),
    )
    accepted = None
    if match and reading.change and not reading.change.sets_level:
        accepted = accepted_level(match, date, model.accepted)
    return Past(
        last=last,
        accepted=accepted and replace(accepted, trace=()),
        regressed_since=reading.regression.since if reading.regression else None,
        seed_noise=ANALYSTS[reading.kind].seed_noise(level, match.seed_noise if match else None),
        was_too_good=reading.change is not None and reading.change.too_good,
        counted=reading.counts,
    )


def _without_trace(past: Past) -> Past:
    return replace(past, last=replace(past.last, trace=()))
