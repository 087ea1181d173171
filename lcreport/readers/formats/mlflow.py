"""MLflow's file store and its SQLite database."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from lcreport.curves import Floats
from lcreport.readers.formats.delimited import CUT_SHORT
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.logs import Log, Tag
from lcreport.readers.source import Source, decode
from lcreport.readers.steps import Track
from lcreport.readers.table import Facts


def is_metric_file(source: Source) -> bool:
    return _run_folder(source.path) is not None


def parse_metric_file(source: Source) -> Iterator[Log]:
    """Lines of 'timestamp value step' in <run>/metrics/<name>."""
    run = _run_folder(source.path)
    assert run is not None and source.path is not None
    meta = _text(run / "meta.yaml")
    if re.search(r"^lifecycle_stage: deleted", meta, re.MULTILINE):
        raise NoCurve("its run was deleted in MLflow. Restore it there.")
    lines = source.text().split("\n")
    cut = len(lines) > 1 and bool(lines[-1].strip()) and len(lines[-1].split()) < len(lines[-2].split())
    rows = []
    for number, line in enumerate(lines[: len(lines) - cut], 1):
        try:
            if fields := line.split():
                rows.append((float(fields[0]), float(fields[1]), float(fields[2]) if len(fields) > 2 else 0))
        except (ValueError, IndexError):
            raise Unreadable("it is not 'timestamp value step'. Remove the line.", number) from None
    stated = re.search(r"^run_name: *['\"]?(.*?)['\"]?\s*$", meta, re.MULTILINE)
    name = _text(run / "tags" / "mlflow.runName").strip() or (stated[1] if stated else "")
    tag = _tag(source.path.relative_to(run / "metrics").as_posix(), np.array(rows).reshape(-1, 3), source)
    if len(tag.track) < 2 and source.request.searching and tag.heading.split != "val":
        raise NoCurve("it holds a single value")
    facts = Facts(name=name or run.name[:8])
    yield Log([tag], facts, (CUT_SHORT,) if cut else (), run, identity=run.name[:8], needs_steps=True)


def is_database(source: Source) -> bool:
    return source.head.startswith(b"SQLite format 3\0")


def parse_database(source: Source) -> Iterator[Log]:
    import sqlite3

    if source.path is None:
        raise Unreadable("a database cannot be piped. Give its path.")
    # Read-only still makes side files for a write-ahead log; immutable does not, but would miss one.
    pending = source.path.with_name(source.path.name + "-wal").exists()
    try:
        with closing(
            sqlite3.connect(f"{source.path.as_uri()}?mode=ro{'' if pending else '&immutable=1'}", uri=True)
        ) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if not {"runs", "metrics", "tags"} <= tables:
                raise NoCurve("it is a database, but not MLflow's. Export the curve as CSV.")
            names = dict(db.execute("SELECT run_uuid, value FROM tags WHERE key = 'mlflow.runName'"))
            query = (
                "SELECT run_uuid, name FROM runs WHERE lifecycle_stage != 'deleted' ORDER BY start_time, 1"
            )
            runs = db.execute(query).fetchall()
            rows: dict[str, dict[str, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
            for run, key, *row in db.execute(
                "SELECT run_uuid, key, CAST(timestamp AS REAL), "
                "CASE WHEN is_nan THEN NULL ELSE CAST(value AS REAL) END, CAST(step AS REAL) FROM metrics"
            ):
                rows[run][str(key)].append(tuple(row))
    except (sqlite3.Error, UnicodeDecodeError) as error:
        fault = Unreadable if "mlflow" in source.name.lower() else NoCurve
        raise fault(f"the database cannot be read ({error}). Copy it again, or export CSV.") from None
    for run, name in runs:
        tags = [_tag(key, np.array(values, dtype=float), source) for key, values in sorted(rows[run].items())]
        if any(len(tag.track) > 1 for tag in tags):
            facts = Facts(name=str(names.get(run) or name or str(run)[:8]))
            yield Log(tags, facts, identity=str(run)[:8], needs_steps=True)


def _run_folder(path: Path | None) -> Path | None:
    if path is None or "metrics" not in path.parts[-6:-1]:
        return None
    stores = (folder.parent for folder in path.parents[:5] if folder.name == "metrics")
    return next(
        (run for run in stores if re.fullmatch("[0-9a-f]{32}", run.name) or (run / "meta.yaml").is_file()),
        None,
    )


def _text(path: Path) -> str:
    return decode(path.read_bytes()) if path.is_file() and path.stat().st_size < 2**16 else ""


def _tag(name: str, rows: Floats, source: Source) -> Tag:
    """From rows of time, value and step. Some versions write an old row again at the end."""
    rows = rows[np.lexsort((rows[:, 2], rows[:, 0]))]
    rows = rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))[: len(rows)]]
    clock, y, x = rows.T
    if len(x) > 1 and not x.any():  # log_metric was called without a step
        x = np.arange(len(x), dtype=float)
    return Tag(name, source.request.heading(name), Track(x, y, clock))
