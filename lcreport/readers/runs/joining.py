"""Put runs together across files: join their parts and name them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify
from lcreport.core.training import IterationCurve
from lcreport.readers.files import names
from lcreport.readers.headings.meaning import FORCED, split_of
from lcreport.readers.headings.vocabulary import Split
from lcreport.readers.phrases import joined_name
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track


@dataclass
class Origin:
    """Where a log or a curve came from."""

    position: int  # in the input
    sources: list[str]
    format: str
    place: Path | None  # the file, or the folder that holds the run's files
    is_file: bool
    searching: bool
    detail: str = ""  # what tells it from others of the same place
    suffix: str = ""  # always part of its name
    fallback: str = "Model"  # its name where there is no place
    trail: tuple[str, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.trail = names.run_trail(self.place, is_file=self.is_file) if self.place else (self.fallback,)

    @property
    def folder(self) -> Path | None:
        return self.place and (self.place.parent if self.is_file else self.place)

    @property
    def name(self) -> str:
        return names.model_name(self.trail, is_file=self.is_file) if self.place else self.fallback


Part: TypeAlias = tuple[Log, Origin]


def joined(logs: list[Part]) -> list[Part]:
    """Join the files of one run: a file per tag, or a file or folder per split."""
    together: dict[object, list[Part]] = defaultdict(list)
    logged: dict[object, int] = defaultdict(int)
    for log, origin in logs:
        run = _run_key(log, origin, origin.place)
        # Timed records of one tag continue each other. Two untimed lists of it are two runs.
        tags = [] if log.timed else [(run, tag.label, log.facts.split, log.facts.metric) for tag in log.tags]
        number = max((logged[tag] for tag in tags), default=0)
        logged.update(dict.fromkeys(tags, number + 1))
        together[run, number].append((log, origin))
    halves: dict[object, list[Part]] = defaultdict(list)
    for parts in together.values():
        log, origin = _join(parts) if len(parts) > 1 else parts[0]
        split, place = _half(origin)
        halves[_run_key(log, origin, place) if split else object()].append((log, origin))
    return [run for parts in halves.values() for run in _join_halves(parts)]


def _run_key(log: Log, origin: Origin, place: Path | None) -> object:
    return place, origin.format, log.facts.name, log.identity, log.suffix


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
    splits = [_half(origin)[0] for _, origin in parts]
    # runs/train and runs/test may be two whole runs, each with both sides of its own.
    foreign = any(
        tag.heading.split
        and (tag.heading.split == "train") != (split == "train")
        and tag.heading.rank != FORCED
        for (log, _), split in zip(parts, splits, strict=True)
        for tag in log.tags
    )
    if foreign or "train" not in splits or not 2 <= len(set(splits)) == len(splits):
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
    first, origin = parts[0]
    notes = tuple(dict.fromkeys(note for log, _ in parts for note in log.notes))
    sources = list(dict.fromkeys(source for _, part in parts for source in part.sources))
    facts = replace(first.facts, split="", metric="" if first.facts.split else first.facts.metric)
    searching = all(part.searching for _, part in parts)
    tags = [_in_time_order(same) for same in pieces.values()]
    return changed(first, tags=tags, facts=facts, notes=notes), changed(
        origin, sources=sources, searching=searching
    )


def _in_time_order(tags: list[Tag]) -> Tag:
    tracks = [tag.track for tag in tags if tag.track]
    clocks = [track.clock for track in tracks if track.clock is not None]
    if len(tracks) < 2 or len(clocks) < len(tracks):
        return max(tags, key=lambda tag: len(tag.track))
    whole = Track(*map(np.concatenate, ([t.x for t in tracks], [t.y for t in tracks], clocks)))
    return changed(tags[0], track=whole[np.argsort(np.concatenate(clocks), kind="stable")])


def named(curves: list[tuple[MeasuredCurve, Origin]]) -> list[MeasuredCurve]:
    """Name each curve's model, so that only curves of one model share a name."""
    titles = [joined_name(curve.name or origin.name, origin.suffix) for curve, origin in curves]
    clashes = defaultdict(list)
    for index, (curve, _) in enumerate(curves):
        metric = "" if isinstance(curve, IterationCurve) else identify(curve.metric).name
        clashes[titles[index], type(curve), metric, getattr(curve, "parameter", "")].append(index)
    for (title, *_), members in clashes.items():
        if len(members) > 1:
            origins = [curves[index][1] for index in members]
            marks = names.told_apart([(*origin.trail, origin.detail) for origin in origins])
            longer = [f"{title} ({mark})" if mark not in ("", title) else title for mark in marks]
            for index, name in zip(members, names.numbered(longer), strict=True):
                titles[index] = name
    return [
        replace(curve, name=names.printable(title), sources=tuple(origin.sources))
        for (curve, origin), title in zip(curves, titles, strict=True)
    ]
