import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

from lcreport import InputError, SettingsError, measure_parameter, measure_sizes

X, y = make_classification(400, random_state=0)
REGION = np.where(X[:, 1] > 0, "north", "south")
CV = KFold(4)


def notes(curve):
    return {note.code: note.text for note in curve.notes}


def own_auc(model, X, y):
    return roc_auc_score(y, model.predict_proba(X)[:, 1])


@pytest.mark.parametrize("scoring", ["roc_auc", own_auc])
def test_a_segment_is_scored_on_its_own_rows_by_the_model_of_all(scoring):
    curves = measure_parameter(
        GaussianNB(), X, y, "var_smoothing", [1e-9], scoring=scoring, segments=REGION, cv=CV
    )
    assert [curve.segment for curve in curves] == [None, "north", "south"]
    point = curves[2].points[0]
    for fold, (train, val) in enumerate(CV.split(X)):
        model = GaussianNB().fit(X[train], y[train])
        for side, rows in ((point.train, train), (point.val, val)):
            rows = rows[REGION[rows] == "south"]
            assert side.scores[fold] == pytest.approx(own_auc(model, X[rows], y[rows]))
    assert point.row_error > curves[0].points[0].row_error


def test_a_segment_of_one_class_has_only_the_metrics_that_need_no_other():
    segments = np.where((y == 0) & (X[:, 1] > 0), "quiet", "rest")
    metrics = ["accuracy", "neg_log_loss", "roc_auc", "recall", "balanced_accuracy"]
    curves = measure_sizes(GaussianNB(), X, y, scoring=metrics, segments=segments, train_sizes=[100, 300])
    assert [curve.metric for curve in curves if curve.segment == "quiet" and curve.points] == [
        "Accuracy",
        "Log loss",
    ]
    assert "'quiet' has no Recall" in notes(curves.of("recall", "quiet"))["segment_unscored"]
    assert "segment_unscored" not in notes(curves.of("accuracy", "quiet"))


def test_a_segment_of_one_value_has_no_r2():
    amounts = np.where(REGION == "north", 0, X[:, 0])
    curves = measure_sizes(Ridge(), X, amounts, segments=REGION, train_sizes=[300])
    assert [curve.segment for curve in curves if curve.points] == [None, "south"]


def test_folds_with_too_few_rows_are_left_out():
    segments = ["early"] * 202 + ["late"] * 197 + ["lone"]
    curves = measure_sizes(GaussianNB(), X, y, segments=segments, cv=CV, train_sizes=[10, 300])
    early = curves.of("accuracy", "early")
    assert [point.folds for point in early.points] == [2, 2]
    assert "2 of 4 splits, which have fewer than 5" in notes(early)["segment_folds_dropped"]
    assert "'lone'" in notes(curves.of("accuracy", "lone"))["segment_unscored"]


def test_labels_are_read_as_a_table_s_are():
    def names(labels):
        segments = pd.Series(labels * 100, index=range(400, 0, -1))
        return [
            curve.segment for curve in measure_sizes(GaussianNB(), X, y, segments=segments, train_sizes=[99])
        ]

    assert names(["North", "north ", None, "All"]) == [None, "North"]
    assert names([1, 2, 2, np.nan]) == [None, "1", "2"]


def test_a_validation_set_of_ones_own_has_its_own_labels():
    data = {"X": X[:200], "y": y[:200], "validation": (X[200:], y[200:]), "train_sizes": [200]}
    curves = measure_sizes(GaussianNB(), **data, segments=(REGION[:200], REGION[200:]))
    rows = 200 + np.flatnonzero(REGION[200:] == "north")
    expected = accuracy_score(y[rows], GaussianNB().fit(X[:200], y[:200]).predict(X[rows]))
    assert curves.of("accuracy", "north").points[0].val.mean == pytest.approx(expected)
    with pytest.raises(SettingsError, match="val_labels"):
        measure_sizes(GaussianNB(), **data, segments=REGION[:200])


@pytest.mark.parametrize(
    ("segments", "message"),
    [(REGION[:9], "each of the 400"), ("region", "each of the 400"), (X[:, 0], "bands")],
)
def test_bad_labels_are_explained(segments, message):
    with pytest.raises(InputError, match=message):
        measure_sizes(GaussianNB(), X, y, segments=segments)


def test_the_cache_knows_other_segments(tmp_path):
    def scores(segments, **keywords):
        curves = measure_sizes(GaussianNB(), X, y, segments=segments, train_sizes=[99], **keywords)
        return [(curve.points[0].val, curve.points[0].row_error) for curve in curves]

    assert scores(REGION, cache=tmp_path) == scores(REGION, cache=tmp_path)
    assert scores(REGION[::-1], cache=tmp_path) == scores(REGION[::-1])


def test_a_target_in_a_segment_without_a_score_does_not_pass(cli):
    segments = ["many"] * 399 + ["lone"]
    measure_sizes(GaussianNB(), X, y, segments=segments, train_sizes=[100, 300], target=0.5).save("c.json")
    result = cli("check", "c.json")
    assert (result.code, "no validation score to test its target in Accuracy for lone" in result.out) == (
        1,
        True,
    )
    assert "target is met" not in result.out
