"""Every setting, defined once for the command line, the project file and Python."""

import datetime
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from lcreport.base.errors import SettingsError, did_you_mean
from lcreport.base.limits import MAGNITUDE
from lcreport.core.results import Verdict

Positive = Annotated[float, Meta(gt=0)]
Gate = Literal[
    "missed", "too_close", "diverged", "pending", "worse", "uncompared", "too_good", "rival", "gone", "none"
]


def _about(text: str, metavar: str = "TEXT") -> Meta:
    return Meta(description=text, extra={"metavar": metavar})


class Rules(Struct, frozen=True, kw_only=True):
    """The settings that the analysis reads. A report stores them with each model."""

    sigma: Annotated[Positive, _about("How many standard errors count as noise.", "N")] = 2.0
    patience: Annotated[int, Meta(ge=1), _about("Evaluations that early stopping would wait.", "N")] = 10
    forecast_at: Annotated[
        tuple[Positive, ...], _about("Also forecast at this size, up to 32× the largest.", "ROWS")
    ] = ()
    floor: Annotated[float | None, _about("Pin the power law's limit, which is otherwise fitted.", "N")] = (
        None
    )
    cost_per_row: Annotated[Positive | None, _about("What a training row costs, to price a target.", "N")] = (
        None
    )
    currency: Annotated[str, _about("The unit of the cost per row, such as EUR.")] = ""


class ModelSettings(Rules, frozen=True, kw_only=True):
    """The settings that can differ from model to model."""

    metric: Annotated[
        str | None, _about("The metric to show first, or its name where a file gives none.", "NAME")
    ] = None
    target: Annotated[
        float | None, _about("The validation value to reach. It replaces the file's own.", "[METRIC=]N")
    ] = None
    targets: Annotated[dict[str, float], _about("A target for each metric.", "METRIC=N")] = {}
    target_label: Annotated[str | None, _about("What the target is called, such as 'release bar'.")] = None
    higher_is_better: Annotated[
        bool | None, _about("Which way is better. By default the metric's name says.")
    ] = None
    directions: Annotated[
        dict[str, Literal["higher", "lower"]],
        _about("Which way is better, by metric.", "METRIC=higher|lower"),
    ] = {}
    tolerance: Annotated[
        Positive | None, _about("The smallest difference that matters. By default it follows the scale.", "N")
    ] = None
    folds: Annotated[
        Annotated[int, Meta(ge=2, le=10**6)] | None,
        _about("The folds behind saved means and SDs: the file's count, else 5.", "N"),
    ] = None
    column: Annotated[
        dict[str, str], _about("Which column plays a role, as in val=cv_mean.", "ROLE=NAME")
    ] = {}
    budget: Annotated[Positive | None, _about("The step at which a run is planned to end.", "STEP")] = None
    pattern: Annotated[
        str | None, _about("A regular expression with named groups, for console output.", "REGEX")
    ] = None
    separate_runs: Annotated[bool, _about("Keep every run apart: join no seeds and no searches.")] = False
    keep_attempts: Annotated[bool, _about("Show a restarted run's attempts as separate runs.")] = False


class Settings(ModelSettings, frozen=True, kw_only=True):
    title: Annotated[str | None, _about("The report's title. By default, 'Learning curve review'.")] = None
    series: Annotated[str | None, _about("Which review this is, where teams share an archive.", "NAME")] = (
        None
    )
    owner: Annotated[str | None, _about("The team or person that owns the report.")] = None
    date: Annotated[
        datetime.date | None,
        _about("The review's date. By default SOURCE_DATE_EPOCH, else today.", "YYYY-MM-DD"),
    ] = None
    baseline: Annotated[
        str | None, _about("The last review: a saved report, or a folder of them.", "PATH")
    ] = None
    fail_on: Annotated[tuple[Gate, ...], _about("The conditions that make the exit code 1.", "WHAT")] = ()
    band: Annotated[Literal["sd", "se"], _about("Bands of ±1 standard deviation, or standard error.")] = "sd"
    paper: Annotated[Literal["a4", "letter"], _about("The PDF's paper size.")] = "a4"
    accent: Annotated[
        str | None, _about("The colour for what needs attention. By default, rust.", "#RRGGBB")
    ] = None
    logo: Annotated[str | None, _about("A PNG, JPEG or SVG for the first page.", "FILE")] = None
    css: Annotated[str | None, _about("An extra stylesheet.", "FILE")] = None
    labels: Annotated[
        dict[str, str], _about("Rename a verdict, as in high_bias=Underfits.", "VERDICT=LABEL")
    ] = {}
    templates: Annotated[str | None, _about("A folder of templates that override lcreport's.", "DIR")] = None
    charts: Annotated[str | None, _about("Also write each chart to this folder, as an SVG.", "DIR")] = None
    attach_sources: Annotated[
        bool, _about("Embed the raw input files, with any paths or names in them, in the PDF.")
    ] = False
    sign: Annotated[str | None, _about("Sign the PDF with this key and certificate.", "FILE")] = None
    force: Annotated[bool, _about("Replace files that would otherwise be left alone.")] = False
    data_version: Annotated[str | None, _about("For the record: the data's version.")] = None
    code_commit: Annotated[str | None, _about("For the record: the training code's commit.")] = None
    split_method: Annotated[str | None, _about("For the record: how the data was split.")] = None
    preparer: Annotated[str | None, _about("For the record: who prepared the report.")] = None
    reviewer: Annotated[str | None, _about("For the record: who reviewed it.")] = None
    # These two are no settings. They say which settings were given, and which of those with a percent sign.
    given: frozenset[str] = frozenset()
    percentages: frozenset[str] = frozenset()

    def given_among(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if name in self.given}

    def over(self, lower: "Settings") -> "Settings":
        """These settings where they were given, and the lower ones elsewhere."""
        return replace(lower, **self.given_among(self.given), given=self.given | lower.given)


