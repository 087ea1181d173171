"""Hosts, users and secrets stay out of what is read, and what cannot be read is never absent."""

import io
import os

import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from lcreport.core.privacy import public_settings, public_text, without_host

LOG = "epoch,loss,val_loss\n0,2,3\n1,1,2\n"


def events(values):
    data = io.BytesIO()
    for step, number in enumerate(values):
        event = Event(wall_time=step, step=step)
        event.summary.value.add(tag="loss", simple_value=number)
        RecordWriter(data).write(event.SerializeToString())
    return data.getvalue()


@pytest.mark.parametrize(
    "host", ["laptop17", "laptop17.corp.example", "Ann-Laptop17.local", "laptop17_gpu-2"]
)
@pytest.mark.parametrize(
    "form",
    [
        "events.out.tfevents.1700000000.{}",
        "a/events.out.tfevents.1700000000.{}.4242.0",
        "events.out.tfevents.1700000000.{}.4242.0.v2",
        "runs/Oct11_08-44-44_{0}/events.out.tfevents.1.{0}.1.0",
        "run-Oct11_08-44-44_{}-tag-loss.csv",
        "Oct11_08-44-44_{}.csv",
    ],
)
def test_a_host_is_masked_and_nothing_else(form, host):
    assert without_host(form.format(host)) == form.format("host") == without_host(form.format("host"))


def test_no_name_or_message_shows_a_host(arrange):
    found = arrange(
        {
            "Oct11_08-44-44_laptop17/events.out.tfevents.1.laptop17.1.0": events([3, 2, 1]),
            "Oct11_08-44-44_laptop18/events.out.tfevents.1.laptop18.1.0": events([5, 4, 3]),
            "Oct12_08-44-44_laptop17/events.out.tfevents.1.laptop17.1.0": b"",
            "Oct13_08-44-44_laptop17/weights.pt": b"",
            "run-Oct14_08-44-44_laptop17-tag-loss.csv": "Wall time,Step,Value\n5,0,9\n6,1,8\n",
        }
    )
    assert (len({curve.name for curve in found.curves}), len(found.absent)) == (3, 1)
    assert "laptop" not in repr([found.curves, found.absent, found.skipped, [s.name for s in found.sources]])


@pytest.mark.parametrize(
    "text",
    [
        "cannot reach postgresql://svc:SECRET@db.corp.example/x",
        "cannot reach jdbc:mysql://db/x?password=SECRET",
        "cannot reach svc:SECRET@db/x",
        "cannot reach Server=SECRET;Uid=SECRET;Pwd={SECRET one};",
        "cannot reach host=SECRET user=SECRET password='SECRET two'",
        'cannot reach server at "SECRET" (10.1.2.3), for user "SECRET"',
        'cannot reach {"api_key": "SECRET"}',
        "cannot reach it with Authorization: Bearer SECRET",
        "cannot reach it with hf_SECRETabcdefghijklmnop",
        "cannot reach SECRET:5432 or SECRET.corp.example.",
        "cannot reach /home/SECRET/data.csv or /scratch/SECRET or C:\\Users\\SECRET\\data.csv",
        "cannot reach it, write to SECRET@example.org",
    ],
)
def test_an_errors_text_keeps_no_secret(arrange, text):
    (gap,) = arrange({"models.json": {"Forest": {"error": text}}}, "models.json").absent
    assert "cannot reach" in gap.message
    assert "SECRET" not in gap.message
    assert "10.1.2.3" not in gap.message


@pytest.mark.parametrize(
    "text",
    [
        "ValueError: Input X contains NaN, at fit.py:1204.",
        "pass@1 is 0.31 in data.csv, 12:30:05",
        "sklearn.linear_model.Ridge(alpha=1.0) needs n/a or train/loss",
    ],
)
def test_other_text_is_left_as_it_is(text):
    assert public_text(text) == text


def test_settings_that_look_private_are_left_out():
    kept = {
        "lr": 0.1,
        "model": "google/vit-base",
        "max_tokens": 9,
        "pad_token_id": 0,
        "loss": None,
        "w": "yolo.pt",
    }
    private = {
        "data": "/data/x",
        "d": "~/x",
        "e": "data/x.csv",
        "f": "s3://b/k",
        "g": "C:\\x",
        "h": "10.0.0.1",
    }
    private |= {"password": 1234, "db.token": "x", "HF_TOKEN": "x", "user": "ann", "i": "ab12" * 10}
    assert public_settings(kept | private) == kept


@pytest.mark.parametrize("area", ["scratch", "scratch2/users", "lustre/scratch", "nfs/home", "pscratch"])
def test_a_users_folder_names_no_model(arrange, area):
    path = f"{area}/jdoe/logs/history.csv"
    found = arrange({path: LOG, f"{area}/jdoe/net/history.csv": LOG}, path)
    assert [curve.name for curve in found.curves] == ["history"]
    assert [curve.name for curve in arrange({}, f"{area}/jdoe/net").curves] == ["net"]


def test_the_users_own_name_names_no_model_wherever_it_stands(arrange, monkeypatch):
    monkeypatch.setenv("LOGNAME", "jdoe")
    assert arrange({"data/jdoe/history.csv": LOG}, "data/jdoe").curves[0].name == "history"


def test_models_in_a_folder_called_scratch_keep_their_names(arrange):
    files = {"scratch/resnet/log.csv": LOG, "pretrained/vit/log.csv": LOG, "from_scratch/mlp/log.csv": LOG}
    assert {curve.name for curve in arrange(files).curves} == {"resnet", "vit", "mlp"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("forest.csv", ""),
        ("forest.csv", "epoch,loss\n"),
        ("forest.csv", bytes(300)),
        ("forest/metrics.csv", " \n"),
        ("forest/history.json", '{"lo'),
        ("forest/learning_curve.json", "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> main\n"),
        ("forest.csv", "<html><body>404</body></html>"),
        ("forest/history.json", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"),
        ("forest/events.out.tfevents.1", ""),
    ],
)
def test_an_empty_or_broken_file_that_should_hold_a_curve_is_an_error(arrange, name, content):
    found = arrange({"ridge.csv": LOG, name: content, "stderr.log": "", "ridge/notes.json": ""})
    assert [curve.name for curve in found.curves] == ["ridge"]
    assert [(gap.name, gap.state) for gap in found.absent] == [("forest", "error")]


def test_a_folder_that_cannot_be_listed_is_an_error(arrange, monkeypatch):
    scandir = os.scandir

    def guarded(path):
        if str(path).endswith("forest"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    (gap,) = arrange({"ridge.csv": LOG, "forest/log.csv": LOG}).absent
    assert (gap.name, gap.state, "cannot be listed" in gap.message) == ("forest", "error", True)


def test_a_name_that_is_a_path_is_cut_to_its_last_part(curves):
    assert curves("model,epoch,loss\n/home/jdoe/net2,1,2\n/home/jdoe/net2,2,1\n")[0].name == "net2"
