"""A table that costs nothing until it is used."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class LazyTable(Generic[T]):
    """Each entry is made by its function when it is first looked up, so only its own modules are imported."""

    def __init__(self, **makers: Callable[[], T]) -> None:
        self._makers = makers
        self._made: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]
