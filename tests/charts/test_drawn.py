"""Read a written chart as a person would, by its axis and its legend, and compare it with the scores.

Gold files can be renewed without a look. These tests cannot.
"""

import re
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from support import folds

import lcreport

SVG = "{http://www.w3.org/2000/svg}"
MEANS = {"Training": np.array([0.95, 0.94, 0.93, 0.92]), "Validation": np.array([0.62, 0.70, 0.76, 0.79])}
SDS = {"Training": 0.014, "Validation": 0.03}
FOLDS = 5
GRAPHIC_CONTRAST = 3  # what WCAG 2 asks of a line that carries meaning
READING_ERROR = 0.0005  # coordinates are rounded to a tenth of a unit


def curve_of(kind):
    train, val = (folds(MEANS[side], SDS[side]) for side in ("Training", "Validation"))
    if kind == "size":
        return lcreport.size_curve([100, 200, 300, 400], train, val, metric="accuracy")
    if kind == "iteration":
        return lcreport.iteration_curve(MEANS["Training"], MEANS["Validation"], metric="accuracy")
    values = {"numeric": [10, 20, 30, 40], "categorical": ["a", "b", "c", "d"]}[kind]
    return lcreport.parameter_curve(values, train, val, metric="accuracy")


def contrast(one, other):
    def luminance(colour):
        channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
        linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722]

    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


class Chart:
    """The SVG file of one curve."""

    def __init__(self, kind, folder, **settings):
        lcreport.build(curve_of(kind), charts=str(folder), **settings).write(folder / "r.html")
        (path,) = folder.glob("*.svg")
        root = ElementTree.parse(path).getroot()
        background, *self.paths = root.iter(f"{SVG}path")
        self.paper = background.get("fill")
        self.labels = [text.text for text in root.iter(f"{SVG}text")]
        ticks = [text for text in root.iter(f"{SVG}text") if re.fullmatch(r"\d\.\d+", text.text)]
        heights = [float(tick.get("y")) - 4 for tick in ticks]  # a label's baseline is below its grid line
        self.value_at = np.poly1d(np.polyfit(heights, [float(tick.text) for tick in ticks], 1))

    def passing_through(self, values):
        """The paths that have a point at each of these values of the vertical axis."""
        found = []
        for path in self.paths:
            heights = [float(y) for y in re.findall(r"-?\d+\.\d (-?\d+\.\d)", path.get("d"))]
            drawn = self.value_at(heights)
            if all(np.any(np.abs(drawn - value) < READING_ERROR) for value in values):
                found.append(path)
        return found


@pytest.mark.parametrize("side", MEANS)
@pytest.mark.parametrize("kind", ["size", "iteration", "numeric", "categorical"])
def test_the_scores_are_drawn_where_they_belong_and_can_be_seen(kind, side, tmp_path):
    chart = Chart(kind, tmp_path)
    marks = chart.passing_through(MEANS[side])
    assert marks
    for mark in marks:
        assert contrast(mark.get("stroke"), chart.paper) >= GRAPHIC_CONTRAST
        assert float(mark.get("stroke-width")) >= 1
        assert float(mark.get("stroke-opacity", 1)) == 1


@pytest.mark.parametrize("side", MEANS)
@pytest.mark.parametrize("band", ["sd", "se"])
@pytest.mark.parametrize("kind", ["size", "numeric", "categorical"])
def test_a_band_is_as_wide_as_its_legend_says(kind, band, side, tmp_path):
    chart = Chart(kind, tmp_path, band=band)
    halves = {"sd": SDS[side], "se": SDS[side] / np.sqrt(FOLDS)}
    drawn = [
        name
        for name, half in halves.items()
        if chart.passing_through([*(MEANS[side] - half), *(MEANS[side] + half)])
    ]
    assert drawn == [band]
    assert any(f"±1 {band.upper()}" in label for label in chart.labels)


@pytest.mark.parametrize("role", ["train", "val", "train-dot", "val-dot", "forecast", "target"])
def test_a_web_page_shows_its_lines_in_light_and_in_dark(role, tmp_path):
    lcreport.build(curve_of("size"), target=0.8).write(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert f'<path class="{role}"' in page
    (stroke,) = re.findall(rf"path\.{role}{{[^}}]*stroke:var\(--(\w+)\)", page)
    light, dark = (dict(re.findall(r"--(\w+):(#\w{6})", rule)) for rule in re.findall(r":root{.*?}", page))
    for colours in (light, dark):
        assert contrast(colours[stroke], colours["paper"]) >= GRAPHIC_CONTRAST


def test_a_pdf_draws_no_line_in_the_colour_of_the_paper(tmp_path):
    lcreport.build(curve_of("size")).write(tmp_path / "r.pdf")
    pdf = pypdf.PdfReader(tmp_path / "r.pdf")
    strokes = set()

    def note_stroke(operator, operands, *matrices):
        if operator == b"RG":
            strokes.add("#" + bytes(round(255 * channel) for channel in operands).hex())

    for page in pdf.pages:
        page.extract_text(visitor_operand_before=note_stroke)
    validation = {mark.get("stroke") for mark in Chart("size", tmp_path).passing_through(MEANS["Validation"])}
    assert validation & strokes
    assert "#ffffff" not in strokes
