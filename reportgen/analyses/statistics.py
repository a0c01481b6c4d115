"""Small measurements that several checks share."""

import numpy as np
from scipy import special

from reportgen.data.binning import binned, group_means
from reportgen.data.encoding import standardised
from reportgen.data.hashing import factorize
from reportgen.data.rows import Rows
from reportgen.models.metrics import Predictions, separation, value_of
from reportgen.models.tasks import Task

MIN_ORDER_SHARE = 0.1
"""Of the target's variance, between stretches."""
STRETCH_ROWS, STRETCHES = 15, (4, 40)
"""A stretch needs enough rows for a steady mean; and the fewest and most stretches."""
LOOKUP_ROWS, MIN_LOOKUP_BINS, MAX_LOOKUP_BINS = 12, 4, 100
"""The same for the bins of a number that predicts the target by itself."""


def clustering(groups: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column of values, the share of its variance that lies between groups beyond chance, and a p-value."""
    groups = factorize(groups)
    rows, count = len(groups), groups.max() + 1
    if not 1 < count < rows:
        return np.zeros(values.shape[1]), np.ones(values.shape[1])
    centred = values - values.mean(axis=0)
    total = np.maximum(np.square(centred).sum(axis=0), 1e-30)
    between = np.bincount(groups) @ np.square(group_means(groups, centred)) / total
    within = np.maximum(1 - between, 1e-12) / (rows - count)
    share = np.where(total > 1e-20, 1 - within * (rows - 1), 0)
    return share, special.fdtrc(count - 1, rows - count, between / (count - 1) / within)


def lookup_score(task: Task, rows: Rows, bins: np.ndarray) -> float:
    """The score of a lookup table on `bins`, each third of the rows predicted from the other two."""
    targets = task.perfect(rows.y).reshape(len(rows), -1)
    third = np.empty(len(rows), int)
    third[np.lexsort((rows.unit, rows.stratum))] = np.arange(len(rows)) % 3
    size = bins.max() + 1
    cell = third * size + bins
    counts, weight = rows.counts(cell, 3 * size).reshape(3, size, 1), rows.relative_weight
    sums = np.column_stack([np.bincount(cell, weight * target, 3 * size) for target in targets.T]).reshape(3, size, -1)
    table = (sums.sum(axis=0) - sums + 0.01 * targets.mean(axis=0)) / (counts.sum(axis=0) - counts + 0.01)
    return value_of(task.check_metric, Predictions(rows, table[third, bins].squeeze())) or task.chance


def score_alone(task: Task, rows: Rows, values: np.ndarray) -> float:
    """How well one column predicts the target: as a lookup table or, for numbers, by a straight line."""
    if values.dtype.kind != "f":
        return lookup_score(task, rows, values + 1)
    bins = int(np.clip(len(rows) // LOOKUP_ROWS, max(MIN_LOOKUP_BINS, task.classes), MAX_LOOKUP_BINS))
    by_lookup = lookup_score(task, rows, binned(values, bins))
    filled = np.nan_to_num(standardised(values))
    if task.outputs > 1 or np.ptp(filled) == 0 or np.ptp(rows.y) == 0:
        return by_lookup
    if task.classes and (area := separation(filled, rows.y == 1, rows)):
        return max(by_lookup, area.value, 1 - area.value)
    return max(by_lookup, float(np.corrcoef(filled, rows.y)[0, 1] ** 2))


def score_of_order(task: Task, rows: Rows, place: np.ndarray, significance: float) -> float | None:
    """How well stretches of rows, in the order of `place`, predict the target. None if no better than by chance."""
    stretches = binned(place, int(np.clip(len(rows) // STRETCH_ROWS, *STRETCHES)))
    share, p_value = clustering(stretches, task.outcomes(rows.y))
    predicts = share.max() >= MIN_ORDER_SHARE and p_value.min() * len(p_value) < significance
    return lookup_score(task, rows, stretches) if predicts else None
