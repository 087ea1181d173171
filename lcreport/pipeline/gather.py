"""Collect each model's curves from files, a project, saved reports and memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace as changed
from itertools import chain, count, groupby
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from lcreport.arrange.inputs import InputContents
from lcreport.base import limits
from lcreport.base.errors import InputError, SettingsError
from lcreport.core.curves import Absent, Source, fields_of
from lcreport.core.kinds import MeasuredCurve, as_measured
from lcreport.core.model import Profile
from lcreport.core.names import plain_name
from lcreport.core.report import StoredReport
from lcreport.core.settings import Rules, Settings
from lcreport.pipeline.globs import Globs
from lcreport.pipeline.project import DeclaredModel, Project
from lcreport.pipeline.reading import curves_in
from lcreport.readers import SourceFile
from lcreport.readers.files.names import printable, trail
from lcreport.store import saved
from lcreport.store.saved import SavedReport

Input: TypeAlias = Path | InputContents | SavedReport

UNNAMED = "Model"
_READER_SETTINGS = (
    "metric",
    "folds",
    "column",
    "pattern",
    "separate_runs",
    "keep_attempts",
    "directions",
    "higher_is_better",
)


class Entry(Struct):
    """One model before it is judged."""

    profile: Profile
    settings: Settings = Settings()  # its own, from the project file or a saved report
    curves: list[MeasuredCurve] = []
    problems: list[str] = []
    missing: list[str] = []

    @property
    def namesake_of(self) -> str | None:
        return next((curve.namesake_of for curve in self.curves if curve.namesake_of), None)


class Gathered:
    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.sources: dict[str, Source] = {}
        self.files: dict[str, SourceFile] = {}
        self.skipped: list[tuple[str, str]] = []
        self.columns: dict[str, bool] = {}
        self._unnamed: dict[bytes, int] = {}  # the number of the first unnamed model with these values
        self._last_unnamed = 1

    def entry(self, name: str) -> Entry:
        """Letter case and spacing never make another model."""
        key = plain_name(name)
        if key not in self.entries:
            if len(self.entries) >= limits.MODELS:
                raise InputError(f"More than {limits.MODELS:,} models, which is the limit. Split the review.")
            self.entries[key] = Entry(Profile(name=name))
        return self.entries[key]

    def add(self, curves: Iterable[MeasuredCurve], absent: Iterable[Absent], name: str | None = None) -> None:
        """Curves of one name are one model. `name` claims the absent ones for a declared model."""
        for stem, group in groupby(curves, key=lambda curve: curve.name or UNNAMED):
            self._add_model(stem, list(group))
        for gap in absent:
            entry = self.entry(name or gap.name or UNNAMED)
            (entry.problems if gap.state == "error" else entry.missing).append(gap.message)

    def _add_model(self, stem: str, curves: list[MeasuredCurve]) -> None:
        """A second curve of the same thing is another model, as is any second curve without a name."""
        # Each unnamed curve takes the next number, unless it repeats an earlier one.
        values = None if curves[0].name else curves[0].values().tobytes()
        for number in count(1 if values is None else self._unnamed.get(values, self._last_unnamed)):
            entry = self.entry(stem if number == 1 else f"{stem} ({number})")
            if number == 2 and curves[0].name:
                curves = [replace(curve, namesake_of=curve.namesake_of or stem) for curve in curves]
            fresh = [curve for curve in curves if curve not in entry.curves]
            if not any(_clash(held, curve) for held in entry.curves for curve in fresh):
                break
        entry.curves += fresh
        if values is not None:
            self._unnamed.setdefault(values, number)
            self._last_unnamed = max(self._last_unnamed, number)

    def record(self, found: InputContents) -> InputContents:
        """Note the files that were read. The curves that come back cite them by names of their own."""
        renamed = {}
        for file in found.sources:
            name = renamed[file.name] = self.add_source(Source(file.name, file.sha256), file.path)
            self.files[name] = changed(file, name=name)
        self.skipped += found.skipped
        if found.curves:
            self.columns |= {
                name: seen or self.columns.get(name, False) for name, seen in found.columns.items()
            }
        return replace(found, curves=_citing(found.curves, renamed))

    def add_source(self, source: Source, path: Path | None = None) -> str:
        """Returns its name. Where another file has that, folders are put before it, or else a number after it."""
        parts = trail(path) if path else ()
        longer = ("/".join(parts[-depth:]) for depth in range(source.name.count("/") + 2, len(parts) + 1))
        numbered = (f"{source.name} ({number})" for number in count(2))
        for name in chain([source.name], map(printable, longer), numbered):
            held, file = self.sources.get(name), self.files.get(name)
            is_same_file = file.path == path if file and path else held and held.sha256 == source.sha256
            if held is None or is_same_file:
                break
        self.sources[name] = replace(source, name=name)
        return name


def _citing(curves: Iterable[MeasuredCurve], renamed: dict[str, str]) -> list[MeasuredCurve]:
    if all(old == new for old, new in renamed.items()):
        return list(curves)
    return [
        replace(curve, sources=tuple(renamed.get(name, name) for name in curve.sources)) for curve in curves
    ]


def _clash(held: MeasuredCurve, curve: MeasuredCurve) -> bool:
    return not curve.name or (held.kind, *held.subject[1:]) == (curve.kind, *curve.subject[1:])


def gather(inputs: Sequence[Input], project: Project | None, given: Settings) -> Gathered:
    gathered = Gathered()
    reader = _ProjectReader(project, given, gathered) if project else None
    if reader:
        reader.read()
    reports = [item for item in inputs if isinstance(item, Path) and saved.is_saved_report(item)]
    paths = [item for item in inputs if isinstance(item, Path) and item not in reports]
    settings = given.over(project.settings) if project else given
    for item in [*([curves_in(paths, settings)] if paths else []), *inputs]:
        if isinstance(item, InputContents):
            gathered.add(gathered.record(item).curves, item.absent)
        elif isinstance(item, SavedReport):
            _add_report(gathered, item.report)
        elif item in reports:
            try:
                _add_report(gathered, saved.load(item))
            except InputError as error:
                gathered.add([], [Absent(item.stem, "error", str(error))])
    if reader:
        reader.report_unused()
    if unseen := [name for name, seen in gathered.columns.items() if not seen]:
        raise SettingsError(f"No input has the column '{unseen[0]}' that --column names. Check its spelling.")
    return gathered


def _add_report(gathered: Gathered, report: StoredReport) -> None:
    renamed = {source.name: gathered.add_source(source) for source in report.sources}
    for model in report.models:
        name = model.name
        if plain_name(name) in gathered.entries:
            name = f"{name} ({report.date}, {report.id[:6]})"
        entry = gathered.entry(name)
        entry.profile = replace(Profile(**fields_of(model, Profile)), name=name)
        entry.settings = _as_settings(model.rules)
        entry.curves += _citing(map(as_measured, model.curves), renamed)
        entry.problems += model.problems
        entry.missing += model.missing


def _as_settings(rules: Rules) -> Settings:
    chosen = {name: value for name, value in fields_of(rules, Rules).items() if value not in (None, (), "")}
    return Settings(**chosen, given=frozenset(chosen))


class _Matched:
    """What some patterns matched, indexed so that each of many models finds its own part at once."""

    def __init__(self, found: InputContents) -> None:
        self.curves, self.absent = found.curves, found.absent
        self.by_kind: dict[str, list[MeasuredCurve]] = defaultdict(list)
        self._named: dict[str, list[int]] = defaultdict(list)
        self._namesakes: dict[str, list[int]] = defaultdict(list)
        for position, curve in enumerate(found.curves):
            self.by_kind[curve.kind].append(curve)
            self._named[plain_name(curve.name)].append(position)
            self._namesakes[plain_name(curve.namesake_of or "")].append(position)

    def called(self, names: set[str]) -> list[MeasuredCurve]:
        """The curves with one of these plain names, and then those that had to give it up."""
        own = sorted(position for name in names for position in self._named[name])
        namesakes = sorted(position for name in names for position in self._namesakes[name])
        return [self.curves[position] for position in dict.fromkeys(own + namesakes)]


class _ProjectReader:
    def __init__(self, project: Project, given: Settings, gathered: Gathered) -> None:
        self.project = project
        self.given = given
        self.gathered = gathered
        self.declared = {plain_name(model.profile.name) for model in project.models}
        self.globs = Globs(project.folder)
        self.cache: dict[str, _Matched] = {}  # many models may share one file
        self.matched: list[tuple[Entry, _Matched]] = []

    def read(self) -> None:
        for model in self.project.models:
            entry = self.gathered.entry(model.profile.name)
            entry.profile, entry.settings = model.profile, model.settings
            found = self._find(model.sources, model.settings, entry.missing, one_model=True)
            self._claim(model, found, entry)
            self.matched.append((entry, found))
        claimed = set(self.gathered.files)
        for pattern in self.project.sources:
            missing: list[str] = []
            found = self._find([pattern], Settings(), missing, one_model=False)
            self.gathered.add(
                self._not_taken(found.curves, claimed),
                [*found.absent, *(Absent(Path(pattern).name, "pending", text) for text in missing)],
            )

    def report_unused(self) -> None:
        """A file that a model's sources match and that no model takes may be its newest, so none is passed over."""
        entries = self.gathered.entries.values()
        used = {source for entry in entries for curve in entry.curves for source in curve.sources}
        first_unused = {
            found: next(
                (curve for curve in found.curves if curve.sources and used.isdisjoint(curve.sources)), None
            )
            for found in self.cache.values()
        }
        for entry, found in self.matched:
            unused = first_unused[found]
            if unused and entry.curves and not entry.problems:
                entry.problems.append(
                    f"{entry.profile.name}: its sources also match {unused.sources[0]}, which holds "
                    f"'{unused.name}' and is used by no model. Narrow its sources to the files that are meant, "
                    f"or add a model called '{unused.name}'."
                )

    def _not_taken(self, curves: Sequence[MeasuredCurve], claimed: set[str]) -> list[MeasuredCurve]:
        """A curve that a declared model has under its own name does not appear a second time."""
        entries = self.gathered.entries.values()
        taken = {(curve.kind, curve.name, curve.sources) for entry in entries for curve in entry.curves}
        return [
            curve
            for curve in curves
            if claimed.isdisjoint(curve.sources) or (curve.kind, curve.name, curve.sources) not in taken
        ]

    def _find(
        self, patterns: Sequence[str], own: Settings, missing: list[str], *, one_model: bool
    ) -> _Matched:
        paths = []
        for pattern in patterns:
            matches = self.globs.matches(pattern)
            paths += matches
            if not matches:
                shown = Path(pattern).name if Path(pattern).is_absolute() else pattern
                missing.append(f"No file matches {shown}.")
        settings = self.given.over(own.over(self.project.settings))
        # Reading asks which metrics have a target, and never how high it is.
        key = repr((paths, settings.given_among(_READER_SETTINGS), list(settings.targets), one_model))
        if key not in self.cache:
            found = curves_in(
                paths, settings, root=self.project.folder, one_model=one_model, declared=self.declared
            )
            self.cache[key] = _Matched(self.gathered.record(found))
        return self.cache[key]

    def _claim(self, model: DeclaredModel, found: _Matched, entry: Entry) -> None:
        """A model takes all that its files hold, or its own part of a file that holds several models."""
        name = model.profile.name
        mine = {plain_name(known) for known in (name, *model.profile.formerly)}
        others = self.declared - mine
        named = found.called(mine)
        for kind, curves in found.by_kind.items():
            if own := [curve for curve in named if curve.kind == kind]:
                entry.curves += own
                continue
            names = list(dict.fromkeys(curve.name for curve in curves))
            if others.intersection(map(plain_name, names)):
                entry.missing.append(f"{', '.join(curves[0].sources)} holds other models, but not this one.")
            elif len(names) == 1:
                entry.curves += curves
            else:
                entry.problems.append(
                    f"{name}: its sources hold {kind} curves of {len(names)} models ({', '.join(names[:4])}). "
                    "Name the model as one of them, or narrow its sources."
                )
        self.gathered.add([], [gap for gap in found.absent if plain_name(gap.name) not in others], name)
