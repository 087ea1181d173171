from functools import partial

import numpy as np
import pytest
import sklearn
from sklearn.datasets import load_diabetes, load_iris, make_classification
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, get_scorer, make_scorer, mean_absolute_error
from sklearn.model_selection import KFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import lcreport
from lcreport import InputError, SettingsError, measure_parameter, measure_sizes

X, y = load_diabetes(return_X_y=True)
FEATURES, LABELS = make_classification(400, random_state=0)
CV = KFold(4, shuffle=True, random_state=0)
ALPHAS = [0.01, 1, 100]


def last_scores(curve):
    return curve.points[-1].val.scores


@pytest.mark.parametrize(
    ("model", "data", "metrics"),
    [
        (
            LogisticRegression(),
            (FEATURES, LABELS),
            ["accuracy", "roc_auc", "neg_log_loss", "neg_brier_score"],
        ),
        (make_pipeline(SVC()), (FEATURES, np.array(["b", "a"])[LABELS]), ["roc_auc", "f1_macro"]),
        (GaussianNB(), load_iris(return_X_y=True), ["roc_auc_ovr", "neg_log_loss"]),
        (DecisionTreeClassifier(random_state=0), (FEATURES, np.c_[LABELS, FEATURES[:, 0] > 0]), ["roc_auc"]),
    ],
)
def test_each_metric_equals_scikit_learns(model, data, metrics):
    name, value = next(iter(model.get_params(deep=False).items()))
    curves = measure_parameter(model, *data, name, [value], scoring=metrics, cv=CV)
    expected = cross_validate(model, *data, scoring=metrics, cv=CV)
    for metric in metrics:
        np.testing.assert_allclose(
            last_scores(curves.of(metric)), abs(expected[f"test_{metric}"]), atol=1e-12
        )


def test_metrics_and_segments_share_one_fit_and_one_prediction():
    calls = []

    class Counted(Ridge):
        def fit(self, X, y):
            calls.append("fit")
            return super().fit(X, y)

        def predict(self, X):
            calls.append("predict")
            return super().predict(X)

    scoring = ["r2", "neg_mean_absolute_error"]
    curves = measure_sizes(Counted(), X, y, scoring=scoring, segments=X[:, 1] > 0, train_sizes=[100, 300])
    assert len(curves) == 6
    assert (calls.count("fit"), calls.count("predict")) == (10, 20)


def test_curves_are_one_model_in_a_report_and_in_one_file(tmp_path):
    curves = measure_sizes(
        GaussianNB(),
        FEATURES,
        LABELS,
        scoring={"auc": "roc_auc", "catch": "recall", "log_loss": "neg_log_loss"},
        segments=np.where(FEATURES[:, 1] > 0, "north", "south"),
        target={"roc_auc": 0.6, "neg_log_loss": 0.01},
    )
    curves.save(tmp_path / "model.json")
    for source in (curves, [curves], tmp_path / "model.json"):
        (model,) = lcreport.build(source).models
        assert model.target_status == "missed"
        assert {(curve.metric, curve.segment, curve.target_status) for curve in model.curves} == {
            (metric, segment, status)
            for metric, status in (("ROC AUC", "met"), ("catch", None), ("Log loss", "missed"))
            for segment in (None, "north", "south")
        }
    with pytest.raises(SettingsError, match="No curve is in 'f1'"):
        curves.of("f1")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"scoring": ["r2", "neg_max_error"], "target": 0.4}, r'target=\{"r2": 0.4\}'),
        ({"target": {"mae": 40}}, "reaches no curve"),
        ({"target": {"r2": 0.4, "R²": 0.5}}, "twice"),
        ({"scoring": ["r2", "r2"]}, "twice"),
        ({"scoring": []}, "empty"),
        ({"scoring": {1: "r2"}}, "as text"),
        ({"scoring": ["r2", 3]}, "a name, a scorer"),
    ],
)
def test_bad_metrics_and_targets_are_explained(keywords, message):
    with pytest.raises(SettingsError, match=message):
        measure_sizes(Ridge(), X, y, **keywords)
    with pytest.raises(SettingsError, match=message):
        measure_parameter(Ridge(), X, y, "alpha", ALPHAS, **keywords)


def test_a_scorer_that_fails_costs_only_its_own_metric():
    def picky(model, X, y):
        if len(y) == 50:
            raise ValueError("too few")
        return model.score(X, y)

    with pytest.warns(FitFailedWarning, match="5 of 10 fits failed in 'picky'"):
        curves = measure_sizes(Ridge(), X, y, scoring=["r2", picky], train_sizes=[50, 300])
    assert [len(curve.points) for curve in curves] == [2, 1]
    with pytest.raises(InputError, match="All 5 fits failed in 'accuracy'"):
        measure_sizes(Ridge(), X, y, scoring=["r2", "accuracy"], train_sizes=[50])


