"""The L1 model on a dataset's encoded rows, for many folds at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from reportgen.config.schema import ModelConfig
from reportgen.data.encoding import Scaling
from reportgen.models.l1.estimators import random_start
from reportgen.models.l1.solver import Loss, Problems, margins_of, solve
from reportgen.models.metrics import Predictions
from reportgen.models.sample import Sample
from reportgen.models.target_scale import TargetScale
from reportgen.models.tasks import PerTask

TOLERANCE = 1e-4
SEARCH_TOLERANCE = 3e-4
ROUGH_TOLERANCE = 9e-4
"""Enough for a curve or a comparison, where no coefficient is shown."""
MAX_EPOCHS = 5000
MAX_MOMENT_TERMS, MIN_ROWS_A_TERM = 400, 4
"""Within these, it pays to sum up each fold of a regression once, as glmnet's covariance updates do."""
LOSS: PerTask[Loss] = PerTask(classes="logistic", many_classes="softmax", numbers="squared")


@dataclass(frozen=True)
class Settings:
    """None stands for `auto`."""

    alpha: float
    learning_rate: float | None = None
    epochs: int | None = None
    init_seed: int | None = None

    @classmethod
    def of(cls, model: ModelConfig) -> Self:
        learning_rate = None if model.learning_rate == "auto" else model.learning_rate
        return cls(model.alpha, learning_rate, None if model.epochs == "auto" else model.epochs, model.init_seed)

    @property
    def runs_to_convergence(self) -> bool:
        """Then where the descent starts does not matter, and it may start from a neighbour's solution."""
        return self.learning_rate is None and self.epochs is None


@dataclass(frozen=True, eq=False)
class L1Fit:
    weights: np.ndarray
    """(1, output, terms then bias), on standardised terms."""
    scaling: Scaling
    scale: TargetScale
    epochs: int
    converged: bool

    def predict(self, sample: Sample) -> Predictions:
        margins = margins_of(sample.matrix, self.scaling.to_raw(self.weights))[0]
        margins += self.weights[0][:, self.scaling.encoded] @ self.scaling.looked_up(sample.matrix)[0]
        return Predictions(sample.rows, sample.task.values(margins, self.scale))


class Batch:
    """A sample under several row masks, prepared once and fitted with any settings."""

    def __init__(self, sample: Sample, fit: np.ndarray) -> None:
        task, y = sample.task, sample.rows.y
        self.sample, self.masks, self.scaling = sample, fit, sample.scaling(fit)
        self.scales = [task.scale_of(sample.rows.take(mask)) for mask in fit]
        # The classes are the same in every fold, and one copy of them is quicker to work with.
        distinct = self.scales[:1] if len(set(self.scales)) == 1 else self.scales
        targets = np.array([task.indicators(scale.forward(y)) for scale in distinct], np.float32)
        own_values = self.scaling.looked_up(sample.matrix) if len(self.scaling.encoded) else None
        shares = self.shares_in(fit).astype(np.float32)[:, None]
        is_tall = sample.matrix.shape[1] <= min(MAX_MOMENT_TERMS, len(sample) / MIN_ROWS_A_TERM)
        moments = self._moments(targets, shares) if LOSS[task] == "squared" and is_tall and len(fit) > 1 else None
        self.problems = Problems(sample.matrix, targets, shares, LOSS[task], self.scaling, own_values, moments)

    def fit(
        self,
        settings: Settings | Sequence[Settings],
        near: np.ndarray | None = None,
        tolerance: float = TOLERANCE,
        watch: Callable[[np.ndarray], bool | None] | None = None,
    ) -> list[L1Fit]:
        """`settings` may differ by fold in alpha and learning rate. `near` is a solution to start from, if allowed."""
        each = [settings] if isinstance(settings, Settings) else settings
        first, shape = each[0], self.problems.zeros().shape
        if near is not None and first.runs_to_convergence:
            start = (
                np.broadcast_to(near, shape) * np.pad(self.scaling.usable, ((0, 0), (0, 1)), constant_values=1)[:, None]
            )
        else:
            start = None if first.init_seed is None else random_start(shape, first.init_seed)
        alpha = np.array([one.alpha for one in each])
        rate = None if first.learning_rate is None else np.array([one.learning_rate for one in each])
        solution = solve(self.problems, alpha, rate, first.epochs or MAX_EPOCHS, tolerance, start, watch)
        converged = bool(solution.converged.all())
        scales = self._scales(lambda: self.problems.margins(solution.weights))
        return [
            L1Fit(solution.weights[[fold]], self.scaling.take([fold]), scale, solution.epochs, converged)
            for fold, scale in enumerate(scales)
        ]

    def shares_in(self, masks: np.ndarray) -> np.ndarray:
        """For each mask, every row's share of the mean loss."""
        weights = masks * self.sample.rows.weight
        return weights / weights.sum(axis=-1, keepdims=True)

    def held_out(self, margins: np.ndarray, held: np.ndarray) -> list[Predictions]:
        """Each fold's predictions for the rows of its mask."""
        task, rows = self.sample.task, self.sample.rows
        folds = zip(margins, held, self._scales(lambda: margins), strict=True)
        return [Predictions(rows.take(mask), task.values(own[:, mask], scale)) for own, mask, scale in folds]

    def _moments(self, targets: np.ndarray, shares: np.ndarray) -> np.ndarray:
        moments = []
        for fold, (mask, y) in enumerate(zip(self.masks, np.broadcast_to(targets, shares.shape)[:, 0], strict=True)):
            terms = self.scaling.take([fold]).apply(self.sample.matrix[mask])
            rows = np.column_stack([terms, np.ones_like(y[mask]), y[mask]]) * np.sqrt(shares[fold, 0, mask, None])
            moments.append(rows.T @ rows)
        return np.array(moments, np.float32)

    def _scales(self, margins: Callable[[], np.ndarray]) -> list[TargetScale]:
        if not self.scales[0].needs_residuals:
            return self.scales
        folds = zip(self.scales, (self.problems.targets - margins())[:, 0], self.masks, strict=True)
        return [scale.with_residuals(residuals[mask], self.sample.rows.take(mask)) for scale, residuals, mask in folds]
