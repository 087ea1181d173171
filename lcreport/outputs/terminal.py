"""The report as plain text. Nothing in it depends on colour."""

import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import chain

from lcreport.base.english import counted
from lcreport.core.report import StoredReport
from lcreport.pages import summary
from lcreport.wording import gate, overview
from lcreport.wording.numbers import long_date
from lcreport.wording.text import one_line, shortened, shortened_apart

CELL_WIDTH = 32


def overview_text(
    report: StoredReport, failures: Sequence[str] | None = None, most: int | None = None
) -> str:
    """The summary and, where a gate was run, its result come first."""
    lines = [
        f"{report.title}, {long_date(report.date)}",
        overview.headline(report),
        overview.standing(report),
        overview.since(report),
    ]
    blocks = ["\n".join(one_line(line) for line in lines if line)]
    if failures is not None:
        blocks.append("\n".join([gate_result(failures), *(f"FAIL  {one_line(text)}" for text in failures)]))
    if waivers := gate.waivers(report):
        blocks.append("\n".join(f"Waiver  {one_line(text)}" for text in waivers))
    return "\n\n".join([*blocks, _table(report, most)])


def gate_result(failures: Sequence[str]) -> str:
    return "The check failed." if failures else "The check passed."


def readings_text(report: StoredReport, width: int) -> str:
    """What each card says."""
    from lcreport.pages.cards import all_cards
    from lcreport.pages.comparison import comparison_cards

    blocks = []
    for card in chain(all_cards(report), comparison_cards(report)):
        says = [f"{say.label}: {say.headline} {say.text}" for say in (card.lead, *card.says) if say]
        says += [f"Note: {note.text}" for note in card.notes]
        wrapped = [
            textwrap.fill(one_line(text), width, initial_indent="  ", subsequent_indent="    ")
            for text in says
        ]
        title = ", ".join(filter(None, (card.name, card.kind, card.metric)))
        heading = f"{title}: {card.chip}" if card.chip else title
        blocks.append("\n".join([one_line(heading), *wrapped]))
    return "\n\n".join(blocks)


def _table(report: StoredReport, most: int | None) -> str:
    rows = summary.rows(report, most)
    columns = [[title, *_brief(title, cells)] for title, cells in summary.columns(rows).items()]
    widths = [max(map(_width, column)) for column in columns]
    lines = [
        "  ".join(
            text + " " * (width - _width(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in zip(*columns, strict=True)
    ]
    if more := len(report.models) - len(rows):
        lines.append(f"… and {counted(more, 'less urgent model')}")
    return "\n".join(lines)


def _brief(title: str, cells: Sequence[summary.Cell]) -> list[str]:
    if title in ("Validation", "Target", "Change"):
        texts = [one_line(f"{cell.text} {cell.about}") for cell in cells]
        # These signs grow where a console lacks them, which would break the columns.
        return [shortened(text.replace("≥", ">=").replace("≤", "<="), 2 * CELL_WIDTH) for text in texts]
    texts = shortened_apart([one_line(cell.text) for cell in cells], CELL_WIDTH)
    return [
        f"{text} (tentative)" if cell.detail.startswith("tentative") else text
        for text, cell in zip(texts, cells, strict=True)
    ]


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
