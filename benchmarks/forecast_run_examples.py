"""What the run forecast learns from: runs cut short as someone might have logged them, and how they went on."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from forecast_logs import load_logs, select
from forecast_simulation import disguise_run, log_uniform, one_of, simulate_run
from forecast_training import Examples, Recipe
from msgspec.structs import replace
from numpy.random import Generator

from lcreport.analysis.forecast.run_features import Clock, describe_run
from lcreport.analysis.forecast.run_outlook import MIN_EVALUATIONS, run_basis
from lcreport.core.training import IterationCurve

PROGRESS = np.array([0.15, 0.4, 0.7, 1.0])
COUNTS = np.tile([0.3, 0.3, 0.4, 1.5], 3)  # the value at the budget matters most
RECIPE = Recipe(
    basis=run_basis(PROGRESS).reshape(9, -1),
    quantiles=np.repeat([0.05, 0.5, 0.95], len(PROGRESS)),
    signed=0,
    members=6,
    hidden=(48, 48),
    steps=6000,
    learning_rate=0.006,
    weight_decay=0.2,
    jitter=0.1,
    damping=0.4,
)
VIEWS_OF_A_FAMILY = 12_000
VIEWS_OF_SMALL_FAMILIES = {"repvit": 5000, "llm-schedules": 4000, "nanogpt": 1500, "digits": 8000}
SIMULATED_VIEWS = 40_000
DOUBLED_VIEWS = 5000


def draw_cut(curve: IterationCurve, rng: Generator) -> tuple[IterationCurve, float]:
    """A run that was perhaps evaluated less often or planned shorter, and the share of it that is done."""
    if curve.train and rng.random() < 0.06:  # a log without validation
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


def draw_example(family: str, whole: IterationCurve, share: float, rng: Generator) -> tuple | None:
    """None where too little is shown, or where the run has already diverged."""
    steps, values = whole.val.x, whole.val.y
    shown = np.searchsorted(steps, share * steps[-1], "right")
    if not MIN_EVALUATIONS <= shown < len(steps) or not np.isfinite(values[:shown]).all():
        return None
    curve = select(whole, slice(shown))
    curve = replace(
        curve,
        train=curve.train if rng.random() < 0.7 else None,
        schedule=curve.schedule if rng.random() < 0.55 else None,
        bounds=curve.bounds if rng.random() < 0.75 else (None, None),
    )
    clock = Clock.of(curve.val, steps[-1])
    view = describe_run(curve, curve.val, clock)
    best = curve.sign * np.interp(clock.steps(PROGRESS), steps, np.fmax.accumulate(curve.sign * values))
    # Most of the way from errors in the run's own unit, where flat runs would rule, to relative errors.
    relative = view.scale.room / max(abs(view.scale.level), abs(best[-1]), 0.1 * view.scale.room)
    weight = (min(view.unit, 3) * relative) ** 0.7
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
    for log in load_logs(data):
        groups[log.family, log.metric].append(log.curve)
    metrics = Counter(family for family, _ in groups)
    parts = []
    for (family, _), curves in groups.items():

        def draw_real(curves: list[IterationCurve] = curves) -> tuple[IterationCurve, float]:
            curve = curves[rng.integers(len(curves))]
            return draw_cut(disguise_run(curve, rng) if rng.random() < 0.5 else curve, rng)

        count = VIEWS_OF_SMALL_FAMILIES.get(family, VIEWS_OF_A_FAMILY) / math.sqrt(metrics[family])
        parts.append(draw_examples(family, count, draw_real, rng))
    parts.append(
        draw_examples("simulated", SIMULATED_VIEWS, lambda: draw_cut(simulate_run(rng, False), rng), rng)
    )
    parts.append(draw_examples("simulated", DOUBLED_VIEWS, lambda: (simulate_run(rng, True), 0.5), rng))
    return Examples.joined(parts)
