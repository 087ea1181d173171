import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import AWKWARD_NAMES, FIVE, every_kind, sized

import lcreport
from lcreport.pages.cards import model_cards


def page_of(report, folder):
    report.write(folder / "r.html")
    return (folder / "r.html").read_text()


def test_a_page_is_self_contained_with_unique_ids_and_small_cards(tmp_path):
    page = page_of(lcreport.build(every_kind()), tmp_path)
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert all(
        address.startswith("data:") or address[1:] in ids
        for address in re.findall(r'(?:href|src)="([^"]*)"', page)
    )
    assert 'role="img"' not in page
    assert max(len(card.encode()) for card in re.findall(r"<article.*?</article>", page, re.S)) < 20_000


def test_the_tables_print_the_reference_figures():
    report = lcreport.build(FIVE, metric="r2", target=0.86).data
    tables = {
        model.name: model_cards(report, index)[0].table.rows for index, model in enumerate(report.models)
    }
    assert tables["Gradient boosting"][0] == ("400", "0.971 ± 0.018", "0.691 ± 0.060", "0.280 ± 0.071")
    assert tables["Linear SVM"][0] == ("400", "0.6429 ± 0.0315", "0.6528 ± 0.0273", "−0.0098 ± 0.0437")
    assert tables["Ridge regression"][-1] == (
        "3,200",
        "0.8933 ± 0.0063",
        "0.8902 ± 0.0080",
        "0.0031 ± 0.0117",
    )


def test_users_text_stays_text(tmp_path):
    hostile = "</style></title><script>alert(1)</script>"
    curves = [sized(name=name, metric=hostile, target=0.9, target_label=hostile) for name in AWKWARD_NAMES]
    report = lcreport.build(
        curves, title=hostile, owner=hostile, labels={"high_bias": hostile}, charts=tmp_path / "svg"
    )
    page = page_of(report, tmp_path)
    assert page.count("<script>") == 1
    assert "{{ 7 * 7 }}" in page
    assert "\x1b" not in page
    charts = [ElementTree.parse(path).getroot() for path in (tmp_path / "svg").iterdir()]
    assert len(charts) == len(AWKWARD_NAMES) + 1
    assert {node.tag.partition("}")[2] for chart in charts for node in chart} == {
        "title",
        "desc",
        "path",
        "text",
    }


def test_the_four_states(cli):
    sized(name="Ready").save("ready.json")
    sized(sizes=[100]).save("empty.json")
    Path("error.csv").write_bytes(b"\x00\x01\x02")
    files = ["ready.json", "empty.json", "error.csv", "pending.csv"]
    Path("lcreport.toml").write_text("\n".join(f'[[models]]\nname = "{f}"\nsources = "{f}"' for f in files))
    assert cli("build").code == 2
    states = re.findall(r'<article class="card (\w+)', Path("report.html").read_text())
    assert sorted(states) == ["empty", "error", "pending", "ready"]


def test_one_block_can_be_overridden(cli):
    Path("mine").mkdir()
    template = Path("mine/report.html.j2")
    template.write_text(
        '{% extends "lcreport/report.html.j2" %}{% block method %}<p>Ask us.</p>{% endblock %}'
    )
    assert cli("build", FIVE, "--templates", "mine").code == 0
    page = Path("report.html").read_text()
    assert ("Ask us." in page, "Leakage" in page, "Ridge regression" in page) == (True, False, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n{% if %}", "line 2"),
        ("{{ nothing.here }}", "'nothing' is undefined"),
        ('{% extends "report.html.j2" %}', "itself"),
    ],
)
def test_a_broken_template_is_named(cli, text, message):
    Path("mine").mkdir()
    Path("mine/report.html.j2").write_text(text)
    result = cli("build", FIVE, "--templates", Path("mine").absolute())
    assert (result.code, message in result.err) == (2, True)


def test_a_stylesheet_that_would_fetch_is_refused(cli):
    Path("own.css").write_text("h1 { color: teal }\nh2 { background: url( 'picture.png') }")
    assert "own.css, line 2" in cli("build", FIVE, "--css", "own.css").err
