"""Find the tables in nested data: JSON, an .npz, or Python's dicts and lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from lcreport.base import limits
from lcreport.core.curves import Absent, Note
from lcreport.core.metrics import identify
from lcreport.readers.files.names import is_generic
from lcreport.readers.found import NoCurve
from lcreport.readers.headings.meaning import heading, is_hyperparameter, is_listed, key_of
from lcreport.readers.phrases import listed
from lcreport.readers.request import Request
from lcreport.readers.tables import cells, shapes
from lcreport.readers.tables.facts import ABOUT, card_state, catboost_metric, facts_of, reported_error
from lcreport.readers.tables.phases import joined_phases
from lcreport.readers.tables.records import flatten, table_of
from lcreport.readers.tables.table import Column, StatedFacts, Table


@dataclass(frozen=True)
class _Above:
    """What a value inherits from those around it."""

    facts: StatedFacts = field(default_factory=StatedFacts)
    names: tuple[str, ...] = ()
    titled: bool = False  # the last name was stated beside the values, and was not a key
    axes: dict[str, Column] = field(default_factory=dict)
    depth: int = 0

    @property
    def named_facts(self) -> StatedFacts:
        return replace(self.facts, name=", ".join(self.names))


def tables_in(data: Any, request: Request) -> list[Table | Absent]:
    walk = _Walk(request)
    found = list(walk.visit(data, _Above()))
    if walk.unread:
        note = Note("lists_left_out", f"Not recognised as scores, and left out: {listed(walk.unread)}.")
        found = [changed(t, notes=(*t.notes, note)) if isinstance(t, Table) else t for t in found]
    # Any JSON may have an "error" key. It is a model's only beside curves, or in a file named outright.
    return [] if request.searching and len(found) == walk.errors else found


class _Walk:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.errors = 0
        self.unread: dict[str, None] = {}  # the keys of lists of decimal numbers that are in no table

    def visit(self, node: Any, above: _Above) -> Iterator[Table | Absent]:
        if above.depth > limits.NESTING:
            raise NoCurve(f"values are nested more than {limits.NESTING} deep. Save a flatter file.")
        above = changed(above, depth=above.depth + 1)
        if isinstance(node, dict):
            if records := shapes.keyed_records(node):
                yield table_of([records], above.named_facts)
            else:
                yield from self._visit_dict(shapes.frame_columns(node) or node, above)
        elif isinstance(node, list) and shapes.is_sklearn_tuple(node):
            yield Table(dict(zip(shapes.SKLEARN_ORDER, node, strict=False)), above.named_facts)
        elif isinstance(node, list) and (records := [item for item in node if isinstance(item, dict)]):
            if self._are_points(records):
                table = table_of([shapes.with_repeats(records)], above.named_facts)
                if not any(map(self._is_axis, table.columns)):
                    table.columns = above.axes | table.columns
                yield table
            else:
                for record in records:
                    yield from self.visit(record, above)

    def _visit_dict(self, node: dict[str, Any], above: _Above) -> Iterator[Table | Absent]:
        facts, name = facts_of(node, above.facts)
        above = changed(above, facts=facts)
        if name and (above.titled or not above.names):  # a key above already names it, and more surely
            above = changed(above, names=(name,), titled=True)
        if state := card_state(node, above.named_facts):
            yield state
            return
        if error := reported_error(node, above.named_facts):
            self.errors += 1
            yield error
            return
        if phases := joined_phases(node, above.named_facts):
            yield phases[0]
            node = {key: value for key, value in node.items() if key not in phases[1]}
        arrays, children = self._arrays(node, 0)
        axes = {key: column for key, column in arrays.items() if self._is_axis(key)}
        above = changed(above, axes=axes or above.axes)
        roles = {self.request.heading(key).role for key in arrays.keys() - axes.keys()}
        if "measure" in roles or (above.axes and "unknown" in roles and not children):
            yield Table(above.axes | arrays, above.named_facts)
        else:
            series = (
                key for key, values in arrays.items() if len(values) > 2 and isinstance(values[-1], float)
            )
            self.unread |= dict.fromkeys(key for key in series if key not in axes)
        for key, child in children.items():
            # The only list among plain facts is the curve itself, whatever its key.
            is_body = len(children) == 1 < len(node) and isinstance(child, list)
            yield from self.visit(child, _under(key, above, is_body=is_body))

    def _is_axis(self, name: str) -> bool:
        return self.request.heading(name).role in shapes.AXES or (
            is_hyperparameter(name) and key_of(name) != "lr"
        )

    def _arrays(self, node: dict[str, Any], depth: int) -> tuple[dict[str, Column], dict[str, Any]]:
        """A dict's own arrays, with those under keys such as 'train' and 'rmse', and its other children."""
        arrays: dict[str, Column] = {}
        children: dict[str, Any] = {}
        has_axis = any(map(self._is_axis, node))
        for key, value in node.items():
            if not isinstance(value, list | dict) or not value or (key in ABOUT and isinstance(value, dict)):
                continue
            role = heading(key).role
            if role == "measure" and not has_axis and (pairs := shapes.step_pairs(key, value)):
                children[key] = pairs
            elif isinstance(value, dict):
                inner, deeper = (
                    self._arrays(value, depth + 1) if role == "measure" and depth < 3 else ({}, {})
                )
                if inner and not deeper and not any(map(self._is_axis, inner)):
                    if "learn" in node:  # CatBoost's evals_result_
                        inner = {catboost_metric(name): column for name, column in inner.items()}
                    arrays |= {f"{key} {name}": column for name, column in inner.items()}
                else:
                    children[key] = value
            elif any(isinstance(item, dict) for item in value[:20]) or (
                role == "unknown" and shapes.is_sklearn_tuple(value)
            ):
                children[key] = value
            else:
                arrays[key] = value
        return arrays, children

    def _are_points(self, records: list[dict[str, Any]]) -> bool:
        """Rows of one table, as against a curve in each record."""
        sample = [flatten(record) for record in records[:20]]
        lists = {key: value for record in sample for key, value in record.items() if isinstance(value, list)}
        if any(
            heading(key).role in ("size", "step") or key_of(key) in ("paramrange", "paramvalues")
            for key in lists
        ):
            return False
        if "points" in lists or any(isinstance(item, dict) for value in lists.values() for item in value[:1]):
            return any(heading(key).role in shapes.AXES for key in records[0])
        if any("loss" in key and len(value) > 1 for key, value in lists.items()):  # a history in each record
            return any(heading(key).role == "size" for key in records[0])
        if any(self._is_axis(key) for record in sample for key in record):
            return True
        scores = [
            v for record in sample for key, v in record.items() if self.request.heading(key).role == "measure"
        ]
        return any(map(cells.is_number, scores)) and not any(isinstance(score, list) for score in scores)


def _under(key: str, above: _Above, *, is_body: bool) -> _Above:
    """A key names a split, a metric, a model, both of those ('forest|f1'), or nothing."""
    meaning, facts = heading(key), above.facts
    if meaning.role == "measure" and meaning.fold is None and is_listed(meaning.name):
        metric = facts.metric if facts.metric and identify(meaning.name).generic else meaning.name
        return changed(above, facts=replace(facts, metric=metric, split=meaning.split or facts.split))
    if is_body or is_generic(key):
        return above
    if is_hyperparameter(key):
        return changed(above, facts=replace(facts, parameter=key))
    for mark in re.finditer(r"[|:/_ ]+", key[:200]):
        model, metric = key[: mark.start()], key[mark.end() :]
        if model and is_listed(metric) and not identify(metric).generic and not facts.metric:
            bracketed = model.count("(") > model.count(")")  # 'Forest (deep, F1)' is left whole
            key, facts = (
                key if bracketed else model,
                replace(facts, metric=metric.rstrip(")") if bracketed else metric),
            )
            break
    kept = above.names[:-1] if above.titled else above.names
    return changed(above, facts=facts, names=(*kept, key), titled=False)
