"""The table's columns as pandas holds them, for a model that does its own preprocessing.

They are rebuilt from the cells and their dtypes, so no second copy of a large table is kept.
"""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from reportgen.config.data import DataConfig
from reportgen.data.dataset import Dataset
from reportgen.data.table import Column
from reportgen.sources.cells import LONG_NUMBER, MICROSECONDS_A_DAY, Cells, stored_number
from reportgen.sources.frames import spell

_TRUTHS = {"true": True, "false": False}
_PANDAS_GAPS = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")


def label_of(dataset: Dataset, name: str) -> Hashable:
    """What the user's own frame calls the column."""
    stored = dataset.cells[name].in_frame
    return name if stored is None else stored.label


def cells_and_column(dataset: Dataset, name: str) -> tuple[Cells, Column]:
    """A column before and after it was typed, for the dataset's rows."""
    cells = dataset.cells[name]
    return cells.take(dataset.table_rows) if len(cells.values) > len(dataset) else cells, dataset.columns[name]


def as_it_stands(cells: Cells, column: Column) -> pd.Series:
    """In its own dtype if the source has dtypes, and otherwise with the numbers and dates that the audit reads."""
    return _as_typed(cells, column) if cells.in_frame is None else _in_dtype(cells, column, cells.in_frame.dtype)


def as_configured(cells: Cells, column: Column, config: DataConfig) -> pd.Series:
    """The same, with the config's markers of missing values and its spellings applied."""
    name, values, from_text = column.name, as_it_stands(cells, column), cells.in_frame is None
    if column.levels is not None and values.dtype.kind != "b" and (from_text or name in config.unify):
        spelled = pd.Series(np.append(column.levels, np.nan)[column.values])
        return spelled.astype("category") if values.dtype == "category" else spelled
    markers = config.markers_of(name)
    if not (markers and column.gaps.any()):
        return values
    spellings = values.astype(str).str.strip().str.casefold()
    return values.mask(column.gaps & (column.is_numeric | spellings.isin([marker.casefold() for marker in markers])))


def _as_typed(cells: Cells, column: Column) -> pd.Series:
    if column.kind == "date":
        return moments(column.values)
    if cells.texts is None or column.is_numeric:
        values = cells.values if cells.texts is None else column.values
        whole = (np.abs(values) < LONG_NUMBER).all() and not (values % 1).any()
        return pd.Series(values.astype(np.int64) if whole else values)
    texts = _texts(cells, _truths_or(cells.texts))
    return texts.mask(column.gaps & np.append(np.isin(cells.plain, _PANDAS_GAPS), True)[cells.values]).infer_objects()


def _in_dtype(cells: Cells, column: Column, dtype: Any) -> pd.Series:
    """Values that the dtype cannot hold, such as a gap that a test file has among integers, widen it."""
    if isinstance(dtype, pd.CategoricalDtype):
        cells, known = cells.as_text(), {spell(level): level for level in dtype.categories}
        new = [text for text in cells.distinct if text not in known and text.strip().lower() not in _PANDAS_GAPS]
        levels = known | dict(zip(new, new, strict=True))
        values = _texts(cells, [levels.get(text, np.nan) for text in cells.distinct])
        return values.astype(pd.CategoricalDtype(list(levels.values()), dtype.ordered) if new else dtype)
    if dtype == np.dtype(object) and cells.originals is not None:
        return pd.Series(cells.as_objects(), dtype=object)
    if dtype.kind in "iu" and cells.texts is not None and cells.stored_numbers.issuperset(cells.texts):
        values = pd.Series(cells.as_objects())  # too long for floats
    elif dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        values = moments(cells.values if cells.texts is None else column.values)
        values = values.dt.tz_localize("UTC") if getattr(dtype, "tz", None) else values
    elif dtype.kind == "m":
        values = pd.to_timedelta(pd.Series(cells.values if cells.texts is None else column.values), unit="s")
    elif cells.texts is None or (dtype.kind in "iuf" and column.is_numeric):
        values = pd.Series(cells.values if cells.texts is None else column.values)
    elif pd.api.types.is_string_dtype(dtype) and dtype != np.dtype(object):
        values = _texts(cells, cells.texts)
    else:
        values = _texts(cells, [_object(text, cells) for text in _truths_or(cells.texts)])
    if isinstance(dtype, np.dtype) and dtype.kind in "iub" and values.isna().any():
        return values
    with suppress(TypeError, ValueError):
        cast = values.astype(dtype)
        return values if dtype.kind in "iu" and not (cast == values)[values.notna()].all() else cast
    return values


def moments(days: np.ndarray) -> pd.Series:
    return pd.Series(np.round(days * MICROSECONDS_A_DAY).astype("datetime64[us]"))


def _texts(cells: Cells, by_text: Any) -> pd.Series:
    return pd.Series(np.array([*by_text, np.nan], object)[cells.values], dtype=object)


def _truths_or(texts: np.ndarray) -> list[Any]:
    words = [text.lower() for text in texts]
    if all(word in _TRUTHS or word in _PANDAS_GAPS for word in words):
        return [_TRUTHS.get(word, text) for word, text in zip(words, texts, strict=True)]
    return list(texts)


def _object(text: Any, cells: Cells) -> Any:
    if text in cells.stored_numbers:
        return stored_number(text)
    return np.nan if text == "" else text
