"""Run a sweep's fits, from the cache where it has them, and tell of those that failed."""

import os
import warnings
from itertools import chain
from typing import TypeAlias

from lcreport.base.errors import InputError
from lcreport.base.progress import tracked
from lcreport.measure.cache import Cache
from lcreport.measure.fitting import Job, Outcome, as_completed
from lcreport.measure.task import Task

Folder: TypeAlias = str | os.PathLike[str]


def run(task: Task, table: list[list[Job]], n_jobs: int | None, folder: Folder | None) -> list[list[Outcome]]:
    """Outcomes in the layout of the jobs: points × splits."""
    jobs = list(chain.from_iterable(table))
    cache = None if folder is None else Cache(folder, task, jobs)
    done = {index: outcome for index in range(len(jobs)) if cache and (outcome := cache.load(index))}
    # The largest fits go first, so that no worker is left with one at the end.
    waiting = {index: jobs[index] for index in reversed(range(len(jobs))) if index not in done}
    for index, outcome in tracked(as_completed(task, waiting, n_jobs), len(waiting), "Fitting"):
        done[index] = outcome
        if cache:
            cache.store(index, outcome)
    width = len(table[0])
    return [[done[start + split] for split in range(width)] for start in range(0, len(jobs), width)]


def report_failures(task: Task, table: list[list[Outcome]]) -> None:
    from sklearn.exceptions import FitFailedWarning

    outcomes = list(chain.from_iterable(table))
    messages = []
    for index, scorer in enumerate(task.scorers):
        if not (failures := [outcome.failures[index] for outcome in outcomes if index in outcome.failures]):
            continue
        is_the_scorers = any(index in outcome.failures and outcome.scores for outcome in outcomes)
        where = f" in '{scorer.name}'" if is_the_scorers else ""
        failed = f"fits failed{where}. The last raised {failures[-1].kind}: {failures[-1].message}"
        if len(failures) == len(outcomes):
            raise InputError(f"All {len(outcomes)} {failed}")
        messages.append(f"{len(failures)} of {len(outcomes)} {failed}")
    for message in dict.fromkeys(messages):
        warnings.warn(message, FitFailedWarning, stacklevel=4)
