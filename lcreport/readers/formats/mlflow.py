"""MLflow's file store: mlruns/<experiment>/<run>/metrics/<name>."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from lcreport.core.values import Floats
from lcreport.readers.files.opened import CUT_SHORT, OpenFile
from lcreport.readers.files.sidecars import read_settings, small_text
from lcreport.readers.formats.mlflow_runs import STOPPING, Dataset, RunRecord, log_of
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables import cells

_RUN_ID = re.compile("[0-9a-f]{32}")


def parse(source: OpenFile) -> Iterator[Log]:
    folder = _run_folder(source.path)
    if folder is None or source.path is None:
        raise NoCurve(
            "it is not in the metrics folder of an MLflow run. Give the run's folder as MLflow wrote it."
        )
    name = source.path.relative_to(folder / "metrics").as_posix()
    if name in STOPPING:
        raise NoCurve("it says where early stopping ended the run. Give the run's folder.")
    lines = source.text().split("\n")
    if folder.parent.name == "models":
        _refuse_copy(folder, name, lines[0])
    run = _record(folder, _last_change(folder))
    if run is None:
        raise NoCurve("its run was deleted in MLflow. Restore it there.")
    # MLflow ends every line, so an unfinished one that is short of fields was cut.
    is_cut = len(lines) > 1 and 0 < len(lines[-1].split()) < len(lines[-2].split())
    if is_cut:
        lines.pop()
    log = log_of(run, {name: _rows(lines)}, source.request)
    log.run = folder
    if is_cut:
        log.notes += (CUT_SHORT,)
    yield log


def _run_folder(path: Path | None) -> Path | None:
    if path is None:
        return None
    stores = (folder.parent for folder in path.parents[:5] if folder.name == "metrics")
    return next((run for run in stores if _RUN_ID.fullmatch(run.name) or (run / "meta.yaml").is_file()), None)


def _refuse_copy(model: Path, name: str, line: str) -> None:
    """A logged model repeats the metrics of the run whose id follows the step."""
    for run in filter(_RUN_ID.fullmatch, line.split()[3:4]):
        if (model.parent.parent / run / "metrics" / name).is_file():
            raise NoCurve(f"it repeats a metric of the run {run}. Give that run's folder.")


def _rows(lines: list[str]) -> dict[Dataset, Floats]:
    """Lines of 'timestamp value step', which may go on with a dataset's name and digest."""
    rows: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    for number, line in enumerate(lines, 1):
        if not (fields := line.split(maxsplit=3)):
            continue
        try:
            row = float(fields[0]), float(fields[1]), float(fields[2]) if len(fields) > 2 else 0
        except (ValueError, IndexError):
            raise Unreadable("it is not 'timestamp value step'. Remove the line.", number) from None
        rows[fields[3].strip() if len(fields) > 3 else ""].append(row)
    found = {}
    for ending, figures in rows.items():
        name, _, digest = re.sub(f"^{_RUN_ID.pattern} ?", "", ending).rpartition(" ")
        found[Dataset(name, digest)] = np.array(figures)
    return found


def _last_change(run: Path) -> tuple[int, ...]:
    parts = (run / name for name in ("meta.yaml", "params", "tags", "metrics", "inputs"))
    return tuple(part.stat().st_mtime_ns if part.exists() else 0 for part in parts)


@lru_cache(maxsize=4)  # each of a run's metrics asks for it
def _record(run: Path, last_change: tuple[int, ...]) -> RunRecord | None:
    """None for a deleted run."""
    meta = read_settings(run / "meta.yaml", as_text=True)
    if meta.get("lifecycle_stage") == "deleted":
        return None
    params = (path for path in sorted((run / "params").rglob("*")) if path.is_file())
    stopping = {}
    for name in STOPPING:
        last_line = small_text(run / "metrics" / name).strip().rpartition("\n")[2]
        for value in filter(cells.is_number, last_line.split()[1:2]):
            stopping[name] = cells.number(value) or 0.0
    return RunRecord(
        identity=run.name,
        name=small_text(run / "tags" / "mlflow.runName").strip() or str(meta.get("run_name") or ""),
        params={path.relative_to(run / "params").as_posix(): small_text(path).strip() for path in params},
        autologged_by=small_text(run / "tags" / "mlflow.autologging").strip(),
        stopping=stopping,
        contexts=dict(_contexts(run)),
    )


def _contexts(run: Path) -> Iterator[tuple[Dataset, str]]:
    for path in sorted(run.glob("inputs/*/meta.yaml")):
        link = read_settings(path, as_text=True)
        identity, tags = str(link.get("source_id")), link.get("tags")
        if identity.isalnum() and isinstance(tags, dict) and "mlflow.data.context" in tags:
            about = read_settings(run.parent / "datasets" / identity / "meta.yaml", as_text=True)
            yield Dataset(str(about.get("name")), str(about.get("digest"))), str(tags["mlflow.data.context"])
