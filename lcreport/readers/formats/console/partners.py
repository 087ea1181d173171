"""Numbers whose name stands behind them, or is shared with a neighbour."""

import re

from lcreport.readers.headings.meaning import heading, is_listed, split_of

_SIDE_BEHIND = re.compile(r" ?[(\[]([A-Za-z]+)[)\]](?= ?(?:[,;|/]|$|[\d.]+%? ?[(\[]))")
_NAME_BEHIND = re.compile(r" ((?:[A-Za-z_]+ ){0,2}[A-Za-z_]+)(?= ?(?:[,;|]|\.?$))")
_METRIC_IN_FRONT = re.compile(r"(?<![\w ]\w)(\w+) ?[:=(\[-]+ ?$")


def is_metric(name: str) -> bool:
    meaning = heading(name)
    return meaning.role == "measure" and bool(meaning.name) and is_listed(meaning.name)


def side_behind(text: str, end: int) -> str:
    """The "val" of "0.6 (val)"."""
    found = _SIDE_BEHIND.match(text, end)
    return found[1] if found and split_of(found[1]) else ""


def name_behind(text: str, end: int) -> str:
    """The name in "0.6 val loss" or "0.9 accuracy on validation"."""
    found = _NAME_BEHIND.match(text, end)
    return found[1] if found and is_metric(found[1]) else ""


def metric_in_front(text: str, start: int) -> str:
    """The "Loss" of "Loss: train 0.5", given where the side starts."""
    found = _METRIC_IN_FRONT.search(text, max(start - 40, 0), start)
    return found[1] if found and is_metric(found[1]) and not heading(found[1]).split else ""
