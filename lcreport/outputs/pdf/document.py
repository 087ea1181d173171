"""The PDF: tagged and archival (PDF/A-3a and PDF/UA-1), with its own data inside."""

import datetime
import hashlib
import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from xml.etree import ElementTree

import pikepdf

from lcreport.base.english import listed
from lcreport.base.errors import OutputError
from lcreport.charts.pdf import Drawings
from lcreport.core.report import StoredReport
from lcreport.outputs.pdf.charts import insert_charts
from lcreport.outputs.pdf.cutting import manuscript_of
from lcreport.outputs.pdf.finishing import finished
from lcreport.outputs.pdf.jobs import Attached, Job, Part
from lcreport.outputs.pdf.merging import Merger
from lcreport.outputs.pdf.relay import Relay
from lcreport.outputs.pdf.setters import Setter, started_setters
from lcreport.outputs.pdf.typesetting import MissingFont, answers_to, without_collection
from lcreport.pages.review import review_page
from lcreport.pages.theme import Logo, Theme
from lcreport.readers import SourceFile
from lcreport.store.saved import REPORT_ATTACHMENT, stored_form
from lcreport.wording.text import spelt

LOGO_ATTACHMENT = "logo"  # and its suffix
CSS_ATTACHMENT = "style.css"
SOURCE_PREFIX = "source-"
SURELY_LONG = 40  # models


def pdf_of(
    report: StoredReport, theme: Theme, sources: Sequence[SourceFile] = (), json: bytes | None = None
) -> bytes:
    if theme.logo and not _is_image(theme.logo):
        raise OutputError("The logo is not a readable PNG, JPEG or SVG image.")
    with without_collection():
        with ExitStack() as cleanup:
            setters = cache(lambda: cleanup.enter_context(started_setters()))
            if len(report.models) >= SURELY_LONG:
                setters()  # they get ready while the HTML is written
            attached = _attachments(report, theme, sources, json)
            drawings = Drawings()
            page = review_page(report, theme, drawings=drawings)
            pdf, lacking = _typeset(page, attached, setters)
            if lacking:  # a character that no font has would break both standards
                _warn_of(lacking)
                pdf.close()
                pdf, _ = _typeset(page.translate({ord(c): spelt(c) for c in lacking}), attached, setters)
        with pdf:
            insert_charts(pdf, drawings)
            return finished(pdf)


def _typeset(
    page: str, attached: Sequence[Attached], setters: Callable[[], Sequence[Setter]]
) -> tuple[pikepdf.Pdf, set[str]]:
    """The pages, and the characters on them that no font has."""
    manuscript = manuscript_of(page)
    if manuscript is None:
        (whole,) = (answer for answer in answers_to(Job(page, attached)) if isinstance(answer, Part))
        return pikepdf.open(io.BytesIO(whole.pdf)), whole.lacking
    relay = Relay(manuscript, attached, setters())
    parts = relay.parts()
    first = next(parts)
    merger, lacking = Merger(first), set(first.lacking)
    for part in parts:
        merger.add(part)
        lacking |= part.lacking
    margins = relay.margins()
    merger.complete(margins)
    return merger.pdf, lacking | margins.lacking


def _warn_of(lacking: set[str]) -> None:
    warnings.warn(
        f"No installed font has {listed([spelt(character) for character in sorted(lacking)], 4)}, so the PDF "
        "shows code points. Install the Noto fonts (Debian: fonts-noto-cjk, fonts-noto-core).",
        MissingFont,
        stacklevel=3,
    )


def _is_image(logo: Logo) -> bool:
    """By its content, whatever its suffix. WeasyPrint would print the word "Logo" in place of a broken one."""
    from PIL import Image

    try:
        Image.open(io.BytesIO(logo.data)).load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        try:
            return ElementTree.fromstring(logo.data).tag.endswith("svg")
        except (ElementTree.ParseError, ValueError, LookupError):
            return False
    return True


def _attachments(
    report: StoredReport, theme: Theme, sources: Sequence[SourceFile], json: bytes | None
) -> list[Attached]:
    files = [(REPORT_ATTACHMENT, json or stored_form(report), "Data", "The measurements and results")]
    # With these, `verify` can set the same pages again.
    if theme.logo:
        files.append((LOGO_ATTACHMENT + theme.logo.suffix, theme.logo.data, "Supplement", "The logo"))
    if theme.css:
        files.append((CSS_ATTACHMENT, theme.css.encode(), "Supplement", "The extra stylesheet"))
    files += [(attachment_name(source.name), _unchanged(source), "Source", source.name) for source in sources]
    date = datetime.datetime.combine(report.date, datetime.time(), datetime.UTC)
    return [Attached(*file, date) for file in files]


def attachment_name(source: str) -> str:
    """PDF viewers take a slash for a folder, and refuse to save such a file."""
    return SOURCE_PREFIX + source.replace("%", "%25").replace("/", "%2F")


def _unchanged(source: SourceFile) -> bytes:
    try:
        data = source.read()
    except OSError as error:
        raise OutputError(f"{source.name}: cannot be attached: {error.strerror}.") from None
    if hashlib.sha256(data).hexdigest() != source.sha256:
        raise OutputError(f"{source.name}: changed after it was read, so it cannot be attached. Build again.")
    return data
