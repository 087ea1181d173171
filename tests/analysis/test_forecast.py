import json

import numpy as np
import pytest
from msgspec.structs import replace
from size_curves import CASES, SIZES, curve_of, example, folds, worked_table

from lcreport.analysis.forecast import estimate, forecast_of
from lcreport.analysis.size.reading import read_size
from lcreport.base.errors import InputError
from lcreport.core.readings import RowsToTarget
from lcreport.core.settings import Rules

RISING = 0.95 - 3 * SIZES**-0.4


def width(answer):
    return answer.high - answer.low


def random_scores(seed):
    """Sizes, validation and training within 0 to 1: rising, flat or falling, on any grid and folds."""
    rng = np.random.default_rng(seed)
    spacing = rng.choice([np.linspace, np.geomspace])
    sizes = np.unique(
        spacing(rng.integers(10, 900), rng.integers(2000, 10**5), rng.choice([3, 5, 8, 60])).round()
    )
    decay = (sizes / sizes[0])[:, None] ** -rng.uniform(0.1, 1)
    limit, shape = rng.uniform(0.1, 1.05), (len(sizes), rng.choice([1, 3, 5]))
    noise = rng.choice([0, 0.002, 0.03]) * rng.standard_normal((2, *shape))
    val = limit - rng.choice([-0.1, 0, 0.1, 0.4]) * decay + noise[0]
    train = limit + rng.choice([0, 0.2]) * decay + noise[1]
    return sizes, val.clip(0, 1), train.clip(0, 1) if rng.random() < 0.75 else None


def conclusions(reading):
    """What is said, and the figures that carry no unit of the metric."""
    forecast = reading.forecast
    rows = forecast.rows_to_target
    exponent = forecast.power_law and forecast.power_law.exponent
    words = [reading.verdict, reading.firm, reading.target_status, forecast.more_data]
    figures = [rows.value, rows.low, rows.high, forecast.gain / reading.tolerance, exponent]
    return words, np.array(figures, float)


