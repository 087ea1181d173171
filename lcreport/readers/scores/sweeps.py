"""Size and parameter curves from a table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Absent, Note
from lcreport.core.fold_curves import UNNAMED_PARAMETER, ParameterCurve, SizeCurve
from lcreport.core.kinds import MeasuredCurve
from lcreport.core.metrics import metric_key
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import FORCED, SHARE, STRONG, heading, is_listed
from lcreport.readers.phrases import joined_name, listed, quoted
from lcreport.readers.roles.columns import segment_name
from lcreport.readers.roles.layout import Layout, ScoreColumn
from lcreport.readers.scores.folds import Folds
from lcreport.readers.scores.pairing import Pairing, pairings
from lcreport.readers.scores.points import over_sizes, over_values
from lcreport.readers.scores.stated import stated_for, with_targets_of_the_whole
from lcreport.readers.scores.trials import search_of, searched_settings
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import StatedFacts


def sweeps_of(layout: Layout, axis: str) -> Iterator[MeasuredCurve | Absent]:
    request, meaning = layout.request, layout.headings[axis]
    if request.searching and not (layout.varies(axis) or _is_first_point(layout)):
        raise NoCurve("it holds one size or value, which is a score and not a curve.")
    _number_the_folds(layout)
    folds = Folds(layout, _sizes(layout, axis) if layout.kind == "size" else _parameter_values(layout, axis))
    models = folds.per_row("model")
    if _x_name(axis) != "rows":  # each size of a family has a name of its own
        models = [name for name in models if not layout.names_each_row(name)]
    by = [name for name in models if name == models[0] or layout.varies(name)]
    parameters, segments = folds.per_row("parameter_name")[:1], folds.per_row("segment")[:1]
    known = [*by, *parameters, *segments, *folds.columns, *layout.named("metric", "split")]
    by += layout.separating(folds.x, known, numeric=True)
    if layout.kind == "param" and (settings := searched_settings(layout, axis, [*by, *parameters])):
        yield from search_of(layout, settings, sweeps_of)
        return
    layout.notes += layout.mixed([*by, *known])
    sure = meaning.rank <= STRONG and meaning.split == "train"
    guess = sure or request.promising or not request.searching
    tags = layout.tags()
    asked = list(filter(None, [request.settings.metric, *request.settings.targets]))
    measures = {
        key: list(layout.measures(rows, tags))
        for key, rows in layout.groups([*by, *parameters, *segments]).items()
    }
    groups = {key: pairings(columns, asked, guess=guess) for key, columns in measures.items()}
    if not any(groups.values()):
        names = listed(map(quoted, layout.table.columns), 6)
        missing = f"no validation score is recognised among {names}. Name it with --column val=NAME."
        trained = any(layout.headings[name].split == "train" for name in layout.named("measure"))
        raise (Unreadable if trained and sure else NoCurve)(missing)
    curves: list[SizeCurve | ParameterCurve] = []
    for key, found in groups.items():
        facts = layout.table.facts
        facts = replace(facts, name=joined_name(facts.name, layout.name_of(by, key[: len(by)])))
        if parameters:
            facts = replace(facts, parameter=key[len(by)])
        segment = key[-1] if segments else segment_name(facts.segment)
        if not found:
            which = f"its segment {quoted(segment)}" if segment else "it"
            yield Absent(
                facts.name, "error", f"{which} has no validation rows. Add them, or remove its rows."
            )
        else:
            found[0].notes += _left_out(measures[key], found)
        for pairing in found:
            layout.read_as |= {measure.column: role for measure, role in pairing.sides()}
            stated = stated_for(pairing, found, facts, folds)
            curve = _curve(folds, pairing, stated, meaning.name)
            curves.append(replace(curve, segment=segment or None, logged_as=pairing.labels))
    yield from with_targets_of_the_whole(curves)


def _left_out(measures: list[ScoreColumn], found: list[Pairing]) -> list[Note]:
    """Name the columns that may be scores, and are in no curve's metric."""
    metrics = {metric_key(measure.heading.name) for pairing in found for measure, _ in pairing.sides()}
    unread = [m.label for m in measures if m.heading.name and metric_key(m.heading.name) not in metrics]
    if not unread or found[0].val[0].heading.rank == FORCED:
        return []
    text = f"Not recognised as validation scores, and left out: {listed(unread)}. --metric NAME reads one."
    return [Note("columns_left_out", text)]


def _is_first_point(layout: Layout) -> bool:
    """A curve that has only begun, as against a comparison of models at one size."""
    if layout.table.facts.declared or layout.request.promising:
        return True
    return layout.has_both_sides and (
        bool(layout.named("fold")) or not any(map(layout.varies, layout.named("model")))
    )


def _x_name(axis: str) -> str:
    meaning = heading(axis)
    return meaning.name if meaning.role == "amount" and meaning.name != "frames" else "rows"


def _sizes(layout: Layout, axis: str) -> list[Any]:
    meaning = layout.headings[axis]
    sizes = layout.table.numbers(axis, counts=meaning.rank != SHARE and meaning.unit == 1)
    in_percent = meaning.name == "percent" and 1 < np.fmax.reduce(sizes, initial=0) <= 100
    return list((sizes / 100 if in_percent else sizes * meaning.unit).tolist())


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


def _curve(folds: Folds, pairing: Pairing, facts: StatedFacts, parameter: str) -> SizeCurve | ParameterCurve:
    layout = folds.layout
    about: dict[str, Any] = {
        "name": joined_name(facts.name, pairing.model),
        "metric": facts.metric,
        "train_metric": pairing.train_metric,
        "target": facts.target,
        "target_label": facts.target_label,
        "higher_is_better": facts.higher_is_better,
    }
    count = facts.folds or layout.request.settings.folds
    notes = [*layout.notes, *pairing.notes]
    saved = folds.scores(pairing, count, notes)
    if layout.kind == "size":
        return over_sizes(saved, count, notes, x_name=_x_name(layout.axis or ""), **about)
    return over_values(
        saved, count, notes, parameter=parameter or facts.parameter or UNNAMED_PARAMETER, **about
    )
