"""The model's answers on the plane of the first two principal components."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from reportgen.models.l1.fitting import L1Fit
from reportgen.models.l1.solver import margins_of
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample

MAX_POINTS = 1500
FAITHFUL = 0.9
"""From this fidelity, the picture may be used to explain the model."""
_GRID = 240


@dataclass(frozen=True, eq=False)
class Regions:
    extent: tuple[float, float, float, float]
    answers: np.ndarray
    """On the grid: the class that is called, or the number that is predicted."""
    points: np.ndarray
    y: np.ndarray
    explained: tuple[float, float]
    fidelity: float
    """How well a row's place on the plane gives the model's real answer: agreement, or squared correlation."""

    @property
    def faithful(self) -> bool:
        return self.fidelity >= FAITHFUL

    @property
    def one_answer(self) -> bool:
        return bool(np.ptp(self.answers) == 0)


def map_regions(sample: Sample, fit: L1Fit, threshold: float) -> Regions | None:
    sample = sample.at_most(MAX_POINTS)
    standardised = fit.scaling.apply(sample.matrix)
    if np.count_nonzero(np.ptp(standardised, axis=0)) < 2:
        return None
    # A yes/no term keeps its own small spread, or a gap or level in two rows would claim a whole axis.
    marks = np.array([term.is_indicator for term in sample.encoder.terms]) & (fit.scaling.factor[0] > 0)
    weight = np.where(marks, 2 / np.maximum(fit.scaling.factor[0], 2), 1)
    plane = PCA(2, svd_solver="randomized", random_state=0).fit(standardised * weight)
    points = plane.transform(standardised * weight)
    # The model is linear, so mapping the plane back to the features folds into its weights.
    terms, bias = fit.weights[..., :-1] / weight, fit.weights[..., -1]
    on_plane = np.concatenate([terms @ plane.components_.T, (bias + terms @ plane.mean_)[..., None]], axis=-1)

    def answers(values: np.ndarray) -> np.ndarray:
        return sample.task.answers(Predictions(sample.rows, values, threshold))

    def answers_at(places: np.ndarray) -> np.ndarray:
        return answers(sample.task.values(margins_of(places, on_plane)[0], fit.scale))

    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    pad = np.maximum(0.06 * (high - low), 0.1)
    low, high = low - pad, high + pad
    grid = np.stack(np.meshgrid(*np.linspace(low, high, _GRID).T), axis=-1).reshape(-1, 2)
    fidelity = sample.task.agreement(answers_at(points), answers(fit.predict(sample).values))
    first, second = map(float, plane.explained_variance_ratio_)
    extent = (float(low[0]), float(high[0]), float(low[1]), float(high[1]))
    return Regions(extent, answers_at(grid).reshape(_GRID, _GRID), points, sample.rows.y, (first, second), fidelity)
