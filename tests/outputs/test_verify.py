import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pikepdf
import pytest
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name
from PIL import Image
from support import FIVE, ROOT, SAMPLE, sized

import lcreport
from lcreport.store import saved
from lcreport.store.fingerprints import FORMAT_1_HASHES, SEAL, Fingerprints, drawing_of, seal
from lcreport.store.sealing import id_of

STORED = ROOT / "tests" / "stored"
BOX = [0, 600, 595, 720]
PAGES_SHOW_THE_DATA = "ok           the pages, against pages set again"


pytestmark = pytest.mark.filterwarnings("ignore:This document has 1 form widget")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    lcreport.build(FIVE, metric="r2", target=0.86, attach_sources=True).write(
        folder / "r.pdf", folder / "r.json"
    )
    lcreport.build(sized(name="Ridge", target=0.9)).write(folder / "small.pdf")
    return folder


def edited(path, *edits):
    with pikepdf.open(path) as pdf:
        for edit in edits:
            edit(pdf)
        pdf.save(
            "edited.pdf", fix_metadata_version=False, object_stream_mode=pikepdf.ObjectStreamMode.disable
        )
    return "edited.pdf"


def last_line(result):
    return result.out.splitlines()[-1]


def annotate(pdf, **entries):
    pdf.pages[0].Annots.append(pdf.make_indirect(Dictionary(Type=Name.Annot, Rect=BOX, **entries)))


def bordered_link(pdf):
    annotate(pdf, Subtype=Name.Link, Border=[0, 0, 60], C=[1, 1, 1])


def signature_box(pdf):
    white = pdf.make_stream(b"1 g 0 0 595 120 re f", Subtype=Name.Form, BBox=[0, 0, 595, 120])
    annotate(pdf, Subtype=Name.Widget, FT=Name.Sig, AP=Dictionary(N=white))


def note(pdf):
    annotate(pdf, Subtype=Name.FreeText, Contents="0.99")


def white_box(pdf):
    pdf.pages[0].contents_add(b"q 1 g 0 600 595 120 re f Q")


def moved_line(pdf):
    for chart in pdf.pages[0].Resources.XObject.values():
        chart.write(chart.read_bytes().replace(b" l ", b" l 50 50 l ", 1))
    # Format 1 draws its charts on the page itself.
    before, mark, after = drawing_of(pdf.pages[0]).partition(b"/Figure")
    pdf.pages[0].Contents = pdf.make_stream(before + mark + after.replace(b" l\n", b" l 50 50 l\n", 1))


def replaced_page(pdf):
    pdf.pages[0].Contents = pdf.pages[1].Contents
    pdf.docinfo["/Producer"] = "Another editor"


def removed_page(pdf):
    del pdf.pages[1]


def rotation(pdf):
    pdf.Root.Pages.Rotate = 180


def crop(pdf):
    pdf.pages[0].CropBox = [0, 0, 595, 400]


def smaller_paper(pdf):
    pdf.pages[0].MediaBox = pdf.pages[0].TrimBox = [0, 0, 595, 400]


def layers(pdf):
    layer = pdf.make_indirect(Dictionary(Type=Name.OCG, Name="Rows"))
    pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))


def opening_action(pdf):
    pdf.Root.OpenAction = Dictionary(S=Name.Named, N=Name.LastPage)


def transparency(pdf):
    for state in pdf.pages[0].Resources.ExtGState.values():
        state.ca = 0


def swapped_digits(pdf):
    for font in pdf.pages[0].Resources.Font.values():
        stream = font.DescendantFonts[0].FontDescriptor.FontFile2
        program, written = TTFont(io.BytesIO(stream.read_bytes())), io.BytesIO()
        zero, eight = (program.getGlyphName(number) for number in (0x535, 0x53D))
        program["glyf"][eight] = program["glyf"][zero]
        program.save(written)
        stream.write(written.getvalue())


def other_alt_text(pdf):
    next(item for item in pdf.objects if isinstance(item, Dictionary) and "/Alt" in item).Alt = "Converged"


def other_data(pdf):
    stream = pdf.attachments["report.json"].obj.EF.F
    stream.write(saved.stored_form(lcreport.build(sized(0.99)).data))


def second_data(pdf):
    names = pdf.Root.Names.EmbeddedFiles.Names
    names.extend(
        ["report.json", pikepdf.AttachedFileSpec(pdf, saved.attachment(pdf, "report.json") + b" ").obj]
    )


