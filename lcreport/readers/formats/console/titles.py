"""What the runs of one console log are called."""

import re

from lcreport.readers.formats.console.lines import NO_VALUES, read_line
from lcreport.readers.formats.console.printout import Printout
from lcreport.readers.headings.meaning import split_of
from lcreport.readers.request import Request

_WORD = re.compile(r"(?<![\w.+/-])[^\W\d][\w.+/-]*")
_PROCESS = re.compile(r"(?:rank|worker|gpu|cuda|pid|node|proc(?:ess)?|thread|host)[\W\d_]*", re.IGNORECASE)
_HEADING = re.compile(
    r"""\W*(?:now\ |start(?:ing)?\ )?(?:train(?:ing)?|running|model|arch(?:itecture)?|backbone|experiment)
    (?:\ (?:model|name|for|with|of))*[ :=]+
    (?!\w+ed\b|(?:complete|done|again|starts?|begins|model)\b)([^\W\d](?:[\w.+/-]*\w)?)(?:\ model)?\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_STAGE = re.compile(r"\W*((?:stage|phase) \d+)\b", re.IGNORECASE)
_HEADING_WITHIN = 30  # lines above a run's first epoch


def before_the_epoch(printout: Printout, rows: list[int], request: Request) -> list[str]:
    """The "Fine-tune" of "Fine-tune epoch 1", or the "resnet50" of "resnet50 epoch 1", in each of some rows."""
    titles = [printout.samples[int(printout.layout[row])].title for row in rows]
    return [
        read_line(printout.text_of(row), request).title if re.search(r"\d", title) else title
        for row, title in zip(rows, titles, strict=True)
    ]


def of_whole_runs(printout: Printout, spans: list[tuple[int, int]]) -> list[str] | None:
    """A name for each run from scratch, given the rows of its first and last epoch, if they all have one.

    It opens each line, as in "[resnet50] Epoch 1", or stands above them, as in "Training resnet50".
    """
    openings = [_opening(printout, first) & _opening(printout, last) for first, last in spans]
    shared = set.intersection(*openings)
    in_line = [" ".join(sorted(words - shared)) for words in openings]
    if all(in_line):
        return in_line
    ends = [-1, *(last for _, last in spans)]
    above = [_heading(printout, end, first) for end, (first, _) in zip(ends, spans, strict=False)]
    return above if all(above) else None


def _opening(printout: Printout, row: int) -> set[str]:
    """The words in front of a row's epoch."""
    fields = printout.samples[int(printout.layout[row])].fields
    label = next((each.label for each in fields if each.role == "epoch"), "")
    text = printout.text_of(row)
    words = _WORD.findall(NO_VALUES.sub(" ", text[: max(text.find(label), 0)]))
    return {word for word in words if not split_of(word) and not _PROCESS.fullmatch(word)}


def _heading(printout: Printout, previous_end: int, first: int) -> str:
    for row in range(first - 1, max(previous_end, first - _HEADING_WITHIN), -1):
        text = NO_VALUES.sub("", printout.text_of(row)[:200])
        if found := _HEADING.fullmatch(text) or _STAGE.match(text):
            return found[1]
    return ""
