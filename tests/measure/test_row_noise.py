import math

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB

from lcreport import measure_parameter, measure_sizes

X = np.random.default_rng(0).normal(size=(1000, 2))
y = (np.random.default_rng(1).random(1000) < 0.3).astype(int)


@pytest.mark.parametrize(
    ("keywords", "rows", "repeats", "shares_rows"),
    [
        ({}, 1000, 1, False),
        ({"cv": RepeatedStratifiedKFold(n_repeats=10)}, 1000, 10, False),
        ({"cv": ShuffleSplit(50, test_size=0.2)}, 926, 10, False),
        ({"validation": 0.2}, 200, 1, True),
    ],
)
def test_the_error_of_an_accuracy_is_binomial(keywords, rows, repeats, shares_rows):
    # Stratified folds all give this model the same score, so their spread alone would claim no noise.
    points = [
        measure_sizes(DummyClassifier(), X, y, train_sizes=[500, 800], random_state=seed, **keywords).points[
            -1
        ]
        for seed in range(4)
    ]
    assert {(point.repeats, point.shares_rows) for point in points} == {(repeats, shares_rows)}
    assert np.mean([point.row_error for point in points]) == pytest.approx(math.sqrt(0.21 / rows), rel=0.2)


def test_draws_on_one_validation_set_are_repeats():
    point = measure_sizes(GaussianNB(), X, y, validation=0.2, scoring="roc_auc", train_sizes=[400]).points[0]
    assert (point.folds, point.repeats, point.shares_rows) == (10, 10, True)


def test_each_value_of_a_parameter_has_its_own_error():
    curve = measure_parameter(
        DummyRegressor(strategy="constant"), X, y, "constant", [5, 0], scoring="neg_mean_squared_error"
    )
    assert curve.points[1].row_error == pytest.approx(9 * curve.points[0].row_error)


@pytest.mark.parametrize("keywords", [{"groups": np.arange(1000) // 20}, {"ordered": True}])
def test_rows_that_err_together_count_together(keywords):
    amounts = np.repeat(X[:50, 0], 20)

    def error(**keywords):
        return measure_sizes(
            DummyRegressor(), X, amounts, scoring="neg_mean_absolute_error", validation=0.5, **keywords
        )

    assert error(**keywords).points[-1].row_error > 2 * error().points[-1].row_error


def test_a_total_has_the_error_of_its_mean_times_its_rows():
    def profit(model, X, y):
        return float(np.sum(100 + y))

    def mean_profit(model, X, y):
        return profit(model, X, y) / len(y)

    total, mean = measure_sizes(DummyClassifier(), X, y, scoring=[profit, mean_profit], train_sizes=[800])
    assert total.points[0].row_error == pytest.approx(200 * mean.points[0].row_error)


def test_no_mistake_in_a_few_rows_does_not_meet_a_high_target():
    curve = measure_sizes(GaussianNB(), X + 50 * y[:, None], y, validation=0.03, target=0.97)
    assert (curve.level.value, curve.target_status) == (1, "too_close")


def test_the_error_is_measured_at_the_largest_size_that_could_be_fitted():
    class Small(DummyClassifier):
        def fit(self, X, y):
            if len(y) > 500:
                raise MemoryError
            return super().fit(X, y)

    with pytest.warns(match="fits failed"):
        assert measure_sizes(Small(), X, y, train_sizes=[400, 800]).points[-1].row_error > 0.005


def test_repeats_do_not_settle_a_target_at_the_true_score():
    statuses = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        data = rng.normal(size=(200, 1)), rng.random(200)
        keywords = {"scoring": "neg_mean_absolute_error", "cv": RepeatedKFold(n_repeats=10), "target": 0.5}
        model = DummyRegressor(strategy="constant", constant=0)
        statuses.append(measure_sizes(model, *data, train_sizes=[1.0], **keywords).target_status)
    assert statuses.count("too_close") >= 11
