"""A run's level and outline, and whether two runs differ. Changes, rivals and rankings share this test."""

import math

import numpy as np

from lcreport.analysis.stats.differences import Difference
from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.stats.smoothing import smooth
from lcreport.analysis.stats.spacing import spaced_by_rank
from lcreport.analysis.stats.student import t_multiplier
from lcreport.core.results import Level, Mark, SeedNoise
from lcreport.core.training import IterationReading
from lcreport.core.values import Stat

ERRORS_IN_RANGE = 3.29  # a 90% range is this many standard errors wide
SEED_TOLERANCE = 0.004  # of a loss, where the noise between seeds is known
# Two seeds of a real workload seldom differ by more than these three together: a share of the remaining
# error, a few times the scatter of evaluations, and a share of what the last quarter of the run gained.
DRIFT_SHARE, DRIFT_SCATTERS, DRIFT_GAIN = 0.16, 2.0, 0.5
WILD_SPREAD = 10  # times the SD that was known
COURSE_POINTS = 16


def level_of_run(reading: IterationReading, sigma: float) -> Level | None:
    if reading.level is None:
        return None
    value, noise, seeds = reading.level.value, reading.level.noise, len(reading.seed_scores)
    se = None if noise is None else noise / (t_multiplier(sigma, seeds - 1) if seeds > 1 else sigma)
    gain = reading.evidence and reading.evidence.gain
    drift = math.hypot(
        DRIFT_SHARE * _remaining_error(reading, value),
        DRIFT_SCATTERS * (se or 0.0) if seeds < 2 else 0.0,
        DRIFT_GAIN * gain.value if gain else 0.0,
    )
    return Level(
        value=value,
        se=se,
        scores=reading.seed_scores,
        drift=drift,
        step=reading.end if reading.is_unfinished else None,
        course=_course(reading) if reading.judged else (),
    )


def outline_of_run(reading: IterationReading) -> list[Mark]:
    series = reading.val or reading.train
    if series is None:
        return []
    line = smooth(series)
    return [Mark(x, y) for x, y in zip(line.x.tolist(), line.y.tolist(), strict=True)]


def pooled_seed_noise(level: Level, known: SeedNoise | None) -> SeedNoise | None:
    """What is known of the seeds' SD once this level's seeds are added. Unfinished seeds say little of the end."""
    if len(level.scores) < 2 or level.step is not None:
        return known
    sd, freedom = Stat.of(level.scores).sd or 0.0, len(level.scores) - 1
    if known is None:
        return SeedNoise(sd, freedom) if sd else None  # runs that agree exactly did not use their seed
    if sd > WILD_SPREAD * known.sd and sd > 2 * (level.drift or math.inf):
        return known  # a seed went wrong, and its distance is no noise
    total = freedom + known.freedom
    return SeedNoise(math.sqrt((freedom * sd**2 + known.freedom * known.sd**2) / total), total)


def run_difference(
    reading: IterationReading, now: Level, then: Level, sigma: float, known: SeedNoise | None
) -> Difference | None:
    """`known` is the seed noise of the other side and of earlier reviews. None where there is no fair comparison."""
    if now.step is not None or then.step is not None:
        return _at_equal_steps(reading, now, then, sigma)
    value, seeds = now.value - then.value, pooled_seed_noise(now, known)
    wobble = sigma * math.hypot(now.se or 0.0, then.se or 0.0)
    # That of the better run: the worse one must not excuse itself by its own larger error and noise.
    drift = (now if reading.sign * value > 0 else then).drift or 0.0
    if seeds is None:
        firm = reading.tolerance_is_given or beyond(abs(value), drift)
        return Difference(
            value, min(wobble, drift), beyond(abs(value), max(min(wobble, drift), reading.tolerance)), firm
        )
    tolerance = reading.tolerance
    if reading.sign < 0 and reading.bounds[1] is None and not reading.tolerance_is_given:
        tolerance = min(tolerance, SEED_TOLERANCE * abs(then.value))
    counts = [max(1, len(level.scores)) for level in (now, then)]
    noise = t_multiplier(sigma, seeds.freedom) * seeds.sd * math.sqrt(1 / counts[0] + 1 / counts[1])
    if seeds.freedom == 1:  # Student's t is then 14, and two seeds must not tell less than one
        noise = min(noise, max(drift, 2 * sigma * seeds.sd))
    return Difference(value, noise, beyond(abs(value), max(noise, tolerance)))


def _at_equal_steps(reading: IterationReading, now: Level, then: Level, sigma: float) -> Difference | None:
    """The best values up to the last step that both runs reached.

    Runs differ more on the way than at the end, and a schedule may pay late. So the difference is firm only
    against a run whose level it could not reach by gaining as much again as in the later half of those steps.
    """
    if not (now.course and then.course):
        return None
    step = min(now.course[-1].x, then.course[-1].x)
    if step < max(now.course[0].x, then.course[0].x):
        return None
    first, second = best_by(now, step), best_by(then, step)
    value = first - second
    noise = sigma * math.hypot(now.se or 0.0, then.se or 0.0) + _unknown(now, step) + _unknown(then, step)
    pace = max(abs(best_by(level, step) - best_by(level, step / 2)) for level in (now, then))
    drift = math.hypot(DRIFT_SHARE * _remaining_error(reading, second), pace)
    return Difference(
        value, noise, beyond(abs(value), max(noise, reading.tolerance)), beyond(abs(value), drift)
    )


def best_by(level: Level, step: float) -> float:
    """A run's best value up to a step."""
    return float(np.interp(step, [mark.x for mark in level.course], [mark.y for mark in level.course]))


def _unknown(level: Level, step: float) -> float:
    """How far off `best_by` may be, between two of the few steps that a level keeps."""
    before = [mark for mark in level.course if mark.x <= step][-1]
    after = next(mark for mark in level.course if mark.x >= step)
    return min(abs(best_by(level, step) - mark.y) for mark in (before, after))


def _course(reading: IterationReading) -> tuple[Mark, ...]:
    series = reading.val.finite() if reading.val else reading.train and smooth(reading.train)
    if series is None or not len(series.x):
        return ()
    kept = spaced_by_rank(len(series.x), COURSE_POINTS)
    records = reading.sign * np.maximum.accumulate(reading.sign * series.y)
    return tuple(map(Mark, series.x[kept].tolist(), records[kept].tolist()))


def _remaining_error(reading: IterationReading, value: float) -> float:
    """The distance from a perfect score. A low score, such as a BLEU of 0.3, varies with its own size instead."""
    top = reading.bounds[1] if reading.sign > 0 else None
    return abs(value) if top is None else min(abs(top - value), max(abs(value), top / 5))


def final_level_of_run(reading: IterationReading, level: Level) -> Level | None:
    """Where an unfinished run is expected to end, or None before it has a forecast."""
    if not reading.is_unfinished:
        return level
    if reading.forecast is None:
        return None
    end = reading.forecast.at[-1]
    return Level(value=end.value, se=(end.high - end.low) / ERRORS_IN_RANGE, drift=level.drift)
