"""How often a measured score is called met or missed when the target is the true score.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/targets.py [--samples 100] [--rows 400]

Each sample is drawn afresh from a known population. The true score is the mean, over 100 other training
sets of the measured size, of the score on 20,000 new rows. So every call of met or missed is a wrong one.
"""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import lcreport

WRONG_AT_MOST = 0.15
WEIGHTS = np.array([1.0, -0.8, 0.6, 0.4, 0.0])
TRAINING_SHARE = 0.8

Population = Callable[[int, np.random.Generator], tuple[Any, Any]]


def amounts(rows: int, rng: np.random.Generator) -> tuple[Any, Any]:
    X = rng.normal(size=(rows, len(WEIGHTS)))
    return X, X @ WEIGHTS + rng.normal(size=rows)


def classes(rows: int, rng: np.random.Generator) -> tuple[Any, Any]:
    X, amount = amounts(rows, rng)
    return X, (amount > 1).astype(int)  # 29% are positive


def true_scores(model: Any, population: Population, metrics: list[str], rows: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    fits = [clone(model).fit(*population(rows, rng)) for _ in range(100)]
    totals = dict.fromkeys(metrics, 0.0)
    for fit in fits:
        new = population(20_000, rng)
        for metric in metrics:
            totals[metric] += abs(get_scorer(metric)(fit, *new))
    return {metric: total / len(fits) for metric, total in totals.items()}


def designs(model: Any) -> dict[str, dict[str, Any]]:
    folds = RepeatedStratifiedKFold if is_classifier(model) else RepeatedKFold
    held_out = round(1 - TRAINING_SHARE, 2)
    return {
        "5 folds, once": {"cv": folds(n_repeats=1)},
        "5 folds, 10 repeats": {"cv": folds(n_repeats=10)},
        "one validation set, 1 draw": {"validation": held_out, "repeats": 1},
        "one validation set, 10 draws": {"validation": held_out, "repeats": 10},
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--rows", type=int, default=400)
    options = parser.parse_args()
    # Not quite all of a split's rows, because draws of all of them would agree and count as one run.
    size = int(0.9 * TRAINING_SHARE * options.rows)
    problems = [
        (GaussianNB(), classes, ["roc_auc", "accuracy"]),
        (Ridge(), amounts, ["neg_root_mean_squared_error"]),
    ]
    worst = 0.0
    for model, population, metrics in problems:
        truth = true_scores(model, population, metrics, size)
        for design, keywords in designs(model).items():
            wrong = dict.fromkeys(metrics, 0)
            for sample in range(1, options.samples + 1):
                data = population(options.rows, np.random.default_rng(sample))
                curves = lcreport.measure_sizes(
                    model,
                    *data,
                    train_sizes=[size],
                    scoring=metrics,
                    target=truth,
                    random_state=sample,
                    **keywords,
                )
                for metric, curve in zip(metrics, curves, strict=True):
                    wrong[metric] += curve.target_status != "too_close"
            for metric, count in wrong.items():
                print(f"{metric:30}{design:32}{count / options.samples:6.1%}", flush=True)
                worst = max(worst, count / options.samples)
    return int(worst > WRONG_AT_MOST)


if __name__ == "__main__":
    sys.exit(main())
