import numpy as np
import pytest

from lcreport.analysis.stats.smoothing import scatter, smooth
from lcreport.core.values import Series


def series(values):
    return Series(np.arange(len(values), dtype=float), np.array(values, dtype=float))


@pytest.mark.parametrize(
    "values",
    [
        [],
        [1.0],
        [3, 1, 2, 1, 3],
        [0.25] * 40,
        1 / np.arange(1, 151),
        np.exp(-np.arange(40) / 4) + np.arange(40) / 100,
        np.repeat([1, 0.5, 0.2], 20) - np.arange(60) / 1000,
    ],
)
def test_short_and_noise_free_series_come_back_as_they_are(values):
    assert smooth(series(values)) == series(values)


@pytest.mark.parametrize("count", [60, 201, 5000, 1_000_000])
def test_the_line_follows_a_slope_to_both_ends(count):
    truth = np.linspace(3, 1, count)
    line = smooth(series(truth + np.random.default_rng(0).normal(0, 0.05, count)))
    assert len(line.x) <= 250 and (np.diff(line.x) > 0).all()
    assert (line.x[0], line.x[-1]) == (0, count - 1)
    assert np.abs(line.y - np.interp(line.x, np.arange(count), truth)).max() < 0.08


@pytest.mark.parametrize("count", [50, 100_000])
@pytest.mark.parametrize("at", [25, -2, -1])
def test_spikes_and_gaps_do_not_move_the_line(count, at):
    values = 1 + np.random.default_rng(0).normal(0, 0.01, count)
    values[at], values[10] = 1e6, np.nan
    assert np.abs(smooth(series(values)).y - 1).max() < 0.04


def test_a_steep_start_and_a_drop_keep_their_shape():
    steps = np.arange(150)
    truth = 5 * np.exp(-steps / 3) + np.where(steps < 90, 1, 0.5)
    line = smooth(series(truth + np.random.default_rng(0).normal(0, 0.01, 150)))
    assert np.abs(line.y - truth).max() < 0.06


def test_a_wild_first_value_does_not_lift_the_second():
    values = np.linspace(1, 2, 30) + np.random.default_rng(0).normal(0, 0.05, 30)
    values[0] = 9
    assert smooth(series(values)).y[:2] == pytest.approx([9, 1], abs=0.15)


def test_scatter_is_the_sd_of_the_noise():
    assert scatter(np.random.default_rng(0).normal(5, 0.3, 5000)) == pytest.approx(0.3, rel=0.05)
