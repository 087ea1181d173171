"""What MLflow records of a run, in whichever store, and what that means for the run's series."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec.structs import replace

from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.headings.meaning import FORCED, heading
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import StatedFacts

# Autologging keeps these among the metrics, though they are steps and not series.
STOPPING = ("stopped_iteration", "best_iteration", "stopped_epoch", "restored_epoch")
_LEARNERS: dict[str, Literal["network", "trees"]] = {
    "xgboost": "trees",
    "lightgbm": "trees",
    "tensorflow": "network",
    "keras": "network",
    "pytorch": "network",
    "paddle": "network",
}
_REPEATED = Note(
    "best_repeated",
    "MLflow's autologging repeats the best values after the last step. That point is left out.",
)


@dataclass(frozen=True)
class Dataset:
    """What a value was measured on. Both fields are empty where that was not logged."""

    name: str = ""
    digest: str = ""


@dataclass
class RunRecord:
    identity: str
    name: str = ""
    params: dict[str, str] = field(default_factory=dict)
    autologged_by: str = ""  # the tag mlflow.autologging
    stopping: dict[str, float] = field(default_factory=dict)  # the last value of each of STOPPING
    contexts: dict[Dataset, str] = field(default_factory=dict)  # as given to log_input: "training", "eval"


def log_of(run: RunRecord, metrics: Mapping[str, Mapping[Dataset, Floats]], request: Request) -> Log:
    """From the rows of time, value and step that each metric has on each dataset."""
    log = Log([], _facts(run), identity=run.identity[:8], timed=True, needs_steps=True)
    for name, by_dataset in metrics.items():
        for dataset, rows in _told_apart(name, by_dataset).items():
            track = _track(rows)
            if (best := _repeated_step(track, run.stopping)) is not None:
                track = track[:-1]
                log.facts = replace(log.facts, checkpoint=best)
                log.notes += (_REPEATED,)
            log.tags.append(_tag(name, dataset, track, run, list(by_dataset), request))
        rivals = [tag for tag in log.tags if tag.label.startswith(f"{name} (") and not tag.heading.split]
        if len(rivals) > 1:
            text = (
                f"The names of the datasets do not say which is validation: {listed(quoted(t.label) for t in rivals)}. "
                "Name them with --column train=NAME and val=NAME."
            )
            log.notes += (Note("datasets_unplaced", text),)
    log.notes = tuple(dict.fromkeys(log.notes))
    return log


def _facts(run: RunRecord) -> StatedFacts:
    is_booster = "num_boost_round" in run.params and run.params.get("booster") != "gblinear"
    planned, stopped = cells.number(run.params.get("num_boost_round")), run.stopping.get("stopped_iteration")
    # A booster logs where it stopped even if it ran to the end, and Keras then logs a stopped_epoch of 0.
    stopped_early = bool(run.stopping.get("stopped_epoch") or (planned and stopped and stopped + 1 < planned))
    return StatedFacts(
        name=run.name or run.identity[:8],
        hyperparameters=dict(run.params),
        checkpoint_metric=run.params.get("metric_for_best_model", run.params.get("monitor", "")).replace(
            "None", ""
        ),
        stopped_early=stopped_early,
        learner="trees" if is_booster else _LEARNERS.get(run.autologged_by),
    )


def _told_apart(name: str, by_dataset: Mapping[Dataset, Floats]) -> Mapping[Dataset, Floats]:
    """A metric is one series unless several datasets have a value at one step."""
    steps = [np.unique(rows[:, 2]) for rows in by_dataset.values()]
    overlap = len(steps) > 1 and len(np.unique(np.concatenate(steps))) < sum(map(len, steps))
    names = {dataset.name for dataset in by_dataset} - {""}
    if overlap or len(by_dataset) == 1 or (len(names) > 1 and not heading(name).split):
        return by_dataset
    return {Dataset(): np.concatenate(list(by_dataset.values()))}


def _track(rows: Floats) -> Track:
    """In the order of writing. Some versions write an old row again at the end."""
    rows = rows[np.lexsort((rows[:, 2], rows[:, 0]))]
    rows = rows[np.append(True, (rows[1:] != rows[:-1]).any(axis=1))[: len(rows)]]
    clock, y, x = rows.T
    return Track(x, y, clock)


def _repeated_step(track: Track, stopping: Mapping[str, float]) -> float | None:
    """The step whose value the last point repeats, if autologging added that point after early stopping."""
    if len(track) < 2:
        return None
    last, none = track.x[-1], np.nan
    if last == stopping.get("stopped_iteration", none) + 1:  # XGBoost
        best = stopping.get("best_iteration", none)
    elif last == stopping.get("stopped_iteration"):  # LightGBM counts both from 1, and logs steps from 0
        best = stopping.get("best_iteration", none) - 1
    elif last == stopping.get("stopped_epoch", none) + 1:  # Keras
        best = stopping.get("restored_epoch", none)
    else:
        return None
    return best if (track.y[:-1][track.x[:-1] == best] == track.y[-1]).any() else None


def _tag(
    name: str, dataset: Dataset, track: Track, run: RunRecord, datasets: list[Dataset], request: Request
) -> Tag:
    """A metric that names no split takes that of its dataset, by the dataset's context or else its name."""
    meaning = request.heading(name)
    if not dataset.name or (len(datasets) == 1 and meaning.split):
        return Tag(name, meaning, track)
    has_namesake = sum(other.name == dataset.name for other in datasets) > 1
    context = run.contexts.get(dataset, "")
    label = f"{name} ({dataset.name} {dataset.digest})" if has_namesake else f"{name} ({dataset.name})"
    if len(datasets) == 1:
        label = name
    asked = request.heading(label)
    if asked.rank == FORCED:
        return Tag(label, replace(asked, name=heading(name).name), track)
    split = meaning.split or heading(context).split or heading(dataset.name).split
    return Tag(label, replace(meaning, split=split), track)
