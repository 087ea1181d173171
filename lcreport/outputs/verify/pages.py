"""Check that a PDF's pages show what its data gives, by setting them again."""

import difflib
import hashlib
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lcreport.base.english import counted, listed
from lcreport.base.errors import OutputError
from lcreport.base.version import VERSION
from lcreport.core.report import StoredReport
from lcreport.outputs.pdf.document import CSS_ATTACHMENT, LOGO_ATTACHMENT, pdf_of
from lcreport.outputs.pdf.finishing import OWN_TEMPLATES, PAGE_HASHES
from lcreport.outputs.pdf.typesetting import MissingFont
from lcreport.outputs.verify.findings import Check
from lcreport.pages.theme import LOGO_TYPES, Logo, Theme
from lcreport.store import saved
from lcreport.wording.text import spelt

CONTEXT = 4  # words
_FIGURE = re.compile(rb"/Figure\s*<<.*?\bEMC\b", re.S)
_VERTEX = re.compile(rb"([-\d.]+) ([-\d.]+) [ml]\b")


class _Shown(NamedTuple):
    """What a PDF shows, each item with its page."""

    typesetter: str  # the library and the fonts, which decide where lines and pages break
    words: list[tuple[str, int]]
    charts: list[tuple[list[tuple[float, float]], int]]


def check_pages(data: bytes, name: str, report: StoredReport, templates: Path | None) -> list[Check]:
    with saved.opened_pdf(data, name) as pdf:
        catalogue: Any = pdf.root_object
        recorded = [str(item) for item in catalogue.get(f"/{PAGE_HASHES}", [])]
        drawings = _drawings(pdf)
        intact = Check(
            f"{counted(len(drawings), 'page')}, against the hashes recorded when they were written",
            [*_changed_pages(drawings, recorded), *_overlays(pdf)],
        )
        own_templates = catalogue.get(f"/{OWN_TEMPLATES}") == True  # noqa: E712 (pypdf's boolean is always truthy)
        theme = _embedded_theme(pdf, templates)

    subject = "the text and charts on the pages, against pages set again from the data"
    subject += " and the embedded stylesheet" * bool(theme.css)
    if report.tool.version != VERSION:
        return [
            intact,
            Check(subject, skipped=f"wording differs by version. Use lcreport {report.tool.version}"),
        ]
    if own_templates and templates is None:
        return [
            intact,
            Check(subject, skipped="it was made with custom templates. Give them with --templates"),
        ]
    try:
        with warnings.catch_warnings(action="ignore", category=MissingFont):
            again = pdf_of(report, theme)
    except OutputError as error:
        return [intact, Check(subject, skipped=str(error))]
    if again == data:
        return [intact, Check(subject)]
    found, expected = _shown(data, name), _shown(again, name)
    differences = _differences(found, expected)
    if differences and found.typesetter != expected.typesetter:
        reason = (
            f"it was set with {found.typesetter}, and here they come out otherwise with {expected.typesetter}"
        )
        return [intact, Check(subject, skipped=reason)]
    return [intact, Check(subject, differences)]


def _drawings(pdf: Any) -> list[bytes]:
    return [b"" if (content := page.get_contents()) is None else content.get_data() for page in pdf.pages]


def _changed_pages(drawings: Sequence[bytes], recorded: Sequence[str]) -> Iterator[str]:
    found = [hashlib.sha256(drawing).hexdigest() for drawing in drawings]
    for change, start, end, found_start, found_end in difflib.SequenceMatcher(
        None, recorded, found, False
    ).get_opcodes():
        if change == "delete":
            yield from (
                f"Page {page + 1} of the original {len(recorded)} is missing." for page in range(start, end)
            )
        elif change != "equal":
            what = "was added" if change == "insert" else "was changed"
            yield from (f"Page {page + 1} {what}." for page in range(found_start, found_end))
            if end - start > found_end - found_start:
                yield f"The file has {len(found)} pages, of an original {len(recorded)}."


