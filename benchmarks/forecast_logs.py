"""Real training runs of deep networks, from the folder that docs/forecast.md describes."""

import csv
import json
import lzma
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from lcreport.arrange.orient import orient
from lcreport.core.settings import ModelSettings
from lcreport.core.training import IterationCurve
from lcreport.core.values import Floats, Series

# AlgoPerf logs no learning rate. Its baseline warms up and then follows a cosine to zero over these steps.
BASELINE_STEPS = {
    "criteo1tb": 10_666,
    "imagenet_resnet": 186_666,
    "librispeech_conformer": 80_000,
    "ogbg": 80_000,
    "wmt": 133_333,
}


class Log(NamedTuple):
    """One metric of one whole run. Its series all have the same steps."""

    family: str
    workload: str
    metric: str
    curve: IterationCurve


def select(curve: IterationCurve, rows: Floats | slice) -> IterationCurve:
    """The curve at some of its evaluations."""
    series = {name: getattr(curve, name) for name in ("train", "val", "schedule")}
    return replace(curve, **{name: one and Series(one.x[rows], one.y[rows]) for name, one in series.items()})


def load_logs(data: Path) -> list[Log]:
    return [*_benchmark_runs(data / "runs/deep.jsonl.xz"), *_scheduled_runs(data / "runs/folders.tar.xz")]


def stretched_pairs(logs: list[Log]) -> Iterator[tuple[Log, Log]]:
    """Runs that differ only in the length of their schedule: each with the next longer one."""
    groups = defaultdict(list)
    for log in logs:
        recipe, lengths = re.subn(
            r"(?<=distill_)\d+|(?<=cosine_)\d+|(?<=/cosine)\d+|(?<=/step)\d+", "", log.workload
        )
        if lengths:
            groups[recipe, log.metric].append(log)
    for group in groups.values():
        yield from pairwise(sorted(group, key=lambda log: log.curve.val.x[-1]))


def _curve(metric: str, steps: Sequence[float], **columns: Sequence[float] | None) -> IterationCurve:
    x = np.array(steps, float)
    series = {name: Series(x, np.array(y, float)) for name, y in columns.items() if y is not None}
    return orient(IterationCurve(metric=metric, **series), ModelSettings())


def _benchmark_runs(path: Path) -> Iterator[Log]:
    """DeepOBS and AlgoPerf."""
    with lzma.open(path, "rt") as file:
        for run in map(json.loads, file):
            for metric, sides in run["metrics"].items():
                if (run["family"], metric) != ("ogbg", "accuracy"):  # its labels are nearly all negative
                    curve = _curve(metric, run["x"], **sides, schedule=_known_rates(run))
                    yield Log(run["family"], run["workload"], metric, curve)


def _known_rates(run: dict) -> Floats | None:
    settings = run["settings"]
    if run["x_name"] == "epoch":  # DeepOBS, whose rates are constant
        return np.ones(len(run["x"]))
    if settings["optimizer"] != "prize_qualification_baseline" or "warmup_factor" not in settings:
        return None
    done, warm_up = np.array(run["x"]) / BASELINE_STEPS[run["family"]], settings["warmup_factor"]
    cosine = (1 + np.cos(np.pi * ((done - warm_up) / (1 - warm_up)).clip(0, 1))) / 2
    return np.minimum(done / warm_up, cosine)


def _scheduled_runs(path: Path) -> Iterator[Log]:
    """RepViT, language models and small networks on digits. Most log their learning rate."""
    with tarfile.open(path) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    for name, content in sorted(files.items()):
        lines = content.decode().splitlines()
        if "repvit/" in name:
            by_epoch = {
                row["epoch"]: row for row in map(json.loads, lines)
            }  # a resumed epoch is logged twice
            log = _columns(list(by_epoch.values()))
            steps, rates = log["epoch"], log["train_lr"]
            yield Log("repvit", name, "accuracy", _curve("acc1", steps, val=log["test_acc1"], schedule=rates))
            loss = _curve("loss", steps, train=log["train_loss"], val=log["test_loss"], schedule=rates)
            yield Log("repvit", name, "loss", loss)
        elif name.endswith(".csv") and "short-seeds/" not in name:
            yield from _tables(name, _columns(list(csv.DictReader(lines))))


def _tables(name: str, log: dict[str, list[float]]) -> Iterator[Log]:
    if "llm-schedules/" in name:
        yield Log(
            "llm-schedules", name, "loss", _curve("loss", log["step"], val=log["loss"], schedule=log["lr"])
        )
    elif "nanogpt/" in name:
        yield Log("nanogpt", name, "loss", _curve("loss", log["step"], val=log["val_loss"]))
    else:
        for metric in ("loss", "accuracy"):
            sides = {side: log[f"{side}_{metric}"] for side in ("train", "val")}
            yield Log("digits", name, metric, _curve(metric, log["epoch"], **sides, schedule=log["lr"]))


def _columns(rows: list[dict]) -> dict[str, list[float]]:
    return {name: [float(row[name]) for row in rows] for name in rows[0]}
