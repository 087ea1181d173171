"""Read a training run as a whole: one finding on whether it broke, and a verdict on each metric that is judged."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.analysis.stats.noise import target_status
from lcreport.analysis.stats.smoothing import SMOOTHED_FROM, extremes, scatter_near
from lcreport.analysis.stats.student import t_multiplier
from lcreport.analysis.training import schedule
from lcreport.analysis.training.checkpoints import early_stop, trade_off
from lcreport.analysis.training.course import MIN_POINTS, Course, RunMetric
from lcreport.analysis.training.divergence import divergence_of, logs_no_training_loss
from lcreport.analysis.training.health import fault_of, faults_of_seeds
from lcreport.analysis.training.outlook import with_outlook
from lcreport.analysis.training.trend import clears, judge_trend
from lcreport.core.curves import Note, fields_of
from lcreport.core.results import Measure, Verdict
from lcreport.core.settings import Rules
from lcreport.core.training import (
    Divergence,
    Fault,
    IterationCurve,
    IterationReading,
    SeedRun,
    Stall,
    Straggler,
    Swings,
)
from lcreport.core.values import Series, Stat, middle_of

LEAST_NOISE = 0.25  # of the tolerance
QUIET_END = 5  # values
MOST_SHOWN = 1000  # values of a series that is not judged
_ABOUT_JUDGING = (
    "direction_from_shape",
    "seeds_missing",
)  # notes that a metric which is only shown can spare
_VERDICTS = {
    Divergence: Verdict.DIVERGED,
    Stall: Verdict.NEVER_LEARNT,
    Swings: Verdict.UNSTABLE,
    Straggler: Verdict.UNSTABLE,
}


def read_runs(curves: Sequence[IterationCurve], rules: Rules) -> list[IterationReading]:
    """The readings of all that one model's runs logged, in their order."""
    # Two curves of one subject come from two runs, which their files tell apart.
    has_twins = max(Counter(curve.subject for curve in curves).values(), default=0) > 1
    runs: dict[tuple[object, ...], list[int]] = {}
    for position, curve in enumerate(curves):
        runs.setdefault((curve.segment, curve.sources if has_twins else ()), []).append(position)
    readings: dict[int, IterationReading] = {}
    for positions in runs.values():
        run = _Run([curves[position] for position in positions], rules)
        readings.update(zip(positions, map(run.reading, run.metrics), strict=True))
    return [readings[position] for position in range(len(curves))]


def underfits(curve: IterationReading) -> bool:
    """Validation misses the target, and so does training, in the same metric."""
    training_misses = curve.train_metric is None and target_status(curve, curve.train_level) == "missed"
    return training_misses and curve.target_status == "missed"


