"""A progress bar that appears only on a terminal or in a notebook, and only when work is long."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


def tracked(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    with progress(label, total) as advance:
        for item in items:
            yield item
            advance()


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each piece of work."""
    watched = bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules
    started, done = time.monotonic(), 0
    bar: Any = None

    def advance() -> None:
        nonlocal bar, done
        done += 1
        if bar is not None:
            bar.update()
        elif watched and time.monotonic() - started > QUIET_SECONDS:
            from tqdm import tqdm

            bar = tqdm(
                desc=label, total=total, initial=done, leave=False, unit=" steps" if total is None else ""
            )

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
