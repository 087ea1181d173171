"""How a column's values run from row to row: as steps do, as sizes do, or as drawn settings do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lcreport.base import limits
from lcreport.core.values import Floats
from lcreport.readers.roles.columns import Columns

_MOSTLY = 0.7  # the share of rows that must follow a pattern, which leaves room for several runs in one table


def counts_of(columns: Columns, name: str) -> Floats:
    return np.clip(columns.table.numbers(name, counts=True), -limits.MAGNITUDE, limits.MAGNITUDE)


def never_falls(values: Floats) -> bool:
    return bool((np.diff(values[~np.isnan(values)]) >= 0).all())


def mostly_rises(values: NDArray[Any]) -> bool:
    return bool(np.mean(np.diff(values) > 0) >= _MOSTLY)


def counts_up(columns: Columns, step: str, within: str) -> bool:
    """Whether the step rises over rows that share a value of the other column."""
    values, labels = counts_of(columns, step), np.array(columns.table.labels(within), dtype=object)
    return len(values) == len(labels) and bool(
        np.mean((np.diff(values) > 0) & (labels[1:] == labels[:-1])) >= 0.5
    )


def jumps(columns: Columns, name: str) -> bool:
    """Up and down from row to row, as drawn settings go and schedules do not."""
    values = columns.plain_numbers(name)
    if values is None or len(values) < 5:
        return False
    moves = np.sign(np.diff(values))
    return bool(np.mean(moves[1:] != moves[:-1]) > 0.4)


def grow_as_sizes(values: Floats, least: int) -> bool:
    if len(values) < 3 or not ((values >= 1) & (values < 1e15) & (values == np.rint(values))).all():
        return False
    distinct, first_rows = np.unique(values, return_index=True)
    in_order = len(distinct) > 2 and mostly_rises(first_rows)
    return bool(in_order and distinct[-1] >= max(least, 2 * distinct[0], 2 * len(distinct)))


def rise_together(values: Floats, other: Floats) -> bool:
    return len(values) == len(other) and never_falls(values[np.lexsort((values, other))])


def is_sweep(columns: Columns, name: str) -> bool:
    values = columns.plain_numbers(name)
    return values is not None and bool((np.diff(values) > 0).all())


def is_index(values: Floats | None) -> bool:
    return (
        values is not None
        and len(values) > 1
        and values[0] in (0, 1)
        and bool(np.mean(np.diff(values) == 1) > _MOSTLY)
    )


def start_again_with_each(sizes: Sequence[float], labels: Sequence[str], groups: Sequence[object]) -> bool:
    """Whether, within each group of rows, the label changes just where the sizes turn back.

    An outcome, such as the depth that was chosen at each size, changes while they go on.
    """
    last: dict[object, tuple[float, str]] = {}
    within: list[float] = []  # the moves in size under one label
    between: list[float] = []  # and from one label to the next
    for size, label, group in zip(sizes, labels, groups, strict=False):
        if group in last:
            (within if label == last[group][1] else between).append(np.sign(size - last[group][0]))
        last[group] = size, label
    onward = np.sign(sum(within))
    return bool(onward and between and within.count(onward) > len(between) and set(between) == {-onward})