def assert_same_conclusions(first, second):
    (words, figures), (other_words, other_figures) = conclusions(first), conclusions(second)
    assert words == other_words
    np.testing.assert_allclose(figures, other_figures, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("seed", range(60))
def test_ranges_hold_their_value_keep_to_bounds_and_never_narrow(seed):
    sizes, val, train = random_scores(seed)
    curve = curve_of(val, train, sizes, metric=("accuracy", "error rate", "rmse")[seed % 3])
    path = forecast_of(curve, Rules(forecast_at=tuple(np.geomspace(1.001, 32, 80) * sizes[-1]))).at
    assert all(0 <= e.low <= e.value <= e.high <= (curve.bounds[1] or np.inf) for e in path)
    assert np.diff([width(e) for e in path]).min() > -1e-12
    assert estimate(curve, sizes[-1]).value == pytest.approx(val[-1].mean())
    assert np.abs(np.diff([e.value for e in path])).max() < 0.2 * width(path[-1])


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("factor", [1e-6, 1e9, -1, -250])
def test_scaling_or_negating_changes_no_conclusion(seed, factor):
    sizes, val, train = random_scores(seed)

    def read(k):
        given = {
            "higher_is_better": k > 0,
            "target": (val[-1].mean() + 0.017) * k,
            "tolerance": 0.01 * abs(k),
        }
        return read_size(
            curve_of(val * k, None if train is None else train * k, sizes, "quality", **given), Rules()
        )

    assert_same_conclusions(read(factor), read(1))


@pytest.mark.parametrize("seed", range(20))
def test_accuracy_percent_and_error_rate_agree(seed):
    sizes, val, train = random_scores(seed)

    def read(metric, convert):
        scores = convert(val), None if train is None else convert(train)
        target = convert(min(val[-1].mean() + 0.017, 0.999))
        return read_size(curve_of(*scores, sizes, metric, target=target), Rules())

    accuracy = read("accuracy", lambda score: score)
    assert_same_conclusions(read("accuracy", lambda score: 100 * score), accuracy)
    assert_same_conclusions(read("error rate", lambda score: 1 - score), accuracy)


def test_sizes_may_be_shares():
    rows, shares = (forecast_of(curve_of(RISING, sizes=s), Rules()) for s in (SIZES, SIZES / 3200))
    assert [e.x for e in shares.at] == [2, 4, 10]
    assert [e.value for e in shares.at] == pytest.approx([e.value for e in rows.at])


@pytest.mark.parametrize("exponent", [0.2, 0.5, 0.8])
def test_a_noisy_power_law_lands_in_the_range(exponent):
    rng = np.random.default_rng(0)
    errors = 0.1 + 0.08 * (np.append(SIZES, 12_800) / 3200) ** -exponent
    val = errors[:-1, None] + rng.normal(0, 0.008, (5, 5))
    answer = estimate(
        curve_of(val, folds([0.04, 0.06, 0.07, 0.08, 0.085], 0.002), metric="error rate"), 12_800
    )
    assert answer.low < errors[-1] < answer.high < 0.2
    assert abs(answer.value - errors[-1]) < (errors[-2] - errors[-1]) / 2


@pytest.mark.parametrize("exponent", [0.03, 0.07, 0.15])
def test_a_smooth_straight_line_in_log_loss_keeps_its_slope(exponent):
    """As fine-tuning curves do."""
    sizes = 200 * 2.0 ** np.arange(11)
    loss = 3 * (sizes / 200) ** -exponent
    answer = estimate(curve_of(loss[:8, None], sizes=sizes[:8], metric="loss"), sizes[-1])
    assert answer.low < loss[-1] < answer.high
    assert loss[7] - answer.value == pytest.approx(loss[7] - loss[-1], rel=0.15)


@pytest.mark.parametrize("unit", ["parameters", "tokens", "compute"])
def test_the_unit_of_size_drops_out(unit):
    other = replace(curve_of(RISING, sizes=SIZES * 1e15), x_name=unit)
    assert estimate(other, 12_800e15).value == pytest.approx(estimate(curve_of(RISING), 12_800).value)


def test_a_curve_that_gained_at_every_size_is_not_forecast_to_get_worse():
    val, train = folds([0.637, 0.277, 0.115, 0.104], 0.003), folds([0.606, 0.266, 0.086, 0.077], 0.004)
    curve = curve_of(val, train, np.array([310, 610, 1210, 2410]), metric="loss")
    path = [estimate(curve, 2410 * times).value for times in (1, 1.3, 2, 4, 10, 32)]
    assert path == sorted(path, reverse=True)
    assert path[-1] < path[0]


def test_less_evidence_gives_a_wider_range():
    val, train = folds(RISING, 0.005), folds([0.95] * 5, 0.002)
    full = width(estimate(curve_of(val, train), 12_800))
    assert width(estimate(curve_of(val[:, 2], train[:, 2]), 12_800)) > full
    assert width(estimate(curve_of(val[2:], train[2:]), 12_800)) > full


def test_a_wild_first_point_does_not_carry_the_forecast_off():
    calm, wild = (
        estimate(curve_of([first, *RISING[1:]], metric="r2"), 12_800) for first in (RISING[0], -1e12)
    )
    assert calm.low < wild.value < calm.high


def test_advice_on_more_data():
    advice = [forecast_of(example(name), Rules()).more_data for name in ("Random forest", "Ridge regression")]
    assert advice == ["helps", "little"]
    assert forecast_of(replace(example("Random forest"), tolerance=0.1), Rules()).more_data == "little"
    assert forecast_of(replace(example("Random forest"), tolerance=0.035), Rules()).more_data == "unclear"


def test_a_model_near_perfect_gains_little():
    saved = json.loads((CASES / "six-models/digits_svc.json").read_text())
    sizes, train, val = (value for value in saved.values() if isinstance(value, list))
    assert forecast_of(curve_of(val, train, sizes), Rules()).more_data == "little"


def test_data_brings_only_the_variance_limited_table_to_its_target():
    variance, bias = (forecast_of(worked_table(f"{name}-limited"), Rules()) for name in ("variance", "bias"))
    assert variance.more_data == "helps"
    assert variance.rows_to_target.low < 85_900 < 2.5 * variance.rows_to_target.value
    assert (bias.more_data, bias.rows_to_target) == ("little", RowsToTarget())


def test_rows_to_target_are_where_the_range_crosses_it():
    curve = replace(example("Random forest"), target=0.9)
    rows = forecast_of(curve, Rules()).rows_to_target
    assert 3200 <= rows.low < rows.value < rows.high
    assert [estimate(curve, rows.value).value, estimate(curve, rows.high).low] == pytest.approx([0.9, 0.9])


@pytest.mark.parametrize("target", [None, 0.86])
def test_no_rows_are_needed_without_an_unmet_target(target):
    assert (
        forecast_of(replace(example("Random forest"), target=target), Rules()).rows_to_target
        == RowsToTarget()
    )


def test_sizes_asked_for_join_the_usual_ones_if_in_reach():
    forecast = forecast_of(curve_of(RISING), Rules(forecast_at=(102_401, 102_400, 6400, 5000, 3200, 10)))
    assert [e.x for e in forecast.at] == [5000, 6400, 12_800, 32_000, 102_400]
    assert forecast.at[0] == estimate(curve_of(RISING), 5000)


@pytest.mark.parametrize("at", [3199, 102_401, float("nan")])
def test_a_size_out_of_reach_is_refused(at):
    with pytest.raises(InputError, match=r"from 3,200, the largest measured, to 102,400"):
        estimate(curve_of(RISING), at)


def test_two_sizes_give_no_forecast():
    assert forecast_of(curve_of(RISING[:2]), Rules()) is None
    with pytest.raises(InputError, match="needs 3 training sizes, and this curve has 2"):
        estimate(curve_of(RISING[:2]), 6400)
