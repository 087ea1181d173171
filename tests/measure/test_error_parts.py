import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from lcreport.measure import measure_sizes

MSE = "neg_mean_squared_error"
FEATURES = 20


def linear_problem(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, FEATURES))
    return X, X.sum(axis=1) + rng.normal(size=rows)


def test_least_squares_has_its_known_parts():
    # Noise 1, no bias, and a variance of p / (m − p − 1).
    curve = measure_sizes(
        LinearRegression(fit_intercept=False),
        *linear_problem(4000, 0),
        validation=linear_problem(5000, 1),
        train_sizes=[50, 200, 2000],
        repeats=60,
        scoring=MSE,
    )
    for point in curve.points:
        parts = point.error_parts
        assert parts.variance == pytest.approx(FEATURES / (point.x - FEATURES - 1), rel=0.15)
        assert parts.bias_and_noise == pytest.approx(1, abs=0.08)
        assert parts.bias_and_noise + parts.variance == pytest.approx(point.val.mean, rel=1e-12)


def test_a_small_pool_does_not_hide_variance():
    # On pure noise the nearest neighbour has a variance of 1 at any size.
    rng = np.random.default_rng(0)
    data = rng.normal(size=(4001, 2)), rng.normal(size=4001)
    curve = measure_sizes(KNeighborsRegressor(1), *data, validation=0.25, train_sizes=[0.5, 1.0])
    half, whole = curve.points
    assert half.error_parts.variance == pytest.approx(1, abs=0.1)
    assert whole.error_parts is None
    assert "error_parts_limited" in {note.code for note in curve.notes}


@pytest.mark.parametrize(
    "keywords",
    [
        {"scoring": MSE},
        {"scoring": MSE, "validation": 0.3, "repeats": 1},
        {"scoring": "neg_mean_absolute_error", "validation": 0.3},
    ],
)
def test_parts_need_squared_loss_and_repeats_on_one_validation_set(keywords):
    curve = measure_sizes(LinearRegression(), *linear_problem(400, 0), train_sizes=[50, 100], **keywords)
    assert [point.error_parts for point in curve.points] == [None, None]
