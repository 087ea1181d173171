import os
import shutil
from pathlib import Path

import pikepdf
import pytest
from archiving import archived, week
from support import FIVE, sized

import lcreport
from lcreport.base.errors import InputError

BREAKS = {
    "empty": lambda data: b"",
    "blank": lambda data: b"\n",
    "zeroed": lambda data: bytes(len(data)),
    "cut": lambda data: data[: len(data) // 2],
    "cut at the start": lambda data: data[:7],
    "conflicted": lambda data: b"<<<<<<< HEAD\n" + data + b"=======\n" + data + b">>>>>>> theirs\n",
    "pointer": lambda data: b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n",
}
pytestmark = pytest.mark.usefixtures("cli")


@pytest.mark.parametrize("suffix", ["json", "pdf"])
def test_a_broken_report_stops_the_baseline_and_deletes_no_page(cli, suffix):
    archived(0, 0.9, file=f"first.{suffix}"), archived(1, 0.9)
    cli("site", "archive", "-o", "site")
    published, broken = set(Path("site").rglob("*")), Path(f"archive/first.{suffix}")
    whole = broken.read_bytes()
    for how, damage in BREAKS.items():
        broken.write_bytes(damage(whole))
        for command in (["check", FIVE, "--baseline", "archive"], ["site", "archive", "-o", "site"]):
            result = cli(*command)
            assert (result.code, broken.name in result.err) == (2, True), (how, command)
        assert published <= set(Path("site").rglob("*"))
        assert "could not be read" in Path("site/index.html").read_text()


def test_a_folder_that_cannot_be_listed_is_an_error(cli, monkeypatch):
    archived(0, 0.9, file="2026/old.json"), archived(1, 0.9)
    listing = os.scandir

    def scandir(path):
        if Path(path).name == "2026":
            raise PermissionError(13, "Permission denied", path)
        return listing(path)

    monkeypatch.setattr(os, "scandir", scandir)
    for command in (["check", FIVE, "--baseline", "archive"], ["site", "archive", "-o", "site"]):
        result = cli(*command)
        assert (result.code, "2026: the folder cannot be listed" in result.err) == (2, True)


def test_other_peoples_files_are_passed_over(cli):
    first = archived(0, 0.9)
    for name, text in {
        "config.json": '{"lr": 0.1}',
        "registry.json": '{"format": 1, "models": []}',
        "lines.json": '{"a": 1}\n{"a": 2}\n',
        "commented.json": "// settings\n{}",
        "list.json": "[]",
        "._copy.json": "\0\5",
    }.items():
        Path("archive", name).write_text(text)
    pikepdf.new().save("archive/minutes.pdf")
    assert cli("site", "archive", "-o", "archive/site").code == 0
    assert archived(1, 0.9).baseline.id == first.id


def test_the_baseline_stays_in_its_series():
    fraud = archived(0, 0.97, series="fraud")
    archived(1, 0.81, series="churn")
    assert archived(2, 0.97, series="Fraud ").baseline.id == fraud.id
    assert archived(3, 0.97).baseline is None


@pytest.mark.parametrize(
    "file", ["a.json", "z.json", "m.json"], ids=["sorts first", "sorts last", "in place"]
)
def test_the_baseline_and_the_site_take_the_correction(cli, file):
    first = archived(0, 0.931, file="m.json")
    correction = archived(0, 0.973, file=file)
    assert correction.corrects == (first.id,)
    assert archived(1, 0.973).baseline.id == correction.id
    assert cli("site", "archive", "-o", "site").code == 0
    assert f"Report {correction.id}" in Path(f"site/reviews/{week(0)}/index.html").read_text()


def test_a_second_run_gives_the_same_bytes_and_going_back_is_a_correction():
    ids = [archived(0, level).id for level in (0.931, 0.931, 0.973, 0.973)]
    assert ids[0] == ids[1] != ids[2] == ids[3]
    assert archived(0, 0.931).corrects == (ids[0], ids[2])


@pytest.mark.parametrize(("title", "remedy"), [(None, "as --baseline"), ("Fraud", "give each a series")])
def test_reports_of_one_date_that_do_not_say_which_is_current_are_asked_about(cli, title, remedy):
    archived(0, 0.97, file="one.json")
    archived(0, 0.81, file="other.json", title=title, baseline=title and "archive")
    with pytest.raises(InputError, match=remedy):
        archived(1, 0.97)
    result = cli("site", "archive", "-o", "site")
    assert (result.code, remedy in result.err) == (2, True)
    assert Path(f"site/reviews/{week(0)}/index.html").read_text().count("(report ") == 2


def test_both_remedies_work(cli):
    archived(0, 0.97, file="one.json"), archived(0, 0.81, file="other.json", baseline=None)
    for name in ("one", "other"):
        cli("build", f"archive/{name}.json", "--series", name, "-o", f"split/{name}.json")
    assert cli("site", "split", "-o", "site").code == 0
    cli("build", "archive/other.json", "--date", week(0), "--baseline", "archive", "-o", "archive/final.json")
    assert archived(1, 0.81).models[0].change.status == "same"


def test_an_edited_report_decides_no_gate_unless_a_whole_copy_lies_beside_it():
    report = archived(0, 0.9, file="a.json")
    shutil.copy("archive/a.json", "whole.json")
    Path("archive/a.json").write_text(Path("whole.json").read_text().replace("Churn", "Other"))
    with pytest.raises(InputError, match="was edited"):
        archived(1, 0.9)
    shutil.copy("whole.json", "archive/b.json")
    later = lcreport.build(sized(0.9, name="Churn"), date=week(1), baseline="archive")
    assert (later.baseline.id, later.models[0].change.status) == (report.id, "same")
