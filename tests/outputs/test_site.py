import csv
import json
import re
from pathlib import Path

import pytest
from support import AWKWARD_NAMES, every_kind, sized

import lcreport


@pytest.fixture
def weeks(cli):
    for week in range(3):
        curves = [
            sized(0.8 + week / 50, name=name, target=0.83) for name in ("Ridge", "ridge", *AWKWARD_NAMES)
        ]
        report = lcreport.build(curves + every_kind() * (week == 0), date=f"2027-01-0{week + 1}")
        report.write(f"saved/{week}.json")
    lcreport.build(sized(name="Ridge"), date="2026-12-01").write("saved/first.pdf", "saved/first.json")
    assert cli("site", "saved", "-o", "site").code == 0


def stamps():
    return {path: path.stat().st_mtime_ns for path in Path("site").rglob("*") if path.is_file()}


def test_every_link_is_relative_and_resolves(weeks):
    pages = list(Path("site").rglob("*.html"))
    assert len(pages) == 1 + 4 + 2 + len(AWKWARD_NAMES) + 7
    assert len({str(page).lower() for page in pages}) == len(pages)
    for page in pages:
        for address, anchor in re.findall(r'href="(?!data:)([^"#]*)#?([^"]*)"', page.read_text()):
            target = (page.parent / address if address else page).resolve()
            assert target.is_relative_to(Path("site").resolve())
            assert target.is_file()
            assert not anchor or f'id="{anchor}"' in target.read_text()


def test_a_review_keeps_its_files(weeks):
    (folder,) = Path("site/reviews").glob("2026-12-01-*")
    assert (folder / "report.pdf").read_bytes() == Path("saved/first.pdf").read_bytes()
    assert (folder / "report.json").read_bytes() == Path("saved/first.json").read_bytes()


def test_names_cannot_become_formulas(weeks):
    (path,) = Path("site/reviews").glob("2027-01-02-*/data.csv")
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert "'=HYPERLINK(1)" in {row["model"] for row in rows}
    assert len(rows) == (2 + len(AWKWARD_NAMES)) * 2 * 8 * 5


def test_a_models_page_has_its_history(weeks):
    pages = [path.read_text() for path in Path("site/models").glob("ridge-*/index.html")]
    assert sorted(re.search(r"(\d) reviews", page)[1] for page in pages) == ["3", "4"]
    assert all(status in pages[0] for status in ("Missed", "Met"))


def test_past_reports_are_not_judged_again(cli, weeks):
    stored = json.loads(Path("saved/first.json").read_text())
    stored["models"][0]["curves"][0]["verdict"] = "still_learning"
    Path("then.json").write_text(json.dumps(stored))
    cli("site", "then.json", "-o", "other")
    assert "Still learning" in Path("other/index.html").read_text()


def test_a_rebuild_touches_only_what_changed_and_deletes_only_its_own(cli, weeks):
    (first,) = Path("site/reviews").glob("2026-12-01-*")
    for mine in (Path("site/CNAME"), first / "notes.txt", Path("precious.html")):
        mine.write_text("mine")
    before = stamps()
    assert "0 files written" in cli("site", "saved", "-o", "site").out
    assert stamps() == before

    with Path("site/.lcreport-site").open("a") as listing:
        listing.write("../precious.html\nCNAME\n")
    cli("site", *Path("saved").glob("?.json"), "-o", "site")
    assert [path.name for path in first.iterdir()] == ["notes.txt"]
    assert Path("site/CNAME").exists()
    assert Path("precious.html").exists()
    assert all(before[path] == stamp for path, stamp in stamps().items() if "reviews" in path.parts)


def test_someone_elses_index_is_left_alone(cli, weeks):
    Path("theirs").mkdir()
    Path("theirs/index.html").write_text("mine")
    assert cli("site", "saved", "-o", "theirs").code == 2
    assert [path.name for path in Path("theirs").rglob("*") if path.is_file()] == ["index.html"]


def test_a_damaged_report_is_named_and_its_pages_stay(cli, weeks):
    Path("saved/1.json").write_bytes(Path("saved/1.json").read_bytes()[:500])
    result = cli("site", "saved", "-o", "site")
    assert (result.code, "1.json" in result.err) == (2, True)
    assert list(Path("site/reviews").glob("2027-01-02-*/index.html"))
