"""The last changes to a PDF's objects, before they are written."""

import hashlib
import zlib
from typing import Any

PAGE_HASHES = "LCRP_PageHashes"  # keys of our own in the PDF's catalogue
OWN_TEMPLATES = "LCRP_OwnTemplates"
LARGE_STREAM = 2**21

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


def finish(pdf: Any, own_templates: bool) -> None:
    import pydyf

    metadata = _resolved(pdf, pdf.catalog["Metadata"])
    metadata.stream = [metadata.stream[0].replace(b"</rdf:RDF>", _UA_METADATA + b"</rdf:RDF>", 1)]
    pdf.catalog["AF"][:] = dict.fromkeys(pdf.catalog["AF"])  # WeasyPrint lists each attachment twice
    pages = (_resolved(pdf, reference) for reference in pdf.page_references)
    pdf.catalog[PAGE_HASHES] = pydyf.Array(
        pydyf.String(hashlib.sha256(_joined(_resolved(pdf, page["Contents"]))).hexdigest()) for page in pages
    )
    pdf.catalog[OWN_TEMPLATES] = "true" if own_templates else "false"

    class Unpacked(pydyf.Dictionary):  # type: ignore[misc]
        compressible = False

    # Kept out of the one object stream, the way to the data is read without parsing every tag: ten times quicker.
    files = [_resolved(pdf, reference) for reference in pdf.catalog["AF"]]
    for entry in (pdf.catalog, _resolved(pdf, pdf.catalog["Names"]["EmbeddedFiles"]), *files):
        entry.__class__ = Unpacked
    for entry in pdf.objects:
        if isinstance(entry, pydyf.Stream) and entry.compress:
            _compress(entry)


def _resolved(pdf: Any, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]


def _joined(stream: Any) -> bytes:
    """Joined as pydyf would join it, and kept so, so that a hash is of the bytes written."""
    parts = (
        item.encode() if isinstance(item, str) else getattr(item, "data", item) for item in stream.stream
    )
    stream.stream = [data := b"\n".join(parts)]
    return data


def _compress(stream: Any) -> None:
    """pydyf would do it twice (once for the file's id), at level 9, which is slow and saves little."""
    data = _joined(stream)
    stream.stream, stream.compress = [zlib.compress(data, 1 if len(data) > LARGE_STREAM else 6)], False
    stream.extra["Filter"] = "/FlateDecode"
