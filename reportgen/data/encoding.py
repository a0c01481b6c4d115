"""Features become a matrix, and each fold gets its own imputing and scaling of it.

The matrix is built once. A fold's preprocessing is a linear map of it, so the solver can fit all folds in one product.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from reportgen.data.table import Column

MIN_LEVEL_ROWS = 5
MIN_LEVEL_SHARE = 1 / 400
LEVEL_TERMS, LEVEL_CELLS = 5000, 300_000_000
"""What all levels together may take of the matrix, unless that is fewer than ten terms a column."""
CLIP = 1e4
"""In typical distances from the median. It only keeps absurd values from overflowing."""
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True)
class Term:
    """One column of the matrix."""

    column: str
    kind: Literal["number", "gap", "level"]
    level: int = -1
    centre: float = 0.0
    spread: float = 1.0
    fill: float = 0.0


@dataclass(frozen=True, eq=False)
class Scaling:
    """For each fold (first axis) and term: standardised = (value - mean) * factor, with gaps at the mean."""

    mean: np.ndarray
    factor: np.ndarray
    """One over the standard deviation, or 0 for a term that the fold's fitting rows cannot support."""
    gappy: np.ndarray
    """The numbers that have gaps. The next term marks those gaps."""

    def take(self, folds: np.ndarray | list[int]) -> Self:
        return type(self)(self.mean[folds], self.factor[folds], self.gappy)

    def apply(self, matrix: np.ndarray, fold: int = 0) -> np.ndarray:
        centred = matrix - self.mean[fold]
        centred[:, self.gappy] += matrix[:, self.gappy + 1] * self.mean[fold, self.gappy]
        centred *= self.factor[fold]
        return centred

    def to_raw(self, weights: np.ndarray) -> np.ndarray:
        """Weights (fold, output, terms then bias) on standardised terms, as weights on the matrix itself."""
        raw = weights.copy()
        raw[..., :-1] *= self.factor[:, None]
        shift = raw[..., :-1] * self.mean[:, None]
        raw[..., -1] -= shift.sum(axis=-1)
        if len(self.gappy):
            raw[..., self.gappy + 1] += shift[..., self.gappy]
        return raw

    def gradient(self, raw: np.ndarray) -> np.ndarray:
        """The transpose of `to_raw`. It overwrites its argument."""
        terms, mean = raw[..., :-1], self.mean[:, None]
        if len(self.gappy):
            terms[..., self.gappy] += terms[..., self.gappy + 1] * mean[..., self.gappy]
        terms -= raw[..., -1:] * mean
        terms *= self.factor[:, None]
        return raw


