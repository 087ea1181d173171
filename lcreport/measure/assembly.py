"""From a sweep's outcomes to its curves: one for each metric, for the whole and for each segment."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from lcreport.base.errors import InputError
from lcreport.core.curves import Note
from lcreport.core.fold_curves import FoldCurve
from lcreport.core.metrics import identify
from lcreport.core.values import Point
from lcreport.measure import cautions, provenance, row_noise
from lcreport.measure.fitting import Job, Outcome
from lcreport.measure.scorers import Direction, direction_of
from lcreport.measure.scoring import Score
from lcreport.measure.splits import Plan, Rows
from lcreport.measure.task import Task

C = TypeVar("C", bound=FoldCurve)


@dataclass(frozen=True)
class Sweep(Generic[C]):
    """A finished sweep. Its jobs and outcomes are laid out as points × splits."""

    task: Task
    plan: Plan
    xs: Sequence[Any]
    jobs: list[list[Job]]
    outcomes: list[list[Outcome]]
    reader: Callable[..., C]  # cleans `xs` and their scores into a curve
    swept: str | None = None  # the name of the parameter

    def curves(self, name: str | None, targets: Sequence[float | None]) -> list[list[C]]:
        """For each scorer, the curve of the whole and then those of the segments that could be scored."""
        task = self.task
        about = {
            "name": str(name or type(provenance.final_step(task.estimator)).__name__),
            "procedure": provenance.procedure_of(task, self.plan),
            "hyperparameters": provenance.settings_of(task.estimator, self.swept),
        }
        notes = cautions.on_splits(task, self.plan)
        return [
            [replace(curve, **about) for curve in self._in_metric(scorer, target, notes)]
            for scorer, target in enumerate(targets)
        ]

    @cached_property
    def _places(self) -> dict[Any, int]:
        """Where each point stands in the sweep. The reader sorts and renames `xs`, so it is asked."""
        numbered = self.reader(self.xs, train_scores=None, val_scores=list(range(len(self.xs))))
        return {point.x: int(point.val.mean) for point in numbered.points}

    def _in_metric(self, scorer: int, target: float | None, split_notes: tuple[Note, ...]) -> list[C]:
        asked, fits = self.task.scorers[scorer], list(chain.from_iterable(self.outcomes))
        values = [value for fit in fits if math.isfinite(value := fit.score(scorer).val)]
        if not values:
            raise InputError(f"No fit has a finite score in '{asked.name}'. Try more rows or fewer folds.")
        direction = direction_of(asked, values)
        if target is not None and direction.factor < 0 and max(values) <= 0:
            target = abs(target)  # it may have been written with the scorer's sign

        whole = self._curve(scorer, 0, list(range(len(self.plan.splits))), direction)
        notes = [*cautions.on_metric(self.task, scorer, direction, fits), *split_notes, *whole.notes]
        parts = []
        for segment, curve, note in self._segments(scorer, direction):
            # A segment without a score keeps its place, so that a target there is seen to be untested.
            curve = curve or replace(whole, points=(), notes=(), folds_id=None, final_fits_failed=False)
            parts.append(
                replace(curve, segment=segment, notes=(*note, *map(cautions.for_segment, curve.notes)))
            )
        return [replace(curve, target=target) for curve in (replace(whole, notes=tuple(notes)), *parts)]

    def _segments(self, scorer: int, direction: Direction) -> Iterator[tuple[str, C | None, list[Note]]]:
        count = len(self.plan.splits)
        for part, name in enumerate(self.task.segments.names if self.task.segments else (), 1):
            by_split = [[fits[split].score(scorer, part) for fits in self.outcomes] for split in range(count)]
            kept = [split for split in range(count) if any(math.isfinite(s.val) for s in by_split[split])]
            obstacles = {
                score.obstacle
                for split in set(range(count)) - set(kept)
                for score in by_split[split]
                if score.obstacle
            }
            notes = cautions.on_segment(name, direction.metric, len(kept), count, obstacles)
            yield name, self._curve(scorer, part, kept, direction) if kept else None, notes

    def _curve(self, scorer: int, part: int, splits: list[int], direction: Direction) -> C:
        rows = {split: self._validation_rows(split, part) for split in splits}
        table = [self._scores_at(place, scorer, part, splits) for place in range(len(self.xs))]
        factor = direction.factor
        curve = self.reader(
            self.xs,
            train_scores=[[factor * score.train + 0.0 for score in scores.values()] for scores in table],
            val_scores=[[factor * score.val + 0.0 for score in scores.values()] for scores in table],
            fit_times=[[fit.seconds for fit in fits] for fits in self.outcomes],
            metric=direction.metric,
            higher_is_better=direction.higher_is_better,
        )
        known = identify(self.task.scorers[scorer].function)
        is_share = known.unit_scale and known.low == 0
        points = [
            self._with_row_noise(point, table[self._places[point.x]], rows, is_share)
            for point in curve.points
        ]
        distinct = list(rows.values())[:1] if self.plan.shares_rows else list(rows.values())
        return replace(curve, points=tuple(points), folds_id=provenance.folds_id(self.task, distinct))

    def _scores_at(self, place: int, scorer: int, part: int, splits: list[int]) -> dict[int, Score]:
        scores = {split: self.outcomes[place][split].score(scorer, part) for split in splits}
        if part and any(math.isfinite(s.val) and not math.isfinite(s.train) for s in scores.values()):
            # A small subset may hold too little of the segment. That must not cost validation a fold.
            scores = {split: replace(score, train=math.nan) for split, score in scores.items()}
        first = scores[splits[0]]
        takes_all_rows = self.plan.is_fixed and len(self.jobs[place][0].train) == len(
            self.plan.splits[0].train
        )
        if takes_all_rows and all(math.isclose(score.val, first.val) for score in scores.values()):
            # Draws of all the rows, by a model without chance in it, agree exactly. That is no lack of noise.
            variances = [score.row_variance for score in scores.values()]
            return {splits[0]: replace(first, row_variance=math.fsum(variances) / len(variances))}
        return scores

    def _with_row_noise(
        self, point: Point[Any], scores: dict[int, Score], rows: dict[int, Rows], is_share: bool
    ) -> Point[Any]:
        scores = {split: score for split, score in scores.items() if math.isfinite(score.val)} or scores
        folds = [rows[split] for split in scores]
        return replace(
            point,
            repeats=min(point.folds, row_noise.repeats_among(folds)),
            row_error=row_noise.row_error([score.row_variance for score in scores.values()], folds, is_share),
            shares_rows=self.plan.shares_rows,
        )

    def _validation_rows(self, split: int, part: int) -> Rows:
        rows, segments = self.plan.splits[split].val, self.task.segments
        return rows[segments.of_val[rows] == part - 1] if segments and part else rows
