"""The small files in which a tracker keeps a run's name and settings."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from lcreport.readers.files.opened import decode
from lcreport.readers.found import Unreadable

_MOST_BYTES = 2**20


def small_text(path: Path) -> str:
    """Empty if there is no such file, or if it is too long to hold settings."""
    return decode(path.read_bytes()) if path.is_file() and path.stat().st_size < _MOST_BYTES else ""


def read_yaml(path: Path) -> dict[str, Any]:
    """Every value is text, as it was written, so a run called 007 or 'no' keeps its name."""
    text = small_text(path)
    return _parsed(text, path.name) if text else {}


@lru_cache(maxsize=4)  # each of a run's metrics asks for the same file
def _parsed(text: str, name: str) -> dict[str, Any]:
    import yaml

    try:
        data = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise Unreadable(f"its run's {name} is not valid YAML. Copy that file again, or remove it.") from None
    return data if isinstance(data, dict) else {}
