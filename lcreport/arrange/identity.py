"""Decide what each model is called. No other module makes a shown name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace

from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.privacy import without_folders, without_host
from lcreport.core.runs import Key
from lcreport.core.training import IterationCurve
from lcreport.readers.files import names
from lcreport.readers.found import Origin
from lcreport.readers.phrases import joined_name

_LONGEST_NAME = 2000


@dataclass(eq=False)
class Candidate:
    """A run's curves, or one curve of scores, on the way to becoming part of a model."""

    key: Key
    curves: Sequence[MeasuredCurve]
    origin: Origin
    trail: tuple[str, ...] = ()  # the parts of its path that may name it
    shows_seed: bool = False  # only its seed tells it from other runs of its file

    def __post_init__(self) -> None:
        self.trail = self.trail or trail_of(self.origin)

    @property
    def is_run(self) -> bool:
        return isinstance(self.curves[0], IterationCurve)

    @property
    def stem(self) -> str:
        """The name that its file states, else the one that its path gives."""
        return _public(self.key.model) or _path_name(self.trail, self.origin)

    @property
    def title(self) -> str:
        """Its name, unless another model has the same."""
        seed = f"seed {self.key.seed}" if self.key.seed is not None and self.shows_seed else ""
        return joined_name(self.stem, _public(self.key.variant), seed)


@lru_cache(maxsize=4096)
def _public(name: str) -> str:
    """A stated name may be a checkpoint's path, or a folder that TensorBoard named."""
    return without_folders(without_host(name[:_LONGEST_NAME]))


def trail_of(origin: Origin) -> tuple[str, ...]:
    if origin.place is None:
        return (origin.fallback,)
    return names.run_trail(origin.place, origin.searched_depth, is_file=origin.is_file)


def _path_name(trail: Sequence[str], origin: Origin) -> str:
    return names.model_name(trail, is_file=origin.is_file) if origin.place else origin.fallback


def named(candidates: Sequence[Candidate]) -> list[MeasuredCurve]:
    """Name each curve's model, so that only curves of one model share a name."""
    titles = [candidate.title for candidate in candidates]
    clashes = defaultdict(list)
    for index, candidate in enumerate(candidates):
        curve = candidate.curves[0]
        clashes[titles[index], curve.segment if candidate.is_run else curve.subject].append(index)
    claimed: dict[int, str] = {}
    for (title, _), members in clashes.items():
        if len(members) > 1:
            marks = _marks([candidates[index] for index in members])
            longer = [f"{title} ({mark})" if mark not in ("", title) else title for mark in marks]
            for index, name in zip(members, names.numbered(longer), strict=True):
                titles[index], claimed[index] = name, names.printable(title)
    curves = [
        replace(
            curve,
            name=names.printable(title),
            namesake_of=claimed.get(index),
            sources=candidate.origin.sources,
        )
        for index, (candidate, title) in enumerate(zip(candidates, titles, strict=True))
        for curve in candidate.curves
    ]
    places = {name: place for place, name in enumerate(dict.fromkeys(curve.name for curve in curves))}
    return sorted(curves, key=lambda curve: places[curve.name])


def _marks(namesakes: list[Candidate]) -> list[str]:
    """What tells namesakes apart: their paths, else the settings in which they differ."""
    marks = names.told_apart([(*one.trail, one.origin.detail) for one in namesakes])
    if len(set(marks)) == len(marks):
        return marks
    settings = [one.key.hyperparameters for one in namesakes]
    varied = [key for key in settings[0] if any(other.get(key) != settings[0][key] for other in settings)]
    return [
        joined_name(mark, *(f"{key} {own[key]}" for key in varied[:3] if key in own))
        for mark, own in zip(marks, settings, strict=True)
    ]


def named_absent(absent: Absent, origin: Origin, models: set[str]) -> Absent:
    """An input without a curve, under its model's name. A seed that cannot be read is its model's problem."""
    trail = trail_of(origin)
    name = _public(absent.name) or _path_name(trail, origin)
    unseeded = names.without_seed(absent.name)[0] or _path_name(names.trail_without_seed(trail)[0], origin)
    return replace(
        absent, name=names.printable(unseeded if unseeded in models and name not in models else name)
    )
