"""Plurals and lists, for the readers' notes and the report's sentences alike."""

from collections.abc import Sequence


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("tch", "sh", "s", "x")) else "s")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def listed(items: Sequence[str], most: int = 8) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
