"""What a console log says about how its run ended."""

import re

from lcreport.readers.formats.console.lines import is_measure, read_line
from lcreport.readers.request import Request

_STOPPED = re.compile(r"early.?stop|stop\w* early|\bstopping\.|overfitting detector|trainer to stop", re.I)
_NOT_STOPPED = re.compile(r"did not meet|count|stop\w*\W+(patience\W+)?\d+ ?(/|out of|of)|stop\w* ?=", re.I)
_CLOSING = 20_000  # characters at the end of a log in which it may say why it stopped
_LAST_LINES = 10  # are looked at where counters and scores never share a line
_FINISHED = re.compile(
    r"training (is )?(complete|finished|done)|finished training|^fit \d+ trees|^(done|finished)\W*$", re.I
)


def stopped_early(text: str, request: Request, *, short_of_budget: bool) -> bool:
    """Whether it says so below its last counted score, or says that it is done with steps to spare."""
    lines = text[-_CLOSING:].split("\n")
    closing = _below_last_score(lines, request)
    if any(_STOPPED.search(line) and not _NOT_STOPPED.search(line) for line in closing):
        return True
    finished = [line for line in lines if _FINISHED.search(line)]  # several are the ends of epochs
    return short_of_budget and len(finished) == 1 and finished[0] in closing


def _below_last_score(lines: list[str], request: Request) -> list[str]:
    """The lines from the last one that has a counter and a score."""
    for position in reversed(range(1, len(lines))):
        if lines[position - 1].rstrip().endswith(":"):  # "Best iteration is:"
            continue
        fields = read_line(lines[position][:1000], request).fields
        if any(each.role != "value" for each in fields) and any(
            is_measure(request.heading(each.label)) for each in fields
        ):
            return lines[position:]
    return lines[-_LAST_LINES:]
