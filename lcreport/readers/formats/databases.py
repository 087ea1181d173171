"""SQLite files, opened read-only."""

import sqlite3
from contextlib import closing
from pathlib import Path


def connect(path: Path) -> sqlite3.Connection:
    # An immutable database gets no side files, but one with a write-ahead log must be read with it.
    has_log = Path(f"{path}-wal").exists()
    return sqlite3.connect(path.as_uri() + ("?mode=ro" if has_log else "?mode=ro&immutable=1"), uri=True)


def tables_in(path: Path | None) -> set[str]:
    """Empty for a database that is piped or damaged."""
    if path is None:
        return set()
    try:
        with closing(connect(path)) as database:
            return {
                name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            }
    except (sqlite3.Error, UnicodeDecodeError):
        return set()
