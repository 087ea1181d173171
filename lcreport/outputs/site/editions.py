"""The saved reports that a site is made from, and where each is published."""

import datetime
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lcreport.base.errors import InputError
from lcreport.base.progress import tracked
from lcreport.core.report import StoredReport
from lcreport.outputs.files import safe_name, slug
from lcreport.store import saved
from lcreport.store.archive import read_archive
from lcreport.store.reviews import Review, Version, open_copies, reviews_of


class Edition(Struct, eq=False):
    """One version of a review."""

    report: StoredReport
    json: bytes  # as it was stored
    pdf: Path | None
    series: str
    standing: Literal["current", "corrected", "unsettled"]
    is_edited: bool
    home: str  # the folder of its page

    @property
    def folder(self) -> str:
        """Its own, which holds its files."""
        return version_folder(self.report.date, self.report.id)

    @property
    def downloads(self) -> list[tuple[str, str, str]]:
        """The text, address and file name of each."""
        report = self.report
        stem = f"{slug(report.series or report.title) or 'review'}-{report.date}-{report.id[:8]}"
        files = ["report.pdf", "report.json", "data.csv"] if self.pdf else ["report.json", "data.csv"]
        return [
            (Path(name).suffix[1:].upper(), f"{self.folder}/{name}", stem + Path(name).suffix)
            for name in files
        ]


class Collection(Struct):
    editions: list[Edition] = []  # oldest first
    paths: list[Path] = []
    unreadable: list[str] = []
    questions: list[str] = []
    doubts: list[str] = []


def date_folder(date: datetime.date) -> str:
    return f"reviews/{date}"


def version_folder(date: datetime.date, report_id: str) -> str:
    return f"{date_folder(date)}-{report_id[:8]}".rstrip("-")


def collect_editions(inputs: Sequence[Path]) -> Collection:
    archive = read_archive(inputs)
    found = Collection(paths=list(archive.headings), unreadable=archive.errors)
    reviews = reviews_of(archive.headings)
    on_date = Counter(review.date for review in reviews)
    for review in tracked(reviews, len(reviews), "Reading"):
        if review.current is None:
            found.questions.append(review.question)
        for version in review.versions:
            try:
                found.editions.append(_edition(review, version, on_date[review.date] > 1, found.doubts))
            except InputError as error:
                found.unreadable.append(str(error))
    if not found.editions:
        raise InputError(
            "\n".join(found.unreadable)
            or "No saved report was found. Write one with `lcreport build -o week.json`."
        )
    return found


def _edition(review: Review, version: Version, shares_date: bool, doubts: list[str]) -> Edition:
    opened, edited = open_copies(version.paths)
    is_edited = len(edited) == len(version.paths)
    outcome = "It is published with a warning" if is_edited else "Its unedited copy is published"
    doubts += [f"{path.name}: was edited after it was written. {outcome}." for path in edited]
    pdf = None
    for path in version.paths:
        if path.suffix.lower() == ".pdf" and path not in edited:
            if _is_intact(path, opened.report):
                pdf = pdf or path
            else:
                doubts.append(f"{path.name}: its pages were changed, so only its data is published.")
    own = version_folder(review.date, version.heading.id)
    edition = Edition(opened.report, opened.json, pdf, review.series, "unsettled", is_edited, own)
    if version not in review.standing:
        edition.standing = "corrected"
    elif review.current:
        edition.standing = "current"
        edition.home = date_folder(review.date)
        if shares_date:
            edition.home += f"-{safe_name(review.series or 'no series')}"
    return edition


def _is_intact(path: Path, report: StoredReport) -> bool:
    from lcreport.outputs.verify.intact import check_intact
    from lcreport.store.fingerprints import record_of

    data = saved.read_bytes(path)
    if not saved.is_pdf(data):
        return False
    with saved.opened_pdf(data, path.name) as pdf:
        return not check_intact(pdf, report, record_of(pdf, report.format)).differences
