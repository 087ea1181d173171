"""What the archive holds for a new report: the review that it is compared with, and the versions that it corrects."""

import datetime
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from lcreport.base.errors import InputError, SettingsError
from lcreport.core.report import StoredReport
from lcreport.store.archive import read_archive
from lcreport.store.reviews import Review, is_same_review, open_copies, reviews_of, series_key
from lcreport.store.sealing import sealed


class Earlier(NamedTuple):
    last: tuple[Path, StoredReport] | None = None
    same_date: Review | None = None


def look_back(baseline: str | None, date: datetime.date, series: str | None) -> Earlier:
    """The last review is the file given, or the latest of the series in a folder that is dated before `date`."""
    if not baseline:
        return Earlier()
    path = Path(baseline)
    if not path.is_dir():
        _, report = _unedited([path])
        if series_key(report.series) != series_key(series):
            raise SettingsError(
                f"{path.name}: is a review of another series ({report.series or 'none'}). Give the same --series."
            )
        return Earlier((path, report))
    archive = read_archive([path])
    if archive.errors:
        raise InputError("\n".join(archive.errors))
    reviews = [review for review in reviews_of(archive.headings) if review.series == series_key(series)]
    before = [review for review in reviews if review.date < date]
    return Earlier(
        _current(before[-1]) if before else None,
        next((review for review in reviews if review.date == date), None),
    )


def sealed_after(report: StoredReport, same_date: Review | None) -> StoredReport:
    """Seal a report, naming the archived versions of its review that it corrects.

    One that repeats the current version corrects nothing further, so a second run gives the same bytes.
    """
    if same_date is None:
        return sealed(report)
    archived = [version.heading for version in same_date.versions if is_same_review(version.heading, report)]
    standing = [version.heading for version in same_date.standing if version.heading in archived]
    if len(standing) == 1:
        repeated = sealed(replace(report, corrects=standing[0].corrects))
        if repeated.id == standing[0].id:
            return repeated
    oldest_first = sorted(archived, key=lambda heading: len(heading.corrects))
    corrected = (report_id for heading in oldest_first for report_id in (*heading.corrects, heading.id))
    return sealed(replace(report, corrects=tuple(dict.fromkeys(corrected))))


def _current(review: Review) -> tuple[Path, StoredReport]:
    if review.current is None:
        raise InputError(review.question)
    return _unedited(review.current.paths)


def _unedited(paths: Sequence[Path]) -> tuple[Path, StoredReport]:
    """One report from its copies."""
    opened, edited = open_copies(paths)
    if len(edited) == len(paths):
        raise InputError(
            f"{paths[0].name}: was edited after it was written, so nothing is compared with it. "
            "Restore it, or build that review again. `lcreport verify` says what differs."
        )
    return next(path for path in paths if path not in edited), opened.report
