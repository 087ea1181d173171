"""What the run forecast learns from: runs cut short as someone might have logged them, and how they went on."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from forecast_logs import Log, load_logs, select, stretched_pairs
from forecast_simulation import disguise_run, log_uniform, one_of, simulate_run
from forecast_training import Examples, Recipe
from msgspec.structs import replace
from numpy.random import Generator

from lcreport.analysis.forecast.run_features import Clock, describe_run
from lcreport.analysis.forecast.run_outlook import MIN_EVALUATIONS, run_basis
from lcreport.core.training import IterationCurve
from lcreport.core.values import Series

PROGRESS = np.array([0.15, 0.4, 0.7, 1.0])
COUNTS = np.tile([0.3, 0.3, 0.4, 1.5], 3)  # the value at the budget matters most
RECIPE = Recipe(
    basis=run_basis(PROGRESS).reshape(9, -1),
    quantiles=np.repeat([0.05, 0.5, 0.95], len(PROGRESS)),
    signed=0,
    members=6,
    hidden=(64, 64),
    steps=8000,
    learning_rate=0.006,
    weight_decay=0.2,
    jitter=0.06,
    damping=0.4,
)
VIEWS_OF_A_FAMILY = 12_000
VIEWS_OF_SMALL_FAMILIES = {"repvit": 5000, "llm-schedules": 4000, "nanogpt": 1500, "digits": 8000}
SIMULATED_VIEWS = 25_000
STRETCHED_VIEWS = 2500  # simulated, and of each family that has runs of several lengths


def draw_cut(curve: IterationCurve, rng: Generator) -> tuple[IterationCurve, float]:
    """A run that was perhaps evaluated less often or planned shorter, and the share of it that is done."""
    if curve.train and rng.random() < 0.15:  # a log without validation
        curve = replace(curve, val=curve.train, train=None)
    count = len(curve.val.x)
    every = 1 if rng.random() < 0.6 else rng.integers(1, max(2, count // 12) + 1)
    last = count - 1 if rng.random() < 0.65 else rng.integers(count // 3, count)
    rows = np.arange(last, -1, -every)[::-1]
    if len(rows) > 1 and curve.val.x[rows[0]] <= 1e-3 * curve.val.x[-1] and rng.random() < 0.4:
        rows = rows[1:]  # many logs have no evaluation before training
    share = (
        rng.uniform(0.15, 0.6)
        if rng.random() < 0.65
        else one_of(rng, rng.random(), log_uniform(rng, 0.03, 1))
    )
    return select(curve, rows), share


def draw_real(curves: list[IterationCurve], rng: Generator) -> tuple[IterationCurve, float]:
    curve = curves[rng.integers(len(curves))]
    return draw_cut(disguise_run(curve, rng) if rng.random() < 0.5 else curve, rng)


def draw_stretched(pairs: list[tuple[Log, Log]], rng: Generator) -> tuple[IterationCurve, float]:
    """A finished run, continued by the rest of a run whose schedule was longer, and the share that is the first."""
    short, long = (log.curve for log in one_of(rng, *pairs))
    rest = select(long, long.val.x > short.val.x[-1])
    short = select(short, np.arange(len(short.val.x))[:: -one_of(rng, 1, 1, 2, 5)][::-1])
    val, schedule = (
        Series(np.append(first.x, then.x), np.append(first.y, then.y))
        for first, then in ((short.val, rest.val), (short.schedule, rest.schedule))
    )
    curve = replace(short, train=None, val=val, schedule=schedule)
    if rng.random() < 0.7:
        curve = disguise_run(curve, rng)
    return curve, curve.val.x[len(short.val.x) - 1] / curve.val.x[-1] + 1e-9


def draw_example(family: str, whole: IterationCurve, share: float, rng: Generator) -> tuple | None:
    """None where too little is shown, or where the run has already diverged."""
    steps, values = whole.val.x, whole.val.y
    shown = np.searchsorted(steps, share * steps[-1], "right")
    if not MIN_EVALUATIONS <= shown < len(steps) or not np.isfinite(values[:shown]).all():
        return None
    curve = select(whole, slice(shown))
    curve = replace(
        curve,
        schedule=curve.schedule if rng.random() < 0.55 else None,
        bounds=curve.bounds if rng.random() < 0.75 else (None, None),
    )
    clock = Clock.of(curve.val, steps[-1])
    view = describe_run(curve, curve.val, clock)
    best = curve.sign * np.interp(clock.steps(PROGRESS), steps, np.fmax.accumulate(curve.sign * values))
    # Errors count as shares of the metric's value. In the run's own unit, flat runs would rule.
    relative = view.scale.room / max(abs(view.scale.level), abs(best[-1]), 0.1 * view.scale.room)
    weight = min(view.unit * relative, 1.5) ** 0.9
    return family, weight, view.features, np.tile(view.scale.gains(best) / view.unit, 3), COUNTS


def draw_examples(
    family: str, count: float, draw: Callable[[], tuple[IterationCurve, float]], rng: Generator
) -> Examples:
    rows = []
    while len(rows) < count:
        if example := draw_example(family, *draw(), rng):
            rows.append(example)
    return Examples.of(rows, weight=1)


def make_examples(data: Path) -> Examples:
    rng = np.random.default_rng(0)
    groups = defaultdict(list)
    logs = load_logs(data)
    for log in logs:
        groups[log.family, log.metric].append(log.curve)
    metrics = Counter(family for family, _ in groups)
    parts = []
    for (family, _), curves in groups.items():
        count = VIEWS_OF_SMALL_FAMILIES.get(family, VIEWS_OF_A_FAMILY) / math.sqrt(metrics[family])
        parts.append(draw_examples(family, count, partial(draw_real, curves, rng), rng))
    parts.append(
        draw_examples("simulated", SIMULATED_VIEWS, lambda: draw_cut(simulate_run(rng, False), rng), rng)
    )
    parts.append(draw_examples("simulated", STRETCHED_VIEWS, lambda: (simulate_run(rng, True), 0.5), rng))
    pairs = defaultdict(list)
    for pair in stretched_pairs(logs):
        pairs[pair[0].family].append(pair)
    for family, own in pairs.items():
        parts.append(draw_examples(family, STRETCHED_VIEWS, partial(draw_stretched, own, rng), rng))
    return Examples.joined(parts)
