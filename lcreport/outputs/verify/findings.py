"""What a verification found, and how that is told."""

from collections.abc import Sequence
from typing import NamedTuple

from lcreport.base.version import VERSION
from lcreport.core.report import StoredReport
from lcreport.wording.numbers import long_date
from lcreport.wording.text import one_line

MOST_DIFFERENCES = 12


class Check(NamedTuple):
    subject: str
    differences: Sequence[str] = ()
    skipped: str | None = None  # why it was not checked


class Verification(NamedTuple):
    report: StoredReport | None
    checks: Sequence[Check]

    @property
    def failed(self) -> bool:
        return any(check.differences for check in self.checks)

    def lines(self) -> list[str]:
        lines = []
        if report := self.report:
            lines.append(one_line(f"{report.title}, {long_date(report.date)}, id {report.id}"))
            if report.tool.version != VERSION:
                lines.append(
                    one_line(f"Made by another version, lcreport {report.tool.version}. This is {VERSION}.")
                )
        for subject, differences, skipped in self.checks:
            status = "DIFFERS" if differences else "not checked" if skipped else "ok"
            lines.append(f"{status:12} {one_line(subject)}" + (f": {one_line(skipped)}" if skipped else ""))
            lines += [f"{'':14} {one_line(difference)}" for difference in differences[:MOST_DIFFERENCES]]
            if len(differences) > MOST_DIFFERENCES:
                lines.append(f"{'':14} … and {len(differences) - MOST_DIFFERENCES:,} more")
        if self.failed:
            return [*lines, "The check failed."]
        scope = (
            "What was checked is consistent"
            if any(check.skipped for check in self.checks)
            else "All is consistent"
        )
        return [*lines, f"{scope}. That does not show who made the report."]
