"""What `scoring` and `target` ask for: each metric's scorer, name, direction and target."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from lcreport.base.errors import SettingsError, did_you_mean
from lcreport.core.metrics import identify, metric_key, same_metric
from lcreport.readers.arrays import size_curve

_NEGATION = re.compile(r"^neg(ative)?_(?=.)", re.IGNORECASE)
# Only its repr tells, in public, what make_scorer wrapped.
_MADE = re.compile(r"make_scorer\((?:functools\.partial\(<function (?:\S+\.)?)?(\w*)")


@dataclass(frozen=True)
class Scorer:
    call: Any  # takes (model, X, y)
    name: str  # the user's: a key of the dict, or else `function`
    function: str  # scikit-learn's name for the scorer, or the name of the function in it
    is_made: bool  # by make_scorer, so it reads nothing but labels and predictions
    negates: bool  # it was made with greater_is_better=False
    params: Mapping[str, Any] = field(default_factory=dict)  # what metadata routing sends to it

    @property
    def known_as(self) -> str:
        return identify(self.function).name


class Direction(NamedTuple):
    """How a scorer's values are shown."""

    metric: str
    factor: int  # −1 undoes a negation
    higher_is_better: bool


def is_several(scoring: Any) -> bool:
    return isinstance(scoring, Mapping | list | tuple | set | frozenset)


def scorers_of(estimator: Any, scoring: Any, class_labels: Any) -> list[Scorer]:
    if not is_several(scoring):
        return [_scorer(estimator, scoring, None, class_labels)]
    if isinstance(scoring, Mapping):
        if not all(isinstance(key, str) and key.strip() for key in scoring):
            raise SettingsError("The keys of scoring name its metrics. Give each as text.")
        named = list(scoring.items())
    else:
        in_order = sorted(scoring, key=str) if isinstance(scoring, set | frozenset) else scoring
        named = [(None, one) for one in in_order]
    if not named:
        raise SettingsError("scoring is empty. Give at least one scorer, or leave it out.")
    scorers = [_scorer(estimator, one, key, class_labels) for key, one in named]
    keys = [metric_key(_without_negation(scorer.name)) for scorer in scorers]
    if twice := [scorer.name for scorer, key in zip(scorers, keys, strict=True) if keys.count(key) > 1]:
        raise SettingsError(
            f"scoring names one metric twice: '{twice[0]}' and '{twice[1]}'. "
            "Give a dict with another name for each."
        )
    return scorers


def direction_of(scorer: Scorer, values: Sequence[float]) -> Direction:
    """Scorers rise as models get better, except for a loss that its author did not negate."""
    says = identify(scorer.function)
    if says.higher_is_better is None or scorer.function == "score":
        says = identify(scorer.name)
    is_loss = says.higher_is_better is False
    looks_negated = is_loss or bool(_NEGATION.match(scorer.function) or _NEGATION.match(scorer.name))
    lowest, highest = min(values, default=0.0), max(values, default=0.0)
    if scorer.negates or (looks_negated and lowest < 0 and highest <= 0):
        return Direction(_without_negation(scorer.name), -1, False)
    return Direction(scorer.name, 1, not (is_loss and lowest >= 0))


def targets_of(target: Any, scorers: Sequence[Scorer]) -> list[float | None]:
    """One for each scorer. A bad target fails here, and not after the sweep."""
    if not isinstance(target, Mapping):
        value = _number(target)
        if value is not None and len(scorers) > 1:
            raise SettingsError(
                f"A target belongs to one metric, and {value:g} could be meant for {_names(scorers)}. "
                f'Name it, as in target={{"{scorers[0].name}": {value:g}}}.'
            )
        return [value] * len(scorers)
    found: dict[int, float | None] = {}
    for metric, value in target.items():
        index = _meant_by(str(metric), scorers)
        if index in found:
            raise SettingsError(f"target names '{scorers[index].name}' twice. Give it one value.")
        found[index] = _number(value)
    return [found.get(index) for index in range(len(scorers))]


def _meant_by(metric: str, scorers: Sequence[Scorer]) -> int:
    wanted = _without_negation(metric)
    for names in ([scorer.name for scorer in scorers], [scorer.function for scorer in scorers]):
        matches = [index for index, name in enumerate(names) if same_metric(_without_negation(name), wanted)]
        if len(matches) == 1:
            return matches[0]
    raise SettingsError(f"The target in '{metric}' reaches no curve. Name one of {_names(scorers)}.")


def _names(scorers: Sequence[Scorer]) -> str:
    return ", ".join(f"'{scorer.name}'" for scorer in scorers)


def _number(target: Any) -> float | None:
    return size_curve([], None, [], target=target).target


def _without_negation(name: str) -> str:
    known = identify(name)
    is_own_name = known.higher_is_better is False and not known.negated  # as of negative log likelihood
    return name if is_own_name else _NEGATION.sub("", name, count=1)


def _scorer(estimator: Any, scoring: Any, key: str | None, class_labels: Any) -> Scorer:
    from sklearn.base import is_classifier, is_regressor
    from sklearn.metrics import check_scoring, get_scorer_names, log_loss, make_scorer

    if scoring is None:
        scoring = "accuracy" if is_classifier(estimator) else "r2" if is_regressor(estimator) else None
    if isinstance(scoring, str) and scoring not in get_scorer_names():
        raise SettingsError(f"scoring '{scoring}' is not known. {did_you_mean(scoring, get_scorer_names())}")
    if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
        raise SettingsError("scoring takes a name, a scorer or a function, or a list or a dict of those.")
    try:
        call = check_scoring(estimator, scoring)
    except (TypeError, ValueError) as error:
        raise SettingsError(str(error)) from None
    if scoring == "neg_log_loss" and class_labels is not None:
        # Told the classes, it can also score rows that lack one of them.
        labels = np.unique(class_labels).tolist()
        call = make_scorer(log_loss, greater_is_better=False, response_method="predict_proba", labels=labels)

    made = _MADE.match(repr(call))
    if isinstance(scoring, str):
        function = scoring
    else:
        function = made[1] if made else getattr(getattr(call, "func", call), "__name__", "")
    if not function.isidentifier():
        function = "score"
    negates = bool(made) and ", greater_is_better=False" in repr(call)
    return Scorer(call, key or function, function, is_made=bool(made), negates=negates)
