"""Reduce a family of runs to trials: each run's state, and its best value in each metric."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.training.course import Track
from lcreport.analysis.training.health import fault_of, faults_of_seeds
from lcreport.arrange.orient import orient
from lcreport.arrange.searches.families import Member
from lcreport.arrange.searches.shapes import varied
from lcreport.core.curves import Note
from lcreport.core.metrics import identify, metric_key, same_metric
from lcreport.core.search import SearchCurve, Trial, TrialState, as_number
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.core.values import Point, Stat
from lcreport.readers.phrases import listed

MOST_METRICS = 4  # beside those that are asked for
NEARLY_ALL = 0.9  # of the longest run's steps


def searches_of(members: Sequence[Member], settings: ModelSettings) -> list[SearchCurve]:
    """A search for each metric that most runs validate, in order of their claim to lead."""
    metrics = _metrics(members, settings)
    directions = {key: _direction(curves, settings) for key, curves in metrics.items()}
    runs = [
        {
            metric_key(curve.metric): _oriented(curve, directions.get(metric_key(curve.metric)))
            for curve in wanted
        }
        for member in members
        for wanted in [[c for c in reversed(member.curves) if c.is_loss or metric_key(c.metric) in metrics]]
    ]
    broken = [_broken_seeds(list(reversed(run.values()))) for run in runs]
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
                notes=tuple(_notes(members)) if key == lead else (),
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


def _oriented(curve: IterationCurve, higher: bool | None) -> IterationCurve:
    return orient(
        replace(curve, target=None, higher_is_better=curve.higher_is_better if higher is None else higher),
        _PLAIN,
    )


_PLAIN = ModelSettings()


def _broken_seeds(curves: Sequence[IterationCurve]) -> set[str]:
    """By the rule that judges a run on its own. A run without seeds is the seed ""."""
    tracks = [Track(curve) for curve in curves]
    if any(curve.runs for curve in curves):
        return set(faults_of_seeds(tracks))
    return {""} if tracks and fault_of(tracks) else set()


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
    short = {at: "unfinished" for at, lead in sound.items() if lead.is_unfinished}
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
            states[at] = "unfinished" if state == "unfinished" else "pruned"
    return states


def _length_is_set(members: Sequence[Member], ends: Sequence[float]) -> bool:
    """Whether a setting, such as the batch size or the amount of data, says how many steps a run takes."""
    if len(set(ends)) == 1:
        return True
    for name in varied([member.settings for member in members]):
        values = [as_number(member.settings.get(name)) for member in members]
        if None not in values and min(filter(None, values), default=0) > 0 and all(values) and min(ends) > 0:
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
        track = Track(curve, run)  # type: ignore[arg-type]
        if track.val and (state == "broken" or run.seed not in lost):
            val.append(track.val.best.y)
            if track.train:
                train.append(track.train.nearest(track.val.best.x).y)
    is_paired = len(train) == len(val)
    score = None
    if val:
        trained = Stat.of(train) if is_paired else None
        score = Point(x=float(number), folds=len(val), val=Stat.of(val), train=trained, paired=is_paired)
    return Trial(
        params=member.settings,
        state="unfinished" if state == "complete" and not score else state,
        score=score,
        broken_seeds=0 if state == "broken" else len(lost),
        line=curve.val if curve else None,
    )


def _notes(members: Sequence[Member]) -> list[Note]:
    empty = [member.origin.shown for member in members if not member.curves]
    return (
        [Note("logs_empty", f"Empty or damaged, and counted as unfinished: {listed(empty, 3)}.")]
        if empty
        else []
    )
