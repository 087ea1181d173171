"""List the files under a folder that may hold curves."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lcreport.base import limits
from lcreport.store.saved import SITE_MARKER

_NEVER = ("node_modules", "__pycache__", "site-packages", "lost+found")
_MARKERS = {
    "pyvenv.cfg": "a virtual environment",
    "conda-meta": "a conda environment",
    SITE_MARKER: "a site that lcreport wrote",
}
_CATBOOST_LOG = "catboost_training.json"


class Entry(NamedTuple):
    """A file to read, or a file or folder with the reason for not reading it."""

    path: Path
    passed: str | None = None  # why it holds no curves
    fault: str | None = None  # why there is no telling whether it does, and the remedy


def walk(folder: Path, seen: set[str], depth: int = 0) -> Iterator[Entry]:
    """Everything under a folder, in natural order."""
    real = os.path.realpath(folder)
    if real in seen:
        yield Entry(folder, "already searched")
        return
    if depth > limits.NESTING:
        yield Entry(
            folder, fault=f"it lies over {limits.NESTING} folders deep, the limit. Give its own path."
        )
        return
    seen.add(real)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: _natural(entry.name))
        # A folder may let its names be listed, and nothing in it be opened.
        os.stat(os.path.join(folder, "."))  # noqa: PTH116, PTH118 (a Path drops the dot)
    except OSError as error:
        yield Entry(folder, fault=f"this folder cannot be listed: {error.strerror}. Check its permissions.")
        return
    marker = next((_MARKERS[entry.name] for entry in entries if entry.name in _MARKERS), None)
    if marker and depth:
        yield Entry(folder, marker)
        return
    # Links come last, so that a run is named by its own folder and not by 'latest'.
    for entry in sorted(entries, key=lambda entry: (entry.is_symlink(), os.path.isdir(entry))):  # noqa: PTH112
        path = folder / entry.name
        if entry.name.startswith((".", "~$")) or entry.name in _NEVER:
            yield Entry(path, "hidden, or a tool's own")
        elif os.path.isdir(entry):  # noqa: PTH112
            yield from walk(path, seen, depth + 1)
        elif _is_catboost_copy(path):
            yield Entry(path, f"{_CATBOOST_LOG} holds this run")
        elif os.path.isfile(entry):  # noqa: PTH113
            yield Entry(path)
        elif entry.is_symlink() and _is_forbidden(path):
            yield Entry(path, fault="this link leads to a place that cannot be read. Check its permissions.")
        else:
            yield Entry(path, "not a regular file")


def _is_forbidden(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def _is_catboost_copy(path: Path) -> bool:
    """CatBoost writes its JSON anew at each fit, while its other files may be left from an earlier one."""
    if path.name not in ("learn_error.tsv", "test_error.tsv", "events.out.tfevents"):
        return False
    log = (path.parent if path.suffix == ".tsv" else path.parent.parent) / _CATBOOST_LOG
    return os.path.isfile(log) and log.stat().st_size > 0  # noqa: PTH113


def _natural(name: str) -> list[tuple[int, str]]:
    """run2 before run10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"([0-9]+)|([^0-9]+)", name)]
