"""Learning curves: loss against epoch, and score against the number of training rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.analyses.model.estimator import OwnModel
from reportgen.data.hashing import mix
from reportgen.data.rows import Folds, Rows, first_share
from reportgen.errors import InputError
from reportgen.models.l1.fitting import SEARCH_TOLERANCE, Batch, Sample, Settings, pooled
from reportgen.models.metrics import Estimate, Predictions, difference, estimate, value_of

MAX_ROWS = 12_000
SHARES = (0.125, 0.25, 0.5, 1.0)
FOLDS = 4
_MOST_POINTS = 400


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
        if self.validation[-1] > 1.1 * self.validation[best] and (best == 0 or self.train[-1] < self.train[best]):
            return "turns_up"
        if self.validation[-1] > 0.99 * self.validation[0]:
            return "flat"
        late = self.validation[np.searchsorted(self.epochs, 0.75 * self.epochs[-1]) - 1]
        return "still_falling" if self.validation[-1] < 0.98 * late else "settles"


@dataclass(frozen=True, eq=False)
class RowCurve:
    metric: str
    rows: list[int]
    train: list[float]
    validation: list[Estimate]
    gain: Estimate
    """From the last doubling of the rows."""

    @property
    def trend(self) -> Literal["rising", "level", "unclear"]:
        if self.gain.low > 0 and self.gain.value >= 0.01:
            return "rising"
        return "level" if self.gain.low > -0.02 and self.gain.high < 0.02 else "unclear"


def loss_curve(sample: Sample, settings: Settings, seed: int) -> LossCurve:
    """Watched on validation rows of the training set, never on test rows."""
    sample = sample.at_most(MAX_ROWS)
    folds = sample.rows.folds(5, seed=seed)
    fit, held = folds.fit[-1], folds.held[-1]
    batch = Batch(sample, fit[None])
    history = []

    def record(weights: np.ndarray, margins: np.ndarray) -> None:
        losses = batch.problems.row_losses(margins)[0]
        history.append((losses[fit].mean(), losses[held].mean()))

    start = batch.problems.zeros()
    record(start, batch.problems.margins(start))
    batch.fit(settings, watch=record)
    epochs = np.unique(np.linspace(0, len(history) - 1, _MOST_POINTS).astype(int))
    train, validation = np.array(history)[epochs].T
    return LossCurve(epochs, train, validation, int(fit.sum()), int(held.sum()))


def row_curve(sample: Sample, settings: Settings, seed: int) -> RowCurve | None:
    sample = sample.at_most(MAX_ROWS)
    folds = sample.rows.folds(FOLDS, seed=seed)
    masks = _growing(sample.rows, folds)
    batch = Batch(sample, masks)
    # From a cold start: the final model's weights have seen the validation rows.
    margins = batch.problems.margins(batch.fit(settings, tolerance=3 * SEARCH_TOLERANCE).weights)
    held = batch.held_out(margins, np.tile(folds.held, (len(SHARES), 1)))
    return _curve(sample, folds, batch.held_out(margins, masks), held)


def own_row_curve(model: OwnModel, seed: int) -> RowCurve | None:
    sample = model.experiment.sample.at_most(MAX_ROWS)
    folds = sample.rows.folds(FOLDS, seed=seed)
    own, held = [], []
    for fit, out in zip(_growing(sample.rows, folds), np.tile(folds.held, (len(SHARES), 1)), strict=True):
        fit_rows, held_rows = sample.rows.take(fit), sample.rows.take(out)
        try:
            on_fit, on_held = model.fit_and_predict(fit_rows, fit_rows, held_rows)
        except InputError:  # a sound pipeline may need more rows than this, if only to have seen every level
            return None
        own.append(Predictions(fit_rows, on_fit))
        held.append(Predictions(held_rows, on_held))
    return _curve(sample, folds, own, held)


def _growing(rows: Rows, folds: Folds) -> np.ndarray:
    """For each share and then each fold, a mask of that share of the fold's fitting rows."""
    masks = np.zeros((len(SHARES), *folds.fit.shape), bool)
    for fold, fit in enumerate(folds.fit):
        for position, share in enumerate(SHARES):
            masks[position, fold, fit] = first_share(mix(rows.unit[fit], 2), rows.stratum[fit], share, at_least=3)
    return masks.reshape(-1, len(rows))


def _curve(sample: Sample, folds: Folds, own: list[Predictions], held: list[Predictions]) -> RowCurve | None:
    metric = sample.task.skill
    by_share = [slice(start, start + len(folds)) for start in range(0, len(own), len(folds))]
    validation = [pooled(sample.rows, folds, [fold.values for fold in held[part]]) for part in by_share]
    scores = [score for predictions in validation if (score := estimate(metric, predictions))]
    gain = difference(metric, validation[-1], validation[-2])
    rows = [round(np.mean([len(fold.rows) for fold in own[part]])) for part in by_share]
    if gain is None or rows[-1] < 1.5 * rows[-2]:
        return None
    train = [float(np.nanmean(np.array([value_of(metric, fold) for fold in own[part]], float))) for part in by_share]
    return RowCurve(metric, rows, train, scores, gain)
