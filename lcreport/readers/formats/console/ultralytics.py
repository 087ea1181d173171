"""The two tables that Ultralytics and YOLOv5 print in each epoch, under the names of their results.csv."""

import re
from collections import defaultdict

import numpy as np

from lcreport.core.curves import Note
from lcreport.readers.request import Request
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables import cells
from lcreport.readers.tables.table import StatedFacts

HEADER = re.compile(r"Epoch +(?:GPU|gpu)_mem +(.*?) +(?:Instances|labels|targets) +(?:img_size|Size)")
_EPOCH_ROW = re.compile(r" *(\d+)/(\d+) +[\d.]+G +(.*)")
_SCORES_HEADER = re.compile(r" *(?:Class +Images +\w+|classes) +(\S.*?)(?::(?!\.)|$)")
_SCORES = {
    "P": "precision",
    "R": "recall",
    "mAP@.5": "mAP50",
    "mAP@.5:.95": "mAP50-95",
    "top1_acc": "accuracy_top1",
    "top5_acc": "accuracy_top5",
}
_FULLER = Note(
    "fuller_record", "Ultralytics prints no validation loss. The results.csv in the run's folder has it."
)


def log_in(text: str, request: Request) -> Log | None:
    """None if the text has no such table."""
    header = HEADER.search(text) if "_mem" in text else None
    if not header:
        return None
    losses = [f"train/{name}" if "loss" in name else f"train/{name}_loss" for name in header[1].split()]
    scores: list[str] = []
    epochs: list[dict[str, str]] = []  # what is printed in each, by name
    for line in text[header.end() :].split("\n"):
        if row := _EPOCH_ROW.match(line):
            # Each frame of the progress bar replaces the one before.
            if not epochs or epochs[-1]["epoch"] != row[1] or epochs[-1].keys() & scores:
                epochs.append({"epoch": row[1], "last": row[2]})
            epochs[-1].update(zip(losses, row[3].split(), strict=False))
        elif names := _SCORES_HEADER.match(line):
            scores = max(scores, _score_labels(names[1]), key=len)
        elif line.lstrip().startswith("all ") and epochs and scores:
            for label, cell in zip(scores, line.split()[-len(scores) :], strict=False):
                epochs[-1].setdefault(label, cell)  # a second row is the closing check of best.pt
    if not epochs:
        return None
    facts = StatedFacts(
        budget=float(epochs[-1]["last"]), stopped_early="Stopping training early" in text, learner="network"
    )
    return Log(_tags(epochs, [*losses, *scores], request), facts, (_FULLER,))


def _score_labels(header: str) -> list[str]:
    """In "Box(P R mAP50) Mask(P R mAP50)", the last is metrics/mAP50(M)."""
    labels, task = [], ""
    for word in header.split():
        opening, _, name = word.rstrip(")").rpartition("(")
        if opening:
            task = f"({opening[0]})"
        labels.append(f"metrics/{_SCORES.get(name, name)}{task}")
    return labels


def _tags(epochs: list[dict[str, str]], labels: list[str], request: Request) -> list[Tag]:
    points = defaultdict(list)
    for position, printed in enumerate(epochs):
        for label in labels:
            if (value := cells.number(printed.get(label, "missing"))) is not None:
                points[label].append((float(printed["epoch"]), value, position))
    return [
        Tag(label, request.heading(label), Track(*np.array(own).T), "epoch") for label, own in points.items()
    ]
