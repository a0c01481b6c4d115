"""How strongly the features go together: Pearson's r, the correlation ratio, or Cramér's V, by their kinds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.data.encoding import centre_and_spread, standardised
from reportgen.data.rows import Rows
from reportgen.data.table import Column

MAX_SHOWN, CLOSEST_SHOWN = 30, 10
"""The features in the heatmap, and how many of them are there for their relation to the target."""
MAX_FEATURES = 5000
"""Pairs grow with the square of the columns, so of a wider table only the first are compared."""
MAX_ROWS, MIN_ROWS, MAX_CELLS = 50_000, 2_000, 5_000_000
_ALL_LEVELS, _MAX_LEVELS = 3000, 50
_MAX_COMBINED = 400
MAX_PAIRS = 2000


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    value: float
    numeric: bool


@dataclass(frozen=True)
class Combination:
    """A column that is exactly a weighted sum of others, give or take a constant."""

    column: str
    weights: dict[str, float]


@dataclass(frozen=True, eq=False)
class Correlation:
    most_paired: list[str]
    """The features of the strongest pairs, strongest first."""
    strong: list[Pair]
    """Above the threshold, strongest first; at most `MAX_PAIRS` of `strong_count`."""
    strong_count: int
    strongest: Pair
    combinations: list[Combination]
    features: int
    categories: int
    rows: int


@dataclass(frozen=True, eq=False)
class Heatmap:
    names: list[str]
    """Features, and then the target."""
    matrix: np.ndarray
    target_rows: int
    """The training rows on which the target's row is measured."""


def correlate(dataset: Dataset, threshold: float) -> Correlation | None:
    """No label takes part, so rows of both sides do."""
    features = dataset.features[:MAX_FEATURES]
    if len(features) < 2:
        return None
    rows = _compared_rows(dataset)
    taken = [column.take(rows) for column in features]
    numbers = [column for column in taken if column.is_numeric]
    values = _standardised(numbers, len(rows))
    matrix = _matrix(taken, _most_levels(dataset), values)

    strength = np.abs(np.triu(matrix, 1))
    strong = np.flatnonzero(strength > threshold)
    strong = strong[np.argsort(-strength.flat[strong], kind="stable")]

    def pair(position: int) -> Pair:
        first, second = (features[i] for i in divmod(position, len(features)))
        return Pair(first.name, second.name, float(matrix.flat[position]), first.is_numeric and second.is_numeric)

    paired = np.argsort(-np.maximum(strength.max(axis=0), strength.max(axis=1)), kind="stable")[:MAX_SHOWN]
    return Correlation(
        [features[i].name for i in paired],
        list(map(pair, strong[:MAX_PAIRS])),
        len(strong),
        pair(max(int(strength.argmax()), 1)),
        _combinations(numbers, values),
        len(features),
        len(features) - len(numbers),
        len(rows),
    )


def heatmap(dataset: Dataset, found: Correlation, train: Rows, with_target: Mapping[str, float | None]) -> Heatmap:
    """The target is related to the features on the rows `train` alone, and is no part of any pair."""
    names = [column.name for column in dataset.features]
    closest = sorted(filter(with_target.get, names), key=lambda name: -(with_target[name] or 0))[:CLOSEST_SHOWN]
    chosen = list(dict.fromkeys(closest + found.most_paired))[:MAX_SHOWN]
    features = [column for column in dataset.features if column.name in chosen]
    name, labels = dataset.target.name, dataset.target.labels
    # Two classes count as 0 and 1, which gives their relation to a number a sign.
    target = Column(name, "number", train.y.astype(float))
    if len(labels) > 2:
        target = Column(name, "category", train.y, np.array(labels, object))
    rows, most_levels = _compared_rows(dataset), _most_levels(dataset)
    matrix = _matrix([*(column.take(train.index) for column in features), target], _MAX_LEVELS)
    matrix[:-1, :-1] = _matrix([column.take(rows) for column in features], most_levels)
    return Heatmap([*(column.name for column in features), name], matrix, len(train))


