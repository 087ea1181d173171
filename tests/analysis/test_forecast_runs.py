import numpy as np
import pytest

from lcreport.analysis.forecast import MIN_EVALUATIONS, run_outlook
from lcreport.arrange.orient import orient
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.core.values import Series

STEPS = np.arange(1.0, 41)
FALLING = 0.5 + 2 * STEPS**-0.5


def run_of(val, train=None, steps=STEPS, metric="loss", rates=None, **settings):
    train, val, rates = (
        None if y is None else Series(steps, np.array(y, float)) for y in (train, val, rates)
    )
    return orient(
        IterationCurve(metric=metric, train=train, val=val, schedule=rates), ModelSettings(**settings)
    )


def at_budget(curve, budget=100):
    return run_outlook(curve, budget).at([budget])[0]


def figures(estimate):
    return np.array([estimate.low, estimate.value, estimate.high])


def random_run(seed):
    """Steps, validation and training within 0 to 1, learning rates and a budget: rising, flat or falling."""
    rng = np.random.default_rng(seed)
    steps = rng.choice([0, 1, 40]) + rng.choice([1.0, 250.0]) * np.arange(rng.choice([5, 9, 60, 3000]))
    decay = np.arange(1, len(steps) + 1) ** -rng.uniform(0.1, 1)
    limit, noise = rng.uniform(0.1, 1.05), rng.choice([0, 0.002, 0.03]) * rng.standard_normal((2, len(steps)))
    val = limit - rng.choice([-0.1, 0, 0.1, 0.4]) * decay + noise[0]
    train = limit - rng.choice([0, 0.2]) * decay + noise[1]
    budget = steps[-1] * rng.choice([1.01, 2, 5, 500])
    rates = 1 - steps / budget if rng.random() < 0.5 else None
    return steps, val.clip(0, 1), train.clip(0.02, 0.98) if rng.random() < 0.75 else None, rates, budget


@pytest.mark.parametrize("seed", range(60))
def test_paths_start_at_the_best_so_far_only_improve_and_keep_to_bounds(seed):
    steps, val, train, rates, budget = random_run(seed)
    curve = run_of(val, train, steps, ("accuracy", "error rate", "rmse", "reward")[seed % 4], rates)
    path = np.array([figures(e) for e in run_outlook(curve, budget).at(np.geomspace(steps[-1], budget, 80))])
    low, high = curve.bounds
    assert path[0] == pytest.approx([curve.sign * (curve.sign * val).max()] * 3)
    assert (np.diff(path, axis=1) >= 0).all()
    assert (curve.sign * np.diff(path, axis=0) > -1e-12).all()
    assert (low is None or path.min() >= low) and (high is None or path.max() <= high)
    assert np.diff(path[:, 2] - path[:, 0]).min() > -1e-12
    assert np.abs(np.diff(path[:, 1])).max() <= 0.2 * abs(path[-1, 1] - path[0, 1]) + 1e-12


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("factor", [1e-6, 1e9, -1, -250])
def test_scaling_or_negating_the_metric_does_the_same_to_the_forecast(seed, factor):
    steps, val, train, rates, budget = random_run(seed)

    def forecast(k):
        scaled = val * k, None if train is None else train * k
        curve = run_of(*scaled, steps, "quality", rates, higher_is_better=k > 0, tolerance=0.01 * abs(k))
        return np.sort(figures(at_budget(curve, budget)) / k)

    np.testing.assert_allclose(forecast(factor), forecast(1), rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_accuracy_percent_and_error_rate_agree(seed):
    steps, val, train, rates, budget = random_run(seed)

    def forecast(metric, convert):
        curve = run_of(convert(val), None if train is None else convert(train), steps, metric, rates)
        return figures(at_budget(curve, budget))

    accuracy = forecast("accuracy", lambda score: score)
    np.testing.assert_allclose(forecast("accuracy", lambda score: 100 * score), 100 * accuracy, rtol=1e-5)
    np.testing.assert_allclose(1 - forecast("error rate", lambda score: 1 - score)[::-1], accuracy, rtol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_the_units_of_steps_and_of_the_learning_rate_drop_out(seed):
    steps, val, train, rates, budget = random_run(seed)
    epochs = run_of(val, train, steps, "accuracy", rates)
    tokens = run_of(val, train, steps * 3e7, "accuracy", None if rates is None else rates * 3e-4)
    np.testing.assert_allclose(figures(at_budget(tokens, budget * 3e7)), figures(at_budget(epochs, budget)))


@pytest.mark.parametrize("exponent", [0.3, 0.5, 0.8])
def test_a_noisy_power_law_lands_in_the_range(exponent):
    steps = np.arange(1.0, 101)
    loss = (0.5 + 2 * steps**-exponent) * np.random.default_rng(0).normal(1, 0.003, 100)
    answer = at_budget(run_of(loss[:40]))
    assert answer.low < loss.min() < answer.high < loss[:40].min()
    assert abs(answer.value - loss.min()) < (loss[:40].min() - loss.min()) / 2


def test_a_longer_budget_buys_more():
    ends = [at_budget(run_of(FALLING), budget) for budget in (42, 60, 100, 400)]
    assert (np.diff([[end.value, end.low] for end in ends], axis=0) < 0).all()


def test_an_overfitting_run_is_not_expected_to_beat_its_best():
    val = FALLING + 0.03 * STEPS
    assert at_budget(run_of(val, FALLING)).value == pytest.approx(val.min(), rel=0.005)


def test_a_noisy_plateau_gains_more_where_the_rate_is_being_annealed():
    val = (0.5 + 2 * STEPS**-1.5) * np.random.default_rng(0).normal(1, 0.01, 40)
    cosine = at_budget(run_of(val, rates=1 + np.cos(np.pi * STEPS / 100)))
    constant = at_budget(run_of(val, rates=np.ones(40)))
    assert cosine.value < constant.value


def test_twice_the_steps_of_a_spent_schedule_mean_that_schedule_stretched():
    def annealed(length):
        rates = (1 + np.cos(np.pi * np.arange(length) / length)) / 2
        return (0.5 + 2 * np.cumsum(rates) ** -0.5) * (1 + 0.4 * rates), rates

    loss, rates = annealed(40)
    answer = at_budget(run_of(loss, rates=rates), 80)
    assert answer.low < annealed(80)[0].min() < answer.high < loss.min()


def test_a_wild_value_does_not_carry_the_forecast_off():
    calm, wild = (at_budget(run_of([first, *FALLING[1:]])) for first in (FALLING[0], 1e30))
    assert calm.low < wild.value < calm.high


def test_training_stands_in_for_missing_validation():
    assert at_budget(run_of(None, FALLING)) == at_budget(run_of(FALLING))


def test_values_that_are_not_finite_are_skipped():
    gaps = np.where(STEPS % 7 == 0, np.nan, FALLING)
    kept = np.isfinite(gaps)
    assert at_budget(run_of(gaps)) == at_budget(run_of(FALLING[kept], steps=STEPS[kept]))


@pytest.mark.parametrize("budget", [40, 30])
def test_a_spent_budget_buys_nothing(budget):
    assert figures(at_budget(run_of(FALLING), budget)).tolist() == [FALLING[-1]] * 3


def test_too_few_evaluations_give_no_forecast():
    few = MIN_EVALUATIONS - 1
    assert run_outlook(run_of(FALLING[:few], steps=STEPS[:few]), 100) is None
    assert run_outlook(run_of(np.full(40, np.nan)), 100) is None
    assert run_outlook(IterationCurve(), 100) is None
