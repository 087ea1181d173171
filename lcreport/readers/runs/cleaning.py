"""From a log to runs: every series cleaned against the run's main one, and given its role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace as changed
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.core.metrics import identify
from lcreport.core.runs import Key, LoggedSeries, Run, SeriesRole
from lcreport.readers.found import NoCurve
from lcreport.readers.headings.meaning import FORCED, Heading, heading, is_learning_rate
from lcreport.readers.phrases import joined_name, listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.runs import plans, repairs, steps, writers
from lcreport.readers.runs.configuration import hyperparameters
from lcreport.readers.runs.joining import sided
from lcreport.readers.runs.labels import loader_of
from lcreport.readers.runs.logs import Log, Tag

_CADENCES = ("epoch", "", "step", "best")
_INITIAL = re.compile("([tv])(_?(?:loss|acc|accuracy))")
_CRITERION = re.compile("metric_for_best_model|monitor|eval_metric")


def runs_of(log: Log, request: Request, configurations: Sequence[Mapping[str, Any]] = ()) -> list[Run]:
    """The log's run, or one for each attempt."""
    notes = list(log.notes)
    tags = repairs.with_phases_joined([tag for tag in sided(log) if tag.track])
    tags = _with_total_as_loss(_with_initials_as_sides(tags), request, notes)
    tags = _with_roles([_with_stated_metric(tag, log) for tag in _placed(tags)], request)
    scores = [tag for tag in tags if tag.heading.role == "measure"]
    if not scores:
        names = listed([quoted(tag.label) for tag in tags if tag.heading.role != "step"], 6)
        cause = f"no loss or score is recognised among {names}" if names else "no loss or score has a value"
        raise NoCurve(f"{cause}. Name one with --column train=NAME or val=NAME.")
    only_held_out = request.searching and all(tag.is_held_out for tag in scores)
    if all(len(tag.track) < 2 for tag in scores) and (log.needs_steps or only_held_out):
        raise NoCurve("it holds one final value, not a curve. Log the loss at every step.")
    tags = _repaired(tags, log, notes)
    if log.unread:
        notes.append(
            Note("scores_unread", f"Left out, as they hold no single number per step: {listed(log.unread)}.")
        )
    attempts = _attempts(tags) if request.settings.keep_attempts else [tags]
    runs = []
    for number, attempt in enumerate(attempts, 1):
        variant = joined_name(log.suffix, f"attempt {number}" if len(attempts) > 1 else "")
        runs.append(_run(changed(log, tags=attempt, suffix=variant, notes=tuple(notes)), configurations))
    return runs


def plain_run(tags: list[Tag]) -> Run:
    """A run from series whose meaning and steps the caller has stated, so that nothing needs guessing."""
    notes: list[Note] = []
    tags = repairs.without_lost_validation(_placed(tags), notes)
    if not tags:
        raise NoCurve("no value has a step. Give finite steps.")
    return _run(Log(tags, notes=tuple(notes)), ())


def _placed(tags: list[Tag]) -> list[Tag]:
    kept = []
    for tag in tags:
        notes = list(tag.notes)
        if track := steps.placed(tag.track, tag.x_name, notes):
            kept.append(Tag(tag.label, tag.heading, track, tag.x_name, tuple(notes)))
    return kept


def _with_stated_metric(tag: Tag, log: Log) -> Tag:
    """A file's metric names its 'score' or 'value'."""
    if (
        log.facts.metric
        and tag.heading.role == "measure"
        and identify(tag.heading.name).name in ("Value", "Score")
    ):
        return changed(tag, heading=replace(tag.heading, name=log.facts.metric))
    return tag


def _with_initials_as_sides(tags: list[Tag]) -> list[Tag]:
    """t_loss beside v_loss are training and validation, and no parts of a sum. A v_loss alone is a value loss."""
    found = [None if tag.heading.split else _INITIAL.fullmatch(tag.heading.name.lower()) for tag in tags]
    names = {match[0] for match in found if match}
    return [
        changed(tag, heading=heading(f"{'train' if match[1] == 't' else 'val'} {match[2]}"))
        if match and {f"t{match[2]}", f"v{match[2]}"} <= names
        else tag
        for tag, match in zip(tags, found, strict=True)
    ]