def _compared_rows(dataset: Dataset) -> np.ndarray:
    rows = np.concatenate([dataset.train.index, dataset.test.index if dataset.split.is_divided else []]).astype(int)
    size = int(np.clip(MAX_CELLS // len(dataset.features[:MAX_FEATURES]), MIN_ROWS, MAX_ROWS))
    return rows[np.linspace(0, len(rows) - 1, min(size, len(rows))).astype(int)]


def _most_levels(dataset: Dataset) -> int:
    categories = sum(not column.is_numeric for column in dataset.features[:MAX_FEATURES])
    return int(np.clip(_ALL_LEVELS // max(categories, 1), 3, _MAX_LEVELS))


def _standardised(numbers: list[Column], rows: int) -> np.ndarray:
    return np.array([standardised(column.values) for column in numbers]).reshape(len(numbers), rows)


def _matrix(columns: list[Column], most_levels: int, values: np.ndarray | None = None) -> np.ndarray:
    """In the order of `columns`. `values` are the standardised numbers among them, if those are at hand."""
    if values is None:
        values = _standardised([column for column in columns if column.is_numeric], len(columns[0].values))
    matrix = _associations(values, [column for column in columns if not column.is_numeric], most_levels)
    order = np.argsort(np.argsort([not column.is_numeric for column in columns], kind="stable"))
    return matrix[np.ix_(order, order)]


def _associations(values: np.ndarray, categories: list[Column], most_levels: int) -> np.ndarray:
    """Numbers first, then categories. The measures for categories are corrected for what chance gives."""
    rows = values.shape[1]
    filled = ~np.isnan(values)
    centred = np.where(filled, values - np.nan_to_num(np.nanmean(values, axis=1, keepdims=True)), 0)
    centred = (centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-30)).astype(np.float32)
    pearson = _pearson(centred, filled)
    if not categories:
        return pearson
    blocks = [_indicators(column, most_levels) for column in categories]
    levels = np.array([len(block) for block in blocks])
    starts, indicators = np.cumsum(levels) - levels, np.vstack(blocks)
    explained = np.add.reduceat(np.square(indicators @ centred.T), starts)
    ratio = np.sqrt(np.clip(1 - (1 - explained) * ((rows - 1) / np.maximum(rows - levels, 1))[:, None], 0, 1))
    overlap = indicators @ indicators.T
    phi = np.add.reduceat(np.add.reduceat(np.square(overlap, out=overlap), starts, axis=1), starts) - 1
    del overlap  # of a wide table, the largest array of the audit
    chance, freedom = np.outer(levels - 1, levels - 1) / (rows - 1), np.minimum.outer(levels, levels) - 1
    cramer = np.sqrt(np.clip((phi - chance) / np.maximum(freedom - chance, 1e-9), 0, 1)) * (freedom > chance)
    return np.block([[pearson, ratio.T], [ratio, cramer]])


def _pearson(centred: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Each pair on the rows where both are filled in."""
    products = centred @ centred.T
    if filled.all():
        return np.clip(products, -1, 1)
    present = filled.astype(np.float32)
    both = np.maximum(present @ present.T, 1)
    sums = centred @ present.T
    spread = np.maximum(np.square(centred) @ present.T - sums**2 / both, 0)
    scale = np.sqrt(spread * spread.T)
    usable = (both >= min(20, filled.shape[1] / 2)) & (scale > 1e-7)
    return np.clip(np.where(usable, (products - sums * sums.T / both) / np.where(usable, scale, 1), 0), -1, 1)


def _indicators(column: Column, most_levels: int) -> np.ndarray:
    """One row a level, of unit length; the rarest levels share the last."""
    counts = np.bincount(column.values + 1)
    rank = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), most_levels - 1)[column.values + 1]
    return ((rank == np.arange(rank.max() + 1)[:, None]) / np.sqrt(np.bincount(rank))[:, None]).astype(np.float32)


def _combinations(numbers: list[Column], values: np.ndarray) -> list[Combination]:
    usable = np.flatnonzero(np.isnan(values).mean(axis=1) < 0.02)[:_MAX_COMBINED]
    complete = values[usable][:, ~np.isnan(values[usable]).any(axis=0)]
    if len(usable) < 3 or complete.shape[1] < 3 * len(usable):
        return []
    covariance = np.cov(complete)
    spreads = np.sqrt(np.diag(covariance))
    basis: list[int] = []
    found = []
    for position in np.flatnonzero(spreads > 0):
        weights = np.linalg.solve(covariance[np.ix_(basis, basis)], covariance[basis, position])
        if covariance[position, position] - weights @ covariance[basis, position] > 1e-9 * spreads[position] ** 2:
            basis.append(int(position))
            continue
        parts = {
            i: weight
            for i, weight in zip(basis, weights, strict=True)
            if abs(weight) * spreads[i] > 1e-3 * spreads[position]
        }
        if 2 <= len(parts) <= 8:
            found.append(_as_sum({numbers[usable[i]]: weight for i, weight in (parts | {int(position): -1.0}).items()}))
    return found


def _as_sum(zero_sum: dict[Column, float]) -> Combination:
    """Solve for the column whose sign stands alone, in the columns' own units."""
    weights = {
        column.name: weight / centre_and_spread(column.values[~column.gaps])[1] for column, weight in zero_sum.items()
    }
    positive, negative = ([name for name, weight in weights.items() if weight * sign > 0] for sign in (1, -1))
    subject = positive[0] if len(positive) == 1 else negative[-1]
    return Combination(
        subject, {name: -weight / weights[subject] for name, weight in weights.items() if name != subject}
    )
