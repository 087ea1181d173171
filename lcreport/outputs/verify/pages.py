"""Check that a PDF's pages show what its data gives, by setting them again and comparing the two files."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pikepdf

from lcreport.base.english import counted
from lcreport.base.errors import OutputError
from lcreport.base.version import VERSION
from lcreport.core.report import StoredReport
from lcreport.outputs.pdf.document import CSS_ATTACHMENT, LOGO_ATTACHMENT, pdf_of
from lcreport.outputs.pdf.typesetting import MissingFont, NoPango
from lcreport.outputs.verify.findings import Check
from lcreport.outputs.verify.intact import check_intact
from lcreport.outputs.verify.meaning import FingerprintsByMeaning
from lcreport.outputs.verify.words import first_difference, words_on
from lcreport.pages.theme import LOGO_TYPES, Logo, Theme
from lcreport.store import saved
from lcreport.store.fingerprints import record_of

_PARTS = {
    "drawing": "it is not drawn as the data gives it",
    "resources": "its fonts, images or colours differ",
    "annotations": "its links or annotations differ",
    "frame": "its size, rotation or other settings differ",
}


def check_pages(
    data: bytes, name: str, report: StoredReport, stored: bytes, templates: Path | None, *, is_trusted: bool
) -> list[Check]:
    """The pages are always set again. What the file says of itself never turns a difference into a full pass."""
    with saved.opened_pdf(data, name) as pdf:
        record = record_of(pdf, report.format)
        intact = check_intact(pdf, report, record)
        theme = _embedded_theme(pdf, templates)

    check = Check(
        "the pages, against pages set again from the data", "the pages show that data", is_essential=True
    )
    if theme.css:
        check = check._replace(
            claim=f"{check.claim} through the file's own {CSS_ATTACHMENT}, which can hide or add text"
        )
    try:
        with warnings.catch_warnings(action="ignore", category=MissingFont):
            again = pdf_of(report, theme, (), stored)
    except NoPango as error:
        return [intact, check._replace(skipped=str(error))]
    except OutputError as error:
        return [intact, check._replace(differences=[f"They cannot be set again. {error}"])]
    if again == data:
        return [intact, check]

    with saved.opened_pdf(data, name) as found, pikepdf.open(io.BytesIO(again)) as expected:
        differences = list(_differences(found, expected))
        if not differences:
            return [intact, check]
        set_by = record.version or report.tool.version
        if record.version is None or (_is_earlier(set_by) and _is_earlier(report.tool.version)):
            reason = f"it says that lcreport {set_by} set them, and only that version sets them alike"
            return [intact, check._replace(skipped=reason)]
        if is_trusted and _letters(found) == _letters(expected):
            reason = "their text is the same, but this machine sets it otherwise than the signer's did"
            return [intact, check._replace(skipped=reason)]
        hints = list(_hints(found, expected, set_by, templates))
    return [intact, check._replace(differences=[*hints, *differences])]


def _is_earlier(version: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d{1,9}", text)[:3]]

    return bool(numbers(version)) and numbers(version) < numbers(VERSION)


def _embedded_theme(pdf: pikepdf.Pdf, templates: Path | None) -> Theme:
    logos = [
        Logo(suffix, data)
        for suffix in LOGO_TYPES
        if (data := saved.attachment(pdf, LOGO_ATTACHMENT + suffix))
    ]
    css = saved.attachment(pdf, CSS_ATTACHMENT) or b""
    return Theme(logos[0] if logos else None, css.decode(errors="replace"), templates)


def _differences(found: pikepdf.Pdf, expected: pikepdf.Pdf) -> Iterator[str]:
    if len(found.pages) != len(expected.pages):
        yield f"The file has {counted(len(found.pages), 'page')}, and the data gives {len(expected.pages)}."
    shown, given = FingerprintsByMeaning(found), FingerprintsByMeaning(expected)
    pages_differ = False
    for index, (one, other) in enumerate(zip(shown.pages(), given.pages(), strict=False)):
        if one == other:
            continue
        pages_differ = True
        if wording := first_difference(words_on(found.pages[index]), words_on(expected.pages[index])):
            yield f"Page {index + 1}, {wording}."
        else:
            parts = (text for part, text in _PARTS.items() if getattr(one, part) != getattr(other, part))
            yield f"Page {index + 1}: {'; '.join(parts)}."
    if not pages_differ:
        stated = _beside_the_pages(given)
        yield from (
            f"Its {part} differ." for part, value in _beside_the_pages(shown).items() if value != stated[part]
        )


def _beside_the_pages(prints: FingerprintsByMeaning) -> dict[str, object]:
    root: Any = prints.pdf.Root

    def bookmarks(items: Sequence[Any]) -> list[object]:
        return [
            (item.title, prints.of(item.destination), prints.of(item.action), bookmarks(item.children))
            for item in items
        ]

    return {
        "colour profiles": prints.of(root.get("/OutputIntents")),
        "tags for screen readers": prints.of(root.get("/StructTreeRoot")),
        "links' targets": prints.of(root.Names.get("/Dests")),
        "bookmarks": bookmarks(prints.pdf.open_outline().root),
        "title and author": [prints.of(prints.pdf.docinfo.get(key)) for key in ("/Title", "/Author")],
    }


def _letters(pdf: pikepdf.Pdf) -> list[str]:
    return ["".join(words_on(page)) for page in pdf.pages]


def _hints(found: pikepdf.Pdf, expected: pikepdf.Pdf, set_by: str, templates: Path | None) -> Iterator[str]:
    """Innocent causes, each with the way to rule it out. A forger could claim any of them."""
    if set_by != VERSION:
        yield f"If lcreport {set_by} set the pages, as the file says, verify it with that version."
    producer = found.docinfo.get("/Producer")
    if producer != expected.docinfo.get("/Producer"):
        yield f"If {producer} set the pages, as the file says, verify it with that installed."
    if templates is None:
        yield "If the report was made with custom templates, give them with --templates."
