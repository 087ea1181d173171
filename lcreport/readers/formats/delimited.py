"""CSV, TSV and their kin."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from lcreport.core.curves import Note
from lcreport.readers.files.opened import CUT_SHORT, OpenFile, batches, refuse_merge_markers
from lcreport.readers.formats import python_text
from lcreport.readers.found import Damaged, NoCurve, Unreadable
from lcreport.readers.headings.meaning import is_hyperparameter
from lcreport.readers.tables import cells, grid
from lcreport.readers.tables.table import Column, Table, check_size, stacked

DELIMITERS = ",\t;| "
_BLOCK = 512  # rows: few enough to stay in the processor's cache


def parse(source: OpenFile) -> Iterator[Table]:
    if source.suffix == ".json" and re.search(r'^\s*[\[{]\s*("|$)', source.opening[:1000], re.MULTILINE):
        raise Damaged("it is not valid JSON, as text stands above its opening bracket. Remove that text.", 1)
    if python_text.NAMED_LIST.match(source.opening) and (lists := python_text.named_lists(source.text())):
        yield Table(lists)
        return
    delimiter, first_rows = _sniff(source.opening)
    score, position = grid.find_header(first_rows)
    header = grid.names_of(first_rows[position]) if score else []
    meanings = [source.request.heading(name) for name in header]
    roles = {meaning.role for meaning in meanings}
    if source.request.searching and not _may_hold_curve(source, header, first_rows):
        raise NoCurve("its header names no score, size or step")
    text = source.text()
    refuse_merge_markers(text, is_curve=lambda: score >= 2)
    is_log = not roles & {"size", "param"} or "step" in roles
    cut = is_log and _is_cut(text, delimiter, len(header))
    notes: tuple[Note, ...] = ()
    if cut:
        text, notes = text[: text.rfind("\n") + 1], (CUT_SHORT,)
    is_plain = source.is_long and is_log and score > 0 and position == 0
    if is_plain and (columns := _regular_columns(text, delimiter, header, first_rows[1:-1])):
        yield Table(columns, notes=notes)
        return
    rows, lines = _numbered_rows(text, delimiter)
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
    is_one_series = "step" in roles and len(header) <= 3  # as trackers keep a learning rate
    return sided or is_one_series or (has_axis and "measure" in roles)


def _sniff(opening: str) -> tuple[str, list[grid.Row]]:
    """The delimiter that gives the best header, and the first rows."""
    sample = "".join(islice(io.StringIO(opening, newline=""), grid.HEADER_WITHIN))
    best: tuple[float, str, list[grid.Row]] = (-1.0, ",", [])
    for delimiter in DELIMITERS:
        if (delimiter not in sample and delimiter != ",") or (delimiter == " " and best[0] >= 2):
            continue
        rows = _numbered_rows(sample, delimiter)[0]
        score, position = grid.find_header(rows)
        # A sentence splits into known words too, but the rows under it do not split alike.
        below = rows[position + 1 :]
        if delimiter == " " and sum(len(row) == len(rows[position]) for row in below) < len(below) / 2:
            continue
        if len(below) > 1 and not any(cells.is_number(cell) for row in below for cell in row[:200]):
            score = min(score, 1)
        if not score and rows and all(cells.is_number(cell) for cell in rows[0][:200]):
            score = 0.5  # plain numbers without a header count for more than a header of unknown words
        if score > best[0]:
            best = score, delimiter, rows
    return best[1], best[2]


def _reader(text: str, delimiter: str) -> Any:
    """The rows. Columns that are lined up with spaces may also be set apart by tabs, and headed by '#'."""
    lines: Iterator[str] = chain.from_iterable(io.StringIO(batch, newline="") for batch in batches(text))
    if delimiter == " ":
        lines = (line.removeprefix("#").replace("\t", " ").strip() for line in lines)
        return csv.reader(lines, delimiter=" ", skipinitialspace=True, quoting=csv.QUOTE_NONE)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _numbered_rows(text: str, delimiter: str) -> tuple[list[grid.Row], list[int]]:
    """The rows, and the line on which each ends."""
    reader = _reader(text, delimiter)
    rows: list[grid.Row] = []
    lines = []
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num)
    except csv.Error:
        fault = Unreadable if grid.find_header(rows)[0] >= 2 else Damaged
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


def _filled_columns(text: str, delimiter: str, header: list[str]) -> dict[str, Column] | None:
    """A log with a plain number in every cell, which numpy reads twice as fast. None for any other."""
    lines = chain.from_iterable(batch.split("\n") for batch in batches(text))
    try:
        values = np.loadtxt(
            lines, delimiter=delimiter.strip(" ") or None, comments=None, skiprows=1, ndmin=2
        ).T
        check_size(values.shape[1], len(values))
        return {name: cells.logged(column) for name, column in zip(header, values, strict=True)}
    except ValueError:
        return None


def _regular_columns(
    text: str, delimiter: str, header: list[str], sample: list[grid.Row]
) -> dict[str, Column] | None:
    """A long log's columns, turned into numbers a block at a time, so that its cells are never all in memory.

    None if it holds anything but a header and full rows, which `grid` then has to make sense of.
    """
    sample = [row for row in sample if len(row) == len(header)]
    is_label = [any(cells.number(cell) is None for cell in column) for column in zip(*sample, strict=True)]
    mark = cells.decimal_mark(cells.joined(list(chain.from_iterable(sample))))
    if all(is_label) or (mark is None and delimiter == ";"):
        return None
    if not any(is_label) and mark != "," and (filled := _filled_columns(text, delimiter, header)):
        return filled

    def converted(column: tuple[str, ...]) -> Column:
        if mark != ",":
            with suppress(ValueError):
                return cells.plain_numbers(column)
        return cells.numbers(column, lambda: mark)

    def blocks() -> Iterator[dict[str, Column]]:
        reader = _reader(text, delimiter)
        headings = next(reader)
        while rows := list(islice(reader, _BLOCK)):
            if [] in rows or headings in rows:
                rows = [row for row in rows if row and row != headings]
            if rows:
                columns = zip(header, is_label, zip(*rows, strict=True), strict=True)
                yield {
                    name: list(map(sys.intern, column)) if labels else converted(column)
                    for name, labels, column in columns
                }

    try:
        return stacked(blocks())
    except Unreadable:
        raise
    except (ValueError, csv.Error):
        return None
