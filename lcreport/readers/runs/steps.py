"""Clean logged values into series: restarts, repeated steps and what is not finite."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.base.english import counted
from lcreport.core.curves import Note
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
        return (self.x[1:] < self.x[:-1]).nonzero()[0] + 1

    def rises(self) -> bool:
        return bool((self.x[1:] > self.x[:-1]).all())


def placed(track: Track, x_name: str, notes: list[Note]) -> Track:
    """Only the values that have a step, with NaN for each that is not finite."""
    if len(track) > limits.STEPS:
        raise Unreadable(f"{len(track):,} steps is over the limit of {limits.STEPS:,}. Log less often.")
    has_step = np.abs(track.x) <= limits.MAGNITUDE
    if not has_step.all():
        text = f"Left out, as the {x_name} is missing: {counted(int((~has_step).sum()), 'value')}."
        notes.append(Note("step_missing", text))
        track = track[has_step]
    y = np.where(np.abs(track.y) <= limits.MAGNITUDE, track.y, np.nan)
    if _is_shuffled(track):
        return Track(track.x, y)[np.argsort(track.x)]
    return Track(track.x, y, track.clock)


def _is_shuffled(track: Track) -> bool:
    """Rows sorted by something else: steps go back, yet none is done again."""
    falls = track.falls()
    if not len(falls) or (falls[0] == len(track) - 1 > 1 and track.x[-1] == 0):  # a closing value
        return False
    gaps = np.diff(np.sort(track.x))
    return bool(gaps.min() > 0 and (len(falls) > len(track) / 4 or np.allclose(gaps, gaps[0])))


def attempts(track: Track, main: Track) -> list[Track]:
    """A track's part in each attempt, cut where the run's main track goes back."""
    cuts, own = main.falls(), track.falls()
    if len(cuts) >= limits.MODELS:
        raise Unreadable(f"{len(cuts) + 1:,} attempts is over the limit. Leave out --keep-attempts.")
    if len(own) != len(cuts) and track.clock is not None and main.clock is not None:
        own = np.searchsorted(track.clock, main.clock[cuts])
    edges = [0, *own[: len(cuts)], *[len(track)] * (1 + max(len(cuts) - len(own), 0))]
    return [track[edges[i] : edges[i + 1]] for i in range(len(cuts) + 1)]


def without_closing_check(train: Track, val: Track, x_name: str, notes: list[Note]) -> Track:
    """A separate evaluation after training is often of the best checkpoint, and is no part of the curve."""
    end = len(val) if len(train.falls()) else _end_of_training(train, val)
    if end < len(val) and (val.x[-1] < val.x[end - 1] or (val.y[end:] != val.y[end - 1]).any()):
        text = f"A validation value logged after training, at {x_name} {figure(val.x[-1])}, is left out."
        notes.append(Note("late_evaluation_dropped", text))
    return val[:end]


def _end_of_training(train: Track, val: Track) -> int:
    """How many of the validation values were logged during training."""
    gaps = val.x[1:] - val.x[:-1]
    if (gaps > 0).all():
        # Lightning's validate() logs one step after the last.
        one_later = len(gaps) > 1 and val.x[-1] > train.x[-1] and gaps[-1] == 1 < gaps[:-1].min()
        return len(val) - 1 if one_later else len(val)
    end = int((gaps > 0).argmin()) + 1
    goes_back = end == len(val) - 1 and gaps[-1] < 0
    repeats_last = end > 1 and not gaps[end - 1 :].any() and train.rises()
    return end if goes_back or repeats_last else len(val)


def last_attempt(track: Track, main: Track) -> Track:
    """Drop each point whose step a later restart went back to, or before."""
    cuts = track.falls()
    if len(cuts):
        track = track[track.x < _lowest_later(np.arange(len(track)), cuts, track.x[cuts])]
    # The run may have stopped again before this series was next logged.
    if main.clock is not None and track.clock is not None and len(cuts := main.falls()):
        track = track[track.x < _lowest_later(track.clock, main.clock[cuts], main.x[cuts])]
    return track


def restart_note(track: Track, abandoned: int, x_name: str) -> Note:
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


def one_per_step(track: Track, x_name: str, notes: list[Note]) -> Series:
    if track.rises():
        return Series(np.ascontiguousarray(track.x), track.y)
    starts = np.flatnonzero(np.append(True, track.x[1:] > track.x[:-1]))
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
