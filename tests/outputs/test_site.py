import csv
import json
import re
import shutil
from pathlib import Path

import pikepdf
import pytest
from archiving import archived, week
from support import AWKWARD_NAMES, ROOT, every_kind, sized

import lcreport
from lcreport.outputs.files import safe_name


@pytest.fixture
def weeks(cli):
    for day in range(3):
        curves = [
            sized(0.8 + day / 50, name=name, target=0.83) for name in ("Ridge", "ridge", *AWKWARD_NAMES)
        ]
        report = lcreport.build(curves + every_kind() * (day == 0), date=f"2027-01-0{day + 1}")
        report.write(f"saved/{day}.json")
    lcreport.build(sized(name="Ridge"), date="2026-12-01").write("saved/first.pdf", "saved/first.json")
    assert cli("site", "saved", "-o", "site").code == 0


def stamps():
    return {path: path.stat().st_mtime_ns for path in Path("site").rglob("*") if path.is_file()}


def built(cli, code=0):
    result = cli("site", "archive", "-o", "site")
    assert result.code == code, result.err
    assert_links_resolve()


def page(folder):
    """The page that an address leads to."""
    text = Path("site", folder, "index.html").read_text()
    forward = re.search(r'url=../../(.*)/index.html"', text)
    return page(forward[1]) if forward else text


def model_page(name):
    return page(f"models/{safe_name(name)}")


def assert_links_resolve():
    for path in Path("site").rglob("*.html"):
        for address, anchor in re.findall(r'href="(?!data:)([^"#]*)#?([^"]*)"', path.read_text()):
            target = (path.parent / address if address else path).resolve()
            assert target.is_relative_to(Path("site").resolve())
            assert target.is_file()
            assert anchor in ("", "top") or f'id="{anchor}"' in target.read_text()


def stretches(text):
    """How many separate lines the first history chart draws, apart from the one in its legend."""
    return re.search(r'<path class="val" d="([^"]*)"', text)[1].count("M") - 1


def test_every_link_is_relative_and_resolves(weeks):
    pages = list(Path("site").rglob("*.html"))
    assert len(pages) == 1 + 2 * 4 + 2 + len(AWKWARD_NAMES) + 7
    assert len({str(path).lower() for path in pages}) == len(pages)
    assert_links_resolve()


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


def test_an_edited_report_is_marked_everywhere_and_not_judged_again(cli):
    archived(0, 0.9)
    path = Path(f"archive/{week(0)}.json")
    stored = json.loads(path.read_text())
    stored["models"][0]["curves"][0]["verdict"] = "still_learning"
    path.write_text(json.dumps(stored))
    built(cli, 1)
    for text in (page(""), page(f"reviews/{week(0)}"), model_page("Churn")):
        assert "Still learning" in text
        assert "This report was edited after it was written." in text


def test_a_pdf_with_changed_pages_is_not_published(cli):
    archived(0, 0.9, file="r.pdf")
    with pikepdf.open("archive/r.pdf", allow_overwriting_input=True) as pdf:
        pdf.pages[0].contents_add(b"1 g 0 600 595 120 re f")
        pdf.save()
    built(cli, 1)
    assert list(Path("site").rglob("*.pdf")) == []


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
    assert sorted(path.name for path in first.iterdir()) == ["index.html", "notes.txt"]
    assert "no longer in the archive" in (first / "index.html").read_text()
    assert Path("site/CNAME").exists()
    assert Path("precious.html").exists()
    assert all(before[path] == stamp for path, stamp in stamps().items() if "2027-01-02" in str(path))


def test_someone_elses_index_is_left_alone(cli, weeks):
    Path("theirs").mkdir()
    Path("theirs/index.html").write_text("mine")
    assert cli("site", "saved", "-o", "theirs").code == 2
    assert [path.name for path in Path("theirs").rglob("[!.]*") if path.is_file()] == ["index.html"]


def test_a_damaged_report_is_named_and_its_pages_stay(cli, weeks):
    Path("saved/1.json").write_bytes(Path("saved/1.json").read_bytes()[:500])
    result = cli("site", "saved", "-o", "site")
    assert (result.code, "1.json" in result.err) == (2, True)
    assert list(Path("site/reviews").glob("2027-01-02-*/index.html"))


def test_the_addresses_of_the_first_release_still_lead_to_their_pages(cli):
    assert cli("site", ROOT / "tests/stored/format-1.pdf", "-o", "site").code == 0
    stored = json.loads((ROOT / "tests/stored/format-1.json").read_text())
    folder = f"reviews/{stored['date']}-{stored['id'][:8]}"
    assert f"Report {stored['id']}" in page(folder)
    assert {path.name for path in Path("site", folder).iterdir()} >= {"report.json", "report.pdf", "data.csv"}
    assert all("Each review" in model_page(model["name"]) for model in stored["models"])


