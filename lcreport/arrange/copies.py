"""Count once a run that is stored in several formats or checkpoints."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace as changed
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from lcreport.arrange.identity import Candidate
from lcreport.core.fold_curves import FoldCurve
from lcreport.core.metrics import identify, metric_key
from lcreport.core.training import IterationCurve
from lcreport.core.values import Series
from lcreport.readers.files import names
from lcreport.readers.found import Origin

_TRACKERS = {"mlflow", "mlflow_db", "trackio", "wandb_run"}
_NEAREST = 20  # how many earlier candidates with a like key are compared


def without_copies(candidates: list[Candidate]) -> tuple[list[Candidate], list[tuple[str, str]]]:
    """The candidates to keep, in the order of the input, and each file set aside with the reason."""
    kept: list[Candidate] = []
    skipped = []
    near: dict[object, list[Candidate]] = defaultdict(list)
    for candidate in sorted(candidates, key=_fullest_first):
        keys = list(_neighbourhoods(candidate))
        rivals = dict.fromkeys(rival for key in keys for rival in near[key][-_NEAREST:])
        original = next((rival for rival in rivals if _is_copy(candidate, rival)), None)
        if original:
            first, sources = original.origin, candidate.origin.sources
            skipped += [(name, f"the same run as {first.shown}") for name in sources]
            original.origin = changed(first, position=min(first.position, candidate.origin.position))
            if candidate.is_run:
                _take_over(original, candidate)
            continue
        for key in keys:
            near[key].append(candidate)
        kept.append(candidate)
    order = {candidate: index for index, candidate in enumerate(candidates)}
    return sorted(kept, key=lambda candidate: (candidate.origin.position, order[candidate])), skipped


def _take_over(original: Candidate, copy: Candidate) -> None:
    """A copy may hold settings that the original lacks and, if it is on the same steps, further metrics."""
    settings = copy.key.hyperparameters | original.key.hyperparameters
    original.key = replace(original.key, hyperparameters=settings, seed=original.key.seed or copy.key.seed)
    curves = _training(original)
    own, other = (curve.val or curve.train for curve in (_telling(original), _telling(copy)))
    if own and other and np.array_equal(own.x, other.x):
        known = {metric_key(curve.metric) for curve in curves}
        further = [c for c in _training(copy) if metric_key(c.metric) not in known and not c.is_loss]
        schedule = _training(copy)[0].schedule
        if further or (schedule and not curves[0].schedule):
            curves[0] = replace(curves[0], schedule=curves[0].schedule or schedule)
            curves += [replace(c, x_name=curves[0].x_name, leads=False, schedule=None) for c in further]
            sources = tuple(dict.fromkeys((*original.origin.sources, *copy.origin.sources)))
            original.origin = changed(original.origin, sources=sources)
    original.curves = [replace(curve, hyperparameters=settings) for curve in curves]


def _training(candidate: Candidate) -> list[IterationCurve]:
    return [curve for curve in candidate.curves if isinstance(curve, IterationCurve)]


def _telling(candidate: Candidate) -> IterationCurve:
    """The curve by which runs are compared: the loss, which every format of a run holds."""
    curves = _training(candidate)
    return next((curve for curve in curves if curve.is_loss), curves[0])


def _fullest_first(candidate: Candidate) -> tuple[int, ...]:
    curve, origin = candidate.curves[0], candidate.origin
    if isinstance(curve, FoldCurve):
        return (-sum(point.folds + bool(point.train) + bool(point.val.scores) for point in curve.points),)
    if not candidate.is_run:
        return (0,)
    sides = [side for side in (_telling(candidate).train, _telling(candidate).val) if side]
    return (
        not _is_ultralytics(origin),
        -len(sides),
        -sum(len(side.x) for side in sides),
        all(curve.checkpoint is None for curve in _training(candidate)),
        -len(candidate.curves),
        origin.format == "events",
        len(candidate.trail),
    )


def _is_ultralytics(origin: Origin) -> bool:
    """Its event files repeat results.csv under another numbering, so their values cannot be compared."""
    return origin.place is not None and origin.place.name == "results.csv"


@lru_cache(maxsize=256)
def home(folder: Path | None) -> Path | None:
    """The run's own folder, above those such as checkpoint-500 and logs."""
    while folder and folder.name and names.is_inside_run(folder.name):
        folder = folder.parent
    return folder


