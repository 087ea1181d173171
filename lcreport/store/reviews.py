"""Which report is current. The baseline and the site both go by this.

A review is one series on one date. It may have several versions, and the current one is the one that
corrects all the others. Neither a file's name nor its time plays a part.
"""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lcreport.base.english import listed
from lcreport.core.names import plain_name
from lcreport.core.report import StoredReport
from lcreport.store import saved
from lcreport.store.archive import Heading


class Version(NamedTuple):
    heading: Heading
    paths: list[Path]  # a report is often kept both as JSON and as PDF


class Review(NamedTuple):
    series: str  # as `series_key` gives it
    date: datetime.date
    versions: list[Version]

    @property
    def standing(self) -> list[Version]:
        """The versions that no other corrects."""
        withdrawn = {corrected for version in self.versions for corrected in version.heading.corrects}
        return [version for version in self.versions if version.heading.id not in withdrawn] or self.versions

    @property
    def current(self) -> Version | None:
        """None where the reports do not say. `question` then asks."""
        standing = self.standing
        return standing[0] if len(standing) == 1 else None

    @property
    def question(self) -> str:
        files = listed([version.paths[0].name for version in self.standing])
        titles = sorted({f"“{version.heading.title}”" for version in self.standing})
        if len(titles) > 1 and not self.series:
            return (
                f"{files} are of one date, {self.date}, but are titled {listed(titles)}. If they are different "
                "reviews, give each a series: lcreport build OLD --series NAME -o NEW. Else remove all but one."
            )
        return (
            f"{files} are of one date, {self.date}, and none says that it corrects the rest. Remove all but one, "
            f"or build the right one again with --date {self.date} and the archive as --baseline."
        )


def series_key(series: str | None) -> str:
    return plain_name(series or "")


def reviews_of(headings: Mapping[Path, Heading]) -> list[Review]:
    """Oldest first."""
    found: dict[tuple[datetime.date, str], dict[str, Version]] = defaultdict(dict)
    for path, heading in headings.items():
        versions = found[heading.date, series_key(heading.series)]
        versions.setdefault(heading.id, Version(heading, [])).paths.append(path)
    return [
        Review(series, date, [versions[key] for key in sorted(versions)])
        for (date, series), versions in sorted(found.items())
    ]


def is_same_review(one: Heading, other: StoredReport) -> bool:
    """Without a series, only the title tells a correction from another team's review."""
    if (one.date, series_key(one.series)) != (other.date, series_key(other.series)):
        return False
    return bool(series_key(one.series)) or plain_name(one.title) == plain_name(other.title)


def open_copies(paths: Sequence[Path]) -> tuple[saved.SavedReport, list[Path]]:
    """A version's report, from a copy that was not edited if there is one, and the copies that were."""
    opened = {path: saved.parse(saved.stored_json(path), path.name) for path in paths}
    genuine = [path for path in paths if not opened[path].is_edited]
    return opened[(genuine or paths)[0]], [path for path in paths if path not in genuine]