def _overlays(pdf: Any) -> Iterator[str]:
    """Links and signatures are expected. Any other annotation is drawn over the page and can hide a figure."""
    for number, page in enumerate(pdf.pages, 1):
        if list(page.cropbox) != list(page.mediabox) or page.mediabox != pdf.pages[0].mediabox:
            yield f"Page {number} was cropped."
        for reference in page.annotations or ():
            note = reference.get_object()
            field = note["/Parent"].get_object() if "/Parent" in note and "/FT" not in note else note
            is_link = note.get("/Subtype") == "/Link" and "/AP" not in note
            if not is_link and field.get("/FT") != "/Sig":
                yield f"Page {number} has a {str(note.get('/Subtype')).lstrip('/')} annotation drawn over it."


def _embedded_theme(pdf: Any, templates: Path | None) -> Theme:
    attachments = pdf.attachments
    logos = (
        Logo(s, attachments[LOGO_ATTACHMENT + s][0]) for s in LOGO_TYPES if LOGO_ATTACHMENT + s in attachments
    )
    css = attachments[CSS_ATTACHMENT][0].decode(errors="replace") if CSS_ATTACHMENT in attachments else ""
    return Theme(next(logos, None), css, templates)


def _typesetter(pdf: Any) -> str:
    fonts = [
        font.get_object() for page in pdf.pages[:1] for font in page["/Resources"].get("/Font", {}).values()
    ]
    names = {str(font.get("/BaseFont")).partition("+")[2] for font in fonts}
    return listed([str(pdf.metadata and pdf.metadata.producer), *sorted(names)])


def _shown(data: bytes, name: str) -> _Shown:
    with saved.opened_pdf(data, name) as pdf:
        shown = _Shown(_typesetter(pdf), [], [])
        for number, (page, drawing) in enumerate(zip(pdf.pages, _drawings(pdf), strict=True), 1):
            shown.words.extend((word, number) for word in page.extract_text().split())
            for figure in _FIGURE.findall(drawing):
                shown.charts.append(
                    ([(round(float(x), 1), round(float(y), 1)) for x, y in _VERTEX.findall(figure)], number)
                )
    return shown


def _differences(found: _Shown, expected: _Shown) -> list[str]:
    differences = list(_text_differences(found.words, expected.words))
    if len(found.charts) != len(expected.charts):
        return [
            *differences,
            f"The pages have {len(found.charts)} figures, and the data gives {len(expected.charts)}.",
        ]
    pairs = zip(found.charts, expected.charts, strict=True)
    return differences + [
        f"Page {page}: a chart is not drawn as the data gives it."
        for (one, page), (other, _) in pairs
        if one != other
    ]


def _text_differences(found: list[tuple[str, int]], expected: list[tuple[str, int]]) -> Iterator[str]:
    pages = max((page for _, page in (*found, *expected)), default=0)
    for page in range(1, pages + 1):
        shown, given = ([word for word, at in words if at == page] for words in (found, expected))
        if _letters(shown) == _letters(given):
            continue
        changes = difflib.SequenceMatcher(None, shown, given, False).get_opcodes()
        _, start, end, given_start, given_end = next(
            change
            for change in changes
            if _letters(shown[change[1] : change[2]]) != _letters(given[change[3] : change[4]])
        )
        yield (
            f"Page {page}, after “{' '.join(shown[max(0, start - CONTEXT) : start])}”: it shows "
            f"“{' '.join(shown[start:end][: 2 * CONTEXT])}”, and the data gives "
            f"“{' '.join(given[given_start:given_end][: 2 * CONTEXT])}”."
        )


def _letters(words: Sequence[str]) -> str:
    """Where lines break, and whether a character had a font, depends on the machine."""
    return "".join(
        character if character.isascii() else spelt(character) for word in words for character in word
    )
