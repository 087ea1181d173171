"""What W&B and Trackio share: a run is a configuration and a list of calls to log(), which they number."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from lcreport.readers.request import Request
from lcreport.readers.tables.records import flatten, table_of
from lcreport.readers.tables.table import StatedFacts, Table

CALLS = "_step"
_BATCH = 20_000
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")


def scalars(logged: dict[str, Any]) -> dict[str, float]:
    """The numbers of one call, without its images, tables and texts."""
    flat = flatten(logged)
    media = tuple(name.removesuffix("_type") for name in flat if name.endswith("/_type"))
    return {
        name: math.inf if value in _NOT_FINITE else value
        for name, value in flat.items()
        if (type(value) in (int, float) or value in _NOT_FINITE) and not name.startswith(media)
    }


def run_table(calls: Iterable[dict[str, float]], request: Request) -> Table:
    """The calls as rows. The run's own step or epoch is the axis where it tells the calls apart."""
    remaining = iter(calls)
    table = table_of(iter(lambda: list(islice(remaining, _BATCH)), []))
    counters = [name for name in table.columns if name != CALLS and request.heading(name).role == "step"]
    scores = [name for name in table.columns if request.heading(name).role == "measure"]
    for counter in counters:
        steps = table.numbers(counter)
        own = [steps[~np.isnan(table.numbers(name))] for name in scores]
        # A closing evaluation may repeat the last step.
        if own and all(np.isfinite(x).all() and np.count_nonzero(x[1:] == x[:-1]) <= 1 for x in own):
            table.columns.pop(CALLS, None)
    return table


def facts_of(name: str, config: dict[str, Any]) -> StatedFacts:
    """The tracker's own entries start with an underscore, and name the user and the machine."""
    return StatedFacts(
        name=name, hyperparameters={key: config[key] for key in config if not key.startswith("_")}
    )
