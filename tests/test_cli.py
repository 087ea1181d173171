import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import AWKWARD_NAMES, CASES, DATE, FIVE, SAMPLE, logged, sized

COMMAND = [sys.executable, "-m", "lcreport"]


def test_build_writes_html_by_default_and_prints_a_summary(cli):
    result = cli("build", FIVE, "--metric", "r2", "--target", "86%")
    assert (result.code, result.err) == (0, "")
    assert "3 of 5 models need a decision" in result.out
    assert [path.name for path in Path().iterdir()] == ["report.html"]


def test_the_project_in_the_current_folder_is_the_default_input(cli):
    assert "no lcreport.toml" in cli("build").err
    Path("lcreport.toml").write_text(f"title = 'Mine'\nsources = '{FIVE}'")
    assert cli("build", "--title", "Theirs").out.startswith("Theirs")


def test_standard_input(tmp_path):
    subprocess.run([*COMMAND, "build", "-", "-o", tmp_path / "r.json"], input=FIVE.read_bytes(), check=True)
    assert len(json.loads((tmp_path / "r.json").read_text())["models"]) == 5


def test_one_bad_input_does_not_hide_the_good_ones(cli):
    Path("bad.csv").write_text("train_size,train_score,val_score\n10,0.9,0.5\n20,0.9,high\n30,0.9,0.7\n")
    result = cli("build", FIVE, "bad.csv")
    assert result.code == 2
    assert "bad.csv, line 3" in result.err
    first_page = Path("report.html").read_text().partition('id="models"')[0]
    assert "bad.csv, line 3" in first_page
    assert "Ridge regression" in first_page


@pytest.mark.parametrize(
    "arguments",
    [
        ["absent.csv"],
        [FIVE, "-o", "out.docx"],
        [FIVE, "--sigma", "two"],
        [FIVE, "--date", "4 Jan"],
        [FIVE, "--column", "val"],
        [FIVE, "--column", "val=vall_score"],
        [FIVE, "--fail-on", "everything"],
        [FIVE, "--baseline", FIVE],
        [FIVE, "--accent", "red}"],
        [FIVE, "--unknown"],
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(cli, arguments):
    result = cli("build", *arguments)
    assert (result.code, list(Path().iterdir())) == (2, [])
    assert "error" in result.err.lower()


def test_a_folder_search_skips_our_own_outputs(cli):
    sized(name="m").save("m.json")
    for _ in range(2):
        assert (
            cli("build", ".", "-o", "r.json", "-o", "r.html", "--charts", "charts", "--date", DATE).code == 0
        )
        assert cli("site", "r.json", "-o", "site").code == 0
    assert [model["name"] for model in json.loads(Path("r.json").read_text())["models"]] == ["m"]


@pytest.mark.parametrize(
    ("curve", "options", "code"),
    [
        (sized(target=0.8), [], 0),
        (sized(target=0.9), [], 1),
        (sized(target=0.851), [], 0),
        (sized(target=0.851), ["--fail-on", "too_close"], 1),
        (sized(target=0.9), ["--fail-on", "diverged,worse"], 0),
        (sized(target=0.9), ["--fail-on", "none"], 0),
        (logged("diverged"), [], 1),
        (logged("overfitting"), [], 0),
    ],
)
def test_the_gate(cli, curve, options, code):
    curve.save("m.json")
    result = cli("check", "m.json", *options)
    assert result.code == code
    assert result.out.endswith("The check failed.\n" if code else "The check passed.\n")
    assert cli("build", "m.json", *options).code == (code if options else 0)


def test_the_gate_on_pending_worse_gone_and_unreadable(cli):
    Path("lcreport.toml").write_text('[[models]]\nname = "Late"\nsources = "late.csv"')
    assert "FAIL  Late is pending." in cli("check").out
    assert (cli("check").code, cli("build").code) == (1, 0)

    sized(0.9, name="m").save("then.json")
    sized(0.8, name="m").save("now.json")
    cli("build", "then.json", CASES / "bias-limited.csv", "-o", "base.json")
    assert cli("check", "now.json", "--baseline", "base.json").code == 1
    assert cli("check", "then.json", "--baseline", "base.json").code == 0
    assert cli("check", "then.json", "--baseline", "base.json", "--fail-on", "gone").code == 1
    unreadable = cli("check", "then.json", "absent.csv")
    assert (unreadable.code, "The check failed." in unreadable.out) == (2, True)


def test_names_stay_text_in_the_terminal_and_in_markdown(cli):
    for number, name in enumerate(AWKWARD_NAMES):
        sized(name=name, target=0.99).save(f"in/{number}.json")
    assert not {"\x1b", "\x07"} & set(cli("check", "in").out + cli("build", "in").out)

    markdown = cli("check", "in", "--markdown", "-o", "out.md").out
    assert markdown == Path("out.md").read_text()
    assert not {"\x1b", "<", ">"} & set(markdown)
    assert r"a\|b \`c\` \*d\* \[e\](f)" in markdown
    rows = [line.replace(r"\|", "") for line in markdown.splitlines() if line.startswith("|")]
    assert len({row.count("|") for row in rows}) == 1
    assert len(rows) == len(AWKWARD_NAMES) + 2


def test_two_builds_give_the_same_bytes_from_anywhere(tmp_path):
    names = ["r.html", "r.pdf", "r.json", "r.md"]
    for folder, zone, seed in (("one", "UTC", "1"), ("other", "Asia/Tokyo", "2")):
        (tmp_path / folder).mkdir()
        variables = os.environ | {"SOURCE_DATE_EPOCH": "1799100000", "TZ": zone, "PYTHONHASHSEED": seed}
        outputs = [part for name in names for part in ("-o", name)]
        subprocess.run(
            [*COMMAND, "build", SAMPLE, *outputs], cwd=tmp_path / folder, env=variables, check=True
        )
    assert [
        name
        for name in names
        if (tmp_path / "one" / name).read_bytes() != (tmp_path / "other" / name).read_bytes()
    ] == []


def test_a_closed_pipe_changes_neither_the_work_nor_the_exit_code(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["check", FIVE, "--target", "0.99", "-o", tmp_path / "r.json"]
    result = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr, (tmp_path / "r.json").exists()) == (1, b"", True)


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a job in the background inherits that it is ignored


def test_ctrl_c_ends_cleanly(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "build", "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=tmp_path,
        preexec_fn=heed_ctrl_c,
    ) as run:
        run.stdin.write(b" " * 2**20)  # more than a pipe holds, so this returns only once lcreport is reading
        run.stdin.flush()
        run.send_signal(signal.SIGINT)
        message = run.communicate()[1].decode()
    assert (run.returncode, "Traceback" in message, list(tmp_path.iterdir())) == (130, False, [])


def test_a_curve_without_any_score_fails_the_gate(cli):
    Path("failed.csv").write_text("size,val_accuracy\n100,nan\n200,nan\n")
    assert cli("check", "failed.csv").code == 1


def test_a_percentage_is_no_target_for_a_loss(cli):
    logged("flat").save("log.json")
    assert "Add --metric" in cli("check", "log.json", "--target", "90%").err


@pytest.mark.filterwarnings("always")
def test_an_edited_report_is_used_with_a_warning(cli):
    cli("build", FIVE, "-o", "r.json", "--title", "Before")
    Path("r.json").write_text(Path("r.json").read_text().replace("Before", "After"))
    assert "r.json: was edited" in cli("build", "r.json").err
