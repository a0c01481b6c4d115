"""What the table holds: each column in brief, and the shape of the target."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.data.dataset import Dataset, Role
from reportgen.data.hashing import factorize, mix
from reportgen.data.privacy import MIN_ROWS_FOR_QUANTILES, Privacy
from reportgen.data.rounding import rounded, rounded_quantiles
from reportgen.data.table import Column, Kind

_HISTOGRAM_BINS = 30
_HISTOGRAM_SPAN = (0.002, 0.998)
"""A few extreme rows would squeeze all the others into one bin."""
_RANGE = (0.05, 0.5, 0.95)
_EVEN_CLASSES = 1.5
"""Classes are even while the largest has at most this many times the rows of the smallest."""
_LONG_TAIL = 1.7
"""A tail is long when it reaches this many times as far from the median as the other one."""


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    role: Role
    missing: int
    distinct: int
    range: tuple[float, float, float] | None
    """The 5th percentile, the median and the 95th, rounded, if values may be shown."""
    commonest: list[tuple[str, float]]


@dataclass(frozen=True, eq=False)
class Profile:
    columns: list[ColumnProfile]
    feature_kinds: dict[str, int]
    missing_cells: int
    rows_with_gaps: int
    repeated_rows: int

    def named(self, role: Role) -> list[str]:
        return [column.name for column in self.columns if column.role == role]


@dataclass(frozen=True, eq=False)
class ClassBalance:
    labels: tuple[str, ...]
    train: np.ndarray
    test: np.ndarray

    @property
    def counts(self) -> dict[str, int]:
        """Commonest first."""
        return dict(sorted(zip(self.labels, (self.train + self.test).tolist(), strict=True), key=lambda item: -item[1]))

    @property
    def even(self) -> bool:
        counts = self.train + self.test
        return bool(counts.min() >= counts.max() / _EVEN_CLASSES)


@dataclass(frozen=True, eq=False)
class Distribution:
    edges: np.ndarray
    train: np.ndarray
    test: np.ndarray
    """Shares of each side's rows by bin; rows beyond the edges count in the outer bins."""
    low: float
    median: float
    high: float
    mean: float
    skew: int
    """1 for a long upper tail, -1 for a long lower one, else 0."""


def profile(dataset: Dataset, privacy: Privacy) -> Profile:
    columns = [_column(column, dataset.roles[name], privacy) for name, column in dataset.columns.items()]
    gaps = np.zeros(len(dataset), bool)
    for feature in dataset.features:
        gaps |= feature.gaps
    features = [column for column in columns if column.role == "feature"]
    return Profile(
        columns,
        dict(Counter(column.kind for column in features).most_common()),
        sum(column.missing for column in features),
        int(gaps.sum()),
        len(dataset) - int(whole_rows(dataset).max()) - 1,
    )


def whole_rows(dataset: Dataset) -> np.ndarray:
    """Equal numbers for rows with equal features and an equal target."""
    return factorize(dataset.duplicates.identity + mix(dataset.target.y.astype(float).view(np.uint64)))


def class_balance(dataset: Dataset) -> ClassBalance:
    labels = dataset.target.labels
    train, test = (np.bincount(rows.y, minlength=len(labels)) for rows in (dataset.train, dataset.test))
    return ClassBalance(labels, train * dataset.split.is_divided, test)


def distribution(dataset: Dataset) -> Distribution:
    y = dataset.train.y
    column = dataset.columns[dataset.target.name]
    low, median, high = np.quantile(y, _RANGE)
    skew = int(high - median > _LONG_TAIL * (median - low)) - int(median - low > _LONG_TAIL * (high - median))
    first, low, median, high, last = sorted(rounded(column, [low, median, high, *np.quantile(y, _HISTOGRAM_SPAN)]))
    edges = np.histogram_bin_edges([first, last], _HISTOGRAM_BINS)
    if (y % 1 == 0).all() and last - first < 2 * _HISTOGRAM_BINS:
        edges = np.arange(np.floor(first) - 0.5, last + 1.5)
    train, test = (
        np.histogram(np.clip(rows.y, edges[0], edges[-1]), edges)[0] / len(rows)
        for rows in (dataset.train, dataset.test)
    )
    return Distribution(edges, train * dataset.split.is_divided, test, low, median, high, float(y.mean()), skew)


def _column(column: Column, role: Role, privacy: Privacy) -> ColumnProfile:
    filled = column.values[~column.gaps]
    span, commonest = None, []
    if column.is_numeric:
        ordered = np.sort(filled)
        distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(filled))
        if privacy.shows_values(column) and len(filled) >= MIN_ROWS_FOR_QUANTILES:
            low, median, high = sorted(rounded_quantiles(column, _RANGE))
            span = (low, median, high)
    else:
        counts, names = pd.Series(filled).value_counts(), privacy.named_levels(column)
        distinct = len(counts)
        named = sorted(names, key=lambda code: (-counts[code], code))[:2]
        commonest = [(names[code], counts[code] / len(column.values)) for code in named]
    missing = max(len(column.values) - len(filled) - column.non_finite, 0)
    return ColumnProfile(column.name, column.kind, role, missing, distinct, span, commonest)
