"""Find the tables in nested data: JSON, an .npz, or Python's dicts and lists."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from lcreport import limits
from lcreport.curves import Absent
from lcreport.metrics import identify
from lcreport.readers import cells
from lcreport.readers.found import NoCurve
from lcreport.readers.headings import STRONG, heading, is_hyperparameter, is_listed, key_of
from lcreport.readers.names import is_generic
from lcreport.readers.request import Request
from lcreport.readers.table import Column, Facts, Table, flatten, from_records

_AXES = ("size", "step", "param")
_SKLEARN_ORDER = ("train_sizes", "train_scores", "test_scores", "fit_times", "score_times")
_ABOUT = ("meta", "metadata", "config", "info", "settings", "params")


def tables_in(data: Any, request: Request) -> Iterator[Table | Absent]:
    found = list(_Walk(request).visit(data, Facts(), (), {}, 0))
    # Any JSON may have an "error" key. It is a model's only beside curves, or in a file named outright.
    if not request.searching or any(
        isinstance(item, Table) or item.state == "pending" or item.name
        for item in found
        if not _is_bare(item)
    ):
        yield from found


def _is_bare(item: Table | Absent) -> bool:
    return isinstance(item, Absent) and item.message.startswith("The file reports")


class _Walk:
    def __init__(self, request: Request) -> None:
        self.request = request

    def visit(
        self, node: Any, facts: Facts, keys: tuple[str, ...], axes: dict[str, Column], depth: int
    ) -> Iterator[Table | Absent]:
        """`keys` are those above that name a model, and `axes` are sizes or steps that it inherits."""
        if depth > limits.NESTING:
            raise NoCurve(f"values are nested more than {limits.NESTING} deep. Save a flatter file.")
        if isinstance(node, dict):
            yield from self._visit_dict(_unpack_frame(node), facts, keys, axes, depth)
        elif isinstance(node, list) and node:
            if all(isinstance(item, dict) for item in node):
                if self._are_points(node):
                    columns = from_records([node])
                    inherited = {} if any(map(self._is_axis, columns)) else axes
                    yield Table(inherited | columns, _named(facts, keys))
                else:
                    for item in node:
                        yield from self.visit(item, facts, keys, axes, depth + 1)
            elif _is_sklearn_tuple(node):
                yield Table(dict(zip(_SKLEARN_ORDER, node, strict=False)), _named(facts, keys))

    def _visit_dict(
        self, node: dict[str, Any], facts: Facts, keys: tuple[str, ...], axes: dict[str, Column], depth: int
    ) -> Iterator[Table | Absent]:
        facts, own_name = _facts(node, facts)
        if own_name:
            keys = (
                keys or (own_name,)
                if depth == 1 and keys
                else (*keys, own_name)
                if own_name not in keys
                else keys
            )
        if state := _state(node, _named(facts, keys)):
            yield state
            return
        if records := self._keyed_by_number(node):
            yield Table(from_records([records]), _named(facts, keys))
            return
        arrays, children = self._arrays(node, 0)
        own_axes = {name: column for name, column in arrays.items() if self._is_axis(name)}
        axes = own_axes or axes
        roles = {self.request.heading(name).role for name in arrays.keys() - own_axes.keys()}
        if "measure" in roles or (axes and "unknown" in roles and not children):
            yield Table(axes | arrays, _named(facts, keys))
        for key, child in children.items():
            meaning = heading(key)
            if meaning.role == "measure" and is_listed(meaning.name) and meaning.fold is None:
                below = replace(
                    facts, metric=meaning.name or facts.metric, split=meaning.split or facts.split
                )
                yield from self.visit(child, below, keys, axes, depth + 1)
            elif is_generic(key) or (len(children) == 1 < len(node) and isinstance(child, list)):
                yield from self.visit(child, facts, keys, axes, depth + 1)
            else:
                above = keys[:-1] if own_name and "title" in node else keys
                below = replace(facts, parameter=key) if is_hyperparameter(key) else facts
                yield from self.visit(child, below, (*above, key), axes, depth + 1)

    def _is_axis(self, name: str) -> bool:
        return self.request.heading(name).role in _AXES or (is_hyperparameter(name) and key_of(name) != "lr")

    def _arrays(self, node: dict[str, Any], depth: int) -> tuple[dict[str, Column], dict[str, Any]]:
        """A dict's own arrays, with those under keys such as 'train' and 'rmse', and its other children."""
        arrays: dict[str, Column] = {}
        children = {}
        for key, value in node.items():
            if isinstance(value, list) and value and not any(isinstance(item, dict) for item in value[:20]):
                if _is_sklearn_tuple(value) and heading(key).role == "unknown":
                    children[key] = value
                elif (
                    _are_pairs(value) and heading(key).role == "measure" and not any(map(self._is_axis, node))
                ):
                    children[key] = [{"step": pair[-2], "value": pair[-1]} for pair in value]
                else:
                    arrays[key] = value
            elif (
                isinstance(value, dict) and depth < 3 and (heading(key).role == "measure" or key == "metrics")
            ):
                inner, deeper = self._arrays(value, depth + 1)
                if inner and not deeper and not any(map(self._is_axis, inner)):
                    arrays |= {f"{key} {name}": column for name, column in inner.items()}
                else:
                    children[key] = value
            elif isinstance(value, dict | list) and value:
                children[key] = value
        return arrays, children

    def _are_points(self, records: list[dict[str, Any]]) -> bool:
        """Rows of one table, as against a curve in each record."""
        sample = [flatten(record) for record in records[:20]]
        for record in sample:
            for key, value in record.items():
                nested = isinstance(value, list) and (
                    key == "points" or any(isinstance(v, dict) for v in value[:1])
                )
                if (
                    (nested and not any(map(self._is_axis, record)))
                    or (isinstance(value, list) and self._is_axis(key) and heading(key).role != "param")
                    or (isinstance(value, list) and key_of(key) in ("paramrange", "paramvalues"))
                ):
                    return False
        names = {key for record in sample for key in record}
        if any(map(self._is_axis, names)):
            return True
        scores = [v for r in sample for key, v in r.items() if self.request.heading(key).role == "measure"]
        return any(map(cells.is_number, scores)) and not any(isinstance(score, list) for score in scores)

    def _keyed_by_number(self, node: dict[str, Any]) -> list[dict[str, Any]]:
        """{"100": {...}, "200": {...}} is keyed by size, and {"1": ..., "2": ...} by epoch."""
        if len(node) < 2 or not all(
            re.fullmatch(r"(epoch[ _]?)?[0-9.]{1,12}%?", key, re.IGNORECASE) for key in node
        ):
            return []
        rows = [value if isinstance(value, dict) else {"value": value} for value in node.values()]
        if not all(isinstance(value, dict) for value in node.values()) or not self._are_points(rows):
            return self._sized_lists(node, rows)
        if any(heading(name).role in _AXES for name in rows[0]):
            return rows
        return self._with_keys(node, rows)

    def _sized_lists(self, node: dict[str, Any], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        records = self._with_keys(node, rows)
        scored = any(heading(name).role == "measure" and name != "value" for name in rows[0])
        logged = any("loss" in name or heading(name).role in _AXES for name in rows[0])
        return records if scored and not logged and "size" in records[0] else []

    def _with_keys(self, node: dict[str, Any], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        keys = [re.sub("^[a-zA-Z _]+", "", key) for key in node]
        counted = keys[:2] in (["0", "1"], ["1", "2"]) or keys[0] != next(iter(node))
        return [{"epoch" if counted else "size": key} | row for key, row in zip(keys, rows, strict=True)]


def _named(facts: Facts, keys: tuple[str, ...]) -> Facts:
    return replace(facts, name=", ".join(keys))


def _facts(node: dict[str, Any], facts: Facts) -> tuple[Facts, str]:
    """What a dict says about the curves in it, and the name that it gives them."""
    changes: dict[str, Any] = {}
    names = {}
    about = [item for key in _ABOUT if isinstance(node.get(key), dict) for item in node[key].items()]
    for key, value in [*about, *node.items()]:
        if isinstance(value, list) or (isinstance(value, dict) and key != "target"):
            continue
        meaning = heading(key)
        text = value.strip() if isinstance(value, str) else ""
        if meaning.role == "model" and text:
            names[meaning.rank] = text
        elif meaning.role == "metric" and text:
            changes["metric"] = text
        elif (meaning.role == "parameter_name" or (meaning.role == "param" and not meaning.name)) and text:
            changes["parameter"] = text
        elif meaning.role == "direction" and isinstance(value, bool):
            changes["higher_is_better"] = value
        elif (meaning.role == "folds" or key == "cv") and type(value) is int and 1 < value <= 10**6:
            changes["folds"] = value
        elif meaning.role == "target":
            given = value if isinstance(value, dict) else {"value": value}
            level, label = cells.number(given.get("value")), given.get("label")
            if level is not None and abs(level) < limits.MAGNITUDE:
                changes |= {"target": level, "target_label": label if isinstance(label, str) else None}
    if "metric" in changes and identify(changes["metric"]).generic and facts.metric:
        del changes["metric"]
    if "points" in node and "status" in node:
        changes["declared"] = True
    return replace(facts, **changes), names.get(STRONG) or next(iter(names.values()), "")


def _state(node: dict[str, Any], facts: Facts) -> Table | Absent | None:
    """A card that is not ready, or a model that holds only an error."""
    status, error = node.get("status"), node.get("error") or node.get("message")
    cause = " ".join(error.split())[:300] if isinstance(error, str) else ""
    if "points" in node or {"title", "metric"} <= node.keys():
        if status in ("loading", "pending"):
            return Absent(facts.name, "pending")
        if status == "error":
            return Absent(facts.name, "error", f"Its status is 'error'. {cause or 'Measure it again.'}")
        if status in ("empty", "ready") and not node.get("points"):
            return Table({"train_size": [], "val_score": []}, replace(facts, declared=True))
    if cause and "error" in node and not any(isinstance(value, list | dict) for value in node.values()):
        return None if cells.is_number(cause) else Absent(facts.name, "error", f"The file reports: {cause}")
    return None


def _unpack_frame(node: dict[str, Any]) -> dict[str, Any]:
    """Undo the ways in which pandas writes a frame as JSON."""
    names, rows = node.get("columns"), node.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return {
            str(name): list(column) for name, column in zip(names, zip(*rows, strict=False), strict=False)
        }
    if node and all(isinstance(column, dict) and column for column in node.values()):
        index = list(next(iter(node.values())))
        plain = all(
            list(column) == index and not isinstance(column[index[0]], dict) for column in node.values()
        )
        if plain and all(re.fullmatch("[0-9.]{1,12}", key) for key in index):
            columns = {name: list(column.values()) for name, column in node.items()}
            if any(heading(name).role in _AXES for name in node):
                return columns
            return {
                "epoch" if index[0] in ("0", "1") or any("loss" in name for name in node) else "size": index
            } | columns
    return node


def _is_sklearn_tuple(node: list[Any]) -> bool:
    """What `learning_curve` returns: sizes, then two or four arrays of sizes × folds."""
    if len(node) not in (3, 5) or not all(isinstance(part, list) and part for part in node):
        return False
    return not isinstance(node[0][0], list) and all(isinstance(part[0], list) for part in node[1:])


def _are_pairs(node: list[Any]) -> bool:
    """[[step, value], ...]"""
    if len(node) < 2 or not all(isinstance(pair, list) and len(pair) == 2 for pair in node):
        return False
    return all(type(pair[0]) is int for pair in node)
