"""The learning curve: the score against the number of training rows."""

from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import numpy as np

from reportgen.data.hashing import mix
from reportgen.data.rows import Folds, Rows, first_share
from reportgen.errors import InputError
from reportgen.models.contract import Model, pooled
from reportgen.models.intervals import Estimate
from reportgen.models.metrics import difference, estimate, value_of
from reportgen.models.sample import Sample

MAX_ROWS, FOLDS = 12_000, 4
SHARES = (0.125, 0.25, 0.5, 1.0)
LEAST_GROWTH = 1.5
"""A few large groups cannot be halved, and then the last step says nothing of more rows."""
WORTHWHILE_GAIN, NEGLIGIBLE_GAIN = 0.01, 0.02
"""A curve rises if it surely gains, by the first; it is level if its whole interval is within the second."""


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
        if self.gain.low > 0 and self.gain.value >= WORTHWHILE_GAIN:
            return "rising"
        return "level" if max(-self.gain.low, self.gain.high) < NEGLIGIBLE_GAIN else "unclear"


def row_curve(model: Model, sample: Sample, seed: int) -> RowCurve | None:
    sample, metric = sample.at_most(MAX_ROWS), sample.task.check_metric
    folds = sample.rows.folds(FOLDS, seed=seed)
    masks = _growing(sample.rows, folds)
    own, held = [], []
    try:
        for fitted, fit, out in zip(model.fit_folds(sample, masks), masks, cycle(folds.held)):
            own.append(value_of(metric, fitted.predict(sample.take(fit))))
            held.append(fitted.predict(sample.take(out)))
    except InputError:  # a sound pipeline may need more rows than this, if only to have seen every level
        return None
    validation = [pooled(sample.rows, folds, held[at : at + len(folds)]) for at in range(0, len(held), len(folds))]
    gain = difference(metric, validation[-1], validation[-2])
    rows = masks.reshape(len(SHARES), -1).sum(axis=1) / len(folds)
    if gain is None or rows[-1] < LEAST_GROWTH * rows[-2]:
        return None
    train = np.nanmean(np.array(own, float).reshape(len(SHARES), -1), axis=1).tolist()
    scores = [score for predictions in validation if (score := estimate(metric, predictions))]
    return RowCurve(metric, list(map(round, rows)), train, scores, gain)


def _growing(rows: Rows, folds: Folds) -> np.ndarray:
    """For each share and then each fold, a mask of that share of the fold's fitting rows."""
    masks = np.zeros((len(SHARES), *folds.fit.shape), bool)
    for fold, fit in enumerate(folds.fit):
        for position, share in enumerate(SHARES):
            masks[position, fold, fit] = first_share(mix(rows.unit[fit], 2), rows.stratum[fit], share, at_least=3)
    return masks.reshape(-1, len(rows))
