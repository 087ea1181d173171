import numpy as np
import pytest
from support import CASES, FIVE, SIZES, folds, logged, sized

import lcreport

GROWING = 0.95 - 4 / np.sqrt(SIZES)


def step(*curves):
    (model,) = lcreport.build(list(curves)).models
    return model.next_step, model.need


def test_the_worked_tables():
    report = lcreport.build([CASES / "variance-limited.csv", CASES / "bias-limited.csv"], target=0.10)
    assert [model.next_step for model in report.models] == ["collect_data", "add_capacity"]


def test_a_model_that_beats_its_target_is_left_alone():
    assert step(CASES / "six-models" / "digits_svc.json") == ("none", None)


def test_the_five_examples():
    steps = {model.name: model.next_step for model in lcreport.build(FIVE, metric="r2", target=0.86).models}
    assert steps["Gradient boosting"] == "regularise"
    assert steps["Logistic regression"] == "add_capacity"
    assert steps["Random forest"] == steps["Ridge regression"] == "none"
    assert steps["Linear SVM"] in ("collect_data", "measure_more")  # still learning: never called too simple


@pytest.mark.parametrize(
    ("shape", "target", "expected"),
    [
        ("diverged", 0.8, "fix_training"),
        ("overfitting", 0.8, "stop_early"),
        ("improving", 0.8, "none"),
        ("improving", 0.99, "train_longer"),
        ("flat", 0.99, "add_capacity"),
    ],
)
def test_the_log_comes_before_the_size_curve(shape, target, expected):
    assert step(logged(shape, name="m"), sized(0.85, name="m", target=target)) == (expected, None)


def test_without_a_target_nothing_is_well_fit_or_bias_limited():
    assert step(sized(0.6)) == ("measure_more", "target")


def test_a_model_that_fits_exactly_by_design_is_not_told_to_regularise():
    flat = folds(np.full(8, 0.8))
    exact = lcreport.size_curve(SIZES, np.ones((8, 5)), flat, metric="accuracy", target=0.95)
    assert step(exact) == ("measure_more", "simpler_variant")
    assert step(sized(np.full(8, 0.8), 0.97, target=0.95)) == ("regularise", None)


def test_a_model_that_is_still_learning_is_not_called_too_simple():
    curve = sized(GROWING - 0.2, target=0.999)
    assert curve.verdict == "still_learning"
    assert step(curve)[0] != "add_capacity"


@pytest.mark.parametrize(
    ("curve", "need"),
    [
        (sized(np.linspace(0.9, 0.7, 8), target=0.95), "cause_of_decline"),
        (sized(0.85, target=0.851), "more_folds"),
        (sized(0.7, sizes=[100, 200], target=0.9), "more_points"),
        (lcreport.size_curve(SIZES, None, folds(np.full(8, 0.7)), target=0.9), "training_scores"),
        (lcreport.iteration_curve(0.5 + np.exp(-np.arange(30) / 2)), "validation"),
        (logged("flat"), "size_curve"),
        (lcreport.parameter_curve([1, 2, 3], None, folds([0.7, 0.8, 0.9])), "wider_range"),
    ],
)
def test_an_undecided_model_is_told_what_to_measure(curve, need):
    assert step(curve) == ("measure_more", need)


def test_a_flat_log_underfits_only_where_training_misses_too():
    assert step(logged("flat", target=0.3)) == ("add_capacity", None)
    assert step(logged("flat", target=0.52)) == ("measure_more", "size_curve")
