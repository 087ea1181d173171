"""Fingerprints of what a PDF's pages show, and the record of them that each of our PDFs carries.

A fingerprint depends on the objects' values alone, so saving or signing a file does not change it.
The recorded ones are part of the stored format: a change in how they are taken needs a new key.
"""

import hashlib
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

import pikepdf

from lcreport.base.version import VERSION

SEAL = "/LCRP_Seal"
FORMAT_1_HASHES = "/LCRP_PageHashes"  # of each page's drawing, without its fonts and images

_WAYS_BACK = {"/Parent", "/P", "/ParentTree"}
_PACKING = {"/Length", "/Length1", "/Filter", "/DecodeParms"}
_OWN_PARTS = {"/Contents", "/Resources", "/Annots", "/Parent", "/Tabs"}


class PageParts(NamedTuple):
    """A fingerprint of each thing that decides what a page shows."""

    drawing: bytes
    resources: bytes  # fonts, images, transparency
    annotations: bytes
    frame: bytes  # boxes, rotation and all else

    @property
    def whole(self) -> str:
        return _digest(b"page", self).hex()


class Record(NamedTuple):
    """The pages' fingerprints as they were recorded, and as they are now."""

    recorded: list[str]
    found: list[str]
    version: str | None  # of the lcreport that set the pages; format 1 did not record it


class Fingerprints:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf = pdf
        # A link to a page stands for its number, not for all that is on it.
        self._known = {page.obj.objgen: b"page %d" % number for number, page in enumerate(pdf.pages)}

    def pages(self) -> list[PageParts]:
        return [
            PageParts(
                drawing=hashlib.sha256(drawing_of(page)).digest(),
                resources=self.of(page.obj.get("/Resources")),
                annotations=_digest(b"array", map(self.of, annotations_of(page))),
                frame=self._entries(page.obj, _OWN_PARTS),
            )
            for page in self.pdf.pages
        ]

    def of(self, value: Any) -> bytes:
        if not isinstance(value, pikepdf.Object) or not value.is_indirect:
            return self._value(value)
        if value.objgen not in self._known:
            self._known[value.objgen] = b"circle"
            self._known[value.objgen] = self._value(value)
        return self._known[value.objgen]

    def entry(self, holder: pikepdf.Object, key: str) -> bytes:
        return self.of(holder[key])

    def _value(self, value: Any) -> bytes:
        if isinstance(value, pikepdf.Stream):
            try:
                return _digest(b"stream", [self._entries(value, _PACKING), value.read_bytes()])
            except pikepdf.PdfError:  # a JPEG image, which is kept as it is
                return _digest(b"packed", [self._entries(value, {"/Length"}), value.read_raw_bytes()])
        if isinstance(value, pikepdf.Dictionary):
            return self._entries(value, _WAYS_BACK)
        if isinstance(value, pikepdf.Array):
            return _digest(b"array", map(self.of, value.as_list()))
        if isinstance(value, pikepdf.String):
            return b"text " + bytes(value)
        if isinstance(value, pikepdf.Object):
            return value.unparse(resolved=True)
        return str(value.normalize() if isinstance(value, Decimal) else value).encode()

    def _entries(self, holder: pikepdf.Object, left_out: set[str]) -> bytes:
        keys = sorted(holder.keys() - left_out)
        return _digest(
            b"entries", (part for key in keys for part in (ascii(key).encode(), self.entry(holder, key)))
        )


def seal(pdf: pikepdf.Pdf) -> None:
    """Record the pages' fingerprints. Nothing on a page may change after this."""
    pdf.Root[SEAL] = pikepdf.Dictionary(
        Version=VERSION, Pages=[page.whole for page in Fingerprints(pdf).pages()]
    )


def record_of(pdf: pikepdf.Pdf, stored_format: int) -> Record:
    if stored_format == 1 and SEAL not in pdf.Root:
        recorded: Any = pdf.Root.get(FORMAT_1_HASHES, [])
        found = [hashlib.sha256(drawing_of(page)).hexdigest() for page in pdf.pages]
        return Record(list(map(str, recorded)), found, None)
    sealed: Any = pdf.Root.get(SEAL, {})
    found = [page.whole for page in Fingerprints(pdf).pages()]
    return Record(list(map(str, sealed.get("/Pages", []))), found, str(sealed.get("/Version", VERSION)))


def drawing_of(page: pikepdf.Page) -> bytes:
    contents: Any = page.obj.get("/Contents", pikepdf.Array())
    streams = contents.as_list() if isinstance(contents, pikepdf.Array) else [contents]
    return b"\n".join(stream.read_bytes() for stream in streams)


def annotations_of(page: pikepdf.Page) -> list[Any]:
    """All but the fields that signing adds, which have no area and so show nothing."""
    notes: Any = page.obj.get("/Annots", [])
    return [note for note in notes if not _is_hidden_signature(note)]


def _is_hidden_signature(note: Any) -> bool:
    field = note if "/FT" in note else note.get("/Parent", {})
    if note.get("/Subtype") != "/Widget" or field.get("/FT") != "/Sig" or note.keys() & {"/A", "/AA"}:
        return False
    return list(note.get("/Rect", [])) == [0, 0, 0, 0]


def _digest(kind: bytes, parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256(kind)
    for part in parts:
        digest.update(b"%d:" % len(part))
        digest.update(part)
    return digest.digest()
