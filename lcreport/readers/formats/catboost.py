"""catboost_training.json: values by position, named in `meta`."""

from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.readers.found import Unreadable
from lcreport.readers.headings.meaning import heading
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.facts import catboost_metric
from lcreport.readers.tables.records import table_of
from lcreport.readers.tables.table import StatedFacts


class _Metric(msgspec.Struct):
    name: str
    best_value: Any = None


class _Meta(msgspec.Struct):
    learn_metrics: list[_Metric] = []
    test_metrics: list[_Metric] = []
    test_sets: list[str] = []
    iteration_count: int = 0


class _Training(msgspec.Struct):
    meta: _Meta
    iterations: list[dict[str, Any]]


def matches(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("meta"), dict) and "learn_metrics" in data["meta"]


def log_of(data: Any) -> Log:
    try:
        training = msgspec.convert(data, _Training)
    except msgspec.ValidationError as error:
        raise Unreadable(f"it is not as CatBoost writes it ({error}). Use its .tsv files.") from None
    meta, log = training.meta, Log([], _facts(training.meta))
    table = table_of([training.iterations])
    # Of several evaluation sets, CatBoost picks its best iteration by the last.
    sets = [("learn", meta.learn_metrics), *((name, meta.test_metrics) for name in meta.test_sets[-1:])]
    if len(meta.test_sets) > 1:
        text = f"Of {len(meta.test_sets)} validation sets, the last is shown, as CatBoost judges by it."
        log.notes = (Note("several_validation_sets", text),)
    for name, metrics in sets:
        if not {name, "iteration"} <= table.columns.keys():
            continue
        x, rows = table.numbers("iteration"), table.lists(name)
        for position, metric in enumerate(metrics):
            # With metric_period, most iterations hold no values or only the first.
            y = np.array([row[position] if position < len(row) else np.nan for row in rows])
            label = f"{name}/{metric.name}"
            meaning = replace(
                heading("train" if name == "learn" else "val"), name=catboost_metric(metric.name)
            )
            log.tags.append(Tag(label, meaning, Track(x, y)[~np.isnan(y)], "iteration"))
            if metric.best_value in ("Min", "Max"):
                log.directions[label] = metric.best_value == "Max"
    return log


def _facts(meta: _Meta) -> StatedFacts:
    """The first test metric is the `eval_metric`, by which CatBoost keeps its best iteration."""
    return StatedFacts(
        budget=float(meta.iteration_count - 1) if 0 < meta.iteration_count < 2**53 else None,
        checkpoint_metric=f"{meta.test_sets[-1]}/{meta.test_metrics[0].name}"
        if meta.test_sets and meta.test_metrics
        else "",
        learner="trees",
    )
