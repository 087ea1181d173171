"""Nested training subsets: each is the start of one shuffled order of a split's training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lcreport.base.errors import SettingsError
from lcreport.measure.splits import Plan, Rows
from lcreport.measure.task import Task

# Doublings show the shape. The verdict is read from half the rows up, so steps are finer there.
USUAL_SHARES = 2.0 ** np.array([-5, -4, -3, -2, -1.5, -1, -0.5, 0])
FEWEST_ROWS = 10
FIRST_OF_EACH_CLASS = 2  # many classifiers cannot fit a class from one row


@dataclass(frozen=True)
class _Draw:
    order: Rows
    cuts: Rows  # the sizes that leave every group whole

    def first(self, size: int) -> Rows:
        return self.order[: self.cuts[np.argmin(np.abs(self.cuts - size))]]


def draw_subsets(task: Task, plan: Plan, train_sizes: Any) -> dict[int, list[Rows]]:
    """For each size, the rows to fit in each split. Whole groups make a size the mean over splits."""
    draws = [_draw(task, plan, index) for index in range(len(plan.splits))]
    most = min(len(draw.order) for draw in draws)
    subsets = {}
    for size in _usual_sizes(task, most) if train_sizes is None else _given_sizes(train_sizes, most):
        rows = [np.sort(draw.first(size)) if plan.ordered else draw.first(size) for draw in draws]
        subsets[round(float(np.mean([len(subset) for subset in rows])))] = rows
    return subsets


def _usual_sizes(task: Task, most: int) -> list[int]:
    classes = 0 if task.classes is None else int(task.classes.max()) + 1
    fewest = max(2, min(max(FEWEST_ROWS, FIRST_OF_EACH_CLASS * classes), most // 4))
    sizes = np.unique(np.ceil(USUAL_SHARES * most).astype(int))
    return [int(size) for size in sizes if size >= min(fewest, most)]


def _given_sizes(train_sizes: Any, most: int) -> list[int]:
    """As in scikit-learn, floats up to 1 are shares of the rows that a split trains on."""
    sizes = np.asarray(train_sizes)
    if sizes.ndim != 1 or not len(sizes) or sizes.dtype.kind not in "iuf" or not (sizes > 0).all():
        raise SettingsError("train_sizes must list row counts, or shares above 0 and up to 1.0.")
    if sizes.dtype.kind == "f" and sizes.max() <= 1:
        sizes = sizes * most
    elif sizes.min() < 1:
        raise SettingsError("train_sizes mixes shares and row counts. Give one kind.")
    if sizes.max() >= most + 1:
        raise SettingsError(
            f"train_sizes goes up to {sizes.max():,.0f}, but a split has only {most:,} rows to train on. "
            "Give smaller sizes, or shares."
        )
    return sorted({max(1, int(size)) for size in sizes})


def _draw(task: Task, plan: Plan, index: int) -> _Draw:
    rows = plan.splits[index].train
    # Repeats come in pairs that start from opposite ends of one order. Up to half of the rows
    # they share none, which is what lets the error be split into bias and variance.
    pair, backwards = divmod(index, 2) if plan.is_fixed else (index, 0)
    rng = np.random.default_rng([task.seed, pair])
    classes = np.zeros_like(rows) if task.classes is None else task.classes[rows]
    if task.groups is None:
        order = np.argsort(-rows) if plan.ordered else _stratified_order(classes, rng, bool(backwards))
        return _Draw(rows[order], np.arange(1, len(rows) + 1))

    group_of = np.unique(task.groups[rows], return_inverse=True)[1]
    if plan.ordered:
        groups = np.argsort(-_largest_in_group(rows, group_of))
    else:  # a group counts for its rarest class, which is the one that a small subset would lack
        rarity = np.argsort(np.argsort(-np.bincount(classes), kind="stable"))
        groups = _stratified_order(_largest_in_group(rarity[classes], group_of), rng, bool(backwards))
    order = np.argsort(np.argsort(groups)[group_of], kind="stable")
    return _Draw(rows[order], np.cumsum(np.bincount(group_of)[groups]))


def _largest_in_group(values: Rows, group_of: Rows) -> Rows:
    largest = np.zeros(group_of.max() + 1, dtype=np.intp)
    np.maximum.at(largest, group_of, values)
    return largest


def _stratified_order(classes: Rows, rng: np.random.Generator, backwards: bool) -> Rows:
    """A shuffle in which every start holds each class in proportion."""
    counts = np.bincount(classes)
    shuffled = rng.permutation(len(classes))[:: -1 if backwards else 1]
    if len(counts) == 1:
        return shuffled
    by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
    rank = np.arange(len(classes)) - np.repeat(np.cumsum(counts) - counts, counts)
    place = (rank + rng.random(len(classes))) / np.repeat(counts, counts)
    return by_class[
        np.argsort(np.where(rank < FIRST_OF_EACH_CLASS, rank - FIRST_OF_EACH_CLASS, place), kind="stable")
    ]
