"""Small pages that keep every published address leading somewhere."""

import datetime
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lcreport.outputs.site.editions import Edition, date_folder, version_folder
from lcreport.outputs.site.histories import History, Series, bearers_of_names, model_folder
from lcreport.wording.numbers import long_date


class Signpost(NamedTuple):
    title: str
    text: str
    links: list[tuple[str, str]]  # text and folder
    forwards: bool = False  # to its one link, at once
    files_of: Edition | None = None  # whose downloads stand beside it


def signposts(every: Sequence[Series], published: Collection[str]) -> dict[str, Signpost]:
    """By folder. `published` holds the addresses of the site as it stands."""
    editions = [edition for series in every for edition in series.editions]
    on_date: dict[str, list[Edition]] = defaultdict(list)
    for edition in editions:
        if edition.standing != "corrected":
            on_date[date_folder(edition.report.date)].append(edition)

    # Each group takes precedence over those above it.
    posts = dict(_for_former_addresses(published, on_date))
    posts |= _for_absent_versions(every)
    posts |= {folder: _for_date(standing) for folder, standing in on_date.items()}
    posts |= {edition.folder: _forward(edition.report.title, edition.home) for edition in editions}
    posts |= _for_names(every, editions)
    pages = {edition.home for edition in editions} | {h.folder for series in every for h in series.histories}
    return {folder: post for folder, post in posts.items() if folder not in pages}


def _forward(title: str, folder: str) -> Signpost:
    return Signpost(title, "This page is at another address.", [(title, folder)], forwards=True)


def _link(edition: Edition) -> tuple[str, str]:
    report = edition.report
    text = f"{report.title}, {long_date(report.date)}"
    if report.series:
        text = f"{report.series}: {text}"
    return f"{text} (report {report.id[:8]})" if edition.standing == "unsettled" else text, edition.home


def _for_date(standing: Sequence[Edition]) -> Signpost:
    title = f"Reviews of {long_date(standing[0].report.date)}"
    return Signpost(title, "Several reviews have this date.", [_link(edition) for edition in standing])


def _replaced(date: datetime.date, successors: Sequence[Edition]) -> Signpost:
    return Signpost(
        f"The review of {long_date(date)} was corrected",
        "The version that stood at this address has been replaced.",
        [_link(edition) for edition in successors],
        files_of=successors[0] if len(successors) == 1 else None,
    )


def _for_absent_versions(every: Sequence[Series]) -> Iterator[tuple[str, Signpost]]:
    """A version that was corrected in place is still named by its correction, or by the review after it."""
    for series in every:
        current = {edition.report.date: edition for edition in series.reviews}
        for edition in series.editions:
            report = edition.report
            named = [(report.date, report_id) for report_id in report.corrects]
            if report.baseline:
                named.append((report.baseline.date, report.baseline.id))
            for date, report_id in named:
                if date in current:
                    yield version_folder(date, report_id), _replaced(date, [current[date]])


def _for_former_addresses(
    published: Collection[str], on_date: dict[str, list[Edition]]
) -> Iterator[tuple[str, Signpost]]:
    for folder in {address.rpartition("/")[0] for address in published} - {""}:
        if successors := on_date.get(folder[: len("reviews/YYYY-MM-DD")]):
            yield folder, _replaced(successors[0].report.date, successors)
        else:
            what = "review" if folder.startswith("reviews/") else "model"
            yield (
                folder,
                Signpost(
                    "No longer published", f"The {what} that stood here is no longer in the archive.", []
                ),
            )


def _for_names(every: Sequence[Series], editions: Sequence[Edition]) -> Iterator[tuple[str, Signpost]]:
    for edition in editions:
        if edition.standing != "current":
            for model in edition.report.models:
                yield (
                    model_folder(model.name),
                    Signpost(model.name, "No current review has this model.", [_link(edition)]),
                )
    for name, bearers in bearers_of_names(every).items():
        if len(bearers) == 1:
            yield model_folder(name), _forward(bearers[0].name, bearers[0].folder)
            continue
        yield (
            model_folder(name),
            Signpost(name, "Several models have had this name.", [_named(h) for h in bearers]),
        )
        for history in bearers:
            yield model_folder(name, history.latest.series), _forward(history.name, history.folder)


def _named(history: History) -> tuple[str, str]:
    report = history.latest.report
    return f"{history.name}, in {report.series or report.title}", history.folder
