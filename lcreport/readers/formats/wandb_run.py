"""The run-<id>.wandb file in a local Weights & Biases run folder. The wandb package is never imported."""

import json
import struct
import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec.structs import replace

from lcreport.base.errors import missing_extra
from lcreport.readers.files.opened import CUT_SHORT, OpenFile
from lcreport.readers.formats import tracked
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.tables.table import Table

# The file is a LevelDB log after a header of 7 bytes. It has blocks of 32 KB, which hold pieces of records.
_HEADER, _BLOCK = 7, 2**15
_PIECE = struct.Struct("<IHB")  # checksum, length, kind
_WHOLE, _LAST = 1, 4  # the kinds of piece that end a record
# The fields of wandb_internal.proto that are read: name, number and type. A * marks a repeated field.
_MESSAGES = {
    "Item": [("key", 1, "string"), ("nested_key", 2, "*string"), ("value_json", 16, "string")],
    "Items": [("item", 1, "*Item")],
    "Run": [("run_id", 1, "string"), ("config", 4, "Items"), ("display_name", 8, "string")],
    "Record": [("history", 2, "Items"), ("config", 5, "Items"), ("run", 17, "Run")],
}


def parse(source: OpenFile) -> Iterator[Table]:
    try:
        from google.protobuf.message import DecodeError
    except ImportError:
        raise Unreadable(missing_extra("reading W&B run folders", "wandb")) from None

    records, whole = _records(source.data)
    name, run_id, calls = "", "", []
    config: dict[str, Any] = {}
    try:
        for record in map(_record_type().FromString, records):
            if record.history.item:
                logged = tracked.scalars(_values(record.history))
                calls.append(
                    {key: logged[key] for key in logged if key == tracked.CALLS or not key.startswith("_")}
                )
            elif record.HasField("run") or record.HasField("config"):
                name, run_id = record.run.display_name or name, record.run.run_id or run_id
                config |= _values(record.run.config) | _values(record.config)
    except (DecodeError, UnicodeDecodeError, json.JSONDecodeError, RecursionError):
        raise Unreadable("a record in it is damaged. Copy the file again.") from None
    if not calls:
        raise NoCurve("the run has logged nothing. Try again when the first result is saved.")
    table = tracked.run_table(calls, source.request)
    table.facts = replace(tracked.facts_of(name or run_id, config), run_id=run_id)
    table.notes += () if whole else (CUT_SHORT,)
    yield table


def _records(data: bytes) -> tuple[list[bytes], bool]:
    """The records, and whether the last one is whole."""
    records, pieces, position = [], [], _HEADER
    while position + _PIECE.size <= len(data):
        if (left := _BLOCK - position % _BLOCK) < _PIECE.size:  # padding
            position += left
            continue
        checksum, length, kind = _PIECE.unpack_from(data, position)
        end = position + _PIECE.size + length
        if end > len(data) or not (kind or data[position:].strip(b"\0")):
            break
        if zlib.crc32(data[position + _PIECE.size - 1 : end]) != checksum:  # of the kind and the contents
            raise Unreadable(f"the record at byte {position:,} is damaged. Copy the file again.")
        pieces.append(data[end - length : end])
        if kind in (_WHOLE, _LAST):
            records.append(b"".join(pieces))
            pieces = []
        position = end
    return records, not pieces and not data[position:].strip(b"\0")


def _values(items: Any) -> dict[str, Any]:
    return {
        "/".join(item.nested_key) or item.key: json.loads(item.value_json)
        for item in items.item
        if item.value_json
    }


@cache
def _record_type() -> Any:
    from google.protobuf import (
        descriptor_pb2,
        descriptor_pool,
        message_factory,
    )

    file = descriptor_pb2.FileDescriptorProto(name="wandb.proto", syntax="proto3")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for field_name, number, kind in fields:
            field = message.field.add(name=field_name, number=number)
            field.label = field.LABEL_REPEATED if kind.startswith("*") else field.LABEL_OPTIONAL
            if kind.endswith("string"):
                field.type = field.TYPE_STRING
            else:
                field.type, field.type_name = field.TYPE_MESSAGE, kind.lstrip("*")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Record"))
