"""The registry of formats. A format is a module whose `parse(source)` yields items."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TypeAlias

from lcreport.core.curves import Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats import baselines, mmengine, per_tag, ray_tune, wandb
from lcreport.readers.formats.fuller import fuller_record
from lcreport.readers.found import Damaged, NoCurve
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables.table import Table

Item: TypeAlias = Table | Log | MeasuredCurve | Absent

NOTHING = "no curve is found in it. It needs sizes, steps or parameter values, and scores (see --column)."


def _is_events(source: OpenFile) -> bool:
    return source.path is not None and "tfevents" in source.path.name


def _is_mlflow_metric(source: OpenFile) -> bool:
    if source.path is None or "metrics" not in source.path.parts[-6:-1] or source.suffix in _WEIGHTS:
        return False
    return bool(re.match(rb"\d{10,} \S+( -?\d+( \S+)*)?\r?(\n|$)", source.head[:300]))


def _is_workbook(source: OpenFile) -> bool:
    packed = source.head.startswith((b"PK", b"\xd0\xcf\x11\xe0"))
    return packed and (source.suffix in (".xlsx", ".xlsm", ".xls", ".ods") or b"xl/" in source.head)


def _is_json(source: OpenFile) -> bool:
    """It opens as JSON does, or a record stands among its first lines."""
    start = source.opening[:10_000]
    listed = source.suffix == ".json" and start[:1] == "["
    return listed or bool(re.match(r'\s*"?(\{|\[\s*[\[{\]])|(.*\n){1,5}\{".*\}\r?(\n|$)', start))


def _is_database(source: OpenFile) -> bool:
    return source.head.startswith(b"SQLite format 3\0")


def _is_trackio(source: OpenFile) -> bool:
    return _is_database(source) and bool(import_module(f"{__name__}.trackio").matches(source))


def _is_optuna(source: OpenFile) -> bool:
    return _is_database(source) and bool(import_module(f"{__name__}.optuna").matches(source))


def _is_console(source: OpenFile) -> bool:
    if source.suffix in (".json", ".jsonl", ".ndjson"):
        return False
    if "\0" in source.opening[:1000] and source.suffix not in (".log", ".out"):  # rotating a log leaves NULs
        return False
    from lcreport.readers.formats.console.telling import is_console

    return is_console(source, opens_as_json=_is_json(source))


# The first match wins, and only its module is imported. Contents decide where they can: extensions mislead.
FORMATS: dict[str, Callable[[OpenFile], bool]] = {
    "events": lambda source: _is_events(source) or b"\rbrain.Event:" in source.head[:64],
    "mlflow": _is_mlflow_metric,
    "trackio": _is_trackio,
    "optuna": _is_optuna,
    "mlflow_db": _is_database,
    "wandb_run": lambda source: source.head.startswith(b":W&B"),
    "baselines": baselines.matches,
    "npz": lambda source: (
        source.suffix == ".npz" or (source.head[:2] == b"PK" and b".npy" in source.head[:300])
    ),
    "sheets": _is_workbook,
    "parquet": lambda source: source.head.startswith(b"PAR1"),
    "console": _is_console,
    "json_text": _is_json,
    "delimited": lambda source: "\0" not in source.opening[:1000],
}

# Tables whose meaning lies in more than their headings. Each returns nothing for a table that is not its own.
DIALECTS: tuple[Callable[[Table, OpenFile], list[Table]], ...] = (
    wandb.runs,
    per_tag.tensorboard_export,
    per_tag.catboost_errors,
    per_tag.dvclive,
    mmengine.scalars,
    baselines.progress,
    ray_tune.trial,
)

_SEARCHED = re.compile(
    r"\.(csv|tsv|tab|txt|log|out|err|dat|wandb|jsonl?|ndjson|npz|xls[xm]?|ods|parquet|pq|db|sqlite3?)"
)
_WEIGHTS = (".pkl", ".pickle", ".joblib", ".pt", ".pth", ".ckpt")


def parse(source: OpenFile) -> tuple[str, Iterator[Item]]:
    """A file's format, and what it holds."""
    if source.request.searching and not (
        _SEARCHED.fullmatch(source.suffix) or _is_events(source) or _is_mlflow_metric(source)
    ):
        raise NoCurve("not a kind of file that holds curves")
    if source.request.searching and source.path and (fuller := fuller_record(source.path)):
        raise NoCurve(f"{fuller} holds this run")
    if source.suffix in _WEIGHTS:
        raise NoCurve(
            f"{source.suffix} files are not read, as they may run code. Save it as JSON, CSV or .npz."
        )
    if not source.head or source.head.isspace():
        raise Damaged("it is empty. Try again when the first result is saved.")
    for name, matches in FORMATS.items():
        if matches(source):
            return name, _in_dialect(import_module(f"{__name__}.{name}").parse(source), source)
    fault = Damaged if source.suffix in (".csv", ".tsv", ".json", ".jsonl") else NoCurve
    raise fault("it holds NUL bytes, and is in no binary format that lcreport reads. Save it as CSV or JSON.")


def _in_dialect(items: Iterable[Item], source: OpenFile) -> Iterator[Item]:
    for item in items:
        tables = (dialect(item, source) for dialect in DIALECTS) if isinstance(item, Table) else ()
        yield from next(filter(None, tables), [item])
