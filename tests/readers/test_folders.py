"""Runs that span files, folder searches, names and sources."""

import hashlib
import io
import sqlite3
import struct
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from lcreport.arrange.inputs import curves_in
from lcreport.base import limits
from lcreport.core.settings import ModelSettings

LOG = "epoch,loss,val_loss\n0,2,3\n1,1,2\n"
OTHER_LOG = LOG.replace("2", "5")
SIZES = "train_size,val_score\n10,.5\n20,.6\n"
RUN = "0123456789abcdef" * 2


def events(tags, start=0, tensor=False):
    data = io.BytesIO()
    for tag, values in tags.items():
        for step, number in enumerate(values):
            event = Event(wall_time=start + step, step=step)
            value = event.summary.value.add(tag=tag)
            if tensor:
                value.metadata.plugin_data.plugin_name = "scalars"
                value.tensor.dtype, value.tensor.tensor_content = 1, struct.pack("<f", number)
            else:
                value.simple_value = number
            RecordWriter(data).write(event.SerializeToString())
    return data.getvalue()


def state(steps):
    return {"log_history": [{"step": s, "loss": 2 - s, "eval_loss": 3 - s} for s in range(steps)]}


def export(metric, values):
    header = f'"Step","net - _step","net - {metric}","net - {metric}__MIN","net - {metric}__MAX"\n'
    return header + "".join(f'"{step}","9","{value}","0","9"\n' for step, value in enumerate(values))


ONE_RUN = {
    "keras events": {
        "net/logs/train/events.out.tfevents.1": events({"epoch_loss": [2, 1]}, tensor=True),
        "net/logs/validation/events.out.tfevents.2": events(
            {"evaluation_loss_vs_iterations": [7, 7, 7], "epoch_loss": [3, 2]}, tensor=True
        ),
    },
    "add_scalars": {
        "net/Loss_train/events.out.tfevents.1": events({"Loss": [2, 1]}),
        "net/Loss_val/events.out.tfevents.1": events({"Loss": [3, 2]}),
    },
    "events of two attempts": {
        "net/events.out.tfevents.1": events({"loss/train": [2, 1], "loss/val": [3, 2]}, start=50),
        "net/events.out.tfevents.2": events({"loss/train": [9, 8, 7], "loss/val": [9, 9, 9]}),
    },
    "tensorboard exports": {
        "run-net_train-tag-epoch_loss.csv": "Wall time,Step,Value\n5,0,2\n6,1,1\n",
        "run-net_validation-tag-epoch_loss.csv": "Wall time,Step,Value\n5,0,3\n6,1,2\n",
        "run-net_train-tag-lr.csv": "Wall time,Step,Value\n5,0,3\n6,1,2\n",
    },
    "wandb": {"a.csv": export("train/loss", [2, 1]), "b.csv": export("val/loss", [3, 2])},
    "dvclive": {
        "net/dvclive/metrics.json": {"step": 1, "loss": 1},
        "net/dvclive/plots/metrics/loss.tsv": "step\tloss\n0\t2\n1\t1\n",
        "net/dvclive/plots/metrics/train/loss.tsv": "step\tloss\n2\t1.5\n",
        "net/dvclive/plots/metrics/eval/loss.tsv": "timestamp\tstep\tloss\n9\t0\t3\n9\t1\t2\n",
    },
    "catboost": {
        "net/catboost_info/learn_error.tsv": "iter\tRMSE\n0\t2\n1\t1\n",
        "net/catboost_info/test_error.tsv": "iter\tRMSE\n0\t3\n1\t2\n",
        "net/catboost_info/time_left.tsv": "iter\tPassed\tRemaining\n0\t3\t1\n1\t2\t0\n",
        "net/catboost_info/learn/events.out.tfevents": events({"RMSE": [2, 1]}),
    },
    "mlflow": {
        f"mlruns/0/{RUN}/meta.yaml": "run_name: net\nuser_id: someone\n",
        f"mlruns/0/{RUN}/params/lr": "0.1",
        f"mlruns/0/{RUN}/metrics/train_loss": "1700000000001 2 0\n1700000000002 1 1\n1700000000001 2 0\n",
        f"mlruns/0/{RUN}/metrics/val/loss": "1700000000001 3 0\n1700000000002 2 1\n",
    },
    "a file per split": {"net/train.csv": "epoch,loss\n0,2\n1,1\n", "net/val.csv": "epoch,loss\n0,3\n1,2\n"},
    "checkpoints": {
        "net/checkpoint-1/trainer_state.json": state(1),
        "net/checkpoint-2/trainer_state.json": state(2),
        "net/trainer_state.json": state(2),
        "net/all_results.json": {"epoch": 1, "eval_loss": 2},
        "net/runs/Jan01_10-00-00_host/events.out.tfevents.1": events(
            {"train/loss": [2, 1], "eval/loss": [3, 2]}
        ),
    },
    "ultralytics": {
        "net/results.csv": LOG,
        "net/events.out.tfevents.1": events({"train/box_loss": [9, 8, 7, 6, 5]}),
    },
    "two formats": {"net/log.csv": LOG, "net/history.json": {"loss": [2, 1], "val_loss": [3, 2]}},
}


