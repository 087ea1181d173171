"""Reduce a family of runs to trials: each run's state, and its best value in each metric."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from lcreport.arrange.orient import orient
from lcreport.arrange.searches.families import Member
from lcreport.arrange.searches.shapes import varied
from lcreport.core.curves import Note
from lcreport.core.metrics import identify, metric_key, same_metric
from lcreport.core.search import SearchCurve, Trial, TrialState, as_number
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.core.values import Point, Stat
from lcreport.readers.files.names import printable
from lcreport.readers.phrases import joined_name, listed

MOST_METRICS = 4  # beside those that are asked for
NEARLY_ALL = 0.9  # of the longest run's steps
_NO_SETTINGS = ModelSettings()


# From all the metrics of one configuration, the seeds that broke. A run without seeds is the seed "".
BrokenSeeds: TypeAlias = Callable[[Sequence[IterationCurve]], set[str]]


def searches_of(
    members: Sequence[Member], settings: ModelSettings, broken_seeds: BrokenSeeds
) -> list[SearchCurve]:
    """A search for each metric that most runs validate, in order of their claim to lead."""
    metrics = _metrics(members, settings)
    directions = {key: _direction(curves, settings) for key, curves in metrics.items()}
    runs = [_by_metric(member, directions) for member in members]
    broken = [broken_seeds(list(run.values())) if run else set() for run in runs]
    lead = next(iter(metrics))
    states = _states(members, [run.get(lead) for run in runs], broken)
    searches = []
    for key, logged in metrics.items():
        curves = [run.get(key) for run in runs]
        first = next(curve for curve in curves if curve and curve.val)
        trials = [
            _trial(number, member, curve, state, lost)
            for number, (member, curve, state, lost) in enumerate(
                zip(members, curves, states, broken, strict=True)
            )
        ]
        searches.append(
            SearchCurve(
                segment=first.segment,
                metric=first.metric,
                train_metric=first.train_metric,
                logged_as=first.logged_as,
                higher_is_better=first.higher_is_better,
                direction_is_guessed=_stated(logged[0], settings) is None,
                target=logged[0].target,
                target_label=first.target_label,
                x_name=first.x_name,
                trials=tuple(trials),
                notes=tuple(_notes(members, trials)) if key == lead else (),
            )
        )
    return searches


def _metrics(members: Sequence[Member], settings: ModelSettings) -> dict[str, list[IterationCurve]]:
    found: dict[str, list[IterationCurve]] = defaultdict(list)
    for member in sorted(members, key=lambda member: -sum(bool(curve.val) for curve in member.curves)):
        for curve in member.curves:
            if curve.val and not curve.is_adversarial:
                found[metric_key(curve.metric)].append(curve)
    most = max(map(len, found.values()))
    usual = [key for key, curves in found.items() if len(curves) >= most / 2][:MOST_METRICS]
    asked = [*filter(None, [settings.metric]), *settings.targets]
    return {
        key: curves
        for key, curves in found.items()
        if key in usual
        or any(name in curves[0].logged_as or same_metric(name, curves[0].metric) for name in asked)
    }


def _stated(curve: IterationCurve, settings: ModelSettings) -> bool | None:
    """Whether higher is better, as the user, the log or the metric's name says."""
    for name, direction in settings.directions.items():
        if name in curve.logged_as or same_metric(name, curve.metric):
            return direction == "higher"
    known = (
        identify(curve.metric).higher_is_better if curve.higher_is_better is None else curve.higher_is_better
    )
    is_meant = known is None or (settings.metric and same_metric(settings.metric, curve.metric))
    return settings.higher_is_better if is_meant and settings.higher_is_better is not None else known


def _direction(curves: Sequence[IterationCurve], settings: ModelSettings) -> bool:
    """Where nothing states it, the way in which most runs went."""
    stated = _stated(curves[0], settings)
    if stated is not None:
        return stated
    return sum(_oriented(curve, None).sign for curve in curves) > 0


def _by_metric(member: Member, directions: Mapping[str, bool]) -> dict[str, IterationCurve]:
    """A run's curves in the search's metrics, and its loss, in which broken training shows."""
    curves: dict[str, IterationCurve] = {}
    for curve in member.curves:
        key = metric_key(curve.metric)
        if key not in curves and (curve.is_loss or key in directions):
            curves[key] = _oriented(curve, directions.get(key, curve.higher_is_better))
    return curves


def _oriented(curve: IterationCurve, higher: bool | None) -> IterationCurve:
    return orient(replace(curve, target=None, higher_is_better=higher), _NO_SETTINGS)


