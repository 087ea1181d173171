"""CSV, TSV and their kin."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from lcreport.readers.files.opened import CUT_SHORT, OpenFile, batches
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import is_hyperparameter
from lcreport.readers.tables import cells, grid
from lcreport.readers.tables.table import Column, Table, stacked

DELIMITERS = ",\t;| "


def parse(source: OpenFile) -> Iterator[Table]:
    delimiter, first_rows = _sniff(source.opening)
    score, position = grid.find_header(first_rows)
    header = grid.names_of(first_rows[position]) if score else []
    meanings = [source.request.heading(name) for name in header]
    roles = {meaning.role for meaning in meanings}
    if source.request.searching and not _may_hold_curve(source, header, first_rows):
        raise NoCurve("its header names no score, size or step")
    text = source.text()
    is_log = not roles & {"size", "param"} or "step" in roles
    cut = is_log and _is_cut(text, delimiter, len(header))
    end, notes = (text.rfind("\n") + 1, (CUT_SHORT,)) if cut else (len(text), ())
    plain = source.is_long and is_log and position == 0
    if plain and (columns := _read_quickly(text, end, delimiter, header, first_rows[1:], source)):
        yield Table(columns, notes=notes)
        return
    rows, lines = _rows(text[:end], delimiter)
    for table in grid.tables(rows, lines, "," if delimiter == ";" else None):
        yield replace(table, notes=(*table.notes, *notes))


def _may_hold_curve(source: OpenFile, header: list[str], rows: list[grid.Row]) -> bool:
    """Spares a folder search the reading of data sets and console logs."""
    names = header if source.is_long else [*header, *(grid.text_of(row[0]) for row in rows if row)]
    meanings = [source.request.heading(name) for name in names]
    roles = {meaning.role for meaning in meanings}
    has_axis = bool(roles & {"size", "step", "param"}) or any(map(is_hyperparameter, names))
    if not source.is_long:
        return len(header) + len(rows) > 1 and (has_axis or "measure" in roles)
    sided = any(
        meaning.split or "loss" in meaning.name.lower() for meaning in meanings if meaning.role == "measure"
    )
    return sided or (has_axis and "measure" in roles)


def _sniff(opening: str) -> tuple[str, list[grid.Row]]:
    """The delimiter that gives the best header, and the first rows."""
    sample = "".join(islice(io.StringIO(opening, newline=""), grid.HEADER_WITHIN))
    best: tuple[float, str, list[grid.Row]] = (-1.0, ",", [])
    for delimiter in DELIMITERS:
        if (delimiter not in sample and delimiter != ",") or (delimiter == " " and best[0] >= 2):
            continue
        rows = _rows(sample, delimiter)[0]
        score, position = grid.find_header(rows)
        # A sentence splits into known words too, but the rows under it do not split alike.
        below = rows[position + 1 :]
        if delimiter == " " and sum(len(row) == len(rows[position]) for row in below) < len(below) / 2:
            continue
        if len(below) > 1 and not any(cells.is_number(cell) for row in below for cell in row[:200]):
            score = min(score, 1)
        if score > best[0]:
            best = score, delimiter, rows
    return best[1], best[2]


def _rows(text: str, delimiter: str) -> tuple[list[grid.Row], list[int]]:
    """The rows, and the line on which each ends."""
    rows: list[grid.Row]
    if delimiter == " ":
        rows = [line.removeprefix("#").split() for line in text.splitlines()]
        return rows, list(range(1, len(rows) + 1))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, lines = [], []
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num)
    except csv.Error:
        fault = Unreadable if grid.find_header(rows)[0] >= 2 else NoCurve
        raise fault(
            "a cell runs on without end. Look for an unclosed quote.", (lines or [0])[-1] + 1
        ) from None
    return rows, lines


def _is_cut(text: str, delimiter: str, width: int) -> bool:
    """Loggers end every line, so an unfinished one that is short of cells or digits was cut."""
    if text.endswith(("\n", "\r")) or "\n" not in text:
        return False
    *earlier, last = (line.split(delimiter.strip() or None) for line in text[-20_000:].splitlines()[-4:])
    if not earlier or not last or (len(last) == 1 and not cells.is_number(last[0].strip('"'))):
        return False
    if len(last) != len(earlier[-1]):
        return len(last) < min(width, len(earlier[-1]))
    above = [cell for row in earlier if row and cells.is_number(cell := row[-1].strip().strip('"'))]
    if len(above) < 2:
        return False
    cell = last[-1].strip().strip('"')
    if cells.number(cell) is None:
        return True
    if not (above[-1].startswith(cell) or len(cell) <= min(map(len, above)) / 2) or cells.is_blank(cell):
        return False
    # Dropped trailing zeros shorten a number too, but rarely by three digits, or to a bare 0.
    usual, decimals = min(map(_decimals, above)), _decimals(cell)
    return usual - decimals >= 3 or (usual >= 2 and not decimals and above[-1].startswith(cell))


def _decimals(cell: str) -> int:
    return len(cell.replace(",", ".").partition(".")[2])


def _read_quickly(
    text: str, end: int, delimiter: str, header: list[str], sample: list[grid.Row], source: OpenFile
) -> dict[str, Column] | None:
    """A long, regular log through numpy's parser. None if it needs the careful reader."""
    wanted = [
        i for i, name in enumerate(header) if source.request.heading(name).role not in ("aside", "fit_time")
    ]
    sample = [row for row in sample[:-1] if len(row) == len(header)]
    labels = [i for i in wanted if any(cells.number(row[i]) is None for row in sample)]
    figures = [i for i in wanted if i not in labels]
    if not sample or not figures or any("," in cell for row in sample for cell in row if delimiter == ","):
        return None
    shared: dict[str, str] = {}

    def block(batch: str) -> dict[str, Column]:
        columns: dict[str, Column] = {}
        options = {"delimiter": delimiter.strip() or None, "quotechar": '"', "comments": None, "ndmin": 2}
        lines = [line for line in batch.splitlines() if line] if labels else []
        if labels:
            words = np.loadtxt(lines, dtype=object, usecols=labels, **options)  # type: ignore[call-overload]
            for i, column in zip(labels, words.T.tolist(), strict=True):
                columns[header[i]] = [shared.setdefault(word, word) for word in column]
        marked = _marked(batch, delimiter).splitlines()
        if '"' not in batch and delimiter != " " and batch.count(delimiter) > (len(header) - 1) * len(marked):
            raise ValueError("a row has too many cells")
        values = np.loadtxt(marked, usecols=figures, **options)  # type: ignore[call-overload]
        return columns | {header[i]: column for i, column in zip(figures, values.T, strict=True)}

    try:
        columns = stacked(block(batch) for batch in _body(text, end) if batch.strip())
    except ValueError:
        return None
    return {name: columns[name] for name in header if name in columns}


def _body(text: str, end: int) -> Iterator[str]:
    """The batches between the header and `end`, without repeats of the header."""
    position = text.find("\n") + 1
    header = text[:position]
    for batch in batches(text, position):
        yield batch[: max(end - position, 0)].replace("\n" + header, "\n")
        position += len(batch)


def _marked(batch: str, delimiter: str) -> str:
    """Spell blanks as nan and logged NaN as inf, the convention of `cells`."""
    if "n" in batch or "N" in batch:
        batch = batch.replace("nan", "inf").replace("NaN", "inf").replace("NAN", "inf").replace("NA", "nan")
    if delimiter == " ":
        return batch
    if delimiter != "," and "," in batch and cells.decimal_mark(batch[:9999].replace(delimiter, "\n")) == ",":
        if "." in batch:
            raise ValueError("both marks are in use")
        batch = batch.replace(",", ".")
    batch = "\n" + batch.replace("\r", "").replace('""', "").rstrip("\n") + "\n"
    for left, right in ((delimiter, delimiter), (delimiter, delimiter), ("\n", delimiter), (delimiter, "\n")):
        batch = batch.replace(left + right, f"{left}nan{right}")
    return batch[1:]
