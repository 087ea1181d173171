"""Cross-validate the forecast of unfinished runs, by family of workloads.

usage: python benchmarks/score_forecast_runs.py DATA

DATA is the folder that docs/forecast.md describes. Each run is shown up to a quarter and a half of its steps,
and the truth is its best value by the end. Errors are relative, and count as at most 100%.
"""

import sys
import timeit
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np
from forecast_logs import Log, load_logs, select, stretched_pairs
from forecast_run_examples import RECIPE, VIEWS_OF_SMALL_FAMILIES, make_examples
from forecast_training import fitted_without
from msgspec.structs import replace

from lcreport.analysis.forecast import run_outlook
from lcreport.core.results import Estimate
from lcreport.core.training import IterationCurve

FEWEST_SHOWN = 8
SLACK = 0.002  # of the truth: a range that misses by less still holds


def best_of(curve: IterationCurve) -> float:
    return curve.sign * np.nanmax(curve.sign * curve.val.y)


def forecast(log: Log, share: float, with_rates: bool) -> tuple[Estimate, float] | None:
    """The forecast at the budget and the best so far. None for a run that is too short or has diverged."""
    budget = log.curve.val.x[-1]
    curve = select(log.curve, log.curve.val.x <= share * budget)
    sides = [side.y for side in (curve.train, curve.val) if side]
    if len(curve.val.x) < FEWEST_SHOWN or not np.isfinite(sides).all():
        return None
    outlook = run_outlook(curve if with_rates else replace(curve, schedule=None), budget)
    return outlook.at([budget])[0], best_of(curve)


def scored(answer: Estimate, so_far: float, truth: float) -> tuple[float, float, bool]:
    """Our error, that of the best so far, and whether the range holds."""
    errors = (min(abs(guess / truth - 1), 1) for guess in (answer.value, so_far))
    return *errors, answer.low - SLACK * truth <= truth <= answer.high + SLACK * truth


def trials(log: Log, with_rates: bool) -> list[tuple[float, float, bool]]:
    results = (forecast(log, share, with_rates) for share in (0.25, 0.5))
    return [scored(*result, best_of(log.curve)) for result in results if result]


def stretched_trial(short: Log, long: Log) -> tuple[float, float, bool]:
    """What a longer schedule buys a finished run, against the run that really had it."""
    budget = long.curve.val.x[-1]
    return scored(run_outlook(short.curve, budget).at([budget])[0], best_of(short.curve), best_of(long.curve))


def decisions(logs: list[Log]) -> Iterator[tuple[bool, bool]]:
    """Whether a run reaches the loss that a quarter of its workload do, and whether it is given up at half way."""
    by_workload = defaultdict(list)
    for log in logs:
        if log.metric.endswith("loss"):
            by_workload[log.workload].append(log)
    for rivals in by_workload.values():
        target = np.quantile([best_of(log.curve) for log in rivals], 0.25)
        for log in rivals:
            if result := forecast(log, 0.5, with_rates=False):
                yield best_of(log.curve) <= target, result[0].low > target


def main(data: Path) -> None:
    logs, examples = load_logs(data), make_examples(data)
    small = list(VIEWS_OF_SMALL_FAMILIES)
    large = sorted({log.family for log in logs} - set(small))
    results, decided = defaultdict(list), []
    for families in zip_longest(large, small, fillvalue=""):
        with fitted_without(families, examples, RECIPE):
            decided += decisions([log for log in logs if log.family == families[0]])
            for log in (log for log in logs if log.family in families):
                results[log.family, log.metric, ""] += trials(log, with_rates=False)
                if log.family in small and log.curve.schedule:
                    results[log.family, log.metric, "with rates"] += trials(log, with_rates=True)
            for short, long in stretched_pairs([log for log in logs if log.family in families]):
                results[short.family, short.metric, "longer schedule"].append(stretched_trial(short, long))

    means = {key: np.mean(rows, axis=0) for key, rows in sorted(results.items())}
    print(f"{'':48}error  / best so far's  range holds")
    for key, (error, so_far, holds) in means.items():
        print(f"{' '.join(key):46}{error:7.3f}{error / so_far:17.3f}{holds:13.1%}")
    errors, so_far, holds = np.array([row for key, row in means.items() if key[0] in large]).T
    print(f"DeepOBS and AlgoPerf: {np.exp(np.log(errors / so_far).mean()):.3f} of the best so far's error.")
    print(f"The range holds {holds.mean():.1%}, and {holds.min():.1%} at worst.")
    reaches, given_up = np.array(decided).T
    print(f"Given up: {given_up[reaches].mean():.1%} of winners, {given_up[~reaches].mean():.1%} of losers.")
    curve = select(logs[0].curve, slice(100))
    seconds = min(timeit.repeat(lambda: run_outlook(curve, 200), number=100, repeat=10)) / 100
    print(f"Forecasting 100 evaluations takes {seconds * 1000:.2f} ms.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
