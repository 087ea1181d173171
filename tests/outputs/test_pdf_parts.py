"""Long PDFs, which are set in parts. Most tests make the parts small, so that a short report has several."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pikepdf
import pypdf
import pytest
from support import FIVE, every_kind, sized

import lcreport
from lcreport.outputs.pdf import cutting, setters
from lcreport.outputs.pdf.typesetting import MissingFont

BLOCKS = ("header", "summary", "cards", "comparison", "method", "provenance", "footer")


def cut_small(patch, cores=2):
    patch.setattr(cutting, "LONGEST_WHOLE", 0)
    patch.setattr(cutting, "LARGEST_PART", 500)
    patch.setattr(setters, "cores", lambda: cores)


@pytest.fixture
def in_parts(monkeypatch):
    cut_small(monkeypatch)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return lambda: [path.name for path in folder.iterdir() if "jinja" not in path.name]


def models(count):
    return [sized(0.5 + n / 100, name=f"Model {n}", sizes=[100, 200, 400]) for n in range(count)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One report, set whole and in parts. Its summary and its provenance each run over a page."""
    folder = tmp_path_factory.mktemp("parts")
    for number, curve in enumerate(models(26)):
        curve.save(folder / "curves" / f"{number}.json")
    report = lcreport.build([*every_kind(), folder / "curves"], title="Week 1", date="2027-01-04")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cutting, "LONGEST_WHOLE", 10**9)
        report.write(folder / "whole.pdf")
        for cores in (1, 3):
            cut_small(patch, cores)
            report.write(folder / f"{cores}.pdf")
    return folder


def parts_in(path):
    with pikepdf.open(path) as pdf:
        return len({page.Resources.objgen for page in pdf.pages})


def texts(path):
    return [page.extract_text().split() for page in pypdf.PdfReader(path).pages]


def tags(pdf, element=None):
    """Each tag in reading order: its role, its text for a screen reader, and its page."""
    element = pdf.Root.StructTreeRoot.K[0] if element is None else element
    for child in element.K:
        if isinstance(child, pikepdf.Dictionary) and "/S" in child:
            assert child.P.objgen == element.objgen
            yield child
            yield from tags(pdf, child)


def test_the_bytes_are_the_same_on_any_number_of_cores(folder):
    assert parts_in(folder / "3.pdf") > 4
    assert (folder / "1.pdf").read_bytes() == (folder / "3.pdf").read_bytes()


def test_every_page_reads_as_it_does_when_set_whole(folder):
    pages = texts(folder / "3.pdf")
    assert pages == texts(folder / "whole.pdf")
    assert " ".join(pages[4]).endswith(f"Page 5 of {len(pages)}")
    assert "Week 1" in " ".join(pages[-1])


def test_links_and_bookmarks_lead_where_they_do_when_set_whole(folder):
    def ways(path):
        pdf = pypdf.PdfReader(path)

        def place(target):
            return pdf.get_destination_page_number(target), round(target.top, 1)

        def marks(items):
            return [marks(item) if isinstance(item, list) else (item.title, place(item)) for item in items]

        targets = {name: place(target) for name, target in pdf.named_destinations.items()}
        links = [[link.get_object()["/Dest"] for link in page.annotations or []] for page in pdf.pages]
        return targets, links, marks(pdf.outline)

    targets, links, marks = ways(folder / "3.pdf")
    assert (targets, links, marks) == ways(folder / "whole.pdf")
    assert sum(map(len, links)) > 26


def test_the_tags_are_those_of_the_whole_in_the_same_order(folder):
    def described(path):
        with pikepdf.open(path) as pdf:
            return [(str(tag.S), str(tag.get("/Alt")), pikepdf.Page(tag.Pg).index) for tag in tags(pdf)]

    assert described(folder / "3.pdf") == described(folder / "whole.pdf")


def test_content_and_links_lead_back_to_their_tags(folder):
    with pikepdf.open(folder / "3.pdf") as pdf:
        owners = pikepdf.NumberTree(pdf.Root.StructTreeRoot.ParentTree)
        for tag in tags(pdf):
            for kid in tag.K:
                if isinstance(kid, int):
                    assert owners[tag.Pg.StructParents][kid].objgen == tag.objgen
                elif kid.Type == "/OBJR":
                    assert owners[kid.Obj.StructParent].objgen == tag.objgen
                    assert kid.Obj.objgen in [link.objgen for link in tag.Pg.Annots]
        assert {str(tag.A.Scope) for tag in tags(pdf) if tag.S == "/TH"} == {"/Row", "/Column"}


def test_a_changed_footer_is_found(cli, in_parts):
    cli("build", FIVE, "-o", "r.pdf")
    with pikepdf.open("r.pdf") as pdf:
        pdf.pages[2].Resources.XObject.Margins3.write(b"")
        pdf.save("changed.pdf")
    result = cli("verify", "changed.pdf")
    assert (result.code, "Page 3 was changed" in result.out) == (1, True), result.out


def test_a_merged_pdf_with_its_sources_verifies(cli, in_parts):
    cli("build", FIVE, "--attach-sources", "-o", "r.pdf")
    result = cli("verify", "r.pdf")
    assert (parts_in("r.pdf") > 1, result.code, "Verified." in result.out) == (True, 0, True), result.out


