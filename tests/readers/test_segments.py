"""Segments, repeats, the order of folds, and the targets that a table states."""

import random

import pytest


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


@pytest.mark.parametrize("whole", ["", "all", "ALL", " Overall"])
@pytest.mark.parametrize("column", ["segment", "Slice"])
def test_segments_belong_to_their_model(found, column, whole):
    spellings = [("North East", 10), ("north  east", 20), (whole, 10), (whole, 20), ("NA", 10), ("NA", 20)]
    curves = found(table(f"model,{column},size,f1", [("Churn", *row, 0.5) for row in spellings])).curves
    assert [(curve.name, curve.segment, len(curve.points)) for curve in curves] == [
        ("Churn", "North East", 2),
        ("Churn", None, 2),
        ("Churn", "NA", 2),
    ]


def test_any_column_can_be_named_the_segment(found):
    content = table("region,size,f1", [(region, size, 0.5) for region in (1, 2) for size in (10, 20)])
    curves = found(content, column={"segment": "region"}).curves
    assert [(curve.name, curve.segment) for curve in curves] == [("ridge", "1"), ("ridge", "2")]


def test_each_target_stays_with_its_metric_and_segment(found):
    targets = [("f1", "all", 0.9), ("f1", "north", 0.8), ("f1", "south", ""), ("recall", "all", 0.7)]
    content = table("metric,segment,target,size,val", [(*row, n, 0.5) for row in targets for n in (10, 20)])
    assert {(curve.metric, curve.segment): curve.target for curve in found(content).curves} == {
        ("f1", None): 0.9,
        ("f1", "north"): 0.8,
        ("f1", "south"): 0.9,
        ("recall", None): 0.7,
    }


def test_a_target_is_never_dropped_in_silence(error):
    assert "target is 0.8 and 0.9" in error("size,f1,target\n10,.5,.8\n20,.6,.9")
    assert "line 3" in error("size,f1,target\n10,.5,.8\n20,.6,.8x\n30,.6,.8")
    assert "in Accuracy" in error({"metric": "accuracy", "target": 0.9, "n": [1, 2], "val_error": [0.2, 0.1]})


@pytest.mark.parametrize(
    ("header", "labels", "repeats"),
    [
        ("fold,repeat", [(k, r) for k in range(3) for r in range(4)], 4),
        ("fold,repeat", [(k, k // 3) for k in range(12)], 4),
        ("fold,seed", [(k, r) for k in range(3) for r in range(4)], 4),
        ("fold,seed", [(k, 40 + k) for k in range(12)], 1),
        ("repeat", [(r,) for r in range(12)], 1),
    ],
)
def test_repeats_of_the_same_folds_are_counted(curve, header, labels, repeats):
    rows = [(size, *label, 0.5 + n / 100) for size in (10, 20) for n, label in enumerate(labels)]
    point = curve(table(f"size,{header},val", rows)).points[-1]
    assert (point.folds, point.repeats) == (12, repeats)


def test_repeats_of_folds_that_stand_side_by_side(curve):
    point = curve("size,repeat,val_fold1,val_fold2\n10,1,.5,.6\n10,2,.4,.7").points[0]
    assert (point.folds, point.repeats) == (4, 2)


def test_the_order_of_folds_is_that_of_their_labels(curve):
    rows = [(10, f"fold {k}", r, 100 + 20 * r + k, 20 * r + k) for r in range(2) for k in range(1, 12)]
    expected = tuple(row[-1] for row in rows)
    random.Random(0).shuffle(rows)
    point = curve(table("size,fold,repeat,train_mae,val_mae", rows)).points[0]
    assert (point.val.scores, point.train.scores) == (expected, tuple(100 + v for v in expected))


def test_a_key_in_json_names_the_segment(found):
    content = [
        {"model": "Churn", "segment": name, "sizes": [1, 2], "val_f1": [0.5, 0.6]}
        for name in ("All", "north")
    ]
    assert [(curve.name, curve.segment) for curve in found(content).curves] == [
        ("Churn", None),
        ("Churn", "north"),
    ]
