"""What the well-known trainers mean by their labels."""

import re
from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.core.metrics import identify, same_metric
from lcreport.core.runs import LoggedSeries
from lcreport.readers.runs.logs import Tag

_CLEARLY_BETTER = 0.1  # as a share of the other value
_STRICT_MAP = re.compile(r"metrics/mAP(?:50-95|_0\.5:0\.95)(?:\([BMP]\))?")
_LOOSE_MAP = re.compile(r"metrics/mAP(?:50|_0\.5)(?:\([BMP]\))?")
_TOP_ACCURACY = re.compile(r"metrics/accuracy_top[15]")


def with_training_set(tags: list[Tag], notes: list[Note]) -> list[Tag]:
    """XGBoost numbers its evaluation sets. The first is the training data, unless another is fitted far better."""
    numbered = [tag for tag in tags if tag.heading.eval_set is not None and tag.heading.stat == "mean"]
    rivals = [tag for tag in numbered if same_metric(tag.heading.name, numbered[0].heading.name)]
    if len(rivals) < 2 or any(tag.heading.split == "train" for tag in tags):
        return tags
    sign = 1 if identify(rivals[0].heading.name).higher_is_better else -1
    best, first = max(rivals, key=lambda tag: sign * tag.track.y[-1]), rivals[0].track.y[-1]
    is_clear = sign * (best.track.y[-1] - first) > _CLEARLY_BETTER * abs(first)
    fitted = (best if is_clear else rivals[0]).heading.eval_set
    other = max((tag.heading.eval_set or 0 for tag in rivals if tag.heading.eval_set != fitted), default=None)
    if other is None:
        return tags
    text = f"The file does not say which set is training. Set {fitted} is taken for it, and set {other} for validation."
    notes.append(Note("training_set_assumed", text))
    return [
        changed(tag, heading=replace(tag.heading, split="train", eval_set=None))
        if tag.heading.eval_set == fitted
        else tag
        for tag in tags
    ]


def xgboost_criterion(series: list[LoggedSeries]) -> str:
    """XGBoost keeps the best round by the last metric of its last evaluation set."""
    own = [one for one in series if re.match(r"validation_\d", one.label) and one.is_held_out]
    return own[-1].label if own else ""


def ultralytics_criterion(series: list[LoggedSeries]) -> tuple[str, float | None]:
    """The score that best.pt is kept by, and its epoch.

    Fitness is mAP50-95, summed over boxes and masks or poses; older versions mix in a tenth of mAP50.
    The log does not name its version, so the epoch is given only where both agree.
    A classifier's fitness is the mean of top-1 and top-5 accuracy.
    """
    strict, loose, top = (
        [one for one in series if pattern.fullmatch(one.label.strip())]
        for pattern in (_STRICT_MAP, _LOOSE_MAP, _TOP_ACCURACY)
    )
    if not strict and not top:
        return "", None
    lead = strict[-1] if strict else top[0]  # masks and poses follow the boxes
    if any(len(one.values.x) != len(lead.values.x) for one in (*strict, *loose, *top)):
        return lead.label, None
    fitness = sum(np.nan_to_num(one.values.y) for one in strict or top)
    older = 9 * fitness + sum(np.nan_to_num(one.values.y) for one in loose)
    best = int(np.argmax(fitness))
    return lead.label, float(lead.values.x[best]) if best == np.argmax(older) else None
