"""Whether a run never learnt: it is no better than where it began, or than chance.

This verdict fails the gate, and a sound run can look flat too: it may have learnt all before its first
evaluation, or have been resumed. So one metric that improved clears the whole run, and a low score alone
is never taken for chance.
"""

import math
from collections.abc import Sequence

import numpy as np

from lcreport.analysis.stats.smoothing import scatter
from lcreport.analysis.training.course import Course, RunMetric
from lcreport.core.training import Divergence, Stall, StallCause
from lcreport.core.values import Floats, middle_of

MIN_POINTS = 5
LEAST_PROGRESS = 0.01  # of the level
MOST_HIDDEN = 0.1  # of the level: noise that could hide more progress than this leaves the question open
SCATTERS = 3
RESUMED_AFTER = 0.25  # a log whose first step is beyond this share of its last has lost its beginning
COIN = 0.55  # no score above this is taken for an even guess
HOPELESS = 0.15  # a flat accuracy below this is chance, whatever the number of classes
NOTHING = 0.01  # a score such as F1 or mAP that finds next to nothing
EVEN_GUESS_SLACK = 0.03  # the share by which a loss may dip through luck alone
USUAL_CLASSES = np.array([*range(2, 11), 100, 1000])


def stall_of(loss: RunMetric | None, metrics: Sequence[RunMetric]) -> Stall | Divergence | None:
    """`metrics` are all the metrics of one run, the loss among them. One that fell back to chance has diverged."""
    metrics = [metric for metric in metrics if metric.has_direction and metric.read]
    scores = [metric for metric in metrics if _unit(metric)]
    guessing = [score for score in scores if loss and _matches_even_guess(score, loss)]
    if any(_climbed(score) for score in scores if score not in guessing):
        return None
    for score in scores:
        if score in guessing or _is_at_chance(score, loss):
            return _fall(score) or _stall(score, "chance")
    subject = loss or next((metric for metric in metrics if metric.curve.leads), None)
    if subject not in metrics or subject is None or any(_is_skilled(score) for score in scores):
        return None
    if subject is loss and _guesses_evenly(loss):
        return _stall(loss, "chance")
    others = [metric for metric in metrics if metric is not subject and metric.curve.counts]
    if _made_no_progress(subject) and not any(_improved(side) for metric in others for side in metric.sides):
        return _stall(subject, "no_progress")
    return None


