"""Find the review that this one is compared with."""

import datetime
from contextlib import suppress
from pathlib import Path

from lcreport.base.errors import InputError, SettingsError
from lcreport.core.curves import plain_name
from lcreport.core.report import StoredReport
from lcreport.store import saved


def find_baseline(path: Path, date: datetime.date, series: str | None) -> tuple[Path, StoredReport] | None:
    """The file itself, or the latest report of the series in a folder that is dated before `date`."""
    if not path.is_dir():
        report = saved.load(path)
        if not _is_in(report, series):
            raise SettingsError(
                f"{path.name}: is a review of another series ({report.series or 'none'}). Give the same --series."
            )
        return path, report
    for file in sorted(path.rglob("*.json")):
        if not saved.read_bytes(file).strip():
            raise InputError(f"{file.name}: is empty, and may have been a review. Restore it or remove it.")
    latest: tuple[Path, StoredReport] | None = None
    for file in saved.reports_in(path):
        with suppress(saved.NotAReport):
            report = saved.load(file)
            if (
                _is_in(report, series)
                and report.date < date
                and (not latest or report.date >= latest[1].date)
            ):
                latest = file, report
    return latest


def _is_in(report: StoredReport, series: str | None) -> bool:
    return plain_name(report.series or "") == plain_name(series or "")
