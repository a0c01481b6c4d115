"""Which columns a model relies on: permutation importance, on each fold's held-out rows."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.rows import Folds
from reportgen.models.contract import Fitted, Model, pooled
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample

FOLD_ROWS = 300
"""A larger fold is sampled down to this, and a smaller one is shuffled several times to make it up."""
MAX_COLUMNS = 60
"""Of a wider table, blocks of columns are shuffled first, and only those that matter most are looked into."""
BATCH_CELLS = 8_000_000
CLEAR_Z = 2
"""Standard errors, over the folds."""
ONE_WAY = 0.9
"""A column has a direction if this share of the movement that it causes goes one way."""
STEADY_SHARE, LEAST_SHARE = 0.4, 1 / 50
"""A steady driver has this much of its mean share in every fold; one that matters, this much of the leader's."""


@dataclass(frozen=True)
class Driver:
    column: str
    share: float
    """Of the rise in loss that shuffling causes, summed over all columns."""
    low: float
    high: float
    folds_used: int
    steady: bool
    direction: int
    """1 or -1 for a number that pushes the prediction one way; else 0."""
    matters: bool


class Importance:
    """What shuffling each set of columns does, gathered fold by fold. A set goes by its first column."""

    def __init__(self, columns: list[tuple[str, ...]]) -> None:
        self.columns = columns
        self.by_fold: list[np.ndarray] = []

    def add_fold(self, fitted: Fitted, held: Sample) -> None:
        if not self.columns or len(held) < 2:
            return
        held = held.at_most(FOLD_ROWS)
        held = held.take(np.tile(np.arange(len(held)), max(FOLD_ROWS // len(held), 1)))
        while len(self.columns) > MAX_COLUMNS:
            blocks = np.array_split(np.arange(len(self.columns)), MAX_COLUMNS)
            joined = [tuple(name for one in block for name in self.columns[one]) for block in blocks]
            harm = np.abs(_shuffle(fitted, held, joined)[:, 0])
            kept = np.sort(np.argsort(-harm, kind="stable")[: MAX_COLUMNS // 2])
            self.columns = [self.columns[one] for block in kept for one in blocks[block]]
        self.by_fold.append(_shuffle(fitted, held, self.columns))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    predictions: Predictions
    drivers: list[Driver]


def cross_validate(model: Model, sample: Sample, folds: Folds, column_sets: list[tuple[str, ...]]) -> CrossValidation:
    """The importance of each set of columns is measured on the way, so that no fold's model has to be kept."""
    importance, by_fold = Importance(column_sets), []
    for fitted, held in zip(model.fit_folds(sample, folds.fit), map(sample.take, folds.held), strict=True):
        by_fold.append(fitted.predict(held))
        importance.add_fold(fitted, held)
    return CrossValidation(pooled(sample.rows, folds, by_fold), rank_drivers(importance))


def rank_drivers(importance: Importance) -> list[Driver]:
    """Largest first; columns whose shuffling does no clear harm are left out."""
    if not importance.by_fold:
        return []
    harm, along, against = np.array(importance.by_fold).T
    means, positive = harm.mean(axis=1), np.maximum(harm, 0)
    means[means <= CLEAR_Z * harm.std(axis=1) / np.sqrt(harm.shape[1])] = 0
    by_fold = positive / np.maximum(positive.sum(axis=0), np.finfo(float).tiny)
    drivers = []
    for column in np.argsort(-means, kind="stable")[: np.count_nonzero(means)]:
        share, up, down = float(means[column] / means.sum()), along[column].sum(), against[column].sum()
        low, high = float(by_fold[column].min()), float(by_fold[column].max())
        drivers.append(
            Driver(
                column=importance.columns[column][0],
                share=share,
                low=min(low, share),
                high=max(high, share),
                folds_used=int(np.count_nonzero(harm[column])),
                steady=low >= STEADY_SHARE * share,
                direction=int(up > ONE_WAY * (up + down)) - int(down > ONE_WAY * (up + down)),
                matters=bool(means[column] >= LEAST_SHARE * means.max()),
            )
        )
    return drivers


def _shuffle(fitted: Fitted, held: Sample, column_sets: list[tuple[str, ...]]) -> np.ndarray:
    """For each set of columns: the rise in loss, and how far predictions move with its first column and against it."""
    task, order = held.task, np.random.default_rng(0).permutation(len(held))
    before = fitted.predict(held).values
    loss, height = task.row_loss(held.rows.y, before), task.height(before)
    results, step = np.zeros((len(column_sets), 3)), max(BATCH_CELLS // (held.matrix.size + before.size), 1)
    for first in range(0, len(column_sets), step):
        batch = column_sets[first : first + step]
        copies = np.split(fitted.predict(held.shuffled(batch, order)).values, len(batch))
        for result, names, after in zip(results[first:], batch, copies, strict=False):
            if np.allclose(after, before, rtol=0, atol=1e-5 * np.ptp(before)):  # rounding differs with a batch's size
                continue
            result[0] = held.rows.mean(task.row_loss(held.rows.y, after) - loss)
            terms = held.encoder.positions.get(names[0], [])
            if height is not None and terms and held.encoder.terms[terms[0]].kind == "number":
                move = (task.height(after) - height) * np.sign(held.matrix[order, terms[0]] - held.matrix[:, terms[0]])
                result[1:] = move[move > 0].sum(), -move[move < 0].sum()
    return results
