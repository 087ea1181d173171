"""Hugging Face's trainer_state.json, and its log_history saved on its own."""

from collections.abc import Iterator
from typing import Any

import msgspec

BATCH = 20_000


class _State(msgspec.Struct):
    log_history: list[msgspec.Raw]


def long_history(text: str) -> Iterator[list[dict[str, Any]]]:
    """The history a batch at a time, so that its records are never all objects at once."""
    records = msgspec.json.decode(text, type=_State).log_history
    # Counted from the end, so that the closing records share one batch.
    for end in reversed(range(len(records), 0, -BATCH)):
        batch = b"[" + b",".join(records[max(0, end - BATCH) : end]) + b"]"
        yield curve_records(msgspec.json.decode(batch, type=list[dict[str, Any]]))


def curve_records(data: Any) -> Any:
    """The history without what is logged once training has ended. Other data is returned as it is."""
    records = data.get("log_history") if isinstance(data, dict) else data
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        return data
    kept: list[dict[str, Any]] = []
    ended_at = None
    for record in records:
        if "train_runtime" in record and "step" in record:  # its train_loss is the mean of the whole run
            ended_at = record["step"]
        # evaluate() after training scores the best checkpoint, yet logs the last step.
        elif ended_at is None or record.get("step") != ended_at or not _was_evaluated(kept, ended_at):
            kept.append(record)
    return kept


def _was_evaluated(records: list[dict[str, Any]], step: Any) -> bool:
    return any(record.get("step") == step and "eval_loss" in record for record in records[-3:])
