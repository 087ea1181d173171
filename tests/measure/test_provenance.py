import numpy as np
import pandas as pd
import sklearn
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lcreport
from lcreport import measure_parameter, measure_sizes

X = np.random.default_rng(0).normal(size=(200, 3))
y = (np.argsort(np.argsort(X[:, 0] + X[:, 1])) >= 150).astype(int)


def measured(model=None, X=X, y=y, **keywords):
    return measure_sizes(model or GaussianNB(), X, y, train_sizes=[50, 100], **keywords)


def test_the_estimator_and_the_data_are_recorded():
    model = make_pipeline(StandardScaler(), LogisticRegression(C=np.float32(2), class_weight={0: 1, 1: 3}))
    curve = measured(model, pd.DataFrame(X))
    made = curve.procedure
    assert made.estimator == "Pipeline ending in LogisticRegression"
    assert (made.data_shape, made.class_balance) == ((200, 3), {"0": 0.75, "1": 0.25})
    assert (made.libraries["scikit-learn"], made.libraries["pandas"]) == (sklearn.__version__, pd.__version__)
    expected = {
        "standardscaler": "StandardScaler",
        "logisticregression__C": 2,
        "logisticregression__class_weight.1": 3,
    }
    assert expected.items() <= curve.hyperparameters.items()
    assert "alpha" not in measure_parameter(Ridge(), X, y, "alpha", [1, 2]).hyperparameters


def test_the_hash_follows_the_data():
    changed = X.copy()
    changed[7, 2] += 1e-9
    hashes = [measured(X=data).procedure.data_sha256 for data in (X, np.asfortranarray(X), changed)]
    assert hashes[0] == hashes[1] != hashes[2]
    assert measured(y=1 - y).procedure.data_sha256 != hashes[0]


class Remote(GaussianNB):
    def __init__(self, store=None, api_key=None, options=None):
        super().__init__()
        self.store, self.api_key, self.options = store, api_key, options


def test_private_values_are_left_out(tmp_path):
    options = {"password": "hunter2", "mirror": "s3://bucket/x", "depth": 3}
    model = make_pipeline(Remote("/home/someone/models", "hunter2", options))
    curve = measured(model, y=np.array(["a@example.com", "other"])[y])
    assert curve.hyperparameters["remote__options.depth"] == 3
    curve.save(tmp_path / "curve.json")
    saved = (tmp_path / "curve.json").read_text()
    assert [word for word in ("someone", "hunter2", "bucket", "example.com") if word in saved] == []


def test_the_same_validation_rows_have_the_same_id():
    first = measured().folds_id
    assert measured(LogisticRegression(), pd.DataFrame(X[:, :2]), pd.Series(y, dtype=float)).folds_id == first
    assert measure_parameter(GaussianNB(), X, y, "var_smoothing", [1e-9], scoring="roc_auc").folds_id == first
    reversed_rows = [(train, val[::-1]) for train, val in KFold(4).split(X)]
    assert measured(cv=reversed_rows).folds_id == measured(cv=KFold(4)).folds_id
    assert measured(validation=0.3, repeats=2).folds_id == measured(validation=0.3, repeats=3).folds_id


def test_other_validation_rows_have_another_id():
    curves = [
        measured(),
        measured(random_state=1),
        measured(cv=KFold(5)),
        measured(cv=KFold(5), X=X[::-1], y=y[::-1]),
        measured(cv=list(KFold(5).split(X))[::-1]),
        *measured(segments=X[:, 2] > 0)[1:],
    ]
    assert len({curve.folds_id for curve in curves}) == len(curves)


def test_a_lost_feature_is_caught_next_week(tmp_path):
    lcreport.build(measured(), date="2027-01-04").write(tmp_path / "before.json")
    after = measured(X=X[:, 1:])
    (model,) = lcreport.build(after, date="2027-01-11", baseline=str(tmp_path / "before.json")).models
    assert model.curves[0].change.status == "worse"
