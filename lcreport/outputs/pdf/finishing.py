"""The last changes to a PDF, once its pages are set."""

import io
from typing import Any
from xml.dom import minidom

import pikepdf

from lcreport.store.fingerprints import seal

# PDF/A allows the PDF/UA identifier only where an extension schema declares it.
_UA_METADATA = (
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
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
    b"</rdf:RDF>"
)


def finished(pdf: pikepdf.Pdf) -> bytes:
    """Declare PDF/UA, record the pages' fingerprints for `verify`, and compress."""
    root: Any = pdf.Root
    root.Metadata.write(_with_ua_declared(root.Metadata.read_bytes()))
    root.AF = list({file.objgen: file for file in root.AF}.values())  # WeasyPrint lists each twice
    seal(pdf)
    written = io.BytesIO()
    pdf.save(
        written,
        object_stream_mode=pikepdf.ObjectStreamMode.generate,
        fix_metadata_version=False,
        deterministic_id=True,
    )
    return written.getvalue()


def _with_ua_declared(xmp: bytes) -> bytes:
    """pikepdf's editor of metadata cannot write nested values, such as an extension schema."""
    packet: Any = minidom.parseString(xmp)
    declaration: Any = minidom.parseString(_UA_METADATA).documentElement
    (descriptions,) = packet.getElementsByTagNameNS(declaration.namespaceURI, "RDF")
    for description in declaration.childNodes:
        descriptions.appendChild(packet.importNode(description, deep=True))
    return b"\n".join(node.toxml().encode() for node in packet.childNodes)