@pytest.mark.parametrize("layout", ONE_RUN)
def test_one_run_however_it_is_stored(search, layout):
    result = search(ONE_RUN[layout])
    (curve,) = result.curves
    assert (curve.name, curve.train.y.tolist(), curve.val.y.tolist()) == ("net", [2, 1], [3, 2])
    assert result.absent == []
    assert {source.name for source in result.sources} == set(curve.sources)
    assert {*curve.sources, *dict(result.skipped)} == set(ONE_RUN[layout])


def test_a_cut_event_file(curve):
    result = curve(events({"loss": [3, 2, 1]})[:-6], "events.out.tfevents.1")
    assert (result.train.y.tolist(), result.notes[0].code) == ([3, 2], "cut_short")


def test_mlflow_database_is_left_untouched(tmp_path):
    path = tmp_path / "mlflow.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE TABLE runs (run_uuid, name, lifecycle_stage, start_time);
            CREATE TABLE tags (key, value, run_uuid);
            CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);
            INSERT INTO runs VALUES ('a', 'net', 'active', 1), ('b', 'old', 'deleted', 2), ('c', 'final', 'active', 3);
            INSERT INTO metrics VALUES ('loss', 0, 2, 'a', 1, 1), ('loss', 2, 1, 'a', 0, 0), ('loss', 2, 1, 'b', 0, 0),
                ('loss', 1, 2, 'b', 1, 0), ('loss', 1, 1, 'c', 0, 0);
        """)
    before = path.read_bytes()
    (curve,) = curves_in([path], ModelSettings()).curves
    assert curve.name == "net"
    np.testing.assert_equal(curve.train.y, [2, np.nan])
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"ridge/learning_curve.csv": SIZES, "ridge/history.csv": LOG}, ["ridge", "ridge"]),
        ({"svm_learning_curve.csv": SIZES, "svm_history.csv": LOG}, ["svm", "svm"]),
        ({"run10/log.csv": LOG, "run2/log.csv": LOG}, ["run2", "run10"]),
        ({"a/exp/results.csv": LOG, "b/exp/results.csv": LOG}, ["exp (a)", "exp (b)"]),
        (
            {f"net/lightning_logs/version_{n}/metrics.csv": LOG for n in (0, 1)},
            ["net (version_0)", "net (version_1)"],
        ),
        (
            {"runs/detect/train/results.csv": LOG, "runs/detect/train2/results.csv": OTHER_LOG},
            ["train", "train2"],
        ),
        ({"a.csv": LOG, "b.json": {"loss": [2, 1], "val_loss": [3, 2]}}, ["a", "b"]),
        ({"history_a.csv": LOG, "history_b.csv": LOG}, ["history_a", "history_b"]),
    ],
)
def test_model_names(search, files, names):
    assert [curve.name for curve in search(files).curves] == names


def test_the_home_folder_never_names_anything(write, monkeypatch):
    path = write("history.csv", LOG)
    monkeypatch.setenv("HOME", str(path.parent))
    assert curves_in([path], ModelSettings()).curves[0].name == "history"


def test_source_names_are_short_unique_and_relative(write):
    paths = [write("a/x/log.csv", LOG), write("b/x/log.csv", LOG), write("c/svm.csv", SIZES)]
    sources = curves_in([*paths, paths[0]], ModelSettings()).sources
    assert [source.name for source in sources] == ["a/x/log.csv", "b/x/log.csv", "svm.csv"]
    assert curves_in(paths, ModelSettings(), root=paths[2].parent.parent).sources[2].name == "c/svm.csv"


def test_a_source_gives_the_bytes_that_were_hashed(write, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LOG.encode())))
    path = write("net.csv", LOG)
    result = curves_in([path, Path("-")], ModelSettings())
    path.write_text(LOG + "2,1,1\n")
    assert [(s.read(), s.sha256) for s in result.sources] == [
        (LOG.encode(), hashlib.sha256(LOG.encode()).hexdigest())
    ] * 2


NO_CURVES = {
    "best.pt": b"\x80\x04",
    "config.json": {"epochs": 3, "lr": 0.1, "sizes": [1, 2], "train": {"batch": 2}},
    "response.json": {"error": "not found"},
    "broken.json": '{"vocab": {"a": ',
    "report.json": {"format": 1, "models": []},
    "report.html": "<html>",
    "comparison.csv": "model,train_acc,val_acc\na,.9,.8\nb,.8,.7\n",
    "folds.csv": "fold,train_loss,val_loss\n1,.2,.3\n2,.3,.4\n",
    "houses.csv": "size,rooms,price\n50,2,1.5\n80,3,2.5\n",
    "console.log": "Epoch 1: train loss 0.5\nEpoch 2: train loss 0.4\n",
    "notes.txt": "The validation loss and the training size\nwere 3 and 4.\n",
    "scored/metrics.csv": "epoch,step,test_loss\n0,0,.5\n",
    "empty.txt": "",
    "binary.dat": bytes(range(256)),
    ".cache/log.csv": LOG,
    "env/pyvenv.cfg": "",
    "env/log.csv": LOG,
    "site/.lcreport-site": "",
    "site/data.csv": LOG,
}


def test_a_search_passes_over_what_is_no_curve(search, write):
    folder = write("net.csv", LOG).parent
    (folder / "loop").symlink_to(folder)
    (folder / "self.csv").symlink_to(folder / "self.csv")
    result = search(NO_CURVES)
    assert ([curve.name for curve in result.curves], result.absent) == (["net"], [])
    assert [source.name for source in result.sources] == ["net.csv"]
    assert {"best.pt", "loop", "site", "env", "houses.csv"} <= dict(result.skipped).keys()


def test_a_broken_curve_is_an_error_and_hides_nothing(search):
    result = search(
        {"a.csv": SIZES + "30,oops\n", "b.csv": LOG, "c.json": '{"train_sizes": [1], "test_scores": ['}
    )
    assert [curve.name for curve in result.curves] == ["b"]
    assert [absent.name for absent in result.absent] == ["a", "c"]
    assert len(result.sources) == 3


def test_missing_paths_and_barren_folders(write, tmp_path):
    result = curves_in([tmp_path / "gone.csv", write("notes.md", "").parent], ModelSettings())
    assert [absent.message.split(". ")[0] for absent in result.absent] == [
        "gone.csv: there is no such file or folder",
        "project: no curves are found in this folder",
    ]


def test_limits(error, monkeypatch):
    assert "nested" in error("[" * 100_000)
    assert "nested" in error('{"a":' * 50 + "1" + "}" * 50)
    assert "10,000" in error("model,size,val\n" + "".join(f"m{n},{n + 1},.5\n" for n in range(10_001)))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "FILE_BYTES", 200_000)
    monkeypatch.setattr(limits, "STEPS", 1)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("sizes.npy", bytes(2000))
    assert "unpacks to over" in error(archive.getvalue(), "a.npz")
    assert "over the limit" in error(LOG * 10_000)
    assert "2 steps is over the limit" in error(LOG)


def test_a_missing_extra_is_named(error, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert "'xlsx' extra" in error(b"PK", "a.xlsx")


def test_a_restart_in_one_file_spares_the_later_validation_in_another(search):
    train = "step,loss\n10,5\n20,4\n30,3\n20,4\n30,3\n"
    (curve,) = search({"train.csv": train, "val.csv": "step,loss\n10,6\n30,4\n"}).curves
    assert (curve.restarts, curve.val.x.tolist()) == ((20,), [10, 30])


def test_two_downloads_of_one_tag_are_two_runs(search):
    curves = search({"loss.csv": "Step,Value\n0,2\n1,1\n", "loss (1).csv": "Step,Value\n0,5\n1,4\n"}).curves
    assert sorted(curve.train.y.tolist() for curve in curves) == [[2, 1], [5, 4]]


def test_a_last_line_of_spaces(curve):
    assert curve("epoch loss\n0 2\n1 1\n  ").train.y.tolist() == [2, 1]
