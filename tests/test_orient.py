import numpy as np
import pytest
from support import SIZES, folds, sized

import lcreport
from lcreport.arrange.orient import orient
from lcreport.core.metrics import identify
from lcreport.core.settings import ModelSettings

FALLING = np.linspace(80, 55, 8)


@pytest.mark.parametrize(
    ("written", "shown", "higher"),
    [
        ("r2", "R²", True),
        ("ROC-AUC", "ROC AUC", True),
        ("f1_score", "F1", True),
        ("neg_root_mean_squared_error", "RMSE", False),
        ("triplet_loss", "triplet_loss", False),
        ("my_score", "my_score", True),
        ("bas", "bas", None),
    ],
)
def test_a_name_gives_its_spelling_and_direction(written, shown, higher):
    assert (identify(written).name, identify(written).higher_is_better) == (shown, higher)
    assert identify(shown).name == shown


@pytest.mark.parametrize("target", [50, -50])
def test_negated_losses_are_shown_positive_whichever_way_the_target_is_given(target):
    negated = sized(-FALLING, -FALLING + 5, sd=1, metric="neg_mean_squared_error", target=target)
    assert (negated.metric, negated.higher_is_better, negated.target) == ("MSE", False, 50)
    assert negated.points[-1].val.mean == pytest.approx(55)
    assert negated.points[-1].gap.mean == pytest.approx(5)


def test_orienting_twice_changes_nothing():
    once = sized(-FALLING, sd=1, metric="neg_mean_absolute_error", target=-50).oriented
    assert orient(once, ModelSettings()) == once


def test_an_unknown_name_takes_its_direction_from_the_shape_and_says_so():
    curve = sized(FALLING, metric="bas")
    assert curve.higher_is_better is False
    assert [note.code for note in curve.notes] == ["direction_from_shape"]
    assert sized(FALLING, metric="bas", higher_is_better=True).notes == ()


@pytest.mark.parametrize(
    ("metric", "level", "tolerance", "bounds"),
    [
        ("accuracy", 0.9, 0.01, (0, 1)),
        ("accuracy", 90, 1, (0, 100)),
        ("rmse", 50, 1, (0, None)),
        ("r2", -3, 0.01, (None, 1)),
    ],
)
def test_tolerance_and_bounds_follow_the_scale(metric, level, tolerance, bounds):
    curve = sized(np.full(8, level), metric=metric)
    assert (curve.tolerance, curve.bounds) == (pytest.approx(tolerance), bounds)


@pytest.mark.parametrize(("level", "given", "used"), [(0.9, 85, 0.85), (90, 0.85, 85)])
def test_a_target_on_the_other_scale_is_converted_with_a_note(level, given, used):
    curve = sized(np.full(8, level), target=given)
    assert (curve.target, curve.target_status) == (used, "met")
    assert "target_rescaled" in [note.code for note in curve.notes]


def test_pairing_removes_the_spread_that_both_sides_share():
    scores = folds(np.full(8, 0.8), 0.05)
    paired = lcreport.size_curve(SIZES, scores + 0.1, scores)
    summarised = lcreport.size_curve(SIZES, [0.9] * 8, [0.8] * 8, train_sd=[0.03] * 8, val_sd=[0.04] * 8)
    assert paired.points[0].gap.sd == pytest.approx(0, abs=1e-12)
    assert summarised.points[0].gap.sd == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("metric", "level", "given", "used"),
    [
        ("wer", 0.12, 10, 0.1),
        ("mape", 0.12, 10, 0.1),
        ("wer", 12, 0.1, 10),
        ("wer", 2, 0.8, 0.8),
        ("accuracy", 0.9, 1.5, 1.5),
        ("rmse", 0.12, 10, 10),
    ],
)
def test_a_target_takes_the_nearer_scale(metric, level, given, used):
    assert sized(np.full(8, level), metric=metric, target=given).target == used


def test_training_as_a_fraction_joins_validation_in_percent():
    assert sized(np.full(8, 87.5), 0.91).points[-1].gap.mean == pytest.approx(3.5)


def test_an_unknown_error_is_not_forecast_below_zero():
    assert min(estimate.low for estimate in sized(np.linspace(9, 2, 8), metric="bas").forecast.at) >= 0