def test_a_part_that_ends_early_makes_the_next_start_again(tmp_path, monkeypatch):
    (tmp_path / "own.css").write_text("#m5, #m14 { padding-bottom: 120mm }")  # these fill a page alone
    report = lcreport.build(models(24), css=tmp_path / "own.css", date="2027-01-04")
    report.write(tmp_path / "whole.pdf")
    for cores in (1, 2):
        cut_small(monkeypatch, cores)
        report.write(tmp_path / f"{cores}.pdf")
    assert (tmp_path / "1.pdf").read_bytes() == (tmp_path / "2.pdf").read_bytes()
    assert texts(tmp_path / "2.pdf") == texts(tmp_path / "whole.pdf")


def test_each_custom_block_is_printed_once_and_keeps_its_wrapper(tmp_path, in_parts):
    blocks = "".join(
        f"{{% block {name} %}}<section class='{name}'><p>[{name}</p>{{{{ super() }}}}<p>{name}]</p></section>"
        "{% endblock %}"
        for name in BLOCKS
    )
    (tmp_path / "report.html.j2").write_text('{% extends "lcreport/report.html.j2" %}' + blocks)
    (tmp_path / "own.css").write_text(
        ".cards h3 { text-transform: uppercase } @page { @top-center { content: 'Secret' } }"
    )
    lcreport.build(models(12), templates=tmp_path, css=tmp_path / "own.css").write(tmp_path / "r.pdf")
    pages = [" ".join(page) for page in texts(tmp_path / "r.pdf")]
    text = " ".join(pages)
    assert parts_in(tmp_path / "r.pdf") > 2
    assert re.findall(r"\[[a-z]+|[a-z]+\]", text) == [
        mark for name in BLOCKS for mark in (f"[{name}", f"{name}]")
    ]
    assert text.count("MODEL ") == 12
    assert [page.count("Secret") for page in pages] == [1] * len(pages)


def test_styles_that_count_across_pages_are_set_whole(tmp_path, in_parts):
    (tmp_path / "own.css").write_text(
        "body { counter-reset: n } .card { counter-increment: n } h3::before { content: 'No.' counter(n) ' ' }"
    )
    lcreport.build(models(8), css=tmp_path / "own.css").write(tmp_path / "r.pdf")
    numbers = re.findall(r"No\.(\d+)", " ".join(word for page in texts(tmp_path / "r.pdf") for word in page))
    assert numbers == list("123456789")


def test_a_character_without_a_font_in_a_late_part(tmp_path, in_parts):
    (tmp_path / "report.html.j2").write_text(
        '{% extends "lcreport/report.html.j2" %}{% block footer %}a\U0010fffd{% endblock %}', encoding="utf-8"
    )
    with pytest.warns(MissingFont):
        lcreport.build(models(6), templates=tmp_path).write(tmp_path / "r.pdf")
    assert "a[U+10FFFD]" in texts(tmp_path / "r.pdf")[-1]


def test_a_part_fetches_nothing(tmp_path, in_parts, scratch):
    (tmp_path / "logo.svg").write_text("<svg/>")
    picture = f'<img alt="Ours" src="{(tmp_path / "logo.svg").as_uri()}">'
    (tmp_path / "report.html.j2").write_text(
        '{% extends "lcreport/report.html.j2" %}{% block footer %}' + picture + "{% endblock %}"
    )
    with pytest.raises(lcreport.OutputError, match="fetches nothing"):
        lcreport.build(models(6), templates=tmp_path).write(tmp_path / "r.pdf")
    assert scratch() == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signals")
def test_a_killed_process_is_reported_and_leaves_nothing(tmp_path, in_parts, scratch, monkeypatch):
    honest, processes = setters._OtherProcess.give, []

    def give(setter, job):
        processes.append(setter._process)
        if len(processes) == 2:
            processes[0].kill()  # while it paints, with its fonts in the temporary folder
        honest(setter, job)

    monkeypatch.setattr(setters._OtherProcess, "give", give)
    with pytest.raises(lcreport.OutputError, match="killed by signal 9"):
        lcreport.build(models(12)).write(tmp_path / "r.pdf")
    assert (scratch(), (tmp_path / "r.pdf").exists()) == ([], False)
    assert None not in [process.returncode for process in processes]


def test_a_failing_process_gives_its_reason(tmp_path, in_parts, scratch, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("raise MemoryError('none left')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(lcreport.OutputError, match="failed: MemoryError: none left"):
        lcreport.build(models(6)).write(tmp_path / "r.pdf")
    assert scratch() == []


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    Path(tmp_path / "script.py").write_text(
        "import multiprocessing, lcreport\n"
        "multiprocessing.set_start_method('spawn')\n"
        "print('ran')\n"
        "curves = [lcreport.size_curve([1, 2], [0.9, 0.9], [0.5, 0.6], name=str(n), metric='r2') for n in range(70)]\n"
        "lcreport.build(curves).write('r.pdf')\n"
    )
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "ran\n", "")
    assert parts_in(tmp_path / "r.pdf") > 1
