import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pypdf
import pytest
from pypdf.annotations import FreeText
from pypdf.generic import DictionaryObject, NameObject, RectangleObject, StreamObject, TextStringObject
from support import FIVE, SAMPLE

import lcreport
from lcreport.outputs.pdf.finishing import PAGE_HASHES
from lcreport.pages import tables
from lcreport.pipeline import assemble


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    lcreport.build(FIVE, metric="r2", target=0.86, attach_sources=True).write(
        folder / "r.pdf", folder / "r.json"
    )
    return folder


def edited_pdf(archive, edit, **options):
    writer = pypdf.PdfWriter(archive / "r.pdf", **options)
    edit(writer)
    writer.write("edited.pdf")
    return "edited.pdf"


def test_an_untouched_report_verifies_from_another_folder_locale_and_time_zone(tmp_path):
    lcreport.build(SAMPLE).write(tmp_path / "r.pdf")
    result = subprocess.run(
        [sys.executable, "-m", "lcreport", "verify", tmp_path / "r.pdf", "--sources", SAMPLE],
        cwd="/",
        env=os.environ | {"LC_ALL": "C", "LANG": "tr_TR", "TZ": "Pacific/Kiritimati"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, "not checked" in result.stdout) == (0, False), result.stdout


def test_what_was_not_checked_is_said(cli, archive):
    result = cli("verify", archive / "r.json")
    assert (result.code, "not checked  1 original source file" in result.out) == (0, True)
    assert "pages" not in result.out


@pytest.mark.parametrize(
    ("path", "value", "place"),
    [
        (
            ["curves", 0, "points", 2, "val", "scores", 0],
            0.5,
            "Random forest, size curve, points at 1200.0, val, mean",
        ),
        (["curves", 0, "verdict"], "converged", "Random forest, size curve, verdict"),
        (["curves", 0, "verdict"], "splendid", "models[1].curves[0].verdict"),
        (["curves", 0, "notes"], [{"code": "x", "text": "y"}], "Random forest, size curve: its content"),
        (["next_step"], "regularise", "Random forest, next_step"),
        (["comment"], "Approved", "The content gives"),
    ],
)
def test_a_changed_value_is_found_and_placed(cli, archive, path, value, place):
    stored = json.loads((archive / "r.json").read_text())
    holder = stored["models"][1]
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    Path("edited.json").write_text(json.dumps(stored))
    result = cli("verify", "edited.json")
    assert (result.code, place in result.out) == (1, True), result.out


def test_json_that_was_only_reformatted_verifies(cli, archive):
    Path("pretty.json").write_text(
        json.dumps(json.loads((archive / "r.json").read_text()), indent=2, sort_keys=True)
    )
    assert cli("verify", "pretty.json").code == 0


def test_a_changed_source_byte(cli, archive):
    Path("data/deeper").mkdir(parents=True)
    assert "five-verdicts.csv: not found" in cli("verify", archive / "r.json", "--sources", "data").out
    copy = Path(shutil.copy(FIVE, "data/deeper"))
    assert cli("verify", archive / "r.json", "--sources", "data").code == 0
    copy.write_bytes(FIVE.read_bytes().replace(b"0.954501", b"0.954502"))
    result = cli("verify", archive / "r.json", "--sources", "data")
    assert (result.code, "five-verdicts.csv: does not match" in result.out) == (1, True)


def test_a_removed_page(cli, archive):
    result = cli("verify", edited_pdf(archive, lambda writer: writer.remove_page(2)))
    assert (result.code, "Page 3 of the original" in result.out) == (1, True)


def test_a_forged_figure_is_found_though_every_hash_fits(cli, monkeypatch):
    honest = tables.size_table

    def forged(curve, digits):
        table = honest(curve, digits)
        return tables.Table(
            table.columns, [[cell.replace("0.797", "0.897") for cell in row] for row in table.rows]
        )

    with monkeypatch.context() as patch:
        patch.setattr(tables, "size_table", forged)
        cli("build", FIVE, "-o", "forged.pdf")
    result = cli("verify", "forged.pdf")
    assert (result.code, "it shows “0.897”, and the data gives “0.797”" in result.out) == (1, True), (
        result.out
    )


def test_a_moved_line_is_found_though_every_hash_fits(cli, archive):
    def move(writer):
        stream = StreamObject()
        before, mark, after = writer.pages[1].get_contents().get_data().partition(b"/Figure")
        stream.set_data(before + mark + after.replace(b" l\n", b" l 50 50 l\n", 1))
        writer.pages[1][NameObject("/Contents")] = writer._add_object(stream)
        writer.root_object[f"/{PAGE_HASHES}"][1] = TextStringObject(
            hashlib.sha256(stream.get_data()).hexdigest()
        )

    result = cli("verify", edited_pdf(archive, move))
    assert (result.code, "Page 2: a chart is not drawn" in result.out) == (1, True)


def test_a_note_laid_over_a_page(cli, archive):
    cover = FreeText(text="0.99", rect=(200, 600, 260, 620))
    result = cli("verify", edited_pdf(archive, lambda writer: writer.add_annotation(0, cover)))
    assert (result.code, "Page 1 has a FreeText" in result.out) == (1, True)


def test_a_signature_added_afterwards_does_no_harm(cli, archive):
    field = DictionaryObject({NameObject("/Rect"): RectangleObject((0, 0, 90, 30))})
    field |= {NameObject(key): NameObject(name) for key, name in (("/Subtype", "/Widget"), ("/FT", "/Sig"))}
    result = cli(
        "verify", edited_pdf(archive, lambda writer: writer.add_annotation(0, field), incremental=True)
    )
    assert (result.code, "ok           the text and charts" in result.out) == (0, True)


def test_another_version_is_named_and_not_vouched_for(cli, monkeypatch):
    monkeypatch.setattr(assemble, "VERSION", "0.0.7")
    monkeypatch.setattr(assemble, "METHOD", 0)
    cli("build", FIVE, "-o", "old.pdf")
    result = cli("verify", "old.pdf")
    assert (result.code, result.out.count("Use lcreport 0.0.7"), "All is" in result.out) == (0, 2, False)


def test_a_styled_report_verifies_and_custom_templates_are_asked_for(cli):
    Path("own.css").write_text("h1 { font-size: 40pt }")
    Path("mine").mkdir()
    Path("mine/report.html.j2").write_text(
        '{% extends "lcreport/report.html.j2" %}{% block cards %}{% endblock %}'
    )
    cli("build", FIVE, "-o", "r.pdf", "--css", "own.css", "--paper", "letter", "--templates", "mine")
    assert "custom templates" in cli("verify", "r.pdf").out
    result = cli("verify", "r.pdf", "--templates", "mine")
    assert (result.code, "ok           the text and charts" in result.out) == (0, True)


def test_a_file_that_is_no_report_exits_2(cli, archive):
    Path("cut.pdf").write_bytes((archive / "r.pdf").read_bytes()[:5000])
    assert [cli("verify", path).code for path in (FIVE, "cut.pdf", "absent.pdf", ".")] == [2] * 4


def test_pages_that_another_typesetter_broke_elsewhere_are_not_called_forged(cli, monkeypatch):
    from lcreport.outputs.pdf import document as pdf

    page_of = pdf.review_page
    with monkeypatch.context() as patch:
        patch.setattr("weasyprint.pdf.VERSION", "99.0")
        patch.setattr(pdf, "review_page", lambda *a, **k: page_of(*a, **k).replace("8.6pt/1.3", "8.6pt/2.5"))
        cli("build", FIVE, "-o", "later.pdf")
    result = cli("verify", "later.pdf")
    assert (result.code, "it was set with WeasyPrint 99.0" in result.out) == (0, True), result.out
