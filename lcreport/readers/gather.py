"""Read files, folders and objects, and gather what they hold."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from lcreport.base import limits
from lcreport.base.progress import tracked
from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.settings import ModelSettings
from lcreport.readers import formats
from lcreport.readers.files import names
from lcreport.readers.files.listing import ListedFile, absolute, base_name, is_folder, list_inputs
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.found import InputContents, NoCurve, SourceFile, Unreadable
from lcreport.readers.headings.meaning import key_of
from lcreport.readers.phrases import joined_name
from lcreport.readers.request import Request
from lcreport.readers.roles.layout import Layout
from lcreport.readers.runs.copies import without_copies
from lcreport.readers.runs.joining import Origin, joined, named, sided
from lcreport.readers.runs.logs import Log, logs_of, side_by_side
from lcreport.readers.scores.sweeps import sweeps_of
from lcreport.readers.tables.table import Table

_TOO_MANY = f"over {limits.MODELS:,} models, the limit. Report on fewer at a time."


def read(paths: Sequence[Path], settings: ModelSettings, *, root: Path | None = None) -> InputContents:
    """Read files, folders and "-". A bad input becomes an `Absent`, and the others are still read.

    Source names are relative to `root` where they lie under it.
    """
    reading = _Reading(Request(settings))
    inputs = list_inputs(paths, root)
    for position, item in enumerate(tracked(inputs, len(inputs), "Reading")):
        reading.add_file(item, position)
    found = reading.finish()
    used = [item.path for item in inputs if item.path and item.name in reading.used]
    for folder in dict.fromkeys(map(absolute, filter(is_folder, paths))):
        if not _holds_any(folder, used):
            cause = "no curves are found in this folder. Name a file in it to see why."
            if not os.access(folder, os.R_OK):
                cause = "this folder cannot be listed. Check its permissions."
            found.absent.append(Absent(base_name(folder), "error", f"{base_name(folder)}: {cause}"))
    return found


def read_object(data: Any, settings: ModelSettings, name: str = "") -> InputContents:
    """Read a data frame, dicts and lists, a Keras History, or a booster's evaluation results."""
    from lcreport.readers.formats.objects import items_of

    reading = _Reading(Request(settings))
    origin = Origin(0, [], "object", None, is_file=False, searching=False, fallback=name or "Model")
    try:
        reading.add_items(items_of(data, reading.request), origin)
    except Unreadable as error:
        reading.fail(origin, error)
    return reading.finish()


def _holds_any(folder: Path, files: list[Path]) -> bool:
    """By the paths as they were given, or by where their links lead."""
    real = Path(os.path.realpath(folder))
    return any(folder in file.parents or real in Path(os.path.realpath(file)).parents for file in files)


