"""How often the iteration verdict is right, on simulated runs whose shape is known.

    python benchmarks/simulated_runs.py [--runs 6000] [--seed 0]

A run has 10 to 100,000 points, a scale from 1e-6 to 1e9, and noise of 0 to 20% of its level: normal,
heavy-tailed, drifting or spiked. Half have learning-rate drops. A plateau is always a clear case. Any
other shape is clear when its change is six times the noise left in a tenth of the run.
"""

import argparse
import math
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from lcreport.analysis.training.reading import read_iteration
from lcreport.arrange.orient import orient
from lcreport.core.results import Verdict
from lcreport.core.settings import ModelSettings, Rules
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, Series

SHAPES = (
    Verdict.STILL_IMPROVING,
    Verdict.PLATEAUED,
    Verdict.OVERFITTING,
    Verdict.GETTING_WORSE,
    Verdict.DIVERGED,
)
NOISE_LEVELS = (0.0, 0.002, 0.01, 0.05, 0.2)
NOISE_KINDS = ("normal", "heavy-tailed", "drifting", "spiked")
DRIFT = 0.6  # lag-one correlation of drifting noise
CLEAR = 6
RIGHT_AT_LEAST = 0.95
FALSE_OVERFITTING_AT_MOST = 0.02


@dataclass(frozen=True)
class Run:
    curve: IterationCurve
    truth: Verdict
    clear: bool
    points: int
    noise: float
    noise_kind: str
    drops: bool


def simulate(rng: np.random.Generator, truth: Verdict) -> Run:
    points = round(10 ** rng.uniform(1, 5))
    noise, kind = float(rng.choice(NOISE_LEVELS)), str(rng.choice(NOISE_KINDS))
    drops = bool(rng.random() < 0.5)
    train, val, change = _shape(rng, truth, np.linspace(0, 1, points), drops)
    scale = 10 ** rng.uniform(-6, 9)
    steps = np.arange(1.0, points + 1)
    train, val = (scale * y * np.exp(noise * _noise(rng, kind, points)) for y in (train, val))
    curve = IterationCurve(metric="loss", train=Series(steps, train), val=Series(steps, val))
    independent = points * ((1 - DRIFT) / (1 + DRIFT) if kind == "drifting" else 1)
    clear = change >= CLEAR * noise / math.sqrt(max(1, independent / 10))
    return Run(orient(curve, ModelSettings()), truth, clear, points, noise, kind, drops)


def _shape(rng: np.random.Generator, truth: Verdict, t: Floats, drops: bool) -> tuple[Floats, Floats, float]:
    """Training and validation loss over t from 0 to 1, and the relative change that makes the verdict."""
    stairs = np.ones_like(t)
    for step in rng.uniform(0.1, 0.5, size=2 if drops else 0):
        stairs[t < step] *= rng.uniform(1.1, 1.5)
    height = rng.uniform(0.5, 8)
    if truth is Verdict.STILL_IMPROVING:
        slow = (
            np.exp(-rng.uniform(0.5, 2) * t) if rng.random() < 0.5 else (1 + 30 * t) ** -rng.uniform(0.3, 0.6)
        )
        val = (1 + height * slow) * stairs
        return (0.8 + height * slow) * stairs, val, 1 - val[-1] / np.interp(0.75, t, val)

    settled = (1 + height * np.exp(-rng.uniform(14, 40) * t)) * stairs
    falling = (0.2 + (height + 0.8) * np.exp(-rng.uniform(2, 4) * t)) * stairs
    if truth is Verdict.PLATEAUED:  # training that keeps falling is what tempts a false alarm
        return falling, settled, math.inf
    turn = rng.uniform(0.5, 0.7) if drops else rng.uniform(0.2, 0.7)
    if truth is Verdict.DIVERGED:
        since = np.maximum(0, t - turn)
        endings = (np.where(since > 0, np.nan, 1), np.exp(40 * since), np.where(since > 0, settled[0], 1))
        ending = endings[rng.integers(3 if settled[0] > 3 else 2)]
        return settled * ending, settled * ending, math.inf
    rise = rng.uniform(0.08, 0.6) * (np.maximum(0, t - turn) / (1 - turn)) ** rng.uniform(0.7, 2)
    val = settled + rise
    change = 1 - val.min() / val[-1]
    if truth is Verdict.GETTING_WORSE:
        return 0.9 * val, val, change
    return falling, val, min(change, 1 - falling[-1] / falling[val.argmin()])


def _noise(rng: np.random.Generator, kind: str, points: int) -> Floats:
    normal = rng.normal(size=points)
    if kind == "heavy-tailed":
        return rng.standard_t(4, size=points) / math.sqrt(2)
    if kind == "drifting":
        memory = DRIFT ** np.arange(30) * math.sqrt(1 - DRIFT**2)
        return np.convolve(rng.normal(size=points + 29), memory, mode="valid")
    return normal + 8 * (rng.random(points) < 0.01) if kind == "spiked" else normal


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    right: dict[str, list[bool]] = defaultdict(list)
    alarms: dict[str, list[bool]] = defaultdict(list)
    mistakes: Counter[str] = Counter()
    for index in range(options.runs):
        run = simulate(rng, SHAPES[index % len(SHAPES)])
        if not run.clear:
            continue
        reading = read_iteration(run.curve, Rules())
        groups = (
            "all",
            f"shape: {run.truth}",
            f"points: from {10 ** min(4, int(math.log10(run.points)))}",
            f"noise: {run.noise:5.1%}",
            f"noise: {run.noise_kind}",
            f"drops: {'two' if run.drops else 'none'}",
            f"verdict: {'firm' if reading.firm else 'tentative'}",
        )
        for group in groups:
            right[group].append(reading.verdict is run.truth)
            if run.truth is Verdict.PLATEAUED and run.noise:
                alarms[group].append(reading.verdict is Verdict.OVERFITTING)
        if reading.verdict is not run.truth:
            mistakes[f"{run.truth} read as {reading.verdict}"] += 1

    print(f"{'':28}{'clear cases':>12}{'right':>8}{'noisy plateaus':>16}{'called overfitting':>20}")
    for group in sorted(right):
        alarmed = f"{len(alarms[group]):16}{np.mean(alarms[group]):20.1%}" if alarms[group] else ""
        print(f"{group:28}{len(right[group]):12}{np.mean(right[group]):8.1%}{alarmed}")
    for mistake, count in mistakes.most_common():
        print(f"{count:6} {mistake}")
    return int(np.mean(right["all"]) < RIGHT_AT_LEAST or np.mean(alarms["all"]) > FALSE_OVERFITTING_AT_MOST)


if __name__ == "__main__":
    sys.exit(main())
