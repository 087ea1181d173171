"""The report as plain text. Nothing in it depends on colour."""

import textwrap
import unicodedata
from collections.abc import Sequence

from lcreport.base.english import counted
from lcreport.core.report import StoredReport
from lcreport.pages import summary
from lcreport.wording import gate, overview
from lcreport.wording.numbers import long_date
from lcreport.wording.text import one_line, shortened

CELL_WIDTH = 32


def overview_text(report: StoredReport, most: int | None = None) -> str:
    rows = summary.rows(report, most)
    columns = [
        [title, *(_brief(title, cell) for cell in cells)] for title, cells in summary.columns(rows).items()
    ]
    widths = [max(map(_width, column)) for column in columns]
    table = [
        "  ".join(
            text + " " * (width - _width(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in zip(*columns, strict=True)
    ]
    if more := len(report.models) - len(rows):
        table.append(f"… and {counted(more, 'less urgent model')}")
    waivers = [f"Waiver  {one_line(text)}" for text in gate.waivers(report)]
    lines = [f"{report.title}, {long_date(report.date)}", overview.headline(report), overview.since(report)]
    return "\n".join([*(one_line(line) for line in lines if line), "", *table, *waivers])


def readings_text(report: StoredReport, width: int) -> str:
    """What each card says."""
    from lcreport.pages.review import all_cards

    blocks = []
    for card in all_cards(report):
        says: Sequence[str] = [f"{say.label}: {say.headline} {say.text}" for say in card.says]
        says = [*says, *(f"Note: {note.text}" for note in card.notes)]
        wrapped = [
            textwrap.fill(one_line(text), width, initial_indent="  ", subsequent_indent="    ")
            for text in says
        ]
        blocks.append(
            "\n".join([one_line(f"{', '.join(filter(None, (card.name, card.kind)))}: {card.chip}"), *wrapped])
        )
    return "\n\n".join(blocks)


def _brief(title: str, cell: summary.Cell) -> str:
    text = cell.text
    if title in ("Validation", "Target"):
        text = f"{text} {cell.detail}"
    elif title == "Verdict" and cell.detail.startswith("tentative"):
        return shortened(one_line(text), CELL_WIDTH) + " (tentative)"
    return shortened(one_line(text), 2 * CELL_WIDTH if title == "Validation" else CELL_WIDTH)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
