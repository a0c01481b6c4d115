"""A category with too many levels for a term each becomes the mean outcome of its level, learned inside each fold.

A row's own outcome must not be part of its encoding. So the training rows are dealt into parts, and a row is encoded
from the fitting rows of the other parts. A row that is new to the model is encoded from all of them.
"""

import numpy as np
from scipy import special

PARTS = 10
NEW_ROW = PARTS
"""The part of a row that no fold fits on."""
MAX_OUTPUTS = 10
"""Of many classes, the commonest this many get a term each."""
SUREST_SHARE = 1e-3
"""A class share is kept this far from 0 and 1, so that its log odds stay finite."""


def cells_of(levels: np.ndarray, parts: np.ndarray | int) -> np.ndarray:
    """A row's level and part as one number, which is what the matrix holds. `levels` count from 0."""
    return levels * (PARTS + 1) + parts


def lookup_table(
    cells: np.ndarray, outcome: np.ndarray, weight: np.ndarray, levels: int, as_log_odds: bool
) -> np.ndarray:
    """For each cell, the standardised encoding. The arrays are those of one fold's fitting rows."""
    size, mean = levels * (PARTS + 1), np.average(outcome, weights=weight)
    counts = np.bincount(cells, weight, size).reshape(levels, -1)
    sums = np.bincount(cells, weight * (outcome - mean), size).reshape(levels, -1)
    all_counts, all_sums = counts.sum(axis=1, keepdims=True), sums.sum(axis=1, keepdims=True)
    prior_rows = _prior_rows(all_counts[:, 0], all_sums[:, 0], np.average(np.square(outcome - mean), weights=weight))
    table = (all_sums - sums) / (all_counts - counts + prior_rows)
    if as_log_odds:
        table = special.logit(np.clip(table + mean, SUREST_SHARE, 1 - SUREST_SHARE))
    own = table.ravel()[cells]
    return (table.ravel() - own.mean()) / own.std() if np.ptp(own) > 0 else np.zeros(size)


def _prior_rows(counts: np.ndarray, sums: np.ndarray, variance: float) -> float:
    """How many rows the overall mean is worth beside a level's own: the variance within levels over that between."""
    rows, seen = counts.sum(), np.count_nonzero(counts)
    within = (rows * variance - (sums[counts > 0] ** 2 / counts[counts > 0]).sum()) / max(rows - seen, 1)
    between = variance - within
    return max(within / between, 1.0) if between > 0 else np.inf
