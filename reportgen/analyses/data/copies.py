"""Columns that hold one variable under two names."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from reportgen.analyses.data.correlation import Correlation, Pair
from reportgen.data.dataset import Dataset
from reportgen.data.encoding import standardised
from reportgen.data.hashing import factorize

Way = Literal["equal", "rescaled", "recoded"]

COPY_ASSOCIATION, RESCALED_CORRELATION = 0.97, 0.9999
"""Only pairs this closely related are compared value by value; and only these can differ by rounding alone."""
TYPICAL_ROWS, ROUNDING = 0.9, 0.02
"""In this share of the rows, a rescaled copy lies within so many spreads of its original."""
ROWS_A_LEVEL = 5
"""Columns of nearly unique values match value for value without being related."""
_ROWS_COMPARED = 100_000


def copied_columns(dataset: Dataset, correlation: Correlation) -> Iterator[tuple[Pair, Way]]:
    copies = set()
    way: Way
    for pair in correlation.strong:
        if abs(pair.value) < COPY_ASSOCIATION or pair.second in copies:
            continue
        first, second = (dataset.columns[name].values[:_ROWS_COMPARED] for name in (pair.first, pair.second))
        a, b = factorize(first), factorize(second)
        if pair.numeric and np.array_equal(first, second, equal_nan=True):
            way = "equal"
        elif pair.numeric and abs(pair.value) > RESCALED_CORRELATION and _on_one_line(first, second):
            way = "rescaled"
        elif a.max() < len(a) / ROWS_A_LEVEL and np.array_equal(a, b):
            way = "recoded"
        else:
            continue
        copies.add(pair.second)
        yield pair, way


def _on_one_line(first: np.ndarray, second: np.ndarray) -> bool:
    """For typical rows too: a shared extreme value can make any two columns correlate."""
    both = ~np.isnan(first) & ~np.isnan(second)
    x, y = standardised(first[both]), standardised(second[both])
    return bool(min(np.quantile(np.abs(x - sign * y), TYPICAL_ROWS) for sign in (1, -1)) < ROUNDING)
