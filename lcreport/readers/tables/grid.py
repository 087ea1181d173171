"""Rows of cells, from a text file or a sheet, to tables: find the header and what surrounds the data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import Any, TypeAlias

from lcreport.core.curves import Note
from lcreport.readers.found import Damaged, NoCurve, Unreadable
from lcreport.readers.headings.meaning import heading, is_hyperparameter, key_of
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import Column, StatedFacts, Table, check_size, stacked

Row: TypeAlias = Sequence[Any]

HEADER_WITHIN = 50  # rows
_SPREAD = re.compile(r"\s*(?:±|\+/-|\+-)\s*|(?<=[\d%]) \((?=\d+[.,]\d+ ?%?\)$)")
_SETTING = re.compile(r"[:=] +\S|=")  # as in a title: "Batch size: 50"
_TOTALS = ("Total", "TOTAL", "total", "Total:", "Totals", "Grand Total", "Sum")
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|avg|best|final|test|overall|min|max|std)\W*", re.I)


def text_of(cell: Any) -> str:
    return "" if cell is None else " ".join(str(cell).replace("\ufeff", "").split())


def header_score(row: Row) -> float:
    """How much a row looks like a curve's header."""
    names = [name for name in map(text_of, row[:200]) if name]
    if not names or sum(name[0].isdigit() and cells.is_number(name) for name in names) >= len(names) / 2:
        return 0
    short = [name for name in names if len(name.split()) <= 6 and not _SETTING.search(name)]
    known = sum(heading(name).role != "unknown" or is_hyperparameter(name) for name in short)
    return known + len(names) / 1000


def find_header(rows: Sequence[Row]) -> tuple[float, int]:
    """The best header among the first rows: its score and its position."""
    best, numeric = (0.0, 0), 0
    for position, row in enumerate(rows[:HEADER_WITHIN]):
        if _has_numbers(row):
            numeric += 1
            if best[0] >= 2 and numeric > 3:
                break
        elif (score := header_score(row)) > best[0]:
            best, numeric = (score, position), 0
    return best


