"""Real size curves: of the listed data sets in the `lcdb` package, and of deep networks.

The other data sets of LCDB are kept unseen.
"""

import csv
import gzip
import importlib.util
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lcreport.arrange.orient import orient
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.settings import ModelSettings
from lcreport.core.values import Floats, Point, Stat

SEEDS = 5  # LCDB repeats each size over 5 outer × 5 inner seeds
MIN_SIZES = 8


@dataclass(frozen=True)
class Run:
    """One learner on one data set. Scores are [size, repeat], NaN where a repeat was not run.

    Repeats 0 to 4 share the first inner seed, and serve as five folds; 5 to 9 are five others.
    """

    family: str
    dataset: str
    metric: str
    sizes: Floats
    train: Floats
    val: Floats

    def has(self, shown: NDArray[np.intp], folds: slice) -> bool:
        return bool(np.isfinite(self.val[shown, folds]).all())

    def truth(self, folds: slice) -> Floats:
        """Validation at each size, as the mean of the repeats that were not shown."""
        return np.nanmean(np.delete(self.val, folds, axis=1), axis=1)

    def curve(self, shown: NDArray[np.intp], folds: slice, sds: bool = True, train: bool = True) -> SizeCurve:
        training = self.train[shown, folds] if train else None
        return curve_of(self.sizes[shown], training, self.val[shown, folds], self.metric, sds)


class DeepCurve(NamedTuple):
    """A deep network's validation loss or error, from one run at each size."""

    family: str
    metric: str
    sizes: Floats
    val: Floats
    shown: int | None  # how many sizes the scaling benchmark shows; None for fine-tuning


def curve_of(sizes: Floats, train: Floats | None, val: Floats, metric: str, sds: bool = True) -> SizeCurve:
    """A curve from [size, fold] scores. Without `sds`, only the means were saved."""

    def stats(scores: Floats) -> list[Stat]:
        return [Stat.of(row) for row in (scores if sds else scores.mean(axis=1, keepdims=True)).tolist()]

    training = [None] * len(sizes) if train is None else stats(train)
    points = tuple(
        Point(x=size, folds=val.shape[1] if sds else 1, train=t, val=v, paired=t is not None)
        for size, t, v in zip(sizes.tolist(), training, stats(val), strict=True)
    )
    return orient(SizeCurve(metric=metric, points=points), ModelSettings())


def load_runs(metric: str = "accuracy") -> list[Run]:
    """`metric` is accuracy, auc, f1 or logloss."""
    with Path(__file__).with_name("forecast_datasets.csv").open() as file:
        families = dict(csv.reader(line for line in file if line[0].isdigit()))
    # Found, not imported: the package's own code needs libraries that its data does not.
    package = importlib.util.find_spec("lcdb")
    if package is None or package.origin is None:
        raise SystemExit('This needs the lcdb package. Run: pip install ".[benchmarks]"')
    scores = defaultdict(lambda: defaultdict(lambda: np.full((SEEDS * SEEDS, 2), np.nan)))
    with Path(package.origin).with_name(f"database-{metric}.csv").open() as file:
        for dataset, learner, size, _, outer, inner, _, train, val, _ in csv.reader(file):
            if dataset in families and max(int(outer), int(inner)) < SEEDS and train and val:
                repeat = int(inner) * SEEDS + int(outer)
                scores[dataset, learner][int(size)][repeat] = float(train), float(val)
    runs = []
    for (dataset, _), by_size in sorted(scores.items()):
        sizes = sorted(size for size, repeats in by_size.items() if _is_usable(repeats))
        if len(sizes) >= MIN_SIZES:
            train, val = np.array([by_size[size] for size in sizes]).transpose(2, 0, 1)
            runs.append(Run(families[dataset], dataset, metric, np.array(sizes, float), train, val))
    return runs


def _is_usable(repeats: Floats) -> bool:
    """Five folds to show, and at least as many repeats to tell the truth."""
    present = np.isfinite(repeats).all(axis=1)
    return bool(present[:SEEDS].all() and present.sum() >= 2 * SEEDS)


def load_deep_curves(data: Path) -> list[DeepCurve]:
    curves = []
    for path in sorted(data.glob("scaling/fine-tuning-*.csv")):
        for row in csv.DictReader(path.read_text().splitlines()):
            losses = [(size, loss) for size, loss in row.items() if size.isdigit() and size != "0"]
            curves.append(DeepCurve(path.stem, "loss", *np.array(losses, float).T, shown=None))
    losses = defaultdict(lambda: defaultdict(list))
    with gzip.open(data / "scaling/benchmark.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            task = row["Domain"], row["Task"], row["Model"]
            losses[task][row["Training"] == "1", float(row["Seen Examples"])].append(float(row["Loss"]))
    for (domain, task, _), by_size in sorted(losses.items()):
        shown = sorted(key for key in by_size if key[0])
        later = sorted(key for key in by_size if key[1] > shown[-1][1])
        points = np.array([(key[1], np.mean(by_size[key])) for key in shown + later])
        family, metric = (task.split("_")[0], "error") if domain == "IC" else (domain, "loss")
        curves.append(DeepCurve(family, metric, *points.T, shown=len(shown)))
    return curves


def linear_grid(sizes: Floats, count: int) -> NDArray[np.intp]:
    """The sizes nearest to scikit-learn's grid, which runs evenly from a tenth of the largest."""
    grid = np.linspace(0.1, 1, count) * sizes[-1]
    return np.unique(np.abs(np.log(sizes / grid[:, None])).argmin(axis=1))


def split_families(runs: list[Run], count: int) -> list[list[str]]:
    """Whole families in parts of near equal size, so that related data sets are never on both sides."""
    sizes = Counter(run.family for run in runs)
    parts = [[] for _ in range(count)]
    for family, _ in sizes.most_common():
        min(parts, key=lambda part: sum(sizes[name] for name in part)).append(family)
    return parts
