"""The population stability index (PSI) of the score and of each column, against the development sample."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.models.metrics import Z_95, Estimate, Predictions
from reportgen.models.tasks import Task

BINS = 10
MODERATE, LARGE = 0.1, 0.25
"""The limits that model validators customarily use."""
BEYOND_CHANCE = 0.01
"""Small samples reach those limits by chance alone, so a shift is named only under this p-value."""
RARE_LEVEL = 0.01
"""Levels with less of the rows on both sides are pooled, as each would add its own noise."""
EMPTY_BIN = 0.5
"""The rows that an empty bin is taken to hold, since the index is infinite otherwise."""
MAX_CELLS, MIN_SAMPLED_ROWS = 20_000_000, 20_000
"""A large table's columns are compared on a sample."""


@dataclass(frozen=True)
class Stability:
    column: str | None
    """None for the model's score."""
    psi: Estimate
    p_value: float
    development: list[float]
    scored: list[float]
    """Each sample's share of the rows, bin by bin."""

    @property
    def shift(self) -> Literal["none", "moderate", "large"]:
        if self.psi.value < MODERATE or self.p_value >= BEYOND_CHANCE:
            return "none"
        return "moderate" if self.psi.value < LARGE else "large"


def of_score(development: Predictions, scored: Predictions, task: Task) -> Stability:
    """Many classes have no one score, so there the called classes are compared."""
    before, after = task.height(development.values), task.height(scored.values)
    if before is None or after is None:
        return _compared(None, development.called + 1, scored.called + 1, development.rows, scored.rows)
    return _compared(None, *_bins_of_numbers(before, after), development.rows, scored.rows)


def of_columns(columns: list[Column], development: Rows, scored: Rows) -> list[Stability]:
    """The least stable first."""
    most = max(MAX_CELLS // max(len(columns), 1), MIN_SAMPLED_ROWS)
    development, scored = (rows.take(rows.sample(most)) for rows in (development, scored))
    results = []
    for column in columns:
        sides = column.values[development.index], column.values[scored.index]
        bins = _bins_of_numbers(*sides) if column.is_numeric else _bins_of_levels(*sides)
        results.append(_compared(column.name, *bins, development, scored))
    return sorted(results, key=lambda one: -one.psi.value)


def _bins_of_numbers(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tenths of the development sample, and one more bin for gaps."""
    filled = before[~np.isnan(before)]
    cuts = np.unique(np.quantile(filled, np.arange(1, BINS) / BINS, method="lower")) if len(filled) else filled
    if len(cuts) and cuts[0] == filled.max():  # nearly all rows hold the top value, and the others need a bin
        cuts = np.r_[np.nextafter(cuts[0], -np.inf), cuts]
    first, second = (np.where(np.isnan(side), len(cuts) + 1, np.searchsorted(cuts, side)) for side in (before, after))
    return first, second


def _bins_of_levels(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = max(before.max(), after.max()) + 2
    shares = np.maximum(*(np.bincount(side + 1, minlength=size) / len(side) for side in (before, after)))
    number = np.where(shares >= RARE_LEVEL, np.cumsum(shares >= RARE_LEVEL), 0)
    return number[before + 1], number[after + 1]


def _compared(column: str | None, before: np.ndarray, after: np.ndarray, *rows: Rows) -> Stability:
    size = max(before.max(), after.max()) + 1
    counts = np.array([np.bincount(side, minlength=size) for side in (before, after)], float)
    counts = counts[:, counts.any(axis=0)]
    shares = counts / counts.sum(axis=1, keepdims=True)
    old, new = np.maximum(counts, EMPTY_BIN) / counts.sum(axis=1, keepdims=True)
    log_ratio = np.log(new / old)
    psi, units = float((new - old) @ log_ratio), [side.unit_count for side in rows]
    # The delta method. Without any shift, the index is a chi-squared variable times `noise`, which biases it upward.
    slopes = [(old, 1 - new / old - log_ratio), (new, 1 - old / new + log_ratio)]
    variance = sum((p @ slope**2 - (p @ slope) ** 2) / count for (p, slope), count in zip(slopes, units, strict=True))
    noise, freedom = sum(1 / count for count in units), max(len(old) - 1, 1)
    margin = Z_95 * float(np.sqrt(max(variance, 0)))
    estimate = Estimate(psi, max(psi - margin - freedom * noise, 0.0), psi + margin)
    return Stability(column, estimate, float(special.chdtrc(freedom, psi / noise)), *shares.tolist())
