"""Parquet."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lcreport.base.errors import missing_extra
from lcreport.readers.files.opened import OpenFile, check_unpacked
from lcreport.readers.found import NoCurve, Unreadable
from lcreport.readers.tables.table import Column, Table, check_size


def parse(source: OpenFile) -> Iterator[Table]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise Unreadable(missing_extra("reading Parquet", "parquet")) from None
    try:
        with source.path.open("rb") if source.path else pyarrow.BufferReader(source.data) as stream:
            file = ParquetFile(stream)
            meta = file.metadata
            roles = {source.request.heading(name).role for name in file.schema_arrow.names}
            if source.request.searching and not (
                "measure" in roles and (meta.num_rows < 10**5 or "step" in roles)
            ):
                raise NoCurve("its columns name no score")
            check_size(meta.num_rows, meta.num_columns)
            check_unpacked(sum(meta.row_group(n).total_byte_size for n in range(meta.num_row_groups)))
            table = file.read(use_threads=False)
        columns = {
            name: _column(column, pyarrow)
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
    except Unreadable:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise Unreadable("it is not a whole Parquet file. Save it again.") from None
    yield Table({name.replace("__index_level_0__", "Unnamed: 0"): column for name, column in columns.items()})


def _column(column: Any, pyarrow: Any) -> Column:
    if not (pyarrow.types.is_floating(column.type) or pyarrow.types.is_integer(column.type)):
        return list(column.to_pylist())
    values = column.to_numpy().astype(float)
    return np.where(np.isnan(values) & ~column.is_null().to_numpy(), np.inf, values)
