"""Spreadsheets. Each sheet is a table, named for its model where there are several."""

import io
import zipfile
from collections.abc import Iterator

from msgspec.structs import replace

from lcreport.errors import missing_extra
from lcreport.readers import grid
from lcreport.readers.formats.npz import DAMAGED
from lcreport.readers.found import Unreadable
from lcreport.readers.headings import heading, is_listed
from lcreport.readers.source import Source, check_unpacked
from lcreport.readers.table import Table, check_size


def parse(source: Source) -> Iterator[Table]:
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
            check_unpacked(sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data), load_merged_cells=False)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name)
            check_size(sheet.total_height, sheet.total_width)
            sheets[name] = list(sheet.to_python(skip_empty_area=False))
    except Unreadable:
        raise
    except (CalamineError, *DAMAGED):
        raise Unreadable(
            "the workbook is damaged or locked by a password. Save it again, or as CSV."
        ) from None
    return sheets
