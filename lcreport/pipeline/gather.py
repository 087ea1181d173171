"""Collect each model's curves from files, a project, saved reports and memory."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

from msgspec import Struct

from lcreport import readers
from lcreport.base import limits
from lcreport.base.errors import InputError, SettingsError
from lcreport.core.curves import Absent, MeasuredCurve, ParameterCurve, Source, fields_of
from lcreport.core.metrics import identify
from lcreport.core.report import Profile, StoredReport
from lcreport.core.settings import Rules, parse_settings
from lcreport.pipeline.project import DeclaredModel, Project
from lcreport.readers import InputContents, SourceFile
from lcreport.store import saved

Input: TypeAlias = Path | InputContents | StoredReport

UNNAMED = "Model"
_READER_SETTINGS = ("metric", "folds", "column", "keep_attempts")


class Entry(Struct):
    """One model before it is judged."""

    profile: Profile
    settings: dict[str, Any] = {}  # its own, from the project file or a saved report
    curves: list[MeasuredCurve] = []
    problems: list[str] = []
    missing: list[str] = []


class Gathered:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.sources: dict[str, Source] = {}
        self.files: dict[str, SourceFile] = {}
        self.skipped: list[tuple[str, str]] = []
        self.columns: dict[str, bool] = {}

    def entry(self, name: str) -> Entry:
        if name not in self.entries:
            if len(self.entries) >= limits.MODELS:
                raise InputError(f"More than {limits.MODELS:,} models, which is the limit. Split the review.")
            self.entries[name] = Entry(Profile(name=name))
        return self.entries[name]

    def add(self, curves: Iterable[MeasuredCurve], absent: Iterable[Absent], name: str | None = None) -> None:
        """Curves of one name are one model. `name` claims the absent ones for a declared model."""
        for curve in curves:
            stem = curve.name or UNNAMED
            entries = (self.entry(stem if number == 1 else f"{stem} ({number})") for number in count(1))
            entry = next(entry for entry in entries if not _holds_rival(entry, curve))
            if curve not in entry.curves:
                entry.curves.append(curve)
        for gap in absent:
            entry = self.entry(name or gap.name or UNNAMED)
            (entry.problems if gap.state == "error" else entry.missing).append(gap.message)

    def record(self, found: InputContents) -> InputContents:
        for file in found.sources:
            self.sources[file.name] = Source(file.name, file.sha256)
            self.files[file.name] = file
        self.skipped += found.skipped
        if found.curves:
            self.columns |= {
                name: seen or self.columns.get(name, False) for name, seen in found.columns.items()
            }
        return found


def _holds_rival(entry: Entry, curve: MeasuredCurve) -> bool:
    """A second curve of the same thing is another model, as is any second curve without a name."""
    return any(
        other != curve and (not curve.name or _subject(other) == _subject(curve)) for other in entry.curves
    )


def _subject(curve: MeasuredCurve) -> tuple[str | None, ...]:
    return (
        curve.kind,
        identify(curve.metric).name,
        curve.parameter if isinstance(curve, ParameterCurve) else None,
    )


def gather(inputs: Sequence[Input], project: Project | None, given: Mapping[str, Any]) -> Gathered:
    gathered = Gathered()
    if project:
        _ProjectReader(project, given, gathered).read()
    reports = [item for item in inputs if isinstance(item, Path) and saved.is_saved_report(item)]
    paths = [item for item in inputs if isinstance(item, Path) and item not in reports]
    settings = parse_settings({**(project.settings if project else {}), **given})
    for item in [*([readers.read(paths, settings)] if paths else []), *inputs]:
        if isinstance(item, InputContents):
            gathered.add(gathered.record(item).curves, item.absent)
        elif isinstance(item, StoredReport):
            _add_report(gathered, item)
        elif item in reports:
            try:
                _add_report(gathered, saved.load(item))
            except InputError as error:
                gathered.add([], [Absent(item.stem, "error", str(error))])
    if unseen := [name for name, seen in gathered.columns.items() if not seen]:
        raise SettingsError(f"No input has the column '{unseen[0]}' that --column names. Check its spelling.")
    return gathered


def _add_report(gathered: Gathered, report: StoredReport) -> None:
    for model in report.models:
        name = model.name
        if name in gathered.entries:
            name = f"{name} ({report.date}, {report.id[:6]})"
        entry = gathered.entry(name)
        entry.profile = Profile(**fields_of(model, Profile) | {"name": name})
        entry.settings = {key: value for key, value in fields_of(model.rules, Rules).items() if value}
        entry.curves += model.curves
        entry.problems += model.problems
        entry.missing += model.missing
    gathered.sources |= {source.name: source for source in report.sources}


class _ProjectReader:
    def __init__(self, project: Project, given: Mapping[str, Any], gathered: Gathered) -> None:
        self.project = project
        self.given = given
        self.gathered = gathered
        self.cache: dict[str, InputContents] = {}  # many models may share one file

    def read(self) -> None:
        for model in self.project.models:
            entry = self.gathered.entry(model.profile.name)
            entry.profile, entry.settings = model.profile, model.settings
            found = self._find(model.sources, model.settings, entry.missing)
            self._claim(model, found, entry)
        claimed = set(self.gathered.files)
        for pattern in self.project.sources:
            missing: list[str] = []
            found = self._find([pattern], {}, missing)
            self.gathered.add(
                [curve for curve in found.curves if not self._is_taken(curve, claimed)],
                [*found.absent, *(Absent(Path(pattern).name, "pending", text) for text in missing)],
            )

    def _is_taken(self, curve: MeasuredCurve, claimed: set[str]) -> bool:
        """A curve that a declared model has under its own name does not appear a second time."""
        return not claimed.isdisjoint(curve.sources) and any(
            (curve.kind, curve.name, curve.sources) == (other.kind, other.name, other.sources)
            for entry in self.gathered.entries.values()
            for other in entry.curves
        )

    def _find(self, patterns: Sequence[str], own: Mapping[str, Any], missing: list[str]) -> InputContents:
        paths = []
        for pattern in patterns:
            matches = self.project.matches(pattern)
            paths += matches
            if not matches:
                shown = Path(pattern).name if Path(pattern).is_absolute() else pattern
                missing.append(f"No file matches {shown}.")
        merged = {**self.project.settings, **own, **self.given}
        options = {key: merged[key] for key in _READER_SETTINGS if key in merged}
        key = repr((paths, options))
        if key not in self.cache:
            found = readers.read(paths, parse_settings(options), root=self.project.folder)
            self.cache[key] = self.gathered.record(found)
        return self.cache[key]

    def _claim(self, model: DeclaredModel, found: InputContents, entry: Entry) -> None:
        """A model takes all that its files hold, or its own part of a file that holds several models."""
        name = model.profile.name
        others = {other.profile.name.casefold() for other in self.project.models} - {name.casefold()}
        for kind in dict.fromkeys(curve.kind for curve in found.curves):
            curves = [curve for curve in found.curves if curve.kind == kind]
            own = [curve for curve in curves if curve.name.casefold() == name.casefold()]
            names = list(dict.fromkeys(curve.name for curve in curves))
            if own:
                entry.curves += own
            elif others.intersection(other.casefold() for other in names):
                entry.missing.append(f"{', '.join(curves[0].sources)} holds other models, but not this one.")
            elif len(names) == 1:
                entry.curves += curves
            else:
                entry.problems.append(
                    f"{name}: its sources hold {kind} curves of {len(names)} models ({', '.join(names[:4])}). "
                    "Name the model as one of them, or narrow its sources."
                )
        self.gathered.add([], [gap for gap in found.absent if gap.name.casefold() not in others], name)
