"""Clean the scores of a size or parameter curve, and note each repair."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from lcreport.base import limits
from lcreport.core.curves import Note
from lcreport.core.fold_curves import ParameterCurve, SizeCurve
from lcreport.core.metrics import identify
from lcreport.core.values import Point, Stat
from lcreport.readers.found import Unreadable
from lcreport.readers.phrases import figure, listed

USUAL_FOLDS = 5

_NOTES = {
    "point_dropped": "Left out for want of a finite validation score: {at}.",
    "repeat_dropped": "Given more than once, and the first is kept: {at}.",
    "folds_dropped": "Folds with a missing or non-finite score are left out at {at}.",
    "training_missing": "There is no finite training score at {at}.",
    "folds_unpaired": "Training and validation folds cannot be paired at {at}, so the gap's variance is the "
    "sum of both.",
    "zero_scores": "Scores of exactly 0 at {at} look like failed fits. They are kept.",
}


class Scores(Struct):
    """One point as it was saved: a score per fold, or one mean with its SD."""

    x: Any
    train: Sequence[float]
    val: Sequence[float]
    train_sd: float = math.nan
    val_sd: float = math.nan
    folds: float = math.nan
    fit_times: Sequence[float] = ()
    paired: bool = True
    repeats: int = 1


def over_sizes(saved: Sequence[Scores], folds: int | None, notes: Sequence[Note], **about: Any) -> SizeCurve:
    usable = sorted((s for s in saved if limits.TINY < s.x < limits.MAGNITUDE), key=lambda s: s.x)
    points, repairs = _clean(usable, folds, "size", about["metric"])
    if len(usable) < len(saved):
        text = f"Points whose size is not a positive number are left out: {len(saved) - len(usable)}."
        repairs.insert(0, Note("size_invalid", text))
    shares = (
        about.get("x_name", "rows") == "rows"
        and bool(usable)
        and usable[0].x < 1
        and usable[-1].x <= 1 + 1e-9
    )
    return SizeCurve(
        points=points,
        sizes_are_shares=shares,
        final_fits_failed=_final_fits_failed(usable, points),
        repeat_differs_by=_repeats_differ_by(usable, points[-1:]),
        notes=(*notes, *repairs),
        **about,
    )


def over_values(
    saved: Sequence[Scores], folds: int | None, notes: Sequence[Note], *, parameter: str, **about: Any
) -> ParameterCurve:
    numbers = [_as_number(scores.x) for scores in saved]
    numeric = all(map(_is_finite, numbers))
    for scores, number in zip(saved, numbers, strict=True):
        scores.x = number if numeric else _as_text(scores.x)
    ordered = sorted(saved, key=lambda scores: scores.x) if numeric else saved
    points, repairs = _clean(ordered, folds, parameter, about["metric"])
    return ParameterCurve(
        points=points,
        parameter=parameter,
        repeat_differs_by=_repeats_differ_by(ordered, points),
        notes=(*notes, *repairs),
        **about,
    )


def _final_fits_failed(saved: Sequence[Scores], points: Sequence[Point[Any]]) -> bool:
    """What is left after such failures is a smaller model, or the folds that happened to miss a bad row."""
    if not points:
        return False
    tried = next(scores for scores in saved if scores.x == saved[-1].x)
    return points[-1].x != tried.x or 2 * points[-1].folds <= len(tried.val)


def _repeats_differ_by(saved: Sequence[Scores], points: Sequence[Point[Any]]) -> float:
    kept, seen, furthest = {point.x: point.val.mean for point in points}, set(), 0.0
    for scores in saved:
        if scores.x in kept and scores.x in seen and (values := list(filter(_is_finite, scores.val))):
            furthest = max(furthest, abs(math.fsum(values) / len(values) - kept[scores.x]))
        seen.add(scores.x)
    return furthest


def _as_number(value: Any) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _as_text(value: Any) -> str:
    if isinstance(value, float):  # pandas turns None among numbers into NaN
        return "None" if math.isnan(value) else f"{value:.12g}"
    return str(value).strip() or "None"


def _is_finite(value: float) -> bool:
    return abs(value) <= limits.MAGNITUDE


def _clean(
    saved: Sequence[Scores], folds: int | None, noun: str, metric: str
) -> tuple[tuple[Point[Any], ...], list[Note]]:
    if len(saved) > limits.SIZES:
        raise Unreadable(f"{len(saved):,} points is over the limit of {limits.SIZES:,}. Save fewer.")
    points: dict[Any, Point[Any]] = {}
    places: dict[str, dict[Any, None]] = defaultdict(dict)
    assumed = False
    for scores in saved:
        if scores.x in points:
            places["repeat_dropped"][scores.x] = None
            continue
        point, codes = _point(scores, folds or USUAL_FOLDS)
        for code in codes:
            places[code][scores.x] = None
        if point:
            points[scores.x] = point
            assumed |= point.val.scores is None and point.folds > 1 and not _states_folds(scores)
    kept = tuple(points.values())
    if not any(point.train for point in kept):
        places.pop("training_missing", None)
    if zeros := [point.x for point in kept if _looks_failed(point, kept[-1], metric)]:
        places["zero_scores"] = dict.fromkeys(zeros)
    notes = [Note(code, _NOTES[code].format(at=f"{noun} {listed(at)}")) for code, at in places.items()]
    if assumed and folds is None:
        text = f"The fold count behind the SDs is not given; {USUAL_FOLDS} is assumed. --folds sets it."
        notes.append(Note("folds_assumed", text))
    return kept, notes + _identical_training(kept, noun)


def _states_folds(scores: Scores) -> bool:
    return 1 <= scores.folds <= 1e6


def _point(scores: Scores, usual_folds: int) -> tuple[Point[Any] | None, list[str]]:
    val = [score for score in scores.val if abs(score) <= limits.MAGNITUDE]
    train = [score for score in scores.train if abs(score) <= limits.MAGNITUDE]
    if not val:
        return None, ["point_dropped"]
    codes = [] if train else ["training_missing"]
    paired = bool(train) and scores.paired and len(scores.train) == len(scores.val)
    if len(val) < len(scores.val) or 0 < len(train) < len(scores.train):
        codes.append("folds_dropped")
        pairs = [p for p in zip(scores.train, scores.val, strict=False) if all(map(_is_finite, p))]
        paired = paired and bool(pairs)
        if paired:
            train, val = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if len(train) > 1 and not paired:
        codes.append("folds_unpaired")

    folds = len(val)
    if len(scores.val) == 1 and _is_finite(scores.val_sd) and scores.folds != 1:
        folds, paired = int(scores.folds) if _states_folds(scores) else usual_folds, False
    times = [time for time in scores.fit_times if 0 <= time <= limits.MAGNITUDE]
    point = Point(
        x=scores.x,
        folds=folds,
        repeats=min(scores.repeats, folds),
        train=_stat(train, scores.train_sd if folds > 1 else math.nan) if train else None,
        val=_stat(val, scores.val_sd if folds > 1 else math.nan),
        paired=paired,
        fit_seconds=math.fsum(times) / len(times) if times else None,
    )
    return point, codes


def _stat(scores: list[float], sd: float) -> Stat:
    # An SD saved as the negative of a negated score's SD is still an SD.
    return Stat(scores[0], abs(sd)) if len(scores) == 1 and _is_finite(sd) else Stat.of(scores)


def _looks_failed(point: Point[Any], last: Point[Any], metric: str) -> bool:
    """A fit that failed under error_score=0 scores 0 on both sides, far from the other scores."""
    val = point.val.scores or (point.val.mean,)
    if 0 not in val or not (last.val.mean or any(val)):
        return False
    known = identify(metric)
    lower_is_better = known.higher_is_better is False and not known.negated
    if point.train is None:
        return not lower_is_better
    train = point.train.scores or (point.train.mean,)
    both = any(pair == (0, 0) for pair in zip(train, val, strict=False))
    return both and not (lower_is_better and (known.unit_scale or known.generic))


def _identical_training(points: Sequence[Point[Any]], noun: str) -> list[Note]:
    """Unshuffled folds share their first rows, so small training sets are the same in every fold."""
    same = [
        point.x
        for point in points
        if point.train and point.train.scores and point.folds > 2 and len(point.train.scores) > 2
        if len(set(point.train.scores)) == 1 and round(point.train.mean, 6) not in (0, 1, 100)
    ]
    if not same or len(same) < len(points) / 2:
        return []
    text = (
        f"Every fold has the same training score at {noun} {listed(map(figure, same))}, as unshuffled or "
        "time-series splits give. The band understates the noise."
    )
    return [Note("identical_training_scores", text)]
