"""Spreadsheets. Each sheet is a table, named for its model where there are several."""

import io
import re
import zipfile
from collections.abc import Iterator

from msgspec.structs import replace

from lcreport.base.errors import missing_extra
from lcreport.readers.files.opened import OpenFile, check_unpacked
from lcreport.readers.formats.npz import DAMAGED
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import heading, is_listed
from lcreport.readers.tables import grid
from lcreport.readers.tables.table import Table, check_size


def parse(source: OpenFile) -> Iterator[Table]:
    sheets = {name: rows for name, rows in _sheets(source.data).items() if grid.find_header(rows)[0] >= 1}
    scored = sum(grid.find_header(rows)[0] >= 2 for rows in sheets.values())
    for name, rows in sheets.items():
        for table in grid.tables(rows, range(1, len(rows) + 1)):
            meaning = heading(name)
            if meaning.role == "measure" and is_listed(meaning.name):
                table.facts = replace(table.facts, metric=meaning.name, split=meaning.split or "")
            elif scored > 1:
                table.facts = replace(table.facts, name=", ".join(filter(None, [name, table.facts.name])))
            yield table


def _sheets(data: bytes) -> dict[str, list[grid.Row]]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook
    except ImportError:
        raise Unreadable(missing_extra("reading spreadsheets", "xlsx")) from None
    sheets: dict[str, list[grid.Row]] = {}
    try:
        if data.startswith(b"PK"):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            sheets[name] = list(sheet.to_python(skip_empty_area=False))
    except Unreadable:
        raise
    except (CalamineError, *DAMAGED):
        raise Unreadable(
            "the workbook is damaged or locked by a password. Save it again, or as CSV."
        ) from None
    return sheets


def _check_archive(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would fill the memory."""
    check_unpacked(sum(info.file_size for info in archive.infolist()))
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            filled = set(re.findall(rb'<c r="([A-Z]{1,3})[0-9]+"[^>/]*>', xml))
            columns = max(
                (sum((letter - 64) * 26**i for i, letter in enumerate(c[::-1])) for c in filled), default=0
            )
            check_size(
                max(map(int, re.findall(rb'<c r="[A-Z]+([0-9]{1,9})"[^>/]*>', xml)), default=0), columns
            )
