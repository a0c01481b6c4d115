"""A leak's rule beside the outcome that it gives away, on training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression

from reportgen.analyses.data.leaks import Leak
from reportgen.analyses.data.leaks.pairs import dates_in_parts
from reportgen.analyses.data.sentinels import BULK
from reportgen.data.dataset import Dataset
from reportgen.data.encoding import standardised
from reportgen.data.hashing import factorize
from reportgen.data.privacy import Privacy
from reportgen.data.rounding import MIN_ROWS_TO_NAME, rounded
from reportgen.data.table import Column

MAX_ROWS, MAX_POINTS = 20_000, 150
MAX_PARTS, MAX_CLASSES = 6, 4
MOST_ROWS = 0.8
"""If the largest levels hold less than this share of the rows, all levels are pooled by their outcome instead."""
MIDDLE = (0.05, 0.95)
WEAK_PENALTY = 1e4


@dataclass(frozen=True)
class RowGroup:
    """A class, a level, or several levels with like outcomes."""

    name: str | None
    """Of the class or the largest level, if it may be told."""
    levels: int = 1
    is_gap: bool = False


@dataclass(frozen=True)
class ClassesByLevel:
    groups: list[RowGroup]
    classes: list[str]
    rows: list[list[int]]
    """(group, class). One more count may follow, for all further classes."""


@dataclass(frozen=True)
class RangesByGroup:
    """The middle nine tenths of the outcome in each level, or of the rule's value in each class."""

    groups: list[RowGroup]
    ranges: list[list[float]]
    kind: str | None
    """Of the values, or None if they are not to be told."""


@dataclass(frozen=True)
class RuleAgainstOutcome:
    points: list[tuple[float, float]]
    rule_ends: list[float]
    outcome_ends: list[float]
    """Empty where the values are not to be told."""
    kind: str


def leak_in_rows(
    dataset: Dataset, leak: Leak, coded: np.ndarray, privacy: Privacy
) -> ClassesByLevel | RangesByGroup | RuleAgainstOutcome | None:
    """`coded` marks the rows whose outcome is a code for "missing". A marker's facts are its whole picture."""
    if leak.marker:
        return None
    train = dataset.train.take(~coded[dataset.train.index])
    target, columns = dataset.columns[dataset.target.name], [dataset.columns[one] for one in leak.columns + leak.beside]
    if leak.way in ("recoding", "bands", "levels"):
        level = factorize(columns[0].values[train.index])
        rows = train.index[np.bincount(level)[level] > 1]  # a level of one row proves nothing
        return _by_level(dataset, columns[0], rows, privacy)
    index = train.index[train.sample(MAX_ROWS)]
    rule = _rule(leak, columns, dataset, index)
    shown = leak.way in ("cut", "value", "comparison") and all(map(privacy.shows_values, columns))
    if not len(index := index[~rule.gaps[index]]):
        return None
    if labels := dataset.target.labels:
        groups = [RowGroup(label) for label in labels]
        return _ranges(rule, index, dataset.target.y[index], groups, shown)
    return _points(rule, target, index, shown, privacy.shows_values(target))


def _rule(leak: Leak, columns: list[Column], dataset: Dataset, index: np.ndarray) -> Column:
    """The one number that the rule reads the outcome from."""
    first, *others = columns
    if not others:
        return first
    if leak.way == "comparison":
        second = next((days for _, days in dates_in_parts(others)), np.nan) if others[1:] else others[0].values
        return Column("", "number", first.values - second)
    parts, y = np.column_stack([column.values[index] for column in columns]), dataset.target.y[index]
    if leak.way.startswith("product"):
        parts, y = _logarithm(parts), y if dataset.target.labels else _logarithm(y)
    whole = ~np.isnan(parts).any(axis=1) & ~np.isnan(y)
    parts, y = np.column_stack([standardised(part) for part in parts[whole].T]), y[whole]
    values = np.full(len(dataset), np.nan)
    if dataset.target.labels:
        slopes = LogisticRegression(C=WEAK_PENALTY, solver="newton-cholesky").fit(parts, y).coef_
        values[index[whole]] = parts @ np.linalg.svd(slopes)[2][0]  # the boundaries are parallel
    else:
        fitted = LinearRegression().fit(parts, y).predict(parts)
        values[index[whole]] = np.exp(fitted) if leak.way == "product" else fitted
    return Column("", "number", values)


def _logarithm(values: np.ndarray) -> np.ndarray:
    return np.log(np.where(values > 0, values, np.nan))


