"""Cross-validate the forecast and the verdicts on LCDB, by data set family.

usage: python benchmarks/score_forecast.py

Each tenth of the families is scored by networks fitted on the other nine. It takes a few minutes.
"""

import timeit
from collections import defaultdict
from collections.abc import Iterator
from unittest import mock

import numpy as np
from fit_forecast import fit, make_examples
from forecast_data import Run, linear_grid, load_runs, split_families
from msgspec.structs import replace

from lcreport.analysis.forecast import estimate, forecast_of, outlook
from lcreport.analysis.size.reading import FLAT_VERDICTS, read_size
from lcreport.core.curves import SizeCurve
from lcreport.core.results import Verdict
from lcreport.core.settings import Rules
from lcreport.core.values import Floats

PARTS = 10
FOLDS, OTHER_FOLDS = slice(0, 5), slice(5, 10)
OTHER_METRICS = ("auc", "f1", "logloss")
ROUNDED = 5e-5  # LCDB's scores have four decimals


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


def main() -> None:
    runs, examples = load_runs(), make_examples()
    others = [run for metric in OTHER_METRICS for run in load_runs(metric)]
    forecasts, outcomes = defaultdict(list), defaultdict(list)
    for families in split_families(runs, PARTS):
        network = fit(examples.without(families))
        with mock.patch.object(outlook, "fitted_network", lambda network=network: network):
            for run in (run for run in runs + others if run.family in families):
                for view, figures in forecast_trials(run):
                    forecasts[view].append(figures)
                for name, happened in ((run.metric == "accuracy" and verdict_trial(run)) or {}).items():
                    outcomes[name].append(happened)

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
    curve = runs[0].curve(np.arange(8), FOLDS)
    seconds = min(timeit.repeat(lambda: read_size(curve, Rules()), number=100, repeat=10)) / 100
    print(f"Reading and forecasting 8 sizes × 5 folds takes {seconds * 1000:.2f} ms.")


if __name__ == "__main__":
    main()
