"""A model's page: its scores over time, a row for each review, and its latest cards."""

import datetime
from collections.abc import Iterator
from typing import NamedTuple

from lcreport.analysis.model.history import Visit, pauses, restated_befores
from lcreport.outputs.site.editions import Edition
from lcreport.outputs.site.histories import History, Series
from lcreport.outputs.site.notices import EDITED, Notice, corrected_last_review, page_of
from lcreport.pages import summary
from lcreport.pages.cards import model_cards
from lcreport.pages.history import history_cards
from lcreport.pages.review import render_page
from lcreport.pages.theme import Theme
from lcreport.wording import history as wording
from lcreport.wording.numbers import long_date


class Line(NamedTuple):
    """A row of the table of reviews. One without `row` is a review that the model missed, or a pause."""

    date: datetime.date | None
    address: str = ""
    row: summary.Row | None = None
    remarks: tuple[str, ...] = ()


def model_page(history: History, series: Series, theme: Theme, root: str) -> str:
    latest = history.latest
    first = series.reviews.index(next(iter(history.places)))
    reviews = series.reviews[first : series.reviews.index(latest) + 1]
    addresses = {review.report.date: root + _address(history, review) for review in series.reviews}
    visits = [
        Visit(review.report.date, history.model_in(review) if review in history.places else None)
        for review in reviews
    ]
    paused = pauses([review.report.date for review in series.reviews])
    return render_page(
        "site/model.html.j2",
        latest.report,
        theme,
        root=root,
        anchor=series.anchor,
        name=history.name,
        former_names=[name for name in history.names if name != history.name],
        notices=list(_notices(history, series)),
        addresses=addresses,
        charts=history_cards(visits, paused),
        lines=list(_lines(history, series, reviews, addresses, paused))[::-1],
        cards=model_cards(latest.report, history.places[latest]),
    )


def _address(history: History, review: Edition) -> str:
    return page_of(review) + (f"#m{history.places[review]}" if review in history.places else "")


def _notices(history: History, series: Series) -> Iterator[Notice]:
    if history.latest.is_edited:
        yield EDITED
    if history.latest is not series.reviews[-1]:
        yield Notice(
            "This model is not in the latest review.",
            f"It was last reviewed on {long_date(history.latest.report.date)}.",
            ("The latest review", f"index.html#{series.anchor}"),
            alert=True,
        )


def _lines(
    history: History,
    series: Series,
    reviews: list[Edition],
    addresses: dict[datetime.date, str],
    paused: set[datetime.date],
) -> Iterator[Line]:
    for position, review in enumerate(reviews):
        date = review.report.date
        if position and date in paused:
            yield Line(None, remarks=(wording.pause(reviews[position - 1].report.date, date),))
        if review in history.places:
            row = summary.row(review.report, history.places[review])
            yield Line(date, addresses[date], row, tuple(_remarks(history, series, review)))
        else:
            yield Line(date, addresses[date], remarks=("Not in this review.",))


def _remarks(history: History, series: Series, review: Edition) -> Iterator[str]:
    model = history.model_in(review)
    if review.is_edited:
        yield "Edited after it was written"
    if review.report.corrects:
        yield "Corrected"
    if model.name != history.name:
        yield f"As {model.name}"
    corrected = corrected_last_review(review, series)
    if corrected and corrected in history.places:
        for figure in restated_befores(model, history.model_in(corrected), corrected.report.date):
            yield wording.against_withdrawn(figure)
