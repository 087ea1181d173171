"""List the files under a folder that may hold curves."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lcreport.base import limits
from lcreport.store.saved import SITE_MARKER

_NEVER = ("node_modules", "__pycache__", "site-packages")
_MARKERS = {
    "pyvenv.cfg": "a virtual environment",
    "conda-meta": "a conda environment",
    SITE_MARKER: "a site that lcreport wrote",
}
_CATBOOST_LOG = "catboost_training.json"


def walk(folder: Path, seen: set[str], depth: int = 0) -> Iterator[tuple[Path, str | None]]:
    """Every file in natural order, or a folder with the reason for passing it over."""
    real = os.path.realpath(folder)
    if real in seen:
        yield folder, "already searched"
        return
    seen.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: _natural(entry.name))
    except OSError as error:
        yield folder, f"it cannot be listed: {error.strerror}"
        return
    marker = next((_MARKERS[entry.name] for entry in entries if entry.name in _MARKERS), None)
    if depth > limits.NESTING or (marker and depth):
        yield folder, marker or f"more than {limits.NESTING} folders deep"
        return
    # Links come last, so that a run is named by its own folder and not by 'latest'.
    for entry in sorted(entries, key=lambda entry: (entry.is_symlink(), os.path.isdir(entry))):  # noqa: PTH112
        path = folder / entry.name
        if entry.name.startswith((".", "~$")) or entry.name in _NEVER:
            yield path, "hidden, or a tool's own"
        elif os.path.isdir(entry):  # noqa: PTH112
            yield from walk(path, seen, depth + 1)
        elif _is_catboost_copy(path):
            yield path, f"{_CATBOOST_LOG} holds this run"
        else:
            yield path, None if os.path.isfile(entry) else "not a regular file"  # noqa: PTH113


def _is_catboost_copy(path: Path) -> bool:
    """CatBoost writes its JSON anew at each fit, while its other files may be left from an earlier one."""
    if path.name not in ("learn_error.tsv", "test_error.tsv", "events.out.tfevents"):
        return False
    log = (path.parent if path.suffix == ".tsv" else path.parent.parent) / _CATBOOST_LOG
    return os.path.isfile(log) and log.stat().st_size > 0  # noqa: PTH113


def _natural(name: str) -> list[tuple[int, str]]:
    """run2 before run10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"([0-9]+)|([^0-9]+)", name)]
