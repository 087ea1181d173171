"""Hugging Face's trainer_state.json, and its log_history saved on its own."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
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
    return table_of_state(state, [state["log_history"]])


def table_of_state(state: Record, batches: Iterable[list[Record]]) -> Table:
    """The state's log_history comes in batches, so that a long one is never all in memory."""
    history = _History(_best_step(state), state.get("best_metric"))
    table = table_of(map(history.during_training, batches))
    table.facts = StatedFacts(
        hyperparameters=_hyperparameters(state),
        budget=_count(state.get("max_steps")),
        checkpoint_metric=history.best_metric,
        checkpoint=history.best_step,
        stopped_early=_stopped_early(state, history.closed_at),
        learner="network",
    )
    if history.has_late_evaluation:
        table.notes += (_LATE,)
    return table


def without_summaries(records: list[Record]) -> list[Record]:
    """One batch of a history that is too long to look at whole."""
    kept = [record for record in records if "train_runtime" not in record or not _is_summary(record)]
    return kept or records


def _is_summary(record: Record) -> bool:
    """Its train_loss is the mean of the whole run. With token counts on, other records have a runtime too."""
    return "train_runtime" in record and "train_loss" in record and "loss" not in record and "step" in record


@dataclass
class _History:
    """What the records say beside their values, gathered as they pass."""

    best_step: float | None
    best_value: Any
    best_metric: str = ""
    closed_at: list[Any] = field(default_factory=list)  # the steps of the closing summaries
    has_late_evaluation: bool = False
    recent: deque[Record] = field(default_factory=lambda: deque(maxlen=50))

    def during_training(self, records: list[Record]) -> list[Record]:
        kept = []
        for record in records:
            if _is_summary(record):
                self.closed_at.append(record["step"])
            elif self.closed_at and self._is_late(record):
                self.has_late_evaluation = True
            else:
                kept.append(record)
                self.recent.append(record)
        if type(self.best_value) in (int, float):
            self._name_best_metric(kept)
        return kept

    def _is_late(self, record: Record) -> bool:
        """evaluate() after training scores the best checkpoint if that was loaded, yet logs it at the last step."""
        end = self.closed_at[-1]
        if record.get("step") != end:
            return False
        scores = {key for key in record if key.startswith("eval_")}
        is_repeat = any(other.get("step") == end and scores & other.keys() for other in self.recent)
        return is_repeat or bool(scores and self.best_step not in (None, end))

    def _name_best_metric(self, records: list[Record]) -> None:
        """The state holds the best value and not its name, so the name is that of the evaluation with this value."""
        for record in records:
            if self.best_value in record.values() and (
                not self.best_metric or record.get("step") == self.best_step
            ):
                names = (key for key in record if key.startswith("eval_") and record[key] == self.best_value)
                self.best_metric = next(names, self.best_metric)


def _count(value: Any) -> float | None:
    return float(value) if type(value) is int and 0 < value < 2**53 else None


def _best_step(state: Record) -> float | None:
    """Older versions name the step only in the checkpoint's folder."""
    folder = re.search(r"checkpoint-([0-9]{1,15})\W*$", str(state.get("best_model_checkpoint")))
    return _count(state.get("best_global_step")) or (float(folder[1]) if folder else None)


def _early_stopping(state: Record, part: str, name: str) -> Any:
    value: Any = state
    for key in ("stateful_callbacks", "EarlyStoppingCallback", part, name):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _stopped_early(state: Record, closed_at: list[Any]) -> bool:
    """The callback's patience ran out, or training closed before its last planned step."""
    patience = _count(_early_stopping(state, "args", "early_stopping_patience"))
    waited = _count(_early_stopping(state, "attributes", "early_stopping_patience_counter"))
    if patience and waited and waited >= patience:
        return True
    reached, planned = _count(state.get("global_step")), _count(state.get("max_steps"))
    # Counted by epochs, a run may end a few steps short of max_steps without having been stopped.
    epoch, epochs = state.get("epoch"), _count(state.get("num_train_epochs"))
    in_last_epoch = epochs is not None and type(epoch) in (int, float) and epoch > epochs - 0.5  # type: ignore[operator]
    return bool(reached and planned and reached < planned and reached in closed_at and not in_last_epoch)


def _hyperparameters(state: Record) -> dict[str, Setting]:
    stated = {name: state.get(name) for name in ("train_batch_size", "num_train_epochs")}
    stated["early_stopping_patience"] = _early_stopping(state, "args", "early_stopping_patience")
    if isinstance(state.get("trial_params"), dict):
        stated |= state["trial_params"]
    return {name: value for name, value in stated.items() if isinstance(value, int | float | str)}
