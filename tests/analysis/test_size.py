import csv
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from size_curves import curve_of, example, folds, worked_table

from lcreport.analysis.size import reading as size
from lcreport.analysis.size.reading import read_size
from lcreport.core.results import Measure
from lcreport.core.settings import Rules


def gap_is_closing(evidence, tolerance):
    return bool(size._Figure.of(evidence.gap_closed, tolerance).clears_noise())


def val_is_gaining(evidence, tolerance):
    return bool(size._Figure.of(evidence.val_gain, tolerance).clears_noise())


def gap_is_unsettled(evidence, tolerance):
    return bool(size._Figure.of(evidence.gap, tolerance).is_unsettled(tolerance))


def gain_is_unsettled(evidence, tolerance):
    return bool(size._Figure.of(evidence.val_gain, tolerance).is_unsettled(tolerance))


PREDICATES = (
    size.gap_is_real,
    gap_is_closing,
    val_is_gaining,
    size.val_beats_train,
    gap_is_unsettled,
    gain_is_unsettled,
)


def read(*scores, **given):
    return read_size(curve_of(*scores, **given), Rules())


def without_training(curve, *indices):
    points = (replace(p, train=None, gap=None) if i in indices else p for i, p in enumerate(curve.points))
    return replace(curve, points=tuple(points))


@pytest.mark.parametrize(
    ("name", "verdict", "figures"),
    [
        ("Gradient boosting", "high_variance", (0.1690, 0.0170, 0.0157, 0.0318, 0.0113, 0.0281)),
        ("Random forest", "still_converging", (0.0647, 0.0089, 0.0366, 0.0133, 0.0383, 0.0141)),
        ("Linear SVM", "still_learning", (0.0033, 0.0159, 0.0041, 0.0283, 0.0648, 0.0177)),
        ("Ridge regression", "converged", (0.0031, 0.0105, 0.0014, 0.0198, -0.0008, 0.0139)),
        ("Logistic regression", "high_bias", (0.0037, 0.0110, 0.0018, 0.0192, 0.0007, 0.0114)),
    ],
)
def test_five_examples_give_their_verdicts_and_evidence(name, verdict, figures):
    reading = read_size(example(name), Rules())
    evidence = reading.evidence
    measures = (evidence.gap, evidence.gap_closed, evidence.val_gain)
    assert (reading.verdict, evidence.tail_from) == (verdict, 1600)
    assert [n for m in measures for n in (m.value, m.noise)] == pytest.approx(figures, abs=5.1e-5)


