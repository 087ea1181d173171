"""A search: many configurations of one model, each with its score, and what the analysis found in them."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from lcreport.base.limits import MAGNITUDE
from lcreport.core.curves import BaseCurve, Measurement, Setting
from lcreport.core.results import Change, Measure, Regression, TargetStatus, Verdict
from lcreport.core.values import Floats, Point, Series

TrialState: TypeAlias = Literal["complete", "broken", "pruned", "unfinished"]
Outlook: TypeAlias = Literal["likely", "unlikely", "unclear", "none_left"]  # that more trials would pay
Params: TypeAlias = dict[str, Setting]

LEAST_CONFIGURATIONS = 6  # from which runs with the same settings are one model
LINES_KEPT = 3  # of the best trials
LINE_POINTS = 60
_PROBLEM = re.compile(
    r"(?:^|\.)(?:data|dataset|task|env|environment|benchmark|workload|problem|testproblem)(?:[._]?(?:name|id))?$",
    re.IGNORECASE,
)


class Trial(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One configuration. Only a complete trial is ranked."""

    params: Params  # the settings that vary; one that does not apply to this trial is left out
    state: TrialState
    score: Point[float] | None = None  # over its folds or sound seeds; x is the trial's number
    broken_seeds: Annotated[int, Meta(ge=0)] = 0  # of a trial that is complete by its other seeds
    line: Series | None = None  # validation over the run, which only the best few keep

    @property
    def value(self) -> float:
        """NaN without a score."""
        return self.score.val.mean if self.score else float("nan")


class SearchCurve(BaseCurve, frozen=True, kw_only=True, tag="search"):
    """Trials in the order in which they were read. `hyperparameters` holds the settings that all share."""

    trials: tuple[Trial, ...]
    x_name: str = "step"  # of the trials' lines

    @property
    def counts(self) -> bool:
        return self.leads or self.target is not None

    @property
    def is_empty(self) -> bool:
        return not self.trials

    @property
    def ranked(self) -> list[Trial]:
        """The complete trials, best first. Of equals, the first that was read comes first."""
        complete = [trial for trial in self.trials if trial.state == "complete" and trial.score]
        return sorted(complete, key=lambda trial: -self.sign * trial.value)

    @property
    def setting_names(self) -> list[str]:
        return list(dict.fromkeys(name for trial in self.trials for name in trial.params))

    def count(self, state: TrialState) -> int:
        return sum(trial.state == state for trial in self.trials)

    def values(self) -> Floats:
        return np.array([trial.value for trial in self.trials if trial.state == "complete" and trial.score])

    def training_values(self) -> Floats:
        return np.array([t.score.train.mean for t in self.trials if t.score and t.score.train])

    def scaled(self, *, train: float, val: float) -> Self:
        trials = (
            replace(t, score=t.score and t.score.scaled(train, val), line=t.line and t.line.scaled(val))
            for t in self.trials
        )
        return replace(self, trials=tuple(trials))

    def measurements(self) -> Iterator[Measurement]:
        for side in ("train", "val"):
            for trial in self.trials:
                stat = trial.score and (trial.score.train if side == "train" else trial.score.val)
                x = params_text(trial.params) + ("" if trial.state == "complete" else f" ({trial.state})")
                if stat and stat.scores:
                    yield from (Measurement(side, x, fold, one) for fold, one in enumerate(stat.scores, 1))
                elif stat:
                    yield Measurement(side, x, None, stat.mean, stat.sd)
                elif side == "val":
                    yield Measurement(side, x, None, float("nan"))

    def flaws(self) -> Iterator[str]:
        scores = [trial.score for trial in self.trials if trial.score]
        if any((score.val.sd or 0) < 0 or score.val.scores == () for score in scores):
            yield "it has a negative SD or an empty list of scores"
        yield from super().flaws()


class BestTrial(Struct, frozen=True, kw_only=True):
    """The winner in the search's leading metric. Every other metric is read at that trial too."""

    params: Params
    y: float
    trial: Annotated[int, Meta(ge=0)]  # its position among the trials
    ties: tuple[Params, ...] = ()  # the others that noise and tolerance cannot tell from it, best first


class SearchedParameter(Struct, frozen=True, kw_only=True):
    name: str
    importance: float | None  # its share of the variation among complete trials; null with too few of them
    at_edge: bool  # the best value is at an end of those tried, and that end is no natural bound
    widen: Literal["lower", "higher"] | None = None  # where going past that end is worth a try


class SearchReading(SearchCurve, frozen=True, kw_only=True, tag="search"):
    verdict: Verdict
    firm: bool = False
    level: Measure | None = None  # of the best trial
    target_status: TargetStatus | None = None
    change: Change | None = None
    regression: Regression | None = None
    best: BestTrial | None = None
    parameters: tuple[SearchedParameter, ...] = ()  # the most important first; only in the leading metric
    doubling_gain: float | None = None  # how much worse the best of a random half of the trials would be
    more_trials: Outlook = "unclear"

    def flaws(self) -> Iterator[str]:
        yield from super().flaws()
        if self.best and not (self.best.trial < len(self.trials) and self.trials[self.best.trial].score):
            yield "its best trial is not one of its trials"


def params_text(params: Mapping[str, Setting]) -> str:
    """Exactly, as in 'lr=0.003, optimizer=Adam'."""
    return ", ".join(f"{name}={value}" for name, value in params.items())


def names_problem(setting: str) -> bool:
    """A dataset or task. Scores on different problems are never ranked against each other."""
    return bool(_PROBLEM.search(setting))


def as_setting(value: object) -> Setting:
    """A cell as the value that was set: '16' is 16, '1e-3' is 0.001 and 'None' is None."""
    if value is None or isinstance(value, int | float):
        return value
    text = str(value).strip()
    if re.fullmatch(r"[-+]?(?:\d{1,18}\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?", text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return {"True": True, "False": False, "None": None}.get(text, text)


def as_number(value: Setting) -> float | None:
    """True and False are choices, not numbers."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if abs(value) < MAGNITUDE else None
