"""Put a report together: gather, settle, judge, compare."""

import datetime
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from lcreport.analysis.model.comparison import compare
from lcreport.analysis.model.judge import judge
from lcreport.analysis.model.memory import Memory
from lcreport.analysis.model.rivals import with_rivals
from lcreport.arrange.settle import Settled, Unsettled, direction_question, settle
from lcreport.base.english import listed
from lcreport.base.errors import InputError, SettingsError, did_you_mean
from lcreport.base.progress import tracked
from lcreport.base.version import METHOD, VERSION
from lcreport.core.curves import fields_of
from lcreport.core.model import Model, Past, Profile
from lcreport.core.report import Baseline, StoredReport, Style, Tool
from lcreport.core.settings import RECORD_SETTINGS, ModelSettings, Settings, shown_setting
from lcreport.pipeline.baseline import look_back, sealed_after
from lcreport.pipeline.gather import Entry, Input, gather
from lcreport.pipeline.project import FILE_NAME, Project, load_project, project_file
from lcreport.readers import SourceFile
from lcreport.store import saved
from lcreport.store.saved import SavedReport
from lcreport.store.sealing import sealed
from lcreport.wording.changes import subject_name

DEFAULT_TITLE = "Learning curve review"


class Built(Struct, frozen=True):
    """A report, and what its outputs need that is never stored because it holds paths."""

    report: StoredReport
    settings: Settings
    inputs: tuple[Path, ...]  # never to be written over
    files: tuple[SourceFile, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()
    problems: tuple[str, ...] = ()  # of this build; a recovered report's own are history
    json: bytes | None = None  # of a report that was recovered unchanged: it is written back as it was


def build(inputs: Sequence[Input], given: Settings) -> Built:
    """`given` holds the settings from the command line or from Python, which win over a project's."""
    project, inputs, named = _split_off_project(inputs)
    defaults = project.settings if project else Settings()
    stored = None if project else _sole_report(inputs)
    if stored:
        inputs, defaults = [stored], _heading_of(stored.report)
    settings = given.over(defaults)
    # A saved report on its own is shown as it was judged, unless a setting asks for a new judgement.
    if stored and not settings.given_among((*ModelSettings.__struct_fields__, "baseline")):
        report = _restyled(stored.report, settings)
        if report == stored.report:
            return Built(report, settings, named, json=stored.json)
        if report.date != stored.report.date:
            report = replace(report, corrects=())
        return Built(sealed(report), settings, named)

    gathered = gather(inputs, project, given)
    entries = list(gathered.entries.values())
    if not any(entry.curves or not entry.problems for entry in entries):
        problems = [problem for entry in entries for problem in entry.problems]
        raise InputError("\n".join(problems) or "No curves given.")
    date = settings.date or _default_date()
    last, same_date = look_back(settings.baseline, date, settings.series)
    memory = Memory(last[1]) if last else None
    models = _judged(entries, defaults, given, date, memory)
    chosen = settings.given_among(ModelSettings.__struct_fields__)
    report = StoredReport(
        title=DEFAULT_TITLE,
        date=date,
        tool=Tool(version=VERSION, method=METHOD),
        settings={name: shown_setting(value) for name, value in chosen.items()},
        baseline=Baseline(id=last[1].id, date=last[1].date, gone=memory.gone()) if last and memory else None,
        baseline_was_asked=bool(settings.baseline),
        sources=tuple(gathered.sources.values()),
        models=tuple(models),
        away=memory.away(date) if memory else (),
        comparisons=compare(models),
    )
    files = tuple(gathered.files.values())
    return Built(
        report=sealed_after(_restyled(report, settings), same_date),
        settings=settings,
        inputs=(*named, *([last[0]] if last else []), *(file.path for file in files if file.path)),
        files=files,
        skipped=tuple(gathered.skipped),
        problems=tuple(dict.fromkeys(problem for model in models for problem in model.problems)),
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


def _sole_report(inputs: Sequence[Input]) -> SavedReport | None:
    only, *others = inputs
    if not others and isinstance(only, Path) and saved.is_saved_report(only):
        return saved.opened(only)
    return only if not others and isinstance(only, SavedReport) else None


def _heading_of(report: StoredReport) -> Settings:
    """A report that is judged again is still the same team's review."""
    heading = frozenset(("title", "series", "owner"))
    return Settings(title=report.title, series=report.series, owner=report.owner, given=heading)


def _judged(
    entries: Sequence[Entry], defaults: Settings, given: Settings, date: datetime.date, memory: Memory | None
) -> list[Model]:
    unsettled = [Unsettled(entry.profile.name, entry.curves, entry.settings) for entry in entries]
    models = []
    for entry, settled in tracked(
        zip(entries, settle(unsettled, defaults, given), strict=True), len(entries), "Judging"
    ):
        names = (entry.profile.name, *entry.profile.formerly)
        past = memory.claim(names, entry.namesake_of) if memory else None
        models.append(_model(entry, settled, date, past))
    models = with_rivals(models)
    return [replace(model, problems=(*model.problems, *_questions(model, models))) for model in models]


def _model(entry: Entry, settled: Settled, date: datetime.date, past: tuple[Past, ...] | None) -> Model:
    if settled.curves:
        model = judge(entry.profile, settled.curves, settled.rules, date, past)
    else:
        model = Model(
            **fields_of(entry.profile, Profile),
            state="error" if entry.problems or settled.questions else "pending",
            past=past,
        )
    return replace(
        model, problems=(*entry.problems, *settled.questions), missing=tuple(filter(None, entry.missing))
    )


def _questions(model: Model, models: Sequence[Model]) -> list[str]:
    """What only shows once a model is judged: a result that rests on a guess, or a rival that is not there."""
    questions = []
    for position, curve in enumerate(model.curves):
        is_held = curve.target is not None or (curve.change and curve.change.value is not None)
        if is_held and curve.repeat_differs_by > curve.tolerance:
            questions.append(
                f"{listed(curve.sources) or 'The data'} gives {subject_name(curve)} twice, with scores that differ by "
                f"{curve.repeat_differs_by:.3g}. Which is meant? Remove the older rows, or add a column that names "
                "the model or the repeat."
            )
        if not curve.direction_is_guessed:
            continue
        if curve.counts and curve.change and curve.change.status in ("better", "worse"):
            questions.append(direction_question(curve.metric, "the change since the last review"))
        elif model.versus and model.versus.curve == position and model.versus.status != "same":
            questions.append(direction_question(curve.metric, "the result against its rival"))
    if model.rival and model.curves and model.versus is None:
        others = [other.name for other in models if other is not model]
        questions.append(
            f"Its rival '{model.rival}' is no other model of this review. {did_you_mean(model.rival, others)}"
        )
    return [f"{model.name}: {question.strip()}" for question in dict.fromkeys(questions)]


def _restyled(report: StoredReport, settings: Settings) -> StoredReport:
    """Apply the settings that change no result."""

    def set_among(*names: str) -> dict[str, Any]:
        return {name: value for name, value in settings.given_among(names).items() if value}

    return replace(
        report,
        **set_among("title", "date", "series", "owner"),
        style=replace(report.style, **set_among(*Style.__struct_fields__)),
        record=report.record | set_among(*RECORD_SETTINGS),
    )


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
