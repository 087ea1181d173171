"""Numbers whose name stands behind them, or is shared with a neighbour."""

import re
from dataclasses import replace

from lcreport.readers.formats.console.fields import Field, Line, Span
from lcreport.readers.headings.meaning import heading, is_listed, split_of
from lcreport.readers.request import Request

_SIDE_BEHIND = re.compile(r" ?[(\[]([A-Za-z]+)[)\]](?= ?(?:[,;|/]|$|[\d.]+%? ?[(\[]))")
_NAME_BEHIND = re.compile(r" ((?:[A-Za-z_]+ ){0,2}[A-Za-z_]+)(?= ?(?:[,;|]|\.?$))")
_CLOSING_SIDE = re.compile(r"(?<=\d)%?( on (?:the )?([A-Za-z]+)(?: set| data)?)(?= ?(?:[,;|]|and |\.?$))")
_METRIC_IN_FRONT = re.compile(r"(?<![\w ]\w)(\w+) ?[:=(\[-]+ ?$")


def _is_metric(name: str) -> bool:
    meaning = heading(name)
    return meaning.role == "measure" and bool(meaning.name) and is_listed(meaning.name)


def _side_behind(text: str, end: int) -> str:
    """The "val" of "0.6 (val)"."""
    found = _SIDE_BEHIND.match(text, end)
    return found[1] if found and split_of(found[1]) else ""


def _name_behind(text: str, end: int) -> str:
    """The name in "0.6 val loss" or "0.9 accuracy on validation"."""
    found = _NAME_BEHIND.match(text, end)
    return found[1] if found and _is_metric(found[1]) else ""


def metric_in_front(text: str, start: int) -> str:
    """The "Loss" of "Loss: train 0.5", given where the side starts."""
    found = _METRIC_IN_FRONT.search(text, max(start - 40, 0), start)
    return found[1] if found and _is_metric(found[1]) and not heading(found[1]).split else ""


def without_closing_sides(text: str) -> tuple[str, dict[int, str]]:
    """The text with the "on val" of "loss 0.6 on val" blanked, and each such side by the end of its number."""
    sides = {}
    for found in _CLOSING_SIDE.finditer(text):
        if split_of(found[2]):
            sides[found.start()] = found[2]
            text = text[: found.start(1)] + "|" * len(found[1]) + text[found.end(1) :]
    return text, sides


def settled(each: Field, line: Line, closings: dict[int, str], request: Request) -> Field:
    """A field once the rest of its line has had its say. `closings` has each "on val" by its position."""
    own = each.label.partition(" ")[2] if each.inherits else each.label
    # One "on val" is about the number before it. Several divide the line between them.
    ends = [at for at in closings if at == each.span[1] or (len(closings) > 1 and at > each.span[1])]
    if each.role == "value" and ends and not request.heading(own).split:
        return replace(each, label=f"{closings[ends[0]]} {own}", sided=True)
    # In "val_loss 0.6 acc 0.9 val_acc 0.8", validation has an accuracy of its own.
    stated = (request.heading(other.label) for other in line.fields if not other.inherits)
    return replace(each, label=own) if each.inherits and request.heading(each.label) in stated else each


def add(line: Line, token: re.Match[str], name: list[str], span: Span) -> bool:
    """Add a number such as the 0.6 of "loss 0.5 (val 0.6)", "loss 0.5 (train), 0.6 (val)" or "0.6 val loss".

    Its side is its own, and is not passed on along the line.
    """
    plain = token.string
    if "." not in token["number"] or token["total"]:
        return False
    last = line.fields[-1] if line.fields and line.fields[-1].role == "value" else None
    metric = heading(last.label).name if last and _is_metric(last.label) else ""
    in_brackets = plain.endswith("(", 0, span[0]) and plain.startswith(")", token.end())
    side = _side_behind(plain, token.end())
    if metric and in_brackets and len(name) == 1 and split_of(name[0]):
        label = f"{name[0]} {metric}"
    elif side and len(name) == 1 and _is_metric(name[0]) and not heading(name[0]).split:
        label = f"{side} {name[0]}"
    elif name:
        return False
    elif metric and side:
        label = f"{side} {metric}"
    elif not (label := _name_behind(plain, token.end())):
        return False
    line.fields.append(Field(label, "value", token.span("number"), None, "%" in (token["unit"] or ""), span))
    return True
