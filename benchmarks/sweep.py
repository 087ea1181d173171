"""The time of `measure_sizes` against scikit-learn's `learning_curve`, on the same splits and sizes.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/sweep.py [--rounds 5]

The two take turns, and each is given its least processor time over the rounds.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial

from sklearn.datasets import load_diabetes, load_digits, make_regression
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lcreport.measure import measure_sizes

RATIO_AT_MOST = 1.1


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    diabetes, digits = load_diabetes(return_X_y=True), load_digits(return_X_y=True)
    cases = {
        "Ridge, 442 rows": (Ridge(), *diabetes),
        "Forest, 442 rows": (RandomForestRegressor(30), *diabetes),
        "Scaled SVC, 1,797 rows": (make_pipeline(StandardScaler(), SVC()), *digits),
        "Ridge, 200,000 rows": (Ridge(), *make_regression(200_000, 30, noise=10, random_state=0)),
    }
    cv = KFold(5, shuffle=True, random_state=0)
    ratios = []
    print(f"{'':24}{'measure_sizes':>15}{'learning_curve':>16}{'ratio':>7}")
    for name, case in cases.items():
        ours = partial(measure_sizes, *case, cv=cv)
        sizes = [int(point.x) for point in ours().points]
        theirs = partial(learning_curve, *case, cv=cv, train_sizes=sizes, shuffle=True, random_state=0)
        our_time, their_time = map(
            min, zip(*((seconds(ours), seconds(theirs)) for _ in range(rounds)), strict=True)
        )
        ratios.append(our_time / their_time)
        print(f"{name:24}{our_time:13.3f} s{their_time:14.3f} s{ratios[-1]:7.2f}")
    return int(max(ratios) > RATIO_AT_MOST)


if __name__ == "__main__":
    sys.exit(main())
