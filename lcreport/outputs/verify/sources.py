"""Check the original files, in a folder or attached to the PDF, against their recorded hashes."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path

from lcreport.base.english import counted
from lcreport.core.curves import Source
from lcreport.core.privacy import without_host
from lcreport.core.report import StoredReport
from lcreport.outputs.verify.findings import Check
from lcreport.store import saved

ORIGINALS = "the original files are unchanged"


def check_originals(report: StoredReport, folder: Path | None) -> Check:
    subject = counted(len(report.sources), "original source file")
    if folder is None:
        return Check(subject, ORIGINALS, skipped="give their folder with --sources")
    # Only files found inside the folder are opened, whatever names the report holds.
    by_name = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        by_name[_parts(path.name)[-1]].append(path)
    differences = (_difference(source, by_name[_parts(source.name)[-1]], folder) for source in report.sources)
    return Check(subject, ORIGINALS, list(filter(None, differences)))


def check_attached(data: bytes, name: str, report: StoredReport) -> list[Check]:
    from lcreport.outputs.pdf.document import CSS_ATTACHMENT, LOGO_ATTACHMENT, attachment_name
    from lcreport.pages.theme import LOGO_TYPES

    own = {saved.REPORT_ATTACHMENT, CSS_ATTACHMENT, *(LOGO_ATTACHMENT + suffix for suffix in LOGO_TYPES)}
    recorded = {attachment_name(source.name): source.sha256 for source in report.sources}
    with saved.opened_pdf(data, name) as pdf:
        attached = {
            key: hashlib.sha256(saved.attachment(pdf, key) or b"").hexdigest()
            for key in sorted(pdf.attachments.keys() - own)
        }
    if not attached:
        return []
    differences = [
        f"{key}: does not match a recorded SHA-256."
        for key, found in attached.items()
        if found != recorded.get(key)
    ]
    return [
        Check(counted(len(attached), "attached source file"), "the attached files are unchanged", differences)
    ]


def _parts(name: str) -> tuple[str, ...]:
    """A name as a report keeps it: without the machine's name, or the number that tells two such names apart."""
    return tuple(map(without_host, re.sub(r" \(\d+\)$", "", name).split("/")))


def _difference(source: Source, namesakes: list[Path], folder: Path) -> str | None:
    """The folder may lie above or below the one that the names are relative to: take the closest matches."""
    parts = _parts(source.name)

    def closeness(path: Path) -> tuple[bool, int]:
        pairs = list(zip(reversed(_parts(path.absolute().as_posix())), reversed(parts), strict=False))
        is_in_place = _parts(path.relative_to(folder).as_posix()) == parts
        return is_in_place, next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))

    files = [path for path in namesakes if path.is_file()]
    closest = max(map(closeness, files), default=None)
    if closest is None:
        return f"{source.name}: not found."
    try:
        matches = any(_sha256(path) == source.sha256 for path in files if closeness(path) == closest)
    except OSError as error:
        return f"{source.name}: cannot be read: {error.strerror}."
    return None if matches else f"{source.name}: does not match its recorded SHA-256."


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
