"""TensorBoard event files."""

import os
import re
import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lcreport.base.errors import missing_extra
from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.files.opened import OpenFile
from lcreport.readers.formats.event_records import alike, whole_records
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import heading
from lcreport.readers.phrases import listed, quoted
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track
from lcreport.readers.tables.table import StatedFacts

_SIMPLE_VALUE_FIELD = 0x15  # the byte with which protobuf opens it
_TENSOR_LAYOUTS = {(1, 4): "<f", (2, 8): "<d"}  # by type and size: DT_FLOAT and DT_DOUBLE
_MANY = 20  # records of one scalar, from which it pays to parse only the first
_LIGHTNING_PLACEHOLDER = "hp_metric"


def parse(source: OpenFile) -> Iterator[Log]:
    contents = _Contents()
    try:
        contents.read(source.data)
    except ImportError:
        raise Unreadable(missing_extra("reading event files", "tensorboard")) from None
    contents.drop_hparams_scores()
    if not contents.scalars and not contents.hyperparameters:
        raise NoCurve("it holds no scalars. Give the folder that holds all of the run's event files.")
    run, labels = source.path and source.path.parent, {tag: tag for tag in contents.scalars}
    if run and not labels and contents.hparams_ended and _is_hparams_folder(run):
        run = run.parent
    elif run and len(labels) == 1:
        (tag,) = labels
        run, labels[tag] = _run_and_label(run, tag)
    tags = []
    for tag, values in contents.scalars.items():
        clock, x, y = values.T
        x_name = "epoch" if tag.startswith("epoch_") else "step"
        tags.append(Tag(labels[tag], source.request.heading(labels[tag]), Track(x, y, clock), x_name))
    facts = StatedFacts(hyperparameters=contents.hyperparameters)
    yield Log(tags, facts, tuple(contents.notes), run, timed=True)


def _run_and_label(folder: Path, tag: str) -> tuple[Path, str]:
    """add_scalars("Loss", {"val": ...}) writes the tag Loss to run/Loss_val, or in tensorboardX to run/Loss/val."""
    for run in folder.parents[:6]:
        below = folder.relative_to(run).as_posix()
        for prefix in (tag.replace("/", "_") + "_", tag + "/"):
            name = below.removeprefix(prefix)
            # A writer always has a file of its own. Without one, loss/seed1 is a run and not a line of a chart.
            if name != below and (_holds_events(run) or heading(name).split):
                return run, f"{tag}_{name}"
    return folder, tag


def _is_hparams_folder(folder: Path) -> bool:
    """add_hparams makes a folder inside the run's, named for the time unless it is given a name."""
    if re.fullmatch(r"[0-9]{10}\.[0-9]+", folder.name):
        return True
    return len(_event_files(folder)) == 1 and _holds_events(folder.parent)


def _holds_events(folder: Path) -> bool:
    return bool(_event_files(folder))


def _event_files(folder: Path) -> list[Path]:
    return list(folder.glob("*tfevents*")) if os.access(folder, os.R_OK) else []


def _plain_tag(event: Any, record: bytes) -> str | None:
    """The tag of an event that holds one scalar, in its last four bytes."""
    values = event.summary.value
    is_plain = len(values) == 1 and values[0].HasField("simple_value") and record[-5] == _SIMPLE_VALUE_FIELD
    return values[0].tag if is_plain and not values[0].HasField("metadata") else None


class _Contents:
    """What one event file holds."""

    def __init__(self) -> None:
        self.scalars: dict[str, Floats] = {}  # rows of time, step and value
        self.hyperparameters: dict[str, Any] = {}
        self.notes: list[Note] = []
        self.hparams_ended: float | None = None  # the time at which add_hparams wrote its last record
        self._hparams_scores: list[str] = []
        self._plugins: dict[str, str] = {}

    def read(self, data: bytes) -> None:
        from google.protobuf.message import DecodeError  # type: ignore[import-untyped,unused-ignore]
        from tensorboard.compat.proto.event_pb2 import Event

        records, self.notes = whole_records(data)
        # Each tag's rows of record number, time, step and value.
        found: dict[str, array[float]] = defaultdict(lambda: array("d"))
        unread = np.ones(len(records), bool)
        try:
            for rows, figures in alike(records, _MANY):
                (first,) = records[rows[:1]]
                if tag := _plain_tag(Event.FromString(first), first):
                    found[tag].frombytes(np.column_stack([rows, figures]).tobytes())
                    unread[rows] = False
            for row, record in zip(np.flatnonzero(unread).tolist(), records[unread], strict=True):
                event = Event.FromString(record)
                for value in event.summary.value:
                    is_simple = value.HasField("simple_value")
                    number = value.simple_value if is_simple else self._other_value(value, event.wall_time)
                    if number is not None:
                        found[value.tag].fromlist([row, event.wall_time, event.step, number])
        except DecodeError:
            raise Unreadable(
                "its records are not TensorBoard's events. Give the run's own event file."
            ) from None
        tables = {tag: np.frombuffer(found[tag]).reshape(-1, 4) for tag in found if isinstance(tag, str)}
        for tag, table in sorted(tables.items(), key=lambda item: item[1][:, 0].min()):
            self.scalars[tag] = table[np.argsort(table[:, 0], kind="stable"), 1:]

    def _other_value(self, value: Any, time: float) -> float | None:
        """Newer writers store a scalar as a tensor of rank 0, and name its plugin only the first time."""
        plugin = self._plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name)
        if plugin == "hparams":
            self._read_hparams(value.metadata.plugin_data.content, time)
        tensor = value.tensor
        if plugin not in ("scalars", "") or tensor.tensor_shape.dim:
            return None
        content = tensor.tensor_content
        if layout := _TENSOR_LAYOUTS.get((tensor.dtype, len(content))):
            return float(struct.unpack(layout, content)[0])
        return next(iter([*tensor.float_val, *tensor.double_val]), None)

    def _read_hparams(self, content: bytes, time: float) -> None:
        from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData

        data = HParamsPluginData.FromString(content)
        self._hparams_scores += [metric.name.tag for metric in data.experiment.metric_infos]
        for name, value in sorted(data.session_start_info.hparams.items()):
            kind = value.WhichOneof("kind")
            if kind in ("number_value", "string_value", "bool_value"):
                setting = getattr(value, kind)
                is_whole = isinstance(setting, float) and setting.is_integer()
                self.hyperparameters[name] = int(setting) if is_whole else setting
        if data.HasField("session_end_info"):
            self.hparams_ended = time

    def drop_hparams_scores(self) -> None:
        """add_hparams ends with a value for each of its metrics: a final score or a placeholder, and no point."""
        if self.hparams_ended is None:
            return
        dropped = []
        for tag in dict.fromkeys(self._hparams_scores):
            values = self.scalars.get(tag, np.zeros((0, 3)))
            times = values[:, 0]
            for row in np.flatnonzero((times >= self.hparams_ended) & (times < self.hparams_ended + 1))[:1]:
                self.scalars[tag] = np.delete(values, row, axis=0)
                dropped.append(tag)
        self.scalars = {tag: values for tag, values in self.scalars.items() if len(values)}
        if named := [quoted(tag) for tag in dropped if tag != _LIGHTNING_PLACEHOLDER]:
            text = f"Left out, as add_hparams logs it apart from the curve: one value of {listed(named)}."
            self.notes.append(Note("hparams_scores", text))
