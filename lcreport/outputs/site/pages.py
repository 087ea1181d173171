"""The site's files, under their relative addresses."""

import re
from collections.abc import Collection, Iterator, Sequence

from lcreport.base.progress import tracked
from lcreport.outputs.data import csv_of
from lcreport.outputs.site import editions
from lcreport.outputs.site.editions import Edition
from lcreport.outputs.site.histories import Series, series_of
from lcreport.outputs.site.model_page import model_page
from lcreport.outputs.site.notices import flag_of, page_of, review_notices
from lcreport.outputs.site.signposts import signposts
from lcreport.pages.environment import Markup, render
from lcreport.pages.review import first_page, render_page, review_page
from lcreport.pages.theme import Theme
from lcreport.store import saved
from lcreport.wording import overview

ROOT = "../../"  # from a review's or a model's page
File = tuple[str, bytes]


def site_files(found: editions.Collection, theme: Theme, published: Collection[str]) -> Iterator[File]:
    every = series_of(found.editions)
    reviews = [(edition, series) for series in every for edition in series.editions]
    for edition, series in tracked(reviews, len(reviews), "Reviews"):
        yield page_of(edition), _review_page(edition, series, theme).encode()
        yield from _downloads(edition, edition.folder)
        if edition.home != edition.folder:
            yield f"{edition.home}/report.json", edition.json
    models = [(history, series) for series in every for history in series.histories]
    for history, series in tracked(models, len(models), "Models"):
        yield f"{history.folder}/index.html", model_page(history, series, theme, ROOT).encode()
    for folder, post in signposts(every, published).items():
        yield f"{folder}/index.html", render("site/signpost.html.j2", theme, post=post, root=ROOT).encode()
        if post.files_of:
            yield from _downloads(post.files_of, folder)
    yield "index.html", _index(every, found.unreadable, theme).encode()


def _downloads(edition: Edition, folder: str) -> Iterator[File]:
    yield f"{folder}/report.json", edition.json
    yield f"{folder}/data.csv", csv_of(edition.report)
    if edition.pdf:
        yield f"{folder}/report.pdf", saved.read_bytes(edition.pdf)


def _review_page(edition: Edition, series: Series, theme: Theme) -> str:
    """It names its neighbours and no other review, so a new week rewrites only the week before it."""
    date = edition.report.date
    earlier = [review for review in series.reviews if review.report.date < date]
    later = [review for review in series.reviews if review.report.date > date]
    return review_page(
        edition.report,
        theme,
        template="site/review.html.j2",
        root=ROOT,
        anchor=series.anchor,
        previous=earlier[-1] if earlier else None,
        following=later[0] if later else None,
        flag=flag_of(edition, is_latest=not later),
        downloads=edition.downloads,
        notices=list(review_notices(edition, series)),
        histories={f"m{index}": ROOT + address for index, address in _histories_in(edition, series).items()},
    )


def _histories_in(edition: Edition, series: Series) -> dict[int, str]:
    return {h.places[edition]: f"{h.folder}/index.html" for h in series.histories if edition in h.places}


def _index(every: Sequence[Series], unreadable: Sequence[str], theme: Theme) -> str:
    latest = max((series.editions[-1].report for series in every), key=lambda report: report.date)
    return render_page(
        "site/index.html.j2",
        latest,
        theme,
        root="",
        unreadable=unreadable,
        sections=[(series, Markup(_section(series, theme, is_alone=len(every) == 1))) for series in every],
    )


def _section(series: Series, theme: Theme, *, is_alone: bool) -> str:
    latest = (series.reviews or series.editions)[-1]
    histories = _histories_in(latest, series)
    names = [(name, history) for history in series.histories for name in history.names]
    return render_page(
        "site/series.html.j2",
        latest.report,
        theme,
        root="",
        series=series,
        latest=latest,
        suffix="" if is_alone else f"-{series.anchor}",
        notices=list(review_notices(latest, series)),
        links=[
            histories.get(index, f"{page_of(latest)}#m{index}") for index in range(len(latest.report.models))
        ],
        names=sorted(names, key=lambda named: _in_natural_order(named[0])),
        headline_of=overview.headline,
        **first_page(latest.report),
    )


def _in_natural_order(name: str) -> str:
    """The order in which Model 2 comes before model 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
