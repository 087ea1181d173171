import csv
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from archiving import archived, week
from support import FIVE, sized

import lcreport
from lcreport.base.errors import OutputError
from lcreport.outputs.files import safe_name

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"
KILLED = """
import os, pathlib
write = pathlib.Path.write_bytes
def write_half_and_die(path, data):
    write(path, data[: len(data) // 2])
    if len(data) > 30_000:
        os.kill(os.getpid(), 9)
    write(path, data)
pathlib.Path.write_bytes = write_half_and_die
"""


def contents():
    return {
        path: path.read_bytes()
        for path in Path().rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }


@pytest.mark.parametrize(
    ("mishap", "code"), [(FULL_DISK, 2), (KILLED, -signal.SIGKILL)], ids=["full", "killed"]
)
@pytest.mark.parametrize(
    "command", [["build", FIVE, "-o", "r.md", "-o", "r.html"], ["site", "new.json", "-o", "site"]]
)
def test_a_failed_build_leaves_the_earlier_outputs_whole(cli, mishap, code, command):
    sized(name="m").save("m.json")
    cli("build", "m.json", "-o", "r.md", "-o", "r.html", "-o", "old.json")
    cli("site", "old.json", "-o", "site")
    cli("build", FIVE, "-o", "new.json")
    before = contents()
    script = f"{mishap}\nfrom lcreport.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-B", "-c", script, *command], capture_output=True, text=True, check=False
    )
    assert (result.returncode, "Traceback" in result.stderr) == (code, False)
    assert contents() == before
    assert cli(*command).code == 0
    assert list(Path("site").rglob("*.tmp")) == []


def test_an_input_is_never_written_over(cli):
    sized(name="m").save("curves/m.json")
    Path("link.json").symlink_to("curves/m.json")
    cli("build", "curves", "-o", "last.json")
    before = contents()
    for arguments in (
        ["-o", "curves/m.json"],
        ["-o", "link.json"],
        ["--baseline", "last.json", "-o", "last.json"],
    ):
        assert "is an input" in cli("build", "curves", *arguments).err
    assert contents() == before


def test_an_unwritable_output_is_a_clear_error(cli):
    Path("file").touch()
    Path("folder.html").mkdir()
    Path("loop.html").symlink_to("loop.html")
    assert "cannot be written" in cli("build", FIVE, "-o", "file/r.html").err
    assert "is not a file" in cli("build", FIVE, "-o", "folder.html").err
    assert cli("build", FIVE, "-o", "loop.html").code in (0, 2)


def test_a_replaced_file_keeps_its_permissions(cli):
    Path("report.html").touch(0o600)
    cli("build", FIVE)
    assert Path("report.html").stat().st_mode & 0o777 == 0o600


def test_file_names_are_safe_and_distinct():
    names = [safe_name(name) for name in ("Ridge", "ridge", "../..", "模型", "模形", "CON", "x" * 500)]
    assert len(set(names)) == len(names)
    assert all(name.replace("-", "").isalnum() and name == name.lower() and len(name) < 60 for name in names)


@pytest.mark.parametrize("name", ["config.json", "index.html", "README.md", "scores.csv", "paper.pdf"])
def test_a_file_that_is_not_ours_is_replaced_only_by_force(cli, name):
    Path(name).write_text('{"lr": 0.1}')
    sized().save("m.json")
    result = cli("build", "m.json", "-o", "new.html", "-o", name)
    assert (result.code, "--force" in result.err, Path("new.html").exists()) == (2, True, False)
    assert Path(name).read_text() == '{"lr": 0.1}'
    assert cli("build", "m.json", "-o", name, "--force").code == 0
    assert cli("build", "m.json", "-o", name, "--date", "2030-01-01").code == 0


def test_saved_curves_are_not_replaced_by_a_report(cli):
    sized().save("curves.json")
    assert "is not a report" in cli("build", FIVE, "-o", "curves.json").err


def test_our_charts_and_pages_from_custom_templates_are_replaced(cli):
    Path("mine").mkdir()
    Path("mine/report.html.j2").write_text("<p>{{ report.title }}</p>")
    assert [cli("build", FIVE, "--templates", "mine", "--charts", "charts").code for _ in range(2)] == [0, 0]


