"""Cells to numbers, however they were typed.

Within the readers NaN is a blank cell, and infinity is any value that was logged but is not finite.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from lcreport.core.values import Floats

BLANKS = frozenset(
    ("", "na", "n/a", "n.a.", "#n/a", "<na>", "null", "none", "no log", "-", "--", "–", "—", "?")
)
_USUAL_BLANKS = frozenset(("", "NA", None))
_FAILED = frozenset(("#div/0!", "#num!", "#value!", "∞", "-∞"))
_MULTIPLES = {"%": 0.01, "k": 1e3, "K": 1e3, "M": 1e6, "b": 1e9, "B": 1e9, "T": 1e12}
_WRAPPED = re.compile(r"(?:tensor|tf\.Tensor|array|(?:np|numpy)\.\w+)\(\[?([^,\])]*).*|\[([^,\s]*)\]")
_SPACES = str.maketrans({"−": "-", "–": "-"} | dict.fromkeys("'’\u00a0\u202f\u2009", " "))
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{2,3}})*[{mark}]\d{{3}}") for mark in "., "}
# A number whose last mark cannot be a thousands separator: 0,5 or 12,50 or 1.234,567.
_DECIMAL = {
    mark: re.compile(
        rf"^[-+− ]*(?:(?:0?|\d{{4,}}|\d[\d{other} ]{{0,30}}[{other} ]\d{{3}})[{mark}]\d+"
        rf"|\d+[{mark}](?:\d{{1,2}}|\d{{4,}}|\d+(?=[eE])))(?:[eE][-+]?\d+)?\s?%? *$",
        re.MULTILINE,
    )
    for mark, other in (".,", ",.")
}


class BadCell(ValueError):
    def __init__(self, row: int, cause: str, remedy: str = "Write a plain number such as 1234.5.") -> None:
        super().__init__(cause)
        self.row = row
        self.remedy = remedy


def decimal_mark(text: str) -> str | None:
    """The decimal mark that some line of the text proves."""
    return next((mark for mark in ".," if mark in text and _DECIMAL[mark].search(text)), None)


def joined(cells: Sequence[Any]) -> str:
    return "\n".join([cell for cell in cells if isinstance(cell, str)])


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in BLANKS)


def number(cell: Any) -> float | None:
    """One cell's value on its own evidence, or None if it is no number."""
    try:
        return _number(cell, (decimal_mark(cell) if isinstance(cell, str) else None) or ".")
    except ValueError:
        return None


def is_number(cell: Any) -> bool:
    value = number(cell)
    return value is not None and not math.isnan(value)


def numbers(cells: Sequence[Any], table_mark: Callable[[], str | None], *, counts: bool = False) -> Floats:
    """A column's values. `table_mark` settles 1,234 where the column cannot; `counts` are sizes or steps."""
    text = joined(cells)
    if counts and "/" in text:  # epoch 3/50
        cells = [
            re.sub(r"(?<=\d) ?/ ?\d+\s*$", "", cell) if isinstance(cell, str) else cell for cell in cells
        ]
    mark: str | None = "."
    if "," in text or "." in text:
        mark = decimal_mark(text) or _unproven_mark(text, table_mark(), counts)
    plain = cells
    if mark == "," and "." not in text:
        plain = [cell.replace(",", ".") if isinstance(cell, str) else cell for cell in cells]
    if mark == "." or plain is not cells:
        with suppress(ValueError, TypeError, OverflowError):
            return plain_numbers(plain)
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = math.nan if cell is None else _number(cell, mark)
        except ValueError:
            unsure = mark is None and is_number(cell)
            cause = "and its comma may mark decimals or thousands" if unsure else "not a number"
            raise BadCell(row, cause) from None
    if "%" in text:
        for row in np.flatnonzero(np.isfinite(values) & (np.abs(values) > 1)).tolist():
            if "%" not in str(cells[row]):
                raise BadCell(row, "among percentages", "Write % on every value or on none.")
    return values


def plain_numbers(cells: Sequence[Any]) -> Floats:
    """The values of cells that are blank or as Python's `float` takes them. Any other cell raises its error."""
    try:
        return logged(np.fromiter(map(float, cells), float, len(cells)))
    except (ValueError, TypeError):
        filled = [row for row, cell in enumerate(cells) if cell not in _USUAL_BLANKS]
        if len(filled) == len(cells):
            raise
    values = np.full(len(cells), np.nan)
    values[filled] = plain_numbers([cells[row] for row in filled])
    return values


def logged(values: Floats) -> Floats:
    """Values of which none is blank, so that a NaN among them was logged."""
    return np.where(np.isfinite(values), values, np.inf)


def as_cells(column: list[Any] | Floats) -> list[Any]:
    """A column as a list, with None for each blank."""
    if isinstance(column, list):
        return column
    return [None if math.isnan(value) else value for value in column.tolist()]


def refuse_unproven_points(cells: Sequence[Any]) -> None:
    """Between semicolons, and with nothing else to tell, 2.303 is as likely two thousand as two."""
    for row, cell in enumerate(cells):
        if isinstance(cell, str) and _GROUPED["."].fullmatch(cell.strip()):
            remedy = "Separate the columns with commas, or write the numbers without thousands separators."
            raise BadCell(row, "and its point may mark decimals or thousands", remedy)


def _unproven_mark(text: str, table_mark: str | None, counts: bool) -> str | None:
    """The decimal mark of a column in which every mark is followed by three digits."""
    seen = "," if "," in text else "."
    if counts and (table_mark is None or re.search(r"^ *[1-9]\d\d? *$", text, re.MULTILINE)):
        return "." if seen == "," else ","  # 500 beside 1.000
    return table_mark or (None if seen == "," else ".")


def _number(cell: Any, mark: str | None) -> float:
    if isinstance(cell, str):
        if is_blank(cell):
            return math.nan
        value = _parse(cell.strip(), mark)
    elif cell is None:
        return math.nan
    else:
        try:
            value = float(cell[0] if isinstance(cell, list) and len(cell) == 1 else cell)
        except OverflowError:
            return math.inf
        except TypeError:
            raise ValueError(cell) from None
    return value if math.isfinite(value) else math.inf


def _parse(text: str, mark: str | None) -> float:
    if mark == "." and text[-1].isdigit() and text.replace(".", "", 1).isdigit():
        return float(text)
    if text.lower() in _FAILED:
        return math.inf
    if wrapped := _WRAPPED.fullmatch(text):
        return float(wrapped[1] or wrapped[2] or "")
    text = unicodedata.normalize("NFKC", text).translate(_SPACES).strip()
    if text.startswith("(") and text.endswith(")") and "," not in text.replace(mark or ".", ""):
        text = "-" + text[1:-1]  # a spreadsheet's accounting format
    multiple = _MULTIPLES.get(text[-1:], 1.0)
    text = text[:-1].rstrip() if multiple != 1 else text
    mark = decimal_mark(text) or mark
    whole, point, fraction = text.partition(mark or ".")
    for separator in (" ", "." if mark == "," else ","):
        if _GROUPED[separator].fullmatch(whole) and (mark or separator == " " or whole.count(",") > 1):
            whole = whole.replace(separator, "")
    value = float(whole + ("." if point else "") + fraction)
    return float(f"{value * multiple:.15g}") if multiple != 1 else value
