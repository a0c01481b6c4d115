"""Rows with equal features, and whether chance explains them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.hashing import cell_hashes, factorize, mix, row_hashes
from reportgen.data.table import Column

CLUMP_SHARE, CLUMP_ROWS = 0.01, 20
SMALL_SETS_EXCESS, CLUMP_EXCESS = 3, 10
"""Copies are this many times as common as chance would make them; the estimate of chance is rough."""
STANDARD_ERRORS = 4
"""How far beyond that the count of small sets must lie."""
NEARLY_CONSTANT = 0.8
"""The chance that two rows agree in a column, above which a difference in it is too rare to learn from."""
_LARGEST_SHARE = 0.9
"""Keeps the odds of a column's commonest value finite."""
_COLUMNS_TRIED, _LIFT_ROWS = 24, 20_000


@dataclass(frozen=True, eq=False)
class Duplicates:
    identity: np.ndarray
    """Each row's hash of its feature values."""
    copied: np.ndarray
    """Rows that have more duplicates than chance explains."""
    in_clump: np.ndarray
    """Rows of a pattern so common that keeping it on one side would skew the split."""

    @property
    def together(self) -> np.ndarray:
        return self.copied & ~self.in_clump

    def among(self, kept: np.ndarray) -> "Duplicates":
        """What is left of the duplicates once some rows are removed."""
        size = _group_sizes(self.identity[kept])
        return Duplicates(self.identity[kept], self.copied[kept] & (size > 1), _is_clump(size))


def find_duplicates(features: Sequence[Column], rows: int) -> Duplicates:
    identity = row_hashes(features, rows) if features else mix(np.arange(rows))  # no columns show no copies
    size = _group_sizes(identity)
    in_clump = _is_clump(size)
    if size.max() == 1:
        return Duplicates(identity, size > 1, in_clump)
    expected = _duplicates_by_chance(features, identity, size, in_clump)
    # Small sets of duplicates are judged together, since one pair alone is never evidence; a clump is judged by itself.
    # Each row counts once, however many duplicates it has or might have, or a few crowded patterns would decide.
    pairs = np.count_nonzero(size[~in_clump] > 1) / 2
    chance_pairs = -np.expm1(-expected[~in_clump]).sum() / 2
    small_sets_copied = pairs > SMALL_SETS_EXCESS * chance_pairs + STANDARD_ERRORS * np.sqrt(chance_pairs)
    copied = np.where(in_clump, size > CLUMP_EXCESS * (expected + 1), (size > 1) & small_sets_copied)
    return Duplicates(identity, copied, in_clump)


def _is_clump(size: np.ndarray) -> np.ndarray:
    return size > max(CLUMP_SHARE * len(size), CLUMP_ROWS)


def _duplicates_by_chance(
    features: Sequence[Column], identity: np.ndarray, size: np.ndarray, in_clump: np.ndarray
) -> np.ndarray:
    """How many duplicates each row would have by nature.

    Independent columns give a floor. Related columns repeat more than that, but then rows that differ in just one
    column are common too, which copying does not bring about: those near duplicates give a second estimate.
    """
    rows = len(identity)
    independent = np.full(rows, float(rows))
    agreement = []
    for column in features:
        share = _group_sizes(column.values) / rows
        # A row's duplicates are no evidence that its values are common.
        independent *= np.maximum(share - (size - 1) * ~in_clump / rows, 1 / rows)
        agreement.append(share.mean())
    varied = [index for index in np.argsort(agreement)[::-1] if agreement[index] < NEARLY_CONSTANT][:_COLUMNS_TRIED]
    odds = [agreement[index] / (1 - agreement[index]) for index in varied]
    lift = _lift([features[index] for index in varied], odds, identity)

    small, clumps, neighbours = independent, independent, np.zeros(rows)
    for index, column_odds in zip(varied, odds, strict=True):
        near_duplicates = _group_sizes(identity - cell_hashes(features[index])) - size
        share = np.minimum(_group_sizes(features[index].values) / rows, _LARGEST_SHARE)
        clumps = np.maximum(clumps, lift * near_duplicates * share / (1 - share))
        neighbours += near_duplicates
        # A row next to a clump has many near duplicates, which says nothing of its own chance of a duplicate.
        estimate = lift * np.minimum(near_duplicates, CLUMP_ROWS) * column_odds
        if estimate[~in_clump].sum() > small[~in_clump].sum():
            small = estimate
    # A natural clump, such as the top answer to every question, is the peak of a crowd of near duplicates.
    return np.where(in_clump, np.maximum(clumps, neighbours / 2), small)


def _lift(columns: list[Column], odds: list[float], identity: np.ndarray) -> float:
    """How much likelier two rows are to agree in a column once they agree in nearly all others, as in a survey.

    It compares the pairs that differ in one column with those that differ in two, and so counts no duplicates.
    """
    if len(columns) < 2:
        return 1.0
    rows = np.argsort(identity)[:_LIFT_ROWS]  # the same rows in any order of the file
    identity, cells = identity[rows], [cell_hashes(column.take(rows)) for column in columns]
    duplicates = _pairs(identity)
    in_one = [_pairs(identity - cell) - duplicates for cell in cells]
    expected = 0.0
    for this, column_odds in enumerate(odds):
        in_two = _pairs(identity - cells[this] - cells[this - 1]) - in_one[this] - in_one[this - 1] - duplicates
        expected += in_two * column_odds
    return max((sum(in_one) + 1) / (expected + 1), 1.0)


def _pairs(values: np.ndarray) -> int:
    return int((_group_sizes(values) - 1).sum()) // 2


def _group_sizes(values: np.ndarray) -> np.ndarray:
    group = factorize(values)
    return np.bincount(group)[group]
