"""Hugging Face's trainer_state.json, and its log_history saved on its own."""

import re
from collections.abc import Iterable
from typing import Any

from lcreport.core.curves import Note, Setting
from lcreport.readers.tables.records import Record, table_of
from lcreport.readers.tables.table import StatedFacts, Table

_LATE = Note(
    "late_evaluation_dropped",
    "An evaluation after training is left out, as it may score the best checkpoint and not the last.",
)


def matches(data: Any) -> bool:
    """A trainer's state, or a list of records among which is a trainer's closing summary."""
    records = data.get("log_history") if isinstance(data, dict) else data
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        return False
    return isinstance(data, dict) or 0 < sum(map(_is_summary, records)) < len(records)


def table_in(data: Any) -> Table:
    state = data if isinstance(data, dict) else {"log_history": data}
    records, best_step = state["log_history"], _best_step(state)
    kept, was_late = _during_training(records, best_step)
    facts = StatedFacts(
        hyperparameters=_hyperparameters(state),
        budget=_count(state.get("max_steps")),
        checkpoint_metric=_best_metric(kept, state.get("best_metric"), best_step),
        checkpoint=best_step,
        stopped_early=_stopped_early(state),
        learner="network",
    )
    table = table_of([kept], facts)
    if was_late:
        table.notes += (_LATE,)
    return table


def without_summaries(records: list[Record]) -> list[Record]:
    """One batch of a history that is too long to look at whole."""
    kept = [record for record in records if "train_runtime" not in record or not _is_summary(record)]
    return kept or records


def _is_summary(record: Record) -> bool:
    """Its train_loss is the mean of the whole run. With token counts on, other records have a runtime too."""
    return "train_runtime" in record and "train_loss" in record and "loss" not in record and "step" in record


def _during_training(records: list[Record], best_step: float | None) -> tuple[list[Record], bool]:
    """The records of the curve, and whether an evaluation after training is left out.

    evaluate() after training scores the best checkpoint if that was loaded, yet logs it at the last step.
    """
    kept: list[Record] = []
    ended_at, was_late = None, False
    for record in records:
        if _is_summary(record):
            ended_at = record["step"]
            continue
        if ended_at is not None and record.get("step") == ended_at:
            scores = {key for key in record if key.startswith("eval_")}
            is_repeat = any(other.get("step") == ended_at and scores & other.keys() for other in kept[-50:])
            if is_repeat or (scores and best_step not in (None, ended_at)):
                was_late = True
                continue
        kept.append(record)
    return kept, was_late


def _count(value: Any) -> float | None:
    return float(value) if type(value) is int and 0 < value < 2**53 else None


def _best_step(state: Record) -> float | None:
    """Older versions name the step only in the checkpoint's folder."""
    folder = re.search(r"checkpoint-([0-9]{1,15})\W*$", str(state.get("best_model_checkpoint")))
    return _count(state.get("best_global_step")) or (float(folder[1]) if folder else None)


def _best_metric(records: list[Record], value: Any, step: float | None) -> str:
    """The state holds the best value and not its name, so the name is that of the evaluation with this value."""
    if type(value) not in (int, float):
        return ""

    def names(among: Iterable[Record]) -> list[str]:
        return [key for record in among for key in record if key.startswith("eval_") and record[key] == value]

    found = names(record for record in records if record.get("step") == step) or names(records)
    return found[0] if found else ""


def _early_stopping(state: Record, part: str, name: str) -> Any:
    value: Any = state
    for key in ("stateful_callbacks", "EarlyStoppingCallback", part, name):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _stopped_early(state: Record) -> bool:
    """The callback's patience ran out, or training closed before its last planned step."""
    patience = _count(_early_stopping(state, "args", "early_stopping_patience"))
    waited = _count(_early_stopping(state, "attributes", "early_stopping_patience_counter"))
    if patience and waited and waited >= patience:
        return True
    reached, planned = _count(state.get("global_step")), _count(state.get("max_steps"))
    has_closed = any(record.get("step") == reached for record in filter(_is_summary, state["log_history"]))
    # Counted by epochs, a run may end a few steps short of max_steps without having been stopped.
    epoch, epochs = state.get("epoch"), _count(state.get("num_train_epochs"))
    in_last_epoch = epochs is not None and type(epoch) in (int, float) and epoch > epochs - 0.5  # type: ignore[operator]
    return bool(reached and planned and reached < planned and has_closed and not in_last_epoch)


def _hyperparameters(state: Record) -> dict[str, Setting]:
    stated = {name: state.get(name) for name in ("train_batch_size", "num_train_epochs")}
    stated["early_stopping_patience"] = _early_stopping(state, "args", "early_stopping_patience")
    if isinstance(state.get("trial_params"), dict):
        stated |= state["trial_params"]
    return {name: value for name, value in stated.items() if isinstance(value, int | float | str)}
