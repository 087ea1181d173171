import json
from pathlib import Path

from fontTools.ttLib import TTFont

from lcreport import templates
from lcreport.charts.typeface import SIZE, printed_width

FONTS = Path(templates.__path__[0], "fonts")


def test_the_table_of_widths_is_that_of_the_font():
    """After a change of font, write `widths` to widths.json."""
    font = TTFont(FONTS / "SourceSans3-Regular.ttf")
    widths = {chr(code): font["hmtx"][glyph][0] for code, glyph in font.getBestCmap().items()}
    assert json.loads((FONTS / "widths.json").read_bytes()) == widths
    assert "ก" not in widths
    assert printed_width("ก") == font["hmtx"][".notdef"][0] * SIZE / font["head"].unitsPerEm
