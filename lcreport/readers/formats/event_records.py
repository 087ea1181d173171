"""The records of an event file: where they lie, whether they are whole, and which of them are alike.

A record is its length (8 bytes), the length's checksum (4), an Event, and the Event's checksum (4).
A long run has millions, so they are handled as arrays of positions.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lcreport.base.english import counted
from lcreport.core.curves import Note
from lcreport.core.values import Floats
from lcreport.readers.files.opened import CUT_SHORT
from lcreport.readers.found import Unreadable

Positions: TypeAlias = NDArray[np.int64]

_HEADER, _CHECKSUM = 12, 4  # bytes
_TIME_FIELD, _STEP_FIELD = 0x09, 0x10  # the bytes with which protobuf opens an Event's first two fields


@dataclass(frozen=True)
class Records:
    """Events, by where each starts and ends in the file."""

    data: bytes
    starts: Positions
    ends: Positions

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: NDArray[Any]) -> "Records":
        return Records(self.data, self.starts[rows], self.ends[rows])

    def __iter__(self) -> Iterator[bytes]:
        data = self.data
        return (data[start:end] for start, end in zip(self.starts.data, self.ends.data, strict=True))

    def numbers_at(self, positions: Positions, layout: str) -> NDArray[Any]:
        """The number that starts at each of these bytes."""
        count = len(self.data) - np.dtype(layout).itemsize + 1
        everywhere: NDArray[Any] = np.ndarray(count, layout, self.data, strides=1)
        return everywhere[np.minimum(positions, count - 1)]


def whole_records(data: bytes) -> tuple[Records, list[Note]]:
    """Those that match their checksums. A damaged length hides where the next record starts, so it is an error."""
    if len(data) < _HEADER + _CHECKSUM:
        return Records(data, np.zeros(0, np.int64), np.zeros(0, np.int64)), [CUT_SHORT]
    # A crash may leave zeros after the last record, or in place of its end.
    written = len(data.rstrip(b"\0"))
    edges = _edges(data, written)
    records = Records(data, edges[:-1] + _HEADER, edges[1:] - _CHECKSUM)
    is_whole = _match_checksums(records)
    suspects = edges[np.append(~is_whole, edges[-1] + _HEADER <= written)]
    has_sound_length = _match_checksums(Records(data, suspects, suspects + 8))
    if not has_sound_length.all():
        raise Unreadable(
            f"it is damaged at byte {suspects[has_sound_length.argmin()]:,}. Copy the file again."
        )
    is_unwritten = ~is_whole & (records.ends >= written)
    damaged = int((~is_whole & ~is_unwritten).sum())
    if damaged > is_whole.sum():
        raise Unreadable("most of its records do not match their checksums. Copy the file again.")
    notes = []
    if damaged:
        text = f"Left out, as the checksum shows damage: {counted(damaged, 'record')}. Copy the event file again."
        notes.append(Note("records_damaged", text))
    if edges[-1] < len(data) or is_unwritten.any():
        notes.append(CUT_SHORT)
    return records[is_whole], notes


def _edges(data: bytes, written: int) -> Positions:
    """Where each record that fits in the file starts, and where the last one ends."""
    edges, position, length_at = array("q"), 0, struct.Struct("<Q").unpack_from
    size, last_start = len(data), min(written, len(data) - 8)
    while position < last_start:
        edges.append(position)
        position += length_at(data, position)[0] + _HEADER + _CHECKSUM
    if position <= size:
        edges.append(position)
    return np.frombuffer(edges, np.int64)


def _match_checksums(records: Records) -> NDArray[np.bool_]:
    """A CRC-32C follows what it covers, rotated right by 15 bits and with a constant added."""
    from google_crc32c import value as crc32c

    sums = np.fromiter(map(crc32c, records), np.uint32, len(records))
    masked = (sums >> 15 | sums << 17) + np.uint32(0xA282EAD8)
    return np.asarray(masked == records.numbers_at(records.ends, "<u4"))


def alike(records: Records, fewest: int) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    """Groups of events that differ only in time, step and last four bytes, as the values of one scalar do.

    Each is given as its rows, and for each row the time, the step, and those four bytes as a float.
    """
    has_time = records.numbers_at(records.starts, "u1") == _TIME_FIELD
    steps, rest = _steps(records, records.starts + 9)
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    middles = Records(records.data, rest, records.ends - 4)
    groups = np.fromiter(map(numbers.__getitem__, middles), np.int64, len(records))
    order = np.flatnonzero(has_time & (middles.starts < middles.ends))
    order = order[np.argsort(groups[order], kind="stable")]
    sizes = np.bincount(groups[order])
    for end, size in zip(sizes.cumsum()[sizes >= fewest], sizes[sizes >= fewest], strict=True):
        rows = order[end - size : end]
        times = records.numbers_at(records.starts[rows] + 1, "<f8")
        with np.errstate(invalid="ignore"):  # any four bytes may be a signalling NaN
            values = records.numbers_at(middles.ends[rows], "<f4").astype(float)
        yield rows, np.column_stack([times, steps[rows], values])


def _steps(records: Records, positions: Positions) -> tuple[Positions, Positions]:
    """Each step, and where the next field starts. A step of 0 is not written, and others take 7 bits a byte."""
    steps = np.zeros(len(records), np.int64)
    rows = np.flatnonzero(records.numbers_at(positions, "u1") == _STEP_FIELD)
    positions[rows] += 1
    for shift in range(0, 64, 7):
        byte = records.numbers_at(positions[rows], "u1").astype(np.int64)
        steps[rows] |= (byte & 0x7F) << shift
        positions[rows] += 1
        rows = rows[byte >= 0x80]
    return steps, positions
