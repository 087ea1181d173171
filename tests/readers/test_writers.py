"""What Hugging Face, TensorBoard, MLflow, DVCLive and CatBoost record, as their own code writes it."""

import io
import json
import sqlite3
from contextlib import closing

import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData
from tensorboard.summary.writer.record_writer import RecordWriter

from lcreport.core.settings import ModelSettings
from lcreport.readers import formats
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.request import Request
from lcreport.readers.runs.configuration import hyperparameters

RUN = "mlruns/1/" + "a" * 32
EVENTS = "events.out.tfevents.1"


@pytest.fixture
def parsed(write):
    """The one table or log that a format makes of the first of some files."""

    def parsed(files):
        path, *_ = [write(name, content) for name, content in files.items()]
        (item,) = formats.parse(OpenFile(path.name, path, Request(ModelSettings())))[1]
        return item

    return parsed


def codes(curve):
    return [note.code for note in curve.notes]


def sides(result):
    (curve,) = result.curves
    assert result.absent == []
    return curve.train.y.tolist(), curve.val.y.tolist()


# Hugging Face

HISTORY = [
    {"step": 10, "loss": 2},
    {"step": 10, "eval_loss": 1.5, "eval_f1": 0.6},
    {"step": 20, "loss": 1},
    {"step": 20, "eval_loss": 1.25, "eval_f1": 0.5},
]
SUMMARY = {"step": 20, "train_loss": 1.6, "train_runtime": 9}


@pytest.mark.parametrize(
    "save", [lambda records: {"log_history": records}, list, lambda r: "\n".join(map(json.dumps, r))]
)
def test_records_with_token_counts_are_no_summary(curve, save):
    counts = {"num_input_tokens_seen": 64, "train_runtime": 3, "train_tokens_per_second": 9}
    result = curve(save([*(record | counts if "loss" in record else record for record in HISTORY), SUMMARY]))
    assert (result.train.y.tolist(), result.val.y.tolist()) == ([2, 1], [1.5, 1.25])


def test_a_log_of_ones_own_may_have_a_runtime_in_every_record(curve):
    assert curve([SUMMARY, SUMMARY | {"step": 30}]).train.x.tolist() == [20, 30]


@pytest.mark.parametrize("best", [{"best_global_step": 10}, {"best_model_checkpoint": "out/checkpoint-10"}])
def test_a_trainers_state_says_how_it_was_run(parsed, best):
    state = {"log_history": [*HISTORY, SUMMARY], "best_metric": 0.6, "global_step": 20, "max_steps": 50}
    facts = parsed({"state.json": state | best | {"train_batch_size": 8, "trial_params": {"seed": 3}}}).facts
    assert (facts.budget, facts.checkpoint_metric, facts.checkpoint) == (50, "eval_f1", 10)
    assert (facts.hyperparameters, facts.learner) == ({"train_batch_size": 8, "seed": 3}, "network")
    assert facts.stopped_early


@pytest.mark.parametrize(("waited", "stopped"), [(1, False), (2, True)])
def test_a_checkpoint_has_stopped_early_only_if_its_patience_ran_out(parsed, waited, stopped):
    callback = {
        "args": {"early_stopping_patience": 2},
        "attributes": {"early_stopping_patience_counter": waited},
    }
    state = {"log_history": HISTORY, "global_step": 20, "max_steps": 50}
    state["stateful_callbacks"] = {"EarlyStoppingCallback": callback}
    assert parsed({"state.json": state}).facts.stopped_early == stopped


def test_the_best_checkpoints_score_is_not_moved_to_the_last_step(curve):
    closing_records = [{"step": 25, "loss": 1}, SUMMARY | {"step": 25}, {"step": 25, "eval_loss": 1.5}]
    result = curve({"log_history": HISTORY + closing_records, "best_global_step": 10})
    assert (result.val.x.tolist(), codes(result)) == ([10, 20], ["late_evaluation_dropped"])


# TensorBoard


def event_file(*events):
    buffer = io.BytesIO()
    for event in events:
        RecordWriter(buffer).write(event.SerializeToString())
    return buffer.getvalue()


def scalars(tag, values, start=10):
    return [
        Event(wall_time=start + step, step=step, summary={"value": [{"tag": tag, "simple_value": value}]})
        for step, value in enumerate(values)
    ]


def hparams(settings, scores, time):
    """The events of add_hparams."""
    parts = {
        "experiment": {"metric_infos": [{"name": {"tag": tag}} for tag in scores]},
        "session_start_info": {
            "hparams": {name: {"number_value": value} for name, value in settings.items()}
        },
        "session_end_info": {"status": 1},
    }
    events = []
    for name, part in parts.items():
        plugin = {"plugin_name": "hparams", "content": HParamsPluginData(**{name: part}).SerializeToString()}
        value = {"tag": f"_hparams_/{name}", "metadata": {"plugin_data": plugin}}
        events.append(Event(wall_time=time, summary={"value": [value]}))
    return events + [event for tag, score in scores.items() for event in scalars(tag, [score], time)]


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]


