"""MLflow's SQLite database, opened read-only."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from lcreport.core.curves import Absent
from lcreport.core.values import Floats
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats.databases import connect
from lcreport.readers.formats.mlflow_runs import STOPPING, Dataset, RunRecord, log_of
from lcreport.readers.found import Damaged, NoCurve, Unreadable
from lcreport.readers.headings.meaning import FORCED, heading
from lcreport.readers.runs.logs import Log

_RUNS = "SELECT run_uuid, name FROM runs WHERE lifecycle_stage != 'deleted' ORDER BY start_time, run_uuid"
_TAGS = "SELECT key, value FROM tags WHERE run_uuid = ?"
_PARAMS = "SELECT key, value FROM params WHERE run_uuid = ? ORDER BY key"
# NaN is stored as 0, with is_nan set. SQLite has no NaN, but 9e999 is infinite, which is read alike.
_METRICS = """
    SELECT key, IFNULL(timestamp + 0.0, 0), IIF(is_nan, 9e999, IFNULL(value + 0.0, 9e999)), IFNULL(step + 0.0, 0)
    FROM metrics WHERE run_uuid = ? ORDER BY rowid
"""
# The database keeps a value's dataset only where the value also belongs to a logged model.
_DATASET_METRICS = """
    SELECT metric_name, dataset_name, dataset_digest,
        IFNULL(metric_timestamp_ms + 0.0, 0), IFNULL(metric_value + 0.0, 9e999), IFNULL(metric_step + 0.0, 0)
    FROM logged_model_metrics WHERE run_id = ? AND dataset_name IS NOT NULL
"""
_CONTEXTS = """
    SELECT datasets.name, digest, IFNULL(input_tags.value, '') FROM inputs
    JOIN datasets ON dataset_uuid = source_id
    LEFT JOIN input_tags ON input_tags.input_uuid = inputs.input_uuid AND input_tags.name = 'mlflow.data.context'
    WHERE destination_id = ?
"""


def parse(source: OpenFile) -> Iterator[Log | Absent]:
    if source.path is None:
        raise Unreadable("a database cannot be piped. Give its path.")
    try:
        with closing(connect(source.path)) as database:
            yield from _runs(database, source)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        fault = Unreadable if "mlflow" in source.name.lower() else Damaged
        raise fault(f"the database cannot be read ({error}). Copy it again, or export CSV.") from None


def _runs(database: sqlite3.Connection, source: OpenFile) -> Iterator[Log | Absent]:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not {"runs", "metrics", "tags"} <= tables:
        raise NoCurve("it is a database, but not MLflow's. Export the curve as CSV.")
    for identity, name in database.execute(_RUNS).fetchall():
        run = _record(database, tables, identity, name)
        series = _series(database, identity)
        run.stopping = {key: float(series.pop(key)[-1, 1]) for key in STOPPING if key in series}
        known = _dataset_series(database, identity) if "logged_model_metrics" in tables else {}
        metrics = {key: _by_dataset(key, rows, known.get(key, {}), run) for key, rows in series.items()}
        log = log_of(run, metrics, source.request)
        unplaced = [key for key, parts in metrics.items() if Dataset("first") in parts]
        if unplaced and not any(tag.heading.rank == FORCED for tag in log.tags):
            key = unplaced[0]
            message = (
                f"{key} is logged for several datasets at each step, and the database does not record which value "
                f"is whose. Say so by the order of logging, as in --column 'train={key} (first)' "
                f"--column 'val={key} (second)'."
            )
            yield Absent(log.facts.name, "error", message)
        elif log.tags:
            yield log


def _record(database: sqlite3.Connection, tables: set[str], identity: str, name: str | None) -> RunRecord:
    tags = dict(database.execute(_TAGS, (identity,)))
    run = RunRecord(str(identity), str(tags.get("mlflow.runName") or name or ""))
    run.autologged_by = str(tags.get("mlflow.autologging"))
    if "params" in tables:
        run.params = {str(key): str(value) for key, value in database.execute(_PARAMS, (identity,))}
    if {"inputs", "datasets", "input_tags"} <= tables:
        for dataset, digest, context in database.execute(_CONTEXTS, (identity,)):
            run.contexts[Dataset(str(dataset), str(digest))] = str(context)
    return run


def _series(database: sqlite3.Connection, identity: str) -> dict[str, Floats]:
    """Each metric's rows of time, value and step."""
    rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for key, *figures in database.execute(_METRICS, (identity,)):
        rows[str(key)].fromlist(figures)
    return {key: np.frombuffer(rows[key]).reshape(-1, 3) for key in sorted(rows)}


def _dataset_series(database: sqlite3.Connection, identity: str) -> dict[str, dict[Dataset, Floats]]:
    rows: dict[str, dict[Dataset, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for key, name, digest, *figures in database.execute(_DATASET_METRICS, (identity,)):
        rows[str(key)][Dataset(str(name), str(digest))].append(figures)
    return {key: {dataset: np.array(part) for dataset, part in parts.items()} for key, parts in rows.items()}


def _by_dataset(
    key: str, rows: Floats, known: dict[Dataset, Floats], run: RunRecord
) -> dict[Dataset, Floats]:
    if known:
        placed = {tuple(row) for part in known.values() for row in part.tolist()}
        others = rows[[tuple(row) not in placed for row in rows.tolist()]]
        return known | {Dataset(): others} if len(others) else known
    if len(run.contexts) < 2 or heading(key).split:
        return {Dataset(): rows}
    # A run with several datasets that logs two or three values at most steps has logged one for each.
    seen: Counter[float] = Counter()
    turns = np.zeros(len(rows), int)
    for row, step in enumerate(rows[:, 2].tolist()):
        turns[row] = seen[step]
        seen[step] += 1
    usual = int(np.median(list(seen.values())))
    if len(seen) < 2 or not 2 <= usual <= min(len(run.contexts), 3):
        return {Dataset(): rows}
    return {
        Dataset(name): rows[turns == turn] for turn, name in enumerate(("first", "second", "third")[:usual])
    }
