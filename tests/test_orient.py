import numpy as np
import pytest
from support import SIZES, folds, sized

import lcreport
from lcreport.arrange.orient import WrongMetric, orient
from lcreport.base.errors import Question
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
        ("accuracy", 0.1, 90, 0.9),
        ("accuracy", 80, 0.9, 90),
        ("bleu", 0.2, 30, 0.3),
        ("rmse", 0.12, 10, 10),
    ],
)
def test_a_target_takes_the_nearer_scale(metric, level, given, used):
    assert sized(np.full(8, level), metric=metric, target=given).target == used


def test_training_as_a_fraction_joins_validation_in_percent():
    assert sized(np.full(8, 87.5), 0.91).points[-1].gap.mean == pytest.approx(3.5)


def test_an_unknown_error_is_not_forecast_below_zero():
    assert min(estimate.low for estimate in sized(np.linspace(9, 2, 8), metric="bas").forecast.at) >= 0


@pytest.mark.parametrize(
    ("metric", "level", "given", "answers"),
    [
        ("bleu", 0.9, 30, {"0.3": "met"}),
        ("top1", 0.8, 70, {"0.7": "met"}),
        ("accuracy", 5, 0.9, {"90": "missed", "0.9%": "met"}),
        ("wer", 12, 0.5, {"50": "met", "0.5%": "missed"}),
    ],
)
def test_a_target_whose_scale_is_in_doubt_is_asked_about_and_each_answer_works(metric, level, given, answers):
    curve = sized(np.full(8, level), metric=metric)
    with pytest.raises(Question) as question:
        orient(curve.measured, ModelSettings(target=given))
    for answer, status in answers.items():
        assert f"--target {answer}." in str(question.value)
        assert lcreport.build(curve, target=answer).models[0].target_status == status


def test_percentages_under_one_miss_their_target_once_they_are_written_as_such(tmp_path):
    (tmp_path / "a.csv").write_text("size,val_bleu\n10,0.5%\n20,0.9%\n")
    assert lcreport.build(tmp_path / "a.csv", target=30).models[0].target_status == "missed"


@pytest.mark.parametrize(
    ("val", "train", "asked", "remedy"),
    [
        (FALLING * 10, None, "accuracy", "cannot be 800"),
        (-FALLING, None, "f1", "cannot be -80"),
        (FALLING, FALLING, "accuracy", "--higher-is-better"),
        (np.full(8, 0.5), 0.3, "accuracy", "--higher-is-better"),
        (np.linspace(0.6, 0.9, 8), 0.95, "rmse", "--lower-is-better"),
    ],
)
def test_scores_are_not_relabelled_as_a_metric_that_they_cannot_be(val, train, asked, remedy):
    curve = sized(val, train, metric="score").measured
    with pytest.raises(WrongMetric, match=remedy):
        orient(curve, ModelSettings(metric=asked))
    if remedy.startswith("--"):
        confirmed = orient(curve, ModelSettings(metric=asked, higher_is_better="higher" in remedy))
        assert confirmed.metric == identify(asked).name


@pytest.mark.parametrize(
    ("val", "train", "asked"),
    [(FALLING, FALLING - 5, "rmse"), (-FALLING, 5 - FALLING, "rmse"), (FALLING, 99, "accuracy")],
)
def test_scores_that_fit_the_metric_take_its_name(val, train, asked):
    curve = sized(val, train, metric="score").measured
    assert orient(curve, ModelSettings(metric=asked)).metric == identify(asked).name


def test_the_tolerance_does_not_shrink_to_nothing_with_a_loss():
    vanishing = np.array([0.06, 0.05, 0.03, 6e-4, 4e-5, 5e-5, 3e-5, 4.4e-5])
    assert sized(vanishing, sd=0, metric="loss").tolerance == pytest.approx(5e-5)
    exploded = np.array([1e9, 1e6, 1e3, 9, 3, 2, 1, 0.5])
    assert sized(exploded, sd=0, metric="mse").tolerance == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("val", "train", "asked", "verdict"),
    [
        (np.linspace(0.45, 0.35, 8), np.linspace(0.44, 0.34, 8), "accuracy", "getting_worse"),
        (np.linspace(0.45, 0.35, 8), None, "accuracy", "getting_worse"),
        (np.full(8, 0.40), 0.36, "accuracy", "converged"),
        (np.full(8, 50.0), 53.0, "rmse", "converged"),
    ],
)
def test_a_poor_curve_is_judged_in_the_metric_that_it_is_given(val, train, asked, verdict):
    curve = lcreport.size_curve(
        SIZES, None if train is None else folds(np.broadcast_to(train, 8)), folds(val)
    )
    lead = lcreport.build(curve, metric=asked).models[0].lead_curve
    assert (lead.metric.casefold(), lead.verdict) == (asked, verdict)
