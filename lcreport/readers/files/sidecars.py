"""The small files in which a run's name and settings are kept."""

import json
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lcreport.readers.files.opened import decode
from lcreport.readers.found import Unreadable

_MOST_BYTES = 2**20
_SHALLOW = 2**13  # characters, too few to nest so deeply that the C parser of YAML overflows its stack


def is_small(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= _MOST_BYTES


def small_text(path: Path) -> str:
    """Empty if there is no such file, or if it is too long to hold settings."""
    return decode(path.read_bytes()) if is_small(path) else ""


def read_settings(path: Path, *, as_text: bool = False) -> dict[str, Any]:
    """JSON, TOML or YAML. `as_text` keeps YAML's values as they were written, so a run called 007 keeps its name."""
    text = small_text(path)
    return _parsed(text, path.name, as_text) if text else {}


@lru_cache(maxsize=4)  # each of a run's metrics asks for the same file
def _parsed(text: str, name: str, as_text: bool) -> dict[str, Any]:
    try:
        if name.endswith(".json"):
            data = json.loads(text)
        elif name.endswith(".toml"):
            import tomllib

            data = tomllib.loads(text)
        else:
            data = _yaml(text, as_text)
    except (ValueError, RecursionError):
        language = name.rpartition(".")[2].upper()
        raise Unreadable(
            f"its run's {name} is not valid {language}. Copy that file again, or remove it."
        ) from None
    return data if isinstance(data, dict) else {}


def _yaml(text: str, as_text: bool) -> Any:
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader if as_text else _loader(fast=len(text) < _SHALLOW))
    except (yaml.YAMLError, TypeError, AttributeError, KeyError) as error:
        raise ValueError from error


@cache
def _loader(*, fast: bool) -> Any:
    """A safe loader that passes over Python objects, which Lightning's hparams.yaml often holds."""
    import yaml

    base = yaml.CSafeLoader if fast and yaml.__with_libyaml__ else yaml.SafeLoader
    loader: Any = type("Loader", (base,), {})
    loader.add_constructor("tag:yaml.org,2002:python/tuple", loader.construct_sequence)
    loader.add_constructor(None, lambda *_: {})
    return loader
