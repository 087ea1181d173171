import numpy as np
import pytest
from msgspec.structs import replace

import lcreport
from lcreport.analysis.training import trend
from lcreport.analysis.training.course import MIN_POINTS
from lcreport.analysis.training.reading import read_runs
from lcreport.arrange.orient import orient
from lcreport.core import codec
from lcreport.core.results import Mark
from lcreport.core.settings import ModelSettings
from lcreport.core.training import Divergence, IterationCurve
from lcreport.core.values import Series

NAN = np.nan
T = np.linspace(0, 1, 100)
FALLING = 0.1 + np.exp(-3 * T)
SETTLED = 0.4 + np.exp(-20 * T)
TURNING = SETTLED + np.maximum(0, T - 0.4) / 2
SHAPES = [
    (FALLING, FALLING + 0.1, "still_improving"),
    (FALLING, SETTLED, "plateaued"),
    (FALLING, TURNING, "overfitting"),
    (TURNING - 0.1, TURNING, "getting_worse"),
    (FALLING, None, "still_improving"),
    (SETTLED, None, "plateaued"),
    (TURNING, None, "getting_worse"),
    (None, FALLING, "still_improving"),
    (None, TURNING, "getting_worse"),
]


def series(values):
    if values is None or isinstance(values, Series):
        return values
    return Series(np.arange(1.0, len(values) + 1), np.array(values, dtype=float))


def read(train, val, metric="loss", train_metric=None, **given):
    settings = ModelSettings(**given)
    curve = IterationCurve(
        metric=metric,
        is_loss=metric == "loss",
        train_metric=train_metric,
        train=series(train),
        val=series(val),
    )
    return read_runs([orient(curve, settings)], settings)[0]


def noisy(values, sd=0.005, seed=0):
    return None if values is None else values + np.random.default_rng(seed).normal(0, sd, len(values))


@pytest.mark.parametrize(("train", "val", "verdict"), SHAPES)
@pytest.mark.parametrize(
    ("metric", "scale", "shift"),
    [("loss", 1, 0), ("loss", 1e-6, 0), ("loss", 1e9, 0), ("loss", 1, -2), ("accuracy", -0.5, 1)],
)
def test_shapes_read_alike_at_any_scale_and_in_either_direction(train, val, verdict, metric, scale, shift):
    sides = [None if side is None else scale * noisy(side) + shift for side in (train, val)]
    reading = read(*sides, metric)
    assert (reading.verdict, reading.firm) == (verdict, True)
    if verdict in ("overfitting", "getting_worse"):
        assert 25 <= reading.onset <= 45
    else:
        assert reading.onset is None


def test_the_predicates_say_what_was_tested():
    evidence = read(FALLING, TURNING).evidence
    assert trend.turned(evidence) and trend.train_kept_improving(evidence)
    assert trend.clears(evidence.train_gain) and not trend.is_improving(evidence)
    assert evidence.val_setback.value == pytest.approx(TURNING[-1] - TURNING.min())
    assert evidence.train_gain_since_best.value == pytest.approx(FALLING[TURNING.argmin()] - FALLING[-1])


@pytest.mark.parametrize("count", [12, 40, 300])
def test_noisy_plateaus_are_seldom_called_overfitting(count):
    t = np.linspace(0, 1, count)
    verdicts = [read(np.exp(-t), noisy(1 + np.exp(-20 * t), 0.05, seed)).verdict for seed in range(500)]
    assert verdicts.count("overfitting") <= 10
    assert verdicts.count("plateaued") + verdicts.count("inconclusive") >= 475


def test_a_tolerance_that_is_set_counts():
    assert read(FALLING, TURNING, tolerance=2).verdict == "plateaued"
    creeping = SETTLED - 0.002 * T
    assert read(FALLING, creeping).verdict == "plateaued"
    assert read(FALLING, creeping, tolerance=1e-4).verdict == "still_improving"


def test_a_gain_that_is_nothing_beside_the_progress_is_a_plateau():
    tail = 3 + 0.25 * (1 - T)
    assert read(None, tail).verdict == "still_improving"
    assert read(None, tail + 100 * np.exp(-14 * T)).verdict == "plateaued"


def test_noise_is_judged_where_it_occurs():
    calming = 1.3 - 0.3 * T[::4] + noisy(np.zeros(25), 1) * np.where(T[::4] < 0.5, 0.2, 0.003)
    assert read(None, calming).verdict == "still_improving"
    fraying = 0.4 + T[::4] + noisy(np.zeros(25), 1) * np.where(T[::4] < 0.5, 0.01, 0.15)
    assert read(FALLING[::4], fraying).verdict == "overfitting"


def test_a_plain_turn_in_five_epochs_is_read_tentatively():
    reading = read([0.5, 0.3, 0.2, 0.1, 0.05], [0.45, 0.38, 0.42, 0.55, 0.58])
    assert (reading.verdict, reading.onset, reading.firm) == ("overfitting", 2, False)


