"""A history that is saved in phases, such as a frozen network and then its fine-tuning."""

import re
from typing import Any

from lcreport.core.curves import Note
from lcreport.readers.headings.meaning import heading
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.tables.table import Column, StatedFacts, Table

_NUMBERED = re.compile(r"(?:history)?(?:phase|stage)([0-9]{1,2})[a-z]*")
_FIRST = re.compile(r"(history)?(initial|head|warmup|featureextraction|)(training|phase)?(history)?")
_LATER = re.compile(r"(history)?(fine|finetune|finetuning|ft)(phase)?(history)?")


def joined_phases(node: dict[str, Any], facts: StatedFacts) -> tuple[Table, list[str]] | None:
    """One run from {"phase1": {...}, "phase2": {...}} or {"history": ..., "fine_tune": ...}, and the keys used."""
    histories = {key: value for key, value in node.items() if _is_history(value)}
    keys = _in_order(list(histories))
    if len(keys) < 2:
        return None
    lengths = [_length(histories[key]) for key in keys]
    columns: dict[str, Column] = {}
    for name in dict.fromkeys(name for key in keys for name in histories[key]):
        if heading(name).role == "step":
            continue
        parts = [histories[key].get(name) for key in keys]
        if any(isinstance(part, list) for part in parts):
            columns[name] = [
                value
                for part, length in zip(parts, lengths, strict=True)
                for value in (part if isinstance(part, list) and part else [None] * length)
            ]
    text = (
        f"The phases {listed(map(quoted, keys))} are joined in this order, and their epochs counted through."
    )
    first = histories[keys[0]]
    start = next((first[name][0] for name in ("epoch", "epochs") if _is_count(first.get(name))), 0)
    columns["epoch"] = list(range(start, start + sum(lengths)))
    return Table(columns, facts, notes=(Note("phases_joined", text),)), keys


def _is_count(values: Any) -> bool:
    return isinstance(values, list) and bool(values) and type(values[0]) is int


def _is_history(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and _length(value) > 0
        and not any(heading(key).role == "size" for key in value)
    )


def _length(history: dict[str, Any]) -> int:
    """In epochs, which is the length of the shortest list of losses."""
    losses = [values for name, values in history.items() if "loss" in name and isinstance(values, list)]
    return min(filter(None, map(len, losses)), default=0)


def _in_order(keys: list[str]) -> list[str]:
    """The keys in the order of training, or none unless every one names a phase."""
    plain = {key: re.sub(r"[\W_]+", "", key.lower()) for key in keys}
    numbers = {key: int(match[1]) for key in keys if (match := _NUMBERED.fullmatch(plain[key]))}
    if len(set(numbers.values())) == len(keys):
        return sorted(keys, key=numbers.__getitem__)
    first = [key for key in keys if _FIRST.fullmatch(plain[key])]
    later = [key for key in keys if _LATER.fullmatch(plain[key])]
    return first + later if len(first) == len(later) == 1 and len(keys) == 2 else []
