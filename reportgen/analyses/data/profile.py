"""What the table holds: each column in brief, and the shape of the target."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.data.dataset import Dataset, Role
from reportgen.data.hashing import factorize, mix
from reportgen.data.privacy import MAX_LEVELS_TO_NAME, MIN_ROWS_FOR_QUANTILES, Privacy
from reportgen.data.rounding import rounded, rounded_quantiles
from reportgen.data.table import Column, Kind

Unshown = Literal[
    "sensitive", "personal", "id", "group", "dropped", "identifier", "text", "suspected_group",
    "few_values", "many_levels", "rare_levels",
]  # fmt: skip

_COLUMN_RANGE = (0.01, 0.5, 0.99)
_HISTOGRAM_BINS = 30
_HISTOGRAM_SPAN = (0.002, 0.998)
"""A few extreme rows would squeeze all the others into one bin."""
_RANGE = (0.05, 0.5, 0.95)
_EVEN_CLASSES = 1.5
"""Classes are even while the largest has at most this many times the rows of the smallest."""
_LONG_TAIL = 1.7
"""A tail is long when it reaches this many times as far from the median as the other one."""


@dataclass(frozen=True)
class LevelShare:
    code: int
    name: str
    share: float


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    role: Role
    missing: int
    distinct: int
    range: tuple[float, float, float] | None
    """The 1st percentile, the median and the 99th, rounded, if values may be shown."""
    levels: list[LevelShare]
    """Those that may be named, commonest first."""
    unshown: Unshown | None
    """Why it has neither, though it has values."""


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
    def positive_shares(self) -> list[float]:
        return [float(side[1] / max(side.sum(), 1)) for side in (self.train, self.test)]

    @property
    def positive_is_rarer(self) -> bool:
        return bool(self.train[1] < self.train[0])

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


def profile(dataset: Dataset, privacy: Privacy, sensitive: Container[str]) -> Profile:
    columns = [_column(column, dataset.roles[name], privacy, sensitive) for name, column in dataset.columns.items()]
    columns = [_of_training_rows(one, dataset) if one.role == "target" else one for one in columns]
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
    counts = np.array([rows.counts(rows.y, len(labels)) for rows in (dataset.train, dataset.test)])
    train, test = (counts * dataset.train.count_scale).round().astype(int)
    return ClassBalance(labels, train * dataset.split.is_divided, test)


def distribution(dataset: Dataset) -> Distribution:
    rows, y = dataset.train, dataset.train.y
    column = dataset.columns[dataset.target.name]
    low, median, high = rows.quantiles(y, _RANGE) if rows.is_weighted else np.quantile(y, _RANGE)
    skew = int(high - median > _LONG_TAIL * (median - low)) - int(median - low > _LONG_TAIL * (high - median))
    first, low, median, high, last = sorted(rounded(column, [low, median, high, *np.quantile(y, _HISTOGRAM_SPAN)]))
    margin = 0 if last > first else max(0.5, _HISTOGRAM_BINS * np.spacing(abs(last)))
    edges = np.unique(np.linspace(first - margin, last + margin, _HISTOGRAM_BINS + 1))  # huge numbers lie far apart
    if (y % 1 == 0).all() and last - first < 2 * _HISTOGRAM_BINS:
        edges = np.arange(np.floor(first) - 0.5, last + 1.5)
    train, test = (
        np.histogram(np.clip(side.y, edges[0], edges[-1]), edges, weights=side.relative_weight)[0] / len(side)
        for side in (dataset.train, dataset.test)
    )
    return Distribution(edges, train * dataset.split.is_divided, test, low, median, high, float(rows.mean(y)), skew)


def _column(column: Column, role: Role, privacy: Privacy, sensitive: Container[str]) -> ColumnProfile:
    filled = column.values[~column.gaps]
    span, levels = None, []
    if column.is_numeric:
        ordered = np.sort(filled)
        distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(filled))
        if privacy.shows_values(column) and len(filled) >= MIN_ROWS_FOR_QUANTILES:
            low, median, high = sorted(rounded_quantiles(column, _COLUMN_RANGE, inward=True))
            span = (low, median, high)
    else:
        counts, names = np.bincount(filled), privacy.named_levels(column)
        distinct = int(np.count_nonzero(counts))
        named = sorted(names, key=lambda code: -counts[code])
        levels = [LevelShare(code, names[code], counts[code] / len(column.values)) for code in named]
    missing = max(len(column.values) - len(filled) - column.non_finite, 0)
    unshown = None if span or levels or not distinct else _why_unshown(column, role, distinct, privacy, sensitive)
    return ColumnProfile(column.name, column.kind, role, missing, distinct, span, levels, unshown)


def _why_unshown(column: Column, role: Role, distinct: int, privacy: Privacy, sensitive: Container[str]) -> Unshown:
    if privacy.shows_values(column):
        return "few_values" if column.is_numeric else "many_levels" if distinct > MAX_LEVELS_TO_NAME else "rare_levels"
    if column.name in sensitive:
        return "sensitive"
    if column.name in privacy.personal:
        return "personal"
    reasons: tuple[Unshown, ...] = ("id", "group", "dropped", "identifier", "text")
    return next((reason for reason in reasons if reason in (role, column.kind)), "suspected_group")


def _of_training_rows(target: ColumnProfile, dataset: Dataset) -> ColumnProfile:
    """The test rows' labels may be hidden, and classes go by their labels, whatever the file calls them."""
    y, labels = dataset.train.y, dataset.target.labels
    if labels:
        shares = np.bincount(y, minlength=len(labels)) / len(y)
        levels = [LevelShare(int(code), labels[code], shares[code]) for code in np.argsort(-shares, kind="stable")]
        return replace(target, distinct=len(labels), range=None, levels=levels, unshown=None)
    if target.range is None:
        return target
    quantiles = np.quantile(y, _COLUMN_RANGE, method="nearest")
    low, median, high = sorted(rounded(dataset.columns[target.name], quantiles, inward=True))
    return replace(target, range=(low, median, high))