def test_many_records_read_as_protobuf_reads_them(parsed):
    steps = [*range(40), *(base + n for base in (120, 16380, 2**40, -30) for n in range(25)), 0, 7]
    events = []
    for time, step in enumerate(steps):
        plain, zero = {"tag": "loss", "simple_value": time / 8}, {"tag": "lr", "simple_value": 0}
        tensor = {"tag": "acc", "tensor": {"dtype": 1, "float_val": [time / 4]}}
        pair = [{"tag": "one", "simple_value": 1}, {"tag": "two", "simple_value": time}]
        events += [
            Event(wall_time=time, step=step, summary={"value": v}) for v in ([plain], [zero], [tensor], pair)
        ]
    tags = {tag.label: tag.track for tag in parsed({EVENTS: event_file(*events)}).tags}
    times = list(range(len(steps)))
    assert all((track.x.tolist(), track.clock.tolist()) == (steps, times) for track in tags.values())
    assert {label: track.y.tolist() for label, track in tags.items()} == {
        "loss": [time / 8 for time in times],
        "lr": [0] * len(times),
        "acc": [time / 4 for time in times],
        "one": [1] * len(times),
        "two": times,
    }


def test_a_record_that_fails_its_checksum_is_left_out(curve):
    events = scalars("loss", [4, 3, 2, 1])
    result = curve(flipped(event_file(*events), len(event_file(*events[:2])) - 5), EVENTS)
    assert (result.train.x.tolist(), codes(result)) == ([0, 2, 3], ["records_damaged"])


def test_a_damaged_length_is_an_error_and_not_the_end(error):
    events = scalars("loss", [4, 3, 2, 1])
    position = len(event_file(*events[:2]))
    assert f"damaged at byte {position}" in error(flipped(event_file(*events), position + 3), EVENTS)


@pytest.mark.parametrize(("cut", "padding"), [(6, 0), (6, 500), (30, 0)])
def test_an_event_file_left_by_a_crash(curve, cut, padding):
    result = curve(event_file(*scalars("loss", [3, 2, 1]))[:-cut] + bytes(padding), EVENTS)
    assert (result.train.y.tolist(), codes(result)) == ([3, 2], ["cut_short"])


@pytest.mark.parametrize(
    ("tag", "folder"), [("loss", "loss/"), ("data/loss", "data/loss/"), ("a/loss", "a_loss_")]
)
def test_add_scalars_is_one_run(search, tag, folder):
    files = {
        f"net/{EVENTS}": event_file(Event(file_version="brain.Event:2")),
        f"net/{folder}train/{EVENTS}": event_file(*scalars(tag, [2, 1])),
        f"net/{folder}val/{EVENTS}": event_file(*scalars(tag, [3, 2])),
    }
    result = search(files)
    assert (sides(result), result.curves[0].name) == (([2, 1], [3, 2]), "net")


def test_runs_in_a_folder_named_like_their_tag_stay_apart(search):
    files = {
        f"loss/{name}/{EVENTS}": event_file(*scalars("loss", [top, 1]))
        for name, top in (("vgg", 2), ("vit", 3))
    }
    assert [curve.name for curve in search(files).curves] == ["vgg", "vit"]


@pytest.mark.parametrize("folder", ["1700000000.25/", "final/", ""])
def test_add_hparams_gives_settings_and_no_points(search, parsed, folder):
    files = {
        f"net/{folder}{EVENTS}.2": event_file(*hparams({"lr": 0.5, "depth": 3}, {"val_loss": 2}, 99)),
        f"net/{EVENTS}": event_file(*scalars("loss", [2, 1]), *scalars("val_loss", [3, 2])),
    }
    log = parsed(files)
    assert (log.run.name, log.tags, log.facts.hyperparameters) == ("net", [], {"depth": 3, "lr": 0.5})
    assert sides(search(files)) == ([2, 1], [3, 2])


def test_lightnings_placeholders_are_no_points(parsed):
    events = hparams({"lr": 0.5}, {"hp_metric": -1, "val_loss": 0}, 1) + scalars("val_loss", [3, 2])
    assert [(tag.label, tag.track.y.tolist()) for tag in parsed({EVENTS: event_file(*events)}).tags] == [
        ("val_loss", [3, 2])
    ]


# MLflow


def lines(values, steps=None, ending=""):
    steps = steps or range(len(values))
    rows = enumerate(zip(values, steps, strict=True))
    return "".join(
        f"{1700000000000 + time} {value} {step} {ending}".strip() + "\n" for time, (value, step) in rows
    )


