"""Clean logged values into series: restarts, repeated steps and what is not finite."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.base.english import counted
from lcreport.core.curves import Note
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, Series
from lcreport.readers.found import Unreadable
from lcreport.readers.phrases import figure, listed


@dataclass(frozen=True)
class Track:
    """One logged quantity, in the order of writing."""

    x: Floats
    y: Floats
    clock: Floats | None = None  # row numbers or times, comparable among the tracks of a run

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Track":
        return Track(self.x[rows], self.y[rows], None if self.clock is None else self.clock[rows])

    def __len__(self) -> int:
        return len(self.x)

    def falls(self) -> NDArray[np.intp]:
        """The positions at which the step goes back."""
        return np.flatnonzero(self.x[1:] < self.x[:-1]) + 1


def over_steps(
    train: Track | None, val: Track | None, notes: list[Note], *, x_name: str, **about: Any
) -> IterationCurve:
    notes = list(notes)
    if train and val:
        val = _without_closing_check(train, val, x_name, notes)
    train, val = _usable(train, x_name, notes), _usable(val, x_name, notes)
    if train and val and not np.isfinite(val.y).any() and np.isfinite(train.y).any():
        val = None
    lead = train or val
    restarts = tuple(np.unique(lead.x[lead.falls()]).tolist()) if lead else ()
    kept = [side and _last_attempt(side, lead) for side in (train, val)]
    dropped = [len(side) - len(rest or ()) for side, rest in zip((train, val), kept, strict=True) if side]
    if any(dropped) and (resumed := lead if restarts else val):
        notes.append(_restart_note(resumed, max(dropped), x_name))
    train_series, val_series = (_series(side, x_name, notes) if side else None for side in kept)
    return IterationCurve(
        x_name=x_name,
        train=train_series,
        val=val_series,
        restarts=restarts,
        notes=tuple({note.code: note for note in notes}.values()),
        **about,
    )


def attempts(train: Track | None, val: Track | None) -> list[tuple[Track | None, Track | None]]:
    """Cut a run at each restart."""
    lead = train or val
    if lead is None or _is_shuffled(lead) or not len(cuts := lead.falls()):
        return [(train, val)]
    if len(cuts) >= limits.MODELS:
        raise Unreadable(f"{len(cuts) + 1:,} attempts is over the limit. Leave out --keep-attempts.")

    def pieces(side: Track | None) -> list[Track | None]:
        if side is None:
            return [None] * (len(cuts) + 1)
        own = side.falls()
        if len(own) != len(cuts) and side.clock is not None and lead.clock is not None:
            own = np.searchsorted(side.clock, lead.clock[cuts])
        edges = [0, *own[: len(cuts)], *[len(side)] * (1 + max(len(cuts) - len(own), 0))]
        return [side[edges[i] : edges[i + 1]] or None for i in range(len(cuts) + 1)]

    return list(zip(pieces(train), pieces(val), strict=True))


def _usable(track: Track | None, x_name: str, notes: list[Note]) -> Track | None:
    if not track:
        return None
    if len(track) > limits.STEPS:
        raise Unreadable(f"{len(track):,} steps is over the limit of {limits.STEPS:,}. Log less often.")
    placed = np.abs(track.x) <= limits.MAGNITUDE
    if not placed.all():
        text = f"Left out, as the {x_name} is missing: {counted(int((~placed).sum()), 'value')}."
        notes.append(Note("step_missing", text))
        track = track[placed]
    y = np.where(np.abs(track.y) <= limits.MAGNITUDE, track.y, np.nan)
    if _is_shuffled(track):
        return Track(track.x, y)[np.argsort(track.x)]
    return Track(track.x, y, track.clock) or None


def _is_shuffled(track: Track) -> bool:
    """Rows sorted by something else: steps go back, yet none is done again."""
    falls = len(track.falls())
    if not falls or not (np.abs(track.x) <= limits.MAGNITUDE).all():
        return False
    gaps = np.diff(np.sort(track.x))
    return bool(gaps.min() > 0 and (falls > len(track) / 4 or np.allclose(gaps, gaps[0])))


def _without_closing_check(train: Track, val: Track, x_name: str, notes: list[Note]) -> Track:
    """A separate evaluation after training is often of the best checkpoint, and is no part of the curve."""
    end = len(val) if len(train.falls()) else _end_of_training(train, val)
    if end < len(val) and (val.x[-1] < val.x[end - 1] or (val.y[end:] != val.y[end - 1]).any()):
        text = f"A validation value logged after training, at {x_name} {figure(val.x[-1])}, is left out."
        notes.append(Note("late_evaluation_dropped", text))
    return val[:end]


def _end_of_training(train: Track, val: Track) -> int:
    """How many of the validation values were logged during training."""
    gaps = np.diff(val.x)
    if (gaps > 0).all():
        # Lightning's validate() logs one step after the last.
        one_later = len(gaps) > 1 and gaps[-1] == 1 < gaps[:-1].min() and val.x[-1] > train.x[-1]
        return len(val) - 1 if one_later else len(val)
    end = int((gaps > 0).argmin()) + 1
    goes_back = end == len(val) - 1 and gaps[-1] < 0
    repeats_last = end > 1 and not gaps[end - 1 :].any() and (np.diff(train.x) > 0).all()
    return end if goes_back or repeats_last else len(val)


def _last_attempt(track: Track, lead: Track | None) -> Track:
    """Drop each point whose step a later restart went back to, or before."""
    cuts = track.falls()
    if len(cuts):
        track = track[track.x < _lowest_later(np.arange(len(track)), cuts, track.x[cuts])]
    # The run may have stopped again before this series was next logged.
    if lead and lead.clock is not None and track.clock is not None and len(cuts := lead.falls()):
        track = track[track.x < _lowest_later(track.clock, lead.clock[cuts], lead.x[cuts])]
    return track


def _restart_note(track: Track, abandoned: int, x_name: str) -> Note:
    cuts = track.falls()
    return Note(
        "restarted",
        f"The log goes back to {x_name} {listed(np.unique(track.x[cuts]))}, "
        f"having reached {figure(track.x[cuts - 1].max())}. "
        f"Left out as abandoned: {counted(abandoned, 'point')}. --keep-attempts shows every attempt.",
    )


def _lowest_later(times: NDArray[Any], restart_times: NDArray[Any], restart_steps: Floats) -> Floats:
    lowest = np.append(np.minimum.accumulate(restart_steps[::-1])[::-1], np.inf)
    return lowest[np.searchsorted(restart_times, times, side="right")]


def _series(track: Track, x_name: str, notes: list[Note]) -> Series:
    starts = np.flatnonzero(np.append(True, track.x[1:] > track.x[:-1]))
    if len(starts) == len(track):
        return Series(np.ascontiguousarray(track.x), track.y)
    counts = np.diff(starts, append=len(track))
    last = track.y[starts + counts - 1]
    if np.array_equal(np.repeat(last, counts), track.y, equal_nan=True):
        return Series(track.x[starts], last)
    if counts.max() == 2 and np.median(counts) < 2:
        text = f"Logged twice, and the later value is kept: {x_name} {listed(track.x[starts][counts > 1])}."
        notes.append(Note("step_repeated", text))
        return Series(track.x[starts], last)
    text = f"Up to {counts.max():,} values are logged at one {x_name}; their mean is shown."
    notes.append(Note("steps_averaged", text))
    finite = np.isfinite(track.y)
    totals = np.add.reduceat(np.where(finite, track.y, 0), starts)
    means = totals / np.maximum(np.add.reduceat(finite.astype(float), starts), 1)
    return Series(track.x[starts], np.where(np.isnan(last), np.nan, means))
