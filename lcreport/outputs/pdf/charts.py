"""Put each chart's drawing in the place of its mark, and embed the font of their labels."""

import io
from collections.abc import Sequence
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name

from lcreport.base.errors import OutputError
from lcreport.charts.palette import PENS
from lcreport.charts.pdf import FONT_NAME, MARK_LENGTH, MARK_PREFIX, Drawing, Drawings

_BASE_FONT = "LABELS+SourceSans3-Regular"  # six capitals say that only some of its letters are here
_SYMBOLIC = 4  # the flag of a font with a character set of its own
_LETTERS_PER_BLOCK = 100  # the most that PDF allows


def insert_charts(pdf: pikepdf.Pdf, drawings: Drawings) -> None:
    """A page paints an image and a form alike, by name, so the page and its tags stay as they are."""
    opacities = {
        f"/{role}": Dictionary(ca=pen.fill_opacity or 1, CA=pen.stroke_opacity or 1)
        for role, pen in PENS.items()
    }
    fonts = {FONT_NAME: _font(pdf, drawings.font, list(drawings.glyphs))} if drawings.glyphs else {}
    resources = pdf.make_indirect(Dictionary(ExtGState=Dictionary(opacities), Font=Dictionary(fonts)))
    shared: dict[object, Any] = {page.Resources.objgen: page.Resources for page in pdf.pages}
    for page_resources in shared.values():
        _replace_marks(pdf, page_resources, drawings.drawn, resources)


def _replace_marks(pdf: pikepdf.Pdf, holder: Any, drawn: Sequence[Drawing], resources: Any) -> None:
    for name, painted in list(holder.get("/XObject", {}).items()):
        if painted.Subtype == "/Form":  # such as what a stylesheet makes translucent
            _replace_marks(pdf, painted.get("/Resources", {}), drawn, resources)
        elif (painted.Width, painted.Height) == (MARK_LENGTH, 1):
            width, height, operators = drawn[_number_in(painted.read_bytes())]
            # An image fills the unit square, with y upwards. So does this, once it is scaled.
            scale = f"{1 / width:.9f} 0 0 {-1 / height:.9f} 0 1 cm\n"
            holder.XObject[name] = pdf.make_stream(
                scale.encode() + operators,
                Type=Name.XObject,
                Subtype=Name.Form,
                BBox=[0, 0, 1, 1],
                Resources=resources,
            )


def _number_in(pixels: bytes) -> int:
    if not pixels.startswith(MARK_PREFIX):
        raise OutputError(
            "The PDF cannot be made: this version of WeasyPrint changes the marks of its charts."
        )
    return int(pixels.removeprefix(MARK_PREFIX))


def _font(pdf: pikepdf.Pdf, whole: Any, letters: Sequence[str]) -> pikepdf.Object:
    """A font whose codes are two bytes each, and are its glyphs' numbers (ISO 32000-1, section 9.7)."""
    names = [whole.getBestCmap()[ord(letter)] for letter in letters]
    head, lines, program = whole["head"], whole["hhea"], _program(whole, [".notdef", *names])
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=Name("/" + _BASE_FONT),
        Flags=_SYMBOLIC,
        FontBBox=[head.xMin, head.yMin, head.xMax, head.yMax],
        ItalicAngle=0,
        Ascent=lines.ascent,
        Descent=lines.descent,
        CapHeight=whole["OS/2"].sCapHeight,
        StemV=80,
        FontFile2=pdf.make_stream(program, Length1=len(program)),
    )
    glyphs = Dictionary(
        Type=Name.Font,
        Subtype=Name.CIDFontType2,
        BaseFont=descriptor.FontName,
        CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
        CIDToGIDMap=Name.Identity,
        W=[1, [whole["hmtx"][name][0] for name in names]],  # the font has 1,000 units to the em, as PDF does
        FontDescriptor=pdf.make_indirect(descriptor),
    )
    return pdf.make_indirect(
        Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=descriptor.FontName,
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(glyphs)],
            ToUnicode=pdf.make_stream(_to_unicode(letters)),
        )
    )


def _program(whole: Any, names: Sequence[str]) -> bytes:
    """A TrueType font of these glyphs, in this order. fontTools' subsetter takes several times as long."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    outlines = whole.getGlyphSet()
    glyphs, metrics = {}, {}
    for number, name in enumerate(names):  # two letters may share a glyph, so each is named anew
        outline, pen = DecomposingRecordingPen(outlines), TTGlyphPen(None)
        outlines[name].draw(outline)
        outline.replay(pen)
        glyphs[f"g{number}"], metrics[f"g{number}"] = pen.glyph(), whole["hmtx"][name]
    builder = FontBuilder(whole["head"].unitsPerEm)
    builder.updateHead(created=whole["head"].created, modified=whole["head"].modified)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=whole["hhea"].ascent, descent=whole["hhea"].descent)
    builder.setupCharacterMap({})
    builder.setupNameTable({"copyright": whole["name"].getDebugName(0), "psName": _BASE_FONT}, mac=False)
    builder.setupPost(keepGlyphNames=False)
    builder.save(written := io.BytesIO())
    return written.getvalue()


def _to_unicode(letters: Sequence[str]) -> bytes:
    """The letter of each code, for searching and copying (section 9.10.3)."""
    pairs = [f"<{code:04x}> <{letter.encode('utf-16-be').hex()}>" for code, letter in enumerate(letters, 1)]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange\n<0000> <ffff>\nendcodespacerange",
    ]
    for start in range(0, len(pairs), _LETTERS_PER_BLOCK):
        block = pairs[start : start + _LETTERS_PER_BLOCK]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end"]).encode()
