"""The PDF: tagged and archival (PDF/A-3a and PDF/UA-1), with its own data inside."""

import datetime
import hashlib
from collections.abc import Sequence

from lcreport.base.errors import OutputError
from lcreport.core.report import StoredReport
from lcreport.outputs.pdf.typesetting import Attached, typeset
from lcreport.pages.review import review_page
from lcreport.pages.theme import Theme
from lcreport.readers import SourceFile
from lcreport.store.saved import REPORT_ATTACHMENT, stored_form

LOGO_ATTACHMENT = "logo"  # and its suffix
CSS_ATTACHMENT = "style.css"
SOURCE_PREFIX = "source-"


def pdf_of(
    report: StoredReport, theme: Theme, sources: Sequence[SourceFile] = (), json: bytes | None = None
) -> bytes:
    attached = [
        Attached(REPORT_ATTACHMENT, json or stored_form(report), "Data", "The measurements and results")
    ]
    # With these, `verify` can set the same pages again.
    if theme.logo:
        attached.append(
            Attached(LOGO_ATTACHMENT + theme.logo.suffix, theme.logo.data, "Supplement", "The logo")
        )
    if theme.css:
        attached.append(Attached(CSS_ATTACHMENT, theme.css.encode(), "Supplement", "The extra stylesheet"))
    attached += [
        Attached(attachment_name(source.name), _unchanged(source), "Source", source.name)
        for source in sources
    ]
    return typeset(
        review_page(report, theme, printed=True),
        attached,
        datetime.datetime.combine(report.date, datetime.time(), datetime.UTC),
    )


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
