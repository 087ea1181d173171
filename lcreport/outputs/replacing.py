"""Which existing files an output may replace without `force`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from lcreport.base.errors import InputError, OutputError
from lcreport.core.report import StoredReport
from lcreport.store import archive, saved
from lcreport.store.reviews import is_same_review

HTML_MARK = b'<meta name="generator" content="lcreport '
# What only our files of each kind hold. Those of 0.1.0 hold it too.
_MARKS = {
    ".html": re.escape(HTML_MARK),
    ".md": rb"(?m)^Report [0-9a-f]{16}\b",
    ".csv": rb"\A\W*model,kind,metric,series,x,fold,value,sd\b",
    ".svg": rb'aria-describedby="reading"',
}
_DATES = {
    ".html": rb'<meta name="dcterms.created" content="([\d-]{10})"',
    ".csv": rb",([\d-]{10}),[0-9a-f]{16}\r?\n",
}
_REMEDY = "Choose another output, or give --force to replace it."


def refuse_losses(outputs: Iterable[Path], report: StoredReport, baseline: Path | None) -> None:
    for path in outputs:
        if os.path.isfile(path) and (reason := _loss(path, report, baseline)):  # noqa: PTH113 (never raises)
            raise OutputError(f"{path}: {reason}. {_REMEDY}")


def is_read_only(path: Path) -> bool:
    """The mode counts too, since the administrator may write to anything."""
    return not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222


def _loss(path: Path, report: StoredReport, baseline: Path | None) -> str | None:
    if is_read_only(path):
        return "this file is read-only"
    if path.stat().st_size == 0:  # as `mktemp` leaves it
        return None
    suffix = path.suffix.lower()
    is_archived = baseline is not None and Path(os.path.realpath(path)).is_relative_to(
        os.path.realpath(baseline)
    )
    try:
        if suffix in _MARKS:
            data = saved.read_bytes(path)
            if not re.search(_MARKS[suffix], data):
                return "lcreport did not write this file"
            dated = suffix in _DATES and re.search(_DATES[suffix], data)
            return _other_date(dated[1].decode(), path, report, is_archived) if dated else None
        earlier = archive.heading_of(path)
    except saved.NotAReport:
        return "this file is not a report that lcreport wrote"
    except InputError:
        return "this file cannot be read as a report that lcreport wrote"
    if earlier.date != report.date:
        return _other_date(earlier.date.isoformat(), path, report, is_archived)
    if is_archived and not is_same_review(earlier, report):
        return f"this is another review of that date, “{earlier.series or earlier.title}”"
    return None


def _other_date(date: str, path: Path, report: StoredReport, is_archived: bool) -> str | None:
    """A file that is named for its date is meant to be kept, wherever it lies."""
    if date != report.date.isoformat() and (is_archived or date in path.name):
        return f"this is the report of {date}, and the new one is of {report.date}"
    return None
