"""Small pieces of the readers' notes and errors."""

from collections.abc import Iterable

from lcreport.base import english
from lcreport.core.privacy import public_text


def figure(value: object) -> str:
    if not isinstance(value, int | float):
        return str(value)
    return f"{value:,.0f}" if float(value).is_integer() and abs(value) < 1e15 else f"{value:g}"


def quoted(value: object) -> str:
    text = public_text(" ".join(str(value)[:300].split()))
    return f"'{text}'" if len(text) <= 40 else f"'{text[:39]}…'"


def listed(items: Iterable[object], most: int = 4) -> str:
    return english.listed([figure(item) for item in items], most)


def joined_name(*parts: str) -> str:
    """A model's name from those of its parts that are not empty: 'Forest, fold 2'."""
    return ", ".join(filter(None, parts))
