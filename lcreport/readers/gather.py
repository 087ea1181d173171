"""Read files, folders and objects, and gather what they hold."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from lcreport import limits
from lcreport.curves import Absent, Curve, Note
from lcreport.progress import tracked
from lcreport.readers import formats, names
from lcreport.readers.choice import curves_of
from lcreport.readers.copies import without_copies
from lcreport.readers.formats.objects import items_of
from lcreport.readers.found import Found, NoCurve, SourceFile, Unreadable
from lcreport.readers.layout import Layout
from lcreport.readers.logs import Log, logs_of
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.runs import Origin, joined, named, sided
from lcreport.readers.search import walk
from lcreport.readers.source import Source
from lcreport.readers.sweeps import Sweep
from lcreport.readers.table import Table
from lcreport.settings import ModelSettings

STDIN = "standard input"


@dataclass
class _Entry:
    path: Path | None
    name: str
    folder: Path | None = None  # the folder that was searched for it
    passed: str | None = None  # why it is not opened


def read(paths: Sequence[Path], settings: ModelSettings, *, root: Path | None = None) -> Found:
    """Read files, folders and "-". A bad input becomes an `Absent`, and the others are still read.

    Source names are relative to `root` where they lie under it.
    """
    reading = _Reading(Request(settings))
    entries = _entries(paths, root, reading)
    for position, entry in enumerate(tracked(entries, len(entries), "Reading")):
        reading.add_file(entry, position)
    found = reading.finish()
    fruitful = {entry.folder for entry in entries if entry.name in reading.used}
    for folder in dict.fromkeys(_absolute(path) for path in paths if os.path.isdir(path)):  # noqa: PTH112
        covered = (
            any(e.name in reading.used and e.path and e.path.is_relative_to(folder) for e in entries)
            if folder not in fruitful
            else True
        )
        if not covered and folder not in reading.unlisted:
            name = _base_name(folder)
            message = f"{name}: no curves are found in this folder. Name a file in it to see why."
            found.absent.append(Absent(name, "error", message))
    return found


def read_object(data: Any, settings: ModelSettings, name: str = "") -> Found:
    """Read a data frame, dicts and lists, a Keras History, or a booster's evaluation results."""
    reading = _Reading(Request(settings))
    origin = Origin(0, [], "object", None, is_file=False, searching=False, fallback=name or "Model")
    try:
        reading.add_items(items_of(data, reading.request), origin)
    except Unreadable as error:
        reading.fail(origin, error)
    return reading.finish()


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps the name that it was given)


def _base_name(path: Path) -> str:
    return names.printable((names.trail(path) or ("folder",))[-1])


def _entries(paths: Sequence[Path], root: Path | None, reading: "_Reading") -> list[_Entry]:
    entries: dict[str, _Entry] = {}
    seen: set[str] = set()
    for given in paths:
        path = _absolute(given)
        if str(given) == "-":
            entries["-"] = _Entry(None, STDIN)
        elif not os.path.isdir(path):  # noqa: PTH112
            entries[os.path.realpath(path)] = _Entry(path, _base_name(path))
        else:
            try:
                for file, reason in walk(path, seen):
                    name = file.relative_to(path).as_posix() if file != path else _base_name(path)
                    key = str(file) + "/" if reason else os.path.realpath(file)
                    entries.setdefault(key, _Entry(file, name, path, reason))
            except OSError as error:
                reading.unlisted.add(path)
                message = f"{_base_name(path)}: {_os_cause(error)}"
                reading.found.absent.append(Absent(_base_name(path), "error", message))
    files = [(entry, entry.path) for entry in entries.values() if entry.path]
    base = root and _absolute(root)
    short = [
        path.relative_to(base).as_posix() if base and base in path.parents else e.name for e, path in files
    ]
    for (entry, _), name in zip(files, names.source_names([path for _, path in files], short), strict=True):
        entry.name = names.printable(name)
    return list(entries.values())