def _stall(metric: RunMetric, cause: StallCause) -> Stall | None:
    read = metric.read if cause == "chance" else metric.train or metric.val
    if read is None:
        return None
    values = read.values.y
    end = middle_of(values[-max(1, len(values) // 10) :])
    return Stall(cause, read.side, float(values[0]), end, metric.curve.metric)


def _fall(score: RunMetric) -> Divergence | None:
    """Where a score that ends at chance was last well above it."""
    if score.read is None:
        return None
    line = score.read.steady
    shares = line.y / (_unit(score) or 1)
    above = np.flatnonzero(shares > middle_of(shares[len(shares) // 2 :]) + HOPELESS)
    if not len(above) or above[-1] == len(shares) - 1:
        return None
    return Divergence(
        score.read.nearest(line.x[above[-1] + 1]).x, score.read.side, "collapsed", score.curve.metric
    )


def _unit(metric: RunMetric) -> float | None:
    """1 or 100 for a score with a known top, such as accuracy."""
    return metric.curve.bounds[1] if metric.curve.sign > 0 else None


def _shares(metric: RunMetric, course: Course | None) -> Floats:
    return course.values.y / (_unit(metric) or 1) if course else np.empty(0)


def _margin(share: float) -> float:
    """How far a score must rise above a guess: a quarter of it among many classes, three points among few."""
    return min(max(abs(share) / 4, 0.002), 0.03)


def _climbed(score: RunMetric) -> bool:
    """It rose beyond its opening, or rose during it and stayed there, in a way that a dead network does not."""
    shares = _shares(score, score.read)
    if len(shares) < MIN_POINTS or _is_dead(shares):
        return False
    opening, late = float(shares[: max(3, len(shares) // 10)].max()), np.sort(shares[len(shares) // 2 :])
    rose_later = late[len(late) * 3 // 4] > opening + _margin(opening)
    return bool(rose_later or late[len(late) // 4] > shares[0] + _margin(shares[0]))


def _is_dead(shares: Floats) -> bool:
    """A dead network gives every row one class, so its score jumps between a few exact values, or sits on one.

    A sound run may freeze too as its learning rate runs out, but it gets there step by step.
    """
    half = len(shares) // 2
    values, counts = np.unique(shares[half:], return_counts=True)
    usual = float(values[np.argmax(counts)])
    if counts.max() < max(3, (len(shares) - half) / 3):
        return False
    moves = np.diff(shares[: int(np.argmax(shares >= usual)) + 1])
    rises = int(np.sum(moves > 0))
    return rises < 3 or rises < 2 * int(np.sum(moves < 0))


def _matches_even_guess(score: RunMetric, loss: RunMetric) -> bool:
    """The validation loss stayed at some ln K, and accuracy at about 1/K, whatever training learnt by heart."""
    shares = _shares(score, score.val)
    if "accuracy" not in score.curve.metric.casefold() or len(shares) < MIN_POINTS or loss.val is None:
        return False
    best = loss.val.best.y
    if not loss.has_direction or best < (1 - EVEN_GUESS_SLACK) * loss.val.values.y[0] or best <= 0:
        return False
    chance, level = math.exp(-best), middle_of(shares[len(shares) // 2 :])
    slack = 0.6 * chance if chance < HOPELESS else _margin(chance)
    return chance <= COIN and chance / 3 < level <= chance + slack and shares.max() <= chance + 2 * slack


def _is_skilled(score: RunMetric) -> bool:
    return float(_shares(score, score.read)[-1]) > COIN


def _is_at_chance(score: RunMetric, loss: RunMetric | None) -> bool:
    shares = _shares(score, score.read)
    if len(shares) < MIN_POINTS:
        return False
    late = shares[len(shares) // 2 :]
    level, opening = middle_of(late), float(shares[: max(3, len(shares) // 10)].max())
    training = _shares(score, score.train if score.curve.train_metric is None else None)
    ends = [level, *([middle_of(training[len(training) // 2 :])] if len(training) else [])]
    name = score.curve.metric.casefold()
    if "accuracy" in name:
        fit = loss if loss and loss.has_direction else None
        is_stuck = max(ends) <= max(opening, level) + 2 * _margin(level)
        return is_stuck and _accuracy_is_a_guess(shares, level, fit)
    # A side metric may be dead by mistake, so it speaks for the run only if it counts or the loss agrees.
    if not score.curve.counts and not (loss and loss.read and not _improved(loss.read)):
        return False
    if "auc" in name:
        return all(abs(end - 0.5) < 0.02 for end in ends)
    return score.curve.bounds[0] == 0 and max(*ends, opening) < NOTHING


def _accuracy_is_a_guess(shares: Floats, level: float, metric: RunMetric | None) -> bool:
    """With a share p of right answers, a guess has a cross-entropy of at least −ln p. A learner gets below that."""
    late = shares[len(shares) // 2 :]
    loss = (metric.train or metric.val) if metric else None
    if metric is None or loss is None:
        return level < HOPELESS
    first, last = float(loss.values.y[0]), float(loss.steady.y[-1])
    if not 0 < level < 1:  # as Keras reports for a regression, where accuracy means nothing
        return level == 0 and not _improved(loss)
    even_guess = -math.log(level)
    if level > COIN:
        # Always naming the commoner of two classes scores well, at a loss no lower than their entropy.
        entropy = level * even_guess - (1 - level) * math.log(1 - level)
        return bool(np.ptp(shares[2:]) == 0) and entropy * 0.98 <= last <= 1.5 * entropy and len(late) >= 5
    if last < 0.95 * even_guess:
        return False
    if last <= 1.05 * even_guess and level < 1 / 2 - _margin(level):
        return True
    # A loss that fell by half and stayed down has learnt something, unless it came down to that of a guess.
    read = (metric.read or loss).values.y
    later = np.sort(read[len(read) // 2 :])
    loss_agrees = later[len(later) * 3 // 4] > read[0] / 2 or last < 1.5 * even_guess
    return loss_agrees and (level < HOPELESS or _is_dead(shares) or last >= first)


def _guesses_evenly(loss: RunMetric) -> bool:
    """Both sides sit at ln K, the cross-entropy of an even guess among K classes."""
    if not (loss.train and loss.val) or min(len(loss.train), len(loss.val)) < 2 * MIN_POINTS:
        return False
    guess = np.log(USUAL_CLASSES)
    guess = guess[np.argmin(np.abs(guess - loss.val.values.y[-1]))]
    return all(
        np.abs(side.steady.y[-len(side.steady.y) // 4 :] / guess - 1).max() < 0.005 for side in loss.sides
    )


def _made_no_progress(metric: RunMetric) -> bool:
    course = metric.train or metric.val
    if course is None or len(course) < MIN_POINTS or any(_improved(side) for side in metric.sides):
        return False
    if course.values.x[0] > RESUMED_AFTER * course.values.x[-1]:
        return False
    loss = course.badness
    tenth = max(1, len(loss) // 10)
    level, lost = abs(middle_of(loss[:tenth])), middle_of(loss[-tenth:]) - middle_of(loss[:tenth])
    if course.side == "val" and lost > LEAST_PROGRESS * level:
        return False  # without training beside it, this may be overfitting from the first evaluation on
    hidden = SCATTERS * scatter(loss) * math.sqrt(2 / tenth)
    return level > 0 and hidden - lost <= MOST_HIDDEN * level


def _improved(course: Course) -> bool:
    """Some tenth of the run is clearly better than its first value, or than its first tenth."""
    loss = course.badness
    tenth = max(1, len(loss) // 10)
    tenths = loss[len(loss) % tenth :].reshape(-1, tenth).mean(axis=1)
    best = int(np.argmin(tenths))
    least = LEAST_PROGRESS * abs(float(tenths[best]))
    if loss[0] - tenths[best] > abs(loss[0]) / 2 > 0:
        return True
    noise = SCATTERS * scatter(loss[len(loss) // 4 :])
    began = min(middle_of(loss[:tenth]), float(loss[0]) + noise)
    return bool(
        loss[0] - tenths[best] > max(least, noise)
        or began - tenths[best] > max(least, noise / math.sqrt(tenth))
    )
