"""Take the manual's pictures from the sample review. Needs pdftoppm and pdftotext."""

import re
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import lcreport

DOCS = Path(__file__).parent
DOTS_PER_POINT = 1.75


class Page:
    """A page of a PDF, which is cut at its words so that no cut runs through a line."""

    def __init__(self, pdf, number):
        only = ["-f", str(number), "-l", str(number)]
        stem = pdf.with_name(f"page-{number}")
        resolution = str(72 * DOTS_PER_POINT)
        subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", resolution, *only, pdf, stem], check=True)
        self.picture = Image.open(stem.with_suffix(".png")).convert("RGB")
        self.words = subprocess.check_output(["pdftotext", "-bbox", *only, pdf, "-"], encoding="utf-8")

    def above(self, word, points):
        """The row of dots that lies so many points above the word's first appearance."""
        top = min(map(float, re.findall(rf'yMin="([\d.]+)"[^>]*>{word}<', self.words)))
        return round((top - points) * DOTS_PER_POINT)

    def cut(self, top, bottom):
        return self.picture.crop((0, top, self.picture.width, bottom))


def side_by_side(pictures):
    height = max(picture.height for picture in pictures) + 24
    width = pictures[0].width + 24
    both = Image.new("RGB", (2 * width - 20, height + 4), "white")
    for place, picture in enumerate(pictures):
        sheet = Image.new("RGB", (picture.width, height), "white")
        sheet.paste(picture)
        both.paste(ImageOps.expand(sheet, 2, "#c8ccd2"), (place * width, 0))
    return both


def save(picture, name):
    # The default method would drop the pale shading, which is nearly white.
    picture = picture.quantize(128, method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    picture.save(DOCS / "images" / name, optimize=True)


with tempfile.TemporaryDirectory() as folder:
    review = Path(folder) / "review.pdf"
    lcreport.build(DOCS.parent / "samples" / "weekly-review").write(review)
    first, second = Page(review, 1), Page(review, 2)

card_end = second.above("Tumour", 12)
save(first.cut(first.above("Weekly", 16), first.above("Waivers", 4)), "first-page.png")
save(second.cut(second.above("Digit", 5), card_end), "card.png")
save(side_by_side([first.cut(0, first.above("ridge", 2)), second.cut(0, card_end)]), "review.png")
