"""Take the manual's pictures from the sample review. Needs pdftoppm."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import lcreport

DOCS = Path(__file__).parent
DOTS_PER_MM = 5


def cut(page, top, bottom):
    return page.crop((0, top * DOTS_PER_MM, page.width, bottom * DOTS_PER_MM))


def save(picture, name):
    (DOCS / "images").mkdir(exist_ok=True)
    picture.quantize(96, dither=Image.Dither.NONE).save(DOCS / "images" / name, optimize=True)


with tempfile.TemporaryDirectory() as folder:
    lcreport.build(DOCS.parent / "samples" / "weekly-review").write(f"{folder}/review.pdf")
    resolution = str(round(DOTS_PER_MM * 25.4))
    subprocess.run(
        ["pdftoppm", "-png", "-r", resolution, "-l", "2", "review.pdf", "page"], cwd=folder, check=True
    )
    first, second = (Image.open(path).convert("RGB") for path in sorted(Path(folder).glob("page*.png")))

save(cut(first, 8, 172), "first-page.png")
save(cut(second, 23, 141), "card.png")
left, right = (ImageOps.expand(cut(page, 0, 172), 2, "#c8ccd2") for page in (first, second))
both = Image.new("RGB", (2 * left.width + 20, left.height), "white")
both.paste(left)
both.paste(right, (left.width + 20, 0))
save(both, "review.png")
