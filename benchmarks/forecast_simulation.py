"""Simulated curves, and real ones in disguise. They keep the networks from learning the real workloads by heart."""

import math

import numpy as np
from msgspec.structs import replace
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
    """Training and validation loss under these rates, over a floor of 1.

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
    excess = log_uniform(rng, 0.03, 1.2)
    loss = (1 + log_uniform(rng, 1.5, 30) * left) * (1 + excess * heat)
    for spike in rng.random(rng.integers(1, 4) if rng.random() < 0.2 else 0):
        fading = np.exp(-abs(TIMES - spike) / log_uniform(rng, 0.005, 0.2))
        loss *= np.exp((spike < TIMES) * log_uniform(rng, 0.1, 3) * fading)
    train = loss * np.exp(-overfit * rng.uniform(0.5, 4) - log_uniform(rng, 0.01, 0.5) * (1 - left))
    val = loss + overfit * rng.random()
    noise = excess * log_uniform(rng, 0.004, 0.3) * (np.sqrt(heat) + 0.1)
    return np.array([train, val]) * np.exp([noise * _draw_noise(rng), noise * _draw_noise(rng)])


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
        losses[:, :half] = draw_losses(np.random.default_rng(seed), rates)[:, :half]
    metric = one_of(rng, LOSS, ACCURACY)
    if metric is ACCURACY:
        above_chance = one_of(rng, 1, 0.9, 0.5)
        losses = 1 + above_chance * np.expm1(-log_uniform(rng, 0.03, 0.9) * losses / above_chance)
    every = one_of(rng, 1, 2, 3, 4, 6, 8)
    train, val, schedule = (
        Series(TIMES[every - 1 :: every], y[every - 1 :: every]) for y in (*losses, rates)
    )
    return IterationCurve(train=train, val=val, schedule=schedule, tolerance=0.01, **metric)


def disguise_run(curve: IterationCurve, rng: Generator) -> IterationCurve:
    """The same story at another pace, with larger or smaller gains, as a loss or as an accuracy."""
    perfect = (curve.bounds[1] or 100.0) if curve.higher_is_better else 0.0
    metric, power, odds = one_of(rng, LOSS, ACCURACY), log_uniform(rng, 0.3, 2.5), log_uniform(rng, 0.03, 1.2)
    steps = (curve.val.x / curve.val.x[-1]) ** log_uniform(rng, 0.75, 1.33)

    def log_error(series: Series) -> Floats:
        return np.log(np.maximum(abs(perfect - series.y) / (perfect or 1), 1e-4))

    def shown(log_errors: Floats) -> Series:
        errors = np.exp(np.minimum(power * log_errors, math.log(1e20)))
        return Series(steps, errors if metric is LOSS else 1 / (1 + odds * errors))

    val = log_error(curve.val)
    best = np.nanmin(val)
    train = curve.train and shown(val + (log_error(curve.train) - val) * log_uniform(rng, 0.4, 2) - best)
    schedule = curve.schedule and Series(steps, curve.schedule.y)
    return replace(curve, train=train, val=shown(val - best), schedule=schedule, tolerance=0.01, **metric)
