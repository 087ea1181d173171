"""MLflow's SQLite database, opened read-only."""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats.mlflow import tag_of
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables.table import StatedFacts

_RUNS = """
    SELECT run_uuid, COALESCE((SELECT value FROM tags WHERE run_uuid = runs.run_uuid AND key = 'mlflow.runName'), name)
    FROM runs WHERE lifecycle_stage != 'deleted' ORDER BY start_time, run_uuid
"""
# NaN is stored as 0, with is_nan set. SQLite has no NaN, but 9e999 is infinite, which is read alike.
_METRICS = """
    SELECT key, IFNULL(timestamp + 0.0, 0), IIF(is_nan, 9e999, IFNULL(value + 0.0, 9e999)), IFNULL(step + 0.0, 0)
    FROM metrics WHERE run_uuid = ?
"""


def parse(source: OpenFile) -> Iterator[Log]:
    if source.path is None:
        raise Unreadable("a database cannot be piped. Give its path.")
    # Read-only still makes side files for a write-ahead log; immutable does not, but would miss one.
    pending = source.path.with_name(source.path.name + "-wal").exists()
    address = f"{source.path.as_uri()}?mode=ro{'' if pending else '&immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            yield from _runs(database, source)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        fault = Unreadable if "mlflow" in source.name.lower() else NoCurve
        raise fault(f"the database cannot be read ({error}). Copy it again, or export CSV.") from None


def _runs(database: sqlite3.Connection, source: OpenFile) -> Iterator[Log]:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not {"runs", "metrics", "tags"} <= tables:
        raise NoCurve("it is a database, but not MLflow's. Export the curve as CSV.")
    for run, name in database.execute(_RUNS).fetchall():
        rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
        for key, *figures in database.execute(_METRICS, (run,)):
            rows[str(key)].fromlist(figures)
        tags = [tag_of(key, np.frombuffer(rows.pop(key)).reshape(-1, 3), source) for key in sorted(rows)]
        if any(len(tag.track) > 1 for tag in tags):
            yield Log(
                tags, StatedFacts(name=str(name or str(run)[:8])), identity=str(run)[:8], needs_steps=True
            )
