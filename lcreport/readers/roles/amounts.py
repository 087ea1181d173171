"""Tell whether a column of parameters, tokens, compute or frames holds sizes or the steps of one run."""

import numpy as np

from lcreport.core.curves import Note
from lcreport.core.metrics import identify
from lcreport.readers.headings.meaning import STRONG, WEAK, Heading, is_hyperparameter, key_of
from lcreport.readers.phrases import quoted
from lcreport.readers.roles.columns import Columns

_AS_STEPS = {"tokens": "token", "frames": "frame", "compute": "FLOP"}
_MOST_SIZES = 20  # a study of scaling trains few models, and a log has many rows


def amount_roles(columns: Columns) -> tuple[dict[str, Heading], list[Note]]:
    """The amounts that are an axis, with their roles. Any other is logged beside the scores."""
    amounts = [name for name in columns.named("amount") if not columns.table.holds_lists(name)]
    amounts = list(filter(columns.varies, amounts))
    if not amounts or any(map(columns.varies, columns.named("size", "param"))):
        return {}, []
    steps = list(filter(columns.varies, columns.named("step")))
    roles: dict[str, Heading] = {}
    notes = []
    progress = [name for name in amounts if columns.headings[name].name in _AS_STEPS]
    if progress and not steps and _counts_progress(columns, progress[0]):
        steps = progress[:1]
        meaning = columns.headings[progress[0]]
        roles[progress[0]] = Heading("step", name=_AS_STEPS[meaning.name] if meaning.unit == 1 else "step")
        if not _is_surely_progress(columns, progress[0]):
            text = f"The column {quoted(progress[0])} is taken as the steps of one run. --column size= says otherwise."
            notes.append(Note("steps_assumed", text))
    order = list(columns.headings)
    step_place = min(map(order.index, steps), default=len(order))
    sizes = [name for name in amounts if not (steps and name in progress)]
    if sizes and not _is_outcome(columns, sizes[0]):
        rank = STRONG if order.index(sizes[0]) < step_place else WEAK
        roles[sizes[0]] = Heading("size", rank, unit=columns.headings[sizes[0]].unit)
    return roles, notes


def _is_surely_progress(columns: Columns, name: str) -> bool:
    rewarded = any(identify(columns.headings[other].name).is_reward for other in columns.named("measure"))
    return rewarded or "seen" in key_of(name) or "consumed" in key_of(name)


def _counts_progress(columns: Columns, name: str) -> bool:
    """A run logs often, or at even intervals. Sizes grow by factors."""
    if _is_surely_progress(columns, name):
        return True
    if any(columns.headings[other].stat != "mean" for other in columns.named("measure")):
        return False
    values = columns.table.numbers(name, counts=True)
    gaps = np.diff(np.unique(values[np.isfinite(values)]))
    if len(gaps) >= _MOST_SIZES:
        return True
    return len(gaps) > 0 and bool(np.mean(np.isclose(gaps, np.median(gaps), rtol=0.1)) >= 0.7)


def _is_outcome(columns: Columns, name: str) -> bool:
    """A count of parameters may only follow from a setting, or stand in a comparison of unrelated models."""
    order = list(columns.headings)
    if any(is_hyperparameter(other) and columns.varies(other) for other in order[: order.index(name)]):
        return True
    only_come_across = columns.request.searching and not columns.request.promising
    return only_come_across and any(map(columns.names_each_row, columns.texts - {name}))
