"""How often the iteration verdict is right, on simulated runs whose shape is known.

    python benchmarks/simulated_runs.py [--runs 6000] [--seed 0]

A run has 10 to 100,000 points, a scale from 1e-6 to 1e9, and noise of 0 to 20% of its level: normal,
heavy-tailed, drifting or spiked. Half have learning-rate drops. A plateau is always a clear case. Any
other shape is clear when its change is six times the noise left in a tenth of the run.

A second table has runs of 40 to 10,000 points and noise of up to 1%, each with an event that misleads: a
spike that it recovers from, one stair before a level tail, a schedule that runs out, or a warm restart.
All of them miss their target.
"""

import argparse
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lcreport.analysis.training.advice import advise_run
from lcreport.analysis.training.reading import read_runs
from lcreport.arrange.orient import orient
from lcreport.core.results import NextStep, Verdict
from lcreport.core.settings import ModelSettings, Rules
from lcreport.core.training import IterationCurve, IterationReading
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
EVENTS_AT_LEAST = 0.9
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
    curve = IterationCurve(metric="loss", is_loss=True, train=Series(steps, train), val=Series(steps, val))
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


Lines = tuple[Floats, Floats | None]  # the loss, and the learning rate


def _spike(rng: np.random.Generator, t: Floats) -> Floats:
    """A sudden rise shortly before the last quarter, which dies away within it."""
    since = t - rng.uniform(0.66, 0.75)
    return np.where(since > 0, rng.uniform(0.3, 2) * np.exp(-rng.uniform(30, 60) * np.abs(since)), 0)


def spike_on_plateau(rng: np.random.Generator, t: Floats) -> Lines:
    return 1 + 3 * np.exp(-25 * t) + _spike(rng, t), None


def spike_on_slope(rng: np.random.Generator, t: Floats) -> Lines:
    return 1 + 3 * np.exp(-1.5 * t) + _spike(rng, t), None


def late_stair(rng: np.random.Generator, t: Floats) -> Lines:
    return 1 + 3 * np.exp(-25 * t) + rng.uniform(0.1, 0.4) * (t < rng.uniform(0.76, 0.8)), None


def spent_schedule(rng: np.random.Generator, t: Floats) -> Lines:
    """Progress follows the sum of the rates so far, so the curve flattens only because they run out."""
    rate = (1 + np.cos(np.pi * t)) / 2 if rng.random() < 0.5 else 0.1 ** np.floor(2.99 * t)
    return 1 + 3 * (1 + 30 * np.cumsum(rate) / len(t)) ** -0.5, rate


def warm_restart(rng: np.random.Generator, t: Floats) -> Lines:
    """The run ends early in a cycle, where the high rate has made the loss worse."""
    phase = t * (rng.integers(2, 5) + rng.uniform(0.1, 0.35)) % 1
    rate = (1 + np.cos(np.pi * phase)) / 2
    return 1 + 3 * (1 + 30 * t) ** -0.5 + rng.uniform(0.2, 0.6) * rate, rate


EVENTS: dict[
    Callable[[np.random.Generator, Floats], Lines], tuple[str, Callable[[IterationReading], bool]]
] = {
    spike_on_plateau: ("plateaued", lambda reading: reading.verdict is Verdict.PLATEAUED),
    spike_on_slope: ("still improving", lambda reading: reading.verdict is Verdict.STILL_IMPROVING),
    late_stair: ("plateaued", lambda reading: reading.verdict is Verdict.PLATEAUED),
    spent_schedule: ("train longer", lambda reading: advise_run(reading, 2).step is NextStep.TRAIN_LONGER),
    warm_restart: ("still improving", lambda reading: reading.verdict is Verdict.STILL_IMPROVING),
}


def score_events(rng: np.random.Generator, runs: int) -> float:
    """Print how often each event is read right, and return the lowest share."""
    print(f"\n{'event':20}{'should be':>18}{'runs':>8}{'right':>8}")
    shares = []
    for event, (wanted, is_right) in EVENTS.items():
        right = []
        for _ in range(runs):
            points = round(10 ** rng.uniform(1.6, 4))
            steps = np.arange(1.0, points + 1)
            loss, rate = event(rng, np.linspace(0, 1, points))
            noise, kind = float(rng.choice(NOISE_LEVELS[:3])), str(rng.choice(NOISE_KINDS))
            train, val = (
                Series(steps, y * np.exp(noise * _noise(rng, kind, points))) for y in (0.9 * loss, loss)
            )
            schedule = None if rate is None else Series(steps, rate)
            curve = IterationCurve(metric="loss", is_loss=True, train=train, val=val, schedule=schedule)
            right.append(is_right(read_runs([orient(curve, ModelSettings(target=0.8))], Rules())[0]))
        shares.append(float(np.mean(right)))
        print(f"{event.__name__.replace('_', ' '):20}{wanted:>18}{runs:8}{shares[-1]:8.1%}")
    return min(shares)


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
        reading = read_runs([run.curve], Rules())[0]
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
    worst_event = score_events(rng, options.runs // 20)
    is_right = np.mean(right["all"]) >= RIGHT_AT_LEAST and worst_event >= EVENTS_AT_LEAST
    return int(not is_right or np.mean(alarms["all"]) > FALSE_OVERFITTING_AT_MOST)


if __name__ == "__main__":
    sys.exit(main())
