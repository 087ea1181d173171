"""Fingerprints that pass over what differs between two honest settings of one report.

A font's bytes depend on the library that cut it down, so fonts are compared by the shapes of their letters.
"""

import hashlib
import io
import logging
from collections.abc import Iterator
from typing import Any

import pikepdf
from fontTools.ttLib import TTFont

from lcreport.store.fingerprints import Fingerprints

# A PDF viewer draws nothing from these tables, apart from what `_shapes` reads.
_PLAIN_TABLES = {
    *("GlyphOrder", "head", "hhea", "hmtx", "maxp", "loca", "glyf", "cmap", "name", "post", "OS/2"),
    *("GDEF", "GPOS", "GSUB", "BASE", "DSIG", "STAT", "gasp", "kern"),
}


class FingerprintsByMeaning(Fingerprints):
    def entry(self, holder: Any, key: str) -> bytes:
        if key == "/FontDescriptor" and "/W" in holder and "/FontFile2" in holder[key]:
            return self._font(holder, key)
        return super().entry(holder, key)

    def _font(self, holder: Any, key: str) -> bytes:
        descriptor = holder[key]
        rest = pikepdf.Dictionary({name: value for name, value in descriptor.items() if name != "/FontFile2"})
        logging.getLogger("fontTools").setLevel(logging.CRITICAL)
        try:
            shapes = repr(list(_shapes(descriptor.FontFile2.read_bytes(), holder.W)))
        except Exception:  # fontTools fails on damage with errors of any type; the bytes are compared instead
            return super().entry(holder, key)
        return self.of(rest) + hashlib.sha256(shapes.encode()).digest()


def _shapes(program: bytes, widths: Any) -> Iterator[object]:
    """`widths` lists the glyphs in use: a first glyph's number, then the widths from it on, and so forth."""
    font = TTFont(io.BytesIO(program))
    yield font["head"].unitsPerEm
    yield [(tag, font.reader[tag]) for tag in sorted(set(font.keys()) - _PLAIN_TABLES)]
    outlines, entries = font["glyf"], list(widths)
    for first, run in zip(entries[::2], entries[1::2], strict=True):
        for number in range(first, first + len(run)):
            name = font.getGlyphName(number)
            glyph = outlines[name]
            points, ends, flags = glyph.getCoordinates(outlines)
            hints = glyph.program.getBytecode() if hasattr(glyph, "program") else b""
            left_shift = font["hmtx"][name][1] - getattr(glyph, "xMin", 0)
            yield list(points), list(ends), [flag & 1 for flag in flags], left_shift, hints
