"""Check a PDF against what holds for every version: its recorded fingerprints, and nothing laid over its pages."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

import pikepdf

from lcreport.base.english import counted
from lcreport.core.report import StoredReport
from lcreport.outputs.verify.findings import Check
from lcreport.outputs.verify.words import words_on
from lcreport.store.fingerprints import FORMAT_1_HASHES, SEAL, Record, annotations_of

# Anything else, such as layers, scripts or an action on opening, can change what a viewer shows.
_PLAIN_ENTRIES = {
    *("/Type", "/Pages", "/Outlines", "/Names", "/Metadata", "/StructTreeRoot", "/MarkInfo", "/Lang", "/AF"),
    *("/ViewerPreferences", "/OutputIntents", "/PageMode", "/PageLayout", "/Version", "/Extensions"),
    *("/AcroForm", "/DSS", "/Perms"),  # which signing adds
    *(SEAL, FORMAT_1_HASHES, "/LCRP_OwnTemplates"),
}
_PLAIN_NAMES = {"/Dests", "/EmbeddedFiles"}
_PLAIN_PAGE_ENTRIES = {
    *("/Type", "/Parent", "/Contents", "/Resources", "/Annots", "/StructParents", "/Tabs"),
    *("/MediaBox", "/CropBox", "/BleedBox", "/TrimBox", "/Rotate"),
}
_PLAIN_LINK_ENTRIES = {
    "/Type",
    "/Subtype",
    "/Rect",
    "/BS",
    "/F",
    "/Contents",
    "/StructParent",
    "/Dest",
    "/A",
    "/P",
}


def check_intact(pdf: pikepdf.Pdf, report: StoredReport, record: Record) -> Check:
    differences = [*_changed_pages(record), *_additions(pdf), *_other_report(pdf, report)]
    for number, page in enumerate(pdf.pages, 1):
        differences += [f"Page {number} {what}." for what in _overlays(page)]
    subject = f"{counted(len(pdf.pages), 'page')}, against the fingerprints that the file records"
    if record.version is None:
        differences += _other_sizes(pdf)
        return Check(
            subject, "the pages, apart from fonts and images, match the file's own record", differences
        )
    return Check(subject, "the pages match the file's own record", differences)


def _changed_pages(record: Record) -> Iterator[str]:
    recorded, found = record.recorded, record.found
    if not recorded:
        yield "The record of its pages was removed."
        return
    changes = difflib.SequenceMatcher(None, recorded, found, autojunk=False).get_opcodes()
    for change, start, end, found_start, found_end in changes:
        if change == "delete":
            yield from (
                f"Page {page + 1} of the original {len(recorded)} is missing." for page in range(start, end)
            )
        elif change != "equal":
            what = "was added" if change == "insert" else "was changed"
            yield from (f"Page {page + 1} {what}." for page in range(found_start, found_end))
            if end - start > found_end - found_start:
                yield f"The file has {len(found)} pages, of an original {len(recorded)}."


def _additions(pdf: Any) -> Iterator[str]:
    root = pdf.Root
    added = (root.keys() - _PLAIN_ENTRIES) | (root.Names.keys() - _PLAIN_NAMES)
    added |= {"/XFA"} & root.get("/AcroForm", {}).keys()
    added |= {"/ViewArea", "/ViewClip", "/PrintArea", "/PrintClip"} & root.get(
        "/ViewerPreferences", {}
    ).keys()
    for key in sorted(added):
        yield f"The file has an entry {key}, which lcreport never writes and which can change what is shown."
    listed = list(root.Names.EmbeddedFiles.get("/Names", []))
    names, files = {str(name) for name in listed[::2]}, {file.objgen for file in listed[1::2]}
    if 2 * len(names) != len(listed) or files != {file.objgen for file in root.get("/AF", [])}:
        yield "Its two lists of attachments disagree, so a viewer may offer other data."
    if root.Pages.get("/Count") != len(pdf.pages):
        yield "The file miscounts its pages, so a viewer may leave some out."


def _other_report(pdf: pikepdf.Pdf, report: StoredReport) -> Iterator[str]:
    text = " ".join(word for page in pdf.pages[:1] for word in words_on(page))
    ids = re.findall(r"\bReport ([0-9a-f]{16})\b", text)
    if ids and report.id not in ids:
        yield f"The pages are those of report {ids[-1]}, and the data is that of {report.id}."


def _overlays(page: Any) -> Iterator[str]:
    entries = page.obj
    if entries.get("/Rotate", 0) != 0:
        yield "was rotated"
    paper, printed = (
        pikepdf.Rectangle(entries.MediaBox),
        pikepdf.Rectangle(entries.get("/TrimBox", entries.MediaBox)),
    )
    if pikepdf.Rectangle(entries.get("/CropBox", entries.MediaBox)) != paper or not printed <= paper:
        yield "was cropped"
    yield from (
        f"has an entry {key} that lcreport never writes"
        for key in sorted(entries.keys() - _PLAIN_PAGE_ENTRIES)
    )
    for note in annotations_of(page):
        if not _is_invisible_link(note):
            yield f"has a {str(note.get('/Subtype')).lstrip('/')} annotation drawn over it"


def _is_invisible_link(note: Any) -> bool:
    """A link with a border or an appearance paints, and can hide a figure."""
    return bool(
        note.get("/Subtype") == "/Link"
        and note.keys() <= _PLAIN_LINK_ENTRIES
        and note.get("/BS", {}).get("/W") == 0
        and ("/A" not in note or (note.A.get("/S") == "/URI" and "/Next" not in note.A))
    )


def _other_sizes(pdf: pikepdf.Pdf) -> list[str]:
    """Format 1 recorded no page's size."""
    return [
        f"Page {number} has another size than the first."
        for number, page in enumerate(pdf.pages, 1)
        if page.mediabox != pdf.pages[0].mediabox
    ]
