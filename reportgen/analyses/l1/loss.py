"""The L1 model's loss against the epoch."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.models.l1.fitting import Batch, Settings
from reportgen.models.sample import Sample

MAX_ROWS, FOLDS, _MOST_POINTS = 12_000, 5, 400
RISE, FLAT, LATE_FALL = 1.1, 0.99, 0.98
"""The last validation loss as a multiple of the lowest, of the first, and of that a quarter before the end."""


@dataclass(frozen=True, eq=False)
class LossCurve:
    epochs: np.ndarray
    train: np.ndarray
    validation: np.ndarray
    fit_rows: int
    validation_rows: int

    @property
    def best_epoch(self) -> int:
        return int(self.epochs[self.validation.argmin()])

    @property
    def shape(self) -> Literal["flat", "turns_up", "still_falling", "settles"]:
        best = self.validation.argmin()
        # If the training loss rises too, that is the penalty at work, not overfitting.
        if self.validation[-1] > RISE * self.validation[best] and (best == 0 or self.train[-1] < self.train[best]):
            return "turns_up"
        if self.validation[-1] > FLAT * self.validation[0]:
            return "flat"
        late = self.validation[np.searchsorted(self.epochs, 0.75 * self.epochs[-1]) - 1]
        return "still_falling" if self.validation[-1] < LATE_FALL * late else "settles"


def loss_curve(sample: Sample, settings: Settings, seed: int) -> LossCurve:
    """Watched on validation rows of the training set, never on test rows."""
    sample = sample.at_most(MAX_ROWS)
    folds = sample.rows.folds(FOLDS, seed=seed)
    fit, held = folds.fit[-1], folds.held[-1]
    batch = Batch(sample, fit[None])
    history, shares = [], batch.shares_in(np.array([fit, held]))

    def record(weights: np.ndarray) -> None:
        losses = batch.problems.row_losses(batch.problems.margins(weights))[0]
        history.append(shares @ losses)

    record(batch.problems.zeros())
    batch.fit(settings, watch=record)
    epochs = np.unique(np.linspace(0, len(history) - 1, _MOST_POINTS).astype(int))
    train, validation = np.array(history)[epochs].T
    return LossCurve(epochs, train, validation, int(fit.sum()), int(held.sum()))
