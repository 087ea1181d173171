"""HTML to an archival PDF. The only place that knows WeasyPrint."""

import datetime
import gc
import hashlib
import io
import logging
import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.resources import files
from typing import Any, NamedTuple

from lcreport.errors import OutputError
from lcreport.wording.text import listed, spelt

PAGE_HASHES = "LCRP_PageHashes"  # keys of our own in the PDF's catalogue
OWN_TEMPLATES = "LCRP_OwnTemplates"

LARGE_ATTACHMENT = 2**21

_FONTS = ("lcreport:SourceSans3-Regular.ttf", "lcreport:SourceSans3-Semibold.ttf")
_NO_PANGO = (
    "A PDF needs Pango, which was not found. HTML works without it.\n"
    "Debian: sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0. macOS: brew install pango."
)
# PDF/A allows the PDF/UA identifier only where an extension schema declares it.
_UA_METADATA = (
    b'<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/">'
    b"<pdfuaid:part>1</pdfuaid:part></rdf:Description>"
    b'<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/" '
    b'xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" '
    b'xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">'
    b'<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">'
    b"<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>"
    b"<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>"
    b"<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>"
    b'<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">'
    b"<pdfaProperty:name>part</pdfaProperty:name><pdfaProperty:valueType>Integer</pdfaProperty:valueType>"
    b"<pdfaProperty:category>internal</pdfaProperty:category>"
    b"<pdfaProperty:description>Part of ISO 14289</pdfaProperty:description>"
    b"</rdf:li></rdf:Seq></pdfaSchema:property></rdf:li></rdf:Bag></pdfaExtension:schemas></rdf:Description>"
)


class Attached(NamedTuple):
    name: str
    data: bytes
    relationship: str
    description: str


class MissingFont(UserWarning):
    """Some characters were printed as their code points."""


def typeset(
    page: str, attached: Sequence[Attached], date: datetime.datetime, *, own_templates: bool
) -> bytes:
    with _without_collection(), _log() as messages:
        pdf = _write(page, attached, date, own_templates)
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
            pdf = _write(page.translate({ord(c): spelt(c) for c in lacking}), attached, date, own_templates)
        if any(message.startswith("Failed to load image") for message in messages):
            raise OutputError("The logo is not a readable PNG, JPEG or SVG image.")
    return pdf


def _write(page: str, attached: Sequence[Attached], date: datetime.datetime, own_templates: bool) -> bytes:
    try:
        with redirect_stdout(io.StringIO()):  # WeasyPrint prints a banner before it fails
            import weasyprint
    except OSError:
        raise OutputError(_NO_PANGO) from None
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
    try:
        document = weasyprint.HTML(string=page, url_fetcher=BundledOnly())
        return bytes(
            document.write_pdf(
                pdf_variant="pdf/a-3a",
                attachments=attachments,
                finisher=lambda _, pdf: _finish(pdf, own_templates),
            )
        )
    except FatalURLFetchingError as error:
        raise OutputError(
            f"A report fetches nothing, and a template or stylesheet asks for {error}."
        ) from None


def _finish(pdf: Any, own_templates: bool) -> None:
    import pydyf

    def resolved(reference: bytes) -> Any:
        return pdf.objects[int(reference.split()[0])]

    metadata = resolved(pdf.catalog["Metadata"])
    metadata.stream = [metadata.stream[0].replace(b"</rdf:RDF>", _UA_METADATA + b"</rdf:RDF>", 1)]
    pdf.catalog["AF"][:] = dict.fromkeys(pdf.catalog["AF"])  # WeasyPrint lists each attachment twice

    hashes = pydyf.Array()
    for reference in pdf.page_references:
        content = resolved(resolved(reference)["Contents"])
        # Joined once here, as pydyf would join it, so that the hash is of the bytes that are written.
        drawing = b"\n".join(item if isinstance(item, bytes) else _as_bytes(item) for item in content.stream)
        content.stream = [drawing]
        hashes.append(pydyf.String(hashlib.sha256(drawing).hexdigest()))
    for attachment in (item for item in pdf.objects if isinstance(item, pydyf.Stream)):
        # pydyf's own level, 9, takes twenty times as long on a long log's figures, to save a tenth.
        if attachment.extra.get("Type") == "/EmbeddedFile" and len(attachment.stream[0]) > LARGE_ATTACHMENT:
            attachment.stream, attachment.compress = [zlib.compress(attachment.stream[0], 1)], False
            attachment.extra["Filter"] = "/FlateDecode"
    pdf.catalog[PAGE_HASHES] = hashes
    pdf.catalog[OWN_TEMPLATES] = "true" if own_templates else "false"


def _as_bytes(item: Any) -> bytes:
    return item.encode() if isinstance(item, str) else bytes(item.data)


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
def _log() -> Iterator[list[str]]:
    """WeasyPrint reports what it could not draw only in its log."""
    messages: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        messages.append(record.getMessage())
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(keep)
    try:
        yield messages
    finally:
        logger.removeFilter(keep)
