"""Small pieces of English, and care for users' own text."""

import re
from collections import defaultdict
from collections.abc import Sequence

# Control characters, direction overrides, lone surrogates and the two code points that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break a document."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: spelt(match[0]), text)


def spelt(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def one_line(text: str) -> str:
    return " ".join(printable(text.replace("\r\n", "\n")).split())


def unbroken(text: str) -> str:
    """A figure does not break across lines."""
    return text.replace(" ± ", "\u00a0±\u00a0").replace("≥ ", "≥\u00a0").replace("≤ ", "≤\u00a0")


def shortened(text: str, most: int) -> str:
    """Cut from the middle: generated names tend to differ at the end."""
    if len(text) <= most:
        return text
    end = most // 3
    return f"{text[: most - end - 1]}…{text[-end:]}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))


def as_sentence(text: str) -> str:
    """With a full stop, unless it already ends in a mark."""
    return text + "." if text[-1:].isalnum() else text


def shortened_apart(names: Sequence[str], most: int) -> list[str]:
    """Shorten names so that those that differ still do: the part in which they differ is what is kept."""
    short = [shortened(name, most) for name in names]
    clashes = defaultdict(set)
    for name, text in zip(names, short, strict=True):
        clashes[text].add(name)
    apart: dict[str, str] = {}
    for group in (sorted(group) for group in clashes.values() if len(group) > 1):
        # A few letters before the first difference show what it is part of.
        start = max(0, _shared_start(group[0], group[-1]) - 8)
        head = group[0][: min(start, most // 4)]
        gap = "…" if start > len(head) else ""
        room = most - len(head) - len(gap)
        rests = [name[start:] for name in group]
        rests = (
            shortened_apart(rests, room) if gap and room > 24 else [shortened(rest, room) for rest in rests]
        )
        if len(set(rests)) < len(rests):
            rests = [f"{shortened(rest, room - 5)} #{number}" for number, rest in enumerate(rests, 1)]
        apart |= {name: head + gap + rest for name, rest in zip(group, rests, strict=True)}
    return [apart.get(name, text) for name, text in zip(names, short, strict=True)]


def _shared_start(first: str, last: str) -> int:
    """Of names in sorted order, the first and the last share the least."""
    return next(
        (at for at, pair in enumerate(zip(first, last, strict=False)) if pair[0] != pair[1]), len(first)
    )


def as_spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    text = printable(text)
    return "'" + text if text.lstrip()[:1] in set("=+-@＝＋－＠") or text[:1].isspace() else text
