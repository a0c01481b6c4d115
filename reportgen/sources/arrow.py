"""Reading Parquet files and Arrow tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.cells import Sheet
from reportgen.sources.frames import read_frame


def read_parquet(path: Path) -> Sheet:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise InputError("Reading Parquet needs pyarrow. Install it with: pip install 'reportgen[parquet]'") from error
    try:
        # In nanoseconds, the 9999-12-31 that Spark and Hive write for "no end" would wrap round to 1816.
        with pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
            metadata = file.metadata
            limits.check_shape(metadata.num_rows, metadata.num_columns)
            limits.check_bytes(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)))
            return read_arrow(file.read())
    except pyarrow.ArrowException as error:
        raise InputError("It is damaged, or is not a Parquet file that pyarrow can read. Export it again.") from error


def read_arrow(table: Any) -> Sheet:
    import pyarrow

    limits.check_shape(table.num_rows, table.num_columns)
    # As floats, long whole numbers with gaps would lose digits.
    exact = {pyarrow.int64(): pd.Int64Dtype(), pyarrow.uint64(): pd.UInt64Dtype()}
    frame = table.to_pandas(types_mapper=exact.get)
    # Parquet keeps a category of text as one, but a category of numbers only in pandas' own note.
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    categories = {column["name"] for column in described if column["pandas_type"] == "categorical"}
    nullable = {column["name"] for column in described if column["numpy_type"] in ("Int64", "UInt64")}
    dtypes = {
        name: column.dtype.numpy_dtype
        for name, column in frame.items()
        if column.dtype in exact.values() and str(name) not in nullable and not column.hasnans
    }
    return read_frame(frame.astype(dtypes).astype({name: "category" for name in frame if str(name) in categories}))
