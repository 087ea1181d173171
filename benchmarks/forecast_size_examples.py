"""What the size forecast learns from: parts of curves as someone might have saved them, and what came later."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from forecast_data import SEEDS, Run, curve_of, linear_grid, load_deep_curves, load_runs
from forecast_simulation import disguise_learner, log_uniform, one_of, simulate_learner, simulate_scaling
from forecast_training import Examples, Recipe
from msgspec.structs import replace
from numpy.random import Generator
from numpy.typing import NDArray

from lcreport.analysis.forecast.size_features import describe_size
from lcreport.analysis.forecast.size_outlook import QUARTILES, SIGNED, size_basis
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.readings import MIN_FORECAST_SIZES
from lcreport.core.values import Floats

DOUBLINGS = np.array([0, 0.2, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5])
FOURFOLD = 5  # where 4× is among them
RANGE_COUNTS = 0.4  # against the median
_PATHS = size_basis(DOUBLINGS).reshape(-1, 3 * len(DOUBLINGS))
RECIPE = Recipe(
    basis=np.block(
        [[np.eye(QUARTILES, QUARTILES + _PATHS.shape[1])], [np.zeros((len(_PATHS), QUARTILES)), _PATHS]]
    ),
    quantiles=np.array([0.25, 0.75, *np.repeat([0.05, 0.5, 0.95], len(DOUBLINGS))]),
    signed=SIGNED,
    members=8,
    hidden=(64, 64),
    steps=10_000,
    learning_rate=0.004,
    weight_decay=0.05,
    jitter=0.12,
    damping=0.0,
)
# Halfway and more from errors in the curve's own unit, where flat curves would rule, to the metric's.
UNIT_POWER = 0.75
CUTS = 4  # of each drawn curve


def example_of(family: str, curve: SizeCurve, sizes: Floats, truth: Floats, rng: Generator) -> tuple:
    """`truth` is validation at each of `sizes`, which go on beyond the curve's."""
    low, high = curve.bounds
    only_perfect = (None, high) if curve.higher_is_better else (low, None)  # as R² and RMSE have
    bounds = one_of(rng, *[curve.bounds] * 4, only_perfect, (None, None))
    view = describe_size(replace(curve, bounds=bounds))
    last = curve.points[-1]
    doublings = np.log2(sizes / last.x)
    later = np.interp(DOUBLINGS, doublings, truth)
    fourfold, *gains = (
        view.scale.gains(np.array([last.val.mean + later[FOURFOLD] - later[0], *later])) / view.unit
    )
    known = doublings[-1] + 0.1 > DOUBLINGS
    known[0] = later[0] != last.val.mean  # a lone run is its own truth, and says nothing of its luck
    counts = known / math.sqrt(max(known.sum(), 1))
    truths = np.concatenate([[fourfold] * QUARTILES, gains * 3])
    counts = np.concatenate(
        [[counts[FOURFOLD]] * QUARTILES, RANGE_COUNTS * counts, counts, RANGE_COUNTS * counts]
    )
    is_score = curve.higher_is_better  # its errors count as they are; a loss's count in proportion to it
    weight = min(view.unit * (view.scale.room if is_score else 1), 1) ** UNIT_POWER
    return (
        family,
        weight,
        view.features.astype(np.float32),
        truths.astype(np.float32),
        counts.astype(np.float32),
    )


def draw_sizes(sizes: Floats, rng: Generator) -> NDArray[np.intp]:
    """A cut of an LCDB curve, on a grid such as people measure. Late cuts are the more usual."""
    latest = len(sizes) - 2
    earliest = max(latest - 7, 2) if rng.random() < 0.6 else 2
    every = np.arange(rng.integers(earliest, latest + 1) + 1)
    grid = rng.random()
    if grid < 0.35:
        return every
    if grid < 0.7:
        return linear_grid(sizes[every], one_of(rng, 5, 5, 10))
    return every[:: -one_of(rng, 1, 1, 2, 2, 3, 4)][: one_of(rng, 3, 3, 4, 4, 5, 6, 8)][::-1]


