"""Find the names and numbers of a whole log.

Lines that differ only in their digits have one shape, and their numbers stand at the same places. So each
shape is read once, and numpy cuts the numbers out of all its lines together.
"""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.base.english import counted
from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.files.opened import CUT_SHORT
from lcreport.readers.formats.console.fields import Field, Line, Role
from lcreport.readers.formats.console.lines import counter_role, is_measure, read_line
from lcreport.readers.formats.console.printout import Marks, Printout, Rows, merged
from lcreport.readers.formats.console.records import ZEROED, names_a_loss, one_to_a_line, record_starts
from lcreport.readers.formats.console.sides import only_in_remarks, second_at_a_step, side_below
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.request import Request
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import Table

_WIDEST = 80  # bytes of one name or number
_TOO_VARIED = "Keep only the lines with the scores, or pick them with --pattern."


class _Key(NamedTuple):
    role: Role
    label: str
    repeat: int  # how often the line has already printed this name
    sided: bool
    is_share: bool


def as_lines(text: str) -> str:
    """Without colours, and with each frame of a progress bar on a line of its own."""
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
    text = re.sub("\b\b*", "\n", text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    text = text.replace("\u00a0", " ")
    return re.sub(r"<[\d:?]+,[^\]\n]{0,1000}\](?=.)", "\\g<0>\n", text)  # what follows a tqdm bar


def numbers(label: str, role: Role, texts: list[str]) -> Floats:
    """Numbers in any spelling, by the rules of a table's cells."""
    return Table({label: texts}).numbers(label, counts=role != "value")


def _shapes_of(data: bytes) -> tuple[list[bytes], Rows]:
    """The shapes, and which of them each row has."""
    shapes: dict[bytes, int] = defaultdict(lambda: len(shapes))
    shape_of = np.fromiter(map(shapes.__getitem__, data.translate(ZEROED).split(b"\n")), dtype=np.intp)
    if len(shapes) > limits.CONSOLE_SHAPES:
        raise NoCurve(f"it has over {limits.CONSOLE_SHAPES:,} kinds of line, the limit. {_TOO_VARIED}")
    return list(shapes), shape_of


def scan(text: str, request: Request) -> Printout:
    data = text.encode(errors="replace")
    shapes, shape_of = _shapes_of(data)
    if any(map(record_starts, shapes)):
        data = one_to_a_line(data)
        shapes, shape_of = _shapes_of(data)
    notes = _too_long(shapes, shape_of)
    lengths = np.array([len(shape) for shape in shapes])
    widths = lengths[shape_of]
    starts = np.cumsum(widths + 1) - widths - 1
    firsts = starts[np.diff(np.maximum.accumulate(shape_of), prepend=-1) > 0]
    lines = _read_shapes(
        [data[start : start + size] for start, size in zip(firsts.tolist(), lengths.tolist(), strict=True)],
        request,
    )
    blank = len(lines)
    lines.append(Line(""))
    cut = _is_cut(shapes, shape_of)
    if cut:
        shape_of[-1] = blank
    # "Best iteration is:" announces the line of an earlier step.
    announces = np.array([line.is_remark and line.text.rstrip().endswith(":") for line in lines])
    recalled = {}
    for row in (np.flatnonzero(announces[shape_of[:-1]]) + 1).tolist():
        if shape_of[row] != blank and lines[shape_of[row]].fields:
            recalled[row] = read_line(data[starts[row] : starts[row] + widths[row]].decode(), request)
            shape_of[row] = blank

    layouts: dict[object, int] = defaultdict(lambda: len(layouts))
    layout_of = [
        layouts[line.is_bar, line.title, *((each.role, each.label) for each in line.fields)] for line in lines
    ]
    printout = Printout(
        marks={},
        layout=np.array(layout_of)[shape_of],
        is_bar=np.array([line.is_bar for line in lines])[shape_of],
        samples=dict(zip(layout_of[::-1], lines[::-1], strict=True)),
        recalled=recalled,
        notes=[*notes, CUT_SHORT] if cut else notes,
        text_of=lambda row: data[starts[row] : starts[row] + widths[row]].decode(),
    )
    found = _cut_out(data, starts, shape_of, lines, request)
    parts = defaultdict(list)
    for key, marks in _with_sides(found, printout, lines, shape_of, request):
        parts[key.role, key.label].append(marks)
        if key.is_share:
            printout.shares.add(key.label)
    printout.marks = {key: merged(*same) for key, same in parts.items()}
    printout.notes += only_in_remarks(lines, printout, request)
    return printout


def _too_long(shapes: list[bytes], shape_of: Rows) -> list[Note]:
    lost = [at for at, shape in enumerate(shapes) if len(shape) > limits.CONSOLE_LINE and names_a_loss(shape)]
    if not lost:
        return []
    lines = counted(int(np.isin(shape_of, lost).sum()), "line")
    text = f"Left out, as longer than {limits.CONSOLE_LINE:,} bytes: {lines} with a loss. --pattern reads any line."
    return [Note("long_lines_dropped", text)]


def _read_shapes(texts: list[bytes], request: Request) -> list[Line]:
    lines: list[Line] = []
    header: list[str] = []
    for text in texts:
        line = read_line(text.decode(), request) if len(text) <= limits.CONSOLE_LINE else Line("")
        header = table_header(line, request) or header
        is_row = header and all(each.role == "bare" for each in line.fields)
        if is_row and (fields := _under(header, line.text, request)):
            line = Line(line.text, fields)
        lines.append(line)
    return lines


def table_header(line: Line, request: Request) -> list[str]:
    """The names above a printed table, such as "Iter   Train Loss   Remaining Time"."""
    if line.fields or line.unnamed:
        return []
    names = re.split(r"\s*\|\s*|\s*\t\s*|  +", line.text.strip(" |\t"))
    counted = any(counter_role(name, request) for name in names[:2])
    return names if counted and any(is_measure(request.heading(name)) for name in names) else []


def _under(header: list[str], text: str, request: Request) -> list[Field]:
    printed = list(re.finditer(r"[^\s|]+", text))
    if len(printed) != len(header):
        return []
    fields = []
    for name, cell in zip(header, printed, strict=True):
        if number := re.fullmatch(r"(-?\d+\.?\d*(?:e[-+]?\d+)?|nan|inf)(?:/(\d+))?", cell[0]):
            end = cell.start() + number.end(1)
            total = (end + 1, cell.end()) if number[2] else None
            fields.append(Field(name, counter_role(name, request) or "value", (cell.start(), end), total))
    return fields


def _is_cut(shapes: list[bytes], shape_of: Rows) -> bool:
    """An unfinished last line is the beginning of a shape seen before."""
    last = shapes[-1]
    is_new = shape_of[-1] == len(shapes) - 1 and np.count_nonzero(shape_of == shape_of[-1]) == 1
    return bool(is_new and last.strip() and any(shape.startswith(last) for shape in shapes[:-1]))


def _cut_out(
    data: bytes, starts: Rows, shape_of: Rows, lines: list[Line], request: Request
) -> list[tuple[_Key, Marks]]:
    windows = sliding_window_view(np.frombuffer(data + bytes(_WIDEST), dtype=np.uint8), _WIDEST)
    found = []
    for key, places in _places(lines).items():
        table = np.zeros((len(lines), 7), dtype=np.intp)
        table[list(places)] = list(places.values())
        rows = np.flatnonzero((table[:, 1] > 0)[shape_of])
        shapes, at = shape_of[rows], starts[rows]
        start, end, total_start, total_end, name_start, name_end, percent = table.T
        try:
            values = _floats(key, _texts(windows, at + start[shapes], (end - start)[shapes]))
        except Unreadable:
            if len(rows) > 1 and (key.role != "value" or is_measure(request.heading(key.label))):
                raise
            continue  # "Parameters: 9,587" is ambiguous too, but is no part of a curve
        totals = np.full(len(rows), np.nan)
        if (has := total_end[shapes] > 0).any():
            widths = (total_end - total_start)[shapes[has]]
            totals[has] = _floats(key, _texts(windows, at[has] + total_start[shapes[has]], widths))
        if key.role == "value":  # 9828/10000 and 98.28% are 0.9828
            divisors = np.where(totals > 0, totals, np.where(percent[shapes], 100, 1))
            with np.errstate(invalid="ignore"):
                values = values / divisors
        marks = Marks(rows, values, totals)
        if re.search(r"\d", key.label) and name_end.any():
            names = _texts(windows, at + name_start[shapes], (name_end - name_start)[shapes])
            found += _by_name(key, marks, names)
        else:
            found.append((key, marks))
    return found


def _places(lines: list[Line]) -> dict[_Key, dict[int, list[int]]]:
    """For each name and shape, the bytes at which its number, total and name start and end."""
    places: dict[_Key, dict[int, list[int]]] = defaultdict(dict)
    for shape, line in enumerate(lines):
        for each in line.fields:
            key = _Key(
                each.role,
                each.label,
                0,
                each.sided,
                each.role == "value" and bool(each.percent or each.total),
            )
            while shape in places[key]:
                key = key._replace(repeat=key.repeat + 1)
            edges = [*each.span, *(each.total or (0, 0)), *each.name]
            if not line.text.isascii():
                edges = [len(line.text[:edge].encode()) for edge in edges]
            places[key][shape] = [*edges, each.percent]
    if len(places) > limits.CONSOLE_NAMES:
        raise NoCurve(f"it prints over {limits.CONSOLE_NAMES:,} names, the limit. {_TOO_VARIED}")
    return places


def _texts(windows: NDArray[np.uint8], starts: Rows, widths: Rows) -> NDArray[np.bytes_]:
    widest = int(np.clip(widths.max(initial=1), 1, _WIDEST))
    letters = windows[:, :widest][starts]
    if widths.min(initial=widest) < widest:
        letters[np.arange(widest) >= widths[:, None]] = 0
    return letters.view(f"S{widest}").ravel()


def _floats(key: _Key, texts: NDArray[Any]) -> Floats:
    is_new = np.append(True, texts[1:] != texts[:-1])[: len(texts)]  # epochs and totals seldom change
    try:
        values: Floats = texts[is_new].astype(float)[np.cumsum(is_new) - 1]
    except ValueError:
        return numbers(
            key.label or "the counter", key.role, [text.decode(errors="replace") for text in texts]
        )
    return cells.logged(values)


def _by_name(key: _Key, marks: Marks, names: NDArray[np.bytes_]) -> list[tuple[_Key, Marks]]:
    """acc@1 and acc@5 have one shape, and are two names."""
    if (names == names[:1]).all():
        return [(key, marks)]
    spellings, owners = np.unique(names, return_inverse=True)
    found = []
    for position, spelling in enumerate(spellings[: limits.CONSOLE_NAMES]):
        own = re.findall(r"\d+", spelling.decode(errors="replace"))
        pieces = re.split(r"\d+", key.label)
        digits = [*own[max(len(own) - len(pieces) + 1, 0) :], *[""] * len(pieces)]
        label = "".join(piece + number for piece, number in zip(pieces, digits, strict=False))
        found.append((key._replace(label=label), marks[owners == position]))
    return found


def _with_sides(
    found: list[tuple[_Key, Marks]], printout: Printout, lines: list[Line], shape_of: Rows, request: Request
) -> list[tuple[_Key, Marks]]:
    """Under "Validation:" or "Val loss: 0.3", a plain "Accuracy: 0.9" is a validation score too."""
    sides = ("", "val", "test")
    said = np.array([side_below(line, request) for line in lines])[shape_of]
    setter = np.maximum.accumulate(np.where(said >= 0, np.arange(len(said)), 0))
    titles = np.where(np.array([not line.fields for line in lines])[shape_of], said, 0).clip(0)
    counters = [marks for key, marks in found if key.role != "value"]
    known = {request.heading(key.label) for key, _ in found}
    result = []
    for key, marks in found:
        if key.role == "bare":
            key = key._replace(label=str(key.repeat))
        if key.sided or request.heading(key.label).role not in ("measure", "unknown"):
            result.append((key, marks))
            continue
        above = setter[marks.rows]
        side = np.where(np.diff(above, prepend=-1) > 0, said[above].clip(0), 0)  # only the first one below
        side[printout.is_bar[marks.rows]] = 0
        if any(request.heading(f"{word} {key.label}") in known for word in sides[1:]):
            # Where the log also says val_loss, a kind of line that is ever plain training is always so.
            layouts = printout.layout[marks.rows]
            side[np.isin(layouts, layouts[side == 0])] = 0
        if not side.any():
            side = second_at_a_step(marks, titles, counters)
        for number in np.flatnonzero(np.bincount(side)):
            label = f"{sides[number]} {key.label}".strip()
            result.append((key._replace(label=label), marks[side == number]))
    return result