def _neighbourhoods(candidate: Candidate) -> Iterator[object]:
    """Copies share a key, which keeps the comparisons few."""
    if not candidate.is_run:
        yield candidate.stem
        return
    yield home(candidate.origin.folder), candidate.key.model
    curve = _telling(candidate)
    for side in (curve.train, curve.val):
        if side:
            yield from (f"{value:.3g}" for value in (side.y[0], side.y[-1]))


def _is_copy(one: Candidate, other: Candidate) -> bool:
    origin, others = one.origin, other.origin
    curve, rival = one.curves[0], other.curves[0]
    if type(curve) is not type(rival) or origin.sources == others.sources or curve.segment != rival.segment:
        return False
    if isinstance(curve, FoldCurve) and isinstance(rival, FoldCurve):
        return origin.folder == others.folder and _same_points(curve, rival)
    if not one.is_run or (one.key.model and other.key.model and one.key.model != other.key.model):
        return False
    if origin.format == "events" and _is_ultralytics(others) and origin.folder == others.folder:
        return True
    if _are_set_differently(one, other) or not _share_a_place(one, other):
        return False
    stems = [c.stem if c.origin.is_file and not names.is_generic(c.trail[-1]) else "" for c in (one, other)]
    return not (all(stems) and stems[0] != stems[1]) and _same_values(one, other)


def _are_set_differently(one: Candidate, other: Candidate) -> bool:
    """Whether a seed or a setting that both runs state has two values."""
    seeds = {names.trail_without_seed(run.trail)[1] or run.key.seed for run in (one, other)} - {None}
    own, others = one.key.hyperparameters, other.key.hyperparameters
    return len(seeds) > 1 or any(own[key] != others[key] for key in own.keys() & others.keys())


def _share_a_place(one: Candidate, other: Candidate) -> bool:
    """Equal values in two places are two runs with one seed. Only another writer of a run has a folder of its own.

    That folder lies inside the run's, or is a tracker's, or has its name, as runs/net has beside logs/net.
    """
    first, second = home(one.origin.folder), home(other.origin.folder)
    formats = {one.origin.format, other.origin.format}
    if first == second:
        return True
    if first is None or second is None or len(formats) == 1:
        return False
    if first.is_relative_to(second) or second.is_relative_to(first) or formats & _TRACKERS:
        return True
    own, others = (
        [part for part in folder.parts if not names.is_generic(part)] for folder in (first, second)
    )
    return own == others


def _same_points(curve: FoldCurve, other: FoldCurve) -> bool:
    metrics = [identify(c.metric) for c in (curve, other)]
    if metrics[0].name != metrics[1].name and not any(metric.generic for metric in metrics):
        return False
    return [p.x for p in curve.points] == [p.x for p in other.points] and all(
        abs(a.val.mean - b.val.mean) <= 1e-4 * abs(b.val.mean)
        for a, b in zip(curve.points, other.points, strict=True)
    )


def _same_values(one: Candidate, other: Candidate) -> bool:
    curve = _telling(one)
    alike = (rival for rival in _training(other) if metric_key(rival.metric) == metric_key(curve.metric))
    rival = next(alike, _telling(other))
    pairs = [(a, b) for a, b in ((curve.train, rival.train), (curve.val, rival.val)) if a and b]
    return bool(pairs) and all(_is_within(*pair) for pair in pairs)


def _is_within(part: Series, whole: Series) -> bool:
    """Whether one series repeats a stretch of the other, by step or by position."""
    for start in {0, int(np.searchsorted(whole.x, part.x[0]))}:
        values = whole.y[start : start + len(part.y)]
        if len(values) == len(part.y) and np.allclose(part.y, values, rtol=1e-4, atol=0, equal_nan=True):
            return True
    return False