def classical_examples(runs: Iterable[Run], rng: Generator) -> Iterator[tuple]:
    """Some of each run's repeats serve as folds, and the others tell the truth."""
    for run in runs:
        first = rng.integers(SEEDS) * SEEDS
        folds = slice(first, first + rng.choice([1, 2, 3, 5, 10], p=[0.22, 0.05, 0.1, 0.58, 0.05]))
        present = np.isfinite(run.val)
        usable = np.flatnonzero(present[:, folds].all(axis=1) & np.delete(present, folds, axis=1).any(axis=1))
        if len(usable) < 6:
            continue
        whole = run.curve(usable, folds, sds=rng.random() > 0.1, train=rng.random() > 0.12)
        sizes, truth = run.sizes[usable], np.nanmean(np.delete(run.val[usable], folds, axis=1), axis=1)
        for _ in range(CUTS):
            points = tuple(whole.points[index] for index in draw_sizes(sizes, rng))
            if len(points) >= MIN_FORECAST_SIZES:
                yield example_of(run.family, replace(whole, points=points), sizes, truth, rng)


def deep_examples(family: str, sizes: Floats, errors: Floats, rng: Generator) -> Iterator[tuple]:
    """One run at each size. A few get a training line or folds, so that only their shape marks them as deep."""
    doublings = np.log2(sizes / sizes[0])
    metric = one_of(rng, "loss", "error rate") if errors.max() <= 1 else "loss"
    for _ in range(CUTS):
        earliest = one_of(rng, doublings[2], max(doublings[2], doublings[-1] - 3))
        end = doublings[doublings <= rng.uniform(earliest, doublings[-1] - 0.4)][-1]
        wanted = np.linspace(0, end, 70)
        if rng.random() < 0.4:
            wanted = end - one_of(rng, 0.5, 1, 1, 2) * np.arange(rng.integers(3, 10))
        shown = np.unique(np.searchsorted(doublings, wanted - 1e-6))
        if len(shown) < MIN_FORECAST_SIZES:
            continue
        val, train = errors[shown, None], None
        if len(shown) > 15 and rng.random() < 0.5:  # checkpoints are often reported as the best so far
            val = np.minimum.accumulate(val)
        if rng.random() < 0.1:
            val = val * np.exp(
                log_uniform(rng, 0.001, 0.01) * rng.normal(size=(len(shown), one_of(rng, 3, 5)))
            )
        if rng.random() < 0.2:
            train = val * (
                1 - rng.uniform(0, 0.8) * 2 ** -(doublings[shown, None] * log_uniform(rng, 0.03, 0.4))
            )
        yield example_of(family, curve_of(sizes[shown], train, val, metric), sizes, errors, rng)


def classical_parts() -> Iterator[Examples]:
    rng = np.random.default_rng(0)
    accuracy, others = load_runs(), load_runs("auc") + load_runs("f1")
    disguised = (disguise_learner(run, rng) for run in accuracy * 22 + others * 2)
    # The runs, each as often as it is drawn, and the weight of their views.
    sources = [(accuracy * 12, 2.0), (others * 2, 1.2), (load_runs("logloss"), 0.3), (disguised, 1.0)]
    # A family of many data sets counts for more than a lone one, but far less than in proportion.
    family_sizes = Counter(run.family for run in accuracy)
    for runs, weight in sources:
        rows = classical_examples(runs, rng)
        evened = [
            (family, size / math.sqrt(family_sizes[family] or 1), *rest) for family, size, *rest in rows
        ]
        yield Examples.of(evened, weight)


def deep_parts(data: Path) -> Iterator[Examples]:
    rng = np.random.default_rng(0)
    rows = defaultdict(list)
    for curve in load_deep_curves(data) * 50:
        sizes, errors = curve.sizes ** log_uniform(rng, 0.85, 1.2), curve.val ** log_uniform(rng, 0.6, 1.8)
        rows["benchmark" if curve.shown else "fine-tuning"] += deep_examples(curve.family, sizes, errors, rng)
    for _ in range(10_000):
        rows["simulated"] += deep_examples("simulated", *simulate_scaling(rng), rng)
    for name, weight in {"benchmark": 1.5, "fine-tuning": 2.0, "simulated": 0.6}.items():
        yield Examples.of(rows[name], weight)


def textbook_part() -> Examples:
    """They teach that little is left to gain once the two lines have met."""
    rng = np.random.default_rng(0)
    learners = (simulate_learner(rng) for _ in range(8000))
    return Examples.of(list(classical_examples(learners, rng)), weight=1.5)


def make_examples(data: Path) -> Examples:
    return Examples.joined([*classical_parts(), textbook_part(), *deep_parts(data)])