def _states(
    members: Sequence[Member], leads: Sequence[IterationCurve | None], broken: Sequence[set[str]]
) -> list[TrialState]:
    states: list[TrialState] = []
    for lead, lost in zip(leads, broken, strict=True):
        if 2 * len(lost) > (len(lead.each_run) if lead else 1):
            states.append("broken")
        else:
            states.append("complete" if lead and len(lead.values()) and lead.val else "unfinished")
    sound = {at: lead for at, lead in enumerate(leads) if lead and states[at] == "complete"}
    short: dict[int, TrialState] = {at: "unfinished" for at, lead in sound.items() if lead.is_unfinished}
    unplanned = {
        at: lead.end or 0.0 for at, lead in sound.items() if lead.budget is None and not lead.stopped_early
    }
    if unplanned and not _length_is_set([members[at] for at in unplanned], list(unplanned.values())):
        longest = max(unplanned.values())
        short |= {at: "pruned" for at, end in unplanned.items() if end < NEARLY_ALL * longest}
    # Early stopping ends each run the same number of evaluations after its best. Such a run has ended.
    waits = {at: _wait(sound[at]) for at in short}
    patience, count = next(iter(Counter(waits.values()).most_common(1)), (0, 0))
    stops_early = patience > 1 and count > max(1, len(waits) / 2)
    for at, state in short.items():
        if not (stops_early and waits[at] >= patience):
            states[at] = state
    return states


def _length_is_set(members: Sequence[Member], ends: Sequence[float]) -> bool:
    """Whether a setting such as the batch size, or else the clock, says how long a run is."""
    # A scheduler stops runs at a few fixed steps. Runs that each end elsewhere were ended by a clock or a goal.
    shared = Counter(ends)
    if len(shared) == 1 or (shared[max(ends)] == 1 and len(shared) > len(ends) / 2):
        return True
    for name in varied([member.settings for member in members]):
        values = [as_number(member.settings.get(name)) for member in members]
        if all(value and value > 0 for value in values) and min(ends) > 0:
            # Steps are in proportion to such a setting, or to its inverse.
            logs = np.log(np.array([values, ends], dtype=float))
            if min(np.ptp(logs[1] - logs[0]), np.ptp(logs[1] + logs[0])) < np.ptp(logs[1]) / 4:
                return True
    return False


def _wait(curve: IterationCurve) -> int:
    values = curve.values()
    return len(values) - 1 - int(np.argmax(curve.sign * values))


def _trial(
    number: int, member: Member, curve: IterationCurve | None, state: TrialState, lost: set[str]
) -> Trial:
    """A seed's score is its best validation value, beside training at that step."""
    train, val = [], []
    for run in curve.each_run if curve else ():
        held_out, trained = run.val and run.val.finite(), run.train and run.train.finite()
        if curve and held_out and len(held_out.x) and (state == "broken" or run.seed not in lost):
            best = int(np.argmax(curve.sign * held_out.y))
            val.append(float(held_out.y[best]))
            if trained and len(trained.x):
                train.append(float(np.interp(held_out.x[best], trained.x, trained.y)))
    is_paired = len(train) == len(val)
    score = None
    if val:
        score = Point(
            x=float(number),
            folds=len(val),
            val=Stat.of(val),
            train=Stat.of(train) if is_paired else None,
            paired=is_paired,
        )
    return Trial(
        params=member.settings,
        state="unfinished" if state == "complete" and not score else state,
        score=score,
        broken_seeds=0 if state == "broken" else len(lost),
        line=curve.val if curve else None,
    )


def _notes(members: Sequence[Member], trials: Sequence[Trial]) -> Iterator[Note]:
    if empty := [member.origin.shown for member in members if not member.curves]:
        yield Note("logs_empty", f"Empty or damaged, and counted as unfinished: {listed(empty, 3)}.")
    for state in ("broken", "unfinished"):
        runs = [
            _shown(member)
            for member, trial in zip(members, trials, strict=True)
            if member.curves and trial.state == state
        ]
        if runs:
            text = f"{state.capitalize()}: {listed(runs, 3)}. --separate-runs judges and forecasts each run on its own."
            yield Note(f"runs_{state}", text)


def _shown(member: Member) -> str:
    """Its file, and which run it is where the file holds several."""
    own = (
        joined_name(member.key.model, member.key.variant)
        if member.is_one_of_a_file or member.origin.detail
        else ""
    )
    return printable(f"{member.origin.shown} ({own})" if own else member.origin.shown)