def removed_record(pdf):
    del pdf.Root[SEAL if SEAL in pdf.Root else FORMAT_1_HASHES]


def claims_templates(pdf):
    pdf.Root.LCRP_OwnTemplates = True


def claims_version(pdf):
    pdf.Root[SEAL].Version = "0.0.1"


def claims_format_1(pdf):
    del pdf.Root[SEAL]
    pdf.Root[FORMAT_1_HASHES] = [hashlib.sha256(drawing_of(page)).hexdigest() for page in pdf.pages]


IN_ANY_VERSION = [
    *(bordered_link, signature_box, note, white_box, moved_line, replaced_page, removed_page),
    *(rotation, crop, smaller_paper, layers, opening_action, other_data, second_data),
]


@pytest.mark.parametrize("edit", [*IN_ANY_VERSION, transparency, swapped_digits, other_alt_text])
def test_a_change_is_found_though_the_record_was_refreshed(cli, archive, edit):
    result = cli("verify", edited(archive / "small.pdf", edit, seal))
    assert (result.code, last_line(result).startswith("The check failed.")) == (1, True), result


@pytest.mark.parametrize("edit", [*IN_ANY_VERSION, removed_record])
def test_a_change_to_a_format_1_pdf_is_found(cli, monkeypatch, edit):
    monkeypatch.setattr(
        "lcreport.outputs.verify.pages.pdf_of", lambda *_: (STORED / "format-1.pdf").read_bytes()
    )
    assert cli("verify", edited(STORED / "format-1.pdf", edit)).code == 1


@pytest.mark.parametrize("claim", [claims_templates, claims_version, claims_format_1, removed_record])
def test_the_file_does_not_choose_its_checks(cli, archive, claim):
    result = cli("verify", edited(archive / "small.pdf", white_box, seal, claim))
    assert (result.code, "Page 1: it is not drawn as the data gives it" in result.out) == (1, True)


def test_a_page_count_that_hides_pages_is_found(cli, archive):
    data = Path(edited(archive / "small.pdf")).read_bytes()
    Path("edited.pdf").write_bytes(re.sub(rb"/Count \d /Kids", b"/Count 1 /Kids", data))
    result = cli("verify", "edited.pdf")
    assert (result.code, "miscounts its pages" in result.out) == (1, True)


def test_a_pdf_that_was_only_saved_again_verifies(cli, archive):
    with pikepdf.open(archive / "small.pdf") as pdf:
        pdf.save(
            "saved.pdf",
            linearize=True,
            compress_streams=False,
            object_stream_mode=pikepdf.ObjectStreamMode.disable,
        )
    result = cli("verify", "saved.pdf")
    assert (result.code, PAGES_SHOW_THE_DATA in result.out) == (0, True)


