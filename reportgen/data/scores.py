"""The rows that a column of scores has no usable score for."""

import numpy as np

from reportgen.data.table import Column
from reportgen.data.target import Target
from reportgen.errors import InputError

CERTAINTY = 1 + float(np.finfo(np.float32).eps)
"""The highest probability, after rounding."""
MAX_STRAY_SHARE = 0.05
"""More scores than this outside 0 to 1 are part of the scale."""
MIN_STRAY_DISTANCE = 0.1
"""A scale that merely runs past 0 or 1, as that of a linear model does, has scores nearer to them than this."""


def unusable_scores(scores: list[Column], target: Target, from_test_file: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows to be scored that have no score, and of those that have a stray one."""
    due = from_test_file if from_test_file.any() else np.ones(len(from_test_file), bool)
    missing = due & np.any([column.gaps for column in scores], axis=0)
    if scores and missing.sum() == due.sum():
        raise InputError(f"No row to be scored has both an outcome and a value in '{scores[0].name}'.", "model.scores")
    return missing, due & ~missing & np.any([stray_scores(column, target, len(scores)) for column in scores], axis=0)


def stray_scores(column: Column, target: Target, score_columns: int) -> np.ndarray:
    """A mask of the few cells, such as -1 or 999, that lie outside a column which otherwise runs from 0 to 1."""
    may_hold_probabilities = target.task == "binary" or (target.task == "multiclass" and score_columns > 1)
    if not (may_hold_probabilities and column.is_numeric):
        return np.zeros(len(column.values), bool)
    distance = np.maximum(-column.values, column.values - CERTAINTY)
    outside, inside = distance > 0, column.values[distance <= 0]
    are_few = outside.sum() <= max(1, MAX_STRAY_SHARE * np.count_nonzero(~column.gaps))
    stand_apart = len(np.unique(column.values[outside])) == 1 or (distance[outside] >= MIN_STRAY_DISTANCE).all()
    # Beside a single value, another is a predicted class, as -1 is beside 1.
    return outside & bool(are_few and stand_apart and len(inside) and np.ptp(inside) > 0)
