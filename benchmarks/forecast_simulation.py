"""Simulated curves, and real ones in disguise. They keep the networks from learning the real workloads by heart."""

import dataclasses

import numpy as np
from forecast_data import SEEDS, Run
from numpy.random import Generator

from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, Series

STEPS = 240
TIMES = np.arange(1, STEPS + 1) / STEPS
LOSS = {"higher_is_better": False, "bounds": (0.0, None)}
ACCURACY = {"higher_is_better": True, "bounds": (0.0, 1.0)}


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def one_of(rng: Generator, *options):
    """An option that is listed twice is twice as likely."""
    return options[rng.integers(len(options))]


def draw_rates(rng: Generator) -> Floats:
    """A learning rate at each of `TIMES`, as a share of its peak."""
    end = one_of(rng, 0, 0, 0.01, 0.1)
    match rng.choice(7, p=[0.2, 0.3, 0.14, 0.14, 0.1, 0.07, 0.05]):
        case 0:  # constant
            rates = np.ones(STEPS)
        case 1:  # cosine
            rates = end + (1 - end) * (1 + np.cos(np.pi * TIMES)) / 2
        case 2:  # linear or polynomial
            rates = end + (1 - end) * (1 - TIMES) ** one_of(rng, 1, 1, 0.9, 2)
        case 3:  # steps
            drops = one_of(
                rng,
                (0.5, 0.75),
                (0.33, 0.67, 0.9),
                (0.3, 0.6, 0.8),
                (0.67, 0.9),
                np.sort(rng.uniform(0.2, 0.95, 2)),
            )
            rates = one_of(rng, 0.1, 0.1, 0.2, 0.5) ** np.searchsorted(drops, TIMES)
        case 4:  # stable, then a cool-down
            rates = end + (1 - end) * np.minimum(1, (1 - TIMES) / rng.uniform(0.1, 0.6))
        case 5:  # exponential or inverse square root
            rates = one_of(rng, rng.uniform(0.01, 0.3) ** TIMES, (1 + rng.uniform(10, 50) * TIMES) ** -0.5)
        case _:  # cosine with restarts
            rates = 0.01 + (1 + np.cos(np.pi * ((TIMES - TIMES[0]) * rng.integers(2, 5) % 1))) / 2
    warm_up = one_of(rng, 0, 0, 0, 0, 0.02, 0.02, 0.05, 0.05, 0.1, 0.3)
    return rates * np.minimum(1, TIMES / warm_up) if warm_up else rates


def draw_losses(rng: Generator, rates: Floats) -> Floats:
    """Validation loss under these rates, over a floor of 1.

    The loss falls as a power of the summed rate. On top lies an excess that follows the recent rate, and
    that annealing therefore gives back.
    """
    done = np.cumsum(rates ** rng.uniform(0.5, 1)) / STEPS
    onset = log_uniform(rng, 0.002, 0.15) if rng.random() < 0.85 else log_uniform(rng, 0.1, 10)
    sharpness = one_of(rng, 1, 1, 2, 3)
    left = (1 + (done / onset) ** sharpness) ** (-log_uniform(rng, 0.25, 1.5) / sharpness)
    if rng.random() < 0.15:  # a plateau, and then a second descent
        second = 1 / (1 + (done / log_uniform(rng, 0.03, 0.7)) ** rng.uniform(3, 8))
        left += rng.uniform(0.1, 0.7) * (second - left)
    memory = np.exp(-TIMES / log_uniform(rng, 0.003, 0.08))
    heat = np.convolve(rates ** rng.uniform(0.5, 1), memory)[:STEPS] / np.cumsum(memory)
    overfit = one_of(rng, 0, log_uniform(rng, 0.01, 0.6)) * (1.5 * done) ** rng.uniform(0.7, 2)
    if rng.random() < 0.06:  # it never learns
        left, heat, overfit = np.ones(STEPS), np.ones(STEPS), 0
    excess = log_uniform(rng, 0.01, 1.2)
    loss = (1 + log_uniform(rng, 1.5, 30) * left) * (1 + excess * heat)
    for spike in rng.random(rng.integers(1, 4) if rng.random() < 0.2 else 0):
        fading = np.exp(-abs(TIMES - spike) / log_uniform(rng, 0.005, 0.2))
        loss *= np.exp((spike < TIMES) * log_uniform(rng, 0.1, 3) * fading)
    noise = (excess + 0.02) * log_uniform(rng, 0.004, 0.3) * (np.sqrt(heat) + 0.1)
    return (loss + overfit * rng.random()) * np.exp(noise * _draw_noise(rng))


def _draw_noise(rng: Generator) -> Floats:
    """Heavy-tailed, drifting, and further upwards than downwards."""
    noise = np.convolve(rng.standard_t(5, STEPS + 20), rng.uniform(0, 0.7) ** np.arange(21), "valid")
    return (noise + 0.15 * noise.clip(min=0) ** 2).clip(-4, 12)