@pytest.mark.filterwarnings("ignore")
def test_fonts_that_another_library_cut_down_verify(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
        lcreport.build(sized()).write("other.pdf")
    lcreport.build(sized()).write("ours.pdf")
    assert Path("other.pdf").read_bytes() != Path("ours.pdf").read_bytes()
    assert PAGES_SHOW_THE_DATA in cli("verify", "other.pdf").out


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
    assert result.returncode == 0, result.stdout
    assert result.stdout.endswith("Not established: who made the report; that the measurements are true.\n")


def test_the_last_line_says_what_was_and_was_not_established(cli, archive):
    result = cli("verify", archive / "r.json")
    established, _, doubted = last_line(result).partition("Not established")
    assert (result.code, established.startswith("Verified."), "pages" in result.out) == (0, True, False)
    assert "the results follow" in established
    assert "the original files" in doubted


def test_a_format_1_pdf_passes_as_only_partly_verified(cli):
    result = cli("verify", STORED / "format-1.pdf")
    assert (result.code, last_line(result).startswith("Only partly verified.")) == (0, True)
    assert "the pages show that data" in last_line(result).partition("Not established")[2]


def test_a_format_1_report_verifies_when_it_is_written_again(cli):
    cli("build", STORED / "format-1.pdf", "-o", "again.json", "-o", "again.pdf")
    assert cli("verify", "again.json").code == 0
    result = cli("verify", "again.pdf")
    assert (result.code, PAGES_SHOW_THE_DATA in result.out) == (0, True)


@pytest.mark.parametrize(
    ("path", "value", "place"),
    [
        (["curves", 0, "points", 2, "val", "scores", 0], 0.5, "points at 1200.0, val, mean"),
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


@pytest.mark.parametrize(
    ("tool", "code", "start"),
    [
        ({"method": 0}, 1, "The check failed."),
        ({"method": 0, "version": "0.0.7"}, 0, "Only partly verified."),
    ],
)
def test_claiming_another_method_gets_no_full_pass(cli, archive, tool, code, start):
    stored = json.loads((archive / "r.json").read_text())
    stored["tool"] |= tool
    stored["models"][1]["next_step"] = "none"
    Path("edited.json").write_text(json.dumps(stored | {"id": id_of(stored)}))
    result = cli("verify", "edited.json")
    assert (result.code, last_line(result).startswith(start)) == (code, True)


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


def test_sources_are_found_though_their_names_are_stored_without_the_host(cli):
    for host, level in (("laptop17", 0.8), ("server9", 0.9)):
        sized(level, name="m").save(f"runs/Oct11_08-44-44_{host}/scores.json")
    cli("build", "runs", "-o", "r.json")
    assert "laptop17" not in Path("r.json").read_text()
    assert "ok           2 original source files" in cli("verify", "r.json", "--sources", "runs").out
    Path("runs/Oct11_08-44-44_server9/scores.json").write_text("{}")
    assert cli("verify", "r.json", "--sources", "runs").code == 1


@pytest.mark.parametrize("logo", ["logo.png", "logo.jpg"])
def test_a_pdf_with_sources_and_a_logo_verifies_until_the_image_is_changed(cli, logo):
    Image.new("RGB", (40, 20), "blue").save(logo)
    sized().save("m.json")
    cli("build", "m.json", "--logo", logo, "--attach-sources", "-o", "r.pdf")
    assert cli("verify", "r.pdf").code == 0

    def invert(pdf):
        for item in pdf.objects:
            if isinstance(item, pikepdf.Stream) and item.get("/Subtype") == "/Image":
                item.Decode = [1, 0] * 3

    result = cli("verify", edited("r.pdf", invert, seal))
    assert (result.code, "its fonts, images or colours differ" in result.out) == (1, True)


def test_a_changed_attached_source(cli, archive):
    def change(pdf):
        pdf.attachments["source-five-verdicts.csv"].obj.EF.F.write(b"other")

    result = cli("verify", edited(archive / "r.pdf", change))
    assert (result.code, "source-five-verdicts.csv: does not match" in result.out) == (1, True)


def test_a_forged_figure_is_quoted(cli, monkeypatch):
    from lcreport.outputs.pdf import document

    honest = document.review_page
    with monkeypatch.context() as patch:
        patch.setattr(document, "review_page", lambda *a, **k: honest(*a, **k).replace(">0.797 ", ">0.897 "))
        cli("build", FIVE, "-o", "forged.pdf")
    result = cli("verify", "forged.pdf")
    assert (result.code, "it shows “0.897”, and the data gives “0.797”" in result.out) == (1, True), (
        result.out
    )


def test_custom_templates_are_asked_for_and_a_stylesheet_is_declared(cli):
    Path("own.css").write_text("h1 { font-size: 40pt }")
    Path("mine").mkdir()
    Path("mine/report.html.j2").write_text(
        '{% extends "lcreport/report.html.j2" %}{% block cards %}{% endblock %}'
    )
    cli("build", FIVE, "-o", "r.pdf", "--css", "own.css", "--paper", "letter", "--templates", "mine")
    result = cli("verify", "r.pdf")
    assert (result.code, "give them with --templates" in result.out) == (1, True)
    result = cli("verify", "r.pdf", "--templates", "mine")
    assert (result.code, "style.css, which can hide or add text" in last_line(result)) == (0, True)


def test_a_file_that_is_no_report_exits_2(cli, archive):
    Path("cut.pdf").write_bytes((archive / "r.pdf").read_bytes()[:5000])
    assert [cli("verify", path).code for path in (FIVE, "cut.pdf", "absent.pdf", ".")] == [2] * 4


def test_fingerprints_are_taken_as_stored_pdfs_recorded_them():
    with pikepdf.open(STORED / "format-1.pdf") as pdf:
        assert Fingerprints(pdf).pages()[0].whole.startswith("bf5a48c9c8faf210")
