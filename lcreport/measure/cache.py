"""Finished fits, one small file each, so that an interrupted sweep resumes."""

import os
import pickle
from pathlib import Path
from types import FunctionType
from typing import Any

import msgspec

from lcreport.base.errors import OutputError, SettingsError
from lcreport.measure.fitting import Job, Outcome
from lcreport.measure.task import Task


class Cache:
    def __init__(self, folder: str | os.PathLike[str], task: Task, jobs: list[Job]) -> None:
        import sklearn

        data = (task.X, task.y, task.X_val, task.y_val, task.fit_params)
        scoring = (task.scorers, [_code_of(scorer.call) for scorer in task.scorers], task.segments)
        shared = _digest(sklearn.__version__, data, scoring)
        self._paths = [Path(folder, _digest(shared, job, _code_in(job.estimator)) + ".fit") for job in jobs]
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError(f"The cache folder cannot be made: {error.strerror}. Give another.") from None

    def load(self, index: int) -> Outcome | None:
        try:
            return msgspec.msgpack.decode(self._paths[index].read_bytes(), type=Outcome)
        except (FileNotFoundError, msgspec.DecodeError):  # a file that was cut short is fitted again
            return None

    def store(self, index: int, outcome: Outcome) -> None:
        if outcome.failures:  # its cause, such as a lack of memory, may be gone next time
            return
        try:
            self._paths[index].write_bytes(msgspec.msgpack.encode(outcome))
        except OSError as error:
            raise OutputError(
                f"The cache cannot be written: {error.strerror}. Give another folder."
            ) from None


def _digest(*parts: Any) -> str:
    import joblib

    try:
        return str(joblib.hash(parts))
    except (pickle.PicklingError, TypeError, AttributeError):
        raise SettingsError(
            "cache cannot identify an estimator or scorer that holds a lambda, a local definition or an "
            "open resource. Define functions and classes at the top level, or leave cache out."
        ) from None


def _code_in(estimator: Any) -> list[Any]:
    return [_code_of(part) for part in (estimator, *estimator.get_params().values())]


def _code_of(part: Any) -> list[Any]:
    """joblib knows a function or class by its name alone, and would miss that it was edited."""
    members = (part, *vars(type(part)).values(), *getattr(part, "__dict__", {}).values())
    codes = [member.__code__ for member in members if isinstance(member, FunctionType)]
    return [
        (code.co_code, code.co_names, [c for c in code.co_consts if isinstance(c, int | float | str)])
        for code in codes
    ]
