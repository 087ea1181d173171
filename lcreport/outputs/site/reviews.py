"""The saved reports that a site is made from."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from lcreport.base.errors import InputError
from lcreport.core.report import StoredReport
from lcreport.store import saved


class Review(Struct):
    report: StoredReport
    json: bytes  # as it was stored
    pdf: Path | None = None

    @property
    def folder(self) -> str:
        return f"reviews/{self.report.date}-{self.report.id[:8]}"


def collect_reviews(inputs: Sequence[Path]) -> tuple[list[Review], list[Path], list[str]]:
    """The reviews, oldest first; the files they came from; and errors. A report given twice counts once."""
    reviews: dict[str, Review] = {}
    paths, errors = [], []
    for given in inputs:
        for path in saved.reports_in(given) if given.is_dir() else [given]:
            try:
                stored = saved.stored_json(path)
                review = Review(saved.parse(stored, path.name), stored)
            except InputError as error:
                errors += [] if isinstance(error, saved.NotAReport) and path != given else [str(error)]
                continue
            known = reviews.setdefault(review.folder, review)
            if known.report != review.report:
                errors.append(
                    f"{path.name}: has the id of another report but other content. Run `lcreport verify`."
                )
            elif path.suffix.lower() == ".pdf":
                known.pdf = known.pdf or path
            paths.append(path)
    if not reviews:
        raise InputError(
            "\n".join(errors) or "No saved report was found. Write one with `lcreport build -o week.json`."
        )
    return [reviews[folder] for folder in sorted(reviews)], paths, errors
