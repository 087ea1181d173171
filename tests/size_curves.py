"""Oriented size curves for the tests of the analysis."""

import csv
from pathlib import Path

import numpy as np

from lcreport.arrange.orient import orient
from lcreport.core.settings import ModelSettings
from lcreport.readers.arrays import size_curve

CASES = Path(__file__).parent / "cases"
SIZES = np.array([200, 400, 800, 1600, 3200])


def curve_of(val, train=None, sizes=None, metric="accuracy", tolerance=None, **given):
    sizes = SIZES[-len(val) :] if sizes is None else sizes
    return orient(size_curve(sizes, train, val, metric=metric, **given), ModelSettings(tolerance=tolerance))


def folds(means, sd):
    """Five folds at each size, with exactly these means and this sample SD."""
    return np.add.outer(means, sd * np.array([-1, -1, 0, 1, 1]))


def example(name):
    """One of the five models in five-verdicts.csv."""
    with (CASES / "five-verdicts.csv").open() as file:
        rows = [row[1:] for row in csv.reader(file) if row[0] == name]
    sizes, _, train, val = np.array(rows, float).reshape(8, 5, 4).transpose(2, 0, 1)
    return curve_of(val, train, sizes[:, 0], metric="r2", target=0.86)


def worked_table(name):
    sizes, train, val = np.loadtxt(CASES / f"{name}.csv", delimiter=",", skiprows=1).T
    return curve_of(val, train, sizes, metric="error", target=0.10)
