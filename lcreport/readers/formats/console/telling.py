"""Tell console output from a table or JSON."""

import re
from itertools import pairwise

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats import python_text
from lcreport.readers.request import Request

_TITLE_LINES = 10


def is_console(source: OpenFile, *, opens_as_json: bool) -> bool:
    if _has_header(source.opening, source.request):
        return False
    if python_text.NAMED_LIST.match(source.opening) and python_text.named_lists(source.text()):
        return False
    from lcreport.readers.formats.console.layouts import names_its_numbers

    return names_its_numbers(source, opens_as_json=opens_as_json)


def _has_header(text: str, request: Request) -> bool:
    """Whether known names stand above a row of as many cells, at the top or under a title."""
    lines = re.split(r"\r\n?|\n", text.lstrip(), maxsplit=_TITLE_LINES + 2)[: _TITLE_LINES + 2]
    for position, (header, row) in enumerate(pairwise(lines)):
        if re.search(r"[:=]|(?<![\w@.-])\d", header) or ":" in row[:12]:
            continue
        for delimiter in (",", ";", "\t", "|") if position else (",", ";", "\t", "|", None):
            names, cells = header.split(delimiter), row.split(delimiter)
            fits = len(names) <= len(cells) if delimiter else len(names) == len(cells)
            if fits and sum(request.heading(name).role != "unknown" for name in names[:100]) >= 2:
                return True
    return False
