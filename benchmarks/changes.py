"""How often the gate errs: on two sets of folds of real curves, and over simulated years of weekly reviews.

python benchmarks/changes.py
"""

import datetime

import numpy as np
from forecast_data import curve_of, load_runs

import lcreport
from lcreport.analysis.model.gate import DEFAULT_GATE, model_findings
from lcreport.analysis.model.judge import judge
from lcreport.analysis.model.memory import handed_on
from lcreport.core.model import Profile
from lcreport.core.settings import Rules

FIRST, SECOND = slice(0, 5), slice(5, 10)
DROP = 0.03
METRICS = {"accuracy": 0.80, "recall": 0.70, "roc_auc": 0.85}
FOLDS, WEEKS, YEARS = 5, 52, 200
WEEKS_A_MONTH = WEEKS / 12


def reviews(weeks):
    """Judge each week's curves against the weeks before, and yield the model and whether the gate fails."""
    past = ()
    for number, curves in enumerate(weeks):
        date = datetime.date(2027, 1, 4) + datetime.timedelta(weeks=number)
        model = judge(Profile(name=""), curves, Rules(), date, past)
        past = handed_on(model, date)
        yield model, any(finding.condition in DEFAULT_GATE for finding in model_findings(model, date))


def second_review(run, drop):
    weeks = (
        [curve_of(run.sizes[-2:], None, run.val[-2:, folds] - less, "accuracy")]
        for folds, less in ((FIRST, 0), (SECOND, drop))
    )
    return list(reviews(weeks))[-1]


def real_curves():
    runs = [run for run in load_runs() if run.has(np.arange(-4, 0), SECOND)]
    changed = np.mean([second_review(run, 0)[0].change.status != "same" for run in runs])
    caught = np.mean([second_review(run, DROP)[1] for run in runs])
    print(
        f"{len(runs):,} real curves: {changed:.1%} reported as changed; {caught:.1%} of drops of {DROP} fail the gate"
    )


def simulated_weeks(rng, sd, slide, count):
    """Independent folds every week. The first metric loses `slide` a week."""
    for week in range(count):
        levels = [level - (slide * week if place == 0 else 0) for place, level in enumerate(METRICS.values())]
        yield [
            lcreport.size_curve([500, 1000], None, rng.normal(level, sd, (2, FOLDS)), metric=metric).oriented
            for metric, level in zip(METRICS, levels, strict=True)
        ]


def simulated_years(sd):
    rng = np.random.default_rng(0)
    steady = [[fails for _, fails in reviews(simulated_weeks(rng, sd, 0, WEEKS))] for _ in range(YEARS)]
    noise = 2 * sd / np.sqrt(FOLDS)
    four_months = round(4 * WEEKS_A_MONTH) + 1
    sliding = [
        any(
            model.curves[0].regression
            for model, _ in reviews(simulated_weeks(rng, sd, noise / WEEKS_A_MONTH, four_months))
        )
        for _ in range(YEARS)
    ]
    print(
        f"fold SD {sd}: a steady model fails in {np.mean(steady):.1%} of weeks; a slide of one noise a month is "
        f"caught within four months in {np.mean(sliding):.1%} of {YEARS} years"
    )


if __name__ == "__main__":
    real_curves()
    for fold_sd in (0.005, 0.01, 0.03):
        simulated_years(fold_sd)
