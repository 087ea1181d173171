"""Put runs together across files: join their parts and name them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from lcreport.curves import Curve, IterationCurve
from lcreport.metrics import identify
from lcreport.readers import names
from lcreport.readers.headings import FORCED, Split, split_of
from lcreport.readers.logs import Log, Tag
from lcreport.readers.steps import Track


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


def joined(logs: list[tuple[Log, Origin]]) -> list[tuple[Log, Origin]]:
    """Join the files of one run: a file per tag, or a file or folder per split."""
    whole: dict[object, list[tuple[Log, Origin]]] = defaultdict(list)
    for log, origin in logs:
        whole[origin.place, origin.format, log.facts.name, log.identity, log.suffix].append((log, origin))
    runs = []
    for parts in whole.values():
        runs += [_join(parts)] if len(parts) > 1 and _are_parts(parts) else parts
    halves: dict[object, list[tuple[Log, Origin]]] = defaultdict(list)
    for log, origin in runs:
        split, place = _half(origin)
        halves[(place, origin.format, log.facts.name, log.identity, log.suffix) if split else id(log)].append(
            (log, origin)
        )
    return [run for parts in halves.values() for run in _join_halves(parts)]


def _are_parts(parts: list[tuple[Log, Origin]]) -> bool:
    """Two lists of one file that log the same thing are two runs."""
    if parts[0][0].run:
        return True
    tags = [(tag.label, log.facts.split, log.facts.metric) for log, _ in parts for tag in log.tags]
    return len(set(tags)) == len(tags)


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


def _join_halves(parts: list[tuple[Log, Origin]]) -> Iterator[tuple[Log, Origin]]:
    splits = [_half(origin)[0] for _, origin in parts]
    # runs/train and runs/test may be two whole runs, each with both sides of its own.
    foreign = any(
        tag.heading.split
        and (tag.heading.split == "train") != (split == "train")
        and tag.heading.rank != FORCED
        for (log, _), split in zip(parts, splits, strict=True)
        for tag in log.tags
    )
    if foreign or "train" not in splits or len(set(splits)) < 2:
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


def _join(parts: list[tuple[Log, Origin]]) -> tuple[Log, Origin]:
    pieces: dict[object, list[Tag]] = defaultdict(list)
    for log, _ in parts:
        for tag in sided(log):
            pieces[tag.label, tag.heading].append(tag)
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


def named(curves: list[tuple[Curve, Origin]]) -> list[Curve]:
    """Name each curve's model, so that only curves of one model share a name."""
    titles = [", ".join(filter(None, [curve.name or origin.name, origin.suffix])) for curve, origin in curves]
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
