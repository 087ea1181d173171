"""Repairs of a run's numbering and of its placeholders, which need its tags side by side."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lcreport.base.english import counted, plural
from lcreport.core.curves import Note
from lcreport.readers.headings.meaning import heading
from lcreport.readers.phrases import figure, listed
from lcreport.readers.runs.labels import phase_of
from lcreport.readers.runs.logs import Tag
from lcreport.readers.runs.steps import Track


def noted(tag: Tag, track: Track, code: str, text: str) -> Tag:
    return replace(tag, track=track, notes=(*tag.notes, Note(code, text)))


def with_phases_joined(tags: list[Tag]) -> list[Tag]:
    """fine_tune_loss continues loss, and phase2_loss continues phase1_loss."""
    phases: dict[object, dict[int, Tag]] = defaultdict(dict)
    for tag in tags:
        number, rest = phase_of(tag.label)
        phases[rest, tag.heading.split].setdefault(number, tag)
    chains = [[by[number] for number in sorted(by)] for by in phases.values() if len(by) > 1]
    chains = [chain for chain in chains if all(_may_follow(*pair) for pair in pairwise(chain))]
    if not chains:
        return tags
    replaced: dict[int, Tag | None] = {}
    for first, *later in chains:
        label = phase_of(first.label)[1]
        whole = replace(first, label=label, heading=heading(label)) if label != first.label else first
        for tag in later:
            end, x = whole.track.x[-1], tag.track.x
            x = x if x[0] > end else x + end + (1 if x[0] == 0 else 0)
            track = Track(np.append(whole.track.x, x), np.append(whole.track.y, tag.track.y))
            text = f"A later phase of training, such as {later[0].label}, continues the log."
            whole = noted(whole, track, "phases_joined", text)
        replaced |= {id(first): whole} | dict.fromkeys(map(id, later))
    return [kept for tag in tags if (kept := replaced.get(id(tag), tag))]


def _may_follow(first: Tag, second: Tag) -> bool:
    """Series on the same steps may be parts of a model, as stage1_loss and stage2_loss are, or coarse and fine."""
    if not np.array_equal(first.track.x, second.track.x):
        return True
    return "tun" in second.label.lower() or "phase" in second.label.lower()


def counted_if_stepless(tag: Tag) -> Tag:
    """A tracker gives step 0 to each value that was logged without one."""
    track = tag.track
    if len(track) < 2 or track.x[-1] or track.x.any():
        return tag
    counting = Track(np.arange(len(track), dtype=float), track.y, track.clock)
    return noted(
        tag, counting, "steps_counted", "The values were logged without steps, and are counted from 0."
    )


def without_closing_values(tags: list[Tag], main: Tag, notes: list[Note]) -> list[Tag]:
    """Values logged without a step after training land on step 0. A fresh start would be back at the first value."""
    y = main.track.y
    kept = y[~_stepless(main.track, closing=True)]
    closing = len(kept) < len(y) and bool(abs(y[-1] - kept[-1]) <= abs(y[-1] - y[0]))
    strays = {id(tag): _stepless(tag.track, closing=closing) for tag in tags if len(tag.track.falls())}
    if not any(stray.any() for stray in strays.values()):
        return tags
    notes.append(Note("closing_values_dropped", "Values logged without a step after training are left out."))
    return [replace(tag, track=tag.track[~strays[id(tag)]]) if id(tag) in strays else tag for tag in tags]


def _stepless(track: Track, *, closing: bool) -> NDArray[np.bool_]:
    """Where a lone step 0 interrupts rising steps and, with `closing`, the zeros at the end."""
    x = track.x
    stray = np.zeros(len(x), bool)
    stray[1:-1] = (x[1:-1] == 0) & (x[:-2] > 0) & (x[2:] > x[:-2])
    if closing and x[-1] == 0 and x.any():
        stray[x.nonzero()[0][-1] + 1 :] = True
    return stray


def counted_on(tag: Tag) -> Tag:
    """A counter of batches goes back to its start in each epoch, while the values carry on. That is no restart."""
    track, cuts = tag.track, tag.track.falls()
    if len(cuts) < 2 or tag.x_name == "epoch" or tag.is_held_out:
        return tag
    x, y = track.x, track.y
    if (x[cuts] != x[0]).any() or (x[cuts - 1] != x.max()).any():
        return tag
    carries_on = np.abs(y[cuts] - y[cuts - 1]) < np.abs(y[cuts] - y[0])
    if carries_on.mean() <= 0.5:
        return tag
    epochs = np.searchsorted(cuts, np.arange(len(x)), side="right")
    length = x.max() + (x[1] - x[0] if x[0] == 0 else 0)
    text = f"The {plural(tag.x_name)} start again after each {figure(x.max())}, as in a new epoch, and are counted on."
    return noted(tag, Track(x + epochs * length, y, track.clock), "steps_counted_on", text)


def without_placeholders(tags: list[Tag], losses: list[Tag], notes: list[Note]) -> list[Tag]:
    """Some trainers write 0 or −1 where they did not validate, or repeat the last values after the first."""
    held_out = [tag for tag in losses if tag.is_held_out]
    training = [tag for tag in losses if not tag.is_held_out]
    if not held_out or not any((tag.track.y > 0).all() for tag in training):
        return tags
    x = held_out[0].track.x
    rows = np.array([tag.track.y for tag in held_out if np.array_equal(tag.track.x, x)])
    blank = ((rows == 0) | (rows == -1)).all(axis=0)
    gaps = np.count_nonzero(blank[:-1] & ~blank[1:])  # a loss that reaches zero stays there
    if not blank[0] and gaps < 2:
        return tags
    real = ~blank & np.append(True, (rows[:, 1:] != rows[:, :-1]).any(axis=0))
    skipped = counted(int((~real).sum()), held_out[0].x_name)
    text = f"Validation was skipped at {skipped}, logged as 0, −1 or a repeat. These are left out."
    notes.append(Note("validation_skipped", text))
    # Where only the loss was never computed, the scores beside it are real.
    affected = {id(tag) for tag in (tags if real.any() else held_out) if tag.is_held_out}
    return [
        replace(tag, track=tag.track[real]) if id(tag) in affected and np.array_equal(tag.track.x, x) else tag
        for tag in tags
    ]


def without_lost_validation(tags: list[Tag], notes: list[Note]) -> list[Tag]:
    """Validation that is NaN from start to end, beside sound training, was never computed. It is no divergence."""
    scores = [tag for tag in tags if tag.heading.role == "measure"]
    lost = {id(tag): tag.label for tag in scores if tag.is_held_out and np.isnan(tag.track.y).all()}
    if not lost or all(np.isnan(tag.track.y).all() for tag in scores if not tag.is_held_out):
        return tags
    text = f"Left out, as every value is NaN or infinite: {listed(lost.values())}. Check how validation is computed."
    notes.append(Note("validation_not_finite", text))
    return [tag for tag in tags if id(tag) not in lost]


def on_one_axis(tags: list[Tag], main: Tag) -> list[Tag]:
    """Training per batch beside the main series per epoch: put the batches on the epochs' axis."""
    apart = {id(tag) for tag in tags if not tag.is_held_out and _has_own_counter(tag, main)}
    if not apart:
        return tags
    scores_apart = any(id(t) in apart and t.heading.role == "measure" and t.x_name == "step" for t in tags)
    x_name = "epoch" if scores_apart and main.x_name == "step" else main.x_name
    return [
        _spread(tag, main.track, x_name)
        if id(tag) in apart
        else replace(tag, x_name=x_name if tag.x_name == main.x_name else tag.x_name)
        for tag in tags
    ]


