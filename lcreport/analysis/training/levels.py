"""A run's level and outline, and whether two runs differ."""

import math

from lcreport.analysis.stats.differences import Difference
from lcreport.analysis.stats.noise import beyond
from lcreport.analysis.stats.smoothing import smooth
from lcreport.analysis.stats.student import t_multiplier
from lcreport.core.results import Level, Mark, SeedNoise
from lcreport.core.training import IterationReading
from lcreport.core.values import Stat

SEED_TOLERANCE = 0.0025  # of a loss, where the noise between seeds is known


def level_of_run(reading: IterationReading, sigma: float) -> Level | None:
    if reading.level is None:
        return None
    se = None if reading.level.noise is None else reading.level.noise / sigma
    read = (run.val or run.train for run in reading.runs)
    values = (reading.sign * series.finite().y for series in read if series)
    bests = tuple(reading.sign * float(scores.max()) for scores in values if len(scores))
    gain = reading.evidence and (reading.evidence.val_gain or reading.evidence.train_gain)
    drift = math.hypot(4 * (se or 0.0), 2 * gain.value if gain else 0.0, 0.02 * reading.level.value)
    value = Stat.of(bests).mean if bests else reading.level.value
    return Level(value=value, se=se, scores=bests, drift=drift)


def outline_of_run(reading: IterationReading) -> list[Mark]:
    series = reading.val or reading.train
    if series is None:
        return []
    line = smooth(series)
    return [Mark(x, y) for x, y in zip(line.x.tolist(), line.y.tolist(), strict=True)]


def pooled_seed_noise(level: Level, known: SeedNoise | None) -> SeedNoise | None:
    """What is known of the seeds' SD once this level's seeds are added."""
    if len(level.scores) < 2:
        return known
    sd, freedom = Stat.of(level.scores).sd or 0.0, len(level.scores) - 1
    if known is None:
        return SeedNoise(sd, freedom)
    total = freedom + known.freedom
    return SeedNoise(math.sqrt((freedom * sd**2 + known.freedom * known.sd**2) / total), total)


def run_difference(
    reading: IterationReading, now: Level, then: Level, sigma: float, known: SeedNoise | None
) -> Difference | None:
    """`known` is the seed noise of the other side and of earlier reviews. None where there is no fair comparison."""
    value, seeds = now.value - then.value, pooled_seed_noise(now, known)
    if seeds:
        tolerance = reading.tolerance
        if reading.is_loss and not reading.tolerance_is_given:
            tolerance = SEED_TOLERANCE * abs(then.value)
        counts = [max(1, len(level.scores)) for level in (now, then)]
        noise = t_multiplier(sigma, seeds.freedom) * seeds.sd * math.sqrt(1 / counts[0] + 1 / counts[1])
        return Difference(value, noise, beyond(abs(value), max(noise, tolerance)))
    wobble = sigma * math.hypot(now.se or 0.0, then.se or 0.0)
    firm = reading.tolerance_is_given or beyond(abs(value), max(now.drift or 0.0, then.drift or 0.0))
    return Difference(value, wobble, beyond(abs(value), max(wobble, reading.tolerance)), firm)
