"""Console output: lines of names and numbers, whichever program printed them.

Every text file is asked whether it is console output, so the reader is imported only when one may be.
"""

from collections.abc import Iterator

from lcreport.readers.files.opened import OpenFile
from lcreport.readers.runs.logs import Log
from lcreport.readers.tables.table import Table


def parse(source: OpenFile) -> Iterator[Log | Table]:
    from lcreport.readers.formats.console.reading import items_in

    return items_in(source)
