"""Trackio's SQLite database of one project, opened read-only."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats import tracked
from lcreport.readers.formats.databases import connect
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.tables.table import Table


def matches(source: OpenFile) -> bool:
    if source.path is None:
        return False
    try:
        with closing(connect(source.path)) as database:
            return {"run_name", "step", "metrics"} <= _columns(database, "metrics")
    except (sqlite3.Error, UnicodeDecodeError):
        return False


def parse(source: OpenFile) -> Iterator[Table]:
    assert source.path is not None
    try:
        with closing(connect(source.path)) as database:
            yield from _runs(database, source)
    except Unreadable:
        raise
    except (sqlite3.Error, ValueError, TypeError, RecursionError):
        raise Unreadable(
            "this Trackio database is damaged. Copy it again, with its -wal file if it has one."
        ) from None


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    query = """
        SELECT info.name FROM sqlite_master AS stored, pragma_table_info(stored.name) AS info
        WHERE stored.type = 'table' AND stored.name = ?
    """
    return {name for (name,) in database.execute(query, (table,))}


def _runs(database: sqlite3.Connection, source: OpenFile) -> Iterator[Table]:
    key = "run_id" if "run_id" in _columns(database, "metrics") else "run_name"  # older versions have no ids
    configs = {}
    if {key, "config"} <= _columns(database, "configs"):
        configs = dict(database.execute(f"SELECT {key}, config FROM configs"))
    runs = database.execute(
        f"SELECT {key}, run_name, MIN(rowid) FROM metrics GROUP BY 1 ORDER BY 3"
    ).fetchall()
    if not runs:
        raise NoCurve("no run has logged anything. Try again when the first result is saved.")
    names = [str(name) for _, name, _ in runs]
    for run, name in zip(runs, names, strict=True):
        rows = database.execute(f"SELECT step, metrics FROM metrics WHERE {key} = ? ORDER BY rowid", run[:1])
        calls = (tracked.scalars(_object(logged) | {tracked.CALLS: step}) for step, logged in rows)
        table = tracked.run_table(calls, source.request)
        shown = name if names.count(name) == 1 else f"{name} ({str(run[0])[:8]})"
        table.facts = tracked.facts_of(shown, _object(configs.get(run[0], "{}")))
        yield table


def _object(stored: str | bytes) -> dict[str, Any]:
    data = json.loads(stored)
    if not isinstance(data, dict):
        raise TypeError(data)
    return data
