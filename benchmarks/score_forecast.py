"""Cross-validate the size forecast and the verdicts, by family.

usage: python benchmarks/score_forecast.py DATA

DATA is the folder that docs/forecast.md describes. Each part of the families is scored by networks fitted
on the others.
"""

import sys
import timeit
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np
from forecast_data import DeepCurve, Run, curve_of, linear_grid, load_deep_curves, load_runs, split_families
from forecast_size_examples import RECIPE, make_examples
from forecast_training import fitted_without
from msgspec.structs import replace

from lcreport.analysis.forecast import estimate, forecast_of
from lcreport.analysis.size.reading import FLAT_VERDICTS, read_size
from lcreport.core.fold_curves import SizeCurve
from lcreport.core.results import Verdict
from lcreport.core.settings import Rules
from lcreport.core.values import Floats

PARTS = 10
FOLDS, OTHER_FOLDS = slice(0, 5), slice(5, 10)
OTHER_METRICS = ("auc", "f1", "logloss")
ROUNDED = 5e-5  # LCDB's scores have four decimals
# The mean error of M4, the scaling benchmark's own method, on the points that are scored here.
M4_ERRORS = {"bird": 0.0293, "inet": 0.0152, "BB": 0.0110, "LM": 0.0010}


def views(run: Run) -> Iterator[tuple[str, SizeCurve]]:
    """The run up to 1/2, 1/4 and 1/8 of its largest size, saved in the ways that people save curves."""
    for horizon in (2, 4, 8):
        shown = np.flatnonzero(run.sizes <= run.sizes[-1] / horizon)
        if len(shown) < 5:
            continue
        whole = run.curve(shown, FOLDS)
        if run.metric != "accuracy":
            yield f"every size, {whole.metric}", whole
            continue
        yield "every size", whole
        if len(five := linear_grid(run.sizes[shown], 5)) == 5:
            yield "five sizes", run.curve(five, FOLDS)
        yield "three sizes", run.curve(shown[-5::2], FOLDS)
        yield "one fold", run.curve(shown, slice(1))
        yield "means only", run.curve(shown, FOLDS, sds=False)
        yield "validation only", run.curve(shown, FOLDS, train=False)
        yield "bounds unknown", replace(whole, bounds=(None, None))


def textbook(curve: SizeCurve, at: float) -> float:
    """The power law over all sizes, with the floor that makes the straightest line in log space."""
    perfect = 1 if curve.higher_is_better else 0
    log_sizes = np.log([point.x for point in curve.points])
    errors = np.array([curve.sign * (perfect - point.val.mean) for point in curve.points])
    floors = np.linspace(0, 0.98, 50) * errors.min()
    logs = np.log((errors[:, None] - floors).clip(min=1e-6))
    slopes, intercepts = np.polyfit(log_sizes, logs, 1)
    best = (slopes**2 / logs.var(axis=0).clip(min=1e-30)).argmax()
    error = floors[best] + np.exp(intercepts[best]) * at ** slopes[best]
    return max(perfect - curve.sign * error, 0)


def forecast_trials(run: Run) -> Iterator[tuple[str, tuple[float, ...]]]:
    at, truth = run.sizes[-1], run.truth(FOLDS)[-1]
    for view, curve in views(run):
        answer = estimate(curve, at)
        miss = max(answer.low - truth, truth - answer.high, 0)
        interval_score = answer.high - answer.low + 20 * miss
        # With the truth as the target, the rows needed are known to be `at`.
        rows_hold = np.nan
        if curve.sign * (truth - curve.points[-1].val.mean) > curve.tolerance:
            rows = forecast_of(replace(curve, target=truth), Rules()).rows_to_target
            rows_hold = (rows.low or np.inf) <= at <= (rows.high or np.inf)
        guesses = answer.value, curve.points[-1].val.mean, textbook(curve, at)
        errors = (abs(guess - truth) for guess in guesses)
        yield view, (*errors, miss < ROUNDED, interval_score, rows_hold)


