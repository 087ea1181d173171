"""numpy's .npz, without pickle."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from lcreport.core.curves import Absent
from lcreport.core.metrics import identify
from lcreport.readers.files.opened import OpenFile, check_unpacked
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.headings.meaning import Heading
from lcreport.readers.tables.documents import tables_in
from lcreport.readers.tables.table import Table

# What zipfile raises for a damaged archive.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)
_LONGEST = 5_000_000  # a longer array is weights or predictions


def parse(source: OpenFile) -> Iterator[Table | Absent]:
    try:
        with zipfile.ZipFile(source.path or io.BytesIO(source.data)) as archive:
            members = {info.filename.removesuffix(".npy"): info for info in archive.infolist()}
            wanted = [name for name in members if _belongs_to_curve(source.request.heading(name))]
            if source.request.searching and not wanted:
                raise NoCurve("its arrays are not named as sizes or scores")
            check_unpacked(sum(info.file_size for info in members.values()))
            arrays = {
                name: _values(archive.open(info), name, name in wanted) for name, info in members.items()
            }
    except Unreadable:
        raise
    except (*DAMAGED, SyntaxError, TokenError, TypeError):  # numpy evaluates each array's header
        raise Unreadable("it is not a whole .npz archive. Save it again with numpy.savez.") from None
    unnamed = list(arrays) == [f"arr_{n}" for n in range(len(arrays))]
    yield from tables_in(list(arrays.values()) if unnamed else arrays, source.request)


def _belongs_to_curve(meaning: Heading) -> bool:
    scored = meaning.role == "measure" and identify(meaning.name).higher_is_better is not None
    return scored or meaning.role in ("size", "step", "param")


def _values(member: IO[bytes], name: str, needed: bool) -> Any:
    with member:
        pickled = b"'|O'" in member.read(64)
        if pickled and needed:
            raise Unreadable(
                f"{name} is pickled, and pickles may run code. Save it as an array of numbers or text."
            )
        if pickled:
            return None
        member.seek(0)
        array = np.lib.format.read_array(member, allow_pickle=False)
    small = max((array.size, *array.shape)) <= _LONGEST and array.ndim <= 2
    return array.tolist() if small and array.dtype.kind in "biufU" else None
