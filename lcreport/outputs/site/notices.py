"""What a reader must know before trusting a page: that it is old, corrected or edited."""

from collections.abc import Iterator
from typing import NamedTuple

from lcreport.analysis.model.history import restated_befores, restated_scores
from lcreport.core.model import Model
from lcreport.core.names import plain_name
from lcreport.core.report import StoredReport
from lcreport.outputs.site.editions import Edition
from lcreport.outputs.site.histories import Series
from lcreport.wording import history as wording
from lcreport.wording.numbers import long_date


class Notice(NamedTuple):
    headline: str
    text: str = ""
    link: tuple[str, str] | None = None  # text, and address from the site's root
    alert: bool = False


EDITED = Notice(
    "This report was edited after it was written.",
    "Its content no longer matches its id, so its figures may not be those that lcreport found.",
    alert=True,
)


def page_of(edition: Edition) -> str:
    return f"{edition.home}/index.html"


def flag_of(edition: Edition, *, is_latest: bool) -> str:
    """The gravest notice in a word, which stays in sight wherever a link leads into the page."""
    if edition.is_edited:
        return "Edited"
    if edition.standing != "current":
        return "Withdrawn" if edition.standing == "corrected" else "One of several"
    return "" if is_latest else "Not the latest"


def review_notices(edition: Edition, series: Series) -> Iterator[Notice]:
    report = edition.report
    others = [other for other in series.editions if other.report.date == report.date and other is not edition]
    if edition.is_edited:
        yield EDITED
    if edition.standing == "unsettled":
        text = "Another report has its date, and neither says that it corrects the other. No history counts them."
        yield Notice(
            "This may not be the current version.",
            text,
            ("All of this date", f"reviews/{report.date}/index.html"),
            True,
        )
    elif edition.standing == "corrected":
        for other in others:
            if other.standing != "corrected":
                text = _what_changed(report, other.report)
                yield Notice(
                    "This version was corrected.", text, ("Read the correction", page_of(other)), True
                )
    elif report.corrects:
        last = next((other for other in others if other.report.id == report.corrects[-1]), None)
        if last:
            yield Notice(
                "This is a correction.",
                _what_changed(last.report, report),
                ("The earlier version", page_of(last)),
            )
        else:
            yield Notice(
                "This is a correction.", f"It replaces report {report.corrects[-1]}, of the same date."
            )
    if corrected := corrected_last_review(edition, series):
        figures = [
            (model.name, figure)
            for model in report.models
            if (then := namesake(model, corrected.report))
            for figure in restated_befores(model, then, corrected.report.date)
        ]
        if figures:
            yield Notice(
                f"The review of {long_date(corrected.report.date)} was corrected after this one was compared with it.",
                f"The changes shown here are against the withdrawn figures. {wording.restatements(figures)}",
                ("Read the correction", page_of(corrected)),
                alert=True,
            )


def corrected_last_review(edition: Edition, series: Series) -> Edition | None:
    """The current version of the review that this one was compared with, if that is another version."""
    last = edition.report.baseline
    for review in series.reviews:
        if last and review.report.date == last.date and review.report.id != last.id:
            return review
    return None


def namesake(model: Model, report: StoredReport) -> Model | None:
    names = {plain_name(name) for name in (model.name, *model.formerly)}
    matches = [other for other in report.models if plain_name(other.name) in names]
    return next((other for other in matches if other.name == model.name), matches[0] if matches else None)


def _what_changed(withdrawn: StoredReport, correction: StoredReport) -> str:
    figures = [
        (model.name, figure)
        for model in correction.models
        if (then := namesake(model, withdrawn))
        for figure in restated_scores(then, model)
    ]
    return wording.restatements(figures) if figures else "No score that both versions hold has changed."
