"""HTML to PDF pages. The only place that imports WeasyPrint.

Two things here are not in its documented interface: `Font.missing` and `FontConfiguration.__del__`.
Either raises AttributeError once it is gone, and pyproject.toml bounds the version.
"""

import gc
import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.resources import files
from typing import Any

from lcreport.base.errors import OutputError
from lcreport.outputs.pdf.jobs import Attached, Bookmark, Extent, Job, Part, Seam

ADDED_ID = "lcreport-piece-"  # and a number: given to an element only to find its page
_POINTS_PER_PIXEL = 0.75
_FONTS = ("lcreport:SourceSans3-Regular.ttf", "lcreport:SourceSans3-Semibold.ttf")
_NO_PANGO = (
    "A PDF needs Pango, which was not found. HTML works without it.\n"
    "Debian: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0. macOS: brew install pango."
)


class MissingFont(UserWarning):
    """Some characters were printed as their code points."""


class NoPango(OutputError):
    """This machine cannot set any PDF."""


def load_weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # it prints a banner before it fails
            import weasyprint
    except OSError:
        raise NoPango(_NO_PANGO) from None
    return weasyprint


def answers_to(job: Job) -> Iterator[Extent | Part]:
    """The extent comes first, so that the next part can be laid out while this one is painted."""
    weasyprint = load_weasyprint()
    variant = "pdf/a-3a" if job.is_tagged else "pdf/a-3u"
    with _font_configuration() as fonts, _without_logs():
        source = weasyprint.HTML(string=job.html, url_fetcher=_bundled_only())
        document = source.render(font_config=fonts, pdf_variant=variant)
        pages = document.pages[job.blank_pages :]
        extent = Extent(len(pages), None) if job.seams is None else _last_full_page(pages, job.seams)
        yield extent
        if extent.pages:
            yield _painted(document.copy(pages[: extent.pages]), job, variant)


def _last_full_page(pages: Sequence[Any], seams: Sequence[Seam]) -> Extent:
    """The pages before the last page break that falls on a seam. More content would not change them."""
    for count in range(len(pages) - 1, 0, -1):
        ending, beginning = pages[count - 1].anchors.keys(), pages[count].anchors.keys()
        ended, begun = ending - beginning, beginning - ending
        for seam in seams:
            if seam.before in ended and seam.after in begun:
                return Extent(count, seam)
    return Extent(0, None)


def _painted(document: Any, job: Job, variant: str) -> Part:
    from lcreport.outputs.pdf.tags import simplify_tags

    for page in document.pages:
        page.anchors = {name: place for name, place in page.anchors.items() if not name.startswith(ADDED_ID)}
    elsewhere = _stand_in_for_targets(document.pages) if job.is_part else set()
    pdf = document.write_pdf(
        pdf_variant=variant,
        attachments=[_attachment(item) for item in sorted(job.attached)],  # a name tree must be in order
        finisher=(lambda _, pdf: simplify_tags(pdf)) if job.is_tagged else None,
        uncompressed_pdf=True,  # pikepdf compresses it, several times faster
    )
    bookmarks = [
        Bookmark(
            level,
            label,
            index,
            x * _POINTS_PER_PIXEL,
            (page.height - y) * _POINTS_PER_PIXEL,
            state == "closed",
        )
        for index, page in enumerate(document.pages)
        for level, label, (x, y), state in page.bookmarks
    ]
    lacking = {chr(code) for font in document.fonts.values() for code in font.missing}
    return Part(pdf, bookmarks, elsewhere, lacking)


def _stand_in_for_targets(pages: Sequence[Any]) -> set[str]:
    """WeasyPrint drops a link whose target it does not see, so each such link is made its own target for now."""
    here = {name for page in pages for name in page.anchors}
    elsewhere = set()
    for page in pages:
        for kind, target, rectangle, _ in page.links:
            if kind == "internal" and target not in here:
                page.anchors[target] = rectangle
                elsewhere.add(target)
    return elsewhere


def _attachment(item: Attached) -> Any:
    return load_weasyprint().Attachment(
        file_obj=io.BytesIO(item.data),
        name=item.name,
        description=item.description,
        relationship=item.relationship,
        created=item.date,
        modified=item.date,
    )


def _bundled_only() -> Any:
    from weasyprint.urls import FatalURLFetchingError, URLFetcher, URLFetcherResponse

    class BundledOnly(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            if url in _FONTS:
                return URLFetcherResponse(
                    url, (files("lcreport.templates") / "fonts" / url.partition(":")[2]).read_bytes()
                )
            if url.startswith("data:"):
                return super().fetch(url, headers)
            raise FatalURLFetchingError(url)

    return BundledOnly()


@contextmanager
def _font_configuration() -> Iterator[Any]:
    """Gives fonts to work with, and words the ways in which that work can fail."""
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import FatalURLFetchingError

    fonts = FontConfiguration()
    try:
        yield fonts
    except OSError as error:  # WeasyPrint keeps its fonts in the temporary folder
        raise OutputError(f"The PDF cannot be made: {error.strerror or error}.") from None
    except FatalURLFetchingError as error:
        raise OutputError(
            f"A report fetches nothing, and a template or stylesheet asks for {error}."
        ) from None
    finally:
        # This removes the fonts' temporary folder. Left to the garbage collector, it may never happen.
        fonts.__del__()


@contextmanager
def without_collection() -> Iterator[None]:
    """Layout makes millions of objects that all live to its end, so collecting before then finds nothing."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def _without_logs() -> Iterator[None]:
    """A program that logs its own progress would otherwise get a line for each of our pages."""
    logger = logging.getLogger("weasyprint")
    former = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(former)
