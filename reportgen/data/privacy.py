"""Which of the data's values a report may show. Reports get emailed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.data.table import Column

MIN_ROWS_TO_NAME = 10
MAX_LEVELS_TO_NAME = 50
MIN_ROWS_FOR_QUANTILES = 50
"""The quantiles of fewer values would all but list them."""


@dataclass(frozen=True)
class Privacy:
    hidden: frozenset[str]

    @classmethod
    def of(cls, dataset: Dataset, sensitive: Iterable[str], suspected_groups: Iterable[str]) -> "Privacy":
        unnamed = dataset.with_role("id", "group", "identifier", "text", "dropped")
        return cls(frozenset([*sensitive, *suspected_groups, *(column.name for column in unnamed)]))

    def shows_values(self, column: Column) -> bool:
        return column.name not in self.hidden and column.kind not in ("identifier", "text")

    def named_levels(self, column: Column) -> dict[int, str]:
        """The levels that may be named, by code."""
        if column.levels is None or not self.shows_values(column):
            return {}
        counts = np.bincount(column.values + 1)[1:]
        if np.count_nonzero(counts) > MAX_LEVELS_TO_NAME:
            return {}
        return {int(code): str(column.levels[code]) for code in np.flatnonzero(counts >= MIN_ROWS_TO_NAME)}
