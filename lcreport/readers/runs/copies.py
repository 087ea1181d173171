"""Count once a run that is stored in several formats or checkpoints."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify
from lcreport.core.training import IterationCurve
from lcreport.core.values import Series
from lcreport.readers.files import names
from lcreport.readers.runs.joining import Origin


def without_copies(
    curves: list[tuple[MeasuredCurve, Origin]],
) -> tuple[list[tuple[MeasuredCurve, Origin]], list[tuple[str, str]]]:
    """The curves to keep, and each file set aside with the reason."""
    kept: list[tuple[MeasuredCurve, Origin]] = []
    skipped = []
    near: dict[object, list[int]] = defaultdict(list)
    for curve, origin in sorted(curves, key=_fullest_first):
        keys = list(_neighbourhoods(curve, origin))
        rivals = dict.fromkeys(index for key in keys for index in near[key][-20:])
        original = next((kept[i][1] for i in rivals if _is_copy(curve, origin, *kept[i])), None)
        if original:
            skipped += [
                (s, f"the same run as {original.sources[0]}")
                for s in origin.sources
                if s not in original.sources
            ]
            original.position = min(original.position, origin.position)
            continue
        for key in keys:
            near[key].append(len(kept))
        kept.append((curve, origin))
    order = {id(curve): index for index, (curve, _) in enumerate(curves)}
    return sorted(kept, key=lambda pair: (pair[1].position, order[id(pair[0])])), skipped


def _fullest_first(pair: tuple[MeasuredCurve, Origin]) -> tuple[int, ...]:
    curve, origin = pair
    if not isinstance(curve, IterationCurve):
        return (-sum(point.folds + bool(point.train) + bool(point.val.scores) for point in curve.points),)
    sides = [side for side in (curve.train, curve.val) if side]
    steps = sum(len(side.x) for side in sides)
    return not _is_ultralytics(origin), -len(sides), -steps, origin.format == "events", len(origin.trail)


def _is_ultralytics(origin: Origin) -> bool:
    """Its event files repeat results.csv under another numbering, so their values cannot be compared."""
    return origin.place is not None and origin.place.name == "results.csv"


def _home(origin: Origin) -> Path | None:
    """The run's own folder, above those such as checkpoint-500 and logs."""
    folder = origin.folder
    while folder and folder.name and names.is_generic(folder.name) and not folder.name.startswith("version_"):
        folder = folder.parent
    return folder


def _neighbourhoods(curve: MeasuredCurve, origin: Origin) -> Iterator[object]:
    """Copies share a key, which keeps the comparisons few."""
    if not isinstance(curve, IterationCurve):
        yield curve.name or origin.name
        return
    yield _home(origin), curve.name
    for side in (curve.train, curve.val):
        if side:
            yield from (f"{value:.3g}" for value in (side.y[0], side.y[-1]))


def _is_copy(curve: MeasuredCurve, origin: Origin, other: MeasuredCurve, others: Origin) -> bool:
    if type(curve) is not type(other) or origin.sources == others.sources:
        return False
    if not isinstance(curve, IterationCurve) or not isinstance(other, IterationCurve):
        return origin.folder == others.folder and _same_points(curve, other)
    if curve.name and other.name and curve.name != other.name:
        return False
    stems = [o.name if o.is_file and not names.is_generic(o.trail[-1]) else "" for o in (origin, others)]
    if all(stems) and stems[0] != stems[1]:
        return False
    if origin.format == "events" and _is_ultralytics(others) and origin.folder == others.folder:
        return True
    # Equal values in two folders of one format are two runs with one seed.
    related = origin.format != others.format or _home(origin) == _home(others)
    return related and _same_values(curve, other)


def _same_points(curve: MeasuredCurve, other: MeasuredCurve) -> bool:
    assert not isinstance(curve, IterationCurve) and not isinstance(other, IterationCurve)
    metrics = [identify(c.metric) for c in (curve, other)]
    if metrics[0].name != metrics[1].name and not any(metric.generic for metric in metrics):
        return False
    return [p.x for p in curve.points] == [p.x for p in other.points] and all(
        abs(a.val.mean - b.val.mean) <= 1e-4 * abs(b.val.mean)
        for a, b in zip(curve.points, other.points, strict=True)
    )


def _same_values(curve: IterationCurve, other: IterationCurve) -> bool:
    pairs = [(a, b) for a, b in ((curve.train, other.train), (curve.val, other.val)) if a and b]
    return bool(pairs) and all(_is_within(*pair) for pair in pairs)


def _is_within(part: Series, whole: Series) -> bool:
    """Whether one series repeats a stretch of the other, by step or by position."""
    for start in {0, int(np.searchsorted(whole.x, part.x[0]))}:
        values = whole.y[start : start + len(part.y)]
        if len(values) == len(part.y) and np.allclose(part.y, values, rtol=1e-4, atol=0, equal_nan=True):
            return True
    return False