def simulate_run(rng: Generator, doubled: bool) -> IterationCurve:
    """A run under a common schedule.

    With `doubled`, its first half is a whole run that went through the schedule twice as fast. The second
    half then shows what training it again, with twice the steps, would buy.
    """
    rates, seed = draw_rates(rng), rng.integers(2**32)
    losses = draw_losses(np.random.default_rng(seed), rates)
    if doubled:
        half = STEPS // 2
        rates = np.concatenate([rates[1::2], rates[half:]])
        losses[:half] = draw_losses(np.random.default_rng(seed), rates)[:half]
    metric = one_of(rng, LOSS, ACCURACY)
    if metric is ACCURACY:
        above_chance = one_of(rng, 1, 0.9, 0.5)
        losses = 1 + above_chance * np.expm1(-log_uniform(rng, 0.03, 0.9) * losses / above_chance)
    every = one_of(rng, 1, 2, 3, 4, 6, 8)
    val, schedule = (Series(TIMES[every - 1 :: every], y[every - 1 :: every]) for y in (losses, rates))
    return IterationCurve(val=val, schedule=schedule, tolerance=0.01, **metric)


def disguise_run(curve: IterationCurve, rng: Generator) -> IterationCurve:
    """The same story at another pace, with larger or smaller gains, as a loss or as an accuracy."""
    perfect = (curve.bounds[1] or 100.0) if curve.higher_is_better else 0.0
    log_errors = np.log(np.maximum(abs(perfect - curve.val.y) / (perfect or 1), 1e-4))
    errors = np.exp(np.minimum(log_uniform(rng, 0.3, 2.5) * (log_errors - np.nanmin(log_errors)), 50))
    metric = one_of(rng, LOSS, ACCURACY)
    values = errors if metric is LOSS else 1 / (1 + log_uniform(rng, 0.03, 2) * errors)
    steps = (curve.val.x / curve.val.x[-1]) ** log_uniform(rng, 0.75, 1.33)
    schedule = curve.schedule and Series(steps, curve.schedule.y)
    return IterationCurve(val=Series(steps, values), schedule=schedule, tolerance=0.01, **metric)


def simulate_scaling(rng: Generator) -> tuple[Floats, Floats]:
    """Sizes and errors of a deep network: a slow start, then a power law whose slope wanders, perhaps a floor."""
    stride = one_of(rng, 0.15, 0.25, 0.5, 1, 1, 1)
    doublings = np.arange(0, rng.uniform(7, 14), stride)
    knee, sharpness, exponent = rng.uniform(-4, 11), log_uniform(rng, 0.25, 2), log_uniform(rng, 0.03, 0.7)
    left = (1 + 2 ** ((doublings - knee) * sharpness)) ** (-exponent / sharpness)
    floor = one_of(rng, 0, rng.uniform(0, 0.8))
    steps = np.diff(np.log(floor + (1 - floor) * left / left[0]), prepend=0)
    nearness = np.exp(-(((doublings - doublings[:, None]) / log_uniform(rng, 0.7, 3)) ** 2))
    wander = nearness @ rng.normal(size=len(doublings)) / np.linalg.norm(nearness, axis=1)
    log_errors = np.cumsum(steps * np.exp(log_uniform(rng, 0.02, 0.3) * wander))
    slope = log_errors[-1] / doublings[-1]
    log_errors += slope * log_uniform(rng, 0.005, 0.3) / np.sqrt(stride) * rng.standard_t(5, len(doublings))
    return 2**doublings, rng.uniform(0.3, 1) * np.exp(log_errors - log_errors.max())


def simulate_learner(rng: Generator) -> Run:
    """A well-behaved classifier or regressor: training and validation close in on one limit from either side."""
    sizes = 2 ** np.arange(0, rng.uniform(6, 11), 0.5)[:, None]
    limit, exponent = log_uniform(rng, 0.02, 0.45), rng.uniform(0.35, 1.1)
    optimism = 1 / (1 + (sizes / log_uniform(rng, 0.02, 60)) ** exponent)
    early = rng.uniform(0, 0.4) / (1 + (sizes / log_uniform(rng, 0.3, 8)) ** exponent) ** 2
    val = limit + log_uniform(rng, 0.5, 2) * limit * optimism + early
    train = limit * (1 - optimism) + one_of(rng, 0, early)  # a penalty holds training back too, at first
    noise = log_uniform(rng, 0.004, 0.08) * np.sqrt(limit)
    of_fit, of_training = rng.normal(size=(2, len(sizes), SEEDS * SEEDS))
    of_split = np.tile(rng.normal(size=SEEDS), SEEDS)  # validation rows that are easy at every size
    val = val + noise * (rng.random() * of_split + (2 * np.sqrt(optimism) + rng.random()) * of_fit)
    train = train + noise * np.sqrt(train / limit) * (4 / np.sqrt(sizes) + rng.random()) * of_training
    return Run(
        "simulated", "", one_of(rng, "accuracy", "r2"), sizes[:, 0], 1 - train.clip(0, 1), 1 - val.clip(0, 1)
    )


def disguise_learner(run: Run, rng: Generator) -> Run:
    """The same story at another pace, on an easier or a harder problem."""
    power, odds = log_uniform(rng, 0.7, 1.4), log_uniform(rng, 0.35, 2.8)
    train, val = (
        scores**power / (scores**power + odds * (1 - scores) ** power) for scores in (run.train, run.val)
    )
    return dataclasses.replace(run, sizes=run.sizes ** log_uniform(rng, 0.7, 1.4), train=train, val=val)
