"""Tables in which several settings vary. Each row is a trial of a search, and no setting has a curve alone."""

from collections.abc import Iterator, Sequence

import numpy as np

from lcreport.core.kinds import MeasuredCurve
from lcreport.readers.found import NoCurve
from lcreport.readers.headings.meaning import is_choice, is_hyperparameter
from lcreport.readers.phrases import listed
from lcreport.readers.roles.layout import Layout

_TIED = 0.8  # the rank correlation from which a column only follows the parameter, as log_alpha follows alpha


def free_settings(layout: Layout, axis: str, by: Sequence[str]) -> list[str]:
    """The settings that still vary beside the parameter, once the rows are grouped by some columns."""
    rows = len(layout.table.columns[axis])
    groups = list(zip(*map(layout.labels, by), strict=False)) or [()] * rows
    return [
        name
        for name, meaning in layout.headings.items()
        if name != axis and len(layout.table.columns[name]) == rows
        if meaning.role == "param"
        or name in layout.rivals
        or is_hyperparameter(name)
        or (name in layout.texts and is_choice(name))
        if len(set(zip(groups, layout.labels(name), strict=False))) > len(set(groups))
        if not _follows(layout, name, axis)
    ]


def search_of(layout: Layout, settings: Sequence[str], *, is_grid: bool) -> Iterator[MeasuredCurve]:
    """Read a table of trials. On a grid, each setting has a curve for every choice of the others."""
    remedy = "Vary one, and hold the others still."
    if is_grid:
        remedy = f"Pick one with --column param={settings[0]}."
    raise NoCurve(f"{listed(settings)} all vary, so its rows are the trials of a search. {remedy}")


def _follows(layout: Layout, name: str, axis: str) -> bool:
    values, x = layout.plain_numbers(name), layout.plain_numbers(axis)
    if values is None or x is None or not (layout.varies(name) and layout.varies(axis)):
        return False
    ranks = [np.unique(column, return_inverse=True)[1] for column in (values, x)]
    return bool(abs(np.corrcoef(ranks[0], ranks[1])[0, 1]) >= _TIED)
