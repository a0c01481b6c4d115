"""Features become a matrix, and each fold gets its own imputing and scaling of it.

The matrix is built once. A fold's preprocessing is a linear map of it, so the solver can fit all folds in one product.
Only the few target-encoded terms are looked up for each fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from reportgen.data import target_encoding
from reportgen.data.calendar_parts import LEAST_SPAN, CalendarPart, calendar_part
from reportgen.data.table import Column

MIN_LEVEL_ROWS = 5
MIN_LEVEL_SHARE = 1 / 400
LEVEL_TERMS, LEVEL_CELLS = 5000, 300_000_000
"""What all levels together may take of the matrix, unless that is fewer than ten terms a column."""
MANY_LEVELS, COMMON_LEVEL_SHARE, ENCODED_SHARE = 50, 0.01, 0.05
"""Of a column with more levels than this, only the common ones get a term. If the others hold this share of the rows,
the column is target-encoded too."""
MAX_ENCODED_LEVELS = 200_000
"""The commonest ones. Their cells have to be exact in single precision."""
CLIP = 1e4
"""In typical distances from the median. It only keeps absurd values from overflowing."""
_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True)
class Term:
    """One column of the matrix."""

    column: str
    kind: Literal["number", "gap", "level", "encoded"] | CalendarPart
    level: int = -1
    """The level or the calendar value that it marks, or the output whose mean it holds."""
    centre: float = 0.0
    spread: float = 1.0
    fill: float = 0.0

    @property
    def is_indicator(self) -> bool:
        return self.kind not in ("number", "encoded")


@dataclass(frozen=True, eq=False)
class Scaling:
    """For each fold (first axis) and term: standardised = (value - mean) * factor, with gaps at the mean."""

    mean: np.ndarray
    factor: np.ndarray
    """One over the standard deviation, or 0 for a term that the fold's fitting rows cannot support."""
    gappy: np.ndarray
    """The numbers that have gaps. The next term marks those gaps."""
    encoded: np.ndarray
    """The target-encoded terms. Their factor is 0, since they are no linear map of the matrix."""
    tables: list[np.ndarray]
    """For each of those, (fold, cell)."""

    def take(self, folds: np.ndarray | list[int]) -> Self:
        tables = [table[folds] for table in self.tables]
        return type(self)(self.mean[folds], self.factor[folds], self.gappy, self.encoded, tables)

    @property
    def usable(self) -> np.ndarray:
        usable = self.factor > 0
        usable[:, self.encoded] = True
        return usable

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        """For the first fold."""
        centred = matrix - self.mean[0]
        centred[:, self.gappy] += matrix[:, self.gappy + 1] * self.mean[0, self.gappy]
        centred *= self.factor[0]
        centred[:, self.encoded] = self.looked_up(matrix)[0].T
        return centred

    def looked_up(self, matrix: np.ndarray) -> np.ndarray:
        """(fold, encoded term, row)"""
        values = np.empty((len(self.mean), len(self.encoded), len(matrix)), np.float32)
        for number, (position, table) in enumerate(zip(self.encoded, self.tables, strict=True)):
            values[:, number] = table[:, matrix[:, position].astype(int)]
        return values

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
    level_numbers: dict[str, np.ndarray]
    """For a target-encoded column, each level's number from 1 up, or 0 if training has none. The last is for a gap."""

    @classmethod
    def learn(cls, features: Sequence[Column], train: np.ndarray, outputs: Sequence[int] = (0,)) -> Self:
        """`outputs` are those of the target that a many-level category is encoded by."""
        min_rows = _min_level_rows([column for column in features if not column.is_numeric], train)
        terms: list[Term] = []
        level_numbers = {}
        for column in features:
            values = column.values[train]
            if column.levels is None:
                terms += _number_terms(column.name, values)
                terms += _calendar_terms(column.name, values, min_rows) if column.kind == "date" else []
                continue
            counts = np.bincount(values + 1, minlength=len(column.levels) + 1)
            many = np.count_nonzero(counts) > MANY_LEVELS
            needed = max(min_rows, COMMON_LEVEL_SHARE * len(train)) if many else min_rows
            terms += [Term(column.name, "level", level - 1) for level in _marked_levels(counts, needed)]
            if many and counts[counts < needed].sum() >= ENCODED_SHARE * len(train):
                terms += [Term(column.name, "encoded", output) for output in outputs]
                level_numbers[column.name] = np.roll(_numbered_by_count(counts), -1)
        # With no usable term the model is its intercept alone, which the audit reports as no signal.
        return cls(tuple(terms or [Term(features[0].name, "level", level=-2)]), min_rows, len(train), level_numbers)

    def transform(
        self, columns: dict[str, Column], rows: np.ndarray, parts: np.ndarray | int = target_encoding.NEW_ROW
    ) -> np.ndarray:
        """Gaps are 0 here, and rare or unseen levels have no term. `parts` are those of the target encoding."""
        matrix = np.empty((len(self.terms), len(rows)), np.float32)
        source, values = None, np.empty(0, int)
        for out, term in zip(matrix, self.terms, strict=True):
            part = term.kind if term.kind in LEAST_SPAN else None
            if (term.column, part) != source:
                source, values = (term.column, part), columns[term.column].values[rows]
                values = calendar_part(values, part) if part else values
            if term.kind == "number":
                out[:] = _in_spreads(values, term.centre, term.spread)
                out[np.isnan(values)] = term.fill
            elif term.kind == "encoded":
                out[:] = target_encoding.cells_of(self.level_numbers[term.column][values], parts)
            else:
                out[:] = np.isnan(values) if term.kind == "gap" else values == term.level
        return matrix.T

    def scaling(
        self, matrix: np.ndarray, fit: np.ndarray, weight: np.ndarray, targets: np.ndarray, as_log_odds: bool
    ) -> Scaling:
        """From each fold's fitting rows alone; `fit` has a row mask for each fold, and `targets` a row an output."""
        total, squares = np.zeros((2, len(fit), matrix.shape[1]))
        weights = fit * weight
        step = max(1, _BLOCK_CELLS // matrix.shape[1])
        for start in range(0, len(matrix), step):
            block, mask = matrix[start : start + step].astype(float), weights[:, start : start + step]
            total += mask @ block
            squares += mask @ np.square(block, out=block)
        kinds = np.array([term.kind for term in self.terms])
        gappy = np.flatnonzero(kinds == "gap") - 1
        rows = weights.sum(axis=1, keepdims=True)
        filled = np.broadcast_to(rows, total.shape).astype(float)
        filled[:, gappy] -= total[:, gappy + 1]
        mean = total / np.maximum(filled, weight.min())
        variance = (squares - total * mean) / rows
        # In a sample of a large table, a level needs the same share of the rows as in the whole.
        needed = max(self.min_level_rows * len(matrix) // self.train_rows, min(self.min_level_rows, MIN_LEVEL_ROWS))
        usable = (variance > 1e-9 * np.maximum(mean**2, 1e-3)) & (kinds != "encoded")
        usable &= np.isin(kinds, ["number", "gap"]) | (
            (fit.astype(np.float32) @ matrix if np.ptp(weight) else total) >= needed
        )
        factor = np.where(usable, 1 / np.sqrt(np.where(usable, variance, 1)), 0)
        encoded, tables = np.flatnonzero(kinds == "encoded"), []
        for position in encoded:
            term, cells = self.terms[position], matrix[:, position].astype(int)
            levels, outcome = self.level_numbers[term.column].max() + 1, targets[term.level].astype(float)
            by_fold = [
                target_encoding.lookup_table(cells[mask], outcome[mask], weight[mask], levels, as_log_odds)
                for mask in fit
            ]
            tables.append(np.array(by_fold, np.float32))
        return Scaling(mean.astype(np.float32), factor.astype(np.float32), gappy, encoded, tables)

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


def _marked_levels(counts: np.ndarray, min_rows: float) -> list[int]:
    levels = np.flatnonzero(counts >= min_rows).tolist()
    return levels[1:] if len(levels) == 2 == np.count_nonzero(counts) else levels  # of two, one term says it all


def _numbered_by_count(counts: np.ndarray) -> np.ndarray:
    numbers = np.argsort(np.argsort(-counts, kind="stable")) + 1
    return np.where((counts > 0) & (numbers <= MAX_ENCODED_LEVELS), numbers, 0)


def _calendar_terms(name: str, days: np.ndarray, min_rows: int) -> list[Term]:
    days, terms = days[~np.isnan(days)], []
    for part, least_span in LEAST_SPAN.items():
        if len(days) and np.ptp(days) >= least_span:
            counts = np.bincount(calendar_part(days, part))
            terms += [Term(name, part, one) for one in _marked_levels(counts, min_rows) if counts[one] < len(days)]
    return terms
