"""Iteration curves from tables and JSON."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from lcreport.arrange.inputs import curves_of_object
from lcreport.core.settings import ModelSettings

HISTORY = {
    "loss": [3, 2, 1],
    "val_loss": [4, 3, 3.5],
    "accuracy": [0.1, 0.2, 0.3],
    "val_accuracy": [0.1, 0.2, 0.2],
}


def pairs(series):
    return series and [(x, None if np.isnan(y) else y) for x, y in zip(series.x, series.y, strict=True)]


def codes(curve):
    return [note.code for note in curve.notes]


@pytest.mark.parametrize(
    "content",
    [
        HISTORY,
        {"history": HISTORY, "params": {"epochs": 3}},
        pd.DataFrame(HISTORY).to_csv(),
        pd.DataFrame(HISTORY).to_csv(index=False),
        pd.DataFrame(HISTORY).to_json(),
        "epoch,loss,val_loss\n0/2,3,4\n1/2,2,3\n2/2,1,3.5\n",
        ",train-rmse-mean,train-rmse-std,test-rmse-mean\n0,3,.1,4\n1,2,.1,3\n2,1,.1,3.5\n",
        "  epoch ;  train loss ; Validation Loss\n0;3;4\n1;2;3\n2;1;3,5\n",
        "epoch,train_loss,eval_loss,lr\n0,3,4,.1\n1,2,3,.1\nepoch,train_loss,eval_loss,lr\n2,1,3.5,.01\n",
        "epoch,phase,loss\n0,train,3\n0,val,4\n1,train,2\n1,val,3\n2,train,1\n2,val,3.5\n",
        "step,tag,value\n0,Loss/train,3\n1,Loss/train,2\n2,Loss/train,1\n0,lr,9\n0,Loss/val,4\n1,Loss/val,3\n2,Loss/val,3.5\n",
        "epoch,loss,val_loss\n0,\"tensor(3., device='cuda:0')\",4\n1,tensor(2.),3\n2,tensor(1.),np.float32(3.5)\n",
        '{"epoch":0,"train_loss":3,"test_loss":4}\nsaved\n{"epoch":1,"train_loss":2,"test_loss":3}\n'
        '{"epoch":2,"train_loss":1,"test_loss":3.5}\n',
        [{"epoch": e, "train": {"loss": 3 - e}, "val": {"loss": v}} for e, v in enumerate([4, 3, 3.5])],
        {
            "train": [{"epoch": e, "loss": 3 - e} for e in range(3)],
            "val": [{"epoch": e, "loss": v} for e, v in enumerate([4, 3, 3.5])],
        },
        {"train_losses": [[0, 3], [1, 2], [2, 1]], "val_losses": [[0, 4], [1, 3], [2, 3.5]]},
        {"train": {"rmse": ["3", "2", "1"]}, "eval": {"rmse": ["4", "3", "3.5"]}},
        {"training": {"auc": [0, 1, 1], "l2": [3, 2, 1]}, "valid_1": {"auc": [0, 1, 1], "l2": [4, 3, 3.5]}},
    ],
)
def test_every_layout_gives_the_same_series(curve, content):
    result = curve(content)
    assert pairs(result.train) == [(0, 3), (1, 2), (2, 1)]
    assert pairs(result.val) == [(0, 4), (1, 3), (2, 3.5)]
    assert (result.name, result.train_metric, result.is_loss) == ("ridge", None, True)
    assert set(codes(result)) <= {"series_left_out"}


def test_metric_and_column_pick_other_series(curve):
    assert curve(HISTORY, metric="acc").val.y.tolist() == [0.1, 0.2, 0.2]
    assert curve(HISTORY, metric="f1").metric == "loss"
    assert curve(HISTORY, column={"val": "val_accuracy"}).train.y.tolist() == [0.1, 0.2, 0.3]
    assert curve("t,a,b\n5,1,2\n6,3,4", column={"step": "t", "train": "a", "val": "b"}).val.x.tolist() == [
        5,
        6,
    ]


def test_a_plain_table_of_steps_and_values(curve):
    assert pairs(curve("step,wobble\n1,3\n2,2\n").train) == [(1, 3), (2, 2)]


def test_each_series_keeps_its_own_steps_and_a_blank_is_not_nan(curve):
    result = curve("epoch,loss,val_loss\n19,3,\n20,2,\n20,,2.5\n40,nan,\n40,,2.4\n")
    assert pairs(result.train) == [(19, 3), (20, 2), (40, None)]
    assert pairs(result.val) == [(20, 2.5), (40, 2.4)]


@pytest.mark.parametrize("missing", ["NA", "nan", ""])
def test_validation_that_never_has_a_value_is_a_training_only_run(curve, missing):
    assert curve(f"epoch,loss,val_loss\n0,2,{missing}\n1,1,{missing}\n").val is None


def test_training_loss_beside_validation_accuracy(curve):
    result = curve("epoch,train_loss,val_acc\n0,2,.5\n1,1,.6\n")
    assert (result.train_metric, result.metric, codes(result)) == ("loss", "acc", ["unlike_metrics"])


RESUMED = "step,loss,val_loss\n50,5,\n100,4,4.5\n125,3.5,3.9\n150,3,\n100,4.1,\n110,3.7,\n"


def test_a_resumed_run_drops_the_abandoned_tail_on_both_sides(curve):
    result = curve(RESUMED.replace("50,5,", "50,5,5.5"))
    assert pairs(result.train) == [(50, 5), (100, 4.1), (110, 3.7)]
    assert pairs(result.val) == [(50, 5.5)]
    assert (result.restarts, codes(result)) == ((100,), ["restarted"])


def test_the_restart_note_says_how_far_the_run_had_come(curve):
    epochs = [*range(12), *range(9, 24)]
    result = curve("epoch,loss\n" + "".join(f"{epoch},{1 / (epoch + 1)}\n" for epoch in epochs))
    assert result.notes[0].text.startswith("The log goes back to epoch 9, having reached 11. ")


def test_a_value_without_a_step_is_noted(curve):
    (note,) = curve("epoch,loss\n0,3\n,2.5\n1,2\n2,1\n").notes
    assert note.text == "Left out, as the epoch is missing: 1 value."


def test_attempts_can_be_kept(found):
    curves = found(RESUMED, keep_attempts=True).curves
    assert [(c.name, len(c.train.x), bool(c.val)) for c in curves] == [
        ("ridge, attempt 1", 4, True),
        ("ridge, attempt 2", 2, False),
    ]


def test_numbering_fractional_epochs_strings_and_stored_infinity(curve):
    result = curve([{"epoch": "35", "loss": "2"}, {"epoch": 35.5, "loss": 1.7976931348623157e308}])
    assert pairs(result.train) == [(35, 2), (35.5, None)]


def test_bare_nan_in_json(curve):
    assert pairs(curve('{"loss": [1, NaN, Infinity, null]}').train) == [(0, 1), (1, None), (2, None)]


def test_batches_within_epochs_are_no_restarts(curve):
    result = curve("epoch,step,loss\n0,0,4\n0,1,2\n1,0,2\n1,1,1\n")
    assert (pairs(result.train), result.restarts, codes(result)) == (
        [(-0.5, 4), (0, 2), (0.5, 2), (1, 1)],
        (),
        ["steps_within_epochs"],
    )


def test_training_per_batch_shares_the_axis_of_validation(curve):
    result = curve({"loss": [6, 5, 4, 3, 2, 1], "val_loss": [5, 3, 2]})
    assert (result.train.x[-1], result.val.x[-1], codes(result)) == (2, 2, ["own_counter"])


def test_lightning(curve):
    result = curve(
        "epoch,step,lr-Adam,train_loss_step,train_loss_epoch,val_loss_step,val_loss_epoch,test_loss\n"
        ",9,.1,,,,,\n0,9,,9,,,,\n0,0,,,,8,,\n0,9,,,,,4,\n0,9,,,3,,,\n1,1,,,,7,,\n1,19,,,2,,3,\n2,20,,,,,,1\n"
    )
    assert (pairs(result.train), pairs(result.val), result.notes[0].text) == (
        [(9, 3), (19, 2)],
        [(9, 4), (19, 3)],
        "Also logged, and not shown: train_loss_step, val_loss_step and test_loss.",
    )


def test_a_closing_evaluation_at_step_zero_is_no_restart(curve):
    result = curve("step,train_loss,val_loss\n10,2,3\n20,1,2\n0,,2\n")
    assert (len(result.val.x), codes(result)) == (2, ["late_evaluation_dropped"])


def test_hugging_face_leaves_out_what_follows_training(curve):
    history = [{"step": 10, "epoch": 0.5, "loss": 2}, {"step": 20, "epoch": 1, "loss": 1}]
    history += [{"step": 20, "eval_loss": 1.5}, {"step": 20, "train_loss": 1.6, "train_runtime": 9}]
    result = curve({"best_metric": 0.3, "log_history": [*history, {"step": 20, "eval_loss": 1.2}]})
    assert (pairs(result.train), pairs(result.val)) == ([(10, 2), (20, 1)], [(20, 1.5)])


def test_several_validation_sets(curve):
    content = [{"step": s, "loss": 1, "eval_a_loss": 2, "eval_b_loss": 3} for s in (1, 2)]
    assert (curve(content).val.y[0], codes(curve(content))) == (2, ["several_validation_sets"])
    assert curve(content, column={"val": "eval_b_loss"}).val.y[0] == 3


def test_ultralytics_sums_parts_and_skips_placeholders(curve):
    content = (
        "epoch,train/box_loss,train/cls_loss,metrics/mAP50(B),val/box_loss,val/cls_loss,lr/pg0\n"
        "1,2,1,0,0,0,.1\n2,1,1,.3,2,2,.1\n3,1,.5,.3,2,2,.1\n4,.5,.5,.4,1,2,.1\n"
    )
    result = curve(content)
    assert (result.train.y.tolist(), pairs(result.val)) == ([3, 2, 1.5, 1], [(2, 4), (4, 3)])
    assert curve(content, metric="mAP50").val.y[-1] == 0.4


def test_catboost_names_its_values_by_position(curve):
    loss, auc = {"name": "Logloss", "best_value": "Min"}, {"name": "AUC", "best_value": "Max"}
    meta = {"learn_metrics": [loss], "test_metrics": [auc, loss], "test_sets": ["test"]}
    result = curve(
        {
            "meta": meta,
            "iterations": [{"iteration": i, "learn": [2 - i], "test": [0.5, 3 - i]} for i in (0, 1)],
        },
        metric="Logloss",
    )
    assert (result.train.y.tolist(), result.val.y.tolist(), result.higher_is_better) == (
        [2, 1],
        [3, 2],
        False,
    )


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_xgboost_sets_are_told_by_their_fit(curve, order):
    result = curve({f"validation_{order[0]}": {"rmse": [3, 1]}, f"validation_{order[1]}": {"rmse": [3, 2]}})
    assert (result.train.y[-1], result.val.y[-1], result.x_name) == (1, 2, "round")
    assert codes(result) == ["training_set_assumed"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("fold,epoch,loss\n1,0,2\n1,1,1\n2,0,3\n2,1,2\n", ["ridge, fold 1", "ridge, fold 2"]),
        ("tag,epoch,val_mae\na,0,2\na,1,1\nb,0,3\nb,1,2\n", ["ridge, a", "ridge, b"]),
        ("Small\nepoch,loss\n0,2\n1,1\n,\nLarge\nepoch,loss\n0,3\n1,2\n", ["Small", "Large"]),
        ({"a": HISTORY, "b": HISTORY}, ["a", "b"]),
        ({"fold_0": HISTORY, "fold_1": HISTORY}, ["ridge, fold 0", "ridge, fold 1"]),
        ("epoch,vgg_val_loss,vit_val_loss\n0,2,3\n1,1,2\n", ["ridge, vgg", "ridge, vit"]),
        ([HISTORY, HISTORY], ["ridge", "ridge (2)"]),
    ],
)
def test_several_runs_in_a_file(found, content, names):
    assert [(c.name, c.restarts) for c in found(content).curves if c.leads] == [(name, ()) for name in names]


@pytest.mark.parametrize(
    "content",
    [
        "epoch,loss,val_loss\n0,2,3\n1,1,2\n2,0",
        "epoch,val_loss,loss\n0,3,2.00000000\n1,2,1.00000000\n2,1,0.",
        '{"step": 0, "loss": 2}\n{"step": 1, "loss": 1}\n{"step": 2, "lo',
        '{"log_history": [\n{"step": 0, "loss": 2},\n{"step": 1, "loss": 1},\n{"step": 2, "lo',
    ],
)
def test_a_log_still_being_written(curve, content):
    result = curve(content)
    assert (pairs(result.train), codes(result)) == ([(0, 2), (1, 1)], ["cut_short"])


@pytest.mark.parametrize("form", ["csv", "semicolons", "labelled", "lines"])
def test_long_logs_read_as_short_ones_do(curve, form):
    steps = np.arange(60_000)
    frame = pd.DataFrame(
        {"step": steps, "loss": 1 / (steps + 1), "val_loss": np.where(steps % 1000, np.nan, 0.5)}
    )
    text = {
        "csv": lambda: frame.to_csv(index=False) + "60000,nan,\n",
        "semicolons": lambda: frame.to_csv(index=False, sep=";", decimal=",") + "60000;NaN;\n",
        "labelled": lambda: frame.assign(model="Banana").to_csv(index=False) + "60000,nan,,Banana\n",
        "lines": lambda: (
            frame.to_json(orient="records", lines=True, double_precision=15) + '{"step":60000,"loss":NaN}\n'
        ),
    }[form]()
    result = curve(text)
    np.testing.assert_allclose(result.train.y, [*frame.loss, np.nan])
    assert result.val.x.tolist() == steps[::1000].tolist()
    assert result.name == ("Banana" if form == "labelled" else "ridge")


@pytest.mark.parametrize(
    "data",
    [
        HISTORY,
        pd.DataFrame(HISTORY).rename_axis("epoch"),
        SimpleNamespace(history=HISTORY, epoch=[0, 1, 2]),
        SimpleNamespace(evals_result_={"valid_0": {"l2": np.array([4, 3, 3.5])}}),
        SimpleNamespace(evals_result=lambda: {"validation_0": {"rmse": [np.float32(4), 3, 3.5]}}),
    ],
)
def test_objects(data):
    result = curves_of_object(data, ModelSettings(), "Net").curves[0]
    assert (result.name, pairs(result.val)) == ("Net", [(0, 4), (1, 3), (2, 3.5)])


def test_an_object_that_is_no_curve():
    assert "Net: a set is not a curve" in curves_of_object({1}, ModelSettings(), "Net").absent[0].message


def test_an_infinite_step_among_attempts_is_left_out(found):
    curves = found("step,loss\n3,1\n0,1\ninf,4\ninf,4\n9,1\n", keep_attempts=True).curves
    assert all(np.isfinite(curve.train.x).all() for curve in curves)


def test_a_long_trainer_state_is_read_in_batches_to_the_same_end(curve):
    history = [{"step": step, "loss": 1 / step, "eval_loss": 2 / step} for step in range(1, 30_001)]
    history.append({"step": 30_000, "train_loss": 0.5, "train_runtime": 9.0})
    found = curve(json.dumps({"log_history": history}), "trainer_state.json")
    assert (len(found.train.x), found.train.y[-1], found.val.y[0]) == (30_000, 1 / 30_000, 2)


def test_a_long_log_of_plain_numbers_keeps_a_logged_nan(curve):
    rows = "".join(f"{step},{1 / step:.6f},0.5\r\n" for step in range(1, 12_000))
    read = curve("step,loss,val_loss\r\n" + rows + "12000,nan,0.25\r\n")
    assert (len(read.train.y), str(read.train.y[-1]), read.val.y[-1]) == (12_000, "nan", 0.25)