def test_two_series_keep_two_histories_of_one_name(cli):
    for number in range(2):
        for series, level in (("fraud", 0.97), ("churn", 0.81)):
            archived(number, sized(level, name="Baseline"), series=series)
    built(cli)
    assert all(figure in page("") for figure in ("0.970", "0.810"))
    assert ">Worse" not in page("")
    churn, fraud = map(page, re.findall(r'href="../../(models/[^/]*)', model_page("Baseline")))
    assert ("From 0.970" in fraud, "0.810" in fraud, "From 0.810" in churn) == (True, False, True)
    assert page(f"reviews/{week(1)}").count("11 January 2027</a>") == 2


def test_a_correction_is_marked_on_both_sides_and_explained_a_week_later(cli):
    first = archived(0, 0.931)
    archived(1, 0.973)
    archived(0, 0.973, file="correction.json")
    built(cli)
    old, new = page(f"reviews/{week(0)}-{first.id[:8]}"), page(f"reviews/{week(0)}")
    assert ("This version was corrected." in old, "This is a correction." in new) == (True, True)
    assert all("0.931 became 0.973" in text for text in (old, new, page(f"reviews/{week(1)}")))
    assert "compared with 0.931, since corrected to 0.973" in model_page("Churn")
    assert "From 0.973" in model_page("Churn")


@pytest.mark.parametrize("remembered_by", ["the site", "the correction"])
def test_links_outlive_a_correction_in_place(cli, remembered_by):
    archived(0, 0.9, code_commit="one")
    built(cli)
    addresses = set(Path("site").rglob("*"))
    if remembered_by == "the correction":
        shutil.rmtree("site")
    archived(0, 0.9, code_commit="two", baseline="archive" if remembered_by == "the correction" else None)
    for _ in range(2):
        built(cli)
        assert addresses <= set(Path("site").rglob("*"))


def test_a_withdrawn_version_does_not_come_back_while_its_correction_is_broken(cli):
    archived(0, 0.931), archived(0, 0.973, file="correction.json")
    built(cli)
    Path("archive/correction.json").write_text("")
    built(cli, 2)
    assert "This is a correction." in page(f"reviews/{week(0)}")


def test_a_missed_review_and_a_week_without_one_have_rows_and_break_the_line(cli):
    for number in (0, 1, 2, 3, 4, 6, 7):
        archived(number, sized(name="Other"), *([] if number == 2 else [0.9]))
    built(cli)
    text = model_page("Churn")
    assert "Not in this review." in text
    assert "No review between 1 February 2027 and 15 February 2027." in text
    assert (stretches(text), stretches(model_page("Other"))) == (3, 2)


def test_each_metric_has_its_chart(cli):
    for number, metric in enumerate(["accuracy", "accuracy", "f1"]):
        archived(number, sized(name="Churn", metric=metric))
    built(cli)
    assert re.findall(r">([^<>]*) <span>size curve, review by review", model_page("Churn")) == [
        "F1",
        "Accuracy",
    ]


@pytest.mark.parametrize("declared_in", [1, 2])
def test_a_history_follows_a_rename(cli, declared_in):
    sized(name="m").save("m.json")
    for number, name in enumerate(["Churn GBM", "Churn", "CHURN"]):
        formerly = ["churn  gbm"] if number == declared_in else []
        Path("lcreport.toml").write_text(
            f'[[models]]\nname = "{name}"\nsources = ["m.json"]\nformerly = {formerly}'
        )
        archived(number, "lcreport.toml")
    built(cli)
    assert model_page("Churn GBM") == model_page("CHURN")
    assert all(text in model_page("CHURN") for text in ("3 reviews", "formerly Churn GBM"))


def test_the_page_of_a_model_that_is_gone_says_so(cli):
    archived(0, 0.9), archived(1, sized(name="Other"))
    built(cli)
    assert ["not in the latest review" in model_page(name) for name in ("Churn", "Other")] == [True, False]


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        ([0.9, 0.896, 0.892, 0.888, 0.884, 0.88], "It has slid by 0.020 over 5 reviews."),
        ([0.9, 0.9, 0.86, 0.86], "It has worsened by 0.040."),
        ([0.9, 0.902, 0.899, 0.9], None),
    ],
)
def test_a_slide_is_put_into_words(cli, levels, words):
    for number, level in enumerate(levels):
        archived(number, level)
    built(cli)
    assert re.findall(r"Trend&#9;</span><b>(.*?)</b>", model_page("Churn")) == ([words] if words else [])


def test_a_review_knows_its_place_and_names_its_downloads(cli):
    reports = [
        archived(number, sized(name="Model 10"), sized(name="model 2"), series="fraud") for number in range(3)
    ]
    built(cli)
    middle, latest = page(f"reviews/{week(1)}"), page(f"reviews/{week(2)}")
    assert re.findall(r'rel="(prev|next)" href="../../reviews/([^/]*)', middle) == [
        ("prev", week(0)),
        ("next", week(2)),
    ]
    assert ("This is an earlier review." in middle, "This is an earlier review." in latest) == (True, False)
    assert f'download="fraud-{week(1)}-{reports[1].id[:8]}.csv"' in middle
    assert re.findall(r"<li><a[^>]*>(.*?)</a>", page("")) == ["model 2", "Model 10"]
