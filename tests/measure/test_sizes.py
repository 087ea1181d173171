import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes, load_iris, make_classification
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import KFold, RepeatedKFold, ShuffleSplit, TimeSeriesSplit, learning_curve
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from lcreport.arrange.orient import orient
from lcreport.base.errors import InputError, LcreportError, SettingsError
from lcreport.core.settings import ModelSettings
from lcreport.measure import measure_sizes

X, y = load_diabetes(return_X_y=True)


def scores(curve):
    return np.array([[point.train.scores, point.val.scores] for point in curve.points])


def codes(curve):
    return {note.code for note in curve.notes}


def rows_seen(estimator, labels, **keywords):
    """For each fit, smallest first: the rows it was fitted on, and scored on for training and validation."""
    fitted, scored = [], []

    class Spy(type(estimator)):
        def fit(self, X, y):
            fitted.append(X[:, 0].astype(int))
            scored.append([])
            return super().fit(X, y)

    def scorer(model, X, y):
        scored[-1].append(X[:, 0].astype(int))
        return 0.5

    curve = measure_sizes(Spy(), np.arange(len(labels))[:, None], labels, scoring=scorer, **keywords)
    fits = [(rows, *calls[:2]) for rows, calls in zip(fitted, scored, strict=True)][::-1]
    width = curve.points[0].folds
    return curve, [fits[split::width] for split in range(width)]


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
def test_scores_equal_scikit_learns_on_the_same_subsets(scoring):
    sizes = [30, 100, 353]
    _, splits = rows_seen(Ridge(), y, train_sizes=sizes)
    ours = scores(measure_sizes(Ridge(), X, y, train_sizes=sizes, scoring=scoring))
    cv = [(fits[-1][0], fits[-1][2]) for fits in splits]
    _, train, val = learning_curve(Ridge(), X, y, train_sizes=sizes, cv=cv, scoring=scoring)
    np.testing.assert_allclose(
        ours, np.stack([train, val], axis=1) * (-1 if scoring else 1), rtol=0, atol=1e-12
    )


@pytest.mark.filterwarnings("ignore")
def test_sorted_labels_lose_no_fit():
    iris = load_iris(return_X_y=True)
    curve = measure_sizes(LogisticRegression(), *iris)
    assert [point.folds for point in curve.points] == [5] * 6
    assert (curve.metric, curve.name) == ("accuracy", "LogisticRegression")
    assert curve.procedure.splitter == "StratifiedKFold, 5 shuffled splits"
    assert np.isnan(learning_curve(LogisticRegression(), *iris)[2]).sum() == 10


@pytest.mark.parametrize("keywords", [{}, {"validation": 0.2, "repeats": 3}])
def test_subsets_are_nested_stratified_and_apart_from_validation(keywords):
    labels = np.repeat([0, 1, 2], [700, 280, 20])
    curve, splits = rows_seen(GaussianNB(), labels, **keywords)
    assert [point.x for point in curve.points] == [25, 50, 100, 200, 283, 400, 566, 800]
    for fits in splits:
        smaller = set()
        for fitted, scored, validated in fits:
            assert list(fitted) == list(scored)
            assert list(validated) == list(fits[0][2])
            assert smaller < set(fitted) and not set(fitted) & set(validated)
            counts = np.bincount(labels[fitted])
            assert counts[2] >= 2 and np.abs(counts - len(fitted) * np.array([0.7, 0.28, 0.02])).max() < 3
            smaller = set(fitted)
    assert len({frozenset(fits[0][0]) for fits in splits}) == len(splits)


@pytest.mark.parametrize("keywords", [{}, {"validation": 0.25}])
def test_groups_stay_whole(keywords):
    rng = np.random.default_rng(0)
    groups = rng.integers(60, size=600)
    curve, splits = rows_seen(Ridge(), rng.normal(size=600), groups=groups.astype(str), **keywords)
    for fits in splits:
        for fitted, _, validated in fits:
            assert np.isin(groups, groups[fitted]).sum() == len(fitted)
            assert not set(groups[fitted]) & set(groups[validated])
    assert curve.points[0].x == round(np.mean([len(fits[0][0]) for fits in splits]))