def test_a_read_only_file_is_left_alone(cli):
    cli("build", FIVE)
    Path("report.html").chmod(0o444)
    before = contents()
    assert "read-only" in cli("build", FIVE, "--title", "Other").err
    assert contents() == before


@pytest.mark.parametrize("suffix", ["json", "pdf", "html", "csv"])
def test_another_dates_report_in_the_archive_is_left_alone(cli, suffix):
    archived(0, 0.9, file=f"first.{suffix}"), archived(1, 0.9)
    before = contents()
    with pytest.raises(OutputError, match=f"is the report of {week(0)}"):
        archived(2, 0.9, file=f"first.{suffix}")
    assert contents() == before


def test_a_report_named_for_its_date_and_another_teams_are_left_alone(cli):
    archived(0, 0.9)
    with pytest.raises(OutputError, match="is the report of"):
        archived(2, 0.9, file=f"{week(0)}.json", baseline=None)
    with pytest.raises(OutputError, match="is another review of that date"):
        archived(0, 0.9, file=f"{week(0)}.json", series="fraud")


def test_sites_that_are_built_at_once_all_succeed(cli):
    for number in range(6):
        archived(number, FIVE)
    command = [sys.executable, "-m", "lcreport", "site", "archive", "-o", "site"]
    builds = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    outputs = [build.communicate()[0] for build in builds]
    assert [build.returncode for build in builds] == [0, 0, 0]
    assert sum("site: 0 files written" in output for output in outputs) == 2


def test_a_damaged_template_cache_does_no_harm(cli):
    Path("scratch").mkdir()
    command = [sys.executable, "-m", "lcreport", "build", FIVE]
    variables = os.environ | {"TMPDIR": str(Path("scratch").absolute())}
    subprocess.run(command, env=variables, check=True, capture_output=True)
    page, entries = Path("report.html").read_bytes(), list(Path("scratch").glob("*/lcreport-*"))
    assert len(entries) > 2
    for number, entry in enumerate(entries):
        data = entry.read_bytes()
        entry.write_bytes(data[:90] if number % 2 else data.replace(b"<t", b"<x"))
    subprocess.run(command, env=variables, check=True, capture_output=True)
    assert Path("report.html").read_bytes() == page


def test_the_csv_holds_segments_the_date_and_the_id(cli):
    lines = [
        f"Churn,auc,{segment},{size},{fold},0.9,{0.8 + fold / 100}"
        for segment in ("all", "=north")
        for size in (100, 200)
        for fold in (1, 2)
    ]
    Path("in.csv").write_text(
        "\n".join(["model,metric,segment,train_size,fold,train_score,val_score", *lines])
    )
    report = lcreport.build("in.csv", date=week(0))
    report.write("data.csv")
    rows = list(csv.DictReader(Path("data.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 16
    assert {(row["date"], row["id"]) for row in rows} == {(week(0), report.id)}
    assert {row["segment"] for row in rows} == {"", "'=north"}


def test_the_csv_holds_every_run(cli):
    lines = [
        f"Net,{seed},{epoch},{1 / epoch},{1 / epoch + seed / 100}"
        for seed in (7, 8)
        for epoch in range(1, 21)
    ]
    Path("in.csv").write_text("\n".join(["model,seed,epoch,train_loss,val_loss", *lines, ""]))
    cli("build", "in.csv", "-o", "data.csv")
    rows = list(csv.DictReader(Path("data.csv").read_text("utf-8-sig").splitlines()))
    first = {row["fold"]: float(row["value"]) for row in rows if (row["series"], row["x"]) == ("val", "1")}
    assert (len(rows), first) == (80, {"7": 1.07, "8": 1.08})


def test_our_csv_is_not_read_back_as_an_input(cli):
    sized(name="m").save("curves/m.json")
    assert cli("build", "curves", "-o", "curves/data.csv").code == 0
    assert [model.name for model in lcreport.build("curves").models] == ["m"]