def names_of(header: Row) -> list[str]:
    """Column names, made unique."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = text_of(cell).removeprefix("# ") if position == 0 else text_of(cell)
        name = name or f"Unnamed: {position}"
        names[f"{name}.{position}" if name in names else name] = None
    return list(names)


def tables(rows: list[Row], lines: Sequence[int], usual_mark: str | None = None) -> Iterator[Table]:
    score, start = find_header(rows)
    if _is_sideways(rows, score):
        turned: list[Row] = list(zip_longest(*filter(any, rows)))
        yield from _titled(_blocks(turned, [0] * len(turned), 0), usual_mark)
    elif score and len(edges := _neighbour_edges(rows[start])) > 2:
        for left, right in pairwise(edges):
            blocks = _blocks([row[left:right] for row in rows], lines, start)
            above = [text_of(cell) for row in rows[:start][-1:] for cell in row[left:right]]
            name = next(filter(None, above), f"Table {edges.index(left) + 1}")
            yield from (replace(table, facts=StatedFacts(name=name)) for table in _titled(blocks, usual_mark))
    elif score:
        yield from _titled(_blocks(rows, lines, start), usual_mark)
    else:
        yield from _titled([_by_position(rows, lines)], usual_mark)


def _by_position(rows: list[Row], lines: Sequence[int]) -> "_Block":
    """Numbers without a header, whose columns are called 1, 2 and so on."""
    filled = [(row, line) for row, line in zip(rows, lines, strict=True) if any(map(text_of, row))]
    if not filled or any(
        cells.number(cell) is None for row, _ in filled[:HEADER_WITHIN] for cell in row[:200]
    ):
        raise NoCurve(
            "there is no header row. Add one that names the columns, such as train_size,val_score or epoch,val_loss."
        )
    if len(filled) == 1 and len(filled[0][0]) > 3:  # one series, saved along a line
        filled = [([cell], filled[0][1]) for cell in filled[0][0] if text_of(cell)]
    block = _Block([str(number + 1) for number in range(max(len(row) for row, _ in filled))], "")
    block.rows, block.lines = [row for row, _ in filled], [line for _, line in filled]
    return block


def _neighbour_edges(header: Row) -> list[int]:
    """Where tables that stand side by side begin, known by their repeated axis, and where the last one ends."""
    names = [key_of(text_of(cell)) for cell in header]
    axis = next((text_of(cell) for cell in header if text_of(cell)), "")
    is_axis = heading(axis).role in ("size", "step", "param")
    starts = [position for position, name in enumerate(names) if is_axis and name == key_of(axis)]
    return [*starts, len(names)] if all(b - a > 1 for a, b in pairwise([*starts, len(names)])) else []


def _has_numbers(row: Row) -> bool:
    return any(map(cells.is_number, row[:200]))


def _is_sideways(rows: list[Row], score: float) -> bool:
    """Names down the first column, and the points along the rows."""
    filled = [row for row in rows[:HEADER_WITHIN] if any(row)]
    if score >= 2 or len(rows) > HEADER_WITHIN or not filled or not all(_has_numbers(r[1:]) for r in filled):
        return False
    return len(filled[0]) > 2 and header_score([row[0] for row in filled]) >= 2


class _Block:
    """A header and the rows under it."""

    def __init__(self, header: Row, title: str) -> None:
        self.header = header
        self.title = title
        self.rows: list[Row] = []
        self.lines: list[int] = []
        self.passed: list[int] = []  # the lines of summary rows

    def columns(self) -> dict[str, Column]:
        width = len(self.header)
        if all(len(row) == width + 1 and row[-1] for row in self.rows) and self._has_row_names():
            self.header, width = ["", *self.header], width + 1
        check_size(len(self.rows), width)
        for row, line in zip(self.rows, self.lines, strict=True):
            if len(row) > width and any(map(text_of, row[width:])):
                message = f"{len(row)} cells stand under {width} headings. Quote any cell with a comma in it."
                raise Unreadable(message, line)
        columns = zip(names_of(self.header), zip_longest(*self.rows), strict=False)
        return {name: part for whole, column in columns for name, part in _with_spread(whole, list(column))}

    def drop_summaries(self) -> None:
        """Rows such as 'mean' in a column of sizes, steps or folds, and a closing 'Total'."""
        counters = [
            position
            for position, name in enumerate(map(text_of, self.header))
            if heading(name).role in ("size", "step", "fold") and key_of(name) != "split"
        ]
        summaries = set()
        for position in counters:
            column = [row[position] if len(row) > position else None for row in self.rows]
            words = {cell for cell in column if isinstance(cell, str)}
            if found := set(filter(_SUMMARY.fullmatch, words)):
                summaries |= {
                    index for index, cell in enumerate(column) if isinstance(cell, str) and cell in found
                }
        totals = [index for index, row in enumerate(self.rows) if row[0] in _TOTALS]
        if totals == [len(self.rows) - 1]:
            summaries.update(totals)
        if summaries:
            self.passed = [self.lines[index] for index in sorted(summaries)]
            self.rows = [row for index, row in enumerate(self.rows) if index not in summaries]
            self.lines = [line for index, line in enumerate(self.lines) if index not in summaries]

    def _has_row_names(self) -> bool:
        """R writes no heading over its row numbers."""
        return [row[0] for row in self.rows] == [str(n + 1) for n in range(len(self.rows))] and (
            heading(text_of(self.header[0])).role != "step"
        )


def _blocks(rows: list[Row], lines: Sequence[int], start: int) -> list[_Block]:
    above = [text for row in rows[:start] for text in map(text_of, row) if text]
    block = _Block(rows[start], " ".join(above))
    if start and header_score(rows[start - 1]) >= 2 and _are_statistics(rows[start]):
        block.header = _joined_header(rows[start - 1], rows[start])
    blocks, title = [block], ""
    anchor = None  # a column that held a plain number in the row above, which spares most rows a closer look
    for row, line in zip(rows[start + 1 :], lines[start + 1 :], strict=True):
        if anchor is None or len(row) <= anchor or not str(row[anchor])[:1].isdigit() or not row[0]:
            texts = [text for text in map(text_of, row) if text]
            if not texts:
                continue
            if texts[0].startswith("#") or not (_has_numbers(row) or _is_wordy_data(row, block)):
                if not block.rows and (_are_statistics(row) or _names_the_index(block.header, row)):
                    block.header = _joined_header(block.header, row)
                elif header_score(row) >= max(2, header_score(block.header) / 2):
                    blocks.append(block := _Block(row, title))
                    title = ""
                else:
                    title = " ".join(texts)
                continue
            anchor = next((i for i, cell in enumerate(row) if str(cell)[:1].isdigit()), None)
        block.rows.append(row)
        block.lines.append(line)
    for block in blocks:
        block.drop_summaries()
    if title and not any(block.rows for block in blocks):
        raise Damaged(
            "its lines are no table: none holds a plain number under the header. "
            "Save a row of numbers for each size or step, such as 100,0.85 under train_size,val_score."
        )
    if not any(block.rows for block in blocks):
        _require_header(rows, start)
    return [block for block in blocks if block.rows] or blocks[:1]


def _require_header(rows: list[Row], start: int) -> None:
    """A line with nothing under it may be a log that has only begun. Say so if it is something else."""
    if sum(map(_has_numbers, rows[:start])) > 1:
        raise Damaged(
            "its numbers have no header above them. Add one, such as epoch,val_loss, as the first line."
        )
    names = [text_of(cell) for cell in rows[start]]
    if header_score(rows[start]) < 1 or any(re.search(r"(?<![\w@:.-])\d+\.\d|[{}<]", name) for name in names):
        raise Damaged(
            f"it holds no table, only text such as {quoted(' '.join(names))}. "
            "Save a header, such as epoch,val_loss, and a row of numbers for each step or size."
        )


def _is_wordy_data(row: Row, block: _Block) -> bool:
    """A row of data with lists or with means ± SDs, and so without a plain number."""
    return len(row) == len(block.header) > 1 and any(re.match(r"\[?[-\d.]+[\s,±]", str(c)) for c in row[1:])


def _are_statistics(row: Row) -> bool:
    """The second line of a two-line header, as pandas writes for groupby().agg()."""
    names = [name for name in map(text_of, row[1:]) if name]
    return len(names) > 1 and all(
        name.lower() in ("mean", "std", "sd", "sem", "min", "max") for name in names
    )


def _names_the_index(header: Row, row: Row) -> bool:
    return all(not (text_of(a) and text_of(b)) for a, b in zip(header, row, strict=False)) and any(row)


def _joined_header(upper: Row, lower: Row) -> list[str]:
    names, last = [], ""
    for above, below in zip_longest(map(text_of, upper), map(text_of, lower), fillvalue=""):
        last = above or last
        names.append(f"{last} {below}".strip() if below else above)
    return names


def _with_spread(name: str, column: list[Any]) -> Iterator[tuple[str, Column]]:
    """A column of '0.85 ± 0.02' or '0.85 (0.02)' is two. In '85 ± 2%', the sign is meant for both."""
    if not any(
        isinstance(cell, str) and _SPREAD.search(cell) and cell[0] in "-0123456789" for cell in column[:5]
    ):
        yield name, column
        return
    parts = [[*_SPREAD.split(text_of(cell), maxsplit=1), ""] for cell in column]
    name = _SPREAD.split(name)[0]
    signs = ["%" if "%" in "".join(part) else "" for part in parts]
    for title, side in ((name, 0), (f"{name} std", 1)):
        figures = [part[side].strip("()% ") for part in parts]
        yield title, [figure and figure + sign for figure, sign in zip(figures, signs, strict=True)]


def _titled(blocks: list[_Block], usual_mark: str | None) -> Iterator[Table]:
    """A repeated header continues the table. Under a title of its own, it starts another."""
    groups: list[list[_Block]] = []
    for block in blocks:
        if block.title or not groups:
            groups.append([])
        groups[-1].append(block)
    for group in groups:
        title = group[0].title
        name = title if len(groups) > 1 and len(title) <= 40 else ""
        notes = []
        if passed := [line for block in group for line in block.passed]:
            notes.append(Note("summary_rows", f"Summary rows are left out: line {listed(passed)}."))
        if len(groups) > 1 and name != title:
            notes.append(Note("several_tables", f"One of {len(groups)} tables, headed {quoted(title)}."))
        lines = [line for block in group for line in block.lines]
        columns = stacked(block.columns() for block in group)
        yield Table(columns, StatedFacts(name=name), lines, tuple(notes), usual_mark)