def _with_total_as_loss(tags: list[Tag], request: Request, notes: list[Note]) -> list[Tag]:
    """In "Train - Total: 0.9, Recon: 0.7, KL: 0.2", the total is the loss: no other is logged, and it falls."""
    totals = [tag for tag in tags if tag.heading.name.casefold() == "total" and tag.heading.role == "measure"]
    if not totals or request.asks_for("total", "total"):
        return tags
    others = [identify(tag.heading.name) for tag in tags if tag.heading.role == "measure"]
    y = min(totals, key=lambda tag: tag.is_held_out).track.y
    falls = np.count_nonzero(y[1:] < y[0]) > (len(y) - 1) / 2
    if not falls or not _may_be_score(totals[0]) or any(m.is_reward or m.name == "Loss" for m in others):
        return tags
    text = f"No loss is named, so the total is taken for it: {listed(quoted(tag.label) for tag in totals)}."
    if all(tag.is_held_out for tag in totals) and any(tag.heading.split == "train" for tag in tags):
        text += " Training logs no total, and its parts are shown one by one, as their weights are unknown."
    notes.append(Note("total_as_loss", text))
    labels = {tag.label for tag in totals}
    return [changed(t, heading=replace(t.heading, name="loss")) if t.label in labels else t for t in tags]


def _with_roles(tags: list[Tag], request: Request) -> list[Tag]:
    """Settle which tags are scores. From here on a score is a 'measure', or 'unknown' if its name says nothing."""
    longest = max((len(tag.track) for tag in tags), default=0)
    per_epoch = {tag.heading.split for tag in tags if tag.heading.cadence == "epoch"}
    is_only = len([tag for tag in tags if tag.heading.role in ("measure", "unknown")]) == 1
    settled = []
    for tag in tags:
        meaning, role = tag.heading, tag.heading.role
        final_test = meaning.split == "test" and len(tag.track) == 1 < longest
        # Lightning numbers validation batches with a counter of their own.
        per_batch = tag.is_held_out and meaning.cadence == "step" and meaning.split in per_epoch
        if role != "measure" and request.asks_for(tag.label, meaning.name or tag.label):
            meaning, role = replace(meaning, name=meaning.name if role == "unknown" else tag.label), "measure"
        elif role not in ("measure", "unknown") or (meaning.rank == FORCED and meaning.stat == "mean"):
            pass
        elif meaning.stat != "mean" or meaning.cadence == "best" or final_test or per_batch:
            role = "aside"
        elif role == "unknown" and is_only and not request.searching:
            role = "measure"
        elif role == "unknown" and not _may_be_score(tag):
            role = "aside"
        settled.append(tag if role == tag.heading.role else changed(tag, heading=replace(meaning, role=role)))
    return settled


def _may_be_score(tag: Tag) -> bool:
    """Under an unknown name, a constant is a setting, and whole numbers are counts."""
    y = tag.track.y
    return bool(tag.heading.name) and bool((y != y[0]).any() and (y % 1 > 0).any())


def _is_loss(tag: Tag) -> bool:
    name = tag.heading.name
    return tag.heading.role == "measure" and (
        identify(name).name == "Loss" or "loss" in name.lower().split("_")
    )


def _precedence(tag: Tag) -> tuple[int, ...]:
    meaning, x = tag.heading, tag.track.x
    is_one_step = x[0] == x[-1] and not (x != x[0]).any()
    return (
        meaning.rank != FORCED,
        bool(is_one_step),
        meaning.rank,
        meaning.split in (None, "test"),
        _CADENCES.index(meaning.cadence),
        loader_of(tag.label) or 0,
        -(meaning.eval_set or 0),  # boosters judge by their last set
    )


def _main(tags: list[Tag], *, held_out: bool) -> Tag:
    """The series whose steps the others are held against: the loss where there is one, on this side if it can be."""

    def order(tag: Tag) -> tuple[object, ...]:
        is_total = identify(tag.heading.name).name == "Loss"
        forced = tag.heading.rank == FORCED
        return (
            len(tag.track) < 2,
            tag.is_held_out != held_out,
            not forced,
            not is_total,
            not _is_loss(tag),
            _precedence(tag),
        )

    return min((tag for tag in tags if tag.heading.role == "measure"), key=order)


