"""What a run's settings say of its plan: the seed, the budget and the kind of learner."""

import re
from collections.abc import Mapping
from typing import Literal

import numpy as np

from lcreport.core.curves import Setting
from lcreport.core.runs import LoggedSeries
from lcreport.readers.headings.meaning import heading
from lcreport.readers.runs.labels import is_gradient_norm

_SEED = re.compile(r"(?:.*[._-])?(?:seed|seed_everything|random_state)", re.IGNORECASE)
_EPOCHS = re.compile(r"(?:(?:num|n|nb|max|total)_?)?(?:train(?:ing)?_)?epochs|(?:max|num|n|nb)_epoch")
_STEPS = re.compile(
    r"(?:max|total|num)_(?:train(?:ing)?_)?(?:iters?|iterations|updates)|(?:max|total)_(?:steps|timesteps)|"
    r"(?:(?:max|total|num)_)?train(?:ing)?_(?:steps|iters)"
)
_ROUNDS = re.compile(r"n_estimators|num_boost_round|num_rounds?|(?:num_)?iterations")
_LENGTHS = {
    "epoch": _EPOCHS,
    "step": _STEPS,
    "round": _ROUNDS,
    "iteration": re.compile(f"{_STEPS.pattern}|{_ROUNDS.pattern}"),
}
_OF_A_SCHEDULE = re.compile(r"sched|warm|plateau|\blr\b|lr_|eval|valid")
_TREE_SETTINGS = re.compile(
    r"n_estimators|num_boost_round|num_leaves|max_depth|booster|boosting_type|l2_leaf_reg"
)
_NETWORK_SETTINGS = re.compile(r"batch(?:_size)?|dropout|optimizer|weight_decay|hidden\w*")
_TREE_METRICS = ("logloss", "mlogloss", "merror", "binary_logloss", "multi_logloss")


def split_off_seed(settings: Mapping[str, Setting]) -> tuple[str | None, dict[str, Setting]]:
    """The run's seed, and its other settings."""
    seeds = {key: value for key, value in settings.items() if _SEED.fullmatch(key)}
    stated = dict.fromkeys(str(value) for value in seeds.values() if not isinstance(value, bool | None))
    return "/".join(stated) or None, {key: value for key, value in settings.items() if key not in seeds}


def setting(settings: Mapping[str, Setting], name: re.Pattern[str]) -> Setting:
    """The least nested setting of this name. A schedule's own length or patience is not the run's."""
    found = []
    for key, value in settings.items():
        above, _, last = key.lower().rpartition(".")
        if value is not None and name.fullmatch(last.replace("-", "_")) and not _OF_A_SCHEDULE.search(above):
            found.append((key.count("."), value))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def count(settings: Mapping[str, Setting], name: re.Pattern[str]) -> float | None:
    """Trainers write −1 or 0 for a limit that is not set."""
    value = setting(settings, name)
    return (
        float(value) if isinstance(value, int | float) and not isinstance(value, bool) and value > 0 else None
    )


def budget_of(
    series: list[LoggedSeries], x_name: str, stated: float | None, settings: Mapping[str, Setting]
) -> float | None:
    """The planned end in the log's own numbering. For a run that got there, it is the last step."""
    steps = [one.values.x for one in series if one.role == "score" and one.x_name == x_name]
    densest, last = max(steps, key=len), max(float(x[-1]) for x in steps)
    planned, from_zero = stated, False
    if planned is None and x_name in _LENGTHS and (length := count(settings, _LENGTHS[x_name])):
        # 300 epochs counted from 0 end at 299, unless 0 is an evaluation before training.
        from_zero = x_name in ("epoch", "round") and densest[0] <= 0 and last < length
        planned = length - 1 if from_zero else length
    if planned is None and (epochs := count(settings, _EPOCHS)):
        planned = _by_epochs(series, epochs, last)
    if planned is None or planned < last:  # a run that went past a plan was not run by it
        return None
    # A log kept every 50 steps ends at 1,000 when the run ends at 1,020, and one counted from 0 ends a step early.
    spacing = float(densest[-1] - densest[-2]) if len(densest) > 1 else 0.0
    left = planned - last
    may_count_from_zero = densest[0] != spacing and not from_zero
    return last if left < spacing or (may_count_from_zero and left <= max(spacing, 1)) else planned


def _by_epochs(series: list[LoggedSeries], epochs: float, last: float) -> float | None:
    """The planned end of a log by steps that also counts its epochs."""
    counter = next((one for one in series if _counts_epochs(one.label)), None)
    if counter is None:
        return last if last in (epochs - 1, epochs) else None  # its steps are epochs, and all are done
    x, reached = counter.values.x, counter.values.y
    if not np.isfinite(reached).all():
        return None
    whole = not (reached % 1).any()
    done = reached + 1 if whole and reached[0] == 0 else reached
    if done[-1] >= epochs:
        return last
    # The last epoch may be under way, so the length of an epoch is taken from those before it.
    finished = np.flatnonzero(done < done[-1]) if whole else np.flatnonzero(done > 0)
    if not len(finished) or done[finished[-1]] <= 0:
        return None
    return float(np.rint(x[finished[-1]] * epochs / done[finished[-1]]))


def _counts_epochs(label: str) -> bool:
    return (heading(label).role, heading(label).name) == ("step", "epoch")


def learner_of(
    series: list[LoggedSeries], settings: Mapping[str, Setting]
) -> Literal["network", "trees"] | None:
    numbered = any(re.match(r"valid(?:ation)?_\d", one.label) for one in series)
    if numbered or setting(settings, _TREE_SETTINGS) is not None:
        return "trees"
    if any(one.role == "schedule" or is_gradient_norm(one.label) for one in series):
        return "network"
    if setting(settings, _NETWORK_SETTINGS) is not None:
        return "network"
    return "trees" if any(one.x_name == "round" and one.metric in _TREE_METRICS for one in series) else None
