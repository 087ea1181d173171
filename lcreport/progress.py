"""A progress bar that appears only on a terminal or in a notebook, and only when work is long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


def tracked(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    started = time.monotonic()
    remaining = iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        if watched and time.monotonic() - started > QUIET_SECONDS:
            from tqdm import tqdm

            yield from tqdm(remaining, desc=label, total=total, initial=done, leave=False)
            return
