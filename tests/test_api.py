import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import learning_curve, validation_curve
from support import FIVE, SIZES, every_kind, sized

import lcreport

HISTORY = {"loss": [1.0, 0.7, 0.5, 0.4], "val_loss": [1.1, 0.8, 0.6, 0.7], "accuracy": [0.5, 0.6, 0.7, 0.8]}


def test_importing_loads_nothing_heavy():
    script = "import lcreport, sys; lcreport.measure_sizes, lcreport.build; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"weasyprint", "sklearn", "pandas", "pypdf", "joblib"} & set(loaded)


@pytest.mark.parametrize("times", [False, True])
def test_scikit_learns_results_go_in_as_they_come(times):
    result = learning_curve(Ridge(), *load_diabetes(return_X_y=True), return_times=times)
    curve = lcreport.size_curve(result, metric="r2")
    assert curve.measured == lcreport.size_curve(*result, metric="r2").measured
    assert [point.val.mean for point in curve.points] == pytest.approx(result[2].mean(axis=1))
    assert (curve.points[0].fit_seconds is not None) == times


def test_a_validation_curve_goes_in_as_it_comes():
    alphas = np.logspace(-3, 2, 6)
    result = validation_curve(
        Ridge(), *load_diabetes(return_X_y=True), param_name="alpha", param_range=alphas
    )
    curve = lcreport.parameter_curve(alphas, result, parameter="alpha")
    assert (curve.parameter, curve.best.x) == ("alpha", alphas[result[1].mean(axis=1).argmax()])


@pytest.mark.parametrize(
    "data",
    [
        HISTORY,
        pd.DataFrame(HISTORY),
        SimpleNamespace(history=HISTORY, epoch=[0, 1, 2, 3]),
        {"validation_0": {"logloss": HISTORY["loss"]}, "validation_1": {"logloss": HISTORY["val_loss"]}},
        {"training": {"l2": HISTORY["loss"]}, "valid_1": {"l2": HISTORY["val_loss"]}},
    ],
)
def test_frameworks_results(data):
    curve = lcreport.iteration_curve(data, name="Net")
    assert (curve.name, curve.best.y, curve.train.y.tolist()) == ("Net", 0.6, HISTORY["loss"])
    assert lcreport.build(data).models[0].curves[0].best.y == 0.6


def test_a_series_is_values_and_a_missing_metric_is_an_error():
    assert lcreport.iteration_curve(pd.Series(HISTORY["loss"])).last.y == 0.4
    with pytest.raises(lcreport.InputError, match="no metric 'f1'"):
        lcreport.iteration_curve(HISTORY, metric="f1")


def test_data_frames_and_records():
    frame = pd.read_csv(FIVE)
    assert len(lcreport.read(frame)) == len(lcreport.build(frame.to_dict("records")).models) == 5
    assert lcreport.size_curve(frame[frame.model == "Linear SVM"], metric="r2").verdict == "still_learning"
    with pytest.raises(lcreport.InputError, match=r"lcreport\.read"):
        lcreport.size_curve(frame)


@pytest.mark.parametrize("curve", every_kind(), ids=repr)
def test_a_curve_survives_saving_and_pickling(curve, tmp_path):
    curve.save(tmp_path / "c.json")
    (again,) = lcreport.read(tmp_path / "c.json")
    assert (again.name, again.verdict, again.level, again.target) == (
        curve.name,
        curve.verdict,
        curve.level,
        curve.target,
    )
    assert pickle.loads(pickle.dumps(curve)).verdict == curve.verdict


def test_forecast():
    curve = sized(0.95 - 4 / np.sqrt(SIZES), 0.96)
    answer = lcreport.forecast(curve, at=12_800)
    assert answer.low < answer.value < answer.high <= 1
    assert answer == curve.forecast.at[1]
    with pytest.raises(lcreport.InputError, match="32×"):
        lcreport.forecast(curve, at=10**6)
    with pytest.raises(lcreport.InputError, match="needs 5 finite values"):
        lcreport.forecast(lcreport.iteration_curve(HISTORY), at=10)


def test_a_failed_input_warns_in_build_and_raises_in_read():
    with pytest.warns(UserWarning, match="absent.csv"):
        assert len(lcreport.build([FIVE, "absent.csv"]).models) == 6
    with pytest.raises(lcreport.InputError, match=r"absent\.csv"):
        lcreport.read([FIVE, "absent.csv"])


def test_a_misspelt_keyword_is_named():
    with pytest.raises(lcreport.SettingsError, match="'target'"):
        sized(traget=0.9)


@pytest.mark.parametrize("shown", [sized(), lcreport.build(sized())], ids=["curve", "report"])
def test_a_notebook_gets_a_frame_and_no_styles(shown):
    markup = shown._repr_html_()
    assert markup.count("<") == 4
    assert "&lt;svg" in markup


def test_unnamed_curves_are_numbered_and_one_that_is_given_again_counts_once():
    a, b, c = (lcreport.size_curve([100, 200], None, [0.5, last], metric="r2") for last in (0.6, 0.7, 0.8))
    report = lcreport.build([a, b, a, c, b])
    scores = {model.name: model.curves[0].level.value for model in report.models}
    assert scores == {"Model": 0.6, "Model (2)": 0.7, "Model (3)": 0.8}