@pytest.mark.parametrize(
    "keywords", [{"cv": TimeSeriesSplit(3)}, {"ordered": True}, {"ordered": True, "validation": 0.2}]
)
def test_time_series_train_on_the_latest_rows_in_order(keywords):
    _, splits = rows_seen(Ridge(), y, **keywords)
    for fits in splits:
        for fitted, _, validated in fits:
            assert list(fitted) == list(range(validated[0] - len(fitted), validated[0]))


@pytest.mark.parametrize(
    "cv", [RepeatedKFold(), KFold(), ShuffleSplit(1), [(np.arange(100, 442), np.arange(100))]]
)
def test_time_series_refuse_to_train_on_the_future(cv):
    with pytest.raises(SettingsError, match="not earlier than its validation rows"):
        measure_sizes(Ridge(), X, y, ordered=True, cv=cv)


def test_no_message_suggests_folds_that_train_on_the_future():
    with pytest.raises(SettingsError) as raised:
        measure_sizes(Ridge(), X, y, ordered=True, repeats=3)
    assert "KFold" not in str(raised.value)


def test_dates_must_bear_out_the_order():
    dated = pd.DataFrame(X, index=pd.date_range("2020-01-01", periods=len(y)))
    with pytest.raises(InputError, match="Sort the rows"):
        measure_sizes(Ridge(), dated[::-1], y, ordered=True)
    with pytest.raises(InputError, match="later rows"):
        measure_sizes(Ridge(), dated[100:], y[100:], ordered=True, validation=(dated[:100], y[:100]))


def test_everything_left_to_chance_is_seeded():
    def measure(seed):
        model = make_pipeline(ExtraTreesRegressor(2, max_depth=3))
        return measure_sizes(model, X, y, cv=ShuffleSplit(2), train_sizes=[0.5, 1.0], random_state=seed)

    first = measure(None)
    assert (scores(first) == scores(measure(first.procedure.seed))).all()
    assert (scores(measure(1)) != scores(measure(2))).all()
    assert all(point.fit_seconds > 0 for point in first.points)


def test_draws_that_must_agree_count_as_one_run():
    def folds(model):
        curve = measure_sizes(model, X, y, validation=0.3, repeats=3, train_sizes=[0.5, 1.0])
        return [point.folds for point in curve.points]

    assert folds(Ridge()) == [3, 1]
    assert folds(ExtraTreesRegressor(2)) == [3, 3]


def test_frames_sparse_matrices_and_lists_give_the_scores_of_arrays():
    model = make_pipeline(StandardScaler(with_mean=False), Ridge(solver="lsqr", tol=1e-12))
    expected = scores(measure_sizes(model, X, y, train_sizes=[50, 200]))
    index = np.arange(len(y))[::-1]
    frames = pd.DataFrame(X, index=index), pd.Series(y, index=index)
    for data in (frames, (sparse.coo_matrix(X), y), (X.tolist(), y.tolist())):
        np.testing.assert_allclose(scores(measure_sizes(model, *data, train_sizes=[50, 200])), expected, 1e-6)


def test_texts_and_mixed_columns():
    labels = ["good", "bad"] * 60
    texts = [f"{label} item{index}" for index, label in enumerate(labels)]
    frame = pd.DataFrame({"word": labels, "id": range(120)})
    encoder = make_column_transformer((OneHotEncoder(), ["word"]))
    for first, data in ((CountVectorizer(), texts), (encoder, frame)):
        curve = measure_sizes(make_pipeline(first, MultinomialNB()), data, labels, train_sizes=[20, 90])
        assert curve.points[-1].val.mean == 1
        assert "rows_in_both" not in codes(curve)
    for first, data in ((CountVectorizer(), texts * 2), (encoder, pd.concat([frame, frame]))):
        twice = measure_sizes(make_pipeline(first, MultinomialNB()), data, labels * 2, train_sizes=[20, 90])
        assert "rows_in_both" in codes(twice)


def test_a_precomputed_kernel_is_cut_both_ways():
    features, labels = make_classification(100, random_state=0)
    kernel = measure_sizes(SVC(kernel="precomputed"), features @ features.T, labels)
    assert (scores(kernel) == scores(measure_sizes(SVC(kernel="linear"), features, labels))).all()


