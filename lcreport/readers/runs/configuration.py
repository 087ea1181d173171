"""A run's hyperparameters: from its tracker's record, and from a configuration file beside its log."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from lcreport.core.curves import Note, Setting
from lcreport.core.privacy import public_settings
from lcreport.core.search import as_setting
from lcreport.readers.files import names, sidecars
from lcreport.readers.found import Origin, Unreadable

MOST_SETTINGS = 500
_DEEPEST = 5
_WIDEST = 50  # a mapping inside a setting with more keys than this is a table of labels or classes
_SUFFIXES = (".json", ".yaml", ".yml", ".toml")
_WORDS = (
    r"config(?:uration)?|cfg|conf|hparams|hyper_?param(?:eter)?s|param(?:eter)?s|args|opts?|options|settings"
)
_CONFIGURATION = re.compile(rf"(?:(?:train|training|run|experiment)[_-])?(?:{_WORDS})", re.IGNORECASE)
# What follows a log's own stem: resnet_config.json or resnet.yaml beside resnet.csv.
_OWN_ENDING = re.compile(rf"[._-](?:{_WORDS})\.(?:json|ya?ml|toml)|\.(?:ya?ml|toml)")
# Settings that name a run, or say where and when it ran, and have no bearing on what it learns.
_NAMING = re.compile(
    r"^(?:_|hydra\.|wandb\b|mlflow\.|(?:(?:run|exp|experiment|job|trial|logger|logging)\.)?(?:name|id|version|group)$)|"
    r"(?:^|[._-])(?:(?:run|exp|experiment|job|trial|project|wandb|task|save|log|output|slurm|hub_model)_?(?:name|id)|"
    r"project|experiment|tags?|notes?|"
    r"comment|description|uuid|pid|port|(?:time)?stamp|date(?:time)?|(?:start|end|wall|run)_?time|\w+ed_at|"
    r"commit|sha|device|gpu(?:_?ids?)?|(?:local|global|node|process)_(?:rank|index)|resume\w*|exist_ok|verbose)$",
    re.IGNORECASE,
)
# These name a place if their value is text. drop_path and n_out are numbers.
_PLACE = re.compile(
    r"(?:^|[._-])(?:\w*dir|directory|folder|root|(?<!name_or_)path|file(?:name)?|out(?:put)?)$", re.IGNORECASE
)
_CONSTANTS: dict[str, Setting] = {"true": True, "false": False, "none": None, "null": None}


def hyperparameters(*records: Mapping[str, Any]) -> dict[str, Setting]:
    """Nested records as flat settings, such as optimizer.lr. A later record wins."""
    flat = {}
    for record in records:
        for key, value in islice(_leaves(record, "", 0), 10 * MOST_SETTINGS):
            typed = _typed(value)
            if not isinstance(value, Mapping) and not _only_names(key, isinstance(typed, int | float)):
                flat[names.printable(key)] = typed
    return public_settings(dict(islice(flat.items(), MOST_SETTINGS)))


@lru_cache(maxsize=4096)
def _only_names(key: str, is_number: bool) -> bool:
    return bool(_NAMING.search(key) or (not is_number and _PLACE.search(key)))


def _leaves(node: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Every value, with the mappings themselves, so that a limit on the count also bounds YAML's aliases."""
    for key, value in node.items():
        key = str(key)[:200].replace("/", ".")  # as trackers write nested names
        if isinstance(value, Mapping) and "value" in value and value.keys() <= {"value", "desc"}:
            value = value["value"]  # as W&B wraps each setting
        if not isinstance(value, list | tuple) or (len(value) <= 10 and all(map(_is_plain, value))):
            yield f"{prefix}{key}", value
        else:
            yield f"{prefix}{key}", {}
        is_group = isinstance(value, Mapping) and not key.endswith(("2label", "2id"))
        if is_group and depth < _DEEPEST and (len(value) <= _WIDEST or not depth):
            yield from _leaves(value, f"{prefix}{key}.", depth + 1)


def _is_plain(value: Any) -> bool:
    return value is None or isinstance(value, str | int | float)


def _typed(value: Any) -> Any:
    """Trackers and tables hold numbers as text, and YAML reads 1e-3 as text."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, tuple) else value
    return _CONSTANTS.get(value.lower(), as_setting(value))


class Configurations:
    """Finds the configuration of each run, and reads each file once."""

    def __init__(self, origins: list[Origin]) -> None:
        self._listings: dict[Path, list[str]] = {}
        self._contents: dict[Path, Mapping[str, Any] | None] = {}
        self._models: dict[
            Path | None, set[str]
        ] = {}  # the models that the files in each folder are named for
        for origin in origins:
            if origin.place and origin.is_file:
                stem = names.without_seed(origin.place.stem)[0]
                self._models.setdefault(origin.folder, set()).update(() if names.is_generic(stem) else [stem])

    def of(self, origin: Origin, notes: list[Note]) -> list[Mapping[str, Any]]:
        """The records that apply to a run, the nearest last."""
        records = []
        for path in reversed(list(self._files(origin))):
            if path not in self._contents:
                self._contents[path] = _load(path)
            if (record := self._contents[path]) is not None:
                records.append(record)
            else:
                text = f"{names.printable(path.name)} cannot be read, so no settings are taken from it."
                notes.append(Note("configuration_unreadable", text))
        return records

    def _files(self, origin: Origin) -> Iterator[Path]:
        folder = origin.folder
        if folder is None or origin.place is None:
            return
        if origin.is_file:
            stem = origin.place.stem
            for name in self._listing(folder):
                if name.startswith(stem) and _OWN_ENDING.fullmatch(name, len(stem)):
                    yield folder / name
            if (
                len(self._models[folder]) > 1
            ):  # one config.json beside resnet.csv and vit.csv describes at most one
                return
        # Climb out of folders such as logs/ and seed3/, but never out of the folder that was given.
        above = min(source.count("/") for source in origin.sources) if origin.sources else 0
        for _ in range(1 + min(above, 2)):
            for name in self._listing(folder):
                stem, _, suffix = name.rpartition(".")
                if f".{suffix}" in _SUFFIXES and _CONFIGURATION.fullmatch(stem):
                    yield folder / name
                elif name == ".hydra" and os.path.isfile(folder / name / "config.yaml"):  # noqa: PTH113
                    yield folder / name / "config.yaml"
            if not names.is_inside_run(names.without_seed(folder.name)[0]):
                return
            folder = folder.parent

    def _listing(self, folder: Path) -> list[str]:
        """The names in a folder that may be configurations."""
        if folder not in self._listings:
            try:
                found = os.listdir(folder)  # noqa: PTH208 (names are enough, and far cheaper than paths)
            except OSError:
                found = []
            self._listings[folder] = sorted(name for name in found if name.endswith((*_SUFFIXES, ".hydra")))
        return self._listings[folder]


def _load(path: Path) -> Mapping[str, Any] | None:
    try:
        return sidecars.read_settings(path) if sidecars.is_small(path) else None
    except (OSError, Unreadable):
        return None
