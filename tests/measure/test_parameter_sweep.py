import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, validation_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lcreport.base.errors import SettingsError
from lcreport.measure import measure_parameter

X, y = load_wine(return_X_y=True)
MODEL = make_pipeline(StandardScaler(), KNeighborsClassifier())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("kneighborsclassifier__n_neighbors", np.array([1, 5, 40])),
        ("kneighborsclassifier__metric", ["manhattan", "chebyshev"]),
    ],
)
def test_scores_equal_scikit_learns(name, values):
    curve = measure_parameter(MODEL, X, y, name, values, scoring="f1_macro")
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    train, val = validation_curve(MODEL, X, y, param_name=name, param_range=values, cv=cv, scoring="f1_macro")
    assert (curve.parameter, curve.metric) == (name, "f1_macro")
    assert [point.x for point in curve.points] == list(values)
    np.testing.assert_allclose([point.train.scores for point in curve.points], train, rtol=0, atol=1e-12)
    np.testing.assert_allclose([point.val.scores for point in curve.points], val, rtol=0, atol=1e-12)


def test_a_step_can_be_the_parameter():
    scaler = StandardScaler()
    curve = measure_parameter(MODEL, X, y, "standardscaler", ["passthrough", scaler], validation=0.3)
    assert [(point.x, point.folds) for point in curve.points] == [("passthrough", 1), ("StandardScaler()", 1)]
    assert curve.points[1].val.mean > curve.points[0].val.mean
    assert not hasattr(scaler, "mean_")


def test_bad_arguments_are_explained():
    with pytest.raises(SettingsError, match="Did you mean 'kneighborsclassifier__n_neighbors'"):
        measure_parameter(MODEL, X, y, "n_neighbors", [1, 2])
    with pytest.raises(SettingsError, match="list of the values"):
        measure_parameter(MODEL, X, y, "kneighborsclassifier__p", 2)
