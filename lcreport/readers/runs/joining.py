"""Put a run together from its parts, and take apart the runs that share a log."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace as changed
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from msgspec.structs import asdict, replace

from lcreport.core.metrics import identify, metric_key
from lcreport.readers.found import Origin
from lcreport.readers.headings.meaning import FORCED, Heading, heading, split_of, words_of
from lcreport.readers.headings.vocabulary import Split
from lcreport.readers.phrases import joined_name
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import StatedFacts

Part: TypeAlias = tuple[Log, Origin]


def joined(logs: list[Part]) -> list[Part]:
    """Join the files of one run: a file per tag, or a file or folder per split."""
    together: dict[object, list[Part]] = defaultdict(list)
    logged: dict[object, int] = defaultdict(int)
    for log, origin in _with_metric_files_in_runs(_with_sessions_joined(logs)):
        run = _run_key(log, origin, origin.place)
        # Timed records of one tag continue each other. Two untimed lists of it are two runs.
        scores = [] if log.timed else [tag.label for tag in log.tags if tag.heading.role != "step"]
        tags = [(run, label, log.facts.split, log.facts.metric) for label in scores]
        number = max((logged[tag] for tag in tags), default=0)
        logged.update(dict.fromkeys(tags, number + 1))
        together[run, number].append((log, origin))
    halves: dict[object, list[Part]] = defaultdict(list)
    for parts in together.values():
        log, origin = _join(parts) if len(parts) > 1 else parts[0]
        split, place = _half(origin)
        halves[_run_key(log, origin, place) if split else object()].append((log, origin))
    return [run for parts in halves.values() for run in _join_halves(parts)]


def _with_sessions_joined(logs: list[Part]) -> list[Part]:
    """W&B makes a folder each time that a run is resumed, named by the time. They stand side by side."""
    sessions: dict[object, list[Part]] = defaultdict(list)
    for log, origin in logs:
        key = object()
        if log.facts.run_id and origin.folder and log.tags:
            key = (
                origin.folder.parent,
                log.facts.run_id,
                log.suffix,
                log.seed,
                log.segment,
                log.tags[0].x_name,
            )
        sessions[key].append((log, origin))
    return [_in_sequence(parts) if len(parts) > 1 else parts[0] for parts in sessions.values()]


def _in_sequence(parts: list[Part]) -> Part:
    parts.sort(key=lambda part: str(part[1].folder).replace("offline-run-", "run-"))
    timed, rows = [], 0.0
    for log, origin in parts:
        clocks = [
            np.arange(len(tag.track)) if tag.track.clock is None else tag.track.clock for tag in log.tags
        ]
        tags = [
            changed(tag, track=changed(tag.track, clock=np.add(rows, clock, dtype=float)))
            for tag, clock in zip(log.tags, clocks, strict=True)
        ]
        timed.append((changed(log, tags=tags, timed=True), origin))
        rows += 1 + max(clock.max(initial=0) for clock in clocks)
    whole, origin = _join(timed)
    return changed(whole, timed=False), origin


def _with_metric_files_in_runs(logs: list[Part]) -> Iterator[Part]:
    """loss.csv beside val_accuracy.csv are parts of their folder's run, and their names say what they hold."""
    meanings = [_file_metric(origin) for _, origin in logs]
    metrics: dict[Path | None, set[str]] = defaultdict(set)
    for meaning, (_, origin) in zip(meanings, logs, strict=True):
        if meaning:
            metrics[origin.folder].add(metric_key(meaning.name))
    for meaning, (log, origin) in zip(meanings, logs, strict=True):
        if meaning and len(metrics[origin.folder]) > 1:
            facts = replace(log.facts, split=log.facts.split or meaning.split or "", metric=meaning.name)
            yield changed(log, facts=facts), changed(origin, place=origin.folder, is_file=False)
        else:
            yield log, origin


def _file_metric(origin: Origin) -> Heading | None:
    if not origin.is_file or origin.place is None or origin.detail:
        return None
    meaning = heading(origin.place.stem)
    metric = identify(meaning.name)
    names_one = meaning.role == "measure" and metric.listed and metric.name not in ("Value", "Score")
    return meaning if names_one and meaning.fold is None else None


def _run_key(log: Log, origin: Origin, place: Path | None) -> object:
    return place, origin.format, log.facts.name, log.identity, log.suffix, log.seed, log.segment


def _half(origin: Origin) -> tuple[Split | None, Path | None]:
    """The split that a path names (train_loss.csv, validation/), and the path without it."""
    if origin.place is None:
        return None, None
    words = re.split(r"[ _.-]+", origin.place.stem if origin.is_file else origin.place.name)
    for word in words:
        if split := split_of(word):
            rest = "_".join(other for other in words if other != word)
            if origin.is_file:
                stem = "log" if rest in ("", "error") else rest  # CatBoost's learn_error.tsv
                return split, origin.place.with_name(stem + origin.place.suffix)
            return split, origin.place.with_name(rest) if rest else origin.place.parent
    if origin.is_file and (split := split_of(origin.place.parent.name)):
        return split, origin.place.parent.parent / origin.place.name
    return None, None


