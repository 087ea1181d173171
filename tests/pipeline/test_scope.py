import pytest
from support import CASES, logged, sized

import lcreport

MIXED = CASES / "six-models"


def test_a_target_reaches_only_its_metric():
    targets = {m.name: m.curves[0].target for m in lcreport.build(MIXED, metric="acc", target=0.5).models}
    assert (targets["digits_nb"], targets["digits_svc"]) == (0.5, 0.5)
    assert (targets["cancer_logreg"], targets["diabetes_ridge"]) == (0.99, 50)


def test_a_target_among_mixed_metrics_must_name_one():
    with pytest.raises(lcreport.SettingsError, match="--metric"):
        lcreport.build(MIXED, target=0.9)


def test_a_metric_that_nothing_has_is_an_error():
    with pytest.raises(lcreport.SettingsError, match="they show ROC AUC"):
        lcreport.build(MIXED, metric="acuracy")


def test_a_direction_or_tolerance_among_mixed_metrics_goes_where_it_can_be_meant():
    curves = [sized(name="a"), sized(50, name="b", metric="bas")]
    report = lcreport.build(curves, higher_is_better=False, tolerance=0.05)
    assert [model.curves[0].higher_is_better for model in report.models] == [True, False]
    assert [model.curves[0].tolerance for model in report.models] == [0.05, pytest.approx(1)]


def test_a_logs_loss_is_never_renamed():
    (model,) = lcreport.build(
        [sized(50, name="m", metric="score"), logged("flat", name="m")], metric="rmse"
    ).models
    assert [curve.metric for curve in model.curves] == ["RMSE", "Loss"]


def test_curves_without_a_name_or_with_the_same_one_stay_apart():
    curves = [sized(0.7), logged("flat"), sized(0.8, name="m"), sized(0.9, name="m"), sized(0.9, name="m")]
    assert [model.name for model in lcreport.build(curves).models] == ["Model", "Model (2)", "m", "m (2)"]
