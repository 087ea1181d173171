"""The habits of particular writers, and of people who save their own tables."""

import json

import pytest


def table(header, *rows):
    return "\n".join([header, *rows]) + "\n"


def codes(curve):
    return [note.code for note in curve.notes]


def test_a_count_is_preferred_to_shares_under_the_name_of_a_size(curve):
    result = curve(table("train_size,n_train,accuracy", ".5,40,.7", "1,80,.8"))
    assert [point.x for point in result.points] == [40, 80]


@pytest.mark.parametrize("name", ["draw", "subsample_seed"])
def test_repeats_are_folds_and_not_models(curve, name):
    result = curve(table(f"ntrain,{name},auc", "10,0,.6", "10,1,.7", "20,0,.7", "20,1,.8"))
    assert ([point.folds for point in result.points], result.notes) == ([2, 2], ())


@pytest.mark.parametrize(
    "header",
    [
        "taille,score_entrainement_moyen,score_validation_moyen,écart_type_validation",
        "n_muestras,f1_entrenamiento_media,f1_validación_media,f1_validación_desv",
    ],
)
def test_headings_in_other_languages(curve, header):
    point = curve(table(header, "10,.9,.6,.02", "20,.8,.7,.01")).points[-1]
    assert (point.train.mean, point.val.mean, point.val.sd) == (0.8, 0.7, 0.01)


def test_a_count_of_training_data_is_no_training_score(curve):
    result = curve(table("fraction,mean_train_frames,val_acc", ".5,145.5,.7", "1,291.5,.8"))
    assert [point.train for point in result.points] == [None, None]


def test_the_metric_with_both_sides_leads(found):
    result = found(table("size,oob_score,train_acc,test_acc", "10,.5,.9,.6", "20,.6,.9,.7"))
    assert [curve.metric for curve in result.curves] == ["acc", "score"]


def test_a_metric_in_brackets_leaves_the_name_whole(curve):
    result = curve({"Forest (deep, MCC)": [{"n": 10, "mean": 0.1}, {"n": 20, "mean": 0.2}]})
    assert (result.name, result.metric) == ("Forest (deep, MCC)", "MCC")


@pytest.mark.parametrize(
    ("parameter", "file"),
    [
        ("clf__max_depth", "tuning.csv"),
        ("log10_alpha", "tuning.csv"),
        ("min_child_weight", "tuning.csv"),
        ("window", "svm_validation_curve.csv"),
    ],
)
def test_a_parameter_that_counts_up_is_no_epoch(curve, parameter, file):
    result = curve(table(f"{parameter},train_f1,val_f1", "1,.7,.6", "2,.8,.7", "3,.9,.6"), file)
    assert (result.kind, result.parameter) == ("parameter", parameter)


def test_a_loss_may_be_named_after_what_is_otherwise_no_score(curve):
    result = curve(table("epoch,train_rank_loss,val_rank_loss,val_max_loss", "0,2,3,9", "1,1,2,9"))
    assert (result.train.y.tolist(), result.val.y.tolist()) == ([2, 1], [3, 2])


def test_the_losses_of_yolov10_are_summed(curve):
    result = curve(table("epoch,train/box_om,train/cls_oo,val/box_om,val/cls_oo", "1,2,3,4,5", "2,1,2,3,4"))
    assert (result.train.y.tolist(), result.val.y.tolist()) == ([5, 3], [9, 7])


def test_an_evaluation_after_training_does_not_replace_the_last_one(curve):
    result = curve(table("step,loss,eval_loss", "10,2,", "10,,3", "20,1,", "20,,4", "20,,3"))
    assert (result.val.y.tolist(), codes(result)) == ([3, 4], ["late_evaluation_dropped"])


def test_validation_at_every_fifth_epoch_beside_batches(curve):
    rows = []
    for epoch in range(1, 16):
        rows += [f"{epoch * 10 - batch},train_loss,1" for batch in (5, 0)]
        rows += [f"{epoch},val_loss,2"] if epoch % 5 == 0 else []
    result = curve(table("step,tag,value", *rows))
    assert (result.val.x.tolist(), result.train.x[-1], codes(result)) == ([5, 10, 15], 15, ["own_counter"])
    assert result.train.x[0] == pytest.approx(0.5)


