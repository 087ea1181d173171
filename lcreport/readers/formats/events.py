"""TensorBoard event files."""

import struct
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np

from lcreport.base.errors import missing_extra
from lcreport.readers.files.opened import CUT_SHORT, OpenFile
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.runs.logs import Log, Tag
from lcreport.readers.runs.steps import Track

_LENGTH = struct.Struct("<Q")


def parse(source: OpenFile) -> Iterator[Log]:
    scalars, whole = _scalars(source.data)
    if not scalars:
        raise NoCurve("it holds no scalars. Give the run's folder.")
    folder = source.path and source.path.parent
    labels = {tag: tag for tag in scalars}
    # add_scalars("Loss", {"val": ...}) writes the tag Loss into a folder Loss_val.
    if folder and len(scalars) == 1 and folder.name.startswith(next(iter(scalars)).replace("/", "_") + "_"):
        labels, folder = dict.fromkeys(scalars, folder.name), folder.parent
    tags = []
    for tag, values in scalars.items():
        clock, x, y = np.frombuffer(values).reshape(-1, 3).T
        x_name = "epoch" if tag.startswith("epoch_") else "step"
        tags.append(Tag(labels[tag], source.request.heading(labels[tag]), Track(x, y, clock), x_name))
    yield Log(tags, notes=() if whole else (CUT_SHORT,), run=folder, timed=True)


def _scalars(data: bytes) -> tuple[dict[str, "array[float]"], bool]:
    """Each tag's time, step and value in turn, and whether the file was read to its end."""
    try:
        from google.protobuf.message import DecodeError  # type: ignore[import-untyped,unused-ignore]
        from tensorboard.compat.proto.event_pb2 import Event
    except ImportError:
        raise Unreadable(missing_extra("reading event files", "tensorboard")) from None

    scalars: dict[str, array[float]] = {}
    plugins: dict[str, str] = {}
    position, size, parse_event = 0, len(data), Event.FromString
    # A record is its length (8 bytes), a checksum (4), an Event, and another checksum (4).
    while position + 12 <= size:
        end = position + 12 + _LENGTH.unpack_from(data, position)[0]
        if end + 4 > size:
            break
        try:
            event = parse_event(data[position + 12 : end])
        except DecodeError:
            raise Unreadable(f"the record at byte {position:,} is damaged. Copy the file again.") from None
        for value in event.summary.value[:]:
            number = value.simple_value
            if not number and not value.HasField("simple_value"):
                number = _tensor_scalar(value, plugins)
                if number is None:
                    continue
            tag = value.tag
            if tag not in scalars:
                scalars[tag] = array("d")
            scalars[tag].fromlist([event.wall_time, event.step, number])
        position = end + 4
    return {tag: values for tag, values in scalars.items() if isinstance(tag, str)}, position == size


def _tensor_scalar(value: Any, plugins: dict[str, str]) -> float | None:
    """Newer writers store a scalar as a tensor of rank 0, and name its plugin only the first time."""
    tensor = value.tensor
    plugin = plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name)
    if plugin not in ("scalars", "") or tensor.tensor_shape.dim:
        return None
    if layout := {(1, 4): "<f", (2, 8): "<d"}.get((tensor.dtype, len(tensor.tensor_content))):
        return float(struct.unpack(layout, tensor.tensor_content)[0])
    return next(iter([*tensor.float_val, *tensor.double_val]), None)
