"""The site's files, under their relative addresses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lcreport.base.progress import tracked
from lcreport.outputs.data import csv_of
from lcreport.outputs.files import safe_name
from lcreport.outputs.site.reviews import Review
from lcreport.pages import summary
from lcreport.pages.cards import model_cards
from lcreport.pages.history import history_card
from lcreport.pages.review import first_page, render_page, review_page
from lcreport.pages.theme import Theme
from lcreport.store import saved
from lcreport.wording import overview
from lcreport.wording.numbers import long_date

ROOT = "../../"  # from a review's or a model's page
Appearance = tuple[Review, int]  # a review, and a model's position in it


def site_files(reviews: Sequence[Review], theme: Theme) -> Iterator[tuple[str, bytes]]:
    appearances: dict[str, list[Appearance]] = defaultdict(list)
    for review in tracked(reviews, len(reviews), "Reviews"):
        yield from _review_files(review, theme)
        for index, model in enumerate(review.report.models):
            appearances[model.name].append((review, index))
    for name, past in tracked(appearances.items(), len(appearances), "Models"):
        yield _model_address(name), _model_page(name, past, theme).encode()
    yield "index.html", _index(reviews, list(appearances), theme).encode()


def _model_address(name: str) -> str:
    return f"models/{safe_name(name)}/index.html"


def _downloads(review: Review, prefix: str = "") -> list[tuple[str, str]]:
    files = [("PDF", "report.pdf")] * bool(review.pdf) + [("JSON", "report.json"), ("CSV", "data.csv")]
    return [(text, prefix + name) for text, name in files]


def _review_files(review: Review, theme: Theme) -> Iterator[tuple[str, bytes]]:
    """A review's page names no other review, so that it never changes once it is published."""
    report = review.report
    page = review_page(
        report,
        theme,
        template="site/review.html.j2",
        navigation=[("All reviews", f"{ROOT}index.html"), *_downloads(review)],
        histories={
            f"m{index}": ROOT + _model_address(model.name) for index, model in enumerate(report.models)
        },
    )
    yield f"{review.folder}/index.html", page.encode()
    yield f"{review.folder}/report.json", review.json
    yield f"{review.folder}/data.csv", csv_of(report)
    if review.pdf:
        yield f"{review.folder}/report.pdf", saved.read_bytes(review.pdf)


def _model_page(name: str, past: Sequence[Appearance], theme: Theme) -> str:
    latest, index = past[-1]
    return render_page(
        "site/model.html.j2",
        latest.report,
        theme,
        name=name,
        navigation=[
            ("All reviews", f"{ROOT}index.html"),
            (f"Review of {long_date(latest.report.date)}", f"{ROOT}{latest.folder}/index.html"),
        ],
        cards=model_cards(latest.report, index),
        history=history_card([(review.report.date, review.report.models[at]) for review, at in past]),
        past=[
            (review.report.date, f"{ROOT}{review.folder}/index.html#m{at}", summary.row(review.report, at))
            for review, at in reversed(past)
        ],
    )


def _index(reviews: Sequence[Review], names: Sequence[str], theme: Theme) -> str:
    latest = reviews[-1]
    current = [model.name for model in latest.report.models]
    return render_page(
        "site/index.html.j2",
        latest.report,
        theme,
        navigation=[
            ("The latest review in full", f"{latest.folder}/index.html"),
            ("All reviews", "#reviews"),
        ],
        links=[_model_address(name) for name in current],
        reviews=[
            {
                "date": review.report.date,
                "title": review.report.title,
                "headline": overview.headline(review.report),
                "address": f"{review.folder}/index.html",
                "files": _downloads(review, f"{review.folder}/"),
            }
            for review in reversed(reviews)
        ],
        former=[(name, _model_address(name)) for name in sorted(set(names) - set(current))],
        **first_page(latest.report),
    )
