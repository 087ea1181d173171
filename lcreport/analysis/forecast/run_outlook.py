"""The best value that a training run is expected to have reached, at each step up to its budget."""

import numpy as np

from lcreport.analysis.forecast import ensemble
from lcreport.analysis.forecast.band import PATH_POINTS, Band, paths_within_bounds
from lcreport.analysis.forecast.run_features import FURTHEST_FITTED, Clock, describe_run
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats

MIN_EVALUATIONS = 5
# Of the cautious end, the forecast and the hopeful end. The networks are too sure on workloads that they have not seen.
WIDENING = np.array([[0.7], [1.0], [1.2]])


class RunOutlook(Band, frozen=True):
    """It starts from the best value so far, and none of its three paths ever gets worse."""


def run_basis(progress: Floats) -> Floats:
    """What each coefficient adds to each path, as [coefficient, path, progress].

    `progress` runs from 0 at the last evaluation to 1 at the budget, in log steps. A gain comes early, evenly
    or late. Three coefficients make the cautious path, three more lift it to the forecast, and the last three
    lift that to the hopeful path. All are positive, so the paths cannot cross.
    """
    ramps = np.array([np.expm1(-4 * progress) / np.expm1(-4), progress, progress**3])
    lifts = np.triu(np.ones((3, 3)))
    return np.concatenate([ramps[:, None] * lift[:, None] for lift in lifts])


_PROGRESS = np.linspace(0, 1, PATH_POINTS)
_BASIS = run_basis(_PROGRESS)


def run_outlook(curve: IterationCurve, budget: float) -> RunOutlook | None:
    """The outlook for validation, or for training where that is all there is. None for too short a run."""
    logged = curve.val or curve.train
    judged = logged.finite() if logged else None
    if judged is None or len(judged.x) < MIN_EVALUATIONS:
        return None
    clock = Clock.of(judged, budget)
    view = describe_run(curve, judged, clock)
    coefficients = ensemble.fitted("run").answer(view.features, signed=0)
    gains = view.unit * WIDENING * np.tensordot(coefficients, _BASIS, 1)
    if clock.doublings == 0:  # the budget is spent
        gains *= 0
    # Further ahead than any run that was fitted on, the hopeful end keeps its pace.
    gains[-1] *= max(clock.doublings / FURTHEST_FITTED, 1)
    paths = paths_within_bounds(view.scale, gains, worst=view.scale.level)
    return RunOutlook(curve.sign, clock.steps(_PROGRESS), *paths)