def miss_score(truth, predicted):
    return mean_absolute_error(truth, predicted)


def neg_miss_score(model, X, y):
    return -miss_score(y, model.predict(X))


@pytest.mark.parametrize(
    ("scoring", "metric"),
    [
        (make_scorer(mean_absolute_error), "MAE"),
        (make_scorer(partial(mean_absolute_error, multioutput="uniform_average")), "MAE"),
        ({"miss": make_scorer(mean_absolute_error)}, "miss"),
        ({"mae": make_scorer(lambda *pair: miss_score(*pair))}, "MAE"),
        (make_scorer(miss_score, greater_is_better=False), "miss_score"),
        (make_scorer(lambda *pair: miss_score(*pair), greater_is_better=False), "Score"),
        (neg_miss_score, "miss_score"),
    ],
)
def test_a_loss_is_positive_and_its_lowest_value_is_best(scoring, metric):
    (model,) = lcreport.build(
        measure_parameter(Ridge(), X, y, "alpha", ALPHAS, scoring=scoring, target=55)
    ).models
    (curve,) = model.curves
    expected = measure_parameter(Ridge(), X, y, "alpha", ALPHAS, scoring="neg_mean_absolute_error")
    assert (curve.metric, curve.higher_is_better, curve.target_status) == (metric, False, "met")
    assert [point.val for point in curve.points] == [point.val for point in expected.points]
    assert curve.level.value == expected.points[0].val.mean < expected.points[-1].val.mean


def test_a_score_keeps_its_direction_whatever_its_key():
    (curve,) = measure_sizes(GaussianNB(), FEATURES, LABELS, scoring={"error check": make_scorer(f1_score)})
    assert curve.higher_is_better


def test_a_target_may_have_the_scorers_sign():
    assert measure_sizes(Ridge(), X, y, scoring="neg_mean_poisson_deviance", target=-30).target == 30


class TestRouting:
    weights = np.random.default_rng(0).exponential(size=len(y)) ** 2

    @pytest.fixture(autouse=True)
    def routing(self):
        with sklearn.config_context(enable_metadata_routing=True):
            yield

    def scores(self, model, params, **keywords):
        return last_scores(measure_sizes(model, X, y, cv=CV, params=params, train_sizes=[1.0], **keywords))

    @pytest.mark.parametrize(("fit", "score"), [(False, True), (True, False), (True, True), ("w", "w")])
    @pytest.mark.parametrize("in_pipeline", [False, True])
    def test_weights_go_where_scikit_learn_sends_them(self, fit, score, in_pipeline):
        model = Ridge().set_fit_request(sample_weight=fit)
        if in_pipeline:
            model = make_pipeline(StandardScaler().set_fit_request(sample_weight=False), model)
        scorer = get_scorer("r2").set_score_request(sample_weight=score)
        params = {"w" if fit == "w" else "sample_weight": self.weights}
        curve = measure_parameter(model, X, y, *self.any_setting(model), scoring=scorer, cv=CV, params=params)
        expected = cross_validate(model, X, y, scoring=scorer, cv=CV, params=params)["test_score"]
        np.testing.assert_allclose(last_scores(curve), expected, atol=1e-12)

    @staticmethod
    def any_setting(model):
        return ("ridge__alpha" if hasattr(model, "steps") else "alpha"), [1.0]

    def test_declined_weights_change_nothing(self):
        model = Ridge().set_fit_request(sample_weight=False)
        assert self.scores(model, {"sample_weight": self.weights}) == self.scores(model, None)

    def test_the_estimators_own_score_may_request_weights(self):
        model = Ridge().set_fit_request(sample_weight=False).set_score_request(sample_weight=True)
        params = {"sample_weight": self.weights}
        curve = measure_parameter(model, X, y, "alpha", [1.0], cv=CV, params=params)
        np.testing.assert_allclose(
            last_scores(curve), cross_validate(model, X, y, cv=CV, params=params)["test_score"]
        )

    def test_what_nothing_requested_is_an_error(self):
        with pytest.raises(SettingsError, match="set_fit_request"):
            self.scores(Ridge(), {"sample_weight": self.weights})
        with pytest.raises(SettingsError, match="nothing requests 'weight'"):
            self.scores(Ridge(), {"weight": self.weights})
