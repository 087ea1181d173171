"""Size and parameter curves from a table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.curves import UNNAMED_PARAMETER, Absent
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import identify, same_metric
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import SHARE, STRONG, heading, is_listed
from lcreport.readers.headings.vocabulary import SIZE_UNITS
from lcreport.readers.phrases import joined_name, listed, quoted
from lcreport.readers.roles.layout import Layout, Rows
from lcreport.readers.scores.folds import Folds
from lcreport.readers.scores.pairing import Pairing, pairings
from lcreport.readers.scores.points import over_sizes, over_values
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import StatedFacts

_YES_OR_NO = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0"), False)


def sweeps_of(layout: Layout, axis: str) -> Iterator[MeasuredCurve | Absent]:
    request, meaning = layout.request, layout.headings[axis]
    if request.searching and not (layout.varies(axis) or _is_first_point(layout)):
        raise NoCurve("it holds one size or value, which is a score and not a curve.")
    _number_the_folds(layout)
    folds = Folds(layout, _sizes(layout, axis) if layout.kind == "size" else _parameter_values(layout, axis))
    models = folds.per_row("model")
    by = [name for name in models if name == models[0] or layout.varies(name)]
    parameters = folds.per_row("parameter_name")[:1]
    by += layout.separating(
        folds.x, [*by, *parameters, *folds.columns, *layout.named("metric", "split")], numeric=True
    )
    sure = meaning.rank <= STRONG and meaning.split == "train"
    guess = sure or request.promising or not request.searching
    tags = layout.tags()
    groups = {
        key: pairings(list(layout.measures(rows, tags)), request.settings.metric, guess=guess)
        for key, rows in layout.groups([*by, *parameters]).items()
    }
    names = listed(map(quoted, layout.table.columns), 6)
    missing = f"no validation score is recognised among {names}. Name it with --column val=NAME."
    if not any(groups.values()):
        trained = any(layout.headings[name].split == "train" for name in layout.named("measure"))
        raise (Unreadable if trained and sure else NoCurve)(missing)
    for key, found in groups.items():
        facts = layout.table.facts
        facts = replace(facts, name=joined_name(facts.name, layout.name_of(by, key[: len(by)])))
        if parameters:
            facts = replace(facts, parameter=key[-1])
        if not found:
            yield Absent(facts.name, "error", "it has no validation rows. Add them, or remove the model.")
        for pairing in found:
            yield _curve(folds, pairing, facts, meaning.name)


def _is_first_point(layout: Layout) -> bool:
    """A curve that has only begun, as against a comparison of models at one size."""
    if layout.table.facts.declared or layout.request.promising:
        return True
    return layout.has_both_sides and (
        bool(layout.named("fold")) or not any(map(layout.varies, layout.named("model")))
    )


def _sizes(layout: Layout, axis: str) -> list[Any]:
    meaning = layout.headings[axis]
    sizes = layout.table.numbers(axis, counts=meaning.rank != SHARE and meaning.name not in SIZE_UNITS)
    in_percent = meaning.name == "percent" and 1 < np.fmax.reduce(sizes, initial=0) <= 100
    return list((sizes / 100 if in_percent else sizes * SIZE_UNITS.get(meaning.name, 1)).tolist())


def _parameter_values(layout: Layout, axis: str) -> list[Any]:
    column = layout.table.columns[axis]
    if isinstance(column, np.ndarray):
        return [None if math.isnan(value) else value for value in column.tolist()]
    texts = [f"{cell:.12g}" if isinstance(cell, float) else str(cell).strip() or "None" for cell in column]
    if all(cells.is_number(text) and text[0] not in "([" for text in set(texts)):  # (100,) is a layer's shape
        return list(layout.table.numbers(axis).tolist())
    return ["None" if text == "nan" else text for text in texts]


def _number_the_folds(layout: Layout) -> None:
    """val_1, val_2, val_3 are folds, though top_1 and top_5 are not."""
    stems: dict[str, dict[int, str]] = defaultdict(dict)
    for name, meaning in layout.headings.items():
        numbered = re.fullmatch(r"(.*?)([0-9]{1,4})\W*", name[:300])
        if numbered and meaning.fold is None and meaning.role in ("measure", "unknown"):
            stems[numbered[1]][int(numbered[2])] = name
    for stem, names in stems.items():
        meaning = heading(stem)
        consecutive = len(names) > 1 and min(names) <= 1 and max(names) - min(names) == len(names) - 1
        if consecutive and meaning.role == "measure" and is_listed(meaning.name):
            layout.headings.update({name: replace(meaning, fold=number) for number, name in names.items()})


def _curve(folds: Folds, pairing: Pairing, facts: StatedFacts, parameter: str) -> MeasuredCurve:
    layout = folds.layout
    metric = _metric(pairing.metric, facts.metric)
    # A target and a direction belong to one metric: the one that the file names, else its main one.
    if not (same_metric(facts.metric, metric) if facts.metric else pairing.is_main):
        facts = replace(facts, target=None, target_label=None, higher_is_better=None)
    if pairing.is_main or layout.named("metric"):
        facts = _with_columns(facts, folds, pairing.val[0].rows)
    about: dict[str, Any] = {
        "name": joined_name(facts.name, pairing.model),
        "metric": metric,
        "train_metric": pairing.train_metric,
        "target": facts.target,
        "target_label": facts.target_label,
        "higher_is_better": facts.higher_is_better,
    }
    count = facts.folds or layout.request.settings.folds
    notes = [*layout.notes, *pairing.notes]
    saved = folds.scores(pairing, count, notes)
    if layout.kind == "size":
        return over_sizes(saved, count, notes, **about)
    return over_values(
        saved, count, notes, parameter=parameter or facts.parameter or UNNAMED_PARAMETER, **about
    )


def _metric(of_columns: str, of_file: str) -> str:
    """The file's metric names a 'score', but an 'error' is never an accuracy."""
    own = identify(of_columns)
    contradicts = own.higher_is_better is False and identify(of_file).higher_is_better
    return of_file if of_file and own.generic and not contradicts else of_columns


def _with_columns(facts: StatedFacts, folds: Folds, rows: Rows) -> StatedFacts:
    """Add the target and direction that a curve's own rows give."""
    layout = folds.layout
    for column in folds.per_row("target"):
        values = layout.plain_numbers(column)
        levels = set() if values is None else {v for v in values[rows].tolist() if abs(v) < limits.MAGNITUDE}
        if len(levels) == 1:
            facts = replace(facts, target=levels.pop())
    for column in folds.per_row("direction"):
        said = str(layout.table.columns[column][folds.positions(rows)[0]]).strip().lower().removesuffix(".0")
        facts = replace(facts, higher_is_better=_YES_OR_NO.get(said))
    return facts
