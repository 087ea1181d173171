import math

import numpy as np
import pandas as pd
import pytest

from lcreport.base.errors import InputError
from lcreport.readers.arrays import iteration_curve, parameter_curve, size_curve

NAN = math.nan


def codes(curve):
    return [note.code for note in curve.notes]


def test_sizes_are_sorted_and_folds_paired():
    curve = size_curve(np.array([200, 100]), [[0.9, 0.8], [1, 0.9]], pd.DataFrame([[0.7, 0.8], [0.5, 0.6]]))
    assert [(p.x, p.folds, p.paired) for p in curve.points] == [(100, 2, True), (200, 2, True)]
    assert curve.points[1].val.sd == pytest.approx(np.std([0.7, 0.8], ddof=1))
    assert curve.notes == ()


def test_a_failed_size_is_dropped_and_a_failed_fold_leaves_both_sides():
    train = [[NAN] * 3, [0.9, 0.8, 0.7], [0.9, 0.85, 0.8]]
    curve = size_curve([10, 20, 30], train, [[NAN] * 3, [0.5, 0.6, 0.7], [0.7, NAN, 0.8]])
    assert [p.x for p in curve.points] == [20, 30]
    assert curve.points[-1].train.scores == (0.9, 0.8)
    assert codes(curve) == ["point_dropped", "folds_dropped"]


def test_failed_fits_recorded_as_zero_are_kept_with_a_note():
    curve = size_curve([10, 20], [[0, 0.9], [0.9, 0.8]], [[0, 0.6], [0.7, 0.8]], metric="accuracy")
    assert curve.points[0].val.scores == (0, 0.6)
    assert codes(curve) == ["zero_scores"]


def test_a_true_zero_is_no_failure():
    assert codes(size_curve([10, 20], [[1, 1], [1, 1]], [[0, 0.6], [0.7, 0.8]], metric="f1")) == []
    assert codes(size_curve([10, 20], [[0, 0], [0, 0]], [[0.1, 0.2], [0, 0.1]], metric="error")) == []


@pytest.mark.parametrize(("score", "expected"), [(0.93, ["identical_training_scores"]), (1.0, [])])
def test_identical_training_scores_matter_only_when_imperfect(score, expected):
    assert codes(size_curve([10, 20], [[score] * 3] * 2, [[0.5, 0.6, 0.7]] * 2)) == expected


def test_fractions_are_shares():
    assert size_curve([0.1, 0.5, 1], None, [1, 2, 3]).sizes_are_shares
    assert not size_curve([1, 2], None, [1, 2]).sizes_are_shares


def test_means_with_and_without_sds():
    bare = size_curve([1, 2], [0.9, 0.9], [0.5, 0.6], folds=10).points[0]
    assert (bare.folds, bare.val.sd) == (1, None)
    assumed = size_curve([1, 2], [0.9, 0.9], [0.5, 0.6], val_sd=[0.1, 0.1])
    assert (assumed.points[0].folds, codes(assumed)) == (5, ["folds_assumed"])
    stated = size_curve([1, 2], None, [0.5, 0.6], val_sd=[0.1, 0.1], folds=3)
    assert (stated.points[0].folds, codes(stated)) == (3, [])


def test_repeats_bad_sizes_and_unequal_folds():
    curve = size_curve(
        [5, 5, -1, 9], [[1, 2, 3]] * 4, [[1, 2], [3, 4], [5, 6], [7, 8]], fit_times=[[1, 3]] * 4
    )
    assert [(p.x, p.val.mean, p.paired, p.fit_seconds) for p in curve.points] == [
        (5, 1.5, False, 2),
        (9, 7.5, False, 2),
    ]
    assert set(codes(curve)) == {"size_invalid", "repeat_dropped", "folds_unpaired"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([10, 1, 5], [1, 5, 10]),
        ([3, None, 10], ["3", "None", "10"]),
        ([True, False, (8,)], ["True", "False", "(8,)"]),
    ],
)
def test_parameter_values_are_all_numbers_or_all_text(values, expected):
    assert [p.x for p in parameter_curve(values, None, [1, 2, 3]).points] == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda: size_curve([1, 2], [[1, 2]], [[1, 2], [3, 4]]),
        lambda: size_curve([1, 2], None, ["high", "low"]),
        lambda: size_curve(5, None, [1]),
        lambda: size_curve([1], [1], None),
        lambda: size_curve([1], None, [1], target="high"),
        lambda: size_curve(range(1, 10_002), None, range(10_001)),
        lambda: iteration_curve([1, 2, 3], [1]),
        lambda: iteration_curve([1, 2], steps=[1]),
        lambda: iteration_curve([]),
    ],
)
def test_bad_shapes(call):
    with pytest.raises(InputError):
        call()


def test_none_is_absent_and_infinity_is_nan():
    curve = iteration_curve([3, 2, 1.797e308], [None, 2, math.inf])
    assert np.isnan(curve.train.y[-1])
    assert curve.val.x.tolist() == [1, 2]


def test_shuffled_steps_are_no_restart():
    curve = iteration_curve([1, 3, 2], steps=[30, 10, 20])
    assert (curve.train.y.tolist(), curve.restarts, curve.notes) == ([3, 2, 1], (), ())
