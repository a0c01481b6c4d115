"""The population stability index (PSI) of the score and of each column, against the development sample."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analyses.shift.comparison import MIN_EXPECTED, bins_of_numbers, compare, tallies
from reportgen.data.rows import Rows
from reportgen.data.table import Column
from reportgen.models.intervals import Estimate, Measured, interval, mean_of
from reportgen.models.metrics import Predictions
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
        before, after = development.called, scored.called
    return _compared(None, before, after, (development.rows, scored.rows))


def of_columns(columns: list[Column], development: Rows, scored: Rows) -> list[Stability]:
    """The least stable first."""
    most = max(MAX_CELLS // max(len(columns), 1), MIN_SAMPLED_ROWS)
    old, new = (rows.take(rows.sample(most)) for rows in (development, scored))
    results = [_compared(one.name, one.values[old.index], one.values[new.index], (old, new)) for one in columns]
    return sorted(results, key=lambda one: -one.psi.value)


def _bands_of_numbers(before: np.ndarray, after: np.ndarray, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Tenths of the development sample, or single values where there are few. Gaps are a band of their own."""
    filled = rows.take(is_filled := ~np.isnan(before))
    if not len(filled):
        return np.ones(len(before), int), np.isnan(after).astype(int)
    old, new = bins_of_numbers(before[is_filled], np.concatenate([before, after]), filled)
    shares = filled.counts(old, new.max() + 1) / len(filled)
    middles = np.cumsum(shares) - shares / 2
    band = (
        np.arange(len(shares))
        if len(np.unique(new)) <= BINS
        else np.minimum((middles * BINS).round(9), BINS - 1).astype(int)
    )
    bands = np.where(np.isnan(np.concatenate([before, after])), band.max() + 1, band[new])
    return bands[: len(before)], bands[len(before) :]


def _bands_of_levels(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rare levels are pooled, apart from those that have clearly come and those that have clearly gone."""
    size = max(before.max(), after.max()) + 2
    old, new = (np.bincount(side + 1, minlength=size) / len(side) for side in (before, after))
    has_come, has_gone = (
        (old == 0) & (new * len(before) >= MIN_EXPECTED),
        (new == 0) & (old * len(after) >= MIN_EXPECTED),
    )
    is_common = np.maximum(old, new) >= RARE_LEVEL
    number = np.select([is_common, has_come, has_gone], [np.cumsum(is_common) + 2, 1, 2])
    return number[before + 1], number[after + 1]


def _compared(column: str | None, before: np.ndarray, after: np.ndarray, sides: tuple[Rows, Rows]) -> Stability:
    ordered = before.dtype.kind == "f"
    bands = _bands_of_numbers(before, after, sides[0]) if ordered else _bands_of_levels(before, after)
    first, second = tallies(bands, sides, ordered)
    used = first.shares + second.shares > 0
    old, new = (
        np.where(one.shares > 0, one.shares, EMPTY_BIN / len(rows))
        for one, rows in zip((first, second), sides, strict=True)
    )
    log_ratio = np.log(new / old) * used
    # The delta method: a row's influence is the slope of the index in the share of its band.
    slopes = (1 - new / old - log_ratio)[bands[0]], (1 - old / new + log_ratio)[bands[1]]
    means = [mean for mean in map(mean_of, slopes, sides) if mean]
    basis = np.concatenate([np.full(len(rows), 1 / rows.weight.sum()) for rows in sides])
    measured = Measured((new - old) @ log_ratio, np.concatenate([mean.influence for mean in means]), basis)
    psi = interval(measured, sides[0].followed_by(sides[1]), "square")
    bias = (np.count_nonzero(used) - 1) * (1 / first.rows + 1 / second.rows)  # chance alone gives about this much
    p_value = compare(first, second, ordered).p_value
    return Stability(
        column,
        replace(psi, low=max(psi.low - bias, 0.0)),
        p_value,
        first.shares[used].tolist(),
        second.shares[used].tolist(),
    )
