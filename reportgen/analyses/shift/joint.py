"""Small moves in many numbers at once, or a change in how they go together: Hotelling's test on ranks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special, stats

from reportgen.data.rows import Rows
from reportgen.data.table import Column

MAX_ROWS, MAX_COLUMNS, MAX_PAIRS = 5000, 200, 20
ROWS_A_SCORE = 5
"""The test estimates how all its scores vary together, which takes several rows for each."""


@dataclass(frozen=True)
class JointShift:
    aspect: Literal["together", "relations"]
    distance: float
    """On the scale of one column's shift: the largest gap between two cumulative distributions."""
    p_value: float
    parts: tuple[str, ...]
    """The columns that moved most."""


def joint_shifts(features: list[Column], train: Rows, test: Rows) -> Iterator[JointShift]:
    train, test = (rows.take(rows.sample(MAX_ROWS)) for rows in (train.take(train.once()), test.take(test.once())))
    first_share, second_share = (rows.weight / rows.weight.sum() for rows in (train, test))
    contrast = np.concatenate([-first_share, second_share])
    index = np.concatenate([train.index, test.index])
    numbers = [column for column in features if column.is_numeric][: min(MAX_COLUMNS, len(index) // ROWS_A_SCORE)]
    if len(numbers) < 2:
        return
    names, values = np.array([column.name for column in numbers]), np.array([one.values[index] for one in numbers])
    filled = np.where(np.isnan(values), np.nanmedian(values, axis=1, keepdims=True), values)
    ranks = _unit_scores(stats.rankdata(filled, axis=1))
    yield _compare("together", ranks, names[:, None], contrast)

    first, second = np.triu_indices(len(numbers), 1)
    strength = np.abs(ranks @ ranks.T)[first, second]
    related = np.argsort(-strength, kind="stable")[: min(MAX_PAIRS, len(test) // ROWS_A_SCORE)]
    first, second = first[related], second[related]
    products = _unit_scores(ranks[first] * ranks[second])
    yield _compare("relations", products, np.column_stack([names[first], names[second]]), contrast)


def _compare(
    aspect: Literal["together", "relations"], scores: np.ndarray, owners: np.ndarray, contrast: np.ndarray
) -> JointShift:
    """`scores @ contrast` is the test mean less the training mean, and `owners` names the columns behind each score."""
    count, rows = scores.shape
    gap, noise = scores @ contrast, contrast @ contrast
    squared = gap @ np.linalg.solve(scores @ scores.T / rows + 1e-3 * np.eye(count), gap)
    distance = 2 * special.ndtr(np.sqrt(max(squared - count * noise, 0)) / 2) - 1
    clear_moves = int((np.abs(gap) > 2.5 * np.sqrt(noise)).sum())
    moved = np.argsort(-np.abs(gap))[: max(clear_moves, 2 if aspect == "together" else 1)]
    parts = tuple(dict.fromkeys(owners[moved].ravel().tolist()))
    return JointShift(aspect, float(distance), float(special.chdtrc(count, squared / noise)), parts)


def _unit_scores(values: np.ndarray) -> np.ndarray:
    centred = np.nan_to_num(values - values.mean(axis=1, keepdims=True))
    return centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-12)
