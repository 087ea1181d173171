"""Put a report together."""

import datetime
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lcreport.analysis.model.changes import change_since, recall
from lcreport.analysis.model.comparison import compare
from lcreport.analysis.model.judge import judge
from lcreport.base.errors import InputError, SettingsError
from lcreport.base.progress import tracked
from lcreport.base.version import METHOD, VERSION
from lcreport.core.curves import fields_of
from lcreport.core.report import Baseline, Model, Profile, StoredReport, Style, Tool, content_id
from lcreport.core.settings import ModelSettings, Settings, parse_settings, shown_setting
from lcreport.pipeline.gather import Entry, Input, gather
from lcreport.pipeline.project import FILE_NAME, Project, load_project, project_file
from lcreport.pipeline.scope import Scope
from lcreport.readers import SourceFile
from lcreport.store import saved

DEFAULT_TITLE = "Learning curve review"
_RECORD = ("data_version", "code_commit", "split_method", "preparer", "reviewer")


class Built(Struct, frozen=True):
    """A report, and what its outputs need that is never stored because it holds paths."""

    report: StoredReport
    settings: Settings
    inputs: tuple[Path, ...]  # never to be written over
    files: tuple[SourceFile, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()
    problems: tuple[str, ...] = ()  # of this build; a recovered report's own are history


def build(inputs: Sequence[Input], given: Mapping[str, Any]) -> Built:
    """`given` holds the settings from the command line or from Python, which win over a project's."""
    given = {key: value for key, value in given.items() if value is not None}
    project, inputs, named = _split_off_project(inputs)
    chosen = {**(project.settings if project else {}), **given}
    settings = parse_settings(chosen)
    if (
        not project
        and len(inputs) == 1
        and chosen.keys().isdisjoint((*ModelSettings.__struct_fields__, "baseline"))
    ):
        only = inputs[0]
        stored = saved.load(only) if isinstance(only, Path) and saved.is_saved_report(only) else only
        if isinstance(stored, StoredReport):
            return Built(_restyled(stored, settings, chosen), settings, named)

    gathered = gather(inputs, project, given)
    entries = list(gathered.entries.values())
    if not any(entry.curves or not entry.problems for entry in entries):
        raise InputError(
            "\n".join(problem for entry in entries for problem in entry.problems) or "No curves given."
        )
    scope = Scope(entries, project.settings if project else {}, given)
    models = [_model(entry, scope) for entry in tracked(entries, len(entries), "Judging")]

    date = settings.date or _default_date()
    baseline = None
    if settings.baseline and (found := _find_baseline(Path(settings.baseline), date)):
        path, earlier = found
        named += (path,)
        models, baseline = _against(earlier, models)
    report = StoredReport(
        title=DEFAULT_TITLE,
        date=date,
        tool=Tool(version=VERSION, method=METHOD),
        settings={
            key: shown_setting(getattr(settings, key))
            for key in ModelSettings.__struct_fields__
            if key in chosen
        },
        baseline=baseline,
        sources=tuple(gathered.sources.values()),
        models=tuple(models),
        comparisons=compare(models),
    )
    problems = tuple(dict.fromkeys(problem for model in models for problem in model.problems))
    files = tuple(gathered.files.values())
    named += tuple(file.path for file in files if file.path)
    return Built(
        _restyled(report, settings, chosen), settings, named, files, tuple(gathered.skipped), problems
    )


def _split_off_project(inputs: Sequence[Input]) -> tuple[Project | None, list[Input], tuple[Path, ...]]:
    if not inputs and not Path(FILE_NAME).is_file():
        raise SettingsError(
            f"No input given, and there is no {FILE_NAME} here. Name a file or a folder of curves."
        )
    inputs = inputs or [Path(FILE_NAME)]
    files = [project_file(item) if isinstance(item, Path) else None for item in inputs]
    projects = [file for file in files if file]
    if len(projects) > 1:
        raise SettingsError(f"{len(projects)} project files were given. A report is built from one.")
    rest = [item for item, file in zip(inputs, files, strict=True) if not file]
    named = (*projects, *(item for item in rest if isinstance(item, Path)))
    return load_project(projects[0]) if projects else None, rest, named


def _model(entry: Entry, scope: Scope) -> Model:
    if entry.curves:
        curves, rules, problems = scope.apply(entry)
        model = judge(entry.profile, curves, rules)
    else:
        problems = []
        model = Model(**fields_of(entry.profile, Profile), state="error" if entry.problems else "pending")
    return replace(model, problems=(*entry.problems, *problems), missing=tuple(filter(None, entry.missing)))


def _restyled(report: StoredReport, settings: Settings, chosen: Mapping[str, Any]) -> StoredReport:
    """Apply the settings that change no result. A stored report that they leave alone keeps its id."""

    def set_among(*keys: str) -> dict[str, Any]:
        return {key: getattr(settings, key) for key in keys if getattr(settings, key) and key in chosen}

    restyled = replace(
        report,
        **set_among("title", "date", "owner"),
        style=replace(report.style, **set_among(*Style.__struct_fields__)),
        record=report.record | set_among(*_RECORD),
    )
    return report if report.id and restyled == report else replace(restyled, id=content_id(restyled))


def _find_baseline(path: Path, date: datetime.date) -> tuple[Path, StoredReport] | None:
    if not path.is_dir():
        return path, saved.load(path)
    latest: tuple[Path, StoredReport] | None = None
    for file in saved.reports_in(path):
        with suppress(saved.NotAReport):
            report = saved.load(file)
            if report.date < date and (latest is None or report.date >= latest[1].date):
                latest = file, report
    return latest


def _against(earlier: StoredReport, models: Sequence[Model]) -> tuple[list[Model], Baseline]:
    then = {model.name: model for model in earlier.models}
    changed = []
    for model in models:
        lead = model.lead_curve
        before = recall(then.get(model.name), earlier.date, lead)
        if lead and lead.level:
            changed.append(replace(model, change=change_since(before, lead, model.rules.sigma)))
        else:
            changed.append(replace(model, last_seen=before))
    names = {model.name for model in models}
    gone = tuple(name for name, model in then.items() if model.curves and name not in names)
    return changed, Baseline(id=earlier.id, date=earlier.date, gone=gone)


def _default_date() -> datetime.date:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.date.today()
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise SettingsError(
            f"SOURCE_DATE_EPOCH is '{epoch}'. Give seconds since 1970, or use --date."
        ) from None
