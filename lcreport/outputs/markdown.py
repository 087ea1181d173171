"""The first page as Markdown, for a pull-request comment or a job summary."""

import re
from collections.abc import Sequence

from lcreport.core.report import StoredReport
from lcreport.pages import summary
from lcreport.wording import gate, overview
from lcreport.wording.numbers import long_date
from lcreport.wording.text import one_line

_MARKUP = re.compile(r"[\\`*_\[\]|~#$!]|(?<=www)\.|:(?=//|\w+:)")
_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"}
)  # the last mentions nobody


def markdown_of(report: StoredReport, failures: Sequence[str] | None = None) -> str:
    byline = " · ".join(filter(None, (long_date(report.date), report.owner)))
    blocks = [f"# {escaped(report.title)}", escaped(byline), f"**{escaped(overview.headline(report))}**"]
    blocks.append(overview.standing(report))
    if since := overview.since(report):
        blocks.append(escaped(since))
    if failures is not None:
        blocks += ["**The check failed.**", _bullets(failures)] if failures else ["**The check passed.**"]

    columns = summary.columns(summary.rows(report))
    lines = [
        list(columns),
        ["---"] * len(columns),
        *zip(*(map(_cell, cells) for cells in columns.values()), strict=True),
    ]
    blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    if waivers := gate.waivers(report):
        blocks += ["## Waivers", _bullets(waivers)]
    if absences := summary.absences(report):
        blocks += ["## What could not be judged", _bullets(absences)]
    return "\n\n".join([*blocks, f"Report {report.id}"]) + "\n"


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)


def _cell(cell: summary.Cell) -> str:
    text = f"**{escaped(cell.text)}**" if cell.alert and cell.text else escaped(cell.text)
    return f"{text} ({escaped(cell.detail)})" if cell.detail else text


def _bullets(texts: Sequence[str]) -> str:
    # A name such as "1. Ridge" or "- x" must not start a list of its own.
    return "\n".join("- " + re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", escaped(text)) for text in texts)