@pytest.mark.parametrize("steps_per_count", [1, 100])
def test_mmengine_validation_stands_at_the_step_reached(curve, steps_per_count):
    records = []
    for epoch in (1, 2):
        records.append({"loss": 1 / epoch, "data_time": 0.1, "iter": epoch * 100, "step": epoch * 100})
        records.append({"accuracy/top1": 50 + epoch, "data_time": 0.1, "step": epoch * steps_per_count})
    result = curve("\n".join(map(json.dumps, records)), "scalars.json")
    assert (result.val.x.tolist(), result.val.y.tolist()) == ([100, 200], [51, 52])


def test_detectron2_precision_is_validation_unless_it_is_one_final_score(curve):
    header = "iteration,total_loss,bbox/AP"
    assert curve(table(header, "19,2,30", "39,1,40")).val.y.tolist() == [30, 40]
    assert curve(table(header, "19,2,", "39,1,40")).val is None


def test_folds_in_the_tags_of_a_store_are_runs(search):
    run = "mlruns/1/" + "a" * 32
    files = {
        f"{run}/metrics/fold{fold}_val_loss": f"1700000000000 {fold + 2} 0\n1700000000001 {fold + 1} 1\n"
        for fold in (0, 1)
    }
    assert [curve.val.y.tolist() for curve in search(files).curves] == [[2, 1], [3, 2]]


def test_catboost_is_read_from_its_json_and_judged_by_its_last_set(search):
    metrics = [{"name": "RMSE", "best_value": "Min"}]
    log = {
        "meta": {"learn_metrics": metrics, "test_metrics": metrics, "test_sets": ["test", "test1"]},
        "iterations": [{"iteration": i, "learn": [2 - i], "test": [2 - i], "test1": [4 - i]} for i in (0, 1)],
    }
    stale = "iter\tRMSE\n0\t9\n1\t8\n"
    files = {"catboost_training.json": log, "learn_error.tsv": stale, "test_error.tsv": stale}
    (result,) = search(files).curves
    assert (result.val.y.tolist(), codes(result)) == ([4, 3], ["several_validation_sets"])


def test_catboost_tables_hold_any_metric(search):
    header = "iter\tQuantile:alpha=0.9\n"
    files = {"learn_error.tsv": header + "0\t2\n1\t1\n", "test_error.tsv": header + "0\t4\n1\t3\n"}
    (result,) = search(files).curves
    assert (result.metric, result.train.y.tolist(), result.val.y.tolist()) == ("Quantile", [2, 1], [4, 3])


def test_a_title_that_names_both_sides_names_neither(curve):
    title = "Training vs. Validation Loss"
    result = curve(table(f"step,{title}_Training,{title}_Validation", "1,2,4", "2,1,3"))
    assert (result.train.y.tolist(), result.val.y.tolist()) == ([2, 1], [4, 3])


def test_lightning_validates_one_step_after_training(curve):
    result = curve(table("step,train_loss,val_loss", "9,3,5", "19,2,4", "29,1,6", "30,,4"))
    assert (result.val.y.tolist(), codes(result)) == ([5, 4, 6], ["late_evaluation_dropped"])


def test_losses_under_their_own_steps(curve, error):
    result = curve({"loss": {"0": 3, "1": 2, "2": 1}, "val_loss": {"0": 4, "2": 3}, "accuracy": {}})
    assert (result.train.x.tolist(), result.val.x.tolist()) == ([0, 1, 2], [0, 2])
    assert "no curve" in error({"f1": {"0": 0.9, "1": 0.8}, "accuracy": 0.8})


def test_a_count_that_wanders_along_a_parameter_is_no_size(curve):
    assert curve(table("k,n,mae", "1,120,8", "2,90,7", "3,170,6")).kind == "parameter"
