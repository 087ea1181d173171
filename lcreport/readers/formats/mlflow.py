"""MLflow's file store."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lcreport.core.values import Floats
from lcreport.readers.files.opened import CUT_SHORT, OpenFile, decode
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import StatedFacts


def parse(source: OpenFile) -> Iterator[Log]:
    """Lines of 'timestamp value step' in <run>/metrics/<name>."""
    run = _run_folder(source.path)
    if run is None or source.path is None:
        raise NoCurve("it is not in the metrics folder of an MLflow run. Give the run's folder.")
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
    tag = tag_of(source.path.relative_to(run / "metrics").as_posix(), np.array(rows).reshape(-1, 3), source)
    if len(tag.track) < 2 and source.request.searching and tag.heading.split != "val":
        raise NoCurve("it holds a single value")
    facts = StatedFacts(name=name or run.name[:8])
    yield Log(
        [tag], facts, (CUT_SHORT,) if cut else (), run, identity=run.name[:8], timed=True, needs_steps=True
    )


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


def tag_of(name: str, rows: Floats, source: OpenFile) -> Tag:
    """From rows of time, value and step. Some versions write an old row again at the end."""
    rows = rows[np.lexsort((rows[:, 2], rows[:, 0]))]
    rows = rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))[: len(rows)]]
    clock, y, x = rows.T
    if len(x) > 1 and not x.any():  # log_metric was called without a step
        x = np.arange(len(x), dtype=float)
    return Tag(name, source.request.heading(name), Track(x, y, clock))
