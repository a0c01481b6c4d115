"""Columns that hold one variable under two names."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.analyses.data.correlation import Correlation, Pair
from reportgen.data.dataset import Dataset
from reportgen.data.encoding import standardised
from reportgen.data.hashing import factorize
from reportgen.data.table import Column

Way = Literal["equal", "rescaled", "recoded"]

COPY_ASSOCIATION, RESCALED_CORRELATION = 0.97, 0.9999
"""Only pairs this closely related are compared value by value; and only these can differ by rounding alone."""
STORAGE_ERROR = 1e-5
"""Of a column's largest distance from its centre. Numbers that are written to six digits differ by this much."""
ROWS_A_LEVEL = 5
"""Columns of nearly unique values match value for value without being related."""
_ROWS_COMPARED = 100_000


def copied_columns(dataset: Dataset, correlation: Correlation) -> Iterator[tuple[Pair, Way]]:
    copies: set[str] = set()
    rows = np.arange(min(len(dataset), _ROWS_COMPARED))
    way: Way
    for pair in correlation.strong:
        if abs(pair.value) < COPY_ASSOCIATION or {pair.first, pair.second} & copies:
            continue
        first, second = (dataset.columns[name].take(rows) for name in (pair.first, pair.second))
        a, b = factorize(first.values), factorize(second.values)
        if pair.numeric and np.array_equal(first.values, second.values, equal_nan=True):
            way = "equal"
        elif pair.numeric and abs(pair.value) > RESCALED_CORRELATION and _on_one_line(first, second):
            way = "rescaled"
        # Of two numbers, one may be the other's square, which tells a linear model something new.
        elif not pair.numeric and a.max() < len(a) / ROWS_A_LEVEL and np.array_equal(a, b):
            way = "recoded"
        else:
            continue
        # A category tells a model all that its numbering does, but not the other way round.
        copy = replace(pair, first=pair.second, second=pair.first) if first.is_numeric > second.is_numeric else pair
        copies.add(copy.second)
        yield copy, way


def _on_one_line(first: Column, second: Column) -> bool:
    """In every row, to within the last digit written. The start and the end of a trip correlate as closely."""
    if "date" in (first.kind, second.kind) or not np.array_equal(first.gaps, second.gaps):
        return False
    x, y = (standardised(column.values[~column.gaps]) for column in (first, second))
    if len(x) == 0 or not (np.ptp(x) and np.ptp(y)):
        return False
    slope, intercept = np.polyfit(x, y, 1)
    rounding = _resolution(y) + abs(slope) * _resolution(x) + STORAGE_ERROR * np.abs(y).max()
    return bool(np.abs(y - slope * x - intercept).max() <= rounding)


def _resolution(values: np.ndarray) -> float:
    return float(np.diff(np.unique(values)).min())
