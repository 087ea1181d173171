"""Small pieces of the readers' notes and errors."""

import re
from collections.abc import Iterable


def figure(value: object) -> str:
    if not isinstance(value, int | float):
        return str(value)
    return f"{value:,.0f}" if float(value).is_integer() and abs(value) < 1e15 else f"{value:g}"


def quoted(value: object) -> str:
    text = without_paths(" ".join(str(value)[:300].split()))
    return f"'{text}'" if len(text) <= 40 else f"'{text[:39]}…'"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[object], most: int = 4) -> str:
    words = [figure(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def joined_name(*parts: str) -> str:
    """A model's name from those of its parts that are not empty: 'Forest, fold 2'."""
    return ", ".join(filter(None, parts))


def without_paths(text: str) -> str:
    """Text from a file, with each absolute path cut to its last part."""
    return re.sub(r"(?<![\w/.:])(?:[A-Za-z]:|~)?(?:[/\\]+[^\s/\\'\"]+)+[/\\]+(?=[^\s/\\])", "", text)
