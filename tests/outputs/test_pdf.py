import builtins
import io
import os
import subprocess
import sys
from pathlib import Path

import pypdf
import pytest
from support import FIVE, SAMPLE, every_kind, sized

import lcreport
from lcreport.outputs.pdf.typesetting import MissingFont

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><rect width="4" height="1"/></svg>'


def pdf_of(report, folder):
    report.write(folder / "r.pdf")
    return pypdf.PdfReader(folder / "r.pdf")


def links_to_models(page):
    return [link for link in page.annotations if link.get_object()["/Dest"][1:].isdigit()]


def tagged(node, role):
    node = node.get_object()
    if isinstance(node, dict):
        yield from [node] * (node.get("/S") == role)
        yield from (found for child in node.get("/K", []) for found in tagged(child, role))


def test_each_chart_is_one_figure_that_states_its_reading(tmp_path):
    pdf = pdf_of(lcreport.build(FIVE, metric="r2", target=0.86), tmp_path)
    alts = [figure["/Alt"] for figure in tagged(pdf.root_object["/StructTreeRoot"], "/Figure")]
    assert len(alts) == 5 + 5 + 1  # small curves, cards, the comparison
    (boosting,) = [alt for alt in alts if alt.startswith("Gradient boosting")]
    assert "Lasting gap" in boosting
    assert "0.797 ± 0.014" in boosting


def test_pages_have_footers_bookmarks_and_links_and_no_small_print(tmp_path):
    report = lcreport.build(every_kind(), title="Week 1")
    pdf = pdf_of(report, tmp_path)
    sizes = set()

    def note_size(text, matrix, text_matrix, font, size):
        # A chart's labels are in the chart's own units, and pypdf then repeats them without their font.
        if text.strip() and font and "LABELS+" not in font["/BaseFont"]:
            sizes.add(abs(size * matrix[0] * text_matrix[0]))

    for number, page in enumerate(pdf.pages, 1):
        text = page.extract_text(visitor_text=note_size)
        assert all(part in text for part in ("Week 1", report.id, f"Page {number} of {len(pdf.pages)}"))
    assert min(sizes) >= 7.99
    assert len(links_to_models(pdf.pages[0])) == len(report.models)
    assert [item.title for item in pdf.outline[1] if not isinstance(item, list)][:2] == [
        "Models",
        "Comparison",
    ]
    assert (
        len(list(tagged(pdf.root_object["/StructTreeRoot"], "/Art"))) == 7 + 1 + 1
    )  # a split card counts twice


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_twelve_models_with_changes_fit_the_first_page(tmp_path, paper):
    def week(drop, target):
        return [sized(0.7 + n / 50 - drop, name=f"Churn model, region {n}", target=target) for n in range(12)]

    lcreport.build(week(0, 0.8), date="2027-01-01").write(tmp_path / "then.json")
    pdf = pdf_of(lcreport.build(week(0.03, 0.85), baseline=tmp_path / "then.json", paper=paper), tmp_path)
    assert len(links_to_models(pdf.pages[0])) == 12
    assert round(pdf.pages[0].mediabox.width) == {"A4": 595, "Letter": 612}[paper]


def test_the_cards_follow_a_summary_that_runs_on(tmp_path):
    pdf = pdf_of(lcreport.build([sized(name=f"Model {n}", target=0.99) for n in range(22)]), tmp_path)
    second = pdf.pages[1].extract_text()
    assert "Most urgent first" in second
    assert "Reading" in second


def test_a_long_ranking_of_long_names_does_not_split_its_card(tmp_path):
    name = "Customer churn, gradient boosting, region"
    curves = [sized(0.5 + n / 100, name=f"{name} {n}", sizes=[100, 200]) for n in range(36)]
    pdf = pdf_of(lcreport.build(curves), tmp_path)
    assert len(list(tagged(pdf.root_object["/StructTreeRoot"], "/Art"))) == 36 + 1
    (page,) = [text for page in pdf.pages[-4:] if "Comparison" in (text := page.extract_text())]
    assert "Ranking" in page


