"""Give trials the shape that answers their question: a size curve, a parameter curve or a search."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.curves import BaseCurve, Note, fields_of
from lcreport.core.fold_curves import ParameterCurve, SizeCurve
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify
from lcreport.core.search import Params, SearchCurve, Trial, as_number
from lcreport.core.values import Point, Stat
from lcreport.readers.headings.meaning import SHARE, heading
from lcreport.readers.phrases import listed

LEAST_FOR_FOLLOWING = 6  # configurations; fewer often rise together by chance
_SEED = re.compile(r"(?:.*[._])?(?:seed|random_state)", re.IGNORECASE)
_OF_THE_DATA = re.compile(r"train|data|label|subset", re.IGNORECASE)
_COUNTER = re.compile(r"(?:trial|run|job|task|config)?[._]?(?:index|idx|num|number|no)?", re.IGNORECASE)
_ABSENT = object()
_STATE_WORDS = {"broken": "broke", "pruned": "were cut short", "unfinished": "are unfinished"}


class SizeSetting(NamedTuple):
    name: str
    x_name: str
    unit: float


def varied(configurations: Sequence[Params]) -> list[str]:
    """The settings that take several values, and those whose mere presence tells configurations apart."""
    values = defaultdict(set)
    for configuration in configurations:
        for name, value in configuration.items():
            values[name].add(value)
    names = [name for name, seen in values.items() if len(seen) > 1]
    for name in values:
        is_partial = name not in names and not all(name in one for one in configurations)
        if is_partial and _distinct(configurations, [*names, name]) > _distinct(configurations, names):
            names.append(name)
    return names


def _distinct(configurations: Sequence[Params], names: Sequence[str]) -> int:
    return len({tuple(one.get(name, _ABSENT) for name in names) for one in configurations})


def size_setting(configurations: Sequence[Params]) -> SizeSetting | None:
    """The amount of data, parameters, tokens or compute, if it alone tells the configurations apart."""
    names = varied(configurations)
    count = _distinct(configurations, names)
    sizes = [size for name in names if (size := _as_size(name, [one.get(name) for one in configurations]))]
    for size in sorted(sizes, key=lambda size: (size.x_name != "parameters", heading(size.name).rank)):
        if len({one[size.name] for one in configurations}) < count:
            continue
        # The steps may grow with the data, and the width and depth with the parameters.
        others = [name for name in names if name not in (size.name for size in sizes)]
        may_follow = count >= LEAST_FOR_FOLLOWING or size.x_name != "rows"
        if all(
            (may_follow or heading(name).role == "step") and _moves_with(name, size.name, configurations)
            for name in others
        ):
            return size
    return None


def shaped(searches: Sequence[SearchCurve]) -> list[MeasuredCurve]:
    """The curves of one model's trials, one for each metric. All get the same shape."""
    configurations = [trial.params for trial in searches[0].trials]
    size = size_setting([one for one in configurations if one])
    names = [size.name] if size else _free(configurations)
    searches = [_reduced(search, names) for search in searches]
    complete = searches[0].count("complete")
    if len(names) != 1 or complete < 2 or not all(trial.params for trial in searches[0].ranked):
        return list(searches)
    return [_size_curve(search, size) if size else _parameter_curve(search, names[0]) for search in searches]


def _as_size(name: str, values: Sequence[Any]) -> SizeSetting | None:
    meaning = heading(name.rpartition(".")[2])
    numbers = [as_number(value) or 0.0 for value in values]
    if min(numbers) <= limits.TINY:
        return None
    if meaning.role == "amount" and meaning.name != "frames":
        return SizeSetting(name, meaning.name, meaning.unit)
    is_plain = name.lower() in ("fraction", "frac", "n_samples", "num_samples") or _OF_THE_DATA.search(name)
    if meaning.role != "size" or not is_plain:  # a size may be that of an image, and a ratio that of a mask
        return None
    in_percent = meaning.rank == SHARE and meaning.name == "percent" and 1 < max(numbers) <= 100
    return SizeSetting(name, "rows", 0.01 if in_percent else meaning.unit)


def _moves_with(name: str, leader: str, configurations: Sequence[Params]) -> bool:
    """Whether a number only ever rises, or only ever falls, as another rises."""
    pairs = np.array(
        [(as_number(one.get(leader)), as_number(one.get(name))) for one in configurations], float
    )
    if np.isnan(pairs).any():
        return False
    pairs = np.unique(pairs, axis=0)
    steps = np.diff(pairs, axis=0)
    return bool((steps[:, 0] > 0).all() and ((steps[:, 1] >= 0).all() or (steps[:, 1] <= 0).all()))


