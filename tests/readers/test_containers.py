"""Text, CSV, JSON and folders, whoever wrote them."""

import json
import os

import numpy as np
import pandas as pd
import pytest

from lcreport.base import limits
from lcreport.core.settings import ModelSettings
from lcreport.readers.files.listing import list_inputs
from lcreport.readers.formats.objects import items_of
from lcreport.readers.request import Request
from lcreport.readers.tables.records import table_of

SIZES = "model,train_size,val_score\nForêt,10,.5\nForêt,20,.6\n"


def codes(curve):
    return [note.code for note in curve.notes]


@pytest.mark.parametrize(
    "content",
    [
        SIZES.encode() + b"\xa0\n",
        b"R\xe9sum\xe9\n" + SIZES.encode(),
        SIZES.encode("cp1252"),
        SIZES.encode("utf-8-sig"),
        ("\ufeff" + SIZES).encode("utf-16-be"),
        SIZES.encode("utf-16"),
    ],
)
def test_a_name_survives_its_encoding_and_a_stray_byte(curve, content):
    assert curve(content).name == "Forêt"


def long_log(separator=",", last="0.5"):
    rows = [["model", "step", "loss", "val_loss"]]
    rows += [["nanoGPT", str(step), f"{1 / (step + 2):.6f}", "NA"] for step in range(9000)]
    rows += [rows[0], [], ["nanoGPT", "9000", last, "0.25"]]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("title", ["", "Second try\n"])
def test_a_long_log_reads_alike_however_it_is_saved(curve, separator, encoding, title):
    result = curve((title + long_log(separator, last="nan")).encode(encoding))
    assert (result.name, len(result.train.x), result.train.y[0]) == ("nanoGPT", 9001, 0.5)
    assert np.isnan(result.train.y[-1])
    assert (result.val.x.tolist(), result.val.y.tolist()) == ([9000], [0.25])


def test_a_bad_cell_deep_in_a_long_log_is_named_by_its_line(error):
    assert "line 9004: loss is 'oops', not a number" in error(long_log(last="oops"))


@pytest.mark.parametrize("row", ["1,0.7,0.5", "1;0,7;0,5", "1\t0.7\t0.5", "1 0.7 0.5"])
def test_columns_without_a_header_are_named_by_position(curve, row):
    content = f"{row}\n{row.replace('5', '4').replace('1', '2')}\n"
    result = curve(content, column={"step": "1", "train": "2", "val": "3"})
    assert (result.train.y.tolist(), result.val.y.tolist()) == ([0.7, 0.7], [0.5, 0.4])


def test_lines_of_words_are_not_called_empty(error):
    message = error("step,loss\nstarting up\nwaiting for data\n")
    assert "no table" in message
    assert "Try again" not in message


@pytest.mark.parametrize("rows", [("step,loss", "1,2", "1,3"), ['{"step": 1, "loss": 2}'] * 3])
def test_a_merge_conflict_is_not_read_as_one_curve(search, rows):
    content = "{}\n<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n".format(*rows)
    result = search({"net.txt": content})
    assert result.curves == []
    assert "line 2: it holds the markers of a merge conflict" in result.absent[0].message


@pytest.mark.parametrize("above", ["// exported today", "```json"])
def test_text_above_a_json_document_is_named_as_the_cause(error, above):
    content = above + "\n" + json.dumps({"epoch": [1, 2], "loss": [2, 1]}, indent=1)
    assert "line 1: it is not valid JSON, as text stands above" in error(content, "history.json")


def test_bad_json_is_named_by_its_line(error):
    assert "line 3: it is not valid JSON" in error(
        '{"step": 0, "loss": 2}\n\n{"step": 1 "loss": 1}\n{"step": 2}\n'
    )
    assert "line 2: it is not valid JSON (trailing comma)" in error('{"loss": [2,\n1,]}')


@pytest.mark.parametrize("ending", ['{"step": 2, "loss": 0.', '{"step": 2, "loss": 0.1', "{", ""])
def test_a_cut_document_never_gives_half_a_record(curve, ending):
    result = curve('[{"step": 0, "loss": NaN},\n{"step": 1, "loss": 1},\n' + ending)
    assert (result.train.x.tolist(), codes(result)) == ([0, 1], ["cut_short"])


def test_a_new_key_in_every_row_leaves_the_curve_whole(search):
    records = [{"step": step, "loss": 1 / (step + 1), f"example_{step}": 1} for step in range(8000)]
    records[10]["val_loss"] = records[7000]["val_loss"] = 0.5
    assert list(table_of([records[:5000], records[5000:]]).columns) == ["step", "loss", "val_loss"]
    (result,) = search({"log.jsonl": "\n".join(map(json.dumps, records))}).curves
    assert (len(result.train.x), result.val.x.tolist(), codes(result)) == (8000, [10, 7000], ["rare_keys"])


def test_a_few_rare_keys_are_kept():
    records = [{"step": step} for step in range(3000)]
    records[2999] |= {"test": {"f1": 0.5}, "remark": "done"}
    table = table_of([records[:1500], records[1500:]])
    assert (table.numbers("test/f1")[-1], table.columns["remark"][-2:], table.notes) == (
        0.5,
        [None, "done"],
        (),
    )


@pytest.mark.parametrize(
    "keys", [("phase1", "phase2"), ("history", "history_fine"), ("initial", "fine_tuning")]
)
def test_phases_are_one_run(curve, keys):
    first, second = {"loss": [4, 3], "val_loss": [5, 4]}, {"loss": [2], "val_loss": [3]}
    result = curve({keys[1]: second, keys[0]: first})
    assert (result.val.x.tolist(), result.val.y.tolist()) == ([0, 1, 2], [5, 4, 3])
    assert codes(result) == ["phases_joined"]


def test_two_ways_of_training_are_no_phases(found):
    history = {"loss": [4, 3], "val_loss": [5, 4]}
    assert [curve.name for curve in found({"scratch": history, "finetune": history}).curves] == [
        "scratch",
        "finetune",
    ]


@pytest.mark.parametrize(
    ("loss", "val_loss", "diverged"),
    [
        ([3, 2, 1], [4, 3, None], False),
        ([3, 2, None], [4, 3, None], True),
        ([3, 2, 1], [4, None, None], True),
    ],
)
def test_one_blank_at_the_end_of_a_frame_is_no_divergence(loss, val_loss, diverged):
    (table,) = items_of(pd.DataFrame({"loss": loss, "val_loss": val_loss}), Request(ModelSettings()))
    assert np.isinf(table.numbers("val_loss")[-1]) == diverged


def test_a_folder_past_the_depth_limit_is_a_fault(write, tmp_path):
    write("d/" * (limits.NESTING + 1) + "log.csv", "")
    (item,) = list_inputs([tmp_path / "project"], None)
    assert "Give its own path" in item.fault
    assert [file.name for file in list_inputs([item.path], None)] == ["log.csv"]


def test_a_folder_that_cannot_be_listed_is_a_fault(write, tmp_path, monkeypatch):
    locked, scandir = write("locked/log.csv", "").parent, os.scandir

    def guarded(path):
        if path == locked:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    (item,) = list_inputs([tmp_path / "project"], None)
    assert (item.name, item.passed) == ("locked", None)
    assert "cannot be listed: Permission denied" in item.fault
