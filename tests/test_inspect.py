"""`lcreport inspect` shows the readers' decisions."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from lcreport.cli.inspecting import MOST_ROWS, inspect

SIZES = "kernel,n_train,seed,train_f1,val_f1,test_f1,odd\n" + "".join(
    f"{kernel},{size},{seed},0.9,0.8{seed},0.7,0.{size}{seed}\n"
    for kernel in ("rbf", "poly")
    for size in (100, 200)
    for seed in (1, 2)
)
LOG = "epoch,lr,loss,val_loss,grad_norm\n1,.1,.9,.8,3.5\n2,.05,.5,.6,2.5\n3,.01,.3,.7,1.5\n"


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """Write files and inspect. Gives the exit code, and the lines with their spacing evened out."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "110")

    def shown(files, *arguments, piped=None):
        for name, content in files.items():
            Path(name).write_text(content)
        result = CliRunner().invoke(inspect, arguments, piped, standalone_mode=False, catch_exceptions=False)
        return result.return_value, [" ".join(line.split()) for line in result.output.splitlines()]

    return shown


def test_a_size_table(shown):
    code, lines = shown({"svm.csv": SIZES}, "svm.csv")
    assert code == 0
    assert lines[:13] == [
        "svm.csv, read as a table",
        "kernel tells models apart",
        "n_train size",
        "seed fold",
        "train_f1 training: F1",
        "val_f1 validation: F1",
        "",
        "Left out",
        "test_f1 test: F1; another column is its validation side",
        "odd not recognised; --column or --metric gives it a role",
        "",
        "Model rbf",
        "F1 2 sizes, 100 to 200 rows; 2 folds; training and validation; higher is better",
    ]


def test_the_options_change_what_is_shown_as_they_change_the_reading(shown):
    assert (
        "test_f1 validation: F1 (by --column)"
        in shown({"a.csv": SIZES}, "a.csv", "--column", "val=test_f1")[1]
    )
    assert "odd validation: odd" in shown({}, "a.csv", "--metric", "odd")[1]
    assert shown({}, "a.csv", "--column", "val=nothing")[0] == 2


def test_a_log_from_a_pipe_and_the_remedy_for_what_it_leaves_out(shown):
    lines = shown({}, "-", piped=LOG)[1]
    assert {"epoch step", "lr learning rate", "loss training: Loss", "val_loss validation: Loss"} <= set(
        lines
    )
    assert "Loss epochs 1 to 3; 3 training and 3 validation values; lower is better" in lines
    assert "grad_norm not a score; --metric with its name reads it" in lines
    assert "Left out" not in shown({}, "-", "--metric", "grad_norm", piped=LOG)[1]


def test_a_refused_file_shows_its_columns_before_the_error(shown):
    code, lines = shown({"a.csv": "foo,val_acc\n3,.5\n1,.6\n"}, "a.csv")
    assert (code, lines[1:3]) == (2, ["foo not recognised", "val_acc validation: Accuracy"])
    assert lines[4].startswith("Error: a.csv: no sizes, steps or parameter values")


def test_a_folder_lists_what_is_passed_over_with_the_rarest_reason_first(shown):
    files = {f"{n}.png": "x" for n in range(MOST_ROWS)} | {"net.csv": LOG, "people.csv": "name,city\na,b\n"}
    code, lines = shown(files, ".")
    assert (code, lines[-1]) == (0, "--verbose shows 1 more file.")
    assert lines[lines.index("Passed over") + 1].startswith("people.csv ")
    assert len(shown({}, ".", "--verbose")[1]) == len(lines)


def test_a_name_cannot_steer_the_terminal(shown):
    lines = shown({"a.csv": "model,size,val\nx\x07y,1,.5\nx\x07y,2,.6\n"}, "a.csv")[1]
    assert "Model x[U+0007]y" in lines