def _by_level(dataset: Dataset, column: Column, index: np.ndarray, privacy: Privacy) -> ClassesByLevel | RangesByGroup:
    y, labels, level = dataset.target.y[index], dataset.target.labels, factorize(column.values[index])
    sizes, first_row = np.bincount(level), index[np.unique(level, return_index=True)[1]]
    group = _groups_of_levels(level, y, len(labels))
    groups = []
    for number in range(group.max() + 1):
        members = np.flatnonzero(group == number)
        largest = first_row[members[sizes[members].argmax()]]
        groups.append(RowGroup(_name_at(column, largest, privacy), len(members), bool(column.gaps[largest])))
    kept = group[level] >= 0
    if labels:
        return _classes(group[level][kept], y[kept], groups, labels)
    target = dataset.columns[dataset.target.name]
    return _ranges(target, index[kept], group[level][kept], groups, privacy.shows_values(target))


def _groups_of_levels(level: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    """For each level, the number of its group, or -1 if it is left out."""
    sizes = np.bincount(level)
    largest = np.argsort(-sizes, kind="stable")[:MAX_PARTS]
    largest = largest[sizes[largest] >= MIN_ROWS_TO_NAME]
    group = np.full(len(sizes), -1)
    if sizes[largest].sum() >= MOST_ROWS * len(level) and len(np.unique(y[np.isin(level, largest)])) > 1:
        group[largest] = np.arange(len(largest))
        return group
    if classes:
        return factorize(
            np.bincount(level * classes + y, minlength=len(sizes) * classes).reshape(-1, classes).argmax(1)
        )
    order = np.argsort(np.bincount(level, y) / sizes, kind="stable")
    group[order] = factorize((np.cumsum(sizes[order]) - 1) * MAX_PARTS // len(level))
    return group


def _name_at(column: Column, row: int, privacy: Privacy) -> str | None:
    value = column.values[row]
    if not column.is_numeric:
        return privacy.named_levels(column).get(int(value))
    is_shared = (column.values == value).sum() >= MIN_ROWS_TO_NAME
    return f"{value:.15g}" if is_shared and column.kind == "number" and privacy.shows_values(column) else None


def _largest(group: np.ndarray) -> np.ndarray:
    sizes = np.bincount(group)
    order = np.argsort(-sizes, kind="stable")[:MAX_PARTS]
    return order[sizes[order] >= MIN_ROWS_TO_NAME]


def _classes(group: np.ndarray, y: np.ndarray, groups: list[RowGroup], labels: tuple[str, ...]) -> ClassesByLevel:
    kept = _largest(group)
    counts = pd.crosstab(group, y).loc[kept]
    order = [label for label in dict.fromkeys([*counts.idxmax(axis=1), *counts]) if counts[label].any()]
    if len(order) > MAX_CLASSES + 1:  # each bar that stays has a colour of its own
        kept = kept[counts.idxmax(axis=1).isin(order[:MAX_CLASSES]).to_numpy()]
        rows, rest = counts.loc[kept, order[:MAX_CLASSES]], counts.loc[kept, order[MAX_CLASSES:]].sum(axis=1)
        rows = rows.assign(rest=rest) if rest.any() else rows
        names = [labels[label] for label in order[:MAX_CLASSES]]
    else:
        order.sort(reverse=True)  # of two, the positive class first
        rows, names = counts[order], [labels[label] for label in order]
    return ClassesByLevel([groups[number] for number in kept], names, rows.to_numpy().tolist())


def _ranges(column: Column, index: np.ndarray, group: np.ndarray, groups: list[RowGroup], shown: bool) -> RangesByGroup:
    kept = _largest(group)
    ends = [np.quantile(column.values[index[group == number]], MIDDLE, method="nearest") for number in kept]
    ranges = np.reshape(rounded(column, np.ravel(ends)), (-1, 2))
    order = np.argsort(ranges.sum(axis=1), kind="stable")
    return RangesByGroup(
        [groups[kept[i]] for i in order], np.sort(ranges[order]).tolist(), column.kind if shown else None
    )


def _points(
    rule: Column, target: Column, index: np.ndarray, rule_shown: bool, target_shown: bool
) -> RuleAgainstOutcome:
    """The outermost rows are left out, since a point that stands alone would be one row's own."""
    x, y = rule.values[index], target.values[index]
    x_ends, y_ends = (rounded(one, np.quantile(one.values[index], BULK, method="nearest")) for one in (rule, target))
    inside = np.flatnonzero((x >= x_ends[0]) & (x <= x_ends[1]) & (y >= y_ends[0]) & (y <= y_ends[1]))
    chosen = np.random.default_rng(0).permutation(inside)[:MAX_POINTS]
    points = sorted(zip(x[chosen].tolist(), y[chosen].tolist(), strict=True))
    return RuleAgainstOutcome(points, x_ends if rule_shown else [], y_ends if target_shown else [], rule.kind)
