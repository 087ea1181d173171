"""Our types to and from strict JSON."""

import hashlib
from typing import Any, TypeVar

import msgspec
import numpy as np

from lcreport.base.errors import InputError
from lcreport.core.values import Series

T = TypeVar("T")


class _StoredSeries(msgspec.Struct):
    x: list[float]
    y: list[float | None]


def encode(value: object) -> bytes:
    """Compact JSON, with null for what is not finite."""
    return msgspec.json.encode(value, enc_hook=_to_plain)


def canonical(value: object) -> msgspec.Raw:
    """Compact JSON with sorted keys, which reformatting a file does not change. It can stand in for the value."""
    return msgspec.Raw(msgspec.json.encode(value, enc_hook=_to_plain, order="sorted"))


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def convert(data: object, kind: type[T]) -> T:
    """Check decoded JSON against a type, and build it."""
    try:
        return msgspec.convert(data, kind, dec_hook=_from_plain)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`", "")) from None


def schema(kind: type) -> dict[str, Any]:
    series = msgspec.json.schema(_StoredSeries)["$defs"]["_StoredSeries"] | {"title": "Series"}
    return msgspec.json.schema(kind, schema_hook=lambda _: series)


def _to_plain(value: object) -> object:
    if isinstance(value, Series):
        whole = bool((np.abs(value.x) < 2**53).all() and (value.x == np.rint(value.x)).all())
        return {"x": (value.x.astype(np.int64) if whole else value.x).tolist(), "y": value.y.tolist()}
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def _from_plain(kind: type, data: object) -> Series:
    stored = msgspec.convert(data, _StoredSeries)
    x, y = np.array(stored.x, dtype=float), np.array(stored.y, dtype=float)
    if len(x) != len(y) or not (np.diff(x) > 0).all():
        raise ValueError("A series needs one y for each x, and x must rise")
    return Series(x, y)
