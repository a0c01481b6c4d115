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
from reportgen.models.tasks import PerTask

TOLERANCE = 1e-4
SEARCH_TOLERANCE = 3e-4
ROUGH_TOLERANCE = 9e-4
"""Enough for a curve or a comparison, where no coefficient is shown."""
MAX_EPOCHS = 5000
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
    centre: float
    spread: float
    epochs: int
    converged: bool

    def predict(self, sample: Sample) -> Predictions:
        margins = margins_of(sample.matrix, self.scaling.to_raw(self.weights))[0]
        return Predictions(sample.rows, sample.task.values(margins, self.centre, self.spread))


class Batch:
    """A sample under several row masks, prepared once and fitted with any settings."""

    def __init__(self, sample: Sample, fit: np.ndarray) -> None:
        self.sample = sample
        task = sample.task
        self.scaling = sample.encoder.scaling(sample.matrix, fit)
        standardised, self.centre, self.spread = zip(*(task.standardised(sample.rows.y, m) for m in fit), strict=True)
        # The classes are the same in every fold, and one copy of them is quicker to work with.
        distinct = standardised[:1] if standardised[0] is standardised[-1] else standardised
        targets = np.array([task.indicators(y) for y in distinct])
        shares = (fit / fit.sum(axis=1, keepdims=True)).astype(np.float32)[:, None]
        self.problems = Problems(sample.matrix, targets.astype(np.float32), shares, LOSS[task], self.scaling)

    def fit(
        self,
        settings: Settings | Sequence[Settings],
        near: np.ndarray | None = None,
        tolerance: float = TOLERANCE,
        watch: Callable[[np.ndarray, np.ndarray], bool | None] | None = None,
    ) -> list[L1Fit]:
        """`settings` may differ by fold in alpha and learning rate. `near` is a solution to start from, if allowed."""
        each = [settings] if isinstance(settings, Settings) else settings
        first, shape = each[0], self.problems.zeros().shape
        if near is not None and first.runs_to_convergence:
            start = (
                np.broadcast_to(near, shape)
                * np.pad(self.scaling.factor > 0, ((0, 0), (0, 1)), constant_values=1)[:, None]
            )
        else:
            start = None if first.init_seed is None else random_start(shape, first.init_seed)
        alpha = np.array([one.alpha for one in each])
        rate = None if first.learning_rate is None else np.array([one.learning_rate for one in each])
        solution = solve(self.problems, alpha, rate, first.epochs or MAX_EPOCHS, tolerance, start, watch)
        converged = bool(solution.converged.all())
        scales = enumerate(zip(self.centre, self.spread, strict=True))
        return [
            L1Fit(solution.weights[[fold]], self.scaling.take([fold]), centre, spread, solution.epochs, converged)
            for fold, (centre, spread) in scales
        ]

    def held_out(self, margins: np.ndarray, held: np.ndarray) -> list[Predictions]:
        """Each fold's predictions for the rows of its mask."""
        task, rows = self.sample.task, self.sample.rows
        return [
            Predictions(rows.take(mask), task.values(margins[fold][:, mask], self.centre[fold], self.spread[fold]))
            for fold, mask in enumerate(held)
        ]