def test_early_stopping_is_replayed_on_raw_values():
    losses = [1, 0.9, 0.8, 0.7, 0.8, 0.8, 0.8, 0.8, 0.8, 0.8]
    reading = read(None, losses, patience=3)
    assert reading.best == reading.early_stop.best == Mark(4, 0.7)
    assert (reading.early_stop.x, reading.early_stop.saves) == (7, pytest.approx(0.3))
    assert read(None, losses, patience=6).early_stop.x == 10
    assert read(None, losses, patience=7).early_stop is None


def test_early_stopping_can_miss_a_later_best_and_ties_go_to_the_first():
    reading = read(None, [1, 0.5, 0.5, 0.6, 0.2, 0.2], patience=2)
    assert (reading.early_stop.x, reading.early_stop.best) == (4, Mark(2, 0.5))
    assert (reading.best, reading.last) == (Mark(5, 0.2), Mark(6, 0.2))


def test_each_series_is_read_on_its_own_steps():
    reading = read(FALLING, Series(np.arange(20.0, 101, 20), TURNING[19::20]))
    assert (reading.verdict, reading.onset, reading.firm) == ("overfitting", 40, False)


def test_validation_that_is_all_nan_means_training_alone():
    reading = read(FALLING, [NAN] * 100, target=0.5)
    assert (reading.verdict, reading.best.x) == ("still_improving", 100)
    assert reading.target_status is reading.early_stop is reading.evidence.val_gain is None


def test_nan_between_evaluations_is_no_divergence():
    val = np.where(np.arange(100) % 7 == 0, FALLING, NAN)
    assert read(FALLING, val).verdict == "still_improving"


def test_validation_below_training_is_no_fault():
    assert read(FALLING + 0.3, FALLING).verdict == "still_improving"


@pytest.mark.parametrize("train_metric", ["loss", "energy"])
def test_training_in_another_metric_keeps_its_own_direction(train_metric):
    assert read(FALLING, 1 - TURNING / 2, "accuracy", train_metric).verdict == "overfitting"


@pytest.mark.parametrize(
    ("train", "val", "divergence"),
    [
        ([1, 0.5, NAN, NAN], None, Divergence(3, "train", "not_finite")),
        ([1, 0.8, 0.7], [1, 0.9, NAN], Divergence(3, "val", "not_finite")),
        ([NAN, NAN], [NAN, NAN], Divergence(1, "train", "not_finite")),
        (None, [NAN], Divergence(1, "val", "not_finite")),
        ([*FALLING, 1e4], None, Divergence(101, "train", "blew_up")),
        (FALLING, [*FALLING[:97], 5, 80, 900], Divergence(98, "val", "blew_up")),
        (noisy(np.where(T < 0.5, SETTLED, 1.4)), None, Divergence(51, "train", "blew_up")),
    ],
)
def test_divergence(train, val, divergence):
    reading = read(train, val)
    assert (reading.verdict, reading.divergence) == ("diverged", replace(divergence, metric="Loss"))


def test_accuracy_that_falls_to_chance_diverged():
    assert read(np.where(T < 0.6, 1.5 - SETTLED - 0.2, 0.1), None, "accuracy").verdict == "diverged"


def test_a_run_that_recovered_did_not_diverge():
    train = FALLING.copy()
    train[30:33], train[50] = 1e6, NAN
    assert read(train, None).verdict == "still_improving"


def test_validation_that_climbs_past_its_start_is_overfitting():
    reading = read([0.3, 0.15, 0.08, 0.04, 0.02], [0.2, 0.25, 0.4, 0.6, 0.9])
    assert (reading.verdict, reading.onset) == ("overfitting", 1)


@pytest.mark.parametrize("count", range(MIN_POINTS))
def test_too_few_points_are_inconclusive(count):
    reading = read(FALLING[:count], FALLING[:count])
    assert (reading.verdict, reading.firm, reading.evidence) == ("inconclusive", False, None)
    assert reading.best == (Mark(count, FALLING[count - 1]) if count else None)


def test_a_constant_loss_never_learnt():
    assert read([0.7] * 500, [0.7] * 500).verdict == "never_learnt"


def test_target_status_is_of_the_best_value():
    best = noisy(TURNING).min()
    statuses = [
        read(FALLING, noisy(TURNING), target=target).target_status for target in (0.5, best - 0.002, 0.3)
    ]
    assert statuses == ["met", "too_close", "missed"]


def test_a_reading_reads_as_itself():
    reading = read(noisy(FALLING), noisy(TURNING), target=0.5)
    assert codec.encode(read_runs([reading], ModelSettings())[0]) == codec.encode(reading)


def test_a_loss_that_falls_below_zero_ever_faster_has_diverged():
    t = np.arange(1, 61)
    assert lcreport.iteration_curve(-3e4 * t**2, -6e4 * t**2).verdict == "diverged"
    assert (
        lcreport.iteration_curve(-0.001 - 3 * np.log(t), -0.002 - 2.9 * np.log(t)).verdict
        == "still_improving"
    )
