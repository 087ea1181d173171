"""The project file, lcreport.toml: a review's settings and the models it expects."""

import datetime
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from lcreport.base.english import listed
from lcreport.base.errors import SettingsError
from lcreport.core.model import Profile, Waiver
from lcreport.core.names import plain_name
from lcreport.core.settings import (
    PATH_SETTINGS,
    RECORD_SETTINGS,
    SETTING_NAMES,
    Gate,
    ModelSettings,
    Settings,
    check_keys,
    parse_settings,
)
from lcreport.store import saved

FILE_NAME = "lcreport.toml"
_TEXTS = ("name", "version", "owner", "task", "rival", "comment", "decision")


class DeclaredModel(NamedTuple):
    profile: Profile
    sources: list[str]  # globs
    settings: Settings


class Project(NamedTuple):
    folder: Path
    settings: Settings
    sources: list[str]  # globs whose models name themselves
    models: list[DeclaredModel]


def project_file(path: Path) -> Path | None:
    """The project file that an input stands for."""
    if path.suffix.lower() == ".toml":
        return path
    return path / FILE_NAME if (path / FILE_NAME).is_file() else None


def load_project(path: Path) -> Project:
    import tomllib

    place = f"{path.name}: "
    try:
        table = tomllib.loads(saved.read_bytes(path).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise SettingsError(f"{place}not UTF-8 text, which TOML requires. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{place}not valid TOML: {error}.") from None

    table = _normal_keys(table)
    check_keys(table, (*SETTING_NAMES, "sources", "defaults", "models"), place)
    entries = _typed(
        table.pop("models", []), list[dict[str, Any]], f"{place}write each model under [[models]]."
    )
    defaults = _normal_keys(_typed(table.pop("defaults", {}), dict[str, Any], f"{place}write [defaults]."))
    check_keys(defaults, SETTING_NAMES, f"{path.name}, [defaults]: ")
    sources = _globs(table.pop("sources", []), place)
    settings = parse_settings(table | defaults, place)
    paths = settings.given_among(PATH_SETTINGS)
    settings = replace(settings, **{name: str(path.parent / value) for name, value in paths.items()})
    models = [_declared(entry, f"{path.name}, model {number}") for number, entry in enumerate(entries, 1)]
    names = [name for model in models for name in (model.profile.name, *model.profile.formerly)]
    owners = Counter(
        key for model in models for key in set(map(plain_name, (model.profile.name, *model.profile.formerly)))
    )
    if repeated := [name for name in names if owners[plain_name(name)] > 1]:
        raise SettingsError(f"{place}two models are called '{repeated[0]}'. Give each its own name.")
    # A file of settings alone applies to the curves in its folder.
    return Project(
        path.parent, settings, sources or ([] if any(m.sources for m in models) else ["."]), models
    )


def _declared(entry: dict[str, Any], place: str) -> DeclaredModel:
    entry = _normal_keys(entry)
    place += f" ({entry['name']}): " if "name" in entry else ": "
    about = (*_TEXTS, "formerly", "reference", "accepted", "waivers", *RECORD_SETTINGS)
    check_keys(entry, (*about, "sources", *ModelSettings.__struct_fields__), place)
    profile = _profile({key: entry.pop(key) for key in about if key in entry}, place)
    sources = _globs(entry.pop("sources", []), place)
    return DeclaredModel(profile, sources, parse_settings(entry, place))


def _profile(about: dict[str, Any], place: str) -> Profile:
    def texts(keys: tuple[str, ...]) -> dict[str, Any]:
        return {key: str(about[key]).strip() for key in keys if key in about}

    if not texts(_TEXTS).get("name"):
        raise SettingsError(f'{place}it has no name. Add name = "…".')
    formerly = about.get("formerly", [])
    waivers = _typed(
        about.get("waivers", []), list[dict[str, Any]], f"{place}write each under [[models.waivers]]."
    )
    return Profile(
        **texts(_TEXTS),
        formerly=_typed(
            [formerly] if isinstance(formerly, str) else formerly,
            tuple[str, ...],
            f'{place}formerly must be a list of names, such as ["Churn GBM"].',
        ),
        reference=_typed(about.get("reference", False), bool, f"{place}reference must be true or false."),
        accepted=_date(about["accepted"], f"{place}accepted") if "accepted" in about else None,
        waivers=tuple(
            _waiver(waiver, f"{place}waiver {number}: ") for number, waiver in enumerate(waivers, 1)
        ),
        record=texts(RECORD_SETTINGS),
    )


def _waiver(table: dict[str, Any], place: str) -> Waiver:
    table = _normal_keys(table)
    check_keys(table, Waiver.__struct_fields__, place)
    texts: dict[str, Any] = {key: str(value).strip() for key, value in table.items() if key != "until"}
    if lacking := [
        key for key in ("condition", "until", "by", "reason") if not str(table.get(key, "")).strip()
    ]:
        raise SettingsError(
            f"{place}it lacks {listed(lacking)}. A waiver says what, until when, by whom and why."
        )
    texts["condition"] = texts["condition"].lower().replace("-", "_")
    conditions = [condition for condition in get_args(Gate) if condition not in ("gone", "none")]
    if texts["condition"] not in conditions:
        raise SettingsError(
            f"{place}condition is '{table['condition']}'. Choose among {', '.join(conditions)}."
        )
    return Waiver(**texts, until=_date(table["until"], f"{place}until"))


def _date(value: object, place: str) -> datetime.date:
    day = value.date() if isinstance(value, datetime.datetime) else value
    date: datetime.date = _typed(day, datetime.date, f"{place} is {value!r}. Write it as YYYY-MM-DD.")
    return date


def _normal_keys(table: dict[str, Any]) -> dict[str, Any]:
    """Keys may be spelt as on the command line."""
    normal = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if isinstance(normal.get("lower_is_better"), bool):
        normal["higher_is_better"] = not normal.pop("lower_is_better")
    return normal


def _globs(value: object, place: str) -> list[str]:
    message = f'{place}sources must be a list of paths, such as ["runs/*.csv"].'
    patterns: list[str] = _typed([value] if isinstance(value, str) else value, list[str], message)
    if any("\0" in pattern for pattern in patterns):
        raise SettingsError(message)
    return [pattern.replace("\\", "/") for pattern in patterns]


def _typed(value: object, kind: Any, message: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise SettingsError(message) from None
