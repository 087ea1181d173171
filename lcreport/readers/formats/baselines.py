"""Stable-Baselines3: the logger's progress.csv, Monitor's episodes and EvalCallback's evaluations.npz."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np

from lcreport.core.values import Floats
from lcreport.readers.files.opened import CUT_SHORT, OpenFile, check_unpacked
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import FORCED
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import Table

TIMESTEPS = "time/total_timesteps"
_OTHER_COUNTS = ("time/iterations", "time/episodes", "train/n_updates")
# The arrays of evaluations.npz, and the names under which the logger records their means.
_EVALUATIONS = {
    "results": "eval/mean_reward",
    "successes": "eval/success_rate",
    "ep_lengths": "eval/mean_ep_length",
}
_NUMBERED_MONITOR = re.compile(r"\d+\.monitor\.csv")


def matches(source: OpenFile) -> bool:
    if source.head.startswith(b"PK"):
        return b"timesteps.npy" in source.head[:100] and (b"results.npy" in source.head or source.is_long)
    return b"t_start" in source.head[:300].replace(b"\0", b"") and source.opening.lstrip('\r\n "').startswith(
        "#{"
    )


def progress(table: Table, source: OpenFile) -> list[Table]:
    """The logger keeps several counts. The axis is the steps taken in the environment."""
    if TIMESTEPS not in table.columns:
        return []
    chosen = [name for name in _OTHER_COUNTS if source.request.heading(name).rank == FORCED]
    columns = {
        name: column for name, column in table.columns.items() if name not in _OTHER_COUNTS or name in chosen
    }
    return [replace(table, columns=columns)]


def parse(source: OpenFile) -> Iterator[Log]:
    yield _evaluations(source) if source.head.startswith(b"PK") else _episodes(source)


def _episodes(source: OpenFile) -> Log:
    """A row for each episode: its return r, its length l, and the time t."""
    text = source.text().lstrip()
    lines = text.splitlines()
    if len(lines) < 3:
        raise NoCurve("no episode has ended yet. Try again when the first result is saved.")
    delimiter = next((mark for mark in ",;\t" if mark in lines[1]), ",")
    try:
        header, *rows = csv.reader(lines[1:], delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        raise Unreadable("a cell runs on without end. Look for an unclosed quote.") from None
    names = [name.strip().lower() for name in header]
    if not {"r", "l"} <= set(names):
        raise Unreadable("the columns r and l are missing. Give the file as Monitor wrote it.", 2)
    cut = bool(rows) and not text.endswith(("\n", "\r")) and len(rows[-1]) < len(names)
    numbered = [(line, row) for line, row in enumerate(rows[: len(rows) - cut], 3) if "".join(row).strip()]
    if short := next((line for line, row in numbered if len(row) != len(names)), None):
        raise Unreadable(f"the row does not have {len(names)} cells. Remove it.", short)
    cells = {name: [row[names.index(name)] for _, row in numbered] for name in ("r", "l")}
    table = Table(dict(cells), lines=[line for line, _ in numbered])
    rewards, lengths = table.numbers("r"), table.numbers("l", counts=True)
    # Parallel environments step together, and the run counts the steps of them all.
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.nancumsum(lengths) * _environments(source.path)
    tags = [
        _tag("rollout/ep_rew_mean", steps, rewards, source),
        _tag("rollout/ep_len_mean", steps, lengths, source),
    ]
    return Log(tags, notes=(CUT_SHORT,) if cut else (), run=_run_folder(source.path), timed=True)


def _environments(path: Path | None) -> int:
    if path is None or not _NUMBERED_MONITOR.fullmatch(path.name):
        return 1
    return sum(bool(_NUMBERED_MONITOR.fullmatch(other.name)) for other in path.parent.iterdir())


def _run_folder(path: Path | None) -> Path | None:
    """Files with the library's own names are parts of their folder's run. One named by hand stands alone."""
    if path and (path.name in ("monitor.csv", "evaluations.npz") or _NUMBERED_MONITOR.fullmatch(path.name)):
        return path.parent
    return None


def _evaluations(source: OpenFile) -> Log:
    """Each array has a row for each evaluation and a column for each of its episodes."""
    import zipfile

    from lcreport.readers.formats.npz import DAMAGED

    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            check_unpacked(sum(info.file_size for info in archive.infolist()))
        with np.load(io.BytesIO(source.data), allow_pickle=False) as arrays, np.errstate(all="ignore"):
            steps = np.asarray(arrays["timesteps"], dtype=float).ravel()
            means = {
                label: np.asarray(arrays[name], dtype=float).reshape(len(steps), -1).mean(axis=1)
                for name, label in _EVALUATIONS.items()
                if name in arrays and np.size(arrays[name])
            }
    except Unreadable:
        raise
    except (*DAMAGED, KeyError, SyntaxError, TokenError, TypeError):
        raise Unreadable(
            "it is not a whole archive of timesteps and results, with equally many episodes at each. "
            "Copy it again, or give the run's progress.csv."
        ) from None
    tags = [_tag(label, steps, np.where(np.isnan(y), np.inf, y), source) for label, y in means.items()]
    return Log(tags, run=_run_folder(source.path), timed=True)


def _tag(label: str, steps: Floats, values: Floats, source: OpenFile) -> Tag:
    return Tag(label, source.request.heading(label), Track(steps, values, steps)[~np.isnan(values)])