class _Run:
    """All the metrics of one run, or of one configuration's seeds."""

    def __init__(self, curves: Sequence[IterationCurve], rules: Rules) -> None:
        self.rules = rules
        self.metrics = [RunMetric(_thinned(curve)) for curve in curves]
        self.loss = next(
            (metric for metric in self.metrics if metric.curve.is_loss and metric.has_direction), None
        )
        self.schedule = next(filter(None, (metric.curve.schedule for metric in self.metrics)), None)
        self.broken_seeds = faults_of_seeds(self.metrics)
        has_seeds = any(curve.runs for curve in curves)
        self.fault = next(iter(self.broken_seeds.values()), None) if has_seeds else fault_of(self.metrics)

    def reading(self, metric: RunMetric) -> IterationReading:
        curve = metric.curve
        fields = fields_of(curve, IterationCurve) | self._levels(metric)
        is_judged = curve.counts or curve.is_loss
        fault = self.fault
        if is_judged and fault is None and not curve.leads and (fault := divergence_of(metric)):
            is_judged = (
                curve.counts
            )  # the lead went on unharmed, so only a target of its own makes this count
        if not is_judged:
            fields["notes"] = tuple(note for note in curve.notes if note.code not in _ABOUT_JUDGING)
            return IterationReading(**fields, verdict=Verdict.INCONCLUSIVE, judged=False)
        fields["notes"] = tuple(dict.fromkeys([*curve.notes, *self._notes]))
        if fault:
            return self._broken(fields, fault)
        if metric.val:
            fields["target_status"] = target_status(curve, fields.get("level"))
        if metric.read is None or len(metric.read) < MIN_POINTS or curve.is_adversarial:
            return with_outlook(IterationReading(**fields, verdict=Verdict.INCONCLUSIVE), self.schedule)
        return with_outlook(IterationReading(**fields, **self._course(metric, metric.read)), self.schedule)

    def _broken(self, fields: dict[str, Any], fault: Fault) -> IterationReading:
        return IterationReading(
            **fields,
            divergence=fault if isinstance(fault, Divergence) else None,
            stall=fault if isinstance(fault, Stall) else None,
            swings=fault if isinstance(fault, Swings) else None,
            straggler=fault if isinstance(fault, Straggler) else None,
            verdict=_VERDICTS[type(fault)],
            firm=True,
            broken_seeds=tuple(self.broken_seeds),
            target_status=None if fields["target"] is None else "missed",
        )

    def _levels(self, metric: RunMetric) -> dict[str, Any]:
        curve, read, sigma = metric.curve, metric.read, self.rules.sigma
        if read is None:
            return {}
        if curve.is_adversarial:
            return {"last": read.mark(-1)}
        found: dict[str, Any] = {
            "best": read.best,
            "last": read.mark(-1),
            "level": _level(read, sigma, curve.tolerance),
        }
        if metric.train and (curve.counts or curve.is_loss) and not logs_no_training_loss(metric):
            found["train_level"] = _final_level(metric.train, sigma)
        sound = [run for run in curve.runs if run.seed not in self.broken_seeds] or curve.runs
        courses = [RunMetric(curve, run).read for run in sound]
        scores = tuple(
            _level(course, sigma, curve.tolerance).value
            for course in courses
            if course and course.side == read.side
        )
        if len(scores) > 1:
            seeds = Stat.of(scores)
            noise = t_multiplier(sigma, len(scores) - 1) * (seeds.sd or 0.0) / math.sqrt(len(scores))
            found |= {"level": Measure(seeds.mean, noise), "seed_scores": scores}
        return found

    def _course(self, metric: RunMetric, read: Course) -> dict[str, Any]:
        curve, rules = metric.curve, self.rules
        # A score is seldom logged for training. The loss then says whether training kept improving.
        trained = metric if metric.train or metric.val is None else self.loss or metric
        train = None if logs_no_training_loss(trained) else trained.train
        found: dict[str, Any] = {}
        cycle_end = _cycle_end(self.schedule, read)
        if cycle_end is not None:
            read, train = read.until(cycle_end), train and train.until(cycle_end)
            found["cycle_end"] = float(read.values.x[-1])
        judgement = judge_trend(read, train, curve.tolerance, rules.sigma)
        found |= judgement._asdict()
        if trained is not metric:
            name = trained.curve.train_metric or trained.curve.metric
            found["evidence"] = replace(judgement.evidence, train_metric=name)
        end = float(read.values.x[-1])
        if self.schedule and schedule.is_spent(self.schedule, end):
            # A curve that was flat while the rate was still high was not flattened by the schedule.
            decay = schedule.decay_from(self.schedule)
            since = max(min(decay, end) - (decay - read.values.x[0]) / 4, float(read.values.x[1]))
            was_gaining = clears(read.gain(since, end, rules.sigma), curve.tolerance)
            went_on = clears(read.gain(min(decay, end), end, rules.sigma), judgement.evidence.threshold)
            found["schedule_spent"] = was_gaining and went_on and read.best.x > decay
        if metric.val and curve.counts:
            found["trade_off"] = trade_off(metric, self.metrics)
            if not curve.stopped_early:
                found["early_stop"] = early_stop(curve, metric.val, rules.patience)
        return found

    @cached_property
    def _notes(self) -> list[Note]:
        """A loss that is lost beside a sound run is a fault in logging or in evaluating, not in training."""
        loss = self.loss
        if loss is None or self.fault:
            return []
        if logs_no_training_loss(loss):
            text = (
                "The training loss is logged as exactly 0 while validation improves. Check how it is logged."
            )
            return [Note("training_loss_zero", text)]
        if found := divergence_of(loss):
            what = "is NaN or infinite at the end" if found.cause == "not_finite" else "blew up"
            return [
                Note(
                    "loss_lost", f"The loss {what}, though the scores are unharmed. Check how it is computed."
                )
            ]
        return []


def _thinned(curve: IterationCurve) -> IterationCurve:
    """What is only shown is stored in few points, so that a long run's many metrics do not swell a report."""

    def thin(series: Series | None) -> Series | None:
        is_long = series and len(series.x) > MOST_SHOWN
        return extremes(series.finite(), MOST_SHOWN // 2 - 1) if series and is_long else series

    if curve.schedule:
        curve = replace(curve, schedule=thin(curve.schedule))
    sides = [side for run in curve.each_run for side in (run.train, run.val) if side]
    if curve.counts or curve.is_loss or all(len(side.x) <= MOST_SHOWN for side in sides):
        return curve
    note = Note(
        "thinned", f"Metrics that are not judged are kept in {MOST_SHOWN:,} points each, with their extremes."
    )
    runs = tuple(SeedRun(run.seed, thin(run.train), thin(run.val)) for run in curve.runs)
    return replace(curve, train=thin(curve.train), val=thin(curve.val), runs=runs, notes=(*curve.notes, note))


def _cycle_end(rates: Series | None, read: Course) -> float | None:
    """A run that ends soon after a warm restart is judged up to that restart, unless it has made up for it."""
    end = schedule.last_cycle_end(rates)
    if end is None or not read.best.x <= end < read.values.x[-1] or len(read.until(end)) < MIN_POINTS:
        return None
    return end


def _level(course: Course, sigma: float, tolerance: float) -> Measure:
    """The best validation value. Of training it is the smoothed end: the luckiest batch says nothing about a model."""
    if course.side == "train":
        return _final_level(course, sigma)
    if len(course) < SMOOTHED_FROM:
        return Measure(course.best.y, None)
    # A smooth curve hardly scatters, yet other rows or another seed would move it.
    noise = max(sigma * scatter_near(course.values, course.best.x), LEAST_NOISE * tolerance)
    return Measure(course.best.y, noise)


def _final_level(course: Course, sigma: float) -> Measure:
    """Where the smoothed line ends, unless an earlier spike has dragged it away from last values that agree."""
    end = float(course.trend.y[-1])
    if len(course) < SMOOTHED_FROM:
        return Measure(end, None)
    noise, latest = sigma * float(course.trend.se[-1]), course.values.y[-QUIET_END:]
    if noise > 2 * np.ptp(latest) > 0:
        return Measure(middle_of(latest), float(np.ptp(latest)))
    return Measure(end, noise)