def test_a_runs_record_is_read_as_yaml(parsed):
    files = {
        f"{RUN}/metrics/loss": lines([2, 1]),
        f"{RUN}/meta.yaml": 'run_name: "For\\xEAt: a name so long that\n  \\ it is folded"\n',
        f"{RUN}/params/optimizer/lr": "1e-3",
        f"{RUN}/params/monitor": "val_f1",
        f"{RUN}/tags/mlflow.autologging": "tensorflow",
    }
    facts = parsed(files).facts
    assert facts.name == "Forêt: a name so long that  it is folded"
    assert hyperparameters(facts.hyperparameters) == {"monitor": "val_f1", "optimizer.lr": 0.001}
    assert (facts.checkpoint_metric, facts.learner) == ("val_f1", "network")


def test_datasets_split_a_metric(search):
    content = lines([2, 1], ending="digits train d1") + lines([3, 2], ending="digits validation d2")
    assert sides(search({f"{RUN}/metrics/loss": content})) == ([2, 1], [3, 2])


def test_datasets_of_one_name_are_told_by_their_context(search):
    files = {f"{RUN}/metrics/loss": lines([2, 1], ending="dataset d1") + lines([3, 2], ending="dataset d2")}
    for digest, context in (("d1", "training"), ("d2", "eval")):
        files[f"{RUN}/inputs/{digest}/meta.yaml"] = (
            f"source_id: id{digest}\ntags:\n  mlflow.data.context: {context}\n"
        )
        files[f"mlruns/1/datasets/id{digest}/meta.yaml"] = f"digest: {digest}\nname: dataset\n"
    assert sides(search(files)) == ([2, 1], [3, 2])


def test_datasets_that_name_no_split_can_be_placed(search):
    files = {f"{RUN}/metrics/loss": lines([2, 1], ending="north d1") + lines([3, 2], ending="south d2")}
    assert "datasets_unplaced" in codes(search(files).curves[0])
    assert sides(search(files, column={"train": "loss (north)", "val": "loss (south)"})) == ([2, 1], [3, 2])


@pytest.mark.parametrize(
    ("stopping", "extra_step"),
    [
        ({"stopped_iteration": 3, "best_iteration": 1}, 4),  # XGBoost
        ({"stopped_iteration": 4, "best_iteration": 2}, 4),  # LightGBM
        ({"stopped_epoch": 3, "restored_epoch": 1}, 4),  # Keras
        ({"stopped_epoch": 0, "restored_epoch": 1}, 1),  # Keras, which ran to its end
    ],
)
def test_autologs_repeat_of_the_best_step_is_left_out(parsed, stopping, extra_step):
    files = {f"{RUN}/metrics/val_loss": lines([5, 2, 3, 4, 2], [0, 1, 2, 3, extra_step])}
    files |= {f"{RUN}/metrics/{name}": lines([step]) for name, step in stopping.items()}
    log = parsed(files | ({f"{RUN}/params/num_boost_round": "100"} if "best_iteration" in stopping else {}))
    assert (log.tags[0].track.y.tolist(), log.facts.checkpoint) == ([5, 2, 3, 4], 1)
    assert log.facts.stopped_early == (extra_step == 4)


def test_closing_values_without_a_step_are_no_restart(search):
    files = {f"{RUN}/metrics/{name}": lines([4, 3, 2, 2], [0, 1, 2, 0]) for name in ("loss", "val_loss")}
    assert sides(search(files)) == ([4, 3, 2], [4, 3, 2])


def test_a_logged_model_is_not_a_second_run(search):
    copy = {
        "mlruns/1/models/m-1/metrics/loss": lines([2, 1], ending="a" * 32),
        "mlruns/1/models/m-1/meta.yaml": "",
    }
    assert len(search(copy).curves) == 1
    result = search({f"{RUN}/metrics/loss": lines([2, 1])})
    assert [curve.sources for curve in result.curves] == [(f"{RUN}/metrics/loss",)]


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(f"""
            CREATE TABLE runs (run_uuid, name, lifecycle_stage, start_time);
            CREATE TABLE tags (key, value, run_uuid);
            CREATE TABLE params (key, value, run_uuid);
            CREATE TABLE metrics (key, value, timestamp, step, run_uuid DEFAULT 'a', is_nan DEFAULT 0);
            CREATE TABLE datasets (dataset_uuid, name, digest);
            CREATE TABLE inputs (input_uuid, source_id, destination_id);
            CREATE TABLE input_tags (input_uuid, name, value);
            CREATE TABLE logged_model_metrics (
                metric_name, metric_value, metric_timestamp_ms, metric_step, run_id, dataset_name, dataset_digest
            );
            INSERT INTO runs VALUES ('a', 'net', 'active', 1);
            INSERT INTO metrics (key, value, timestamp, step) VALUES {script};
        """)
        return {"mlflow.db": connection.serialize()}