def _spread(tag: Tag, epochs: Track, x_name: str) -> Tag:
    batches = tag.track
    done = batches.x + 1 - min(batches.x.min(), 1)
    first, end = epochs.x.min(), epochs.x.max()
    start = max(first - max(_spacing(epochs), 1), min(first - 1, 0))
    text = (
        f"Training has a counter of its own, so its {len(batches):,} values are spread evenly "
        f"over the {plural(x_name)}."
    )
    spread = Track(start + (end - start) * done / max(done.max(), 1), batches.y)
    return replace(noted(tag, spread, "own_counter", text), x_name=x_name)


def _spacing(track: Track) -> float:
    return float(np.median(np.diff(track.x)))


def _has_own_counter(tag: Tag, main: Tag) -> bool:
    """The main series counts epochs for as long as training runs, yet training gets at least twice as far."""
    train, val = tag.track, main.track
    if len(train) < 2 or len(val) < 2:
        return False
    if tag.x_name != main.x_name:
        return True
    if train.x.max() + 1 < 2 * (val.x.max() + 1) or val.x[0] > (spacing := _spacing(val)):
        return False
    if train.clock is None or val.clock is None:
        return spacing == 1
    lasts = bool(val.clock[-1] >= train.clock[len(train) * 3 // 4])
    # At every fifth epoch, say, only the order of writing shows it: training was far ahead from the start.
    reached = train.x[train.clock <= val.clock[1]]
    ahead = 0 < len(reached) < len(train) and reached[-1] >= 2 * val.x[1] and not len(train.falls())
    return lasts and (spacing == 1 or bool(ahead))
