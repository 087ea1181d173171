"""Read files, folders and objects, and gather all that they hold. Nothing is chosen or named here."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from msgspec import Struct

from lcreport.base import limits
from lcreport.base.progress import tracked
from lcreport.core.curves import Absent, Note
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.runs import Key, Run
from lcreport.core.settings import ModelSettings
from lcreport.readers import formats
from lcreport.readers.files import names
from lcreport.readers.files.listing import ListedFile, absolute, base_name, is_folder, list_inputs
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.found import Damaged, NoCurve, Origin, SourceFile, Unreadable
from lcreport.readers.headings.meaning import key_of
from lcreport.readers.request import Request
from lcreport.readers.roles.columns import Columns
from lcreport.readers.roles.layout import Layout
from lcreport.readers.runs.logs import Log, logs_of
from lcreport.readers.scores.sweeps import sweeps_of
from lcreport.readers.scores.tuners import tuner_search
from lcreport.readers.tables.table import Table

TOO_MANY = f"over {limits.MODELS:,} models, the limit. Report on fewer at a time."
_STAND_INS = (b"<", b"version https://git-lfs")
_NAMED_AS_A_CURVE = re.compile(
    r".*(?:curve|history|loss|trainer_state|catboost_training|evals).*\.(?:csv|tsv|jsonl?|npz|xlsx|parquet)|"
    r"(?:.*[_.-])?(?:metrics|results|progress|log|scores)\.(?:csv|tsv|jsonl)",
    re.IGNORECASE,
)


class Findings(Struct):
    """What the inputs hold, each with where it came from. A name is empty where the file states none."""

    runs: list[tuple[Run, Origin]] = []
    scores: list[tuple[MeasuredCurve, Origin]] = []  # curves that need no arranging
    # Runs with one final value, or with an empty log. They are no curves, but may be trials of a search.
    stubs: list[tuple[Run, Origin]] = []
    absent: list[tuple[Absent, Origin]] = []
    files: dict[str, SourceFile] = {}
    skipped: list[tuple[str, str]] = []  # name, reason
    columns: dict[str, bool] = {}  # whether each that --column names was seen
    tables: list[tuple[Columns, Origin]] = []  # only where they were asked for

    def fruitful(self) -> set[str]:
        """The files that gave a run, a curve, a state or an error."""
        return {source for _, origin in (*self.runs, *self.scores, *self.absent) for source in origin.sources}


def read(
    paths: Sequence[Path], settings: ModelSettings, *, root: Path | None = None, keep_tables: bool = False
) -> Findings:
    """Read files, folders and "-". A bad input becomes an `Absent`, and the others are still read.

    Source names are relative to `root` where they lie under it. `keep_tables` also gives each table with its roles.
    """
    reading = _Reading(Request(settings), keep_tables=keep_tables)
    inputs = list_inputs(paths, root)
    for position, item in enumerate(tracked(inputs, len(inputs), "Reading")):
        reading.add_file(item, position)
    found = reading.finish()
    fruitful = found.fruitful()
    used = [item.path for item in inputs if item.path and item.name in fruitful]
    for folder in dict.fromkeys(map(absolute, filter(is_folder, paths))):
        if not _holds_any(folder, used):
            cause = "no curves are found in this folder. Name a file in it to see why."
            reading.fail(Origin(len(inputs), (), fallback=base_name(folder)), Unreadable(cause))
    return found


def read_object(data: Any, settings: ModelSettings, name: str = "") -> Findings:
    """Read a data frame, dicts and lists, a Keras History, or a booster's evaluation results."""
    from lcreport.readers.formats.objects import items_of

    reading = _Reading(Request(settings))
    origin = Origin(0, (), "object", is_file=False, fallback=name or "Model")
    try:
        reading.add_items(items_of(data, reading.request), origin, reading.request)
    except Unreadable as error:
        reading.fail(origin, error)
    return reading.finish()


def _holds_any(folder: Path, files: list[Path]) -> bool:
    """By the paths as they were given, or by where their links lead."""
    real = Path(os.path.realpath(folder))
    return any(
        file.is_relative_to(folder) or Path(os.path.realpath(file)).is_relative_to(real) for file in files
    )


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


