"""Score one fitted model in every metric, on all its rows and on each segment's."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from msgspec import Struct

from lcreport.core.metrics import identify
from lcreport.measure.row_noise import halves
from lcreport.measure.scorers import Scorer
from lcreport.measure.splits import Rows
from lcreport.measure.task import is_per_row

Obstacle: TypeAlias = Literal["few_rows", "one_class", "undefined"]

FEWEST_SEGMENT_ROWS = 5
_RESPONSES = ("predict", "predict_proba", "predict_log_proba", "decision_function")
_MEANS_OVER_ROWS = ("Accuracy", "Error rate", "Hamming loss", "Log loss", "Micro F1")


class Score(Struct, frozen=True):
    """One fit in one metric, on the whole or on one segment."""

    train: float = math.nan
    val: float = math.nan
    row_variance: float = math.nan  # of `val`, over other samples of as many validation rows
    obstacle: Obstacle | None = None  # why a segment has no `val`


def rows_of(data: Any, rows: Rows) -> Any:
    # In spite of its underscore, this is in scikit-learn's API reference.
    from sklearn.utils import _safe_indexing

    if isinstance(data, np.ndarray):
        return data[rows]
    return None if data is None else _safe_indexing(data, rows)


def params_for(params: Mapping[str, Any], rows: Rows, among: int) -> dict[str, Any]:
    """Keywords with a value for each of `among` rows follow their rows."""
    return {
        name: rows_of(value, rows) if is_per_row(value, among) else value for name, value in params.items()
    }


class Replay:
    """Stands in for a fitted model. It predicts X once, and answers for row numbers from memory."""

    def __init__(self, model: Any, X: Any) -> None:
        self._model, self._X = model, X
        self._responses: dict[str, Any] = {}
        self._tags = None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import get_tags

        self._tags = self._tags or get_tags(self._model)
        return self._tags

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(self._model, name)
        if name not in _RESPONSES:
            return attribute

        def respond(rows: Rows) -> Any:
            if name not in self._responses:
                self._responses[name] = attribute(self._X)
            response = self._responses[name]
            if name != "predict" and isinstance(response, list):  # an array for each output
                return [rows_of(output, rows) for output in response]
            return rows_of(response, rows)

        respond.__name__ = name  # scorers choose by it how to read the response
        return respond


@dataclass
class Side:
    """The training or the validation rows of one fit."""

    model: Any
    X: Any
    y: Any
    rows: Rows  # their places in the data that they were taken from
    among: int  # the rows of that data
    segments: Rows | None

    def __post_init__(self) -> None:
        self.replay = Replay(self.model, self.X)
        self.everything = np.arange(len(self.rows))

    def score(self, scorer: Scorer, part: Rows) -> float:
        is_whole = part is self.everything
        y = self.y if is_whole else rows_of(self.y, part)
        params = params_for(scorer.params, self.rows[part], self.among) if scorer.params else {}
        if scorer.is_made:
            return float(scorer.call(self.replay, part, y, **params))
        return float(scorer.call(self.model, self.X if is_whole else rows_of(self.X, part), y, **params))

    def try_score(self, scorer: Scorer, part: Rows) -> float:
        """NaN where a scorer that could score all the rows has no value for some of them."""
        from sklearn import config_context

        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore")
            try:
                return self.score(scorer, part)
            except Exception:  # a scorer may raise anything
                return math.nan

    def segment_score(self, scorer: Scorer, part: Rows, is_classifier: bool) -> tuple[float, Obstacle | None]:
        if len(part) < FEWEST_SEGMENT_ROWS:
            return math.nan, "few_rows"
        # Without both classes, recall or R² would not fail but give a made-up 0 or 1.
        if self.y is not None and _needs_unlike_labels(scorer, is_classifier):
            labels = np.asarray(rows_of(self.y, part))
            if labels.ndim and (labels == labels[0]).all():
                return math.nan, "one_class"
        value = self.try_score(scorer, part)
        return value, None if math.isfinite(value) else "undefined"


@dataclass(frozen=True)
class Halving:
    """How a fit's validation rows are drawn again, to measure their noise."""

    count: int
    seed: tuple[int, ...]
    units: Rows  # for each validation row; rows of one unit stay together


def scores_in(
    scorer: Scorer, train: Side, val: Side, segment_count: int, halving: Halving | None
) -> list[Score]:
    """The whole first, then each segment."""
    is_classifier = val.replay.__sklearn_tags__().estimator_type == "classifier"

    def with_variance(train_value: float, value: float, part: Rows) -> Score:
        if halving is None or not math.isfinite(value):
            return Score(train_value, value)
        labels = np.asarray(rows_of(val.y, part)) if is_classifier else None
        classes = labels.ravel() if labels is not None and labels.size == len(part) else None
        is_sum = _is_sum(scorer, val, part, value)

        def deviation(half: Rows) -> float:
            return val.try_score(scorer, half) * (len(part) / len(half) if is_sum else 1) - value

        variance = _variance(deviation, part, classes, halving)
        return Score(train_value, value, variance)

    whole = train.score(scorer, train.everything), val.score(scorer, val.everything)
    scores = [with_variance(*whole, val.everything)]
    for segment in range(segment_count):
        part = np.flatnonzero(val.segments == segment)
        value, obstacle = val.segment_score(scorer, part, is_classifier)
        if obstacle:
            scores.append(Score(obstacle=obstacle))
        else:
            trained, _ = train.segment_score(scorer, np.flatnonzero(train.segments == segment), is_classifier)
            scores.append(with_variance(trained, value, part))
    return scores


def _variance(deviation: Callable[[Rows], float], part: Rows, classes: Any, halving: Halving) -> float:
    drawn = halves(halving.units[part], classes, halving.count, np.random.default_rng(halving.seed))
    squares = np.array([factor * np.square(deviation(part[kept])) for kept, factor in drawn])
    squares = squares[np.isfinite(squares)]
    return float(squares.mean()) if len(squares) else math.nan


def _is_sum(scorer: Scorer, val: Side, part: Rows, value: float) -> bool:
    """A total, such as a cost or k-means' inertia, halves with the rows. That is no noise."""
    known = identify(scorer.function)
    if known.unit_scale or known.low is not None or value == 0 or len(part) < 2:
        return False
    return math.isclose(
        val.try_score(scorer, part[::2]) + val.try_score(scorer, part[1::2]), value, rel_tol=1e-4
    )


def _needs_unlike_labels(scorer: Scorer, is_classifier: bool) -> bool:
    if is_classifier:
        return scorer.known_as not in _MEANS_OVER_ROWS
    return scorer.known_as.startswith(("R²", "D²", "Explained variance"))
