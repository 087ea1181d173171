"""numpy's .npz, without pickle."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError

import numpy as np

from lcreport.curves import Absent
from lcreport.readers.documents import tables_in
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.source import Source, check_unpacked
from lcreport.readers.table import Table

# What zipfile and numpy raise for a damaged archive.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_LONGEST = 5_000_000  # a longer array is weights or predictions


def matches(source: Source) -> bool:
    return source.suffix == ".npz" or (source.head.startswith(b"PK") and b".npy" in source.head[:300])


def parse(source: Source) -> Iterator[Table | Absent]:
    arrays, pickled = {}, []
    try:
        with zipfile.ZipFile(source.path or io.BytesIO(source.data)) as archive:
            members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
            meanings = [source.request.heading(name) for name in members]
            if source.request.searching and not any(
                m.role in ("size", "step", "param")
                or (
                    m.role == "measure"
                    and (m.name == "loss" or (m.split and m.name.lower() not in ("", "x", "labels", "images")))
                )
                for m in meanings
            ):
                raise NoCurve("its arrays are not named as sizes or scores")
            check_unpacked(sum(info.file_size for info in members.values()))
            for name, info in members.items():
                with archive.open(info) as member:
                    if b"'|O'" in member.peek(200)[:200]:  # type: ignore[attr-defined]
                        pickled.append(name)
                    elif (
                        (array := np.lib.format.read_array(member)).size <= _LONGEST
                        and array.ndim <= 2
                        and array.dtype.kind in "biufU"
                        and sum(array.shape) <= 2 * _LONGEST
                    ):
                        arrays[name] = array.tolist()
    except Unreadable:
        raise
    except (*DAMAGED, SyntaxError, TokenError, TypeError):
        raise Unreadable("it is not a whole .npz archive. Save it again with numpy.savez.") from None
    if needed := [
        name for name in pickled if source.request.heading(name).role in ("measure", "size", "param")
    ]:
        raise Unreadable(
            f"{needed[0]} is pickled, and pickles may run code. Save it as an array of numbers or text."
        )
    unnamed = list(arrays) == [f"arr_{n}" for n in range(len(arrays))]
    yield from tables_in(list(arrays.values()) if unnamed else arrays, source.request)
