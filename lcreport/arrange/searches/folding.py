"""Put one model in the place of each family of runs, and give each table of trials its shape."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace as changed
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from lcreport.arrange.identity import Candidate, trail_of
from lcreport.arrange.searches.families import Member, families_of
from lcreport.arrange.searches.runs import BrokenSeeds, searches_of
from lcreport.arrange.searches.shapes import shaped
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.names import plain_name
from lcreport.core.runs import Key
from lcreport.core.search import SearchCurve
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.readers.files import names
from lcreport.readers.found import Origin
from lcreport.readers.headings.meaning import is_learning_rate


class Folding(NamedTuple):
    broken_seeds: BrokenSeeds
    declared: Collection[str] = ()  # the plain names of a project's models; runs that go by them stay apart


def with_families_folded(
    candidates: list[Candidate],
    stubs: Sequence[Member],
    settings: ModelSettings,
    folding: Folding,
    *,
    one_model: bool,
) -> list[Candidate]:
    """Each family takes the place of its first run. `stubs` are runs that count only as trials."""
    members = {candidate: _member(candidate) for candidate in candidates if candidate.is_run}
    eligible = [
        member for member in (*members.values(), *_own_trials(stubs, members.values())) if member.settings
    ]
    titles = Counter(plain_name(candidate.title) for candidate in members)
    named = {
        member
        for candidate, member in members.items()
        if (title := plain_name(candidate.title)) in folding.declared and titles[title] == 1
    }
    families = [family for family in families_of(eligible, one_model=one_model) if named.isdisjoint(family)]
    taken = {member for family in families for member in family}
    kept = [candidate for candidate in candidates if members.get(candidate) not in taken]
    folded = [candidate for family in families for candidate in _folded(family, settings, folding)]
    return sorted([*kept, *folded], key=lambda candidate: candidate.origin.position) if folded else candidates


def _own_trials(stubs: Sequence[Member], runs: Iterable[Member]) -> Iterator[Member]:
    """A file of final scores is no further trial beside its run's log, or beside another such file."""
    places = [run.origin.place for run in runs if run.origin.place] if stubs else []
    logged = {folder for place in places for folder in (place, *place.parents)}
    seen = set()
    for member in stubs:
        folder = member.origin.folder
        if member.curves and member.origin.format == "json_text":
            trial = folder, frozenset(member.settings.items()), member.key.seed
            if folder in logged or trial in seen:
                continue
            seen.add(trial)
        yield member


def with_trials_shaped(scores: Sequence[tuple[MeasuredCurve, Origin]]) -> list[tuple[MeasuredCurve, Origin]]:
    """The searches that readers found. One in which a single setting varies is a size or parameter curve."""
    metrics: dict[object, list[SearchCurve]] = defaultdict(list)
    for curve, origin in scores:
        if isinstance(curve, SearchCurve):
            metrics[origin, curve.name, curve.segment].append(curve)
    shapes = {key: iter(shaped(searches)) for key, searches in metrics.items()}
    return [
        (next(shapes[origin, curve.name, curve.segment]) if isinstance(curve, SearchCurve) else curve, origin)
        for curve, origin in scores
    ]


def _member(candidate: Candidate) -> Member:
    curves = [curve for curve in candidate.curves if isinstance(curve, IterationCurve)]
    key, rates = candidate.key, curves[0].schedule
    origin, trail = candidate.origin, candidate.trail
    if curves[0].seeds > 1 and origin.place and not origin.is_file:
        # Seeds go by the path that they share, which may be that of the whole search. The first one's is its own.
        trail = names.trail_without_seed(trail_of(changed(origin, is_file=origin.place.is_file())))[0]
    member = Member(key, curves, origin, trail)
    # Among the runs of one table, a column of learning rates that never change is a setting.
    is_constant = rates is not None and len(rates.y) > 1 and bool((rates.y == rates.y[0]).all())
    if (
        rates
        and is_constant
        and member.is_one_of_a_file
        and not any(map(is_learning_rate, key.hyperparameters))
    ):
        member.key = replace(key, hyperparameters=key.hyperparameters | {"lr": float(rates.y[0])})
    return member


def stub(key: Key, curves: Sequence[IterationCurve], origin: Origin) -> Member:
    return Member(key, curves, origin, trail_of(origin))


def _folded(family: Sequence[Member], settings: ModelSettings, folding: Folding) -> list[Candidate]:
    first = family[0]
    levels = zip(*(member.home for member in family), strict=False)
    trail = (
        tuple(parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, levels)) or first.trail[:1]
    )
    origin = changed(
        first.origin,
        position=min(member.origin.position for member in family),
        sources=tuple(dict.fromkeys(source for member in family for source in member.origin.sources)),
        is_file=first.origin.is_file and trail == first.trail,
        detail="",
    )
    stated = {member.key.model for member in family}
    # A folder that is named by a time or a number, as Hydra's and MLflow's are, would be a new model each week.
    lasting = [part for part in trail if re.search(r"[^\W\d_]", names.without_time(part))]
    name = stated.pop() if len(stated) == 1 else ""
    if not name and origin.place and lasting and lasting[-1] != trail[-1]:
        name = names.model_name(lasting, is_file=False)
    key = Key(model=name, segment=first.key.segment)
    return [
        Candidate(key, [curve], origin, trail)
        for curve in shaped(searches_of(family, settings, folding.broken_seeds))
    ]
