"""How alike two rows are, column by column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from reportgen.data.table import Column

MAX_COLUMNS = 200
"""Of a wider table, an even choice of columns stands for all."""


@dataclass(frozen=True, eq=False)
class Portraits:
    """Rows as ranks from 0 to 1, which no long tail can sway, or as the codes of levels."""

    values: np.ndarray
    is_level: np.ndarray

    @classmethod
    def of(cls, columns: Sequence[Column], index: np.ndarray) -> Self:
        values = np.empty((len(index), len(columns)), np.float32)
        for out, column in zip(values.T, columns, strict=True):
            out[:] = ranks(column.values[index]) if column.is_numeric else column.values[index]
        return cls(values, np.array([not column.is_numeric for column in columns], bool))

    def distances(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """(pair, column): the squared difference of two ranks, or whether two levels differ."""
        difference = self.values[first] - self.values[second]
        return np.where(self.is_level, difference != 0, np.square(difference))


def ranks(values: np.ndarray) -> np.ndarray:
    """Gaps come first."""
    return stats.rankdata(np.where(np.isnan(values), -np.inf, values)) / len(values)


def spread_out(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced positions out of `count`."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)