SETTING_NAMES = Settings.__struct_fields__[:-2]
RECORD_SETTINGS = ("data_version", "code_commit", "split_method", "preparer", "reviewer")
PATH_SETTINGS = ("sign", "baseline", "logo", "css", "templates", "charts")
_NUMBERS = ("target", "tolerance", "sigma", "floor", "cost_per_row", "budget")


def parse_settings(given: Mapping[str, Any], place: str = "") -> Settings:
    """Check settings from any interface. `place` starts the error message."""
    given = _with_one_direction(given, place)
    check_keys(given, SETTING_NAMES, place)
    given = _with_targets_apart(given, place)
    values = {key: _plain(key, value) for key, value in given.items() if value is not None}
    try:
        settings = msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise SettingsError(place + _explain(error, values)) from None
    for key in values:
        value = getattr(settings, key)
        numbers = (
            value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else (value,)
        )
        if any(isinstance(number, float) and not math.fabs(number) < MAGNITUDE for number in numbers):
            raise SettingsError(f"{place}{key} is {value}. Give a finite number.")
    if settings.accent is not None and not re.fullmatch("#[0-9a-f]{6}", settings.accent):
        raise SettingsError(f"{place}accent is '{settings.accent}'. Give a colour such as #b4400f.")
    check_keys(settings.labels, tuple(Verdict), f"{place}labels: ")
    written = {"target": given.get("target")}
    written |= {f"targets.{metric}": given["targets"][metric] for metric in settings.targets}
    percentages = frozenset(name for name, value in written.items() if str(value).endswith("%"))
    return replace(settings, given=frozenset(values), percentages=percentages)


def _with_one_direction(given: Mapping[str, Any], place: str) -> Mapping[str, Any]:
    """`lower_is_better` is the other way to say `higher_is_better`, as on the command line."""
    rest = dict(given)
    lower = rest.pop("lower_is_better", None)
    if lower is None:
        return rest
    if not isinstance(lower, bool):
        raise SettingsError(f"{place}lower_is_better is {lower!r}. Give true or false.")
    if rest.get("higher_is_better") == lower:
        raise SettingsError(f"{place}higher_is_better and lower_is_better disagree. Give one of them.")
    return rest | {"higher_is_better": not lower}


def _with_targets_apart(given: Mapping[str, Any], place: str) -> Mapping[str, Any]:
    """`target` may be a number, 'recall=0.9', a list of those, or a table. What names a metric joins `targets`."""
    target, named = given.get("target"), given.get("targets") or {}
    if target is None or not isinstance(named, Mapping):
        return given
    if isinstance(target, Mapping):
        return {**given, "target": None, "targets": {**target, **named}}
    bare, named = None, dict(named)
    for item in target if isinstance(target, list | tuple) else [target]:
        if isinstance(item, str) and "=" in item:
            metric, _, value = item.rpartition("=")
            named[metric.strip()] = value
        elif bare is None or _number(bare) == _number(item):
            bare = item
        else:
            raise SettingsError(
                f"{place}The targets {bare} and {item} name no metric. Name each, as in --target accuracy={bare}."
            )
    return {**given, "target": bare, "targets": named or None}


def shown_setting(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}={shown_setting(item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(shown_setting, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def check_keys(given: Mapping[str, Any], known: tuple[str, ...], place: str) -> None:
    for key in given:
        if key not in known:
            raise SettingsError(f"{place}'{key}' is not known here. {did_you_mean(key, known)}")


def _plain(key: str, value: Any) -> Any:
    """Accept what people naturally give: paths, numpy numbers, one value for a list, 'A4', '.9', '90%'."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    several = value if isinstance(value, list | tuple) else [value]
    if key == "fail_on":
        return [word.strip().replace("-", "_") for text in several for word in str(text).lower().split(",")]
    if key == "targets" and isinstance(value, Mapping):
        return {metric: _plain("target", number) for metric, number in value.items()}
    if key == "directions" and isinstance(value, Mapping):
        return {metric: str(way).strip().lower() for metric, way in value.items()}
    if key == "forecast_at":
        return [_number(size) for size in several]
    if key in ("paper", "band", "accent") and isinstance(value, str):
        return re.sub(r"^#(.)(.)(.)$", r"#\1\1\2\2\3\3", value.lower())
    if key == "date" and isinstance(value, datetime.datetime):
        return value.date()
    return _number(value) if key in _NUMBERS else value


def _number(value: Any) -> Any:
    """Text that is no number is left for the type check to refuse."""
    if not isinstance(value, str):
        return value
    text = value.strip().replace("−", "-")
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text):
        text = text.replace(",", "")
    try:
        return float(re.sub(r" ?%$", "e-2", text))
    except ValueError:
        return value


def _explain(error: msgspec.ValidationError, values: Mapping[str, Any]) -> str:
    cause, _, path = str(error).partition(" - at `$.")
    key = path.rstrip("`").partition("[")[0]
    cause = (
        cause.replace("`", "").replace(" | null", "").replace("float", "a number").replace(", got str", "")
    )
    if "enum" in cause:
        choices = {
            "fail_on": get_args(Gate),
            "paper": ("a4", "letter"),
            "band": ("sd", "se"),
            "directions": ("higher", "lower"),
        }[key]
        cause = f"Choose among {', '.join(choices)}"
    return f"{key} is {values.get(key)!r}. {'Write it as YYYY-MM-DD' if key == 'date' else cause}."