def _free(configurations: Sequence[Params]) -> list[str]:
    """The settings that were searched. Left out are seeds, labels of single runs, and what only follows another."""
    names = [name for name in varied(configurations) if not _SEED.fullmatch(name)]
    count = _distinct(configurations, names)
    for name in reversed(names.copy()):
        others = [other for other in names if other != name]
        if _distinct(configurations, others) < count or count < LEAST_FOR_FOLLOWING:
            continue
        values = [one.get(name) for one in configurations]
        is_label = (
            all(isinstance(value, str) for value in values) and _distinct(configurations, [name]) == count
        )
        is_count = bool(_COUNTER.fullmatch(name)) and _distinct(configurations, [name]) == count
        if is_label or is_count or any(_moves_with(name, other, configurations) for other in others):
            names = others
    return names


def _reduced(search: SearchCurve, names: Sequence[str]) -> SearchCurve:
    """One trial for each choice of these settings. What all trials share becomes the model's own."""
    configurations = [trial.params for trial in search.trials]
    changing = varied(configurations)
    shared = {
        name: value
        for name, value in configurations[0].items()
        if name not in changing and all(name in one for one in configurations)
    }
    repeats: dict[object, list[Trial]] = defaultdict(list)
    for trial in search.trials:
        params = {name: trial.params[name] for name in names if name in trial.params}
        # A trial that failed before it drew its settings is no repeat of another such.
        repeats[frozenset(params.items()) or id(trial)].append(replace(trial, params=params))
    notes = search.notes
    if following := [name for name in changing if name not in names and not _SEED.fullmatch(name)]:
        text = f"Also changing, but only along with {listed(names)}: {listed(following)}."
        notes += (Note("settings_follow", text),)
    trials = tuple(map(_merged, repeats.values()))
    return replace(search, trials=trials, hyperparameters=shared | search.hyperparameters, notes=notes)


def _merged(repeats: Sequence[Trial]) -> Trial:
    """Repeats of one configuration count as its seeds. Those that agree exactly are one."""
    complete = [trial for trial in repeats if trial.state == "complete"]
    first = (complete or repeats)[0]
    points = list({trial.score.val: trial.score for trial in complete if trial.score}.values())
    if len(repeats) == 1 or not points:
        return first
    score = points[0]
    if len(points) > 1:
        trained = [point.train.mean for point in points if point.train]
        score = Point(
            x=score.x,
            folds=len(points),
            val=Stat.of([point.val.mean for point in points]),
            train=Stat.of(trained) if len(trained) == len(points) else None,
            paired=len(trained) == len(points),
        )
    broken = sum(trial.broken_seeds + (trial.state == "broken") for trial in repeats)
    return replace(first, score=score, broken_seeds=broken)


def _size_curve(search: SearchCurve, size: SizeSetting) -> SizeCurve:
    scored = [trial for trial in search.trials if trial.state == "complete" and trial.score]
    points = [
        replace(t.score, x=size.unit * (as_number(t.params[size.name]) or 0.0)) for t in scored if t.score
    ]
    points.sort(key=lambda point: point.x)
    about: dict[str, Any] = _about(search, size.name) | {"x_name": size.x_name}
    are_shares = size.x_name == "rows" and bool(points) and points[-1].x <= 1
    return SizeCurve(**about, points=tuple(points), sizes_are_shares=are_shares)


def _parameter_curve(search: SearchCurve, name: str) -> ParameterCurve:
    """A value at which training broke keeps its point, so that the range is seen to end there, but never wins."""
    higher = search.higher_is_better
    sign = -1 if (identify(search.metric).higher_is_better if higher is None else higher) is False else 1
    top = max((sign * value for value in search.values()), default=-np.inf)
    scores = {
        trial.params[name]: trial.score
        for trial in search.trials
        if trial.score
        and name in trial.params
        and (trial.state == "complete" or (trial.state == "broken" and sign * trial.value < top))
    }
    numbers = {value: number for value in scores if (number := as_number(value)) is not None}
    order = sorted(scores, key=lambda value: numbers.get(value, np.inf))
    points: list[Point[Any]] = [
        replace(scores[value], x=numbers[value] if len(numbers) == len(scores) else str(value))
        for value in order
    ]
    return ParameterCurve(**_about(search, name), points=tuple(points), parameter=name)


def _about(search: SearchCurve, name: str) -> dict[str, Any]:
    """What the curve takes over, with a note on each kind of run that does not count."""
    notes = list(search.notes)
    for state, words in _STATE_WORDS.items():
        if values := [trial.params.get(name) for trial in search.trials if trial.state == state]:
            text = f"The runs at {name} {listed(values)} {words}, so they cannot be the best."
            notes.append(Note(f"runs_{state}", text))
    if lost := [trial.params[name] for trial in search.trials if trial.broken_seeds]:
        notes.append(Note("seeds_broken", f"Seeds that broke are left out at {name} {listed(lost)}."))
    return fields_of(search, BaseCurve) | {"notes": tuple(notes)}
