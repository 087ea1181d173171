"""How often a change is reported between two independent sets of five folds of the same real curves.

python benchmarks/changes.py
"""

import datetime

import numpy as np
from forecast_data import curve_of, load_runs

from lcreport.analysis.model.changes import change_since, recall
from lcreport.analysis.model.judge import judge
from lcreport.core.model import Profile
from lcreport.core.settings import Rules

FIRST, SECOND = slice(0, 5), slice(5, 10)
DROP = 0.03


def status(run, drop):
    then, now = (
        judge(
            Profile(name=""),
            [curve_of(run.sizes[-4:], None, run.val[-4:, folds] - less, "accuracy")],
            Rules(),
        )
        for folds, less in ((FIRST, 0), (SECOND, drop))
    )
    return change_since(recall(then, datetime.date.min, now.lead_curve), now.lead_curve, Rules().sigma).status


if __name__ == "__main__":
    runs = [run for run in load_runs() if run.has(np.arange(-4, 0), SECOND)]
    print(f"{len(runs):,} curves")
    print(
        f"reported as changed with no real change: {np.mean([status(run, 0) != 'same' for run in runs]):.1%}"
    )
    print(f"drops of {DROP} reported as worse: {np.mean([status(run, DROP) == 'worse' for run in runs]):.1%}")
