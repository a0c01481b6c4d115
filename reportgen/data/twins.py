"""Rows with equal features, and whether chance explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.hashing import cell_hashes, codes, row_hashes
from reportgen.data.table import Column

CLUMP_SHARE, CLUMP_ROWS = 0.01, 20
_COLUMNS_TRIED = 24


@dataclass(frozen=True, eq=False)
class Twins:
    identity: np.ndarray
    """Each row's hash of its feature values."""
    copied: np.ndarray
    """Rows that have more twins than chance explains."""
    in_clump: np.ndarray
    """Rows of a pattern so common that keeping it on one side would skew the split."""

    @property
    def together(self) -> np.ndarray:
        return self.copied & ~self.in_clump


def find_twins(features: Sequence[Column], rows: int) -> Twins:
    identity = row_hashes(features, rows)
    size = _group_sizes(identity)
    in_clump = size > max(CLUMP_SHARE * rows, CLUMP_ROWS)
    if size.max() == 1:
        return Twins(identity, size > 1, in_clump)
    expected = _twins_by_chance(features, identity, size, in_clump)
    # Small sets of twins are judged together, since one pair alone is never evidence; a clump is judged by itself.
    pairs, chance_pairs = (size - 1)[~in_clump].sum() / 2, expected[~in_clump].sum() / 2
    small_sets_copied = pairs > 3 * chance_pairs + 4 * np.sqrt(chance_pairs)
    copied = np.where(in_clump, size > 10 * (expected + 1), (size > 1) & small_sets_copied)
    return Twins(identity, copied, in_clump)


def _twins_by_chance(
    features: Sequence[Column], identity: np.ndarray, size: np.ndarray, in_clump: np.ndarray
) -> np.ndarray:
    """How many twins each row would have by nature.

    Independent columns give a floor. Related columns repeat more than that, but then rows that differ in just one
    column are common too, which copying does not bring about: those near twins give a second estimate.
    """
    rows = len(identity)
    independent = np.full(rows, float(rows))
    agreement = []
    for column in features:
        share = _group_sizes(column.values) / rows
        # A row's twins are no evidence that its values are common.
        independent *= np.maximum(share - (size - 1) * ~in_clump / rows, 1 / rows)
        agreement.append(share.mean())
    small, clumps = independent, independent
    varied = [index for index in np.argsort(agreement)[::-1] if agreement[index] < 0.8]
    for index in varied[:_COLUMNS_TRIED]:
        near_twins = _group_sizes(identity - cell_hashes(features[index])) - size
        share = np.minimum(_group_sizes(features[index].values) / rows, 0.9)
        clumps = np.maximum(clumps, near_twins * share / (1 - share))
        # A row next to a clump has many near twins, which says nothing of its own chance of a twin.
        estimate = np.minimum(near_twins, CLUMP_ROWS) * agreement[index] / (1 - agreement[index])
        if estimate[~in_clump].sum() > small[~in_clump].sum():
            small = estimate
    return np.where(in_clump, clumps, small)


def _group_sizes(values: np.ndarray) -> np.ndarray:
    group = codes(values)
    return np.bincount(group)[group]
