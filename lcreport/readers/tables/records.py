"""Records, such as the lines of JSON Lines, to a table: a column for each key."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from lcreport.base import limits
from lcreport.base.english import counted
from lcreport.core.curves import Note
from lcreport.readers.found import NoCurve
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import Column, StatedFacts, Table, check_size

Record: TypeAlias = Mapping[str, Any]

_RARE = 0.01  # a key is rare if less than this share of the records has it
_RARE_KEYS = 200  # so many rare keys are always kept
_RARE_CELLS = 10_000_000  # and more, as long as their columns take no more cells than this
_SHORT = 1000  # records, up to which values stay as they were written


@dataclass
class _Piece:
    """One key's values in one batch of records."""

    rows: range | list[int]
    values: Column
    count: int  # of the records that have the key


def table_of(batches: Iterable[Sequence[Record]], facts: StatedFacts | None = None) -> Table:
    """Numbers become arrays batch by batch, which bounds the memory that a long log takes."""
    pieces: dict[str, list[_Piece]] = defaultdict(list)
    rows = 0
    for records in batches:
        for key, piece in _pieces(records, rows).items():
            pieces[key].append(piece)
        rows += len(records)
    notes: tuple[Note, ...] = ()
    if surplus := _surplus_keys(pieces, rows):
        text = (
            f"Left out, as hardly any record has them: {counted(len(surplus), 'key')}, "
            f"such as {listed(map(quoted, surplus[:2]))}."
        )
        notes = (Note("rare_keys", text),)
    for key in surplus:
        del pieces[key]
    check_size(rows, len(pieces))
    columns = {key: _column(pieces.pop(key), rows) for key in list(pieces)}
    return Table(columns, facts or StatedFacts(), notes=notes)


def flatten(record: Record, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """{"train": {"loss": 1}} becomes {"train/loss": 1}."""
    if depth > limits.NESTING:
        raise NoCurve(f"values are nested more than {limits.NESTING} deep. Save a flatter file.")
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}/", depth + 1)
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _pieces(records: Sequence[Record], start: int) -> dict[str, _Piece]:
    counts = Counter(chain.from_iterable(records))
    # Asking every record for every key would take quadratic time where each record has a key of its own.
    rare: dict[str, list[int]] = {key: [] for key, count in counts.items() if count < _RARE * len(records)}
    if rare:
        for row, record in enumerate(records, start):
            for key in record:
                if key in rare:
                    rare[key].append(row)
    pieces = {}
    for key, count in counts.items():
        if key in rare:
            values = [records[row - start][key] for row in rare[key]]
        else:
            values = [record.get(key) for record in records]
        kinds = set(map(type, values))
        if dict in kinds:
            return _pieces([flatten(record) for record in records], start)
        is_numeric = start + len(records) > _SHORT and kinds <= {int, float, type(None)}
        column = cells.numbers(values, lambda: None) if is_numeric else values
        pieces[key] = _Piece(rare.get(key) or range(start, start + len(records)), column, count)
    return pieces


def _surplus_keys(pieces: dict[str, list[_Piece]], rows: int) -> list[str]:
    """The keys to leave out where very many are rare, as when a key holds the name of an example."""
    counts = {key: sum(piece.count for piece in parts) for key, parts in pieces.items()}
    rare = [key for key, count in counts.items() if count < _RARE * rows]
    if len(rare) <= _RARE_KEYS:
        return []
    rare.sort(key=lambda key: (-counts[key], len(key)))
    repeated = sum(counts[key] > 1 for key in rare)
    return rare[min(repeated, max(_RARE_KEYS, _RARE_CELLS // rows)) :]


def _column(pieces: list[_Piece], rows: int) -> Column:
    if len(pieces[0].rows) == rows:
        return pieces[0].values
    if all(isinstance(piece.values, np.ndarray) for piece in pieces):
        array = np.full(rows, np.nan)
        for piece in pieces:
            at = piece.rows
            array[slice(at.start, at.stop) if isinstance(at, range) else at] = piece.values
        return array
    column: list[Any] = [None] * rows
    for piece in pieces:
        for row, value in zip(piece.rows, cells.as_cells(piece.values), strict=True):
            column[row] = value
    return column