def _repaired(tags: list[Tag], log: Log, notes: list[Note]) -> list[Tag]:
    if log.timed or log.needs_steps:
        tags = [repairs.counted_if_stepless(tag) for tag in tags]
    tags = repairs.without_closing_values(tags, _main(tags, held_out=False), notes)
    tags = writers.with_training_set([repairs.counted_on(tag) for tag in tags], notes)
    tags = repairs.without_lost_validation(tags, notes)
    tags = repairs.without_placeholders(tags, list(filter(_is_loss, tags)), notes)
    tags = [tag for tag in tags if tag.track]
    return repairs.on_one_axis(tags, _main(tags, held_out=True))


def _attempts(tags: list[Tag]) -> list[list[Tag]]:
    main = _main(tags, held_out=False).track
    pieces = [[changed(tag, track=track) for track in steps.attempts(tag.track, main)] for tag in tags]
    return [[tag for tag in attempt if tag.track] for attempt in zip(*pieces, strict=True)]


def _run(log: Log, configurations: Sequence[Mapping[str, Any]]) -> Run:
    main, facts, notes = _main(log.tags, held_out=False), log.facts, list(log.notes)
    cuts = main.track.falls()
    if len(cuts):
        abandoned = len(main.track) - len(steps.last_attempt(main.track, main.track))
        notes.append(steps.restart_note(main.track, abandoned, main.x_name))
    series = [one for tag in log.tags if (one := _series(tag, main, log))]
    seed, settings = plans.split_off_seed(hyperparameters(*configurations, facts.hyperparameters))
    criterion, checkpoint = facts.checkpoint_metric, facts.checkpoint
    if not criterion:
        criterion, fittest = writers.ultralytics_criterion(series)
        checkpoint = fittest if checkpoint is None else checkpoint
    if not criterion and isinstance(monitored := plans.setting(settings, _CRITERION), str):
        criterion = monitored
    if not criterion and not log.needs_steps and not log.timed:  # a tracker does not keep the metrics' order
        criterion = writers.xgboost_criterion(series)
    return Run(
        key=Key(
            model=facts.name,
            variant=log.suffix,
            segment=log.segment,
            hyperparameters=settings,
            seed=seed if log.seed is None else log.seed,
        ),
        series=tuple(series),
        x_name=main.x_name,
        budget=plans.budget_of(series, main.x_name, facts.budget, settings),
        restarts=tuple(np.unique(main.track.x[cuts]).tolist()) if len(cuts) else (),
        best_metric=criterion,
        checkpoint=checkpoint,
        stopped_early=facts.stopped_early,
        learner=facts.learner or plans.learner_of(series, settings),
        target=facts.target,
        target_label=facts.target_label,
        target_metric=facts.metric,
        higher_is_better=facts.higher_is_better,
        notes=tuple(notes),
    )


def _series(tag: Tag, main: Tag, log: Log) -> LoggedSeries | None:
    meaning, track, notes = tag.heading, tag.track, list(tag.notes)
    if tag.is_held_out and not main.is_held_out:
        track = steps.without_closing_check(main.track, track, tag.x_name, notes)
    kept = steps.last_attempt(track, main.track)
    if not kept:
        return None
    if len(kept) < len(track) and not len(main.track.falls()):
        notes.append(steps.restart_note(track, len(track) - len(kept), tag.x_name))
    values = steps.one_per_step(kept, tag.x_name, notes)
    return LoggedSeries(
        label=tag.label,
        metric=meaning.name,
        role=_role(tag),
        split=meaning.split,
        subset=_subset(tag.label, meaning),
        values=values,
        x_name=tag.x_name,
        precedence=_precedence(tag),
        is_recognised=meaning.role == "measure",
        is_forced=meaning.rank == FORCED,
        higher_is_better=log.directions.get(tag.label),
        notes=tuple(notes),
    )


def _role(tag: Tag) -> SeriesRole:
    if tag.heading.role in ("measure", "unknown"):
        return "score"
    if is_learning_rate(tag.label):
        return "schedule"
    return "counter" if tag.heading.role == "step" else "other"


def _subset(label: str, meaning: Heading) -> str:
    if (loader := loader_of(label)) is not None:
        return f"dataloader {loader}"
    if meaning.eval_set is not None:
        return f"set {meaning.eval_set}"
    return "test" if meaning.split == "test" else ""
