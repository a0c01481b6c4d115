"""Reading Parquet and Feather files, and the frames of Arrow and polars."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.cells import Sheet, has_long_numbers
from reportgen.sources.extras import require
from reportgen.sources.frames import read_frame

_ROWS_TRIED, _MOST_BATCH_ROWS = 16, 2**16


def parquet_extent(path: Path) -> limits.Extent:
    """From its metadata, without reading a row."""
    with _open_parquet(path) as file:
        metadata = file.metadata
    size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    return limits.Extent(size, metadata.num_rows, metadata.num_columns)


def read_parquet(path: Path) -> Sheet:
    with _open_parquet(path) as file:
        # A long text that repeats is stored once, so the metadata can understate the size in memory by far.
        batches = file.iter_batches(_rows_a_batch(file))
        return read_frame(_as_pandas(_gathered(batches, file.schema_arrow)))


def _rows_a_batch(file: Any) -> int:
    first = next(file.iter_batches(_ROWS_TRIED), None)
    return min(limits.rows_in_budget(first.num_rows, first.nbytes), _MOST_BATCH_ROWS) if first else 1


@contextmanager
def _open_parquet(path: Path) -> Iterator[Any]:
    pyarrow = require("pyarrow", "parquet", "Parquet")
    parquet = require("pyarrow.parquet", "parquet", "Parquet")
    try:
        # In nanoseconds, the 9999-12-31 that Spark and Hive write for "no end" would wrap round to 1816.
        with parquet.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
            yield file
    except pyarrow.ArrowException as error:
        raise InputError("It is damaged, or is not a Parquet file that pyarrow can read. Export it again.") from error


def read_feather(path: Path) -> Sheet:
    pyarrow = require("pyarrow", "parquet", "Feather")
    try:
        with pyarrow.OSFile(str(path)) as file:
            is_file = file.read(len(b"ARROW1")) == b"ARROW1"
            file.seek(0)
            reader = pyarrow.ipc.open_file(file) if is_file else pyarrow.ipc.open_stream(file)
            batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
            return read_frame(_as_pandas(_gathered(batches, reader.schema)))
    except pyarrow.ArrowException as error:
        raise InputError("It is damaged, or is not a Feather file that pyarrow can read. Export it again.") from error


def pandas_from_arrow(frame: Any) -> pd.DataFrame:
    """From anything that offers Arrow's stream interface, as the frames of pyarrow, polars and DuckDB do."""
    reader = require("pyarrow", "parquet", "a polars or Arrow frame").RecordBatchReader.from_stream(frame)
    return _as_pandas(_gathered(reader, reader.schema))


def _gathered(batches: Iterable[Any], schema: Any) -> Any:
    import pyarrow

    kept, rows, size = [], 0, 0
    for batch in batches:
        rows, size = rows + batch.num_rows, size + batch.nbytes
        limits.check_shape(rows, batch.num_columns)
        limits.check_bytes(size)
        kept.append(batch)
    return pyarrow.Table.from_batches(kept, schema)


def _as_pandas(table: Any) -> pd.DataFrame:
    import pyarrow

    # As floats, long whole numbers with gaps would lose digits.
    exact = {pyarrow.int64(): pd.Int64Dtype(), pyarrow.uint64(): pd.UInt64Dtype()}
    frame = table.to_pandas(types_mapper=exact.get)
    # Parquet keeps a category of text as one, but a category of numbers only in pandas' own note.
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    categories = {column["name"] for column in described if column["pandas_type"] == "categorical"}
    nullable = {column["name"] for column in described if column["numpy_type"] in ("Int64", "UInt64")}
    dtypes = {
        name: float if column.hasnans else column.dtype.numpy_dtype
        for name, column in frame.items()
        if column.dtype in exact.values() and str(name) not in nullable
        if not (column.hasnans and has_long_numbers(column.to_numpy(float, na_value=0)))
    }
    return frame.astype(dtypes).astype({name: "category" for name in frame if str(name) in categories})
