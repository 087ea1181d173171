"""The project file, lcreport.toml: a review's settings and the models it expects."""

import glob
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lcreport.base.errors import SettingsError
from lcreport.core.report import Profile
from lcreport.core.settings import PATH_SETTINGS, ModelSettings, Settings, check_keys, parse_settings
from lcreport.store import saved

FILE_NAME = "lcreport.toml"


class DeclaredModel(NamedTuple):
    profile: Profile
    sources: list[str]  # globs
    settings: dict[str, Any]


class Project(NamedTuple):
    folder: Path
    settings: dict[str, Any]
    sources: list[str]  # globs whose models name themselves
    models: list[DeclaredModel]

    def matches(self, pattern: str) -> list[Path]:
        if (self.folder / pattern).exists():  # a name such as "run[1].csv" is no pattern
            return [self.folder / pattern]
        names = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207 (takes absolute patterns)
        return [self.folder / name for name in sorted(names)]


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
    check_keys(table, (*Settings.__struct_fields__, "sources", "defaults", "models"), place)
    entries = _typed(
        table.pop("models", []), list[dict[str, Any]], f"{place}write each model under [[models]]."
    )
    defaults = _normal_keys(_typed(table.pop("defaults", {}), dict[str, Any], f"{place}write [defaults]."))
    check_keys(defaults, Settings.__struct_fields__, f"{path.name}, [defaults]: ")
    sources = _globs(table.pop("sources", []), place)
    settings = table | defaults
    parse_settings(settings, place)
    for key in settings.keys() & PATH_SETTINGS:
        settings[key] = str(path.parent / settings[key])

    models = [_declared(entry, f"{path.name}, model {number}") for number, entry in enumerate(entries, 1)]
    names = [model.profile.name for model in models]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SettingsError(f"{place}two models are called '{repeated[0]}'. Give each its own name.")
    # A file of settings alone applies to the curves in its folder.
    return Project(
        path.parent, settings, sources or ([] if any(m.sources for m in models) else ["."]), models
    )


def _declared(entry: dict[str, Any], place: str) -> DeclaredModel:
    entry = _normal_keys(entry)
    place += f" ({entry['name']}): " if "name" in entry else ": "
    check_keys(entry, (*Profile.__struct_fields__, "sources", *ModelSettings.__struct_fields__), place)
    texts = {key: str(entry.pop(key)).strip() for key in Profile.__struct_fields__ if key in entry}
    if not texts.get("name"):
        raise SettingsError(f'{place}it has no name. Add name = "…".')
    sources = _globs(entry.pop("sources", []), place)
    parse_settings(entry, place)
    return DeclaredModel(Profile(**texts), sources, entry)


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