def test_sources_are_attached_only_when_asked_for(cli):
    cli("build", SAMPLE / "curves", "-o", "plain.pdf")
    cli("build", FIVE, "-o", "full.pdf", "--attach-sources")
    assert list(pypdf.PdfReader("plain.pdf").attachments) == ["report.json"]
    assert pypdf.PdfReader("full.pdf").attachments["source-five-verdicts.csv"] == [FIVE.read_bytes()]


def test_a_character_without_a_font_is_printed_as_its_code(tmp_path):
    with pytest.warns(MissingFont, match="fonts-noto"):
        pdf = pdf_of(lcreport.build([sized(name="a\U0010fffd"), sized(0.5, name="b")]), tmp_path)
    assert "a[U+10FFFD]" in pdf.pages[0].extract_text()


def test_a_charts_labels_are_text_in_any_font(tmp_path):
    curves = [sized(name="Ridge", metric="r2"), sized(0.7, name="Σ ✓\U0010fffd", metric="r2")]
    with pytest.warns(MissingFont):
        pdf = pdf_of(lcreport.build(curves), tmp_path)
    text = " ".join(page.extract_text() for page in pdf.pages)
    assert "Training rows" in text
    assert "\U0010fffd" not in text
    assert [image for page in pdf.pages for image in page.images] == []  # every mark was replaced


def test_rendering_fetches_nothing(cli):
    Path("secret.txt").write_text("secret")
    Path("mine").mkdir()
    link = f'<link rel="attachment" href="{Path("secret.txt").absolute().as_uri()}">'
    Path("mine/report.html.j2").write_text(
        '{% extends "lcreport/report.html.j2" %}{% block head %}' + link + "{% endblock %}"
    )
    result = cli("build", FIVE, "--templates", "mine", "-o", "r.pdf")
    assert (result.code, "fetches nothing" in result.err, Path("r.pdf").exists()) == (2, True, False)


def test_a_logo_is_shown_and_a_broken_one_refused(cli):
    Path("logo.svg").write_text(LOGO)
    Path("logo.png").write_text("not a picture")
    assert cli("build", FIVE, "--logo", "logo.svg", "-o", "r.pdf").code == 0
    root = pypdf.PdfReader(io.BytesIO(Path("r.pdf").read_bytes())).root_object
    assert next(tagged(root["/StructTreeRoot"], "/Figure"))["/Alt"] == "Logo"
    assert "logo" in cli("build", FIVE, "--logo", "logo.png", "-o", "r.pdf").err


def test_without_pango_the_html_is_still_written(cli, monkeypatch):
    real_import = builtins.__import__

    def without_pango(name, *arguments, **keywords):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries.")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_pango)
    result = cli("build", FIVE, "-o", "r.pdf", "-o", "r.html")
    assert (result.code, result.out) == (2, "")
    assert "apt install libpango" in result.err
    assert [path.name for path in Path().iterdir()] == ["r.html"]


def test_a_long_log_comes_back_whole_from_its_pdf(tmp_path):
    values = [1 / step for step in range(1, 150_000)]
    lcreport.build(lcreport.iteration_curve(values)).write(tmp_path / "r.pdf")
    assert lcreport.read(tmp_path / "r.pdf")[0].train.y.tolist() == values


def test_large_figures_do_not_break_in_a_table(tmp_path):
    curve = sized(1_234_567.0, 1_200_000.0, sd=23_456, metric="mse", sizes=[10**7, 2 * 10**7, 4 * 10**7])
    text = pdf_of(lcreport.build(curve), tmp_path).pages[1].extract_text()
    assert "20,000,000 1,200,000 ± 5,864 1,234,567 ± 23,456 34,567 ± 17,592" in text


def test_a_build_leaves_nothing_in_the_temporary_folder(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "lcreport", "build", FIVE, "-o", tmp_path / "r.pdf"]
    subprocess.run(command, env=os.environ | {"TMPDIR": str(scratch)}, check=True, capture_output=True)
    assert [path.name for path in scratch.iterdir() if "jinja" not in path.name] == []
