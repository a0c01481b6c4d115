"""Reading what is already in columns: a DataFrame, a Parquet file, or a table inside scikit-learn."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import compress
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from reportgen.sources import limits
from reportgen.sources.cells import Cells, InFrame, Sheet, has_long_numbers, spell_number
from reportgen.sources.names import clean_name
from reportgen.sources.source import ReadingNote

_NUMBER_TYPES = (int, float, Decimal, np.integer, np.floating)


def read_frame(frame: pd.DataFrame) -> Sheet:
    limits.check_shape(*frame.shape)
    # A named index is usually a column that was made the index. An unnamed one only counts rows.
    index = {name: level for level, name in enumerate(frame.index.names) if name is not None and name not in frame}
    columns = [pd.Series(frame.index.get_level_values(level)) for level in index.values()]
    columns += [column for _, column in frame.items()]
    header = [_name(name) for name in (*index, *frame.columns)]
    notes = [ReadingNote("index-columns", {"columns": header[: len(index)]})] if index else []
    return Sheet(header, list(map(_in_frame, columns)), notes)


def read_builtin(name: str) -> Sheet:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    labels = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    return read_frame(bunch.data.assign(target=labels))


def sha256_of_sheet(sheet: Sheet) -> str:
    """A digest of the cells, for a table that has no file."""
    digest = hashlib.sha256(repr(sheet.header).encode())
    for cells in sheet.columns:
        digest.update(np.ascontiguousarray(cells.values).data)
        digest.update(repr(cells.distinct.tolist()).encode())
    return digest.hexdigest()


def hashes_by_row(columns: Sequence[Cells], rows: int) -> np.ndarray:
    """A number for each of the first rows, which is the same for rows with the same cells."""
    hashes = np.zeros(rows, dtype=np.uint64)
    for cells in columns:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(cells.values[:rows])
    return hashes


def cells_of_objects(values: Sequence[Any]) -> Cells:
    """A column of Python objects of any types, as a workbook or an object column holds them."""
    types = set(map(type, values))
    if types & {bytes, memoryview} and types <= {bytes, memoryview, NoneType, float} and _are_bits(values):
        return Cells(
            np.array([bytes(value)[0] if isinstance(value, bytes | memoryview) else np.nan for value in values], float)
        )
    if types <= {float, int, Decimal, NoneType}:
        with suppress(OverflowError):
            numbers = np.array(values, dtype=np.float64)
            if types == {float} or not has_long_numbers(numbers):
                return Cells(numbers, decimal_mark="." if types & {float, Decimal} else "")
    if types <= {str, NoneType}:
        codes, distinct = pd.factorize(np.array(values, dtype=object))
        return Cells(codes.astype(np.int32), distinct)
    originals = np.fromiter(values, object, len(values))
    if timedelta in types:
        # A spreadsheet shows a duration of less than a day as a time, unless its format has [h].
        values = [_seconds(value) if isinstance(value, timedelta | time) else value for value in values]
    texts = np.array([spell(value) for value in values], dtype=object)
    codes, distinct = pd.factorize(texts)
    stored = frozenset(texts[np.fromiter(map(_is_number, values), dtype=bool, count=len(texts))]) - {""}
    return Cells(codes.astype(np.int32), distinct, stored, originals=originals)


def spell(value: Any) -> str:
    """Any cell as the text that a CSV file would hold."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return ""
    if _is_number(value):
        whole = isinstance(value, int | np.integer) or (isinstance(value, Decimal) and value == value.to_integral())
        return str(int(value)) if whole and abs(value) < 1e300 else spell_number(float(value))
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    return bytes(value).decode(errors="backslashreplace") if isinstance(value, bytes | memoryview) else str(value)


def _are_bits(values: Sequence[Any]) -> bool:
    """MySQL's BIT(1) and BINARY(1) flags arrive as one byte each."""
    return all(value in (b"\0", b"\1") if isinstance(value, bytes | memoryview) else pd.isna(value) for value in values)


def _seconds(value: timedelta | time) -> float:
    length = value if isinstance(value, timedelta) else datetime.combine(date.min, value, None) - datetime.min
    return length.total_seconds()


def _is_number(value: Any) -> bool:
    return isinstance(value, _NUMBER_TYPES) and not isinstance(value, bool | np.timedelta64)


def _name(name: Any) -> str:
    return clean_name(" ".join(map(spell, name)) if isinstance(name, tuple) else spell(name))


def _in_frame(column: pd.Series) -> Cells:
    originals = column.to_numpy() if column.dtype == object else None
    return replace(_cells_of_series(column), in_frame=InFrame(column.name, column.dtype), originals=originals)


def _cells_of_series(column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind == "M":
        moments = pd.DatetimeIndex(column)
        return Cells.from_moments((moments.tz_convert(None) if moments.tz else moments).to_numpy())
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    is_category = isinstance(column.dtype, pd.CategoricalDtype) or str(column.dtype).startswith("dictionary<")
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
        if column.dtype.kind == "f" or not has_long_numbers(values):
            return Cells(values)
    elif not is_category and pd.api.types.infer_dtype(column) not in ("string", "boolean", "date"):
        # Factorizing would take True for 1, and cannot hash a list.
        return cells_of_objects(column.tolist())
    codes, distinct = pd.factorize(column)
    values = distinct.tolist()
    if set(map(type, values)) == {str}:
        cells = Cells(codes.astype(np.int32), np.array(values, dtype=object))
    else:
        texts = [spell(value) for value in values]
        cells = Cells.from_codes(codes, texts, frozenset(compress(texts, map(_is_number, values))))
    return replace(cells, stored_as="category") if is_category else cells