def _as_damage(error: Unreadable, source: OpenFile) -> Unreadable:
    """A table or JSON file may have been replaced by something else, such as a web page that says 'not found'."""
    is_data = source.suffix in (".csv", ".tsv", ".json", ".jsonl")
    if type(error) is NoCurve and is_data and source.head.lstrip().startswith(_STAND_INS):
        return Damaged(
            "it holds a web page, a merge conflict or a Git LFS pointer in place of data. Fetch it again."
        )
    return error


def _names_in(item: object) -> set[str]:
    """What --column may name: a column, a tag, or a label in a long table."""
    if isinstance(item, Table):
        return {
            *item.columns,
            *(label for name in filter(item.is_text, item.columns) for label in item.labels(name)),
        }
    return {tag.label for tag in item.tags} if isinstance(item, Log) else set()


class _Reading:
    """What has been read so far."""

    def __init__(self, request: Request, *, keep_tables: bool = False) -> None:
        self.request = request
        self.keep_tables = keep_tables
        self.found = Findings()
        self.logs: list[tuple[Log, Origin]] = []
        self.damaged: list[
            tuple[Origin, Unreadable]
        ] = []  # in a search; the other files say whether they matter
        self.seen: set[str] = set()  # the keys of the names that --column may have meant

    def add_file(self, item: ListedFile, position: int) -> None:
        origin = Origin(position, (item.name,), place=item.path, searching=item.searched)
        if item.path and item.searched:
            origin = changed(origin, searched_depth=len(item.path.parts) - 1 - item.name.count("/"))
        if item.fault:
            self.fail(changed(origin, is_file=False), Unreadable(item.fault))
        elif item.passed:
            self.found.skipped.append((item.name, item.passed))
        else:
            try:
                self._open(item, origin)
            except OSError as error:
                self.fail(origin, Unreadable(_os_cause(error)))
            except Unreadable as error:
                self.fail(origin, error)
            except MemoryError:
                self.fail(origin, Unreadable("it does not fit in memory. Log less often, or split it."))

    def _open(self, item: ListedFile, origin: Origin) -> None:
        request = self.request.about(item.path.name if item.path else "", searching=item.searched)
        source = _source(item, request)
        try:
            format_name, items = formats.parse(source)
            self.add_items(items, changed(origin, format=format_name), request)
        except Unreadable as error:
            self.fail(origin, _as_damage(error, source) if item.searched else error)
            if (item.searched and isinstance(error, NoCurve)) or source.is_too_long:
                return
        self.found.files[item.name] = source.record

    def add_items(self, items: Iterable[formats.Item], origin: Origin, request: Request) -> None:
        """Add what one input holds. A part that is no curve matters only if no part is one."""
        results: list[MeasuredCurve | Log | Absent] = []
        errors: list[tuple[str, Unreadable]] = []
        items = list(items)
        if len({item.facts.name for item in items if isinstance(item, Table)}) > limits.MODELS:
            raise Unreadable(f"it holds {TOO_MANY}")
        for item in items:
            self._see(item)
            try:
                results += self._interpret(item, origin, request) if isinstance(item, Table) else [item]
            except Unreadable as error:
                errors.append((item.facts.name if isinstance(item, Table) else "", error))
            if len(results) > 10 * limits.MODELS:
                raise Unreadable(f"it holds {TOO_MANY}")
        errors.sort(key=lambda pair: isinstance(pair[1], NoCurve))
        if not results:
            raise errors[0][1] if errors else NoCurve(formats.NOTHING)
        for name, failure in errors:
            if not isinstance(failure, NoCurve):
                self.fail(origin, failure, name)
        for result in results:
            if isinstance(result, Absent):
                message = result.message and names.printable(f"{origin.shown}: {result.message}")
                self.found.absent.append((Absent(result.name, result.state, message), origin))
            elif isinstance(result, Log):
                where = changed(origin, place=result.run, is_file=False) if result.run else origin
                self.logs.append(
                    (result, changed(where, detail=result.identity) if result.identity else where)
                )
            else:
                self.found.scores.append((result, origin))

    def _interpret(
        self, table: Table, origin: Origin, request: Request
    ) -> Sequence[MeasuredCurve | Log | Absent]:
        if not any(map(len, table.columns.values())) and not table.facts.declared:
            raise Damaged("there are no rows under the header. Try again when the first result is saved.")
        if search := tuner_search(table, request):
            return search
        layout = None
        try:
            layout = Layout(table, request)
        finally:
            if self.keep_tables:
                self.found.tables.append((layout or Columns(table, request), origin))
        self._see(layout.table)
        if layout.kind == "step" or layout.axis is None:
            return list(logs_of(layout))
        return list(sweeps_of(layout, layout.axis))

    def _see(self, item: object) -> None:
        if self.request.roles:
            self.seen.update(map(key_of, _names_in(item)))

    def fail(self, origin: Origin, error: Unreadable, name: str = "") -> None:
        """Record an error, or pass the file over if it was only come across."""
        if origin.searching and isinstance(error, NoCurve):
            reason = names.printable(str(error).split(". ")[0].rstrip("."))
            self.found.skipped += [(source, reason) for source in origin.sources]
            if isinstance(error, Damaged):
                self.damaged.append((origin, error))
            return
        line = f", line {error.line}" if error.line else ""
        self.found.absent.append(
            (Absent(name, "error", names.printable(f"{origin.shown}{line}: {error}")), origin)
        )

    def finish(self) -> Findings:
        if self.logs:
            self._add_runs()
        if self.damaged:
            self._report_damaged()
        self.found.columns = {
            name: key_of(name) in self.seen for name in self.request.settings.column.values()
        }
        return self.found

    def _add_runs(self) -> None:
        from lcreport.readers.runs.cleaning import runs_of
        from lcreport.readers.runs.configuration import Configurations
        from lcreport.readers.runs.joining import joined, side_by_side

        logs = [(run, origin) for log, origin in joined(self.logs) for run in side_by_side(log)]
        configurations = Configurations([origin for _, origin in logs])
        requests = {searching: self.request.about("", searching=searching) for searching in (False, True)}
        failures = []
        for log, origin in logs:
            notes: list[Note] = []
            records = configurations.of(origin, notes)
            try:
                runs = runs_of(changed(log, notes=(*log.notes, *notes)), requests[origin.searching], records)
            except Unreadable as error:
                failures.append((origin, error, log.facts.name))
                if records or log.facts.hyperparameters:
                    with suppress(Unreadable):
                        finals = runs_of(changed(log, needs_steps=False), requests[False], records)
                        self.found.stubs += [(run, origin) for run in finals]
            else:
                self.found.runs += [(run, origin) for run in runs]
        fruitful = {
            source for _, origin in (*self.found.runs, *self.found.scores) for source in origin.sources
        }
        for origin, failure, name in failures:
            if not (isinstance(failure, NoCurve) and fruitful.intersection(origin.sources)):
                self.fail(origin, failure, name)

    def _report_damaged(self) -> None:
        """An empty or broken file should hold a curve if its name says so, or if files like it hold curves."""
        from lcreport.readers.runs.configuration import Configurations, hyperparameters
        from lcreport.readers.runs.plans import split_off_seed

        origins = [origin for _, origin in (*self.found.runs, *self.found.scores) if origin.place]
        file_names = {source.rpartition("/")[2] for origin in origins for source in origin.sources}
        files = (self.found.files.get(source) for origin in origins for source in origin.sources)
        folders = {origin.folder for origin in origins} | {
            file.path.parent for file in files if file and file.path
        }
        # Where a folder has a file per model, its other files of that type are models too.
        per_model = {
            (origin.folder, origin.place.suffix)
            for origin in origins
            if origin.place and origin.is_file and not names.is_generic(origin.place.stem)
            if origin.place.suffix not in (".txt", ".log")
        }
        for origin, error in self.damaged:
            path = origin.place or Path()
            lone_events = "tfevents" in path.name and path.parent not in folders
            alike = path.name in file_names or (path.parent, path.suffix) in per_model
            if alike or lone_events or _NAMED_AS_A_CURVE.fullmatch(path.name):
                self.fail(changed(origin, searching=False), error)
                _, settings = split_off_seed(hyperparameters(*Configurations([origin]).of(origin, [])))
                self.found.stubs.append((Run(key=Key(hyperparameters=settings), series=()), origin))