def test_five_examples_give_all_240_printed_figures():
    with Path(__file__).with_name("five_verdicts_tables.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    points = {(name, p.x): p for name in {row[0] for row in rows} for p in example(name).points}
    printed, ours = [], []
    for name, x, *figures in rows:
        point, decimals = points[name, float(x)], len(figures[0]) - 2
        printed += figures
        ours += [f"{n:.{decimals}f}" for s in (point.train, point.val, point.gap) for n in (s.mean, s.sd)]
    assert len(printed) == 240
    assert ours == printed


@pytest.mark.parametrize(
    ("name", "verdict"), [("variance-limited", "still_converging"), ("bias-limited", "high_bias")]
)
def test_one_run_is_read_against_the_tolerance_and_is_never_firm(name, verdict):
    reading = read_size(worked_table(name), Rules())
    assert (reading.verdict, reading.firm, reading.target_status) == (verdict, False, "missed")
    assert reading.evidence.gap.noise is reading.level.noise is None


@pytest.mark.parametrize(
    ("val", "train", "sd", "verdict", "holding"),
    [
        ([0.85, 0.80], [0.99, 0.99], 0.005, "getting_worse", {"gap_is_real"}),
        ([0.805, 0.80], [0.80, 0.80], 0.001, "converged", set()),  # a fall too small to matter
        ([0.80, 0.80], [0.809, 0.809], 0.001, "converged", set()),  # a gap too small to matter
        ([0.80, 0.80], [0.90, 0.90], 0.005, "high_variance", {"gap_is_real"}),
        ([0.80, 0.80], [0.95, 0.90], 0.005, "still_converging", {"gap_is_real", "gap_is_closing"}),
        ([0.80, 0.805], [0.80, 0.805], 0.001, "still_learning", {"val_is_gaining"}),
        ([0.80, 0.80], [0.75, 0.75], 0.005, "converged", {"val_beats_train"}),
        ([0.80, 0.80], [0.83, 0.83], 0.05, "inconclusive", {"gap_is_unsettled"}),
        ([0.77, 0.80], [0.80, 0.80], 0.05, "inconclusive", {"gain_is_unsettled"}),
        ([0.83, 0.80], None, 0.05, "inconclusive", {"gain_is_unsettled"}),
        ([0.80, 0.80], None, 0.005, "plateaued", set()),
        ([0.70, 0.80], None, 0.005, "still_learning", {"val_is_gaining"}),
    ],
)
def test_each_branch_and_the_tests_behind_it(val, train, sd, verdict, holding):
    reading = read(folds(val, sd), train and folds(train, 0))
    assert reading.verdict == verdict
    assert {test.__name__ for test in PREDICATES if test(reading.evidence, reading.tolerance)} == holding


@pytest.mark.parametrize(
    ("target", "status", "verdict"),
    [(0.7, "met", "converged"), (0.802, "too_close", "converged"), (0.9, "missed", "high_bias")],
)
def test_high_bias_needs_a_missed_target(target, status, verdict):
    reading = read(folds([0.8] * 3, 0.005), folds([0.8] * 3, 0), target=target)
    assert (reading.target_status, reading.verdict) == (status, verdict)


def test_sigma_sets_the_noise():
    curve = example("Random forest")
    assert read_size(curve, Rules(sigma=6)).verdict == "high_variance"


def test_a_verdict_near_its_threshold_is_tentative():
    far, near = (read(folds([0.8] * 4, 0.02), folds([0.8 + gap] * 4, 0)) for gap in (0.15, 0.019))
    assert (far.verdict, far.firm) == ("high_variance", True)
    assert (near.verdict, near.firm) == ("high_variance", False)


def test_high_bias_is_tentative_when_the_target_is_only_just_missed():
    scores = folds([0.8] * 4, 0.003), folds([0.8] * 4, 0)
    far, near = (read(*scores, target=target) for target in (0.9, 0.803))
    assert (far.verdict, far.firm, near.verdict, near.firm) == ("high_bias", True, "high_bias", False)


def test_means_with_sds_read_as_their_folds_do():
    val, train = [0.7, 0.76, 0.8, 0.82], [0.95] * 4
    saved = read(val, train, val_sd=[0.01] * 4, train_sd=[0] * 4, folds=5)
    whole = read(folds(val, 0.01), folds(train, 0))
    assert (saved.verdict, saved.firm) == (whole.verdict, whole.firm)
    assert saved.forecast.gain == pytest.approx(whole.forecast.gain)


def test_fewer_than_two_points_are_inconclusive():
    one = curve_of(folds([0.8], 0.01), target=0.7)
    reading = read_size(one, Rules())
    assert (reading.verdict, reading.evidence, reading.target_status) == ("inconclusive", None, "met")
    assert reading.level == Measure(pytest.approx(0.8), pytest.approx(0.02 / np.sqrt(5)))
    assert read_size(replace(one, points=()), Rules()).level is None


def test_the_tail_is_taken_where_training_was_scored():
    curve = example("Random forest")
    assert read_size(without_training(curve, 3), Rules()).evidence.tail_from == 2000
    for missing in ([7], range(7)):
        reading = read_size(without_training(curve, *missing), Rules())
        assert reading.evidence.gap is reading.evidence.gap_closed is None
        assert (reading.verdict, reading.forecast.more_data) == ("still_learning", "helps")


def test_a_reading_reads_as_itself():
    reading = read_size(example("Linear SVM"), Rules())
    assert read_size(reading, Rules()) == reading
