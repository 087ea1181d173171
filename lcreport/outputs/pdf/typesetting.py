"""HTML to an archival PDF. The only place that knows WeasyPrint."""

import datetime
import gc
import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.resources import files
from typing import Any, NamedTuple

from lcreport.base.english import listed
from lcreport.base.errors import OutputError
from lcreport.base.progress import progress
from lcreport.outputs.pdf.finishing import finished
from lcreport.wording.text import spelt

_FONTS = ("lcreport:SourceSans3-Regular.ttf", "lcreport:SourceSans3-Semibold.ttf")
_NO_PANGO = (
    "A PDF needs Pango, which was not found. HTML works without it.\n"
    "Debian: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0. macOS: brew install pango."
)


class Attached(NamedTuple):
    name: str
    data: bytes
    relationship: str
    description: str


class MissingFont(UserWarning):
    """Some characters were printed as their code points."""


class NoPango(OutputError):
    """This machine cannot set any PDF."""


def typeset(page: str, attached: Sequence[Attached], date: datetime.datetime) -> bytes:
    messages: list[str] = []
    with (
        _without_collection(),
        progress("Setting the PDF") as advance,
        _listening("weasyprint", logging.WARNING, messages.append),
        _listening("weasyprint.progress", logging.INFO, lambda _: advance()),
    ):
        pdf = _write(page, attached, date)
        # A character that no font has would break both standards.
        lacking = sorted(
            {chr(int(code, 16)) for code in re.findall(r"notdef.*\(U\+(\w+)\)", "\n".join(messages))}
        )
        if lacking:
            warnings.warn(
                f"No installed font has {listed([spelt(character) for character in lacking], 4)}, so the PDF "
                "shows code points. Install the Noto fonts (Debian: fonts-noto-cjk, fonts-noto-core).",
                MissingFont,
                stacklevel=2,
            )
            pdf = _write(page.translate({ord(c): spelt(c) for c in lacking}), attached, date)
        if any(message.startswith("Failed to load image") for message in messages):
            raise OutputError("The logo is not a readable PNG, JPEG or SVG image.")
    return finished(pdf)


def _write(page: str, attached: Sequence[Attached], date: datetime.datetime) -> bytes:
    try:
        with redirect_stdout(io.StringIO()):  # WeasyPrint prints a banner before it fails
            import weasyprint
    except OSError:
        raise NoPango(_NO_PANGO) from None
    from weasyprint.text.fonts import FontConfiguration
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

    attachments = [
        weasyprint.Attachment(
            file_obj=io.BytesIO(item.data),
            name=item.name,
            description=item.description,
            relationship=item.relationship,
            created=date,
            modified=date,
        )
        for item in sorted(attached)  # a PDF's name tree must be in order
    ]
    fonts = FontConfiguration()
    try:
        document = weasyprint.HTML(string=page, url_fetcher=BundledOnly())
        return bytes(
            document.write_pdf(
                pdf_variant="pdf/a-3a",
                attachments=attachments,
                font_config=fonts,
                uncompressed_pdf=True,  # `finished` compresses it, several times faster
            )
        )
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
def _without_collection() -> Iterator[None]:
    """Layout makes millions of objects that all live to the end, so collecting finds nothing."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def _listening(name: str, level: int, hear: Callable[[str], None]) -> Iterator[None]:
    """WeasyPrint tells how far it is, and what it could not draw, only in its logs."""

    def intercept(record: logging.LogRecord) -> bool:
        hear(record.getMessage())
        return False

    logger = logging.getLogger(name)
    former = logger.level
    logger.setLevel(level)
    logger.addFilter(intercept)
    try:
        yield
    finally:
        logger.removeFilter(intercept)
        logger.setLevel(former)