def test_fit_parameters_follow_their_rows():
    class Checked(RegressorMixin, BaseEstimator):
        def fit(self, X, y, sample_weight, level):
            self.level_ = level + np.abs(sample_weight - y).max()
            return self

    params = {"sample_weight": y, "level": 3}
    assert (scores(measure_sizes(Checked(), X, y, params=params, scoring=lambda m, *_: m.level_)) == 3).all()


def mae(model, X, y):
    return mean_absolute_error(y, model.predict(X))


@pytest.mark.parametrize(
    "scoring", ["neg_mean_absolute_error", make_scorer(mean_absolute_error, greater_is_better=False), mae]
)
def test_losses_come_out_as_losses(scoring):
    curve = orient(measure_sizes(Ridge(), X, y, scoring=scoring, train_sizes=[50, 300]), ModelSettings())
    assert (curve.metric, curve.higher_is_better) == ("MAE", False)
    assert 40 < curve.points[-1].val.mean < curve.points[0].val.mean


def test_failed_fits_are_noted_and_the_rest_kept():
    with pytest.warns(FitFailedWarning, match="5 of 10 fits failed.*n_neighbors"):
        curve = measure_sizes(KNeighborsClassifier(20), *load_iris(return_X_y=True), train_sizes=[10, 100])
    assert [point.x for point in curve.points] == [100]
    assert curve.notes[0].text == "5 of 10 fits failed (ValueError)."
    with pytest.raises(InputError, match=r"All \d+ fits failed.*alpha"):
        measure_sizes(Ridge(alpha=-1), X, y)


def test_sound_data_gets_no_note():
    assert measure_sizes(Ridge(), X, y).notes == ()


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_copied_rows_are_counted(form):
    curve = measure_sizes(Ridge(), form(X[:300]), y[:300], validation=(form(X[293:]), y[293:]), repeats=1)
    assert curve.notes[0].code == "rows_in_both"
    assert "copy of 7 of the 149 validation rows" in curve.notes[0].text


def test_what_would_mislead_is_noted():
    skewed = make_classification(400, weights=[0.9], random_state=0)
    assert codes(measure_sizes(GaussianNB(), *skewed)) == {"imbalanced_accuracy"}
    assert not codes(measure_sizes(GaussianNB(), *skewed, scoring="roc_auc"))
    assert codes(measure_sizes(Ridge(), X[:60], y[:60])) == {"small_validation"}
    dated = pd.DataFrame(X, index=pd.date_range("2020-01-01", periods=len(y)))
    assert codes(measure_sizes(Ridge(), dated, y)) == {"time_order_ignored"}
    with pytest.warns(UserWarning, match="groups"):
        curve = measure_sizes(Ridge(), X, y, cv=KFold(3, shuffle=True), groups=np.arange(len(y)) // 5)
    assert codes(curve) == {"groups_in_both"}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"estimator": Ridge}, "Give an instance"),
        ({"y": y[:10]}, "one entry per row"),
        ({"scoring": "mean_squared_error"}, "Did you mean 'neg_mean_squared_error'"),
        ({"train_sizes": [100, 442]}, "only 353 rows"),
        ({"train_sizes": [0.5, 100]}, "mixes shares"),
        ({"train_sizes": 5}, "must list"),
        ({"cv": 1}, "2 folds or more"),
        ({"cv": 1000}, "cannot be split"),
        ({"cv": 3, "validation": 0.2}, "one of them"),
        ({"validation": 20}, "between 0 and 1"),
        ({"repeats": 3}, "goes with validation"),
        ({"random_state": np.random.default_rng(0)}, "whole number"),
        ({"target": "high"}, "target"),
    ],
)
def test_bad_arguments_are_explained(keywords, message):
    with pytest.raises((InputError, SettingsError), match=message):
        measure_sizes(**{"estimator": Ridge(), "X": X, "y": y} | keywords)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    with pytest.raises(LcreportError, match="'sklearn' extra"):
        measure_sizes(Ridge(), X, y)


def test_importing_does_not_load_scikit_learn():
    code = "import sys, lcreport.measure; print({'sklearn', 'joblib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
