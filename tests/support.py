"""Inputs and tools that tests of several layers share."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import lcreport

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
FIVE = CASES / "five-verdicts.csv"
SAMPLE = ROOT / "samples" / "weekly-review"
DATE = "2027-01-04"
SIZES = [400, 800, 1200, 1600, 2000, 2400, 2800, 3200]
SPREAD = np.array([-1.0, -0.5, 0.0, 0.5, 1.0]) / np.std([-1.0, -0.5, 0.0, 0.5, 1.0], ddof=1)

AWKWARD_NAMES = [
    "<script>alert(1)</script>",
    "{{ 7 * 7 }} {% raw %}",
    'it\'s "quoted" & <b>bold</b> #1? 100%',
    "W" * 200,
    "模型 モデル 모델",
    "a|b `c` *d* [e](f) \x1b[31mred\x07",
    "=HYPERLINK(1)",
    "../../etc/passwd",
]


def folds(means, sd=0.004):
    """Five scores per size with exactly these means and this SD."""
    return np.asarray(means, dtype=float)[:, None] + sd * SPREAD


def sized(val=0.85, train=None, *, sd=0.004, sizes=SIZES, **about):
    """A size curve. A level given as one number is reached quickly, and then flat."""
    steps = np.array(sizes) / sizes[-1]
    val = val - 0.05 * np.exp(-12 * steps) if np.isscalar(val) else val
    train = val + 0.002 if train is None else np.broadcast_to(train, len(sizes))
    return lcreport.size_curve(sizes, folds(train, sd / 4), folds(val, sd), **{"metric": "accuracy"} | about)


def logged(shape, count=60, **about):
    t = np.linspace(0, 1, count)
    train = 0.2 + np.exp(-5 * t)
    train, val = {
        "overfitting": (train, train + 0.1 + 1.5 * t**2),
        "improving": (1.5 - t, 1.6 - t),
        "flat": (0.5 + np.exp(-25 * t), 0.55 + np.exp(-25 * t)),
        "diverged": (np.where(t > 0.7, np.nan, train), np.where(t > 0.7, np.nan, train + 0.1)),
    }[shape]
    noise = np.random.default_rng(0).normal(0, 0.002, (2, count))
    return lcreport.iteration_curve(train + noise[0], val + noise[1], **about)


def every_kind():
    """Curves that between them use every part of a card."""
    scores = folds([0.80, 0.88, 0.90, 0.899, 0.85])
    return [
        sized(0.9, name="Met", target=0.85),
        sized(np.linspace(0.6, 0.8, 8), 0.99, name="Hungry", target=0.84),
        sized(0.7, name="Simple", target=0.99),
        logged("overfitting", name="Network"),
        logged("diverged", name="Lost"),
        lcreport.parameter_curve([0.01, 0.1, 1, 10, 100], scores + 0.05, scores, parameter="C", name="Met"),
        lcreport.parameter_curve(
            ["rbf", "poly", "linear", "sigmoid", None], scores + 0.05, scores, name="Kernel"
        ),
        lcreport.size_curve([100], [[0.9, 0.8]], [[0.7, 0.6]], name="Young"),
    ]


def tool(found, name):
    """A missing tool skips a test on a user's machine, and fails it in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{name} is not installed; .ci/run installs it"
        )
    return str(found)


def program(*names):
    folders = os.pathsep.join([str(ROOT / ".tools" / "verapdf" / "bin"), os.environ["PATH"]])
    return tool(next(filter(None, (shutil.which(name, path=folders) for name in names)), None), names[0])


def npm_file(name):
    path = ROOT / ".tools" / "node_modules" / name
    return tool(path.exists() and path, name.partition("/")[0])


def violations_on(page):
    """What axe finds. Unlike `evaluate`, waiting has a time limit, so a browser that stalls cannot hang the suite."""
    page.evaluate(Path(npm_file("axe-core/axe.min.js")).read_text())
    page.evaluate(
        "void axe.run({resultTypes: ['violations']}).then((result) => window.found = result.violations)"
    )
    return page.wait_for_function("window.found", polling=100, timeout=180_000).json_value()
