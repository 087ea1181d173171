import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import Ridge
from sklearn.model_selection import validation_curve
from sklearn.neighbors import KNeighborsClassifier

from lcreport.analysis.parameter import read_parameter
from lcreport.arrange.orient import orient
from lcreport.core.settings import ModelSettings, Rules
from lcreport.readers.arrays import parameter_curve


def read(values, train, val, metric="accuracy", **about):
    curve = parameter_curve(values, train, val, metric=metric, **about)
    return read_parameter(orient(curve, ModelSettings()), Rules())


@pytest.mark.parametrize(
    ("model", "load", "name", "values", "scoring"),
    [
        (Ridge(), load_diabetes, "alpha", np.logspace(-4, 2, 13), "neg_mean_squared_error"),
        (KNeighborsClassifier(), load_wine, "n_neighbors", [1, 3, 9, 27, 81, 140], "accuracy"),
        (KNeighborsClassifier(), load_wine, "metric", ["cosine", "manhattan", "canberra", "l2"], "accuracy"),
    ],
)
def test_real_output_matches_a_direct_computation(model, load, name, values, scoring):
    X, y = load(return_X_y=True)
    train, val = validation_curve(model, X, y, param_name=name, param_range=values, scoring=scoring)
    means = val.mean(axis=1)
    top = means.argmax()
    as_good = means >= means[top] - val[top].std(ddof=1) / np.sqrt(5)
    best = read(values, train, val, scoring).best
    assert (best.x, best.y) == (values[top], pytest.approx(abs(means[top])))
    assert list(best.within_one_se) == list(np.array(values)[as_good])


@pytest.mark.parametrize(
    ("values", "means", "sd", "verdict", "firm"),
    [
        ([1, 2, 3], [0.7, 0.9, 0.8], 0.01, "best_inside", True),
        ([1, 2, 3], [0.7, 0.9, 0.899], 0.01, "best_inside", False),
        ([1, 2, 3], [0.7, 0.8, 0.9], 0.01, "best_at_edge", True),
        ([1, 2, 3], [0.9, 0.899, 0.7], 0.01, "best_at_edge", False),
        (["a", "b", "c"], [0.7, 0.8, 0.9], 0.01, "best_inside", True),
        ([1, 2, 3], [0.899, 0.898, 0.9], 0.01, "no_clear_best", True),
        ([1, 2, 3], [0.87, 0.88, 0.9], 0.1, "no_clear_best", False),
        ([1], [0.9], 0.01, "inconclusive", False),
    ],
)
def test_verdicts(values, means, sd, verdict, firm):
    reading = read(values, None, means, val_sd=[sd] * len(means), folds=5)
    assert (reading.verdict, reading.firm) == (verdict, firm)
    assert read_parameter(reading, Rules()) == reading


def test_the_tolerance_stands_in_for_single_runs():
    reading = read([1, 2, 3, 4], None, [0.8, 0.9, 0.89, 0.88], target=0.85)
    assert (reading.best.within_one_se, reading.firm, reading.target_status) == ((2, 3), False, "met")


def test_no_usable_point_is_inconclusive():
    reading = read([1, 2], None, [np.nan, np.nan])
    assert (reading.verdict, reading.best) == ("inconclusive", None)
