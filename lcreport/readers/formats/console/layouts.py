"""Tell from the kinds of line in a text without a header whether it is console output."""

import re
from collections import Counter

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats.console import ultralytics
from lcreport.readers.formats.console.lines import is_measure, read_line
from lcreport.readers.formats.console.records import ZEROED, one_to_a_line
from lcreport.readers.formats.console.scanning import as_lines, table_header


def names_its_numbers(source: OpenFile, *, opens_as_json: bool) -> bool:
    """Whether more of the first lines name their numbers than stand in a table's columns."""
    text = as_lines(source.opening)
    if "_mem" in text and ultralytics.HEADER.search(text):
        return True
    for printed in text[:5000].split("\n")[:30]:
        # Names of several words, aligned by spaces, cannot be split as a CSV's are.
        if re.fullmatch(r"[^\t|,;\d]*\w  +\w[^\t|,;\d]*", printed):
            names = table_header(read_line(printed, source.request), source.request)
            if any(" " in name for name in names):
                return True
    shapes = Counter(one_to_a_line(text.encode(errors="replace")).translate(ZEROED).split(b"\n"))
    named = rows = scored = 0
    counted = False
    for shape, count in shapes.most_common(300):
        line = read_line(shape[:1000].decode(errors="replace"), source.request)
        if opens_as_json and re.search(r'"\s*:|^[\s\[\]{},]*$', line.text):
            rows += count
            continue
        counted = counted or any(each.role != "value" for each in line.fields)
        has_score = any(is_measure(source.request.heading(each.label)) for each in line.fields)
        if has_score and len(line.unnamed) <= len(line.fields):
            scored += count
        if len(line.unnamed) < sum(each.role != "bare" for each in line.fields):
            named += count
        elif len(line.unnamed) + len(line.fields) > 1 and not line.is_bar:
            rows += count
    if counted and scored >= 3 and source.suffix not in (".csv", ".tsv"):
        return True
    if source.suffix in (".log", ".out", ".err") and not opens_as_json and rows < 2:
        return True
    return named >= max(rows, 2) or (source.is_long and not rows and not opens_as_json)