@dataclass(frozen=True, eq=False)
class Encoder:
    terms: tuple[Term, ...]
    min_level_rows: int
    train_rows: int

    @classmethod
    def learn(cls, features: Sequence[Column], train: np.ndarray) -> Self:
        min_level_rows = _min_level_rows([column for column in features if not column.is_numeric], train)
        terms: list[Term] = []
        for column in features:
            values = column.values[train]
            terms += (
                _number_terms(column.name, values)
                if column.is_numeric
                else _level_terms(column, values, min_level_rows)
            )
        # With no usable term the model is its intercept alone, which the audit reports as no signal.
        return cls(tuple(terms or [Term(features[0].name, "level", level=-2)]), min_level_rows, len(train))

    def transform(self, columns: dict[str, Column], rows: np.ndarray) -> np.ndarray:
        """Gaps are 0 here, and rare or unseen levels have no term."""
        matrix = np.empty((len(self.terms), len(rows)), np.float32)
        name, values = None, np.empty(0)
        for out, term in zip(matrix, self.terms, strict=True):
            if term.column != name:
                name, values = term.column, columns[term.column].values[rows]
            if term.kind == "level":
                out[:] = values == term.level
            elif term.kind == "gap":
                out[:] = np.isnan(values)
            else:
                out[:] = _in_spreads(values, term.centre, term.spread)
                out[np.isnan(values)] = term.fill
        return matrix.T

    def scaling(self, matrix: np.ndarray, fit: np.ndarray) -> Scaling:
        """Means and spreads from each fold's fitting rows alone; `fit` has a row mask for each fold."""
        total, squares = np.zeros((2, len(fit), matrix.shape[1]))
        step = max(1, _BLOCK_CELLS // matrix.shape[1])
        for start in range(0, len(matrix), step):
            block, mask = matrix[start : start + step].astype(float), fit[:, start : start + step].astype(float)
            total += mask @ block
            squares += mask @ np.square(block, out=block)
        kinds = np.array([term.kind for term in self.terms])
        gappy = np.flatnonzero(kinds == "gap") - 1
        rows = fit.sum(axis=1, keepdims=True)
        filled = np.broadcast_to(rows, total.shape).astype(float)
        filled[:, gappy] -= total[:, gappy + 1]
        mean = total / np.maximum(filled, 1)
        variance = (squares - total * mean) / rows
        # In a sample of a large table, a level needs the same share of the rows as in the whole.
        needed = max(self.min_level_rows * len(matrix) // self.train_rows, min(self.min_level_rows, MIN_LEVEL_ROWS))
        usable = (variance > 1e-9 * np.maximum(mean**2, 1e-3)) & ((kinds != "level") | (total >= needed))
        factor = np.where(usable, 1 / np.sqrt(np.where(usable, variance, 1)), 0)
        return Scaling(mean.astype(np.float32), factor.astype(np.float32), gappy)

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The terms of each column."""
        by_column: dict[str, list[int]] = {}
        for position, term in enumerate(self.terms):
            by_column.setdefault(term.column, []).append(position)
        return by_column


def centre_and_spread(values: np.ndarray) -> tuple[float, float]:
    """The median, and the typical distance from it. `values` has no gaps and is not empty."""
    values = values[:: len(values) // 20_000 + 1] / 4  # a quarter, so that no difference overflows
    centre = np.median(values)
    distances = np.abs(values - centre)
    spread = np.median(distances[distances > 0]) if distances.any() else 0.25
    return float(centre) * 4, min(float(spread) * 4, 1e308)


def standardised(values: np.ndarray) -> np.ndarray:
    """Numbers of a safe size, whatever their unit. Gaps stay."""
    filled = values[~np.isnan(values)]
    return _in_spreads(values, *centre_and_spread(filled)) if len(filled) else values


def _in_spreads(values: np.ndarray, centre: float, spread: float) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.clip((values - centre) / spread, -CLIP, CLIP)


def _number_terms(name: str, values: np.ndarray) -> list[Term]:
    filled = values[~np.isnan(values)]
    if not len(filled):
        return []
    centre, spread = centre_and_spread(filled)
    if len(filled) < len(values):
        return [Term(name, "number", centre=centre, spread=spread), Term(name, "gap")]
    return [Term(name, "number", centre=centre, spread=spread, fill=float(_in_spreads(filled, centre, spread).mean()))]


def _min_level_rows(categories: list[Column], train: np.ndarray) -> int:
    """A level needs a set number of rows, not a rank, so a fold's levels are among these whatever it holds out."""
    rows = max(min(MIN_LEVEL_ROWS, len(train) // 10 + 1), int(len(train) * MIN_LEVEL_SHARE))
    counts = np.concatenate([[0], *(np.bincount(column.values[train] + 1) for column in categories)])
    room = max(min(LEVEL_TERMS, LEVEL_CELLS // len(train)), 10 * len(categories))
    return rows if len(counts) <= room else max(rows, int(np.sort(counts)[-room - 1]) + 1)


def _level_terms(column: Column, values: np.ndarray, min_rows: int) -> list[Term]:
    counts = np.bincount(values + 1)
    levels = np.flatnonzero(counts >= min_rows) - 1
    if len(levels) == 2 == np.count_nonzero(counts):
        levels = levels[1:]  # one term says it all
    return [Term(column.name, "level", int(level)) for level in levels]
