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
    claim: str  # what passing it establishes; several checks may share a claim
    differences: Sequence[str] = ()
    skipped: str | None = None  # why it was not checked
    is_essential: bool = False  # without it, the report is only partly verified


class Verification(NamedTuple):
    report: StoredReport | None
    checks: Sequence[Check]

    @property
    def failed(self) -> bool:
        return any(check.differences for check in self.checks)

    def lines(self) -> list[str]:
        lines = []
        if report := self.report:
            lines.append(f"{report.title}, {long_date(report.date)}, id {report.id}")
            if report.tool.version != VERSION:
                lines.append(f"It says that lcreport {report.tool.version} made it. This is {VERSION}.")
        lines = [one_line(line) for line in lines]
        for check in self.checks:
            status = "DIFFERS" if check.differences else "not checked" if check.skipped else "ok"
            reason = f": {check.skipped}" if check.skipped else ""
            lines.append(f"{status:12} {one_line(check.subject + reason)}")
            lines += [
                f"{'':14} {one_line(difference)}" for difference in check.differences[:MOST_DIFFERENCES]
            ]
            if len(check.differences) > MOST_DIFFERENCES:
                lines.append(f"{'':14} … and {len(check.differences) - MOST_DIFFERENCES:,} more")
        return [*lines, one_line(self._conclusion())]

    def _conclusion(self) -> str:
        doubted = dict.fromkeys(check.claim for check in self.checks if check.differences or check.skipped)
        shown = dict.fromkeys(check.claim for check in self.checks if check.claim not in doubted)
        if self.failed:
            sentences = ["The check failed."]
        elif any(check.skipped and check.is_essential for check in self.checks):
            sentences = ["Only partly verified."]
        else:
            sentences = ["Verified."]
        if shown:
            sentences.append(f"Established: {'; '.join(shown)}.")
        # No check can tell whether the figures were honestly measured.
        sentences.append(f"Not established: {'; '.join([*doubted, 'that the measurements are true'])}.")
        return " ".join(sentences)