def _os_cause(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file or folder. Check the path."
    return f"it cannot be read: {error.strerror or 'input error'}. Check the path and its permissions."


class _Reading:
    """What has been read so far."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.found = Found()
        self.curves: list[tuple[Curve, Origin]] = []
        self.logs: list[tuple[Log, Origin]] = []
        self.records: dict[str, SourceFile] = {}
        self.used: set[str] = set()  # the files that gave a curve, a state or an error
        self.unlisted: set[Path] = set()

    def add_file(self, entry: _Entry, position: int) -> None:
        self.request.searching = entry.folder is not None
        source = Source(entry.name, entry.path, self.request)
        origin = Origin(
            position, [entry.name], "", entry.path, True, self.request.searching, fallback="Model"
        )
        if entry.passed:
            self.found.skipped.append((entry.name, entry.passed))
            return
        try:
            try:
                if entry.path is None:
                    source.piped = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
                elif not self.request.searching and not entry.path.is_file():  # a pipe can be read only once
                    with entry.path.open("rb") as pipe:
                        source = Source(entry.name, None, self.request, pipe.read(limits.FILE_BYTES + 1))
                format_name, items = formats.parse(source)
                self.add_items(items, changed(origin, format=format_name))
                self.records[entry.name] = source.record
            except Unreadable as error:
                if self.fail(origin, error) and not source.is_too_long:
                    self.records[entry.name] = source.record
        except OSError as error:
            self.fail(origin, Unreadable(_os_cause(error)))
        except MemoryError:
            self.fail(origin, Unreadable("it does not fit in memory. Log less often, or split it."))

    def add_items(self, items: Iterable[formats.Item], origin: Origin) -> None:
        """Add what one input holds. A part that is no curve matters only if no part is one."""
        results: list[Curve | Log | Absent] = []
        errors: list[tuple[str, Unreadable]] = []
        for item in items:
            try:
                results += self._interpret(item) if isinstance(item, Table) else [item]
            except Unreadable as error:
                errors.append((item.facts.name if isinstance(item, Table) else "", error))
            if len(results) > 10 * limits.MODELS:
                raise Unreadable(f"it holds over {limits.MODELS:,} models, the limit. Split the file.")
        errors.sort(key=lambda pair: isinstance(pair[1], NoCurve))
        if not results:
            raise errors[0][1] if errors else NoCurve(formats.NOTHING)
        for name, failure in errors:
            if not isinstance(failure, NoCurve):
                self.fail(origin, failure, name)
        for result in results:
            if isinstance(result, Absent):
                message = (
                    result.message and f"{_place(origin)}: {result.message[0].lower()}{result.message[1:]}"
                )
                name = names.printable(result.name or origin.name)
                self.found.absent.append(Absent(name, result.state, names.printable(message)))
                self.used.update(origin.sources)
            elif isinstance(result, Log):
                where = changed(origin, place=result.run, is_file=False) if result.run else origin
                self.logs.append((result, changed(where, detail=result.identity, suffix=result.suffix)))
            else:
                self.curves.append((result, origin))

    def _interpret(self, table: Table) -> Iterator[Curve | Log]:
        if not any(map(len, table.columns.values())) and not table.facts.declared:
            raise NoCurve("there are no rows under the header. Try again when the first result is saved.")
        layout = Layout(table, self.request)
        if layout.kind == "step" or layout.axis is None:
            yield from list(logs_of(layout))
            return
        curves = list(Sweep(layout, layout.axis).curves())
        if (
            self.request.searching
            and not table.facts.declared
            and not layout.varies(layout.axis)
            and not layout.has_both_sides
        ):
            raise NoCurve("it holds one size or value, which is a score and not a curve.")
        yield from curves

    def fail(self, origin: Origin, error: Unreadable, name: str = "") -> bool:
        """Record an error, or pass the file over if it was only come across. True for an error."""
        if origin.searching and isinstance(error, NoCurve):
            reason = names.printable(str(error).split(". ")[0].rstrip("."))
            self.found.skipped += [(source, reason) for source in origin.sources]
            return False
        line = f", line {error.line}" if error.line else ""
        message = names.printable(f"{_place(origin)}{line}: {error}")
        self.found.absent.append(Absent(names.printable(name or origin.name), "error", message))
        self.used.update(origin.sources)
        return True

    def finish(self) -> Found:
        failures = []
        for log, origin in joined(self.logs):
            self.request.searching = origin.searching
            try:
                runs = curves_of(changed(log, tags=sided(log)), self.request)
            except Unreadable as error:
                failures.append((origin, error, log.facts.name))
                continue
            for number, curve in enumerate(runs, 1):
                suffix = [origin.suffix, f"attempt {number}" if len(runs) > 1 else ""]
                self.curves.append((curve, changed(origin, suffix=", ".join(filter(None, suffix)))))
        fruitful = {source for _, origin in self.curves for source in origin.sources}
        for origin, failure, name in failures:
            if not (isinstance(failure, NoCurve) and fruitful.intersection(origin.sources)):
                self.fail(origin, failure, name)
        kept, copies = without_copies(self.curves)
        found = self.found
        found.curves = [self._with_unmatched(curve) for curve in named(kept)]
        if len({curve.name for curve in found.curves}) > limits.MODELS:
            message = f"The inputs hold over {limits.MODELS:,} models, the limit. Report on fewer at a time."
            found.curves, found.absent = [], [*found.absent, Absent("All inputs", "error", message)]
        self.used.update(source for _, origin in kept for source in origin.sources)
        found.sources = [record for name, record in self.records.items() if name in self.used]
        found.skipped = [pair for pair in dict([*found.skipped, *copies]).items() if pair[0] not in self.used]
        self.used.update(name for name, _ in copies)
        return found

    def _with_unmatched(self, curve: Curve) -> Curve:
        if not self.request.unmatched:
            return curve
        text = f"No input has the column {listed(map(quoted, self.request.unmatched.values()))} that --column names."
        return replace(curve, notes=(*curve.notes, Note("column_not_found", text)))


def _place(origin: Origin) -> str:
    return origin.sources[0] if origin.sources else origin.fallback
