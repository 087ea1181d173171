"""Decide which runs are configurations of one model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lcreport.arrange.searches.shapes import size_setting, varied
from lcreport.core.runs import Key
from lcreport.core.search import LEAST_CONFIGURATIONS, Params, names_problem
from lcreport.core.training import IterationCurve
from lcreport.readers.files import names
from lcreport.readers.found import Origin

LEAST_DATA_SIZES = 3
LEAST_SHARED = (
    0.5  # of the names of their settings; the rest may apply to one choice only, as momentum does to SGD
)
MOST_UNEXPLAINED = 0.25  # of the runs, that have another's settings under another name


@dataclass(eq=False)
class Member:
    """A run, or the seeds of one, that may be a trial."""

    key: Key
    curves: Sequence[IterationCurve]  # none for a run whose log is still empty
    origin: Origin
    trail: tuple[str, ...]

    @property
    def settings(self) -> Params:
        return self.key.hyperparameters

    @property
    def is_one_of_a_file(self) -> bool:
        return (self.origin.is_file and bool(self.key.variant)) or self.origin.place is None

    @property
    def home(self) -> tuple[str, ...]:
        """The path of the folder, or the file, that holds it and its siblings."""
        if self.is_one_of_a_file or (self.origin.is_file and self.origin.detail):
            return self.trail
        trail = self.trail
        while len(trail) > 1 and names.is_inside_run(trail[-1]):
            trail = trail[:-1]
        return trail[:-1]


def families_of(members: Sequence[Member], *, one_model: bool) -> list[list[Member]]:
    """Each family's members stand in the order of the input."""
    # A table's model column holds models, whatever else the table says of them.
    names_in_file: dict[object, set[str]] = defaultdict(set)
    for member in members:
        if member.origin.is_file or member.origin.place is None:
            names_in_file[member.origin.position].add(member.key.model)
    kinds: dict[object, list[Member]] = defaultdict(list)
    for member in members:
        is_named = len(names_in_file[member.origin.position]) > 1 and not member.origin.detail
        problem = frozenset(
            (name, value)
            for name, value in member.settings.items()
            if isinstance(value, str) and names_problem(name)
        )
        kinds[member.key.segment, problem, member.key.model if is_named else None].append(member)
    groups = [
        group for kind in kinds.values() for alike in _alike(kind) for group in _by_place(alike, one_model)
    ]
    order = {member: position for position, member in enumerate(members)}
    return [sorted(group, key=order.__getitem__) for group in groups if _is_family(group, one_model)]


def _alike(members: Sequence[Member]) -> Iterator[list[Member]]:
    """Runs with the same settings, or nearly."""
    by_names: dict[frozenset[str], list[Member]] = defaultdict(list)
    for member in members:
        by_names[frozenset(member.settings)].append(member)
    groups: dict[frozenset[str], list[Member]] = {}
    for own, group in sorted(by_names.items(), key=lambda pair: -len(pair[1])):
        usual = next((other for other in groups if len(own & other) > LEAST_SHARED * len(own | other)), own)
        groups.setdefault(usual, []).extend(group)
    yield from groups.values()


def _by_place(members: list[Member], one_model: bool) -> list[list[Member]]:
    """Each folder is a study of its own, unless its neighbours vary the same settings under other fixed ones.

    So sweep/adam and sweep/sgd are one search, while widths/ and data-sizes/ stay two.
    """
    if one_model:
        return [members]
    by_home: dict[tuple[str, ...], list[Member]] = defaultdict(list)
    for member in members:
        by_home[member.home].append(member)
    groups = list(by_home.items())
    for depth in range(max(map(len, by_home)), 0, -1):
        neighbours: dict[tuple[tuple[str, ...], frozenset[str]], list[list[Member]]] = defaultdict(list)
        risen = [(home, group) for home, group in groups if len(home) < depth]
        for home, group in groups:
            if len(home) >= depth:
                neighbours[home[:-1], frozenset(varied([member.settings for member in group]))].append(group)
        for (above, _), parts in neighbours.items():
            together = [member for part in parts for member in part]
            are_distinct = _configurations(together) == sum(map(_configurations, parts))
            risen += [(above, group) for group in ([together] if are_distinct else parts)]
        groups = risen
    return [group for _, group in groups]


def _configurations(members: Sequence[Member]) -> int:
    return len({frozenset(member.settings.items()) for member in members})


def _is_family(members: Sequence[Member], one_model: bool) -> bool:
    scored = [member for member in members if member.curves]
    count = _configurations(members)
    if count < 2 or not any(curve.val for member in scored for curve in member.curves[:1]):
        return False
    if one_model:
        return True
    # Runs that differ in name and in no setting differ in something that is not recorded.
    known_as = Counter({(frozenset(member.settings.items()), _letters(member)) for member in members})
    if len(known_as) - count > MOST_UNEXPLAINED * len(members):
        return False
    size = size_setting([member.settings for member in members])
    return count >= (LEAST_DATA_SIZES if size and size.x_name == "rows" else LEAST_CONFIGURATIONS)


def _letters(member: Member) -> str:
    """Its name without numbers. A tracker's names are made up, and say nothing."""
    name = "" if member.origin.detail else member.key.model or member.trail[len(member.home) :][:1]
    return re.sub(r"[\d\W_]+", "", str(name))