def _os_cause(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file or folder. Check the path."
    return f"it cannot be read: {error.strerror or 'input error'}. Check the path and its permissions."


def _source(item: ListedFile, request: Request) -> OpenFile:
    if item.path is None:
        return OpenFile(
            item.name, None, request, sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
        )
    if item.searched or item.path.is_file():
        return OpenFile(item.name, item.path, request)
    with item.path.open("rb") as pipe:  # which can be read only once
        return OpenFile(item.name, None, request, pipe.read(limits.FILE_BYTES + 1))


class _Reading:
    """What has been read so far."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.found = InputContents()
        self.curves: list[tuple[MeasuredCurve, Origin]] = []
        self.logs: list[tuple[Log, Origin]] = []
        self.records: dict[str, SourceFile] = {}
        self.used: set[str] = set()  # the files that gave a curve, a state or an error

    def add_file(self, item: ListedFile, position: int) -> None:
        if item.passed:
            self.found.skipped.append((item.name, item.passed))
            return
        self.request.searching = item.searched
        self.request.file_name = item.path.name if item.path else ""
        origin = Origin(position, [item.name], "", item.path, is_file=True, searching=item.searched)
        try:
            source = _source(item, self.request)
            try:
                format_name, items = formats.parse(source)
                self.add_items(items, changed(origin, format=format_name))
            except Unreadable as error:
                if not self.fail(origin, error) or source.is_too_long:
                    return
            self.records[item.name] = source.record
        except OSError as error:
            self.fail(origin, Unreadable(_os_cause(error)))
        except Unreadable as error:
            self.fail(origin, error)
        except MemoryError:
            self.fail(origin, Unreadable("it does not fit in memory. Log less often, or split it."))

    def add_items(self, items: Iterable[formats.Item], origin: Origin) -> None:
        """Add what one input holds. A part that is no curve matters only if no part is one."""
        results: list[MeasuredCurve | Log | Absent] = []
        errors: list[tuple[str, Unreadable]] = []
        items = list(items)
        if len({item.facts.name for item in items if isinstance(item, Table)}) > limits.MODELS:
            raise Unreadable(f"it holds {_TOO_MANY}")
        for item in items:
            try:
                results += self._interpret(item) if isinstance(item, Table) else [item]
            except Unreadable as error:
                errors.append((item.facts.name if isinstance(item, Table) else "", error))
            if len(results) > 10 * limits.MODELS:
                raise Unreadable(f"it holds {_TOO_MANY}")
        errors.sort(key=lambda pair: isinstance(pair[1], NoCurve))
        if not results:
            raise errors[0][1] if errors else NoCurve(formats.NOTHING)
        for name, failure in errors:
            if not isinstance(failure, NoCurve):
                self.fail(origin, failure, name)
        for result in results:
            if isinstance(result, Absent):
                message = result.message and f"{_place(origin)}: {result.message}"
                name = names.printable(result.name or origin.name)
                self.found.absent.append(Absent(name, result.state, names.printable(message)))
                self.used.update(origin.sources)
            elif isinstance(result, Log):
                where = changed(origin, place=result.run, is_file=False) if result.run else origin
                self.logs.append((result, changed(where, detail=result.identity)))
            else:
                self.curves.append((result, origin))

    def _interpret(self, table: Table) -> Sequence[MeasuredCurve | Log | Absent]:
        if not any(map(len, table.columns.values())) and not table.facts.declared:
            raise NoCurve("there are no rows under the header. Try again when the first result is saved.")
        layout = Layout(table, self.request)
        if layout.kind == "step" or layout.axis is None:
            return list(logs_of(layout))
        return list(sweeps_of(layout, layout.axis))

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

    def _choose_curves(self) -> None:
        """Join the logs into runs, and take each run's curve."""
        from lcreport.readers.runs.choice import curves_of

        failures = []
        runs = [(run, origin) for log, origin in joined(self.logs) for run in side_by_side(log)]
        for log, origin in runs:
            self.request.searching = origin.searching
            try:
                attempts = curves_of(changed(log, tags=sided(log)), self.request)
            except Unreadable as error:
                failures.append((origin, error, log.facts.name))
                continue
            for number, curve in enumerate(attempts, 1):
                suffix = joined_name(log.suffix, f"attempt {number}" if len(attempts) > 1 else "")
                self.curves.append((curve, changed(origin, suffix=suffix)))
        fruitful = {source for _, origin in self.curves for source in origin.sources}
        for origin, failure, name in failures:
            if not (isinstance(failure, NoCurve) and fruitful.intersection(origin.sources)):
                self.fail(origin, failure, name)

    def finish(self) -> InputContents:
        if self.logs:
            self._choose_curves()
        kept, copies = without_copies(self.curves)
        found = self.found
        found.curves = named(kept)
        found.columns = {
            name: key_of(name) not in self.request.unmatched for name in self.request.settings.column.values()
        }
        if len({curve.name for curve in found.curves}) > limits.MODELS:
            message = f"The inputs hold {_TOO_MANY}"
            found.curves, found.absent = [], [*found.absent, Absent("All inputs", "error", message)]
        self.used.update(source for _, origin in kept for source in origin.sources)
        found.sources = [record for name, record in self.records.items() if name in self.used]
        found.skipped = [pair for pair in dict([*found.skipped, *copies]).items() if pair[0] not in self.used]
        self.used.update(name for name, _ in copies)
        return found


def _place(origin: Origin) -> str:
    return origin.sources[0] if origin.sources else origin.fallback