def test_the_database_holds_the_same_record(parsed):
    log = parsed(
        database("""
            ('valid-rmse', 2, 1, 0), ('valid-rmse', 3, 2, 1), ('valid-rmse', 2, 3, 2),
            ('stopped_iteration', 1, 3, 0), ('best_iteration', 0, 3, 0);
            INSERT INTO params VALUES ('num_boost_round', '9', 'a')
        """)
    )
    assert [(tag.label, tag.track.y.tolist()) for tag in log.tags] == [("valid-rmse", [2, 3])]
    assert (log.facts.hyperparameters, log.facts.learner) == ({"num_boost_round": "9"}, "trees")
    assert (log.facts.checkpoint, log.facts.stopped_early) == (0, True)


TWO_DATASETS = """
    ('loss', 2, 1, 0), ('loss', 3, 2, 0), ('loss', 1, 3, 1), ('loss', 2, 4, 1);
    INSERT INTO datasets VALUES ('t', 'train', 'd1'), ('v', 'validation', 'd2');
    INSERT INTO inputs VALUES (1, 't', 'a'), (2, 'v', 'a');
"""


def test_the_database_knows_the_datasets_of_a_logged_model(search):
    script = f"""{TWO_DATASETS} INSERT INTO logged_model_metrics SELECT key, value, timestamp, step, 'a',
        IIF(timestamp % 2, 'train', 'validation'), IIF(timestamp % 2, 'd1', 'd2') FROM metrics"""
    assert sides(search(database(script))) == ([2, 1], [3, 2])


def test_datasets_that_the_database_lost_are_asked_for(search):
    result = search(database(TWO_DATASETS))
    assert result.curves == []
    assert "--column 'train=loss (first)' --column 'val=loss (second)'" in result.absent[0].message
    assert sides(search({}, column={"train": "loss (first)", "val": "loss (second)"})) == ([2, 1], [3, 2])


# DVCLive and CatBoost


@pytest.mark.parametrize(
    ("store", "header"),
    [
        ("plots/metrics/", "step\tloss"),
        ("plots/metrics/", "step\t{side}/loss"),
        ("scalars/", "timestamp\tstep\t{side}/loss"),
        ("", "timestamp\tstep\t{side}/loss"),
    ],
)
def test_every_version_of_dvclive(search, parsed, store, header):
    time = "9\t" if "timestamp" in header else ""
    files = {
        f"net/dvclive/{store}{side}/loss.tsv": header.format(side=side)
        + f"\n{time}0\t{top}\n{time}1\t{top - 1}\n"
        for side, top in (("train", 2), ("eval", 3))
    }
    files["net/dvclive/params.yaml"] = "optimizer:\n  lr: 1e-3\n  nesterov: true\n"
    assert sides(search(files)) == ([2, 1], [3, 2])
    assert hyperparameters(parsed(files).facts.hyperparameters) == {
        "optimizer.lr": 0.001,
        "optimizer.nesterov": True,
    }


def test_catboost_states_its_plan_and_its_metric(parsed):
    loss, auc = {"name": "Logloss"}, {"name": "AUC:type=Ranking"}
    meta = {
        "learn_metrics": [loss],
        "test_metrics": [auc, loss],
        "test_sets": ["test"],
        "iteration_count": 100,
    }
    rounds = [{"iteration": 0, "learn": [1], "test": [0.5, 1]}]
    facts = parsed({"catboost_training.json": {"meta": meta, "iterations": rounds}}).facts
    assert (facts.budget, facts.checkpoint_metric, facts.learner) == (99, "test/AUC:type=Ranking", "trees")


@pytest.mark.parametrize("extra", [{}, {"per_class": [1, 2]}, {"note": "},"}])
def test_a_long_trainer_state_is_read_in_batches_like_a_short_one(parsed, monkeypatch, extra):
    summary = {"step": 20, "train_runtime": 5, "train_loss": 1.5}
    history = [*(record | extra for record in HISTORY), summary, {"step": 20, "eval_loss": 1.5}]
    state = {
        "best_metric": 0.6,
        "best_global_step": 10,
        "log_history": history,
        "max_steps": 50,
        "global_step": 20,
    }
    whole = parsed({"trainer_state.json": state})
    monkeypatch.setattr("lcreport.readers.formats.json_text.LONG", 10)
    batched = parsed({"trainer_state.json": state})
    assert (batched.columns, batched.facts, batched.notes) == (whole.columns, whole.facts, whole.notes)
    assert (batched.facts.checkpoint_metric, batched.columns["loss"]) == ("eval_f1", [2, None, 1, None])
