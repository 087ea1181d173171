"""Bring the odder shapes of saved JSON into columns or records."""

import re
from typing import Any

from lcreport.readers.headings.meaning import heading

AXES = ("size", "step", "param")
SKLEARN_ORDER = ("train_sizes", "train_scores", "test_scores", "fit_times", "score_times")

_NUMBERED = re.compile(
    r"(epoch|step|iter|n|size|train_size|frac|fraction)?[ _=]?([0-9.]{1,12}%?)", re.IGNORECASE
)


def is_sklearn_tuple(node: list[Any]) -> bool:
    """What `learning_curve` returns: sizes, then two or four arrays of sizes × folds."""
    if len(node) not in (3, 5) or not all(isinstance(part, list) and part for part in node):
        return False
    return not isinstance(node[0][0], list) and all(isinstance(part[0], list) for part in node[1:])


def step_pairs(name: str, node: list[Any] | dict[str, Any]) -> list[dict[str, Any]] | None:
    """[[step, value], ...] or {"step": value, ...} as records."""
    if isinstance(node, dict):
        # Under any other name, numbered keys are as likely to be classes or sizes.
        numbered = "loss" in name.lower() and all(
            key.isdecimal() and type(value) in (int, float) for key, value in node.items()
        )
        return [{"step": step, "value": value} for step, value in node.items()] if numbered else None
    if len(node) < 2 or not all(
        isinstance(pair, list) and len(pair) == 2 and type(pair[0]) is int for pair in node
    ):
        return None
    return [{"step": step, "value": value} for step, value in node]


def frame_columns(node: dict[str, Any]) -> dict[str, Any] | None:
    """Undo the ways in which pandas writes a frame as an object."""
    names, rows = node.get("columns"), node.get("data")
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return {
            str(name): list(column) for name, column in zip(names, zip(*rows, strict=False), strict=False)
        }
    if not node or not all(isinstance(column, dict) and column for column in node.values()):
        return None
    index = list(next(iter(node.values())))
    if not all(list(column) == index and not isinstance(column[index[0]], dict) for column in node.values()):
        return None
    columns = {name: list(column.values()) for name, column in node.items()}
    if not (numbered := _numbering(index, list(node))):
        return None
    return columns if _has_axis(node) else {numbered[0]: numbered[1]} | columns


def keyed_records(node: dict[str, Any]) -> list[dict[str, Any]] | None:
    """Points under keys: {"100": {...}} is by size, {"1": {...}} by epoch, {"svm_100": {"n": 100}} by label."""
    if len(node) < 2:
        return None
    if not all(isinstance(row, dict) and row for row in node.values()):
        return None
    first = next(iter(node.values()))
    if not any(heading(name).role == "measure" for name in first):
        return None
    axis = next((name for name in first if heading(name).role in AXES), None)
    if axis is not None:
        if list(node)[:2] == ["0", "1"] and not isinstance(first[axis], list):  # pandas' row numbers
            return list(node.values())
        if not all(
            type(row.get(axis)) in (int, float) and str(row[axis]) in key for key, row in node.items()
        ):
            return None
        return [{"name": _without(key, str(row[axis]))} | row for key, row in node.items()]
    numbered = _numbering(list(node), list(first))
    if not numbered or (numbered[0] == "epoch" and any(isinstance(value, list) for value in first.values())):
        return None  # a history under each seed
    return [{numbered[0]: x} | row for x, row in zip(numbered[1], node.values(), strict=True)]


def with_repeats(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A record for each repeat, where {"size": 100, "runs": [{...}, {...}]} nests them under their point."""
    for key, value in records[0].items():
        repeats = isinstance(value, list) and value and isinstance(value[0], dict) and not _has_axis(value[0])
        if repeats and not any(heading(name).role == "measure" for name in records[0] if name != key):
            nested = [(record, record.get(key)) for record in records]
            return [
                record | {key: None} | repeat
                for record, items in nested
                for repeat in (items if isinstance(items, list) else ())
                if isinstance(repeat, dict)
            ]
    return records


def _has_axis(names: dict[str, Any]) -> bool:
    return any(heading(name).role in AXES for name in names)


def _without(key: str, number: str) -> str:
    label = "".join(key.rsplit(number, 1)).strip(" _-=|")
    return "" if heading(label).role in AXES else label


def _numbering(keys: list[str], names: list[str]) -> tuple[str, list[str]] | None:
    """What numeric keys count, and their numbers."""
    found = [match for key in keys if (match := _NUMBERED.fullmatch(key))]
    if len(found) < len(keys):
        return None
    numbers = [match[2] for match in found]
    by_epoch = numbers[:2] in (["0"], ["0", "1"], ["1", "2"]) or any("loss" in name for name in names)
    return found[0][1] or ("epoch" if by_epoch else "size"), numbers
