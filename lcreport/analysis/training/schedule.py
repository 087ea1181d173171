"""What the learning rate says about the end of a run."""

import numpy as np

from lcreport.core.values import Series

SPENT = 0.12  # of the highest rate; many schedules end at a tenth
RESTART = 2  # the rate is back to this many times its last low


def is_spent(schedule: Series | None, end: float) -> bool:
    """Whether the rate has run out by step `end`."""
    if schedule is None:
        return False
    rates = schedule.finite()
    so_far = rates.y[rates.x <= end]
    return len(so_far) > 1 and 0 <= so_far[-1] <= SPENT * so_far.max() > 0


def decay_from(schedule: Series) -> float:
    """The last step at which the rate was at half of its highest, or more."""
    rates = schedule.finite()
    return float(rates.x[np.flatnonzero(rates.y >= rates.y.max() / 2)[-1]])


def last_cycle_end(schedule: Series | None) -> float | None:
    """Where the last whole cycle ended, for a run whose rate was raised again and has not come back down."""
    if schedule is None or len((rates := schedule.finite()).x) < 3:
        return None
    rate = rates.y
    # A low lies well under an earlier high, which the start of a warm-up does not.
    is_low = (RESTART * rate <= np.maximum.accumulate(rate)) & (RESTART * rate < rate[-1])
    if not is_low.any():
        return None
    low = int(np.flatnonzero(is_low)[-1])
    while low and rate[low - 1] < rate[low]:  # the rate may have been raised gradually
        low -= 1
    return float(rates.x[low])
