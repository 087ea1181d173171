"""Ray Tune, Trackio and W&B run folders, laid out as each writer lays them out."""

import math
import sys

import pytest
from readers.writers import ray_trial, trackio_database, wandb_file

from lcreport.arrange.inputs import curves_in
from lcreport.core.settings import ModelSettings
from lcreport.readers import formats
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.request import Request

LOSSES = [0.9, 0.6, 0.4, 0.3]
CALLS = [{"train/loss": loss, "val/loss": loss + 0.1, "epoch": n + 1} for n, loss in enumerate(LOSSES)]


def items(path):
    return list(formats.parse(OpenFile(path.name, path, Request(ModelSettings())))[1])


def points(curve):
    line = curve.val or curve.train
    return list(zip(line.x.tolist(), line.y.tolist(), strict=True))


@pytest.mark.parametrize("name", ["result.json", "progress.csv"])
def test_ray_trial(name, write, curve):
    paths = {
        file: write(f"trial/{file}", content) for file, content in ray_trial(LOSSES, {"lr": 0.1}).items()
    }
    (table,) = items(paths[name])
    assert set(table.columns) == {"training_iteration", "val_loss"}
    assert curves_in([paths[name]], ModelSettings()).curves[0].hyperparameters == {"lr": 0.1}
    assert points(curve(paths[name].read_text(), name)) == list(enumerate(LOSSES, 1))


def test_ray_configuration_without_params(write):
    (table,) = items(write("result.json", ray_trial(LOSSES, {"net": {"width": 8}})["result.json"]))
    assert table.facts.hyperparameters == {"net.width": 8}


def test_a_ray_trial_is_read_once(search):
    found = search({f"trial/{name}": content for name, content in ray_trial(LOSSES, {"lr": 0.1}).items()})
    assert [source.name for source in found.sources] == ["trial/result.json"]


@pytest.mark.parametrize("ids", [True, False])
def test_trackio(ids, write, found):
    config = {"lr": 0.1, "_Username": "someone"}
    content = trackio_database(
        {"a": CALLS, "b": [*CALLS[:3], CALLS[3] | {"val/loss": "NaN"}]}, config, ids=ids
    )
    path = write("project.db", content)
    assert [(table.facts.name, table.facts.hyperparameters) for table in items(path)] == [
        ("a", {"lr": 0.1}),
        ("b", {"lr": 0.1}),
    ]
    first, second = found(content, "project.db").curves
    assert (first.x_name, points(first)) == ("epoch", [(1, 1), (2, 0.7), (3, 0.5), (4, 0.4)])
    assert math.isnan(second.val.y[-1])
    assert [file.name for file in path.parent.iterdir()] == ["project.db"]


def test_wandb_run(write, curve):
    calls = [
        call | {"note": "x" * 20_000, "image": {"_type": "image-file", "width": 8, "size": 9}}
        for call in CALLS
    ]
    content = wandb_file(calls, {"lr": 0.1, "_wandb": {}})
    (table,) = items(write("run-abc.wandb", content))
    assert (table.facts.name, table.facts.hyperparameters) == ("net", {"lr": 0.1})
    assert list(table.columns) == ["train/loss", "val/loss", "epoch"]
    assert points(curve(content, "run-abc.wandb")) == [(1, 1), (2, 0.7), (3, 0.5), (4, 0.4)]
    assert "wandb" not in sys.modules


def test_wandb_calls_are_the_axis_where_epochs_repeat(curve):
    calls = [{"loss": loss, "epoch": n // 2} for n, loss in enumerate(LOSSES)]
    assert points(curve(wandb_file(calls), "run-abc.wandb")) == list(enumerate(LOSSES))


def test_wandb_cut_and_damaged(curve, error):
    content = wandb_file(CALLS)
    running = curve(content[:-5], "run-abc.wandb")
    assert (len(running.val.x), [note.code for note in running.notes]) == (3, ["cut_short"])
    assert "damaged" in error(content.replace(b"0.6", b"0.1"), "run-abc.wandb")


def test_wandb_without_the_extra(monkeypatch, error):
    content = wandb_file(CALLS)
    monkeypatch.setitem(sys.modules, "google.protobuf.message", None)
    assert "'wandb' extra" in error(content, "run-abc.wandb")


def test_a_wandb_folder_is_one_run(search):
    found = search(
        {
            "wandb/run-1-abc/run-abc.wandb": wandb_file(CALLS),
            "wandb/run-1-abc/files/output.log": "epoch 1 loss 3\nepoch 2 loss 2\nepoch 3 loss 1\n",
            "wandb/run-1-abc/files/wandb-summary.json": CALLS[-1],
        }
    )
    assert [curve.name for curve in found.curves] == ["net"]


def test_the_folders_of_a_resumed_wandb_run_are_one_run(search):
    calls = [{"epoch": epoch, "loss": 1 / epoch} for epoch in range(1, 7)]
    files = {
        "wandb/run-20260101_100000-abc/run-abc.wandb": wandb_file([*calls[:3], {"epoch": 4, "loss": 9}]),
        "wandb/offline-run-20260102_100000-abc/run-abc.wandb": wandb_file(calls[2:]),
    }
    (curve,) = search(files).curves
    assert (curve.name, len(curve.sources), curve.restarts) == ("net", 2, (3,))
    assert curve.train.y.tolist() == [call["loss"] for call in calls]
