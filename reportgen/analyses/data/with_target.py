"""How closely one column goes with the target, on one scale for every kind of column and of target.

It is the correlation ratio: the square root of the share of the outcome's variance that lies between the column's
levels or bins. Classes count as indicators, and a numeric target by its ranks.
"""

import numpy as np
from scipy import special

from reportgen.data.binning import binned
from reportgen.data.hashing import factorize
from reportgen.data.table import Column
from reportgen.models.tasks import Task

MIN_BINS, MAX_BINS = 4, 30
"""A number is cut into half the square root of its rows, within these limits, so that any curve can show."""
MIN_COMPARED_ROWS = 10
"""A few namesakes do not show whether a name tells anything."""
CHANCE_QUANTILE = 0.95
"""What an unrelated column stays under this often is taken off, so that noise gets 0 and a perfect match still 1."""


class TargetRelation:
    def __init__(self, task: Task, y: np.ndarray) -> None:
        self._y, self._classes = y, task.classes
        if task.classes:
            self._shares = np.bincount(y, minlength=task.classes) / len(y)
            covariance = np.diag(self._shares) - np.outer(self._shares, self._shares)
        else:
            self._ranks = task.bounded(y) - (len(y) + 1) / 2
            covariance = np.atleast_2d(self._ranks.var())
        self._variance = float(np.trace(covariance))
        # Each class is one more chance to differ by luck, but a rare one hardly counts.
        self._outcomes = self._variance**2 / np.square(covariance).sum() if self._variance else 0

    def strength(self, column: Column) -> float | None:
        """From 0 to 1. `column` has the rows of `y`. None for text that hardly repeats, as rows cannot be compared."""
        groups, rows = _groups(column), len(self._y)
        sizes = np.bincount(groups)
        if len(sizes) == rows or not self._variance or _hardly_repeats(column, sizes):
            return None
        if len(sizes) == 1:
            return 0.0
        explained = np.square(self._excess(groups, sizes)).sum(axis=1) @ (1 / sizes) / rows / self._variance
        between, within = self._outcomes * (len(sizes) - 1), self._outcomes * (rows - len(sizes))
        chance = special.betaincinv(between / 2, within / 2, CHANCE_QUANTILE)
        return float(np.sqrt(np.clip((explained - chance) / (1 - chance), 0, 1)))

    def _excess(self, groups: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """(group, outcome): the sum of the outcome, less what a group of that size has on average."""
        if not self._classes:
            return np.bincount(groups, self._ranks)[:, None]
        counts = np.bincount(groups * self._classes + self._y, minlength=len(sizes) * self._classes)
        return counts.reshape(len(sizes), -1) - np.outer(sizes, self._shares)


def _hardly_repeats(column: Column, sizes: np.ndarray) -> bool:
    is_words = column.kind in ("text", "identifier") and not column.is_numeric
    return is_words and sizes.sum() - sizes.max() < MIN_COMPARED_ROWS and bool(np.ptp(column.values))


def _groups(column: Column) -> np.ndarray:
    """Gaps are a group. A level with one row says nothing by itself, so all such levels are one group too."""
    if column.is_numeric:
        return factorize(binned(column.values, int(np.clip(np.sqrt(len(column.values)) / 2, MIN_BINS, MAX_BINS))))
    codes = factorize(column.values)
    return factorize(np.where(np.bincount(codes)[codes] > 1, codes, -1))
