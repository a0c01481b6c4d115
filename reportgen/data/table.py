"""A table as read and typed, before any column has a role."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from reportgen.sources.cells import Cells
from reportgen.sources.source import Source

Kind = Literal["number", "date", "category", "boolean", "text", "identifier", "empty"]


@dataclass(frozen=True, eq=False)
class Column:
    """One column, stored as numbers or as codes into `levels`.

    Numbers, dates (days since 1970), numeric identifiers and empty columns are float64 with NaN for a gap, and have no
    levels. All else is int32 codes with -1 for a gap.
    """

    name: str
    kind: Kind
    values: np.ndarray
    levels: np.ndarray | None = None
    non_finite: int = 0
    """Infinite cells. They are NaN in `values`, and are counted apart from the missing ones."""
    numeric_cells: int = 0
    """In a column that mixes numbers with other text, how many cells are numbers. Otherwise 0."""
    stray_cells: int = 0
    """In such a column, how many cells are the other text. If the column's kind is number, they became gaps."""
    has_namesake: bool = False
    """Whether another column's name differs from this one's only in capitals or spaces."""
    weight: np.ndarray | None = None
    """The rows' weights, where a column is summarised apart from its dataset."""

    @property
    def is_numeric(self) -> bool:
        return self.levels is None

    @property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.values) if self.is_numeric else self.values < 0

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows], weight=None if self.weight is None else self.weight[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """The rows of `source`, followed by those of `test_source` if there is one."""

    columns: dict[str, Column]
    source: Source
    test_source: Source | None
    lines: np.ndarray
    """Where each row stands in its source, from 1: its line in text, its row in a worksheet, or else its number."""
    cells: dict[str, Cells]
    """The columns before they were typed."""