def _join_halves(parts: list[Part]) -> Iterator[Part]:
    if len(parts) == 1:
        yield parts[0]
        return
    splits = [_half(origin)[0] for _, origin in parts]
    # runs/train and runs/test may be two whole runs, each with both sides of its own.
    foreign = any(
        tag.heading.split
        and (tag.heading.split == "train") != (split == "train")
        and tag.heading.role == "measure"
        and tag.heading.rank != FORCED
        for (log, _), split in zip(parts, splits, strict=True)
        for tag in log.tags
    )
    if foreign or "train" not in splits or len(set(splits)) < len(splits):
        yield from parts
        return
    place = _half(parts[0][1])[1]
    yield _join(
        [
            (changed(log, facts=replace(log.facts, split=split or "")), changed(origin, place=place))
            for (log, origin), split in zip(parts, splits, strict=True)
        ]
    )


def sided(log: Log) -> list[Tag]:
    """The tags, with the split and metric that the log's surroundings give them."""
    split = split_of(log.facts.split)
    if not split and not log.facts.metric:
        return log.tags
    tags = []
    for tag in log.tags:
        meaning = replace(tag.heading, split=tag.heading.split or split)
        tags.append(changed(tag, heading=replace(meaning, name=meaning.name or log.facts.metric)))
    return tags


def _join(parts: list[Part]) -> Part:
    pieces: dict[object, list[Tag]] = defaultdict(list)
    for log, _ in parts:
        for tag in sided(log):
            # Row numbers say nothing about the order of writing across files.
            timed = tag if log.timed else changed(tag, track=Track(tag.track.x, tag.track.y))
            pieces[tag.label, tag.heading].append(timed)
    logs = [log for log, _ in parts]
    whole = changed(
        logs[0],
        tags=[_in_time_order(same) for same in pieces.values()],
        facts=_all_facts(logs),
        notes=tuple(dict.fromkeys(note for log in logs for note in log.notes)),
        directions={label: higher for log in logs for label, higher in log.directions.items()},
        unread=tuple(label for log in logs for label in log.unread),
    )
    sources = tuple(dict.fromkeys(source for _, part in parts for source in part.sources))
    return whole, changed(parts[0][1], sources=sources, searching=all(part.searching for _, part in parts))


def _all_facts(logs: list[Log]) -> StatedFacts:
    """Each fact from the first part that states it. The parts' own splits and metrics are in their tags by now."""
    blank = asdict(StatedFacts())
    stated = {k: v for log in reversed(logs) for k, v in asdict(log.facts).items() if v != blank[k]}
    stated["hyperparameters"] = {k: v for log in logs for k, v in log.facts.hyperparameters.items()}
    return replace(StatedFacts(**stated), split="", metric="")


def _in_time_order(tags: list[Tag]) -> Tag:
    tracks = [tag.track for tag in tags if tag.track]
    clocks = [track.clock for track in tracks if track.clock is not None]
    if len(tracks) < 2 or len(clocks) < len(tracks):
        return max(tags, key=lambda tag: len(tag.track))
    whole = Track(*map(np.concatenate, ([t.x for t in tracks], [t.y for t in tracks], clocks)))
    return changed(tags[0], track=whole[np.argsort(np.concatenate(clocks), kind="stable")])


def side_by_side(log: Log) -> list[Log]:
    """The runs in one log's tags: val_loss_fold1 and val_loss_fold2, or vgg_val_loss and resnet_val_loss."""
    runs: dict[tuple[str, str | None], list[Tag]] = defaultdict(list)
    shared = []
    for tag in log.tags:
        model, number = _prefix(tag.label), tag.heading.fold
        if number is not None:
            runs[("", str(number)) if "seed" in tag.label.lower() else (f"fold {number}", log.seed)].append(
                tag
            )
        elif model and tag.heading.name.startswith(model):
            metric = tag.heading.name.removeprefix(model).lstrip("_")
            runs[model, log.seed].append(changed(tag, heading=replace(tag.heading, name=metric)))
        elif tag.heading.role == "measure":
            return [log]
        else:
            shared.append(tag)
    if len(runs) < 2:
        return [log]
    return [
        changed(log, tags=tags + shared, suffix=joined_name(log.suffix, name), seed=seed)
        for (name, seed), tags in runs.items()
    ]


@lru_cache(maxsize=4096)
def _prefix(label: str) -> str:
    """The unknown words before a label's split: vgg in vgg_val_loss."""
    words = words_of(label)
    model = "_".join(words[: next((position for position, word in enumerate(words) if split_of(word)), 0)])
    return model if model and heading(model).role == "unknown" else ""
