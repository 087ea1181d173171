"""The registry of formats. Each gives tables, logs, finished curves or absent models."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from lcreport.curves import Absent, Curve
from lcreport.readers.formats import (
    delimited,
    events,
    json_text,
    mlflow,
    npz,
    parquet,
    per_tag,
    sheets,
    wandb,
)
from lcreport.readers.found import NoCurve
from lcreport.readers.logs import Log
from lcreport.readers.source import Source
from lcreport.readers.table import Table

Item: TypeAlias = Table | Log | Curve | Absent

NOTHING = "no curve is found in it. It needs sizes, steps or parameter values, and scores (see --column)."


class Format(NamedTuple):
    name: str
    matches: Callable[[Source], bool]
    parse: Callable[[Source], Iterable[Item]]


# The first match wins.
FORMATS = (
    Format("events", events.matches, events.parse),
    Format("mlflow", mlflow.is_metric_file, mlflow.parse_metric_file),
    Format("mlflow.db", mlflow.is_database, mlflow.parse_database),
    Format("npz", npz.matches, npz.parse),
    Format("sheets", sheets.matches, sheets.parse),
    Format("parquet", parquet.matches, parquet.parse),
    Format("json", json_text.matches, json_text.parse),
    Format("delimited", delimited.matches, delimited.parse),
)

# Tables whose meaning lies in more than their headings. Each returns nothing for a table that is not its own.
DIALECTS: tuple[Callable[[Table, Source], list[Table]], ...] = (
    wandb.runs,
    per_tag.tensorboard_export,
    per_tag.dvclive,
)

_SEARCHED = [".csv", ".tsv", ".tab", ".txt", ".log", ".dat", ".json", ".jsonl", ".ndjson", ".npz", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".db", ".sqlite"]
_PICKLES = [".pkl", ".pickle", ".joblib", ".pt", ".pth", ".ckpt", ".npy"]


def parse(source: Source) -> tuple[str, Iterator[Item]]:
    """A file's format, and what it holds."""
    if source.request.searching and not (
        source.suffix in _SEARCHED or events.matches(source) or mlflow.is_metric_file(source)
    ):
        raise NoCurve("not a kind of file that holds curves")
    if source.suffix in _PICKLES:
        raise NoCurve(
            f"{source.suffix} files are not read, as they may run code. Save it as JSON, CSV or .npz."
        )
    if not source.head:
        raise NoCurve("it is empty. Try again when the first result is saved.")
    for name, matches, parse_format in FORMATS:
        if matches(source):
            return name, _in_dialect(parse_format(source), source)
    raise NoCurve("it is not in a format that lcreport reads. Save it as CSV or JSON.")


def _in_dialect(items: Iterable[Item], source: Source) -> Iterator[Item]:
    for item in items:
        tables = (dialect(item, source) for dialect in DIALECTS) if isinstance(item, Table) else ()
        yield from next(filter(None, tables), [item])
