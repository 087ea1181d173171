"""Size and parameter curves, in the layouts that people save."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lcreport
from lcreport.arrange.orient import orient
from lcreport.base.errors import SettingsError
from lcreport.core import codec
from lcreport.core.settings import ModelSettings
from lcreport.readers.arrays import size_curve

SIZES, TRAIN, VAL = [500, 1000], [[0.9, 0.8, 0.85], [0.95, 0.75, 0.8]], [[0.5, 0.6, 0.4], [0.7, 0.65, 0.6]]
EXPECTED = size_curve(SIZES, TRAIN, VAL).points
ROWS = [(n, k, TRAIN[i][k], VAL[i][k]) for i, n in enumerate(SIZES) for k in range(3)]
FRAME = pd.DataFrame(ROWS, columns=["train_size", "fold", "train_score", "val_score"])
LONG = FRAME.to_csv(index=False)
ARRAYS = {"train_sizes": SIZES, "train_scores": TRAIN, "test_scores": VAL}
POINTS = [
    {"trainSize": n, "trainScores": t, "valScores": v} for n, t, v in zip(SIZES, TRAIN, VAL, strict=True)
]


def wide(header):
    rows = (",".join(map(str, [n, *t, *v])) for n, t, v in zip(SIZES, TRAIN, VAL, strict=True))
    return "\n".join([header, *rows])


def packed(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


SAME = {
    "long": LONG,
    "tabs": LONG.replace(",", "\t"),
    "spaces": LONG.replace(",", "  "),
    "decimal commas": LONG.replace(",", ";").replace(".", ",").replace("1000", "1.000"),
    "thousands": LONG.replace("1000", '"1,000"'),
    "percent": "n,fold,train,val\n" + "".join(f"{n},{k},{t:.1%},{v:.1%}\n" for n, k, t, v in ROWS),
    "utf-16": LONG.replace("\n", "\r\n").encode("utf-16"),
    "bom": LONG.encode("utf-8-sig"),
    "title": ("Résumé, size and score\n\n" + LONG.replace("\n", "\n,,,\n") + "Total,,5,3\n").encode("cp1252"),
    "prose": LONG.replace("train_size", " Training Examples ").replace("val_score", "Cross-Validation Score"),
    "index": FRAME.to_csv(),
    "melted": FRAME.melt(["train_size", "fold"]).to_csv(index=False),
    "wide": wide("size,train_fold1,train_fold2,train_fold3,val_fold1,val_fold2,val_fold3"),
    "wide by number": wide("m,train_acc_1,train_acc_2,train_acc_3,test_acc_1,test_acc_2,test_acc_3"),
    "lists in cells": pd.DataFrame(ARRAYS).to_csv(index=False),
    "arrays": ARRAYS,
    "tuple": [SIZES, TRAIN, VAL],
    "folds by sizes": ARRAYS
    | {"train_scores": np.transpose(TRAIN).tolist(), "test_scores": np.transpose(VAL).tolist()},
    "nested": {"sizes": SIZES, "scores": {"train": TRAIN, "validation": VAL}},
    "by size": {str(n): {"train": t, "val": v} for n, t, v in zip(SIZES, TRAIN, VAL, strict=True)},
    "nested repeats": [
        {"size": n, "runs": [{"seed": k, "train": t, "val": v} for m, k, t, v in ROWS if m == n]}
        for n in SIZES
    ],
    "card": {"status": "ready", "title": "Ridge", "metric": "R²", "points": POINTS},
    "records": FRAME.to_json(orient="records"),
    "lines": FRAME.to_json(orient="records", lines=True),
    "pandas columns": FRAME.to_json(),
    "pandas split": FRAME.to_json(orient="split"),
    "pandas index": FRAME.to_json(orient="index"),
    "npz": packed(lambda file: np.savez(file, **ARRAYS)),
    "unnamed npz": packed(lambda file: np.savez_compressed(file, SIZES, TRAIN, VAL)),
    "xlsx": packed(lambda file: FRAME.to_excel(file, index=False, startrow=2, startcol=1)),
    "parquet": packed(FRAME.to_parquet),
}


@pytest.mark.parametrize("layout", SAME)
def test_every_layout_gives_the_same_points(curve, layout):
    assert curve(SAME[layout], "ridge.dat").points == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "train_size,train_mean,train_std,cv_mean,cv_std\n10,.9,.01,.7,.02\n20,.9,.01,.8,.03",
        "n,train_AUC,train_SD,cv_AUC,cv_SD\n10,.9,.01,.7,.02\n20,.9,.01,.8,.03",
        "size,train,val\n10,0.9 ± 0.01,0.7 ± 0.02\n20,0.9 ± 0.01,0.8 ± 0.03",
        ",train,train,val,val\n,mean,std,mean,std\nsize,,,,\n10,.9,.01,.7,.02\n20,.9,.01,.8,.03",
        "train_size,10,20\ntrain_mean,.9,.9\ntrain_std,.01,.01\nval_mean,.7,.8\nval_std,.02,.03",
        "frac,n_train,train,train_sd,val,val_sd,test\n.5,10,.9,.01,.7,.02,.1\n1,20,.9,.01,.8,.03,.1",
        {
            "n": [10, 20],
            "train": {"mean": [0.9, 0.9], "std": [0.01, 0.01]},
            "val": {"mean": [0.7, 0.8], "std": [0.02, 0.03]},
        },
    ],
)
def test_means_with_sds(curve, content):
    result = curve(content)
    last = result.points[-1]
    assert (last.x, last.folds, last.train.mean, last.train.sd, last.val.mean, last.val.sd) == (
        20,
        5,
        0.9,
        0.01,
        0.8,
        0.03,
    )
    assert [note.code for note in result.notes] == ["folds_assumed"]


def test_standard_errors_and_a_stated_fold_count(curve):
    result = curve("size,acc_mean,acc_sem,n_folds\n10,.7,.01,4\n20,.8,.01,4")
    assert (result.points[0].folds, result.points[0].val.sd, result.notes) == (4, 0.02, ())


def test_identical_rows_are_one_run_and_others_are_folds(curve):
    same = curve("size,val\n10,.5\n10,.5\n20,.6\n20,.6")
    assert (same.points[0].folds, same.notes[0].code) == (1, "identical_rows")
    assert curve("size,val\n10,.5\n10,.4\n20,.6\n20,.7").points[0].folds == 2


def test_a_blank_fold_leaves_both_sides(curve):
    point = curve("size,fold,train,val\n10,1,.9,.5\n10,2,.8,\n10,3,.7,.6").points[0]
    assert (point.train.scores, point.paired) == ((0.9, 0.7), True)


def test_folds_of_unequal_length_share_a_point(curve):
    assert [p.folds for p in curve("size,fold,val\n100,1,.5\n101,2,.6\n200,1,.7\n201,2,.8").points] == [2, 2]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("model,size,val_f1\na,1,.5\n,2,.6\nb,1,.1\n,2,.2", [("a", "f1"), ("b", "f1")]),
        ("kernel,size,f1\na,1,.5\na,2,.6\nb,1,.1\nb,2,.2", [("a", "f1"), ("b", "f1")]),
        ("split,size,f1\na,1,.5\na,2,.6\nb,1,.1\nb,2,.2", [("a", "f1"), ("b", "f1")]),
        ("depth,size,f1\n3,1,.5\n3,2,.6\n5,1,.1\n5,2,.2", [("depth 3", "f1"), ("depth 5", "f1")]),
        ("size,svm_train,svm_val,rf_train,rf_val\n1,1,.5,1,.1\n2,1,.6,1,.2", [("svm", ""), ("rf", "")]),
        ("size,big_tree_mae_eV,knn_mae_eV\n1,.5,.1\n2,.6,.2", [("big_tree", "mae"), ("knn", "mae")]),
        ("size,rmse,n_errors,r2,odd\n1,.5,3,.1,.2\n2,.6,4,.2,.3", [("ridge", "r2"), ("ridge", "rmse")]),
        ("size,metric,score\n1,mae,.5\n2,mae,.4\n1,y_avg,3\n2,y_avg,3", [("ridge", "mae")]),
        ({"sizes": [1, 2], "models": {"a": {"val": [1, 2]}, "b": {"val": [3, 4]}}}, [("a", ""), ("b", "")]),
        (
            {"a|f1": {"n": [1, 2], "val": [1, 2]}, "a|mae": {"n": [1, 2], "val": [1, 2]}},
            [("a", "f1"), ("a", "mae")],
        ),
        ({f"{m}_{n}": {"n": n, "auc": 0.5} for m in "ab" for n in (10, 20)}, [("a", "auc"), ("b", "auc")]),
        ([{"model": m, "scoring": "r2"} | ARRAYS for m in "ab"], [("a", "r2"), ("b", "r2")]),
        ({"metrica": "f1", "puntos": [{"n_train": n, "val_mean": 0.5} for n in (1, 2)]}, [("ridge", "f1")]),
    ],
)
def test_models_and_metrics(found, content, expected):
    curves = found(content).curves
    assert [(curve.name, curve.metric) for curve in curves] == expected
    assert {len(curve.points) for curve in curves} == {2}


def test_every_metric_is_kept_whichever_is_asked_for(found):
    content = "size,val_rmse,val_r2,word_accuracy,val_quality\n1,3,.5,.4,7\n2,2,.6,.5,8"
    for asked in (None, "r2", "f1"):
        metrics = {curve.metric for curve in found(content, metric=asked).curves}
        assert metrics == {"rmse", "r2", "word_accuracy", "quality"}


def test_one_target_beside_several_metrics_is_a_question(found, error):
    content = {"target": 0.9, "sizes": [1, 2], "val_rmse": [3, 2], "val_r2": [0.5, 0.6]}
    assert "--metric 'R²'" in error(content)
    assert [c.target for c in found(content, metric="R²").curves] == [0.9, None]
    assert [c.target for c in found(content | {"metric": "rmse"}).curves] == [None, 0.9]


def test_negated_losses_give_one_curve_for_either_sign_of_target(curve):
    content = {"metric": "neg_mean_squared_error", "sizes": [1, 2], "test_scores": [-70, -60]}
    first, second = (orient(curve(content | {"target": target}), ModelSettings()) for target in (50, -50))
    assert first == second
    assert (first.metric, first.target, first.points[-1].val.mean) == ("MSE", 50, 60)


def test_unlike_metrics_are_marked(curve):
    result = curve("size,train_loss,val_r2\n1,3,.5\n2,2,.6")
    assert (result.train_metric, result.metric, result.notes[0].code) == ("loss", "r2", "unlike_metrics")


@pytest.mark.parametrize("name", ["n_birds", "train_games", "messages"])
def test_a_size_under_its_own_noun_is_disclosed(curve, name):
    result = curve(f"{name},accuracy\n50,.5\n100,.6\n400,.7")
    assert (result.points[-1].x, result.notes[0].code) == (400, "size_assumed")


def test_percent_sizes_are_shares(curve):
    assert curve("train_pct,val\n10,.5\n100,.6").sizes_are_shares


@pytest.mark.parametrize(
    ("content", "parameter", "values"),
    [
        ("param_value,train_score,val_score\n10,.9,.5\n1,.8,.6", "parameter", [1, 10]),
        ("max_depth,train_acc,val_acc\n3,.9,.5\n5,.9,.5\n,.8,.6", "max_depth", ["3", "5", "None"]),
        ("param_C,split0_test_score,split1_test_score,rank_test_score\n.1,.5,.6,2\n1,.7,.8,1", "C", [0.1, 1]),
        ("param_name,param_value,val\nkernel,rbf,.5\nkernel,linear,.6", "kernel", ["rbf", "linear"]),
        ("parameter,value,val_score\nalpha,1,.5\nalpha,2,.6", "alpha", [1, 2]),
        ({"param_name": "C", "param_range": [1, None], "test_scores": VAL}, "C", ["1", "None"]),
    ],
)
def test_parameter_curves(curve, content, parameter, values):
    result = curve(content)
    assert (result.parameter, [p.x for p in result.points]) == (parameter, values)


def test_card_states(found):
    card = {"title": "Ridge", "metric": "R²", "points": [], "target": {"value": 0.8, "label": "Ship"}}
    result = found([card | {"status": status} for status in ("loading", "error", "empty")])
    assert [absent.state for absent in result.absent] == ["pending", "error"]
    (empty,) = result.curves
    assert (empty.name, empty.points, empty.target, empty.target_label) == ("Ridge", (), 0.8, "Ship")


def test_a_failed_model_keeps_its_cause_but_no_path(found):
    result = found({"a": {"error": "No file /home/someone/data.csv"}, "b": ARRAYS})
    assert [curve.name for curve in result.curves] == ["b"]
    assert result.absent[0].name == "a"
    assert result.absent[0].message.endswith("No file data.csv")


def test_saved_curves_come_back_whole(search):
    saved = size_curve(SIZES, TRAIN, VAL, name="Ridge", metric="r2", target=0.8)
    (result,) = search({"x.json": codec.encode({"lcreport_curves": 1, "curves": [saved]})}).curves
    assert (result.name, result.target, result.points) == ("Ridge", 0.8, saved.points)


def test_column_settles_what_names_cannot(curve, error):
    content = "a,b,c\n0.5,.9,.5\n1.5,.8,.6"
    assert "--column" in error(content)
    point = curve(content, column={"size": "A", "train": "b", "val": "c"}).points[-1]
    assert (point.x, point.train.mean, point.val.mean) == (1.5, 0.8, 0.6)
    assert curve("size,val,test\n1,.5,.1\n2,.6,.2", column={"val": "test"}).points[0].val.mean == 0.1
    with pytest.raises(SettingsError, match="Did you mean 'size'"):
        curve(LONG, column={"sise": "a"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("size,val_score\n1,.5\n\n2,high", "ridge.csv, line 4: val_score is 'high', not a number."),
        ('size,val_mse\n10,"1,234"\n20,"1,100"', "line 2: val_mse is '1,234', and its comma may mark"),
        ("size,val\n10,0,5\n20,0,6", "line 2: 3 cells stand under 2 headings"),
        ("train_size,train_score\n1,.5\n2,.6", "--column val=NAME"),
        ("train_scores,test_scores\n.9,.5\n.8,.6", "--column size=NAME"),
        ("1,2,3\n4,5,6", "no header row"),
        (json.dumps(ARRAYS)[:-9], "not valid JSON"),
        (ARRAYS | {"train_sizes": [1, 2, 3, 4]}, "train_scores has 2 entries and train_sizes has 4"),
        (packed(lambda file: np.savez(file, sizes=SIZES, val_scores=np.array([None, 1]))), "pickled"),
    ],
)
def test_errors_name_the_cause(error, content, message):
    assert message in error(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_short_files_keep_their_characters(found, encoding):
    text = "model,size,val\nCafé ±,1,–0.75\ncafé ±,2,0.5\n"
    (result,) = found(text.encode(encoding)).curves
    assert (result.name, result.points[0].val.mean) == ("Café ±", -0.75)


def test_a_stray_cell_far_out_in_a_sheet_is_refused(error):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "size", 1
    assert "over the limit" in error(packed(book.save), "a.xlsx")


def test_summary_rows_are_left_out_but_labels_like_them_are_not(curve):
    result = curve("model,size,fold,val\na,10,1,.5\na,10,2,.7\na,10,mean,.6\n")
    assert (result.points[0].folds, result.notes[0].code) == (2, "summary_rows")
    result = curve("model,size,split,f1\ntotal,10,train,.9\ntotal,10,test,.7\n")
    assert (result.points[0].val.mean, result.notes) == (0.7, ())


def test_half_a_character_is_not_valid_json(error):
    assert "not valid JSON" in error(ARRAYS | {"metric": "odd\ud83d"})


@pytest.mark.parametrize("name", ["val_f1", "odd", "y_avg", "val_latency_ms", "n_wrong"])
def test_a_columns_exact_name_works_as_a_metric(write, name):
    path = write("ridge.csv", f"size,val_acc,{name}\n10,.5,25\n20,.6,75")
    model = lcreport.build(path, metric=name).models[0]
    assert model.curves[model.lead].points[-1].val.mean == 75
    directions = {"directions": {name: "higher"}}
    assert lcreport.build(path, targets={name: 99}, **directions).models[0].target_status == "missed"


def test_a_column_that_may_be_a_score_is_named_when_it_is_left_out(curve):
    (note,) = curve("size,val_acc,odd\n10,.5,.25\n20,.6,.75").notes
    assert (note.code, "odd" in note.text) == ("columns_left_out", True)
