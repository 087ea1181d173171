"""A results.json with a run's final scores. It is no curve, but several of them may be the trials of a search."""

import re
from typing import Any

import numpy as np
from msgspec.structs import replace

from lcreport.base import limits
from lcreport.readers.headings.meaning import FORCED, is_choice, is_hyperparameter, is_listed
from lcreport.readers.request import Request
from lcreport.readers.runs.labels import is_seed
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.facts import ABOUT
from lcreport.readers.tables.records import flatten
from lcreport.readers.tables.table import StatedFacts

_NAMED_AS_RESULTS = re.compile(r"result|metric|score|eval|summary|final", re.IGNORECASE)


def log_in(data: Any, request: Request) -> Log | None:
    if not isinstance(data, dict) or not _NAMED_AS_RESULTS.search(request.file_name):
        return None
    about = [data[key] for key in ABOUT if isinstance(data.get(key), dict)]
    values = flatten({key: value for key, value in data.items() if key not in ABOUT})
    tags = []
    for label, value in values.items():
        meaning = request.heading(label)
        is_number = type(value) in (int, float) and not abs(value) > limits.MAGNITUDE
        is_score = meaning.role == "measure" and (is_listed(meaning.name) or meaning.rank == FORCED)
        if is_number and (is_score or request.names_column(label)):
            # The best value of a run is its result.
            tags.append(
                Tag(label, replace(meaning, cadence=""), Track(np.zeros(1), np.array([float(value)])))
            )
    if not any(tag.is_held_out for tag in tags):  # a result that names no side is held out
        tags = [Tag(t.label, replace(t.heading, split=t.heading.split or "val"), t.track) for t in tags]
    if not any(tag.is_held_out for tag in tags):
        return None
    settings = {
        key: value
        for key, value in values.items()
        if is_hyperparameter(key) or is_seed(key) or (is_choice(key) and isinstance(value, str))
    }
    for record in about:
        settings |= record
    return Log(tags, StatedFacts(hyperparameters=settings), needs_steps=True)