def verdict_trial(run: Run) -> dict[str, bool] | None:
    """Read the run where the result of 4× the rows is known, and again on five other folds."""
    cuts = np.argwhere(np.abs(run.sizes / run.sizes[:, None] - 4) < 0.2)
    if not len(cuts) or cuts[-1][0] < 4 or not run.has(np.arange(len(run.sizes)), OTHER_FOLDS):
        return None
    cut, fourfold = cuts[-1]
    reading, again = (read_size(run.curve(np.arange(cut + 1), f), Rules()) for f in (FOLDS, OTHER_FOLDS))
    truth: Floats = run.truth(FOLDS)
    gain, advice = truth[fourfold] - truth[cut], reading.forecast.more_data
    outcome = {
        "advice is wrong": (advice == "little" and gain > 0.01) or (advice == "helps" and gain < 0.005),
        "advice is unclear": advice == "unclear",
        "verdict is inconclusive": reading.verdict is Verdict.INCONCLUSIVE,
        "verdict is firm": reading.firm,
    }
    outcome[f"{'firm' if reading.firm else 'tentative'} verdict repeats"] = reading.verdict is again.verdict
    if reading.firm and reading.verdict in FLAT_VERDICTS:
        outcome["firmly flat, yet 4× gained over 0.01"] = gain > 0.01
    return outcome


def deep_trials(deep: DeepCurve) -> Iterator[tuple[str, tuple[float, float, float]]]:
    """Our error, the rival's, and whether the range holds."""
    sizes, val = deep.sizes, deep.val

    def forecasts(shown: int, later: Floats) -> tuple[Floats, Floats]:
        curve = curve_of(sizes[:shown], None, val[:shown, None], deep.metric)
        answers = [estimate(curve, size) for size in sizes[later]]
        low, value, high = np.array([(answer.low, answer.value, answer.high) for answer in answers]).T
        return value / val[later], (low <= val[later]) & (val[later] <= high)

    if deep.shown:  # the benchmark's own split, by root mean squared log error
        ratios, holds = forecasts(
            deep.shown, np.unique(np.linspace(deep.shown, len(sizes) - 1, 12).astype(int))
        )
        yield (
            "scaling benchmark",
            (np.sqrt(np.mean(np.log(ratios) ** 2)), M4_ERRORS[deep.family], holds.mean()),
        )
        return
    for shown in (5, 7, 9, 11):  # against a straight line through the last three sizes, by relative error
        later = np.arange(shown, shown + 3)
        ratios, holds = forecasts(shown, later)
        slope = np.polyfit(np.log(sizes[later - 3]), np.log(val[later - 3]), 1)[0]
        line = val[shown - 1] * (sizes[later] / sizes[shown - 1]) ** slope
        for name in ("fine-tuning", deep.family):
            yield name, (abs(ratios - 1).mean(), abs(line / val[later] - 1).mean(), holds.mean())


def main(data: Path) -> None:
    runs, deep_curves, examples = load_runs(), load_deep_curves(data), make_examples(data)
    others = [run for metric in OTHER_METRICS for run in load_runs(metric)]
    forecasts, outcomes, deep_forecasts = defaultdict(list), defaultdict(list), defaultdict(list)
    deep_families = sorted({deep.family for deep in deep_curves})
    for families, deep_family in zip_longest(split_families(runs, PARTS), deep_families, fillvalue=""):
        with fitted_without([*families, deep_family], examples, RECIPE):
            for run in (run for run in runs + others if run.family in families):
                for view, figures in forecast_trials(run):
                    forecasts[view].append(figures)
                for name, happened in ((run.metric == "accuracy" and verdict_trial(run)) or {}).items():
                    outcomes[name].append(happened)
            for deep in (deep for deep in deep_curves if deep.family == deep_family):
                for name, figures in deep_trials(deep):
                    deep_forecasts[name].append(figures)

    print(
        f"{'':22}forecasts   error  / last value  / textbook  range holds  interval score  rows range holds"
    )
    for view, rows in forecasts.items():
        error, last_value, power_law, holds, score, rows_hold = np.nanmean(rows, axis=0)
        print(
            f"{view:22}{len(rows):9}{error:8.4f}{error / last_value:14.3f}{error / power_law:12.3f}"
            f"{holds:13.1%}{score:16.3f}{rows_hold:18.1%}"
        )
    for name, happened in outcomes.items():
        print(f"{name:40}{np.mean(happened):6.1%} of {len(happened)}")
    for name, rows in deep_forecasts.items():
        error, rival, holds = np.mean(rows, axis=0)
        print(f"{name:24}error {error:.4f}, {error / rival:.3f} of the rival's; the range holds {holds:.1%}")
    curve = runs[0].curve(np.arange(8), FOLDS)
    seconds = min(timeit.repeat(lambda: read_size(curve, Rules()), number=100, repeat=10)) / 100
    print(f"Reading and forecasting 8 sizes × 5 folds takes {seconds * 1000:.2f} ms.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
